//! What a caller can say about a new session.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use url::Url;

use crate::advice::Interface;
use crate::browser::Viewport;
use crate::browser::session::{Cookie, Credentials, Geolocation, SessionSetup, StorageState};
use crate::failure::{Failure, Fault};
use crate::reader::ReadOptions;
use crate::reader::options::RawOption;

/// Shorter than a read's, as a laptop's window is.
const HEIGHT: u32 = 800;
const MAX_ORIGINS: usize = 50;

#[derive(Default, Deserialize, JsonSchema)]
// A misspelt limit must not pass as no limit.
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct SessionOptions {
    /// The only domains that pages, redirects, pop-ups and frames may be on.
    allowed_domains: Option<Vec<String>>,
    blocked_domains: Option<Vec<String>>,
    /// Hide and refuse the tools that give a page input.
    pub(super) read_only: bool,
    /// Tool names, or `reader` for those that need no session.
    pub(super) tools: Option<Vec<String>>,
    /// `{width, height, deviceScaleFactor, isMobile, hasTouch}`; 1280 by 800 by default.
    viewport: Option<Map<String, Value>>,
    locale: Option<String>,
    /// Such as `Europe/Paris`.
    timezone: Option<String>,
    geolocation: Option<Geolocation>,
    user_agent: Option<String>,
    cookies: Vec<Cookie>,
    /// By the origin that they go to: `{"https://api.example.com": {"X-Token": "…"}}`.
    #[schemars(with = "BTreeMap<String, BTreeMap<String, String>>")]
    headers: BTreeMap<String, Value>,
    http_credentials: Option<Credentials>,
    storage_state: Option<StorageState>,
}

impl SessionOptions {
    pub(super) fn into_setup(self) -> Result<SessionSetup, Failure> {
        let bad = |name: &'static str, why: &str| Fault::BadRequest(name).because(format!("{name} {why}."));
        // These mean the same as for a read, and are checked by the same code.
        let shared = [
            ("allowedDomains", json!(self.allowed_domains)),
            ("blockedDomains", json!(self.blocked_domains)),
            ("viewport", json!(self.viewport)),
            ("locale", json!(self.locale)),
            ("userAgent", json!(self.user_agent)),
        ];
        let shared = shared.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
        let load = ReadOptions::from_body(&shared, Interface::Tool)?.load;

        let web_origin =
            |text: &str| Url::parse(text).ok().filter(|url| url.scheme().starts_with("http")).map(|url| url.origin());
        let by_origin = |(origin, headers): (String, Value)| {
            let example =
                r#"must name the origin that each goes to, as in {"https://api.example.com": {"X-Token": "…"}}"#;
            let origin = web_origin(&origin).ok_or_else(|| bad("headers", example))?;
            Ok((
                origin,
                RawOption::new(headers, None)
                    .map_or(Ok(Vec::new()), |it| it.headers())
                    .map_err(|why| bad("headers", &why))?,
            ))
        };
        let mut state = self.storage_state.unwrap_or_default();
        state.cookies.extend(self.cookies);
        if state.cookies.iter().any(|cookie| cookie.url.is_none() && cookie.domain.is_none()) {
            return Err(bad("cookies", "must each have a url or a domain"));
        }
        if state.origins.len().max(self.headers.len()) > MAX_ORIGINS
            || state.origins.iter().any(|it| web_origin(&it.origin).is_none())
        {
            return Err(bad("storageState", "and headers may each name up to 50 http or https origins"));
        }
        if self.geolocation.as_ref().is_some_and(|place| place.latitude.abs() > 90.0 || place.longitude.abs() > 180.0) {
            return Err(bad("geolocation", "must have a latitude within ±90 and a longitude within ±180"));
        }
        if self.timezone.as_ref().is_some_and(|zone| jiff::tz::TimeZone::get(zone).is_err()) {
            return Err(bad("timezone", "must be an IANA name, such as Europe/Paris"));
        }
        Ok(SessionSetup {
            route: load.route,
            viewport: load.render.viewport.unwrap_or(Viewport { height: HEIGHT, ..Viewport::default() }),
            identity: load.identity,
            timezone: self.timezone,
            geolocation: self.geolocation,
            headers: self.headers.into_iter().map(by_origin).collect::<Result<_, Failure>>()?,
            credentials: self.http_credentials,
            state,
            ..SessionSetup::default()
        })
    }
}
