//! How a session's browser presents itself, and what it starts with.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::{Origin, Url};

use crate::browser::Viewport;
use crate::egress::Route;
use crate::fetch::{Identity, basic_authorization};
use crate::sync::Locked;

#[derive(Clone, Default)]
pub struct Setup {
    pub route: Route,
    pub viewport: Viewport,
    /// Only its user agent and locale apply.
    pub identity: Identity,
    pub timezone: Option<String>,
    pub geolocation: Option<Geolocation>,
    pub headers: Vec<(Origin, Vec<(String, String)>)>,
    pub credentials: Option<Credentials>,
    pub state: StorageState,
    /// For a session that has no tool to answer them.
    pub dismisses_dialogs: bool,
    pub files: Files,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Geolocation {
    pub latitude: f64,
    pub longitude: f64,
    /// In metres.
    #[serde(default)]
    accuracy: f64,
}

#[derive(Clone, Deserialize, JsonSchema)]
pub struct Credentials {
    pub username: String,
    pub password: String,
    /// The only origin that may ask for them.
    #[schemars(with = "String")]
    pub origin: Url,
}

/// A login, in Playwright's form.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct StorageState {
    pub cookies: Vec<Cookie>,
    pub origins: Vec<OriginState>,
}

/// It needs a `url` or a `domain`.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Cookie {
    name: String,
    value: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub domain: Option<String>,
    #[serde(default = "root")]
    path: String,
    /// In Unix seconds; -1 lasts for the session.
    #[serde(default = "with_the_session")]
    expires: f64,
    #[serde(default)]
    http_only: bool,
    #[serde(default)]
    secure: bool,
    #[serde(default)]
    same_site: SameSite,
}

impl Cookie {
    /// In `Set-Cookie` form, if it belongs to the host of `url`.
    fn for_host_of(&self, url: &Url) -> Option<String> {
        let (host, own_url) = (url.host_str()?, self.url.as_ref().and_then(|url| Url::parse(url).ok()));
        let domain = self.domain.as_deref().or(own_url.as_ref().and_then(Url::host_str))?;
        let is_shared = domain.starts_with('.') && format!(".{host}").ends_with(domain);
        let (scope, secure) = (
            if is_shared { format!("; Domain={domain}") } else { String::new() },
            if self.secure { "; Secure" } else { "" },
        );
        (is_shared || domain == host)
            .then(|| format!("{}={}; Path={}{scope}{secure}", self.name, self.value, self.path))
    }
}

impl Setup {
    /// Who a read of `url` says it is, given the session's `cookies` as they stand.
    pub fn identity_at(&self, url: &Url, cookies: &[Cookie]) -> Identity {
        let own =
            self.headers.iter().filter(|(origin, _)| *origin == url.origin()).flat_map(|(_, headers)| headers.clone());
        let login = self.credentials.iter().filter(|it| it.origin.origin() == url.origin());
        let login = login.map(|it| basic_authorization(format!("{}:{}", it.username, it.password).as_bytes()));
        let cookies = cookies.iter().filter_map(|cookie| cookie.for_host_of(url)).collect();
        Identity { cookies, headers: own.chain(login).collect(), ..self.identity.clone() }
    }
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
enum SameSite {
    Strict,
    #[default]
    Lax,
    None,
}

fn root() -> String {
    "/".into()
}

fn with_the_session() -> f64 {
    -1.0
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct OriginState {
    pub origin: String,
    #[serde(default)]
    pub local_storage: Vec<StoredItem>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct StoredItem {
    name: String,
    value: String,
}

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
