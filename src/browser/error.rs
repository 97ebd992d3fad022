//! Why the browser could not do what it was asked.

use crate::advice::Advice;
use crate::egress::EgressError;
use crate::failure::Fault;

pub const INSTALL_HINT: &str =
    "Install it with `apt install chromium-headless-shell` or from google.com/chrome, or name it with --chrome.";

pub type Result<T, E = BrowserError> = std::result::Result<T, E>;

#[derive(Debug, Clone, thiserror::Error)]
pub enum BrowserError {
    #[error("Chrome is not installed. {INSTALL_HINT}")]
    NotInstalled,
    #[error("Chrome ({program}) could not start: {cause}. {INSTALL_HINT}")]
    Start { program: String, cause: String },
    #[error(
        "Chrome cannot create its sandbox here. Allow unprivileged user namespaces (in a container, use the shipped \
         docker-compose.yml), or accept the risk with --no-sandbox."
    )]
    NoSandbox,
    #[error("Every browser slot is taken and the queue is full. Try again shortly, or raise --concurrency.")]
    Busy,
    #[error("Chrome stopped during the read and is being restarted. Try again.")]
    Lost,
    #[error("The page crashed its tab, most likely by using too much memory. Try another page.")]
    Crashed,
    #[error("The page did not load in time. It may load later.")]
    TimedOut,
    #[error("Chrome could not load the page: {0}. Check the address, or try again later.")]
    Navigation(String),
    #[error("The target answered {0} with no page. Check the address.")]
    Status(u16),
    #[error("The page kept redirecting. Request its final address.")]
    TooManyNavigations,
    #[error("The target is a download, which Chrome cannot show. Read it without the browser.")]
    Download,
    #[error("The download is larger than {} MiB. Request a smaller file.", .0 >> 20)]
    DownloadTooLarge(usize),
    #[error("The rendered page is too large or too deeply nested to read. Request a smaller one.")]
    TooLarge,
    #[error("A page that the session wrote may not lead to another site. Open that address yourself.")]
    LeftWrittenSite,
    #[error("A script failed in the page: {0}. Check any script that you injected.")]
    Script(String),
    #[error("Chrome refused a command: {0}. Try again.")]
    Protocol(String),
    #[error(transparent)]
    Egress(#[from] EgressError),
}

impl BrowserError {
    pub fn fault(&self) -> Fault {
        match self {
            Self::Egress(error) => error.fault(),
            Self::Busy | Self::Lost | Self::NoSandbox | Self::NotInstalled | Self::Start { .. } => Fault::Unavailable,
            Self::DownloadTooLarge(_) => Fault::TooLarge,
            Self::LeftWrittenSite => Fault::Forbidden,
            _ => Fault::Unreadable,
        }
    }

    pub fn advice(&self) -> Vec<Advice> {
        match self {
            Self::TimedOut => vec![Advice::LongerTimeout, Advice::SkipBrowser],
            Self::Crashed | Self::TooManyNavigations | Self::Download | Self::TooLarge | Self::Protocol(_) => {
                vec![Advice::SkipBrowser]
            }
            _ => Vec::new(),
        }
    }
}
