//! A page that a tool opens for itself, and what is wrong with its layout.

use std::sync::Arc;

use crate::browser::session::{AUDIT, SessionContext, SessionError, SessionTab};
use crate::browser::{BrowserError, Viewport};
use crate::failure::Failure;
use crate::tools::ToolContext;
use crate::tools::browser::destination;

pub const PHONE: Viewport =
    Viewport { width: 375, height: 740, scale_percent: 100, is_mobile: false, is_landscape: false, has_touch: false };

/// A page loaded afresh beside the session's own tabs, with their login. Dropping it closes the tab.
pub struct Visit {
    context: Arc<SessionContext>,
    pub page: Arc<SessionTab>,
    pub status: u16,
    pub is_unsettled: bool,
}

/// What `audit.js` finds.
#[derive(Default, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Audit {
    pub broken_images: Vec<String>,
    pub overflow: Option<Overflow>,
}

#[derive(Clone, serde::Deserialize, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Overflow {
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
    pub async fn to(session: &ToolContext, address: &str) -> Result<Self, Failure> {
        let url = destination(session, address).await?;
        let context = session.browsing().await.context().await?;
        let mut visit = Self { page: context.side_tab().await?, context, status: 0, is_unsettled: false };
        visit.context.navigate(&visit.page, &url).await?;
        let events = visit.page.take_events();
        if let Some(failure) = events.failure.filter(|failure| !matches!(failure, BrowserError::Status(_))) {
            return Err(SessionError::from(failure).into());
        }
        (visit.status, visit.is_unsettled) = (events.status, events.is_unsettled);
        visit.page.await_images().await?;
        Ok(visit)
    }

    pub async fn audit(&self) -> Result<Audit, SessionError> {
        self.page.measure(AUDIT).await
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        self.context.close_tab(&self.page);
    }
}
