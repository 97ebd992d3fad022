//! A host and port, and the addresses at which it may be dialled.

use std::fmt;
use std::net::SocketAddr;

use url::{Host, Url};

use super::error::EgressError;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Endpoint {
    pub host: Host,
    pub port: u16,
}

impl Endpoint {
    pub fn of(url: &Url) -> Result<Self, EgressError> {
        match (url.scheme(), url.host(), url.port_or_known_default()) {
            ("http" | "https", Some(host), Some(port)) => Ok(Self { host: host.to_owned(), port }),
            (scheme, ..) => Err(EgressError::Scheme(format!("{scheme}:"))),
        }
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}", self.host, self.port)
    }
}

/// The addresses of a place that may be dialled.
#[derive(Debug, Clone)]
pub struct AllowedAddresses {
    pub(super) addresses: Vec<SocketAddr>,
    pub is_public: bool,
}
