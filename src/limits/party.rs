//! On whose behalf work is done. It travels with the task, because it only shares out capacity and tabs, and never
//! changes what is read.

use std::cell::OnceCell;
use std::hash::BuildHasher;
use std::sync::LazyLock;

use url::{Position, Url};

use super::{Turn, Turns};

/// A body that grows past this waits for one of a few places, which bounds the memory of all bodies together.
pub const LARGE_BODY_BYTES: usize = 2 << 20;
const LARGE_BODIES: usize = 8;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Caller {
    pub key: Option<usize>,
    /// A key's crawls count as a second caller, so that they do not crowd out its own reads.
    pub is_crawl: bool,
}

/// A caller, and the site that it is reading.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Party {
    pub caller: Caller,
    site: u64,
}

tokio::task_local! {
    static WORK: (Party, OnceCell<Turn>);
}

impl Party {
    pub fn of(caller: Caller) -> Self {
        Self { caller, site: 0 }
    }

    pub fn current() -> Self {
        WORK.try_with(|(party, _)| *party).unwrap_or_default()
    }

    pub fn reading(self, url: Option<&Url>) -> Self {
        let site = url.map(|url| &url[Position::BeforeHost..Position::AfterPort]);
        Self { site: foldhash::fast::FixedState::default().hash_one(site), ..self }
    }

    pub fn does<F: Future>(self, work: F) -> impl Future<Output = F::Output> + use<F> {
        WORK.scope((self, OnceCell::new()), work)
    }
}

/// The place is kept to the end of the enclosing [`Party::does`], since converting a body takes more than holding it.
pub async fn room_for_large_body() {
    // Those who wait are bounded by connections and loads, and each has a deadline.
    static PLACES: LazyLock<Turns> = LazyLock::new(|| Turns::new("large_bodies", LARGE_BODIES, usize::MAX));
    if WORK.try_with(|(_, place)| place.get().is_none()).unwrap_or(false)
        && let Ok(turn) = PLACES.take().await
    {
        WORK.with(|(_, place)| place.set(turn).ok());
    }
}
