//! A page as it was loaded, before any output option has been applied. This is what the cache holds.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use http::StatusCode;
use schemars::JsonSchema;
use serde::Serialize;
use url::Url;

use super::body::Body;
use super::validators::Validators;
use super::view::View;
use crate::browser::{Picture, RequestLog};
use crate::compute::Job;
use crate::fetch::CachePolicy;
use crate::limits::RequestContext;
use crate::warning::Warning;

/// A browser that was stopped at the deadline leaves no time for converting, so its page gets this much more.
const CONVERSION_GRACE: Duration = Duration::from_millis(200);

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    Browser,
    Direct,
    Inferred,
}

/// Random, so that a cursor that holds one is a key to that copy of the page.
pub type PageId = [u8; 16];

/// The markup that a page was rendered from.
#[derive(Clone)]
pub struct Sent {
    pub html: String,
    /// A script threw an error, or did not load.
    pub has_script_failure: bool,
}

#[derive(Clone)]
pub struct Page {
    pub id: PageId,
    /// The address that was asked for, once its scheme was settled. Posted content may have none.
    pub url: Option<Url>,
    pub final_url: Option<Url>,
    /// `None` for posted content.
    pub status: Option<StatusCode>,
    pub last_modified: Option<String>,
    /// Only where the target's one answer is the whole page.
    pub validators: Option<Validators>,
    pub fetched_at: SystemTime,
    pub cache_policy: CachePolicy,
    /// It came from a public address.
    pub is_public: bool,
    pub body: Body,
    pub is_partial: bool,
    pub warnings: Vec<Warning>,
    pub screenshot: Option<Picture>,
    pub pageshot: Option<Picture>,
    pub requests: RequestLog,
    /// Its view with no options, if loading it took one.
    pub usual_view: Option<Arc<View>>,
    /// Kept only until the page has been checked.
    pub sent: Option<Sent>,
}

impl Page {
    pub fn new(body: Body, url: Option<Url>) -> Self {
        Self {
            id: crate::random::bytes(),
            final_url: url.clone(),
            url,
            status: None,
            last_modified: None,
            validators: None,
            fetched_at: SystemTime::now(),
            cache_policy: CachePolicy::default(),
            is_public: false,
            body,
            is_partial: false,
            warnings: Vec::new(),
            screenshot: None,
            pageshot: None,
            requests: RequestLog::default(),
            usual_view: None,
            sent: None,
        }
    }

    /// The same answer of the target, in another form.
    pub fn with_body(&self, body: Body) -> Self {
        let (final_url, last_modified) = (self.final_url.clone(), self.last_modified.clone());
        let Self { status, cache_policy, is_public, .. } = *self;
        Self { final_url, last_modified, status, cache_policy, is_public, ..Self::new(body, self.url.clone()) }
    }

    /// Another replica's clock may be ahead of ours.
    pub fn age(&self) -> Duration {
        self.fetched_at.elapsed().unwrap_or_default()
    }

    pub fn engine(&self) -> Engine {
        match self.body {
            Body::Snapshot(_) => Engine::Browser,
            Body::Styled(_) => Engine::Inferred,
            Body::Html(_) | Body::File(_) => Engine::Direct,
        }
    }

    /// For work on the whole of this page.
    pub fn job(&self, context: &RequestContext) -> Job {
        let grace = if matches!(self.body, Body::Snapshot(_)) { CONVERSION_GRACE } else { Duration::ZERO };
        Job::new(self.body.bytes().len(), context).until(context.deadline + grace)
    }

    pub fn size(&self) -> usize {
        self.body.bytes().len()
            + self.usual_view.as_ref().map_or(0, |view| view.size())
            + self.requests.data.iter().map(String::len).sum::<usize>()
            + [&self.screenshot, &self.pageshot].into_iter().flatten().map(|it| it.base64.len()).sum::<usize>()
    }
}
