//! Loading: from an address to a [`Page`]. It is fetched once, and rendered where that can matter.

mod adaptive;
mod client;

use std::sync::Arc;
use std::time::SystemTime;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http::{StatusCode, header};
use tokio::time::timeout_at;
use url::Url;

use self::adaptive::Templates;
use self::client::Client;
use super::options::{EngineChoice, LoadOptions};
use super::page::Page;
use super::{ReadError, Target};
use crate::browser::{self, BrowserError, TabPool};
use crate::egress::{Egress, Endpoint, Route};
use crate::fetch::{Fetched, Fetcher};
use crate::limits::{FairSemaphore, Permit, RequestContext};
use crate::metrics;
use crate::text::pattern;

/// Loads at once, rendered or not. Each may hold a download in memory.
const MAX_LOADS: usize = 256;

pub struct Loader {
    pub egress: Arc<Egress>,
    pub fetcher: Arc<Fetcher>,
    pub browser: Arc<TabPool>,
    templates: Templates,
    slots: FairSemaphore,
}

impl Loader {
    pub(super) fn new(settings: browser::Settings, egress: Arc<Egress>) -> Self {
        Self {
            fetcher: Arc::new(Fetcher::new(egress.clone())),
            browser: TabPool::new(settings, egress.clone()),
            templates: Templates::new(),
            slots: FairSemaphore::new("loads", MAX_LOADS, MAX_LOADS),
            egress,
        }
    }

    pub(super) fn client<'a>(&'a self, options: &'a LoadOptions, context: &'a RequestContext) -> Client<'a> {
        Client { fetcher: &self.fetcher, browser: &self.browser, options, context }
    }

    /// The permit must be held while a page is loaded and first converted.
    pub(super) async fn admit(&self, client: &Client<'_>) -> Result<Permit, ReadError> {
        let context = client.context;
        let permit = timeout_at(context.deadline, self.slots.acquire(context.flow)).await.ok().and_then(Result::ok);
        // A site whose pages fill the browser's queue is spared a fetch that would end in the same refusal.
        if client.may_render() && self.browser.would_refuse(context) {
            return Err(BrowserError::Busy.into());
        }
        permit.ok_or(ReadError::Busy)
    }

    /// A file that belongs to a site, such as its robots.txt or a sitemap.
    pub async fn file(&self, url: &Url, options: &LoadOptions, context: &RequestContext) -> Result<Fetched, ReadError> {
        self.client(options, context).download(url).await
    }

    /// An image that `page` names, fetched with no more reach than that page has. Returns its media type and its bytes
    /// in base64.
    pub async fn image(
        &self,
        url: &Url,
        page: Option<&Url>,
        route: &Route,
        largest: usize,
        context: &RequestContext,
    ) -> Option<(&'static str, String)> {
        let fetch = async {
            let mut route = route.clone();
            if let Some(page) = page {
                route.public_only |= self.egress.judge(&Endpoint::of(page).ok()?, &route).await.ok()?.is_public;
            }
            self.fetcher.get(url, &Default::default(), &route, context).await.ok()
        };
        let fetched = timeout_at(context.deadline, fetch).await.ok()??;
        let kind = infer::get(&fetched.body).filter(|kind| kind.matcher_type() == infer::MatcherType::Image)?;
        (fetched.last.status.is_success() && fetched.body.len() <= largest)
            .then(|| (kind.mime_type(), STANDARD.encode(&fetched.body)))
    }

    /// The page as it is now. If the target says that `stale` still stands, it keeps its id, views and cursors.
    ///
    /// A page with an error status is returned too: only its content tells a bot wall from a plain refusal.
    pub(super) async fn load(
        &self,
        client: &Client<'_>,
        target: &Target,
        stale: Option<&Page>,
    ) -> Result<Page, ReadError> {
        let known = stale.and_then(|page| Some((page, page.url.clone()?, page.validators.as_ref()?.condition()?)));
        let Some((stale, url, condition)) = known else { return self.load_afresh(client, target).await };
        let mut identity = client.options.identity.clone();
        identity.headers.push(condition);
        let fetched = match client.fetch(&url, &identity).await {
            Err(ReadError::Fetch(error)) if error.may_work_in_browser() => {
                return self.load_afresh(client, target).await;
            }
            fetched => fetched?,
        };
        let is_unchanged = fetched.last.status == StatusCode::NOT_MODIFIED && fetched.redirects.is_empty();
        metrics::revalidation(is_unchanged);
        match fetched.last.status {
            _ if is_unchanged => {
                // A 304 need not repeat the policy.
                let has_policy = fetched.last.headers.contains_key(header::CACHE_CONTROL);
                let cache_policy = if has_policy { fetched.cache_policy() } else { stale.cache_policy };
                Ok(Page { fetched_at: SystemTime::now(), cache_policy, ..stale.clone() })
            }
            StatusCode::NOT_MODIFIED => self.load_afresh(client, target).await,
            _ => self.page_of(client, &url, &fetched).await,
        }
    }

    async fn load_afresh(&self, client: &Client<'_>, target: &Target) -> Result<Page, ReadError> {
        let mut url = target.url.clone();
        let mut fetched = client.fetch(&url, &client.options.identity).await;
        if let Some(plain) = target.retry_over_http(&fetched) {
            url = plain;
            fetched = client.fetch(&url, &client.options.identity).await;
        }
        match fetched {
            Err(ReadError::Fetch(error)) if error.may_work_in_browser() && client.may_render() => {
                client.render(&url).await.map_err(|_| error.into())
            }
            fetched => self.page_of(client, &url, &fetched?).await,
        }
    }

    async fn page_of(&self, client: &Client<'_>, url: &Url, fetched: &Fetched) -> Result<Page, ReadError> {
        let status = fetched.last.status;
        if let Some(pause) = fetched.last.retry_after() {
            return Err(ReadError::SlowDown(status, pause));
        }
        let is_turned_away = matches!(status.as_u16(), 400 | 403 | 406 | 412 | 418 | 999)
            || (matches!(status.as_u16(), 429 | 503)
                && can_change_when_rendered(&String::from_utf8_lossy(&fetched.body)));
        if is_turned_away && client.may_render() {
            return client.render(url).await.map_err(|error| match error {
                ReadError::Browser(BrowserError::Download | BrowserError::Navigation(_)) => ReadError::Status(status),
                error => error,
            });
        }
        if !status.is_success() && !is_turned_away {
            return Err(ReadError::Status(status));
        }
        let page = client.plain_page(url, fetched).await;
        let page = page.map_err(|error| if is_turned_away { ReadError::Status(status) } else { error })?;
        if !page.body.html().is_some_and(|html| needs_rendering(html, fetched, client.options)) {
            Ok(page)
        } else if client.options.engine == EngineChoice::Adaptive && client.may_render() {
            adaptive::load(client, &self.templates, url, fetched, page).await
        } else {
            client.render_fetched(url, fetched, &page).await
        }
    }
}

fn needs_rendering(html: &str, fetched: &Fetched, options: &LoadOptions) -> bool {
    let can_matter = || fetched.last.headers.contains_key(header::REFRESH) || can_change_when_rendered(html);
    options.needs_browser() || (options.engine != EngineChoice::Direct && can_matter())
}

/// Whether the markup has scripts, linked styles, frames or a refresh. A false alarm only costs time.
fn can_change_when_rendered(html: &str) -> bool {
    let signs = pattern!(
        r#"(?i)<(?:script[^>]*|link[^>]*stylesheet|i?frame|object|embed|meta[^>]*refresh|[a-z][^<>]*[\s"'/]on[a-z]{3,24}\s*=)|@import"#
    );
    signs
        .find_iter(html)
        .any(|sign| !pattern!(r#"(?i)^<script[^>]*\stype=["']?application/(?:ld\+)?json"#).is_match(sign.as_str()))
}
