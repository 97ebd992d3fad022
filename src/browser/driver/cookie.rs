//! A cookie, in Playwright's form.

use cookie_store::RawCookie;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::{Host, Url};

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
    /// A caller's cookie. It is for the domain that it names, or else for `url`.
    pub fn of(given: &RawCookie, url: &Url) -> Self {
        // A leading dot takes in subdomains, which an address does not have.
        let with_subdomains = |domain: &str| match Host::parse(domain) {
            Ok(Host::Domain(_)) => format!(".{domain}"),
            _ => domain.to_owned(),
        };
        Self {
            name: given.name().to_owned(),
            value: given.value().to_owned(),
            url: given.domain().is_none().then(|| url.to_string()),
            domain: given.domain().map(with_subdomains),
            path: given.path().map_or_else(root, str::to_owned),
            expires: with_the_session(),
            http_only: false,
            secure: given.secure() == Some(true)
                || ["__Secure-", "__Host-"].iter().any(|it| given.name().starts_with(it)),
            same_site: SameSite::Lax,
        }
    }

    /// In `Set-Cookie` form, if it belongs to the host of `url` and has not expired.
    pub fn for_host_of(&self, url: &Url) -> Option<String> {
        let (host, own_url) = (url.host_str()?, self.url.as_ref().and_then(|url| Url::parse(url).ok()));
        let domain = self.domain.as_deref().or(own_url.as_ref().and_then(Url::host_str))?;
        let is_shared = domain.starts_with('.') && format!(".{host}").ends_with(domain);
        let (scope, secure) = (
            if is_shared { format!("; Domain={domain}") } else { String::new() },
            if self.secure { "; Secure" } else { "" },
        );
        let has_expired = (0.0..jiff::Timestamp::now().as_second() as f64).contains(&self.expires);
        ((is_shared || domain == host) && !has_expired)
            .then(|| format!("{}={}; Path={}{scope}{secure}", self.name, self.value, self.path))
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
