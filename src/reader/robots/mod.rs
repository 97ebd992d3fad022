//! robots.txt, for crawls and for callers who ask that it be obeyed.

mod rules;

use std::time::Duration;

use bytes::Bytes;
use url::Url;

pub use self::rules::RobotsRules;

use super::options::LoadOptions;
use super::{ReadError, Reader, Target};
use crate::fetch::{FetchError, Identity};

pub struct Robots(moka::sync::Cache<Url, Bytes>);

impl Robots {
    pub fn new() -> Self {
        let builder = moka::sync::Cache::builder().max_capacity(16 << 20).time_to_live(Duration::from_secs(3_600));
        Self(builder.weigher(|_, rules: &Bytes| rules.len() as u32 + 256).build())
    }
}

impl Reader {
    /// For one page that a caller has named, rules that cannot be had forbid nothing.
    pub(super) async fn check_robots(
        &self,
        target: &Target,
        agent: &str,
        options: &LoadOptions,
    ) -> Result<(), ReadError> {
        match self.robot(target, agent, options).await {
            Ok(Some(robot)) if !robot.allows(&target.url) => Err(ReadError::Robots(agent.to_owned())),
            _ => Ok(()),
        }
    }

    /// The site's rules for `agent`. It fails where RFC 9309 tells a crawler to stay away: the site is down or broken.
    pub async fn robot(
        &self,
        target: &Target,
        agent: &str,
        options: &LoadOptions,
    ) -> Result<Option<RobotsRules>, ReadError> {
        let mut rules = self.rules(&target.url, options).await;
        if let Some(plain) = target.retry_over_http(&rules) {
            rules = self.rules(&plain, options).await;
        }
        match rules {
            Ok(rules) => Ok(Some(RobotsRules::parse(&rules, agent))),
            // A site may hang up on all but browsers, and the read can still succeed.
            Err(ReadError::Fetch(error)) if !matches!(error, FetchError::Egress(_)) => Ok(None),
            Err(error) => Err(error),
        }
    }

    async fn rules(&self, page: &Url, options: &LoadOptions) -> Result<Bytes, ReadError> {
        let url = page.join("/robots.txt").map_err(|_| FetchError::BadRedirect)?;
        if let Some(rules) = self.robots.0.get(&url) {
            return Ok(rules);
        }
        let fetched = self.fetcher.get(&url, &Identity::default(), &options.route).await?;
        let status = fetched.last.status;
        if let Some(pause) = fetched.last.retry_after() {
            return Err(ReadError::SlowDown(status, pause));
        } else if status == http::StatusCode::TOO_MANY_REQUESTS {
            return Err(ReadError::Status(status));
        } else if status.is_server_error() {
            return Err(ReadError::NoRobots(status));
        }
        let rules = if status.is_success() { rules::normalize(&fetched.body, &url).into() } else { Bytes::new() };
        if !options.is_personal() {
            self.robots.0.insert(url, rules.clone());
        }
        Ok(rules)
    }
}
