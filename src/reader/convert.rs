//! From a loaded page to a view of it, off the threads that serve requests.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::load::Deadline;
use super::page::{Body, Page};
use super::view::{Form, View, ViewOptions};
use super::{Loaded, ReadError, Reader, worker};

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
        let loaded = Loaded { page: Arc::new(page), view: None, is_stored: false, convert_time: Duration::ZERO };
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
        let document = match &loaded.page.body {
            Body::File(file) if file.kind.is_binary() => {
                let converting = async {
                    let _turn = self.conversions.take().await?;
                    worker::convert(file, options.page_number.take()).await
                };
                Some(tokio::time::timeout_at(deadline.at, converting).await.map_err(|_| ReadError::TooCostly)??)
            }
            _ => None,
        };
        let page = loaded.page.clone();
        let view = Arc::new(self.compute(move || View::of(&page, document, &options)).await?);
        if loaded.is_stored {
            self.cache.views.insert(key, view.clone());
        }
        Ok(view)
    }

    /// Runs heavy work off the async threads.
    pub(super) async fn compute<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T, ReadError> + Send + 'static,
    ) -> Result<T, ReadError> {
        let turn = self.conversions.take().await?;
        let done = tokio::task::spawn_blocking(move || (work(), turn).0).await;
        done.map_err(|error| ReadError::Internal(error.to_string()))?
    }
}
