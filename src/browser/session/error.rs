//! Why a session could not do what it was asked. Only tools reach a session, so the advice names tools.

use crate::browser::driver::Dialog;
use crate::browser::error::BrowserError;
use crate::egress::EgressError;
use crate::failure::{Failure, Fault};

#[derive(Debug, Clone, thiserror::Error)]
pub enum SessionError {
    #[error(transparent)]
    Browser(#[from] BrowserError),
    #[error("The element is no longer on the page. Take a new snapshot with browser_snapshot.")]
    Gone,
    #[error("The element {0}.")]
    Obstacle(String),
    #[error("A dialog is open: {0}. Answer it with browser_handle_dialog first.")]
    DialogOpen(Dialog),
    #[error("The tab has closed. See browser_tab_list.")]
    Closed,
    #[error("A private address cannot be opened while another tab shows a public page. Close that tab first.")]
    PublicTabOpen,
    #[error("No dialog is open. Take a snapshot to see the page.")]
    NoDialog,
    #[error("The page's script ran on without a break, and was stopped. Take a snapshot, or reload the page.")]
    Unresponsive,
    #[error("There is no page to go to in that direction. Use browser_navigate.")]
    NoHistory,
    #[error("There is no tab {0}. See browser_tab_list.")]
    NoSuchTab(usize),
    #[error("A session may have {0} tabs. Close one with browser_tab_close.")]
    TooManyTabs(usize),
    #[error("As many browsers are open as --max-sessions allows. Close a session, or try again later.")]
    TooManyBrowsers,
    #[error("This key has as many browsers open as its share of --max-sessions allows. Close one of its sessions.")]
    TooManyBrowsersOfKey,
    #[error("{0:?} is not a key. Use a character or a name such as Enter, Tab, Escape, ArrowDown or Control+a.")]
    UnknownKey(String),
    #[error("Nothing has been copied with Control+c in this session. Use browser_fill.")]
    NothingCopied,
    #[error("The script threw {0}. Correct it and run it again.")]
    Threw(String),
    #[error("Chrome does not accept the session's {0}. Correct it in a new session.")]
    BadSetup(&'static str),
}

impl From<EgressError> for SessionError {
    fn from(error: EgressError) -> Self {
        Self::Browser(error.into())
    }
}

impl From<SessionError> for Failure {
    fn from(error: SessionError) -> Self {
        let fault = match &error {
            SessionError::Browser(error) => error.fault(),
            SessionError::Gone
            | SessionError::Closed
            | SessionError::DialogOpen(_)
            | SessionError::NoDialog
            | SessionError::NothingCopied
            | SessionError::TooManyTabs(_) => Fault::Changed,
            SessionError::NoSuchTab(_) => Fault::BadRequest("index"),
            SessionError::UnknownKey(_) => Fault::BadRequest("key"),
            SessionError::BadSetup(name) => Fault::BadRequest(name),
            SessionError::PublicTabOpen => Fault::Forbidden,
            SessionError::TooManyBrowsers => Fault::Unavailable,
            SessionError::TooManyBrowsersOfKey => Fault::RateLimited(1),
            SessionError::Obstacle(_)
            | SessionError::Unresponsive
            | SessionError::NoHistory
            | SessionError::Threw(_) => Fault::Unreadable,
        };
        let advice = if let SessionError::Browser(error) = &error { error.advice() } else { Vec::new() };
        fault.because(error.to_string()).with_advice(advice)
    }
}
