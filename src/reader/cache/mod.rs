//! Caching: loaded pages, and the copies that cursors point into. Each is looked for in this process, and then in the
//! store that replicas share.

mod entry;
mod freshness;
mod key;
mod shared;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared, WeakShared};

use self::freshness::{COPY_LIFE, is_fresh, life_of};
pub use self::key::Key;
pub use self::shared::SharedCache;
use super::convert::CheckedPage;
use super::lru::bounded;
use super::options::CacheOptions;
use super::page::{Page, PageId};
use super::{ReadError, Target};
use crate::fetch::Audience;
use crate::limits::Caller;
use crate::sync::Locked;

type TimedKey = (Key, Option<Duration>);
type Loading = BoxFuture<'static, Result<CheckedPage, ReadError>>;

pub struct Cache {
    pages: moka::sync::Cache<Key, Arc<Page>>,
    /// Only a cursor finds these, so they may be personal. Each keeps the target that it was read for.
    copies: moka::sync::Cache<PageId, (Option<Target>, Arc<Page>)>,
    /// Callers share a load only if they allow it the same time.
    loading: Mutex<HashMap<TimedKey, WeakShared<Loading>>>,
    pub shared: Option<SharedCache>,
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

impl Cache {
    pub fn new(bytes: u64, shared: Option<SharedCache>) -> Self {
        Self {
            pages: bounded(bytes / 3 * 2, |page: &Arc<Page>| weight(page)).expire_after(PageLife).build(),
            copies: bounded(bytes / 3, |(_, page): &(_, Arc<Page>)| weight(page)).time_to_idle(COPY_LIFE).build(),
            loading: Mutex::default(),
            shared,
        }
    }

    pub fn bytes(&self) -> u64 {
        self.pages.run_pending_tasks();
        self.pages.weighted_size() + self.copies.weighted_size()
    }

    /// The page in this process that `caller` may have, fresh or not.
    pub fn get(&self, key: &Key, caller: Caller) -> Option<Arc<Page>> {
        self.pages.get(key).or_else(|| self.pages.get(&key.private_to(caller)))
    }

    pub async fn fresh(&self, key: &Key, options: CacheOptions, caller: Caller) -> Option<Arc<Page>> {
        if options.no_cache || key.options.is_personal() {
            return None;
        }
        let own = self.get(key, caller);
        if own.as_ref().is_some_and(|page| is_fresh(page, options.max_age)) {
            return own;
        }
        let shared = Box::pin(self.shared.as_ref()?.page(key)).await;
        let page = shared.filter(|page| own.is_none_or(|own| own.fetched_at < page.fetched_at))?;
        self.pages.insert(key.clone(), page.clone());
        is_fresh(&page, options.max_age).then_some(page)
    }

    /// Stores the page for whoever its target allows, and returns whether that is anyone at all.
    pub async fn store(&self, key: &Key, page: &Arc<Page>, caller: Caller) -> bool {
        // A page that is no longer for everyone must not live on in an older copy.
        if page.cache_policy.audience != Audience::Anyone {
            self.pages.invalidate(key);
        }
        match page.cache_policy.audience {
            Audience::Nobody => return false,
            Audience::Owner => self.pages.insert(key.private_to(caller), page.clone()),
            Audience::Anyone => {
                self.pages.insert(key.clone(), page.clone());
                if let Some(shared) = &self.shared {
                    shared.keep_page(key, page).await;
                }
            }
        }
        true
    }

    pub async fn copy(&self, id: &PageId, target: Option<&Target>) -> Option<Arc<Page>> {
        match self.copies.get(id) {
            Some((read_for, page)) => (read_for.as_ref() == target).then_some(page),
            None => Box::pin(self.shared.as_ref()?.copy(id, target)).await,
        }
    }

    pub async fn keep_copy(&self, read_for: Option<Target>, page: Arc<Page>) {
        if let Some(shared) = &self.shared {
            Box::pin(shared.keep_copy(read_for.as_ref(), &page)).await;
        }
        self.copies.insert(page.id, (read_for, page));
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
