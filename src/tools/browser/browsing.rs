//! A session's browser, opened on first use, and what its caller has been shown of it.

use std::collections::HashMap;
use std::sync::Arc;

use tokio::time::Instant;

use super::listing::Listing;
use super::report::Shown;
use crate::browser::live::{Cookie, Desk, LiveError, Page, Setup, Window};
use crate::failure::{Failure, Fault};
use crate::text::shortened;
use crate::tools::Output;
use crate::tree::Refs;

pub struct Browsing {
    desk: Arc<Desk>,
    pub(super) setup: Arc<Setup>,
    window: Option<Arc<Window>>,
    pub(super) refs: Refs,
    /// By tab.
    pub(super) shown: HashMap<String, Shown>,
    /// The rest of a snapshot that was cut.
    pub(super) listing: Option<Listing>,
    /// To be told with the next result.
    loss: Option<String>,
    pub last_use: Option<Instant>,
}

impl Browsing {
    pub fn new(desk: Arc<Desk>, setup: Arc<Setup>) -> Self {
        Self {
            desk,
            setup,
            window: None,
            refs: Refs::default(),
            shown: HashMap::new(),
            listing: None,
            loss: None,
            last_use: None,
        }
    }

    /// With a `cause`, the caller did not ask for it and will be told.
    pub fn close(&mut self, cause: Option<&str>) {
        if let Some((window, cause)) = self.window.take().zip(cause) {
            let last_shown = || self.shown.values().next().map(|shown| shown.url.clone());
            let url = window.tabs().first().map(|page| page.url()).or_else(last_shown);
            let place = url.map(|url| format!(" It was at {url}.")).unwrap_or_default();
            self.loss = Some(format!(
                "{cause}, so its tabs, cookies and storage are lost.{place} A new one starts from the session's options."
            ));
        }
        (self.shown, self.listing) = Default::default();
    }

    pub async fn ping(&self) {
        if let Some(window) = &self.window {
            window.ping().await;
        }
    }

    pub async fn window(&mut self) -> Result<Arc<Window>, LiveError> {
        if self.window.as_ref().is_some_and(|window| window.is_lost()) {
            self.close(Some("Chrome crashed"));
        }
        match &self.window {
            Some(window) => Ok(window.clone()),
            None => Ok(self.window.insert(self.desk.open(self.setup.clone()).await?).clone()),
        }
    }

    /// As they stand, with no browser started for it.
    pub async fn cookies(&self) -> Result<Vec<Cookie>, LiveError> {
        match self.window.as_ref().filter(|window| !window.is_lost()) {
            Some(window) => window.cookies().await,
            None => Ok(self.setup.state.cookies.clone()),
        }
    }

    pub async fn page(&mut self) -> Result<Arc<Page>, LiveError> {
        let window = self.window().await?;
        let page = window.current().await?;
        if !page.has_crashed() {
            return Ok(page);
        }
        self.loss =
            Some(format!("The tab at {} crashed, so its page is lost. Cookies and storage remain.", page.url()));
        window.close_tab(page.id());
        window.new_tab().await
    }

    /// The current tab, and the browser's key for the element that `name` refers to.
    pub(super) async fn element(&mut self, name: &str) -> Result<(Arc<Page>, String), Failure> {
        let page = self.page().await?;
        let unknown = || {
            Fault::BadRequest("ref").because(format!(
                "No element has the ref {:?}. Take a new snapshot with browser_snapshot, and use one of its refs.",
                shortened(name, 40)
            ))
        };
        Ok((page, self.refs.key(name).ok_or_else(unknown)?.to_owned()))
    }

    pub(super) async fn element_or_page(&mut self, name: Option<&str>) -> Result<(Arc<Page>, Option<String>), Failure> {
        match name.filter(|name| !name.is_empty()) {
            Some(name) => self.element(name).await.map(|(page, key)| (page, Some(key))),
            None => Ok((self.page().await?, None)),
        }
    }

    pub(super) fn with_losses(&mut self, outcome: Result<Output, Failure>) -> Result<Output, Failure> {
        self.last_use = self.last_use.map(|_| Instant::now());
        match (self.loss.take(), outcome) {
            (Some(loss), Ok(output)) => Ok(Output { text: format!("Note: {loss}\n{}", output.text), ..output }),
            (Some(loss), Err(failure)) => Err(failure.fault.because(format!("{loss} {failure}"))),
            (None, outcome) => outcome,
        }
    }
}
