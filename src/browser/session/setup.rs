//! How a session's browser presents itself, and what it starts with.

use url::{Origin, Url};

use super::login::StorageState;
use crate::browser::driver::{Cookie, Geolocation, PageSetup, Viewport};
use crate::browser::tab::{Confinement, Credentials, Files, Policy, WrittenSite};
use crate::egress::Route;
use crate::fetch::{Identity, basic_authorization};

const MAIN_SCRIPTS: [&str; 1] = [include_str!("scripts/hooks.js")];
const ISOLATED_SCRIPTS: [&str; 3] =
    [include_str!("scripts/elements.js"), include_str!("scripts/actions.js"), include_str!("scripts/copy.js")];

#[derive(Clone, Default)]
pub struct SessionSetup {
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
    /// For a session whose caller may not run scripts.
    pub confinement: Option<Confinement>,
}

impl SessionSetup {
    pub(super) fn of_page(&self) -> PageSetup {
        PageSetup {
            identity: self.identity.clone(),
            viewport: self.viewport,
            timezone: self.timezone.clone(),
            geolocation: self.geolocation.clone(),
            main_scripts: MAIN_SCRIPTS.into(),
            isolated_scripts: ISOLATED_SCRIPTS.into(),
            is_interactive: true,
            ..PageSetup::default()
        }
    }

    pub(super) fn policy(&self) -> Policy {
        Policy {
            headers: self.headers.clone(),
            credentials: self.credentials.clone(),
            holds_dialogs: !self.dismisses_dialogs,
            written_site: Some(WrittenSite { files: self.files.clone(), confinement: self.confinement.clone() }),
            ..Policy::default()
        }
    }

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
