//! Many pages: a list of them, or a site by its links and sitemaps. A crawl runs only a few pages ahead of its caller.

pub mod folder;
mod hosts;
pub mod names;
mod plan;
mod scope;
mod sitemap;
mod traps;
mod visit;

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;
use std::time::Instant;

use futures_util::FutureExt;
use schemars::JsonSchema;
use serde::Serialize;
use tokio::task::JoinSet;
use url::Url;

pub use plan::{FIELDS, Plan, Seeds};
pub use visit::PageRecord;

use self::hosts::Hosts;
use self::scope::Scope;
use self::traps::Traps;
use self::visit::Visitor;
use crate::failure::{Failure, Fault};
use crate::limits::{Caller, FairSemaphore, Flow, Permit};
use crate::reader::{Data, ReadError, Reader, Target};

const MAX_CRAWLS: usize = 16;
/// Pages of a list under way at once. They may be on many hosts.
const LIST_AT_ONCE: usize = 16;
/// Addresses remembered, and pages loaded, for each page that may be reported. Some turn out to be duplicates.
const ADDRESSES_FOR_EACH_PAGE: usize = 5;
const FEWEST_ADDRESSES: usize = 1_000;

pub struct Crawler {
    reader: Arc<Reader>,
    hosts: Arc<Hosts>,
    crawls: FairSemaphore,
}

pub enum Event {
    /// `data` is `None` for a page that was remembered from an earlier run.
    Read {
        url: String,
        data: Option<Box<Data>>,
        record: Box<PageRecord>,
    },
    Failed {
        url: String,
        failure: Failure,
    },
}

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
#[schemars(rename = "CrawlSummary")]
pub struct Summary {
    /// Pages that were read.
    pub pages: usize,
    pub failed: usize,
    pub skipped: Skipped,
    /// Addresses that were found and not reached.
    pub unvisited: usize,
    /// False if `maxPages`, the bound on sitemaps or a shutdown ended the crawl early.
    pub complete: bool,
    pub seconds: f64,
}

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Skipped {
    pub duplicate: usize,
    pub robots: usize,
    /// In a calendar or another family of addresses with no end.
    pub endless: usize,
    /// Excluded from a list, or redirected out of the crawl.
    pub outside: usize,
}

struct QueuedUrl {
    url: String,
    depth: usize,
    hollow_run: usize,
}

type Visited = Result<(Option<Box<Data>>, PageRecord), ReadError>;

enum Done {
    Page(QueuedUrl, Box<Visited>),
    /// The flag is true if they list more than was taken.
    Sitemaps(Vec<Url>, bool),
}

pub struct Crawl {
    visitor: Arc<Visitor>,
    /// Known once the first page has said where it is. A list has none.
    scope: Option<Scope>,
    queue: VecDeque<QueuedUrl>,
    /// Tasks, so that a slow caller neither holds a host's request slots nor runs out a page's time.
    running: JoinSet<Done>,
    pages_running: usize,
    addresses: HashSet<String>,
    has_dropped_addresses: bool,
    digests: HashSet<String>,
    traps: Traps,
    remembered: HashMap<String, PageRecord>,
    summary: Summary,
    started: Instant,
    _permit: Permit,
}

impl Crawler {
    pub fn new(reader: Arc<Reader>) -> Arc<Self> {
        Arc::new(Self { reader, hosts: Arc::default(), crawls: FairSemaphore::new("crawls", MAX_CRAWLS, 0) })
    }

    /// Fails if the guard refuses the site. Whatever else goes wrong is a page's failure.
    pub async fn start(&self, plan: Plan, caller: Caller) -> Result<Crawl, Failure> {
        let caller = Caller { is_crawl: true, ..caller };
        let permit = self.crawls.acquire(Flow::new(caller, None)).await.map_err(|_| {
            Fault::Unavailable.because(format!("{MAX_CRAWLS} crawls are under way. Try again when one has ended."))
        })?;
        let seeds = match &plan.seeds {
            Seeds::List(urls) => urls.clone(),
            Seeds::Site(start) => {
                self.reader
                    .loader
                    .egress
                    .judge_document(&start.url, &plan.options.load.route)
                    .await
                    .map_err(ReadError::from)?;
                vec![start.page().url.into()]
            }
        };
        let mut crawl = Crawl {
            visitor: Visitor::new(self.reader.clone(), self.hosts.clone(), plan, caller),
            scope: None,
            queue: VecDeque::new(),
            running: JoinSet::new(),
            pages_running: 0,
            addresses: HashSet::new(),
            has_dropped_addresses: false,
            digests: HashSet::new(),
            traps: Traps::default(),
            remembered: HashMap::new(),
            summary: Summary::default(),
            started: Instant::now(),
            _permit: permit,
        };
        seeds.into_iter().for_each(|url| crawl.seed(url));
        Ok(crawl)
    }
}

impl Crawl {
    /// These pages count as read, and are not asked for again.
    pub fn remember(&mut self, pages: impl IntoIterator<Item = (String, PageRecord)>) {
        for (url, record) in pages {
            self.digests.extend(record.content.iter().chain([&record.source]).cloned());
            self.remembered.insert(url, record);
        }
    }

    pub async fn next(&mut self) -> Option<Event> {
        loop {
            self.launch();
            if self.reported() >= self.visitor.plan.max_pages {
                return None;
            }
            match self.running.join_next().await? {
                Ok(Done::Page(queued, visited)) => {
                    self.pages_running -= 1;
                    if let Some(event) = self.settle(queued, *visited) {
                        return Some(event);
                    }
                }
                Ok(Done::Sitemaps(urls, is_cut)) => {
                    self.has_dropped_addresses |= is_cut;
                    urls.into_iter().for_each(|url| self.follow(url, 1, 0));
                }
                Err(error) => tracing::error!("A crawl's sitemaps could not be read: {error}"),
            }
        }
    }

    /// How many pages the crawl will report, as far as is known.
    pub fn expected(&self) -> usize {
        (self.reported() + self.pages_running + self.queue.len()).min(self.visitor.plan.max_pages)
    }

    pub fn has_more(&self) -> bool {
        self.expected() > self.reported()
    }

    pub fn summary(&self, is_cut_short: bool) -> Summary {
        let unvisited = self.queue.len() + self.pages_running;
        let complete = unvisited == 0 && self.running.is_empty() && !self.has_dropped_addresses && !is_cut_short;
        let seconds = self.started.elapsed().as_millis() as f64 / 1e3;
        Summary { unvisited, complete, seconds, ..self.summary.clone() }
    }

    fn reported(&self) -> usize {
        self.summary.pages + self.summary.failed
    }

    fn max_addresses(&self) -> usize {
        FEWEST_ADDRESSES.max(self.visitor.plan.max_pages * ADDRESSES_FOR_EACH_PAGE)
    }

    fn seed(&mut self, url: String) {
        let plan = &self.visitor.plan;
        let is_unwanted = |Target { url, .. }| {
            plan.exclude.iter().any(|it| it.matches(&url))
                || !(plan.include.is_empty() || plan.include.iter().any(|it| it.matches(&url)))
        };
        if matches!(plan.seeds, Seeds::List(_)) && Target::parse(&url).is_ok_and(is_unwanted) {
            self.summary.skipped.outside += 1;
        } else if self.addresses.insert(url.clone()) {
            self.queue.push_back(QueuedUrl { url, depth: 0, hollow_run: 0 });
        } else {
            self.summary.skipped.duplicate += 1;
        }
    }

    fn follow(&mut self, url: Url, depth: usize, hollow_run: usize) {
        if self.addresses.contains(url.as_str()) {
            return;
        }
        if self.addresses.len() >= self.max_addresses() {
            self.has_dropped_addresses = true;
            return;
        }
        self.addresses.insert(url.to_string());
        self.queue.push_back(QueuedUrl { url: url.into(), depth, hollow_run });
    }

    fn launch(&mut self) {
        let visitor = self.visitor.clone();
        let at_once = if matches!(visitor.plan.seeds, Seeds::List(_)) { LIST_AT_ONCE } else { hosts::AT_ONCE };
        while self.pages_running < at_once.min(visitor.plan.max_pages - self.reported())
            && let Some(queued) = self.queue.pop_front()
        {
            let target = match &visitor.plan.seeds {
                Seeds::Site(start) if queued.depth == 0 => Ok(start.page()),
                _ => Target::parse(&queued.url),
            };
            // What the first page or a sitemap names is a finite list.
            if queued.depth > 1 && target.as_ref().is_ok_and(|it| self.traps.catches(&it.url, queued.hollow_run)) {
                self.summary.skipped.endless += 1;
                continue;
            }
            let (visitor, record) = (visitor.clone(), self.remembered.remove(&queued.url));
            let visit = async move {
                match record {
                    Some(record) => Ok((None, record)),
                    None => visitor.visit(target?).await.map(|(data, record)| (Some(data), record)),
                }
            };
            let visit = std::panic::AssertUnwindSafe(visit.boxed()).catch_unwind();
            let panicked = |_| Err(ReadError::Internal("a panic".into()));
            self.running.spawn(async move { Done::Page(queued, Box::new(visit.await.unwrap_or_else(panicked))) });
            self.pages_running += 1;
        }
    }

    fn settle(&mut self, queued: QueuedUrl, visited: Visited) -> Option<Event> {
        if queued.depth == 0 {
            self.open_scope(visited.as_ref().ok().map(|(_, record)| &record.final_url));
        }
        match visited {
            Ok((data, record)) => {
                let is_news =
                    self.scope.is_none() || self.explore(&queued, &record, data.is_none() || queued.depth == 0);
                // Only the read settles a scheme that the caller left out.
                let settled = data.as_ref().filter(|_| queued.depth == 0 && self.scope.is_some()).map(|data| &data.url);
                let url =
                    settled.filter(|url| url.strip_prefix("http:") == Some(queued.url.trim_start_matches("https:")));
                let url = url.cloned().unwrap_or(queued.url);
                self.summary.pages += usize::from(is_news);
                is_news.then(|| Event::Read { url, data, record: Box::new(record) })
            }
            Err(ReadError::Robots(_)) if queued.depth > 0 => {
                self.summary.skipped.robots += 1;
                None
            }
            Err(error) => {
                self.summary.failed += 1;
                let failure = match error {
                    ReadError::Robots(agent) => Fault::Robots.because(format!(
                        "The site's robots.txt does not let {agent} read this page. If the site is yours, set \
                         ignoreRobots (--ignore-robots)."
                    )),
                    error => error.into(),
                };
                Some(Event::Failed { url: queued.url, failure })
            }
        }
    }

    /// A start that fails, as a folder with no index does, may still have a sitemap.
    fn open_scope(&mut self, arrived: Option<&Url>) {
        let plan = &self.visitor.plan;
        let Seeds::Site(start) = &plan.seeds else { return };
        let scope = Scope::new(&start.url, arrived.unwrap_or(&start.url), &plan.include, &plan.exclude);
        if plan.max_depth > 0 && plan.max_pages > 1 {
            // Half of the room is left for what links lead to.
            let pages = sitemap::pages(self.visitor.clone(), scope.clone(), self.max_addresses() / 2);
            self.running.spawn(pages.map(|(urls, is_cut)| Done::Sitemaps(urls, is_cut)));
        }
        self.scope = Some(scope);
    }

    /// Queues a page's links, and says whether the page is worth reporting.
    fn explore(&mut self, queued: &QueuedUrl, record: &PageRecord, is_always_new: bool) -> bool {
        let Some(scope) = &self.scope else { return true };
        if queued.depth > 0 && scope.admit(record.final_url.as_str()).is_none() && record.final_url != scope.start {
            self.summary.skipped.outside += 1;
            return false;
        }
        // The same bytes at another address mostly lead to more of the same, but near the start they may be the index
        // of another version. The same content may have other links.
        let is_new_source = self.digests.insert(record.source.clone()) || is_always_new;
        let is_new_content = record.content.clone().is_none_or(|it| it == record.source || self.digests.insert(it));
        let links = record
            .links
            .iter()
            .filter(|_| (is_new_source || queued.depth <= 1) && queued.depth < self.visitor.plan.max_depth);
        let links: Vec<Url> = links.filter_map(|link| scope.admit(link.as_str())).collect();
        self.addresses.insert(record.final_url.to_string());
        let hollow_run = self.traps.learn(&record.final_url, &record.wording, queued.hollow_run);
        links.into_iter().for_each(|link| self.follow(link, queued.depth + 1, hollow_run));
        let is_news = is_always_new || (is_new_source && is_new_content);
        self.summary.skipped.duplicate += usize::from(!is_news);
        is_news
    }
}
