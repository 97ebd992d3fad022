//! From a loaded page to a view of it, off the threads that serve requests.

use std::sync::Arc;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::load::Deadline;
use super::page::{Body, Page};
use super::view::{Form, View, ViewOptions};
use super::{Loaded, ReadError, Reader};
use crate::compute::Task;
use crate::documents::{self, Document, DocumentError, Kind};

/// Reads a compressed file, which other people's parsers do.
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

impl Reader {
    /// Refuses error pages and bot walls. The caller's own view serves, unless its options could change the verdict.
    pub(super) async fn judge(
        &self,
        page: Page,
        wanted: &ViewOptions,
        deadline: Deadline,
    ) -> Result<Loaded, ReadError> {
        let started = Instant::now();
        let status = page.status.unwrap_or_default();
        let mut options = wanted.clone();
        if options.extract.has_selectors() || options.extract.keep_overlays || options.extract.skip_frames {
            options = ViewOptions { form: Form::Text, extract: Default::default(), ..options };
        }
        let loaded = Loaded::new(Arc::new(page));
        match self.view(&loaded, options.clone(), deadline).await {
            Ok(view) if view.extracted.is_bot_wall => Err(ReadError::BotWall(status)),
            _ if !status.is_success() => Err(ReadError::Status(status)),
            view => Ok(Loaded { view: Some((options, view?)), convert_time: started.elapsed(), ..loaded }),
        }
    }

    pub(super) async fn view(
        &self,
        loaded: &Loaded,
        mut options: ViewOptions,
        deadline: Deadline,
    ) -> Result<Arc<View>, ReadError> {
        if let Some((_, view)) = loaded.view.as_ref().filter(|(made_with, _)| *made_with == options) {
            return Ok(view.clone());
        }
        if let Some(view) = loaded.page.usual_view.as_ref().filter(|_| options == ViewOptions::default()) {
            return Ok(view.clone());
        }
        let key = (loaded.page.id, options.clone());
        if let Some(view) = self.cache.views.get(&key) {
            return Ok(view);
        }
        let (page, job) = (loaded.page.clone(), deadline.job_on(&loaded.page));
        let document = match &page.body {
            Body::File(file) if file.kind.is_binary() => {
                let conversion = DocumentConversion { kind: file.kind, page: options.page_number.take() };
                Some(job.run_isolated(&conversion, &file.bytes).await??)
            }
            _ => None,
        };
        let view = Arc::new(job.run(move || View::of(&page, document, &options)).await??);
        if loaded.is_stored {
            self.cache.views.insert(key, view.clone());
        }
        Ok(view)
    }
}
