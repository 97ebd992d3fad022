//! Who a target is told is asking: by default a desktop Chrome, with the headers that one sends.

use std::sync::atomic::{AtomicU32, Ordering};

use cookie_store::RawCookie;
use url::{Host, Url};

use crate::egress::basic_credentials;

const ACCEPT: &str = "text/html,application/xhtml+xml,application/xml;q=0.9,image/jxl,image/avif,image/webp,image/apng,\
    */*;q=0.8,application/signed-exchange;v=b3;q=0.7";

/// A recent one, until the installed Chrome has said what it is.
static CHROME_VERSION: AtomicU32 = AtomicU32::new(156);

/// Makes both engines claim this major version.
pub fn set_chrome_version(major: u32) {
    CHROME_VERSION.store(major, Ordering::Relaxed);
}

pub fn chrome_version() -> u32 {
    CHROME_VERSION.load(Ordering::Relaxed)
}

pub fn desktop_user_agent() -> String {
    let version = chrome_version();
    format!(
        "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{version}.0.0.0 Safari/537.36"
    )
}

/// The brands of the client hints, each with its major version.
pub fn brands() -> [(&'static str, u32); 3] {
    [("Chromium", chrome_version()), ("Google Chrome", chrome_version()), ("Not.A/Brand", 99)]
}

/// The header for a `user:password` pair.
pub fn basic_authorization(pair: &[u8]) -> (String, String) {
    ("authorization".into(), basic_credentials(pair))
}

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

    /// A cookie with no path is meant for the whole site.
    pub fn parsed_cookies(&self) -> impl Iterator<Item = RawCookie<'static>> {
        self.cookies.iter().filter_map(|cookie| RawCookie::parse(cookie.clone()).ok()).map(|mut cookie| {
            cookie.set_path(cookie.path().unwrap_or("/").to_owned());
            cookie
        })
    }

    /// Whether it holds anything that would go to whichever origin is asked.
    pub fn has_credentials_of_origin(&self) -> bool {
        !self.headers.is_empty() || !self.cookies.iter().all(|cookie| names_domain(cookie))
    }

    pub fn drop_credentials_of_origin(&mut self) {
        self.headers.clear();
        self.cookies.retain(|cookie| names_domain(cookie));
    }

    /// What Chrome sends for an address that a person opens, in its order. Cookies and the caller's headers follow.
    pub(super) fn navigation_headers(&self, url: &Url) -> Vec<(&'static str, String)> {
        let is_secure = url.scheme() == "https" || is_loopback(url);
        // Another user agent must not come with Chrome's hints.
        let has_hints = is_secure && self.user_agent.is_none();
        let brands = || brands().map(|(brand, version)| format!(r#""{brand}";v="{version}""#)).join(", ");
        let when = |applies: bool, value: &str| applies.then(|| value.to_owned());
        let site = match self.referer.as_deref().and_then(|referer| Url::parse(referer).ok()) {
            None => "none",
            Some(referer) if referer.origin() == url.origin() => "same-origin",
            Some(_) => "cross-site",
        };
        let headers = [
            ("sec-ch-ua", has_hints.then(brands)),
            ("sec-ch-ua-mobile", when(has_hints, "?0")),
            ("sec-ch-ua-platform", when(has_hints, r#""Linux""#)),
            ("upgrade-insecure-requests", when(true, "1")),
            ("user-agent", Some(self.user_agent.clone().unwrap_or_else(desktop_user_agent))),
            ("accept", when(true, ACCEPT)),
            ("sec-fetch-site", when(is_secure, site)),
            ("sec-fetch-mode", when(is_secure, "navigate")),
            ("sec-fetch-user", when(is_secure, "?1")),
            ("sec-fetch-dest", when(is_secure, "document")),
            ("referer", self.referer.clone()),
            ("accept-encoding", when(true, if is_secure { "gzip, deflate, br, zstd" } else { "gzip, deflate" })),
            ("accept-language", Some(self.accept_language())),
        ];
        headers.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }
}

fn names_domain(cookie: &str) -> bool {
    RawCookie::parse(cookie).is_ok_and(|cookie| cookie.domain().is_some_and(|domain| !domain.is_empty()))
}

/// Browsers count these as secure even over plain http.
fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name.rsplit('.').next() == Some("localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}
