//! Converting: from a loaded page to a view of it, off the threads that serve requests.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::ReadError;
use super::body::Body;
use super::lru;
use super::page::{Page, PageId};
use super::view::{Form, View, ViewOptions};
use crate::compute::Task;
use crate::documents::{self, Document, DocumentError, Kind};
use crate::limits::{Caller, RequestContext};

/// How long a view outlives its last use.
const VIEW_LIFE: Duration = Duration::from_secs(600);

/// Converts a binary document. It runs in a child process, since its parsers are third-party code.
#[derive(Serialize, Deserialize)]
pub struct DocumentConversion {
    kind: Kind,
    page: Option<usize>,
}

impl Task for DocumentConversion {
    const NAME: &str = "document";
    type Output = Result<Document, DocumentError>;

    fn run(self, input: &[u8]) -> Self::Output {
        documents::convert(input, self.kind, None, self.page)
    }
}

/// A page, with the view that was made to check it.
#[derive(Clone)]
pub struct CheckedPage {
    pub page: Arc<Page>,
    pub view: Option<(ViewOptions, Arc<View>)>,
    /// It is in a cache, so its views are worth keeping too.
    pub is_cached: bool,
    pub convert_time: Duration,
    pub loaded_by: Caller,
}

impl CheckedPage {
    /// It was checked before it was stored.
    pub fn from_cache(page: Arc<Page>, loaded_by: Caller) -> Self {
        Self { page, view: None, is_cached: true, convert_time: Duration::ZERO, loaded_by }
    }
}

pub struct Converter {
    views: moka::sync::Cache<(PageId, ViewOptions), Arc<View>>,
}

impl Converter {
    pub fn new(cache_bytes: u64) -> Self {
        Self { views: lru::bounded(cache_bytes, |view: &Arc<View>| view.size()).time_to_idle(VIEW_LIFE).build() }
    }

    pub fn cached_bytes(&self) -> u64 {
        self.views.weighted_size()
    }

    /// Keeps the view of a page that has just been cached, and those that are made of it later.
    pub fn keep_views(&self, checked: &mut CheckedPage) {
        checked.is_cached = true;
        if let Some((options, view)) = checked.view.clone() {
            self.views.insert((checked.page.id, options), view);
        }
    }

    /// Refuses error pages and bot walls. The caller's own view serves, unless its options could change the verdict.
    pub async fn check(
        &self,
        page: Page,
        wanted: &ViewOptions,
        context: &RequestContext,
    ) -> Result<CheckedPage, ReadError> {
        let started = Instant::now();
        let status = page.status.unwrap_or_default();
        let mut options = wanted.clone();
        if options.extract.has_selectors() || options.extract.keep_overlays || options.extract.skip_frames {
            options = ViewOptions { form: Form::Text, extract: Default::default(), ..options };
        }
        let checked = CheckedPage { is_cached: false, ..CheckedPage::from_cache(Arc::new(page), context.caller()) };
        match self.view(&checked, options.clone(), context).await {
            Ok(view) if view.extracted.is_bot_wall => Err(ReadError::BotWall(status)),
            _ if !status.is_success() => Err(ReadError::Status(status)),
            view => Ok(CheckedPage { view: Some((options, view?)), convert_time: started.elapsed(), ..checked }),
        }
    }

    pub async fn view(
        &self,
        checked: &CheckedPage,
        mut options: ViewOptions,
        context: &RequestContext,
    ) -> Result<Arc<View>, ReadError> {
        if let Some((_, view)) = checked.view.as_ref().filter(|(made_with, _)| *made_with == options) {
            return Ok(view.clone());
        }
        if let Some(view) = checked.page.usual_view.as_ref().filter(|_| options == ViewOptions::default()) {
            return Ok(view.clone());
        }
        let key = (checked.page.id, options.clone());
        if let Some(view) = self.views.get(&key) {
            return Ok(view);
        }
        let (page, job) = (checked.page.clone(), checked.page.job(context));
        let document = match &page.body {
            Body::File(file) if file.kind.is_binary() => {
                let conversion = DocumentConversion { kind: file.kind, page: options.page_number.take() };
                Some(job.run_isolated(&conversion, &file.bytes).await??)
            }
            _ => None,
        };
        let view = Arc::new(job.run(move || View::of(&page.body, page.final_url.as_ref(), document, &options)).await??);
        if checked.is_cached {
            self.views.insert(key, view.clone());
        }
        Ok(view)
    }
}
