//! robots.txt, for crawls and for callers who ask that it be obeyed.

mod rules;

use std::time::Duration;

use bytes::Bytes;
use url::Url;

pub use self::rules::RobotsRules;

use super::load::Loader;
use super::options::LoadOptions;
use super::{ReadError, Target};
use crate::fetch::FetchError;
use crate::limits::RequestContext;

pub struct Robots(moka::sync::Cache<Url, Bytes>);

impl Robots {
    pub(super) fn new() -> Self {
        let builder = moka::sync::Cache::builder().max_capacity(16 << 20).time_to_live(Duration::from_secs(3_600));
        Self(builder.weigher(|_, rules: &Bytes| rules.len() as u32 + 256).build())
    }

    /// The site's rules for `agent`. It fails where RFC 9309 tells a crawler to stay away: the site is down or broken.
    pub async fn rules_for(
        &self,
        loader: &Loader,
        target: &Target,
        agent: &str,
        options: &LoadOptions,
        context: &RequestContext,
    ) -> Result<Option<RobotsRules>, ReadError> {
        let mut rules = self.file(loader, &target.url, options, context).await;
        if let Some(plain) = target.retry_over_http(&rules) {
            rules = self.file(loader, &plain, options, context).await;
        }
        match rules {
            Ok(rules) => Ok(Some(RobotsRules::parse(&rules, agent))),
            // A site may hang up on all but browsers, and the read can still succeed.
            Err(ReadError::Fetch(error)) if !matches!(error, FetchError::Egress(_)) => Ok(None),
            Err(error) => Err(error),
        }
    }

    async fn file(
        &self,
        loader: &Loader,
        page: &Url,
        options: &LoadOptions,
        context: &RequestContext,
    ) -> Result<Bytes, ReadError> {
        let url = page.join("/robots.txt").map_err(|_| FetchError::BadRedirect)?;
        if let Some(rules) = self.0.get(&url) {
            return Ok(rules);
        }
        let anonymous = LoadOptions { engine: options.engine, route: options.route.clone(), ..LoadOptions::default() };
        let fetched = loader.file(&url, &anonymous, context).await?;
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
            self.0.insert(url, rules.clone());
        }
        Ok(rules)
    }
}
