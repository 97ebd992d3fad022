//! On whose behalf work is done.

use std::hash::BuildHasher;

use url::{Position, Url};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Caller {
    /// Which API key it holds, if the service has keys.
    pub key: Option<usize>,
    /// A key's crawls count as a second caller, so that they do not crowd out its own reads.
    pub is_crawl: bool,
}

/// The unit of fair queuing: a caller, and the site that it is reading.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Flow {
    pub caller: Caller,
    site: u64,
}

impl Flow {
    pub fn new(caller: Caller, url: Option<&Url>) -> Self {
        let site = url.map(|url| &url[Position::BeforeHost..Position::AfterPort]);
        Self { caller, site: foldhash::fast::FixedState::default().hash_one(site) }
    }
}
