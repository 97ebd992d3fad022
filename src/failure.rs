//! A failure as a caller sees it. HTTP statuses, tool errors and exit codes all follow from its [`Fault`].

use crate::advice::{Advice, Interface};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Fault {
    /// With the name of the parameter.
    BadRequest(&'static str),
    KeyMissing,
    KeyWrong,
    /// The service's own policy refuses the request.
    NotAllowed,
    NotFound,
    WrongMethod,
    TooSlow,
    /// The address guard or a domain list refuses the target.
    Forbidden,
    Unreadable,
    TooLarge,
    Robots,
    OverBudget,
    Changed,
    /// The id is another replica's.
    Misdirected,
    /// The caller is over its own limit, for this many seconds more.
    RateLimited(u64),
    /// Worth trying again shortly.
    Unavailable,
    /// The operator has not set this part up.
    NotConfigured,
    /// The language model's provider failed.
    Provider,
    Internal,
}

impl Fault {
    pub fn because(self, message: impl Into<String>) -> Failure {
        Failure { fault: self, message: message.into(), advice: Vec::new() }
    }
}

#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub fault: Fault,
    /// What went wrong, with any next step that is the same for every interface.
    pub message: String,
    pub advice: Vec<Advice>,
}

impl Failure {
    pub fn with_advice(self, advice: Vec<Advice>) -> Self {
        Self { advice, ..self }
    }

    /// The message with its advice.
    pub fn text(&self, interface: Interface) -> String {
        interface.advise(&self.message, &self.advice)
    }
}
