//! Tabs that are wiped and kept for the next read of the same origin. A new one costs more than a light page does.
//!
//! A tab's process never holds the pages of two origins or of two keys, nor one that a caller's login opened.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

use super::job::{RenderJob, RenderOptions};
use super::tab::ReadTab;
use crate::egress::Route;
use crate::fetch::Identity;
use crate::sync::Locked;

const KEPT_FOR: Duration = Duration::from_secs(3);
const WIPE_TIME: Duration = Duration::from_secs(1);
const RECENT_READS: usize = 32;

/// What two reads must have in common to use one tab.
#[derive(Clone, PartialEq)]
pub struct ReuseKey {
    api_key: Option<usize>,
    origin: String,
    route: Route,
}

impl ReuseKey {
    /// `None` for a read that brings anything of its caller's into the tab, or whose origin is not yet known.
    pub fn of(job: &RenderJob) -> Option<Self> {
        let RenderOptions {
            viewport,
            pictures,
            page_scripts,
            frame_scripts,
            wait_for: _,
            waits_for_network: _,
            skips_exploring: _,
        } = job.options;
        let changes_tab = viewport.is_some() || pictures.any() || !page_scripts.is_empty() || !frame_scripts.is_empty();
        let is_anonymous = *job.identity == Identity::default() && job.route.proxy.is_none();
        let origin = job.replay?.fetched.last.url.origin().ascii_serialization();
        (is_anonymous && !changes_tab).then(|| Self {
            api_key: job.context.caller().key,
            origin,
            route: job.route.clone(),
        })
    }
}

struct Entry {
    key: ReuseKey,
    since: Instant,
    wiping: AbortOnDropHandle<Option<ReadTab>>,
}

pub struct IdleTabs {
    most: usize,
    /// Oldest first.
    entries: Mutex<VecDeque<Entry>>,
    recent: Mutex<VecDeque<ReuseKey>>,
}

impl IdleTabs {
    pub fn new(most: usize) -> Self {
        Self { most, entries: Mutex::default(), recent: Mutex::default() }
    }

    pub fn len(&self) -> usize {
        self.entries.locked().len()
    }

    pub async fn take(&self, key: &ReuseKey) -> Option<ReadTab> {
        loop {
            if let Ok(Some(tab)) = self.choose(key)?.wiping.await
                && tab.is_usable()
            {
                return Some(tab);
            }
        }
    }

    /// The only tab is not waited for while it is wiped: with a second one, each is wiped while the other reads.
    fn choose(&self, key: &ReuseKey) -> Option<Entry> {
        let mut entries = self.entries.locked();
        let own: Vec<usize> = (0..entries.len()).filter(|at| entries[*at].key == *key).collect();
        let ready = own.iter().rfind(|at| entries[**at].wiping.is_finished());
        entries.remove(*ready.or(own.first().filter(|_| own.len() > 1))?)
    }

    /// Wiping is work too, so it is spent only on an origin that has been read more than once.
    pub fn offer(&self, key: ReuseKey, tab: ReadTab) {
        if self.most == 0 || !self.has_come_back(&key) {
            return;
        }
        let origin = key.origin.clone();
        let wiping = tokio::spawn(async move { timeout(WIPE_TIME, tab.wiped(&origin)).await.ok().flatten() });
        let mut entries = self.entries.locked();
        if entries.len() == self.most {
            entries.pop_front();
        }
        entries.push_back(Entry { key, since: Instant::now(), wiping: AbortOnDropHandle::new(wiping) });
    }

    fn has_come_back(&self, key: &ReuseKey) -> bool {
        let mut recent = self.recent.locked();
        let is_known = recent.contains(key);
        recent.truncate(RECENT_READS - 1);
        recent.push_front(key.clone());
        is_known
    }

    pub fn close_idle(&self) {
        self.entries.locked().retain(|entry| entry.since.elapsed() < KEPT_FOR);
    }

    pub fn clear(&self) {
        self.entries.locked().clear();
    }
}
