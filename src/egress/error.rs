//! Why a target was refused or could not be reached.

use crate::failure::Fault;

#[derive(Debug, Clone, thiserror::Error)]
pub enum EgressError {
    #[error("{0} is a private or reserved address. To read it, start Lectern with --allow-private {0}.")]
    Private(String),
    #[error("A public page tried to reach the private address {0}. Request it directly, if --allow-private covers it.")]
    PrivateFromPublic(String),
    #[error("{0} is Lectern's own port, which --allow-private cannot open. Read another address.")]
    OwnPort(String),
    #[error("{0} is on the block list (--blocked-domains or blockedDomains). Read another site.")]
    Blocked(String),
    #[error("{0} is not on the allow list (--allowed-domains or allowedDomains). Read a site that is.")]
    NotAllowed(String),
    #[error("Only http and https can be read, not {0}. Use a web address.")]
    Scheme(String),
    #[error("The host {0} does not resolve. Check its spelling.")]
    Unresolved(String),
    #[error("Could not connect to {place}: {cause}. Check the address, or try again later.")]
    Connect { place: String, cause: String },
    #[error("The proxy could not reach {place}: {cause}. Check the proxy's address, credentials and rules.")]
    Proxy { place: String, cause: String },
    #[error(
        "No secure connection to {place}: {cause}. If its certificate is from a private CA, pass that with --extra-ca."
    )]
    Tls { place: String, cause: String },
}

impl EgressError {
    pub fn fault(&self) -> Fault {
        match self {
            Self::Unresolved(_) => Fault::BadRequest("url"),
            Self::Connect { .. } | Self::Proxy { .. } | Self::Tls { .. } => Fault::Unreadable,
            _ => Fault::Forbidden,
        }
    }
}

/// The innermost message of an error, which is the one that says what happened.
pub fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error).to_string()
}
