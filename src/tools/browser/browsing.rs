//! A session's browser, opened on first use, and what its caller has been shown of it.

use std::collections::HashMap;
use std::sync::Arc;

use tokio::time::Instant;

use super::listing::Listing;
use crate::browser::session::{Cookie, SessionBrowser, SessionContext, SessionError, SessionSetup, SessionTab};
use crate::compute::Job;
use crate::failure::{Failure, Fault};
use crate::limits::{Caller, RequestContext};
use crate::reader::ReadError;
use crate::text::shortened;
use crate::tools::Output;
use crate::tree::{self, Line, Refs, Tree};

/// What the caller knows of a tab.
#[derive(Default)]
pub struct LastSnapshot {
    pub url: String,
    pub document: usize,
    pub lines: Option<Vec<Line>>,
    /// The number of the last console or network entry.
    pub entry: usize,
}

pub struct Browsing {
    caller: Caller,
    browser: Arc<SessionBrowser>,
    pub(super) setup: Arc<SessionSetup>,
    context: Option<Arc<SessionContext>>,
    pub(super) refs: Refs,
    /// By tab.
    pub(super) shown: HashMap<String, LastSnapshot>,
    /// The rest of a snapshot that was cut.
    pub(super) listing: Option<Listing>,
    /// To be told with the next result.
    loss: Option<String>,
    pub last_use: Option<Instant>,
}

impl Browsing {
    pub fn new(browser: Arc<SessionBrowser>, setup: Arc<SessionSetup>, caller: Caller) -> Self {
        Self {
            caller,
            browser,
            setup,
            context: None,
            refs: Refs::default(),
            shown: HashMap::new(),
            listing: None,
            loss: None,
            last_use: None,
        }
    }

    /// With a `cause`, the caller did not ask for it and will be told.
    pub fn close(&mut self, cause: Option<&str>) {
        if let Some((context, cause)) = self.context.take().zip(cause) {
            let last_shown = || self.shown.values().next().map(|shown| shown.url.clone());
            let url = context.tabs().first().map(|tab| tab.url()).or_else(last_shown);
            let place = url.map(|url| format!(" It was at {url}.")).unwrap_or_default();
            self.loss = Some(format!(
                "{cause}, so its tabs, cookies and storage are lost.{place} A new one starts from the session's options."
            ));
        }
        (self.shown, self.listing) = Default::default();
    }

    pub async fn ping(&self) {
        if let Some(context) = &self.context {
            context.ping().await;
        }
    }

    pub async fn context(&mut self) -> Result<Arc<SessionContext>, SessionError> {
        if self.context.as_ref().is_some_and(|context| context.is_lost()) {
            self.close(Some("Chrome crashed"));
        }
        match &self.context {
            Some(context) => Ok(context.clone()),
            None => Ok(self.context.insert(self.browser.open(self.setup.clone(), self.caller).await?).clone()),
        }
    }

    /// As they stand, with no browser started for it.
    pub async fn cookies(&self) -> Result<Vec<Cookie>, SessionError> {
        match self.context.as_ref().filter(|context| !context.is_lost()) {
            Some(context) => context.cookies().await,
            None => Ok(self.setup.state.cookies.clone()),
        }
    }

    pub async fn tab(&mut self) -> Result<Arc<SessionTab>, SessionError> {
        let context = self.context().await?;
        let tab = context.current().await?;
        if !tab.has_crashed() {
            return Ok(tab);
        }
        self.loss = Some(format!("The tab at {} crashed, so its page is lost. Cookies and storage remain.", tab.url()));
        context.close_tab(&tab);
        context.new_tab().await
    }

    /// The current tab, and the browser's key for the element that `name` refers to.
    pub(super) async fn element(&mut self, name: &str) -> Result<(Arc<SessionTab>, String), Failure> {
        let tab = self.tab().await?;
        let unknown = || {
            Fault::BadRequest("ref").because(format!(
                "No element has the ref {:?}. Take a new snapshot with browser_snapshot, and use one of its refs.",
                shortened(name, 40)
            ))
        };
        Ok((tab, self.refs.key(name).ok_or_else(unknown)?.to_owned()))
    }

    pub(super) async fn element_or_page(
        &mut self,
        name: Option<&str>,
    ) -> Result<(Arc<SessionTab>, Option<String>), Failure> {
        match name.filter(|name| !name.is_empty()) {
            Some(name) => self.element(name).await.map(|(tab, key)| (tab, Some(key))),
            None => Ok((self.tab().await?, None)),
        }
    }

    /// The line that a ref was last shown on.
    pub fn describe(&self, name: &str) -> Option<String> {
        let key = self.refs.key(name)?;
        let lines = self.shown.values().find_map(|shown| tree::subtree(shown.lines.as_ref()?, key))?;
        Some(shortened(&lines.first()?.summary(), 200).into_owned())
    }

    pub(super) async fn tree_of(&self, tab: &SessionTab) -> Result<Tree, Failure> {
        let snapshot = tab.tree_snapshot().await?;
        let job = Job::new(snapshot.len(), &RequestContext::new(self.caller));
        Ok(job.run(move || Tree::of(&snapshot)).await?.map_err(ReadError::from)?)
    }

    pub(super) fn with_losses(&mut self, outcome: Result<Output, Failure>) -> Result<Output, Failure> {
        self.last_use = self.last_use.map(|_| Instant::now());
        match (self.loss.take(), outcome) {
            (Some(loss), Ok(output)) => Ok(Output { text: format!("Note: {loss}\n{}", output.text), ..output }),
            (Some(loss), Err(failure)) => Err(Failure { message: format!("{loss} {failure}"), ..failure }),
            (None, outcome) => outcome,
        }
    }
}
