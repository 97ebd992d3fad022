//! Who may use the service: a holder of a key or, with no keys, any program but a web page of another site.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use http::uri::Authority;
use http::{HeaderMap, HeaderValue};
use subtle::ConstantTimeEq;
use tower_http::cors::{AllowHeaders, AllowOrigin, Any, CorsLayer};

use super::fields::header;
use crate::failure::{Failure, Fault};
use crate::limits::Caller;
use crate::text::shortened;

#[derive(Clone, Default)]
pub struct Access {
    pub keys: Vec<String>,
    pub hosts: Vec<String>,
    /// Sites whose pages may call us; `*` is any.
    pub origins: Vec<HeaderValue>,
}

pub async fn check(State(access): State<Arc<Access>>, mut request: Request, next: Next) -> Result<Response, Failure> {
    let key = if access.keys.is_empty() {
        access.check_host(request.headers())?;
        access.check_site(request.headers())?;
        None
    } else {
        Some(access.check_key(request.headers())?)
    };
    request.extensions_mut().insert(Caller { key, is_crawl: false });
    Ok(next.run(request).await)
}

impl Access {
    pub(super) fn cors(&self) -> Option<CorsLayer> {
        let is_open = self.origins.iter().any(|origin| origin == "*");
        let origins = if is_open { AllowOrigin::any() } else { AllowOrigin::list(self.origins.clone()) };
        let layer = CorsLayer::new().allow_origin(origins).allow_methods(Any).expose_headers(Any);
        (!self.origins.is_empty()).then(|| layer.allow_headers(AllowHeaders::mirror_request()))
    }

    /// Returns which key it is.
    fn check_key(&self, headers: &HeaderMap) -> Result<usize, Failure> {
        let given = header(headers, "authorization").unwrap_or_default();
        let words = given.split_whitespace();
        let Some(given) = words.last().filter(|word| !word.eq_ignore_ascii_case("bearer")) else {
            return Err(
                Fault::KeyMissing.because("This service needs a key. Send the header Authorization: Bearer <key>.")
            );
        };
        let found = self.keys.iter().position(|key| key.as_bytes().ct_eq(given.as_bytes()).into());
        found.ok_or_else(|| Fault::KeyWrong.because("The key is not one of this service's --api-keys. Check it."))
    }

    /// A page can point a name of its own at us. It cannot do that with an address or with `localhost`.
    fn check_host(&self, headers: &HeaderMap) -> Result<(), Failure> {
        let Some(host) = header(headers, "host").map(|host| host.to_lowercase()) else { return Ok(()) };
        let authority = host.parse::<Authority>().ok();
        let name = authority.as_ref().map_or("", Authority::host).trim_end_matches('.');
        let is_listed = |listed: &String| [name, &host, "*"].iter().any(|it| listed.eq_ignore_ascii_case(it));
        let is_address = name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok();
        if is_address || name.rsplit('.').next() == Some("localhost") || self.hosts.iter().any(is_listed) {
            return Ok(());
        }
        let host = shortened(&host, 100);
        Err(Fault::NotAllowed
            .because(format!("The Host {host} is not accepted. Add it to --allowed-hosts, or set --api-keys.")))
    }

    fn check_site(&self, headers: &HeaderMap) -> Result<(), Failure> {
        let is_welcome = match header(headers, "origin") {
            Some(origin) => {
                let is_own = origin.split_once("://").map(|(_, host)| host) == header(headers, "host").as_deref();
                is_own || self.origins.iter().any(|listed| listed == "*" || *listed == origin)
            }
            None => header(headers, "sec-fetch-site").is_none_or(|site| site == "none" || site == "same-origin"),
        };
        let refusal = "A page of another site cannot use a service that has no keys. Set --api-keys or --cors-origins.";
        if is_welcome { Ok(()) } else { Err(Fault::NotAllowed.because(refusal)) }
    }
}
