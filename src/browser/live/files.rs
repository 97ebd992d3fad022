//! The site that a session writes for itself.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use url::Url;

use crate::sync::Locked;

/// A site in memory, by path, that only this session's browser can open.
#[derive(Clone, Default)]
pub struct Files(pub Arc<Mutex<BTreeMap<String, String>>>);

impl Files {
    /// A reserved name, so it can never be a real site's. Browsers count it as a secure origin.
    pub const HOST: &str = "site.lectern.localhost";

    pub fn url(path: &str) -> String {
        format!("http://{}/{path}", Self::HOST)
    }

    pub fn has(&self, path: &str) -> bool {
        self.0.locked().contains_key(path)
    }

    /// The media type and the content.
    pub(super) fn serve(&self, url: &Url) -> Option<(&'static str, String)> {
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
