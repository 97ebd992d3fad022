//! Why a read failed, and what kind of failure that is.

use http::StatusCode;

use crate::advice::Advice;
use crate::browser::BrowserError;
use crate::compute::ComputeError;
use crate::documents::DocumentError;
use crate::dom::DomError;
use crate::egress::EgressError;
use crate::extract::ExtractError;
use crate::failure::{Failure, Fault};
use crate::fetch::FetchError;
use crate::paging::SectionError;

#[derive(Debug, Clone, thiserror::Error)]
pub enum ReadError {
    #[error("{message}")]
    Option { name: &'static str, message: String },
    #[error("Target URL returned error {}: {}. {}", .0.as_u16(), .0.canonical_reason().unwrap_or("Unknown"), meaning(*.0))]
    Status(StatusCode),
    #[error("Target URL returned error {}: {}. Try again in {} s, as it asks.", .0.as_u16(), .0.canonical_reason().unwrap_or("Unknown"), .1.as_secs())]
    SlowDown(StatusCode, std::time::Duration),
    #[error("The site's robots.txt answered {}, which tells a crawler to stay away. Try again later, or set ignoreRobots.", .0.as_u16())]
    NoRobots(StatusCode),
    #[error("{}The target answered with a bot wall or CAPTCHA, not the page. Try another source.", prefix(*.0))]
    BotWall(StatusCode),
    #[error("The target timed out: it did not finish answering within {0} s. It may answer later.")]
    TimedOut(u64),
    #[error("The site's robots.txt does not let {0} read this page.")]
    Robots(String),
    #[error("The answer has {needed} tokens, over the budget of {budget}.")]
    OverBudget { needed: usize, budget: usize },
    #[error(
        "The page has changed since this cursor was given, or other output options were used. Read it again from the start."
    )]
    StaleCursor,
    #[error("The input is larger than {} MiB. Send a smaller one.", .0 >> 20)]
    TooLarge(usize),
    #[error("Lectern failed while converting the page ({0}). Report the page.")]
    Internal(String),
    #[error("Too many pages are being loaded, and the queue is full. Try again shortly.")]
    Busy,
    #[error(transparent)]
    Compute(#[from] ComputeError),
    #[error(transparent)]
    Egress(#[from] EgressError),
    #[error(transparent)]
    Fetch(#[from] FetchError),
    #[error(transparent)]
    Browser(BrowserError),
    #[error(transparent)]
    Extract(#[from] ExtractError),
    #[error(transparent)]
    Document(#[from] DocumentError),
    #[error(transparent)]
    Section(#[from] SectionError),
}

fn meaning(status: StatusCode) -> &'static str {
    match status.as_u16() {
        401 | 403 => "The site wants a login or refuses us. Another source may have the page.",
        429 | 500.. => "Try again later.",
        _ => "Check the address.",
    }
}

fn prefix(status: StatusCode) -> String {
    if status.is_success() { String::new() } else { format!("Target URL returned error {}. ", status.as_u16()) }
}

impl ReadError {
    pub fn option(name: &'static str, message: impl Into<String>) -> Self {
        Self::Option { name, message: message.into() }
    }

    pub fn fault(&self) -> Fault {
        match self {
            Self::Option { name, .. } => Fault::BadRequest(name),
            Self::Section(SectionError::Unknown(_)) => Fault::BadRequest("section"),
            Self::Egress(error) | Self::Fetch(FetchError::Egress(error)) => error.fault(),
            Self::Browser(error) => error.fault(),
            Self::TooLarge(_)
            | Self::Fetch(FetchError::TooLarge(_))
            | Self::Document(DocumentError::TooLarge(_))
            | Self::Extract(ExtractError::Dom(DomError::TooManyNodes)) => Fault::TooLarge,
            Self::Robots(_) | Self::NoRobots(_) => Fault::Robots,
            Self::OverBudget { .. } => Fault::OverBudget,
            Self::StaleCursor | Self::Section(SectionError::Changed(_)) => Fault::Changed,
            Self::Busy => Fault::Unavailable,
            Self::Compute(error) | Self::Fetch(FetchError::Compute(error)) => error.fault(),
            Self::Internal(_) => Fault::Internal,
            _ => Fault::Unreadable,
        }
    }

    fn advice(&self) -> Vec<Advice> {
        match self {
            Self::Status(StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) => vec![Advice::SendLogin],
            Self::BotWall(_) => vec![Advice::UseProxy],
            Self::TimedOut(_) => vec![Advice::LongerTimeout],
            Self::Robots(_) => vec![Advice::IgnoreRobots],
            Self::OverBudget { .. } => vec![Advice::RaiseTokenBudget],
            Self::Internal(_) | Self::Extract(ExtractError::NoMatch(_)) => vec![Advice::LookAtHtml],
            Self::Extract(ExtractError::TooMuchStyle) => vec![Advice::UseBrowser],
            Self::Extract(ExtractError::Dom(DomError::BadSnapshot)) => vec![Advice::SkipBrowser],
            Self::Section(SectionError::Unknown(_)) => vec![Advice::GetOutline],
            Self::Browser(error) => error.advice(),
            _ => Vec::new(),
        }
    }
}

impl From<BrowserError> for ReadError {
    fn from(error: BrowserError) -> Self {
        match error {
            BrowserError::Status(code) => Self::Status(StatusCode::from_u16(code).unwrap_or_default()),
            error => Self::Browser(error),
        }
    }
}

impl From<DomError> for ReadError {
    fn from(error: DomError) -> Self {
        Self::Extract(error.into())
    }
}

impl From<ReadError> for Failure {
    fn from(error: ReadError) -> Self {
        error.fault().because(error.to_string()).with_advice(error.advice())
    }
}
