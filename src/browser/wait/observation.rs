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
    /// Some that began before the action are still open.
    pub has_earlier_requests: bool,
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
    /// Only a read's probe always has it.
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
    /// At first sight it could have something to explore.
    pub invites_exploring: bool,
    /// One of its scripts has thrown an error that nothing caught.
    pub has_thrown: bool,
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
