//! robots.txt, for callers who ask that it be obeyed.

use std::time::Duration;

use bytes::Bytes;
use texting_robots::Robot;
use url::Url;

use super::options::LoadOptions;
use super::{ReadError, Target};
use crate::fetch::{Fetcher, Identity};

/// RFC 9309 lets a crawler stop at 500 KiB.
const MAX_BYTES: usize = 512 << 10;

pub struct Robots(moka::sync::Cache<Url, Bytes>);

impl Robots {
    pub fn new() -> Self {
        let builder = moka::sync::Cache::builder().max_capacity(16 << 20).time_to_live(Duration::from_secs(3_600));
        Self(builder.weigher(|_, rules: &Bytes| rules.len() as u32 + 256).build())
    }

    pub async fn check(
        &self,
        fetcher: &Fetcher,
        target: &Target,
        agent: &str,
        options: &LoadOptions,
    ) -> Result<(), ReadError> {
        let mut rules = None;
        for url in [Some(target.url.clone()), target.over_http()].into_iter().flatten() {
            rules = self.rules(fetcher, &url, options).await;
            if rules.is_some() {
                break;
            }
        }
        let robot = rules.and_then(|rules| Robot::new(agent, &rules).ok());
        if robot.is_none_or(|robot| robot.allowed(target.url.as_str())) {
            Ok(())
        } else {
            Err(ReadError::Robots(agent.to_owned()))
        }
    }

    /// `None` if the site cannot be reached, which the read itself will then report.
    async fn rules(&self, fetcher: &Fetcher, page: &Url, options: &LoadOptions) -> Option<Bytes> {
        let url = page.join("/robots.txt").ok()?;
        if let Some(rules) = self.0.get(&url) {
            return Some(rules);
        }
        let fetched = fetcher.get(&url, &Identity::default(), &options.route).await.ok()?;
        let kept = if fetched.last.status.is_success() { fetched.body.len().min(MAX_BYTES) } else { 0 };
        let rules = Bytes::copy_from_slice(&fetched.body[..kept]);
        if !options.is_personal() && !fetched.last.status.is_server_error() {
            self.0.insert(url, rules.clone());
        }
        Some(rules)
    }
}
