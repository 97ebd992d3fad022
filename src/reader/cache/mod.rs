//! Loaded pages, their views, and the copies that cursors point into. All are bounded in bytes.

mod entry;
mod lookup;
mod revalidate;
mod shared;

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared, WeakShared};
use moka::policy::EvictionPolicy;
use moka::sync::CacheBuilder;

pub use self::revalidate::Validators;
pub use self::shared::SharedCache;

use super::options::LoadOptions;
use super::page::{Page, PageId};
use super::view::{View, ViewOptions};
use super::{Loaded, ReadError, Target};
use crate::limits::Party;
use crate::sync::Locked;

const FRESH_FOR: Duration = Duration::from_secs(3_600);
/// An outline and then three sections should cost a public site one load, whatever it says of a page's age.
const LEAST_FRESH_IN_PUBLIC: Duration = Duration::from_secs(60);
/// A stale page is worth keeping if the target can say that it still stands.
const REVALIDATED_FOR: Duration = Duration::from_secs(24 * 3_600);
/// How long the copy behind a cursor outlives its last use.
pub const COPY_LIFE: Duration = Duration::from_secs(600);

/// The options are whole in the key, domain lists included, so a hit has passed the same policy as its caller's.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Key {
    pub target: Target,
    pub options: LoadOptions,
    /// For a private page: the API key that loaded it.
    pub owner: Option<Option<usize>>,
}

impl Key {
    /// The same page, as the current caller's own.
    pub fn private(&self) -> Self {
        Self { owner: Some(Party::current().caller.key), ..self.clone() }
    }
}

type TimedKey = (Key, Option<Duration>);
type Loading = BoxFuture<'static, Result<Loaded, ReadError>>;

pub struct Cache {
    pub pages: moka::sync::Cache<Key, Arc<Page>>,
    pub views: moka::sync::Cache<(PageId, ViewOptions), Arc<View>>,
    /// Only a cursor finds these, so they may be personal. Each keeps the target that it was read for.
    pub copies: moka::sync::Cache<PageId, (Option<Target>, Arc<Page>)>,
    /// Callers share a load only if they allow it the same time.
    loading: Mutex<HashMap<TimedKey, WeakShared<Loading>>>,
}

/// How much longer a page is kept.
pub fn life_of(page: &Page) -> Duration {
    let whole = if page.validators.is_some() { REVALIDATED_FOR } else { FRESH_FOR };
    whole.saturating_sub(page.age())
}

/// A caller's `tolerance` takes the place of what the target has said.
pub fn is_fresh(page: &Page, tolerance: Option<Duration>) -> bool {
    page.age() < tolerance.unwrap_or_else(|| fresh_for(page.cache_policy.max_age(), page.is_public)).min(FRESH_FOR)
}

fn fresh_for(max_age: Option<Duration>, is_public: bool) -> Duration {
    max_age.unwrap_or(FRESH_FOR).max(if is_public { LEAST_FRESH_IN_PUBLIC } else { Duration::ZERO })
}

/// With its address, which is held several times over and may be longer than the page.
fn weight(page: &Page) -> usize {
    page.size() + 4 * page.url.as_ref().map_or(0, |url| url.as_str().len())
}

struct PageLife;

impl moka::Expiry<Key, Arc<Page>> for PageLife {
    fn expire_after_create(&self, _: &Key, page: &Arc<Page>, _: Instant) -> Option<Duration> {
        Some(life_of(page))
    }

    fn expire_after_update(&self, _: &Key, page: &Arc<Page>, _: Instant, _: Option<Duration>) -> Option<Duration> {
        Some(life_of(page))
    }
}

/// A key holds the caller's options, which may be larger than the page. Hashing visits every byte of them.
fn size_of_key(key: &impl Hash) -> usize {
    struct Counter(usize);
    impl std::hash::Hasher for Counter {
        fn write(&mut self, bytes: &[u8]) {
            self.0 += bytes.len();
        }

        fn finish(&self) -> u64 {
            self.0 as u64
        }
    }
    let mut counter = Counter(0);
    key.hash(&mut counter);
    counter.0
}

fn bounded<K: Eq + Hash + Send + Sync + 'static, V: Clone + Send + Sync + 'static>(
    bytes: u64,
    size: fn(&V) -> usize,
) -> CacheBuilder<K, V, moka::sync::Cache<K, V>> {
    // The default policy may refuse a new entry, but the page just read is the one whose next part is wanted.
    let builder = moka::sync::Cache::builder().max_capacity(bytes).eviction_policy(EvictionPolicy::lru());
    builder.weigher(move |key, value| (size_of_key(key) + size(value) + 1_024).try_into().unwrap_or(u32::MAX))
}

impl Cache {
    pub fn new(bytes: u64) -> Self {
        Self {
            pages: bounded(bytes / 2, |page: &Arc<Page>| weight(page)).expire_after(PageLife).build(),
            views: bounded(bytes / 4, |view: &Arc<View>| view.size()).time_to_idle(COPY_LIFE).build(),
            copies: bounded(bytes / 4, |(_, page): &(_, Arc<Page>)| weight(page)).time_to_idle(COPY_LIFE).build(),
            loading: Mutex::default(),
        }
    }

    /// The newest copy that the current caller may have, fresh or not.
    pub fn page(&self, key: &Key) -> Option<Arc<Page>> {
        self.pages.get(key).into_iter().chain(self.pages.get(&key.private())).max_by_key(|page| page.fetched_at)
    }

    pub fn bytes(&self) -> u64 {
        self.pages.run_pending_tasks();
        self.pages.weighted_size() + self.views.weighted_size() + self.copies.weighted_size()
    }

    /// Joins the load that is under way, or starts one. It runs for as long as anyone waits for it, and no longer.
    pub fn share(&self, key: Key, timeout: Option<Duration>, start: impl FnOnce() -> Loading) -> Shared<Loading> {
        let mut loading = self.loading.locked();
        loading.retain(|_, load| load.upgrade().is_some_and(|load| load.peek().is_none()));
        let key = (key, timeout);
        loading.get(&key).and_then(WeakShared::upgrade).unwrap_or_else(|| {
            let load = start().shared();
            loading.extend(load.downgrade().map(|weak| (key, weak)));
            load
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_public_page_is_fresh_for_longer_than_it_says() {
        let cases = [(Some(0), true), (Some(0), false), (Some(5), false), (Some(300), true), (None, false)];
        let seconds =
            cases.map(|(max_age, is_public)| fresh_for(max_age.map(Duration::from_secs), is_public).as_secs());
        assert_eq!(seconds, [60, 0, 5, 300, 3_600]);
    }
}
