//! Plain HTTP: one page, through the guard, with its redirects, cookies and compression.

mod connector;

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use cookie_store::{CookieStore, RawCookie};
use http::header::{self, HeaderMap, HeaderValue};
use http::{Request, StatusCode};
use http_body_util::{BodyExt, Empty};
use tower::ServiceExt;
use tower_http::decompression::Decompression;
use url::Url;

use self::connector::{Client, IsPublic};
use crate::egress::{Egress, EgressError, Route, basic_credentials, root_cause};
use crate::limits::{LARGE_BODY_BYTES, room_for_large_body};

pub const MAX_REDIRECTS: usize = 10;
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
}

/// Who a target is told is asking.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Identity {
    pub user_agent: Option<String>,
    pub locale: Option<String>,
    pub referer: Option<String>,
    /// In `Set-Cookie` syntax.
    pub cookies: Vec<String>,
    /// Sent only to the origin that was asked for.
    pub headers: Vec<(String, String)>,
}

impl Identity {
    pub fn accept_language(&self) -> String {
        match self.locale.as_deref().map(|locale| (locale, locale.split_once('-'))) {
            None => "en-US,en;q=0.9".to_owned(),
            Some((locale, Some((language, _)))) => format!("{locale},{language};q=0.9"),
            Some((locale, None)) => locale.to_owned(),
        }
    }
}

/// The header for a `user:password` pair.
pub fn basic_authorization(pair: &[u8]) -> (String, String) {
    ("authorization".into(), basic_credentials(pair))
}

/// A desktop Chrome of the given major version.
pub fn desktop_user_agent(version: &str) -> String {
    format!(
        "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{version}.0.0.0 Safari/537.36"
    )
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
    pub async fn get(&self, target: &Url, identity: &Identity, route: &Route) -> Result<Fetched, FetchError> {
        let mut route = route.clone();
        let mut jar = CookieStore::default();
        jar.store_response_cookies(callers_cookies(identity), target);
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
            let (head, body) = Decompression::new(client).oneshot(request).await.map_err(failure)?.into_parts();
            route.public_only |= head.extensions.get::<IsPublic>().is_none_or(|it| it.0);
            let hop = Hop { url, status: head.status, headers: head.headers };
            let location =
                hop.headers.get(header::LOCATION).filter(|_| matches!(hop.status.as_u16(), 301..=303 | 307 | 308));
            let Some(location) = location else {
                let body = download(body, &hop).await?;
                return Ok(Fetched { redirects, last: hop, body, met_public: route.public_only });
            };
            url = hop.url.join(&String::from_utf8_lossy(location.as_bytes())).map_err(|_| FetchError::BadRedirect)?;
            let cookies = hop.headers.get_all(header::SET_COOKIE).into_iter();
            jar.store_response_cookies(
                cookies.filter_map(|it| RawCookie::parse(it.to_str().ok()?.to_owned()).ok()),
                &hop.url,
            );
            redirects.push(hop);
        }
        Err(FetchError::TooManyRedirects)
    }
}

/// A cookie with no path is meant for the whole site.
pub fn callers_cookies(identity: &Identity) -> impl Iterator<Item = RawCookie<'static>> {
    identity.cookies.iter().filter_map(|cookie| RawCookie::parse(cookie.clone()).ok()).map(|mut cookie| {
        cookie.set_path(cookie.path().unwrap_or("/").to_owned());
        cookie
    })
}

fn request(
    url: &Url,
    identity: &Identity,
    jar: &CookieStore,
    is_own_origin: bool,
) -> Result<Request<Empty<Bytes>>, FetchError> {
    const RECENT_CHROME: &str = "156";
    let address =
        format!("{}{}", url.origin().ascii_serialization(), &url[url::Position::BeforePath..url::Position::AfterQuery]);
    // Browsers leave these bare, but they are not valid in a request line.
    let address = address.replace('`', "%60").replace('^', "%5E");
    let mut request = Request::get(address).body(Empty::new()).map_err(|_| FetchError::BadRedirect)?;
    let cookies: Vec<_> = jar.get_request_values(url).map(|(name, value)| format!("{name}={value}")).collect();
    let usual = [
        (header::USER_AGENT, Some(identity.user_agent.clone().unwrap_or_else(|| desktop_user_agent(RECENT_CHROME)))),
        (header::ACCEPT, Some("text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8".to_owned())),
        (header::ACCEPT_LANGUAGE, Some(identity.accept_language())),
        (header::REFERER, identity.referer.clone()),
        (header::COOKIE, (!cookies.is_empty()).then(|| cookies.join("; "))),
    ];
    let own = identity
        .headers
        .iter()
        .filter(|_| is_own_origin)
        .filter_map(|(name, value)| Some((name.parse().ok()?, Some(value.clone()))));
    for (name, value) in usual.into_iter().chain(own) {
        if let Some(value) = value.and_then(|value| HeaderValue::from_str(&value).ok()) {
            request.headers_mut().insert(name, value);
        }
    }
    Ok(request)
}

fn failure(error: hyper_util::client::legacy::Error) -> FetchError {
    let mut causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
    let refusal = causes.find_map(|cause| cause.downcast_ref::<EgressError>());
    refusal.map_or_else(|| FetchError::NoAnswer(root_cause(&error)), |refusal| refusal.clone().into())
}

async fn download(
    body: impl hyper::body::Body<Data = Bytes, Error = tower::BoxError>,
    hop: &Hop,
) -> Result<Bytes, FetchError> {
    let is_text =
        hop.header(header::CONTENT_TYPE).is_some_and(|kind| kind.starts_with("text/") || kind.contains("json"));
    let limit = if is_text { MAX_TEXT_BYTES } else { MAX_FILE_BYTES };
    if hop
        .header(header::CONTENT_LENGTH)
        .and_then(|length| length.parse::<usize>().ok())
        .is_some_and(|length| length > limit)
    {
        return Err(FetchError::TooLarge(limit));
    }
    let (mut body, mut bytes) = (std::pin::pin!(body), Vec::new());
    while let Some(frame) = body.frame().await {
        let chunk = frame.map_err(|error| FetchError::BrokenBody(root_cause(&*error)))?.into_data().unwrap_or_default();
        match bytes.len() + chunk.len() {
            length if length > limit => return Err(FetchError::TooLarge(limit)),
            length if length > LARGE_BODY_BYTES => room_for_large_body().await,
            _ => {}
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes.into_boxed_slice().into())
}
