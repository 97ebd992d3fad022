//! From an address to a [`Page`]: fetch it once, and render it where that can matter.

use std::time::Duration;

use http::{StatusCode, header};
use percent_encoding::percent_decode_str;
use tokio::time::{Instant, timeout_at};
use url::Url;

use super::cache::Validators;
use super::options::{EngineChoice, LoadOptions};
use super::page::{Body, Page};
use super::{ReadError, Reader, Target, adaptive};
use crate::browser::{self, BrowserError, INSTALL_HINT, Rendered, Replay};
use crate::compute::Job;
use crate::fetch::Fetched;
use crate::text::pattern;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
const DEFAULT_BROWSER_TIME: Duration = Duration::from_secs(15);
const CONVERSION_GRACE: Duration = Duration::from_millis(200);

/// The one deadline of a read.
#[derive(Debug, Clone, Copy)]
pub struct Deadline {
    pub at: Instant,
    timeout: Option<Duration>,
}

impl Deadline {
    pub fn after(timeout: Option<Duration>) -> Self {
        Self { at: Instant::now() + timeout.unwrap_or(DEFAULT_TIMEOUT), timeout }
    }

    /// The terms for converting a page. A browser that had to be stopped at the deadline leaves no time for that, so
    /// its page gets a moment more.
    pub fn job_on(self, page: &Page) -> Job {
        let grace = if matches!(page.body, Body::Snapshot(_)) { CONVERSION_GRACE } else { Duration::ZERO };
        Job::on(page.bytes().len()).until(self.at + grace)
    }

    pub async fn bound<T, E: Into<ReadError>>(self, work: impl Future<Output = Result<T, E>>) -> Result<T, ReadError> {
        let outcome = timeout_at(self.at, work).await;
        outcome.map_err(|_| ReadError::TimedOut(self.timeout.unwrap_or(DEFAULT_TIMEOUT).as_secs()))?.map_err(Into::into)
    }
}

pub struct Load<'a> {
    pub reader: &'a Reader,
    pub options: &'a LoadOptions,
    pub deadline: Deadline,
}

impl Load<'_> {
    /// A page with an error status is returned too: only its content tells a bot wall from a plain refusal.
    pub async fn page(&self, target: &Target) -> Result<Page, ReadError> {
        let mut url = target.url.clone();
        let mut fetched = self.fetch(&url).await;
        if let Some(plain) = target.retry_over_http(&fetched) {
            url = plain;
            fetched = self.fetch(&url).await;
        }
        let fetched = match fetched {
            Err(ReadError::Fetch(error)) if error.may_spare_a_browser() && self.may_render() => {
                return self.render(&url, None).await.map_err(|_| error.into());
            }
            fetched => fetched?,
        };
        self.page_of(url, fetched).await
    }

    pub async fn page_of(&self, url: Url, fetched: Fetched) -> Result<Page, ReadError> {
        let status = fetched.last.status;
        if let Some(pause) = fetched.last.retry_after() {
            return Err(ReadError::SlowDown(status, pause));
        }
        let is_turned_away = matches!(status.as_u16(), 400 | 403 | 406 | 412 | 418 | 999)
            || (matches!(status.as_u16(), 429 | 503)
                && can_change_when_rendered(&String::from_utf8_lossy(&fetched.body)));
        if is_turned_away && self.may_render() {
            return self.render(&url, None).await.map_err(|error| match error {
                ReadError::Browser(BrowserError::Download | BrowserError::Navigation(_)) => ReadError::Status(status),
                error => error,
            });
        }
        if !status.is_success() && !is_turned_away {
            return Err(ReadError::Status(status));
        }
        let (bytes, name) = (fetched.body.clone(), file_name(&fetched));
        let kind = fetched.last.header(header::CONTENT_TYPE).map(str::to_owned);
        let identify = move || Body::identify(bytes, kind.as_deref(), name.as_deref());
        let body = Job::on(fetched.body.len()).until(self.deadline.at).run_linear(identify).await?;
        let mut page = Page::new(
            body.map_err(|error| if is_turned_away { ReadError::Status(status) } else { error })?,
            Some(url.clone()),
        );
        (page.status, page.final_url) = (Some(status), Some(fetched.last.url.clone()));
        (page.cache_policy, page.is_public) = (fetched.cache_policy(), fetched.met_public);
        page.validators = Validators::of(&fetched);
        page.last_modified = fetched.last.header(header::LAST_MODIFIED).map(str::to_owned);
        if !page.html().is_some_and(|html| self.wants_rendering(html, &fetched)) {
            Ok(page)
        } else if self.options.engine == EngineChoice::Adaptive && self.may_render() {
            adaptive::load(self, &url, &fetched, page).await
        } else {
            self.render_fetched(&url, &fetched, &page).await
        }
    }

    pub fn may_render(&self) -> bool {
        self.options.engine != EngineChoice::Direct && self.reader.browser.is_installed()
    }

    fn wants_rendering(&self, html: &str, fetched: &Fetched) -> bool {
        let can_matter = || fetched.last.headers.contains_key(header::REFRESH) || can_change_when_rendered(html);
        self.options.needs_browser() || (self.options.engine != EngineChoice::Direct && can_matter())
    }

    async fn fetch(&self, url: &Url) -> Result<Fetched, ReadError> {
        self.deadline.bound(self.reader.fetcher.get(url, &self.options.identity, &self.options.route)).await
    }

    /// Where Chrome cannot help, the page as it came is still worth having, marked as unfinished.
    pub async fn render_fetched(&self, url: &Url, fetched: &Fetched, plain: &Page) -> Result<Page, ReadError> {
        let cause = match self.render(url, Some((fetched, plain))).await {
            Err(ReadError::Browser(BrowserError::NotInstalled)) if !self.options.needs_browser() => {
                format!("This page needs rendering, but Chrome is not installed. {INSTALL_HINT}")
            }
            Err(ReadError::Browser(error @ (BrowserError::Start { .. } | BrowserError::NoSandbox)))
                if !self.options.needs_browser() =>
            {
                format!("This page needs rendering. {error}")
            }
            rendered => return rendered,
        };
        let body = Body::Html(plain.html().unwrap_or_default().to_owned());
        Ok(Page { is_partial: true, warnings: vec![cause], ..plain.with_body(body) })
    }

    /// With no `answer` to play back, Chrome asks the target itself.
    pub async fn render(&self, url: &Url, answer: Option<(&Fetched, &Page)>) -> Result<Page, ReadError> {
        let LoadOptions { identity, route, wishes, .. } = self.options;
        let patience = self.deadline.timeout.unwrap_or(DEFAULT_BROWSER_TIME);
        let replay = answer.map(|(fetched, plain)| Replay {
            html: plain.html().unwrap_or_default(),
            encoding: super::page::html_encoding(&fetched.body, fetched.last.header(header::CONTENT_TYPE)),
            fetched,
        });
        let job = browser::Job { url, replay, identity, route, wishes, deadline: self.deadline.at, patience };
        let Rendered { snapshot, url: final_url, status, last_modified, settled, screenshot, pageshot, requests } =
            match self.reader.browser.render(job).await {
                Err(BrowserError::Status(status)) => return Err(ReadError::Status(to_status(status))),
                rendered => rendered?,
            };
        let warnings = [
            (settled.lacks_selector, "A selector that was waited for never matched."),
            (
                settled.has_gap,
                "A request of the page went unanswered, so a part may be missing. X-Respond-Timing: network-idle waits for it.",
            ),
            (settled.has_unread_frames, "The page has more than 64 frames. The later ones leave only their URLs."),
            (settled.is_endless, "The page loads more on every scroll; only its first loads were read."),
            (pageshot.as_ref().is_some_and(|it| it.is_cropped), "The page goes on below the edge of the picture."),
        ];
        Ok(Page {
            final_url: final_url.or(Some(url.clone())),
            status: Some(to_status(status)),
            is_partial: settled.is_partial || settled.lacks_selector,
            warnings: warnings
                .into_iter()
                .filter(|(applies, _)| *applies)
                .map(|(_, warning)| warning.to_owned())
                .collect(),
            last_modified,
            cache_policy: answer.map(|(fetched, _)| fetched.cache_policy()).unwrap_or_default(),
            is_public: answer.is_some_and(|(fetched, _)| fetched.met_public),
            screenshot,
            pageshot,
            requests,
            ..Page::new(Body::Snapshot(snapshot), Some(url.clone()))
        })
    }
}

fn to_status(code: u16) -> StatusCode {
    StatusCode::from_u16(code).unwrap_or(StatusCode::OK)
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

fn file_name(fetched: &Fetched) -> Option<String> {
    let disposition = fetched.last.header(header::CONTENT_DISPOSITION).unwrap_or("");
    let declared =
        pattern!(r#"(?i)filename\*?=(?:utf-8'')?"?([^";]+)"#).captures(disposition).and_then(|found| found.get(1));
    let name = declared.map(|name| name.as_str()).or_else(|| fetched.last.url.path_segments()?.next_back())?;
    (!name.is_empty()).then(|| percent_decode_str(name).decode_utf8_lossy().into_owned())
}
