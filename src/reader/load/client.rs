//! The two ways to get a page for one read: a plain fetch, and the browser.

use std::sync::Arc;
use std::time::Duration;

use http::{StatusCode, header};
use percent_encoding::percent_decode_str;
use tokio::time::timeout_at;
use url::Url;

use crate::browser::{BrowserError, Downloads, RenderJob, Rendered, RenderedPage, Replay, TabPool};
use crate::compute::Job;
use crate::fetch::{Fetched, Fetcher, Identity};
use crate::limits::RequestContext;
use crate::reader::ReadError;
use crate::reader::body::{Body, html_encoding};
use crate::reader::options::{EngineChoice, LoadOptions};
use crate::reader::page::{Page, Sent};
use crate::reader::validators::Validators;
use crate::text::pattern;
use crate::warning::Warning;

const DEFAULT_BROWSER_TIME: Duration = Duration::from_secs(15);

pub struct Client<'a> {
    pub fetcher: &'a Fetcher,
    pub browser: &'a Arc<TabPool>,
    pub options: &'a LoadOptions,
    pub context: &'a RequestContext,
}

impl Client<'_> {
    pub fn may_render(&self) -> bool {
        self.options.engine != EngineChoice::Direct && self.browser.is_installed()
    }

    pub async fn fetch(&self, url: &Url, identity: &Identity) -> Result<Fetched, ReadError> {
        let fetching =
            timeout_at(self.context.deadline, self.fetcher.get(url, identity, &self.options.route, self.context));
        Ok(fetching.await.map_err(|_| ReadError::TimedOut(self.context.time_allowed().as_secs()))??)
    }

    /// The bytes at `url`, by way of the browser if only that can get them.
    pub async fn download(&self, url: &Url) -> Result<Fetched, ReadError> {
        match self.fetch(url, &self.options.identity).await {
            Err(ReadError::Fetch(error)) if error.may_work_in_browser() && self.may_render() => {
                match Box::pin(self.open(url, None, Downloads::All)).await {
                    Ok(Rendered::File(file)) => Ok(*file),
                    _ => Err(error.into()),
                }
            }
            fetched => fetched,
        }
    }

    /// The answer as it came, with nothing rendered.
    pub async fn plain_page(&self, url: &Url, fetched: &Fetched) -> Result<Page, ReadError> {
        let (bytes, name) = (fetched.body.clone(), file_name(fetched));
        let kind = fetched.last.header(header::CONTENT_TYPE).map(str::to_owned);
        let identify = move || Body::identify(bytes, kind.as_deref(), name.as_deref());
        let body = Job::new(fetched.body.len(), self.context).run_linear(identify).await??;
        Ok(Page {
            status: Some(fetched.last.status),
            final_url: Some(fetched.last.url.clone()),
            cache_policy: fetched.cache_policy(),
            is_public: fetched.met_public,
            validators: Validators::of(fetched),
            last_modified: fetched.last.header(header::LAST_MODIFIED).map(str::to_owned),
            ..Page::new(body, Some(url.clone()))
        })
    }

    /// Has the browser ask the target itself.
    pub async fn render(&self, url: &Url) -> Result<Page, ReadError> {
        self.page_from(url, self.open(url, None, Downloads::Documents).await?).await
    }

    /// Plays a fetched page back to the browser. If that cannot start, the plain page is given, marked as partial.
    pub async fn render_fetched(&self, url: &Url, fetched: &Fetched, plain: &Page) -> Result<Page, ReadError> {
        let html = plain.body.html().unwrap_or_default();
        let encoding = html_encoding(&fetched.body, fetched.last.header(header::CONTENT_TYPE));
        match self.open(url, Some(Replay { fetched, html, encoding }), Downloads::Documents).await {
            Err(error @ (BrowserError::NotInstalled | BrowserError::Start { .. } | BrowserError::NoSandbox))
                if !self.options.needs_browser() =>
            {
                let warnings = vec![Warning::NotRendered(error.to_string())];
                Ok(Page { is_partial: true, warnings, ..plain.with_body(Body::Html(html.to_owned())) })
            }
            rendered => {
                let rendered = rendered?;
                let asks = &self.options.render;
                let needs_scripts = asks.pictures.any() || self.options.runs_scripts() || !asks.wait_for.is_empty();
                let sent = match &rendered {
                    Rendered::Page(page) if page.is_first_document && !needs_scripts => {
                        Some(Sent { html: html.to_owned(), has_script_failure: page.has_script_failure })
                    }
                    _ => None,
                };
                Ok(Page { sent, ..self.page_from(url, rendered).await? })
            }
        }
    }

    async fn open(
        &self,
        url: &Url,
        replay: Option<Replay<'_>>,
        downloads: Downloads,
    ) -> Result<Rendered, BrowserError> {
        let (LoadOptions { identity, route, render: options, .. }, context) = (self.options, self.context);
        let timeout = context.timeout.unwrap_or(DEFAULT_BROWSER_TIME);
        self.browser.render(RenderJob { url, replay, downloads, identity, route, options, context, timeout }).await
    }

    async fn page_from(&self, url: &Url, rendered: Rendered) -> Result<Page, ReadError> {
        let RenderedPage {
            snapshot,
            url: final_url,
            status,
            last_modified,
            cache_policy,
            is_public,
            is_partial,
            warnings,
            screenshot,
            pageshot,
            requests,
            ..
        } = match rendered {
            Rendered::Page(page) => *page,
            // Whatever led the browser to the file may lead elsewhere later, so it cannot be revalidated.
            Rendered::File(file) => return Ok(Page { validators: None, ..self.plain_page(url, &file).await? }),
        };
        Ok(Page {
            final_url: final_url.or(Some(url.clone())),
            status: Some(StatusCode::from_u16(status).unwrap_or(StatusCode::OK)),
            is_partial,
            warnings,
            last_modified,
            cache_policy,
            is_public,
            screenshot,
            pageshot,
            requests,
            ..Page::new(Body::Snapshot(snapshot), Some(url.clone()))
        })
    }
}

fn file_name(fetched: &Fetched) -> Option<String> {
    let disposition = fetched.last.header(header::CONTENT_DISPOSITION).unwrap_or("");
    let declared =
        pattern!(r#"(?i)filename\*?=(?:utf-8'')?"?([^";]+)"#).captures(disposition).and_then(|found| found.get(1));
    let name = declared.map(|name| name.as_str()).or_else(|| fetched.last.url.path_segments()?.next_back())?;
    (!name.is_empty()).then(|| percent_decode_str(name).decode_utf8_lossy().into_owned())
}
