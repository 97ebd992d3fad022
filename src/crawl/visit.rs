//! One page of a crawl: ask robots.txt, wait for the host, read, and try again where that can help.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use tokio::sync::OnceCell;
use url::{Origin, Url};

use super::hosts::{Host, Hosts, LONGEST_PAUSE};
use super::plan::{Plan, Seeds};
use super::traps;
use crate::browser::BrowserError;
use crate::compute::{ComputeError, Job};
use crate::extract::Verdict;
use crate::limits::{Caller, RequestContext};
use crate::reader::{Data, ReadError, Reader, RobotsRules, Source, Target};
use crate::sync::Locked;
use crate::text::sha256;

const ATTEMPTS: u32 = 4;
/// Doubled with each attempt, where nobody has said how long to wait.
const FIRST_PAUSE: Duration = Duration::from_millis(500);

/// All that a crawl needs of a page to go on from it, so that a later run need not read it again.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PageRecord {
    pub final_url: Url,
    pub links: Vec<Url>,
    /// Digests of the page as it was loaded, of its whole content, and of its words alone.
    pub source: String,
    pub content: Option<String>,
    pub wording: String,
}

struct Site {
    host: Arc<Host>,
    robot: OnceCell<Option<RobotsRules>>,
}

pub struct Visitor {
    reader: Arc<Reader>,
    hosts: Arc<Hosts>,
    caller: Caller,
    pub plan: Plan,
    sites: Mutex<HashMap<Origin, Arc<Site>>>,
}

impl Visitor {
    pub fn new(reader: Arc<Reader>, hosts: Arc<Hosts>, plan: Plan, caller: Caller) -> Arc<Self> {
        Arc::new(Self { reader, hosts, caller, plan, sites: Mutex::default() })
    }

    pub async fn visit(&self, target: Target) -> Result<(Box<Data>, PageRecord), ReadError> {
        let (reader, site) = (&self.reader, self.site(&target.url));
        let delay = self.check_robots(&target).await?;
        let read = || reader.read(Source::Url(target.clone()), self.plan.options.clone(), self.caller);
        let reading = politely(&site.host, delay, read).await?;
        let final_url = reading.data.final_url.as_deref().and_then(|url| Target::parse(url).ok());
        let arrived = final_url.unwrap_or_else(|| target.clone()).page();
        if arrived.url.origin() == target.url.origin() {
            self.check_robots(&arrived).await?;
        }
        let context = self.context(&target.url);
        let outlinks = match self.plan.seeds {
            Seeds::Site(_) => reading.outlinks(&context).await?,
            Seeds::List(_) => Default::default(),
        };
        let data = Box::new(reading.data);
        let digesting = Job::new(data.content.as_ref().map_or(0, String::len), &context).run(move || {
            let text = [&data.content, &data.text, &data.html].into_iter().flatten().next().map_or("", String::as_str);
            let is_whole = data.verdict == Verdict::Ok && !data.truncated && !text.is_empty();
            let (content, wording) = (is_whole.then(|| sha256(text.as_bytes())), traps::wording(text));
            (
                data,
                PageRecord { final_url: arrived.url, links: outlinks.links, source: outlinks.digest, content, wording },
            )
        });
        Ok(digesting.await?)
    }

    pub async fn declared_sitemaps(&self, start: &Url) -> Vec<Url> {
        let site = self.site(start);
        let robot = self.robot(&site, &Target { url: start.clone(), may_be_http: false }).await.ok().flatten();
        robot.iter().flat_map(|robot| robot.sitemaps()).cloned().collect()
    }

    /// For one step of work on `url`, other than its read.
    pub fn context(&self, url: &Url) -> RequestContext {
        RequestContext::for_read(self.caller, Some(url), None)
    }

    /// A file that the site at `start` has pointed to.
    pub async fn fetch(&self, url: &Url, start: &Url) -> Option<Bytes> {
        let mut options = self.plan.options.clone();
        options.drop_credentials_not_for(url);
        let mut load = options.load;
        load.route.public_only |= url.origin() != start.origin();
        let site = self.site(url);
        let _turn = site.host.turn(Duration::ZERO).await.ok()?;
        let fetched = self.reader.loader.file(url, &load, &self.context(url)).await.ok()?;
        fetched.last.status.is_success().then_some(fetched.body)
    }

    fn site(&self, url: &Url) -> Arc<Site> {
        let host = || self.hosts.get(url, &self.plan.options.load.route);
        let mut sites = self.sites.locked();
        sites.entry(url.origin()).or_insert_with(|| Arc::new(Site { host: host(), robot: OnceCell::new() })).clone()
    }

    /// Returns the site's `Crawl-delay`.
    async fn check_robots(&self, target: &Target) -> Result<Duration, ReadError> {
        let Some(agent) = &self.plan.agent else { return Ok(Duration::ZERO) };
        match self.robot(&self.site(&target.url), target).await? {
            Some(robot) if !robot.allows(&target.url) => Err(ReadError::Robots(agent.clone())),
            robot => Ok(robot.and_then(RobotsRules::crawl_delay).unwrap_or_default()),
        }
    }

    async fn robot<'a>(&self, site: &'a Site, target: &Target) -> Result<Option<&'a RobotsRules>, ReadError> {
        let (agent, load) = (self.plan.agent.as_deref().unwrap_or("*"), &self.plan.options.load);
        let ask = || async {
            self.reader.robots.rules_for(&self.reader.loader, target, agent, load, &self.context(&target.url)).await
        };
        site.robot.get_or_try_init(|| politely(&site.host, Duration::ZERO, ask)).await.map(Option::as_ref)
    }
}

async fn politely<T, F: Future<Output = Result<T, ReadError>>>(
    host: &Host,
    gap: Duration,
    request: impl Fn() -> F,
) -> Result<T, ReadError> {
    let mut attempt = 0;
    loop {
        let _turn = host.turn(gap).await?;
        let outcome = request().await;
        let pause = match &outcome {
            Err(ReadError::SlowDown(_, pause)) => *pause,
            Err(ReadError::Status(status)) if status.as_u16() == 429 => FIRST_PAUSE * (1 << attempt),
            Err(
                ReadError::Browser(BrowserError::Busy | BrowserError::Lost)
                | ReadError::Compute(ComputeError::Busy)
                | ReadError::Busy,
            ) => FIRST_PAUSE * (4 << attempt),
            _ => return outcome,
        };
        host.pause(pause);
        attempt += 1;
        if attempt == ATTEMPTS || pause > LONGEST_PAUSE {
            return outcome;
        }
    }
}
