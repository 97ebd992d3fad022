//! How a session's browser presents itself, and what it starts with.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::{Origin, Url};

use super::{Cookie, Files, StorageState};
use crate::browser::Viewport;
use crate::egress::Route;
use crate::fetch::{Identity, basic_authorization};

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
#[serde(deny_unknown_fields)]
pub struct Geolocation {
    pub latitude: f64,
    pub longitude: f64,
    /// In metres.
    #[serde(default)]
    accuracy: f64,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Credentials {
    pub username: String,
    pub password: String,
    /// The only origin that may ask for them.
    #[schemars(with = "String")]
    pub origin: Url,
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
