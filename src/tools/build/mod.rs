//! Tools for agents that build pages: write one, check it, or clone one.

mod check_page;
mod clone_page;
mod inert;
mod likeness;
mod outline;
mod write_file;

use std::sync::Arc;

use super::browser::destination;
use super::{Session, Tool};
use crate::browser::live::{AUDIT, LiveError, Page, Window};
use crate::browser::{BrowserError, Viewport};
use crate::failure::Failure;

const PHONE: Viewport =
    Viewport { width: 375, height: 740, scale_percent: 100, is_mobile: false, is_landscape: false, has_touch: false };

pub fn tools() -> [Tool; 3] {
    [Tool::of::<check_page::CheckPage>(), Tool::of::<clone_page::ClonePage>(), Tool::of::<write_file::WriteFile>()]
}

/// A page loaded afresh beside the session's own tabs, with their login. Dropping it closes the tab.
struct Visit {
    window: Arc<Window>,
    page: Arc<Page>,
    status: u16,
    is_unsettled: bool,
}

/// What `audit.js` finds.
#[derive(Default, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
struct Audit {
    broken_images: Vec<String>,
    overflow: Option<Overflow>,
}

#[derive(Clone, serde::Deserialize, serde::Serialize)]
#[serde(rename_all = "camelCase")]
struct Overflow {
    viewport_width: u32,
    page_width: u32,
    /// The outermost ones that stick out.
    elements: Vec<String>,
}

impl std::fmt::Display for Overflow {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { viewport_width, page_width, elements } = self;
        write!(
            formatter,
            "Horizontal overflow on a phone: {page_width} px wide in {viewport_width} px, by {}",
            elements.join(", ")
        )
    }
}

impl Visit {
    async fn to(session: &Session, address: &str) -> Result<Self, Failure> {
        let url = destination(session, address).await?;
        let window = session.browsing().await.window().await?;
        let mut visit = Self { page: window.side_tab().await?, window, status: 0, is_unsettled: false };
        visit.window.navigate(&visit.page, &url).await?;
        let news = visit.page.news();
        if let Some(failure) = news.failure.filter(|failure| !matches!(failure, BrowserError::Status(_))) {
            return Err(LiveError::from(failure).into());
        }
        (visit.status, visit.is_unsettled) = (news.status, news.is_unsettled);
        visit.page.await_images().await?;
        Ok(visit)
    }

    async fn audit(&self) -> Result<Audit, LiveError> {
        self.page.measure(AUDIT).await
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        self.window.close_tab(self.page.id());
    }
}
