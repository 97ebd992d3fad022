//! What a tool runs with: its caller, and that caller's browser.

use std::sync::{Arc, Weak};
use std::time::Duration;

use serde_json::Value;
use tokio::sync::{Mutex, MutexGuard};
use tokio::time::Instant;

use super::browser::Browsing;
use super::toolbox::Toolbox;
use crate::browser::session::{SessionSetup, StorageState};
use crate::compute::Job;
use crate::failure::Failure;
use crate::limits::{Caller, RequestContext};
use crate::llm::RunLog;

#[derive(Clone)]
pub struct ToolContext {
    pub toolbox: Arc<Toolbox>,
    pub caller: Caller,
    pub setup: Arc<SessionSetup>,
    /// Where tools note their calls to the model.
    pub log: RunLog,
    /// Calls that use the browser run one at a time.
    browsing: Arc<Mutex<Browsing>>,
}

impl ToolContext {
    pub(super) fn new(toolbox: Arc<Toolbox>, setup: SessionSetup, caller: Caller) -> Self {
        let setup = Arc::new(setup);
        let browsing = Arc::new(Mutex::new(Browsing::new(toolbox.browser.clone(), setup.clone(), caller)));
        Self { toolbox, caller, setup, log: RunLog::default(), browsing }
    }

    pub(super) fn job(&self, input_bytes: usize) -> Job {
        Job::new(input_bytes, &RequestContext::new(self.caller))
    }

    /// What the refs among a call's arguments stand for, for whoever must approve it.
    pub async fn describe_refs(&self, arguments: &Value) -> Vec<String> {
        let browsing = self.browsing.lock().await;
        ["ref", "startRef", "endRef"].iter().filter_map(|name| browsing.describe(arguments[name].as_str()?)).collect()
    }

    /// A read is as logged in as the browser is.
    pub(super) async fn identity_at(&self, url: &url::Url) -> Result<crate::fetch::Identity, Failure> {
        Ok(self.setup.identity_at(url, &self.browsing.lock().await.cookies().await?))
    }

    pub async fn export_state(&self) -> Result<StorageState, Failure> {
        Ok(self.browsing().await.context().await?.export_state().await?)
    }

    /// Closes the browser even while a call or an agent still holds the session.
    pub async fn close(&self) {
        self.browsing.lock().await.close(None);
    }

    pub(super) async fn browsing(&self) -> MutexGuard<'_, Browsing> {
        let mut browsing = self.browsing.lock().await;
        browsing.ping().await;
        if browsing.last_use.replace(Instant::now()).is_none() {
            tokio::spawn(close_when_idle(Arc::downgrade(&self.browsing), self.toolbox.session_idle));
        }
        browsing
    }
}

async fn close_when_idle(browsing: Weak<Mutex<Browsing>>, idle: Duration) {
    let mut due = Instant::now() + idle;
    loop {
        tokio::time::sleep_until(due).await;
        let Some(browsing) = browsing.upgrade() else { return };
        let mut browsing = browsing.lock().await;
        due = browsing.last_use.map_or(due, |last_use| last_use + idle);
        if due <= Instant::now() {
            browsing.last_use = None;
            return browsing.close(Some("The browser was closed after standing idle"));
        }
    }
}
