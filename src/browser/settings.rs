//! What the operator says about the browser.

use std::path::PathBuf;
use std::time::Duration;

#[derive(Debug, Clone, Default)]
pub struct Settings {
    pub program: Option<PathBuf>,
    pub arguments: Vec<String>,
    pub headful: bool,
    pub no_sandbox: bool,
    /// Pages rendered at once, and reads that may wait for a slot.
    pub concurrency: usize,
    pub queue: usize,
    /// Tabs kept ready.
    pub spares: usize,
    /// Whether a tab may be wiped and used for another read of the same origin.
    pub reuses_tabs: bool,
    /// The Chrome that reads is replaced once it is older than this, or holds more bytes.
    pub max_age: Option<Duration>,
    pub max_bytes: Option<u64>,
}
