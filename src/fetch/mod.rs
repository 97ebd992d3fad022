//! Plain HTTP: one page, through the guard, with its redirects, cookies and compression.

mod cache_policy;
mod connector;
mod encoding;
mod identity;

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use cookie_store::{CookieStore, RawCookie};
use http::header::{self, HeaderMap, HeaderValue};
use http::{Request, StatusCode};
use http_body_util::{BodyExt, Empty};
use url::Url;

pub use self::cache_policy::{Audience, CachePolicy};
use self::connector::{Client, IsPublic};
pub use self::identity::{
    Identity, basic_authorization, brands, chrome_version, desktop_user_agent, set_chrome_version,
};
use crate::compute::{ComputeError, Job};
use crate::egress::{Egress, EgressError, Route, root_cause};
use crate::limits::{LARGE_BODY_BYTES, RequestContext};

/// As in browsers.
pub const MAX_REDIRECTS: usize = 20;
pub const MAX_TEXT_BYTES: usize = 32 << 20;
pub const MAX_FILE_BYTES: usize = 100 << 20;

#[derive(Debug, Clone, thiserror::Error)]
pub enum FetchError {
    #[error(transparent)]
    Egress(#[from] EgressError),
    #[error(
        "The target redirected more than {MAX_REDIRECTS} times. Request the final address, or send the cookies that it wants."
    )]
    TooManyRedirects,
    #[error("The target redirected to an address that is not valid. Request the final address.")]
    BadRedirect,
    #[error("The download is larger than {} MiB. Request a smaller file.", .0 >> 20)]
    TooLarge(usize),
    #[error("The target closed the connection or sent no valid HTTP: {0}. Try again later.")]
    NoAnswer(String),
    #[error("The download broke off: {0}. Try again later.")]
    BrokenBody(String),
    #[error("The download cannot be decompressed: {0}. Try again later.")]
    BadEncoding(String),
    #[error(transparent)]
    Compute(#[from] ComputeError),
}

impl FetchError {
    /// Whether a browser might get an answer all the same. It knows older ciphers, fetches a missing intermediate
    /// certificate, forgives more faults of HTTP, and is not hung up on for being a program.
    pub fn may_work_in_browser(&self) -> bool {
        matches!(
            self,
            Self::Egress(EgressError::Tls { .. }) | Self::NoAnswer(_) | Self::TooManyRedirects | Self::BadRedirect
        )
    }
}

/// One answer on the way to a page.
#[derive(Debug, Clone)]
pub struct Hop {
    pub url: Url,
    pub status: StatusCode,
    pub headers: HeaderMap,
}

impl Hop {
    pub fn header(&self, name: header::HeaderName) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// How long a server that is overloaded asks to be left alone, up to a day.
    pub fn retry_after(&self) -> Option<Duration> {
        let value = self.header(header::RETRY_AFTER).filter(|_| matches!(self.status.as_u16(), 429 | 503))?.trim();
        let until_date =
            || Some(httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now()).unwrap_or_default());
        Some(value.parse().ok().map(Duration::from_secs).or_else(until_date)?.min(Duration::from_secs(86_400)))
    }
}

#[derive(Debug, Clone)]
pub struct Fetched {
    pub redirects: Vec<Hop>,
    pub last: Hop,
    /// Decompressed.
    pub body: Bytes,
    /// A public server had a say in where we ended up.
    pub met_public: bool,
}

impl Fetched {
    /// A redirect counts too: it may be the check that guards the page.
    pub fn cache_policy(&self) -> CachePolicy {
        let hops = self.redirects.iter().chain([&self.last]);
        hops.map(|hop| CachePolicy::of(&hop.headers)).fold(CachePolicy::default(), CachePolicy::and)
    }
}

pub struct Fetcher {
    egress: Arc<Egress>,
    /// Two pools, so that a public page's redirect cannot reuse a connection to a private address.
    open: Client,
    public_only: Client,
}

impl Fetcher {
    pub fn new(egress: Arc<Egress>) -> Self {
        let client = |public_only| connector::client(egress.clone(), Route { public_only, ..Route::default() });
        Self { open: client(false), public_only: client(true), egress }
    }

    /// The caller bounds the time.
    pub async fn get(
        &self,
        target: &Url,
        identity: &Identity,
        route: &Route,
        context: &RequestContext,
    ) -> Result<Fetched, FetchError> {
        let mut route = route.clone();
        let mut jar = CookieStore::default();
        let own =
            identity.parsed_cookies().filter_map(|it| RawCookie::parse(cookie_text(it.to_string().as_bytes())).ok());
        jar.store_response_cookies(own, target);
        let mut redirects = Vec::new();
        let mut url = target.clone();
        while redirects.len() <= MAX_REDIRECTS {
            self.egress.check_document(&url, &route)?;
            let client = match (&route.proxy, route.public_only) {
                (Some(_), _) => connector::client(self.egress.clone(), route.clone()),
                (None, true) => self.public_only.clone(),
                (None, false) => self.open.clone(),
            };
            let request = request(&url, identity, &jar, url.origin() == target.origin())?;
            let (head, body) = client.request(request).await.map_err(failure)?.into_parts();
            route.public_only |= head.extensions.get::<IsPublic>().is_none_or(|it| it.0);
            let mut hop = Hop { url, status: head.status, headers: head.headers };
            let location =
                hop.headers.get(header::LOCATION).filter(|_| matches!(hop.status.as_u16(), 301..=303 | 307 | 308));
            let Some(location) = location else {
                let limit = size_limit(hop.header(header::CONTENT_TYPE));
                let mut body = download(body, &hop, limit, context).await?;
                let encodings = hop.headers.get_all(header::CONTENT_ENCODING).into_iter();
                let encodings: Vec<_> = encodings.filter_map(|it| it.to_str().ok()).collect();
                if !encodings.is_empty() && !body.is_empty() {
                    body = decompress(body, encodings.join(","), limit, context).await?;
                }
                hop.headers.remove(header::CONTENT_ENCODING);
                return Ok(Fetched { redirects, last: hop, body, met_public: route.public_only });
            };
            url = hop.url.join(&String::from_utf8_lossy(location.as_bytes())).map_err(|_| FetchError::BadRedirect)?;
            let cookies = hop.headers.get_all(header::SET_COOKIE).into_iter();
            jar.store_response_cookies(
                cookies.filter_map(|it| RawCookie::parse(cookie_text(it.as_bytes())).ok()),
                &hop.url,
            );
            redirects.push(hop);
        }
        Err(FetchError::TooManyRedirects)
    }
}

/// A cookie is bytes, which go back as they came. Latin-1 carries any of them through the jar.
fn cookie_text(bytes: &[u8]) -> String {
    encoding_rs::mem::decode_latin1(bytes).into_owned()
}

pub fn size_limit(content_type: Option<&str>) -> usize {
    let is_text = content_type.is_some_and(|kind| kind.starts_with("text/") || kind.contains("json"));
    if is_text { MAX_TEXT_BYTES } else { MAX_FILE_BYTES }
}

fn request(
    url: &Url,
    identity: &Identity,
    jar: &CookieStore,
    is_own_origin: bool,
) -> Result<Request<Empty<Bytes>>, FetchError> {
    let address =
        format!("{}{}", url.origin().ascii_serialization(), &url[url::Position::BeforePath..url::Position::AfterQuery]);
    // Browsers leave these bare, but they are not valid in a request line.
    let address = address.replace('`', "%60").replace('^', "%5E");
    let mut request = Request::get(address).body(Empty::new()).map_err(|_| FetchError::BadRedirect)?;
    let cookies: Vec<_> = jar.get_request_values(url).map(|(name, value)| format!("{name}={value}")).collect();
    let cookies = encoding_rs::mem::encode_latin1_lossy(&cookies.join("; ")).into_owned();
    let mut set = |name: &str, value: &[u8]| {
        if let (Ok(name), Ok(value)) = (name.parse::<header::HeaderName>(), HeaderValue::from_bytes(value)) {
            request.headers_mut().insert(name, value);
        }
    };
    identity.navigation_headers(url).iter().for_each(|(name, value)| set(name, value.as_bytes()));
    if !cookies.is_empty() {
        set("cookie", &cookies);
    }
    identity.headers.iter().filter(|_| is_own_origin).for_each(|(name, value)| set(name, value.as_bytes()));
    Ok(request)
}

fn failure(error: hyper_util::client::legacy::Error) -> FetchError {
    let mut causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
    let refusal = causes.find_map(|cause| cause.downcast_ref::<EgressError>());
    refusal.map_or_else(|| FetchError::NoAnswer(root_cause(&error)), |refusal| refusal.clone().into())
}

async fn download(
    mut body: hyper::body::Incoming,
    hop: &Hop,
    limit: usize,
    context: &RequestContext,
) -> Result<Bytes, FetchError> {
    if hop
        .header(header::CONTENT_LENGTH)
        .and_then(|length| length.parse::<usize>().ok())
        .is_some_and(|length| length > limit)
    {
        return Err(FetchError::TooLarge(limit));
    }
    let mut bytes = Vec::new();
    while let Some(frame) = body.frame().await {
        let chunk = frame.map_err(|error| FetchError::BrokenBody(root_cause(&error)))?.into_data().unwrap_or_default();
        match bytes.len() + chunk.len() {
            length if length > limit => return Err(FetchError::TooLarge(limit)),
            length if length > LARGE_BODY_BYTES => context.reserve_large_body().await,
            _ => {}
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes.into_boxed_slice().into())
}

async fn decompress(
    body: Bytes,
    encodings: String,
    limit: usize,
    context: &RequestContext,
) -> Result<Bytes, FetchError> {
    let job = Job::new(body.len(), context);
    let within = |limit| {
        let (body, encodings) = (body.clone(), encodings.clone());
        move || encoding::decode(&body, &encodings, limit).map_err(|error| FetchError::BadEncoding(error.to_string()))
    };
    if let Some(small) = job.run_linear(within(LARGE_BODY_BYTES)).await?? {
        return Ok(small.into_boxed_slice().into());
    }
    context.reserve_large_body().await;
    Ok(job.run(within(limit)).await??.ok_or(FetchError::TooLarge(limit))?.into_boxed_slice().into())
}
