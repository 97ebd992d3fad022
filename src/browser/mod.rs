//! Chrome: a clean context for each read, and a lasting one for each session. Only this module knows the DevTools protocol.

mod activity;
mod capture;
mod cdp;
mod chrome;
mod context;
mod health;
pub mod live;
mod paused;
mod pool;
mod render;
mod settle;
mod stage;
mod supervisor;
mod tab;
mod watch;

use std::path::PathBuf;

pub use activity::Requests;
pub use capture::Area;
pub use pool::Browser;
pub use render::{Job, Picture, Pictures, Rendered, Replay, Viewport, Wishes};

use crate::egress::EgressError;

pub const INSTALL_HINT: &str =
    "Install it with `apt install chromium-headless-shell` or from google.com/chrome, or name it with --chrome.";

#[derive(Debug, Clone, Default)]
pub struct Settings {
    pub program: Option<PathBuf>,
    pub arguments: Vec<String>,
    pub headful: bool,
    pub no_sandbox: bool,
    /// Pages rendered at once, and reads that may wait for a turn.
    pub concurrency: usize,
    pub queue: usize,
    /// Contexts kept ready.
    pub spares: usize,
    /// Whether a tab may be wiped and used for another read of the same origin.
    pub reuses_tabs: bool,
    /// The readers' Chrome is replaced once it is older than this, or holds more bytes.
    pub max_age: Option<std::time::Duration>,
    pub max_bytes: Option<u64>,
}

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
    #[error("The page crashed its tab, most likely by using too much memory. Try X-Engine: direct.")]
    Crashed,
    #[error("The page did not load in time. Try a longer X-Timeout, or X-Engine: direct.")]
    TimedOut,
    #[error("Chrome could not load the page: {0}. Check the address, or try again later.")]
    Navigation(String),
    #[error("The target answered {0} with no page. Check the address.")]
    Status(u16),
    #[error("The page kept redirecting. Request its final address, or try X-Engine: direct.")]
    TooManyNavigations,
    #[error("The target is a download, which Chrome cannot show. Try X-Engine: direct.")]
    Download,
    #[error("The rendered page is too large or too deeply nested to read. Try X-Engine: direct.")]
    TooLarge,
    #[error("A script failed in the page: {0}. Check any script that you injected.")]
    Script(String),
    #[error("Chrome refused a command: {0}. Try again, or try X-Engine: direct.")]
    Protocol(String),
    #[error(transparent)]
    Egress(#[from] EgressError),
}
