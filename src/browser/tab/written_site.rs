//! The site that a session writes for itself, and the bounds that its scripts run within.
//!
//! Its scripts are the caller's. Unless the caller may run scripts anyway, they must reach nothing that the caller
//! could not. So a content security policy leaves them only what a page embeds, which we fetch ourselves with no
//! credentials, and only the caller can lead the tab to another site.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use http::header;
use url::Url;

use crate::browser::driver::Response;
use crate::egress::Route;
use crate::fetch::{Fetcher, Identity};
use crate::limits::{Caller, RequestContext};
use crate::sync::Locked;

const CONFINING_HEADERS: [(&str, &str); 2] = [
    (
        "content-security-policy",
        "sandbox allow-scripts allow-same-origin allow-forms allow-modals; connect-src 'self' data: blob:; \
         form-action 'self'; frame-src 'self' data: blob:; frame-ancestors 'self'; object-src 'none'; worker-src 'none'",
    ),
    ("cross-origin-resource-policy", "same-origin"),
];

#[derive(Clone)]
pub struct WrittenSite {
    pub files: Files,
    pub confinement: Option<Confinement>,
}

#[derive(Clone)]
pub struct Confinement {
    pub fetcher: Arc<Fetcher>,
    pub caller: Caller,
}

impl WrittenSite {
    pub(super) fn serve(&self, url: &Url) -> Response {
        let (status, (kind, content)) =
            self.files.get(url).map_or((404, ("text/plain", "No such file".into())), |it| (200, it));
        let confining = CONFINING_HEADERS.into_iter().filter(|_| self.confinement.is_some());
        let headers = [("content-type", kind), ("cache-control", "no-store")].into_iter().chain(confining);
        Response {
            status,
            headers: headers.map(|(name, value)| (name.into(), value.into())).collect(),
            body: content.into(),
        }
    }
}

impl Confinement {
    /// What anyone would get from `url`, under the same domain lists as a page. No cookie goes out or comes back.
    pub(super) fn fetch(&self, url: Url, route: Route) -> impl Future<Output = Option<Response>> + use<> {
        let (fetcher, context) = (self.fetcher.clone(), RequestContext::for_read(self.caller, Some(&url), None));
        async move {
            let anyone = Identity { headers: vec![("accept".into(), "*/*".into())], ..Identity::default() };
            let fetched = tokio::time::timeout_at(context.deadline, fetcher.get(&url, &anyone, &route, &context))
                .await
                .ok()?
                .ok()?;
            let kind = fetched.last.header(header::CONTENT_TYPE).map(|kind| ("content-type".into(), kind.into()));
            let headers = kind.into_iter().chain([("access-control-allow-origin".into(), "*".into())]).collect();
            Some(Response { status: fetched.last.status.as_u16(), headers, body: fetched.body })
        }
    }
}

/// A site in memory, by path, that only this session's browser can open.
#[derive(Clone, Default)]
pub struct Files(pub Arc<Mutex<BTreeMap<String, String>>>);

impl Files {
    /// A reserved name, so it can never be a real site's. Browsers count it as a secure origin.
    const HOST: &str = "site.lectern.localhost";

    pub fn url(path: &str) -> String {
        format!("http://{}/{path}", Self::HOST)
    }

    pub fn holds(url: &Url) -> bool {
        url.host_str() == Some(Self::HOST)
    }

    pub fn has(&self, path: &str) -> bool {
        self.0.locked().contains_key(path)
    }

    /// The media type and the content.
    fn get(&self, url: &Url) -> Option<(&'static str, String)> {
        let path = url.path().trim_start_matches('/');
        let path = if path.is_empty() || path.ends_with('/') { format!("{path}index.html") } else { path.to_owned() };
        let kind = match path.rsplit('.').next() {
            Some("html" | "htm") => "text/html; charset=utf-8",
            Some("css") => "text/css; charset=utf-8",
            Some("js" | "mjs") => "text/javascript; charset=utf-8",
            Some("json") => "application/json",
            Some("svg") => "image/svg+xml",
            _ => "text/plain; charset=utf-8",
        };
        Some((kind, self.0.locked().get(&path)?.clone()))
    }
}
