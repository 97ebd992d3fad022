//! Domain allow and block lists.

use std::str::FromStr;

use url::Host;

use super::EgressError;

/// `example.com` matches it and its subdomains; `=example.com` matches it alone.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Domain {
    name: String,
    exact: bool,
}

#[derive(Debug, thiserror::Error)]
#[error("write a domain such as example.com, or =example.com to leave out its subdomains")]
pub struct BadDomain;

impl FromStr for Domain {
    type Err = BadDomain;

    fn from_str(text: &str) -> Result<Self, BadDomain> {
        let text = text.trim();
        let name = text.trim_start_matches(['=', '*', '.']).trim_end_matches('.');
        Ok(Self { name: Host::parse(name).map_err(|_| BadDomain)?.to_string(), exact: text.starts_with('=') })
    }
}

impl std::fmt::Display for Domain {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}{}", self.name, if self.exact { " (without subdomains)" } else { "" })
    }
}

impl Domain {
    fn matches(&self, host: &str) -> bool {
        let as_ipv6 =
            host.strip_prefix('[').and_then(|host| host.trim_end_matches(']').parse::<std::net::Ipv6Addr>().ok());
        if let Some(address) = as_ipv6.and_then(|address| address.to_ipv4_mapped()) {
            return self.matches(&address.to_string());
        }
        let before = host.trim_end_matches('.').strip_suffix(&self.name);
        before.is_some_and(|before| before.is_empty() || (!self.exact && before.ends_with('.')))
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct DomainLists {
    /// If not empty, pages, redirects and frames must be on one of these.
    pub allowed: Vec<Domain>,
    /// No request of any kind goes to these.
    pub blocked: Vec<Domain>,
}

impl DomainLists {
    pub(super) fn check_request(&self, host: &str) -> Result<(), EgressError> {
        if self.blocked.iter().any(|domain| domain.matches(host)) {
            Err(EgressError::Blocked(host.into()))
        } else {
            Ok(())
        }
    }

    pub(super) fn check_document(&self, host: &str) -> Result<(), EgressError> {
        self.check_request(host)?;
        let is_allowed = self.allowed.is_empty() || self.allowed.iter().any(|domain| domain.matches(host));
        if is_allowed { Ok(()) } else { Err(EgressError::NotAllowed(host.into())) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matching_respects_label_boundaries() {
        let matches = |entry: &str, host| entry.parse::<Domain>().unwrap().matches(host);
        assert!(matches("Example.com", "docs.example.com."));
        assert!(matches("bücher.de", "xn--bcher-kva.de"));
        assert!(matches("=example.com", "example.com"));
        assert!(!matches("=example.com", "docs.example.com"));
        assert!(!matches("example.com", "badexample.com"));
        assert!(!matches("example.com", "example.com.evil.test"));
    }
}
