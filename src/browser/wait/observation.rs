//! How a page stands at one moment.

use std::time::Duration;

use serde::Deserialize;

use crate::browser::tab::OpenRequest;

#[derive(Debug, Clone, Default)]
pub struct Observation {
    /// Real time since the wait for this document began.
    pub elapsed: Duration,
    pub page: Probe,
    pub requests: Vec<OpenRequest>,
    /// Counts the requests that have ended.
    pub arrivals: usize,
    pub has_workers: bool,
    /// A script or some data did not come; the same for one of the site's own.
    pub has_failure: bool,
    pub has_own_failure: bool,
}

/// What `probe.js` reports.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Probe {
    /// The page's own, in milliseconds.
    pub clock: f64,
    pub is_parsing: bool,
    pub is_loaded: bool,
    /// An action's probe has it only where it can matter.
    pub content: Option<Content>,
    pub work: Work,
    pub action: Option<Effects>,
}

#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Content {
    pub characters: usize,
    pub says_loading: bool,
    /// An empty container or a spinner, anywhere; the same where the main content is.
    pub has_empty_container: bool,
    pub has_empty_container_in_main: bool,
    pub lacks_selector: bool,
    pub will_refresh: bool,
    /// It listens for scrolling, or asks for frames.
    pub reacts_to_scroll: bool,
}

/// What `work.js` counts, over the page and its workers.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
pub struct Work {
    pub pending: usize,
    pub done: usize,
}

/// What the latest action has set off.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Effects {
    /// A short timer or a transition is still running.
    pub is_busy: bool,
    pub has_late_timer: bool,
    pub has_changed: bool,
}
