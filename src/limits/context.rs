//! What travels with one request: its caller, its deadline, and its share of memory.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use tokio::sync::OnceCell;
use tokio::time::Instant;
use url::Url;

use super::caller::{Caller, Flow};
use super::fair_semaphore::{FairSemaphore, Permit};

/// A body that grows past this waits for one of a few slots, which bounds the memory of all bodies together.
pub const LARGE_BODY_BYTES: usize = 2 << 20;
const LARGE_BODIES: usize = 8;
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub struct RequestContext {
    pub flow: Flow,
    pub deadline: Instant,
    /// As the caller gave it, if it did.
    pub timeout: Option<Duration>,
    large_body: Arc<OnceCell<Option<Permit>>>,
}

impl RequestContext {
    /// For work that concerns no site and has the default timeout.
    pub fn new(caller: Caller) -> Self {
        Self::for_read(caller, None, None)
    }

    pub fn for_read(caller: Caller, url: Option<&Url>, timeout: Option<Duration>) -> Self {
        let deadline = Instant::now() + timeout.unwrap_or(DEFAULT_TIMEOUT);
        Self { flow: Flow::new(caller, url), deadline, timeout, large_body: Arc::default() }
    }

    pub fn caller(&self) -> Caller {
        self.flow.caller
    }

    pub fn time_allowed(&self) -> Duration {
        self.timeout.unwrap_or(DEFAULT_TIMEOUT)
    }

    /// The slot is held until the last clone of this context is dropped, since converting a body takes more memory
    /// than holding it.
    pub async fn reserve_large_body(&self) {
        // Those who wait are bounded by connections and loads, and each has a deadline.
        static SLOTS: LazyLock<FairSemaphore> =
            LazyLock::new(|| FairSemaphore::new("large_bodies", LARGE_BODIES, usize::MAX));
        self.large_body.get_or_init(async || SLOTS.acquire(self.flow).await.ok()).await;
    }
}
