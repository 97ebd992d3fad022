//! Manners towards a host, kept across all crawls: few requests at once, and pauses when it asks for them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use http::StatusCode;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::Instant;
use url::{Origin, Url};

use crate::egress::{Proxy, Route};
use crate::reader::ReadError;
use crate::sync::Locked;

pub const AT_ONCE: usize = 4;
/// A host that wants a longer pause is not asked again: its pages fail.
pub const LONGEST_PAUSE: Duration = Duration::from_secs(120);

/// A caller's proxy could make up a refusal, so what is heard through one binds nobody else.
type Way = (Origin, Option<Proxy>);

#[derive(Default)]
pub struct Hosts(Mutex<HashMap<Way, Weak<Host>>>);

pub struct Host {
    places: Semaphore,
    /// No request starts before this.
    opens_at: Mutex<Instant>,
}

impl Hosts {
    pub fn get(&self, url: &Url, route: &Route) -> Arc<Host> {
        let (mut hosts, way) = (self.0.locked(), (url.origin(), route.proxy.clone()));
        hosts.get(&way).and_then(Weak::upgrade).unwrap_or_else(|| {
            let host = Arc::new(Host { places: Semaphore::new(AT_ONCE), opens_at: Mutex::new(Instant::now()) });
            hosts.retain(|_, host| host.strong_count() > 0);
            hosts.insert(way, Arc::downgrade(&host));
            host
        })
    }
}

impl Host {
    /// Waits until a request may start, and keeps the next one `gap` behind it.
    pub async fn turn(&self, gap: Duration) -> Result<Option<SemaphorePermit<'_>>, ReadError> {
        let place = self.places.acquire().await.ok();
        loop {
            let wait = {
                let (mut opens_at, now) = (self.opens_at.locked(), Instant::now());
                if *opens_at <= now {
                    *opens_at = now + gap.min(LONGEST_PAUSE);
                    return Ok(place);
                }
                *opens_at - now
            };
            if wait > LONGEST_PAUSE {
                return Err(ReadError::SlowDown(StatusCode::TOO_MANY_REQUESTS, wait));
            }
            tokio::time::sleep(wait).await;
        }
    }

    pub fn pause(&self, time: Duration) {
        let mut opens_at = self.opens_at.locked();
        *opens_at = (Instant::now() + time).max(*opens_at);
    }
}
