//! One caller's policy and browser. Every tool runs in a session, if only in one made for that call.

use std::sync::{Arc, Weak};
use std::time::Duration;

use serde_json::Value;
use tokio::sync::{Mutex, MutexGuard};
use tokio::time::Instant;

use super::browser::Browsing;
use super::{Kind, Output, Policy, SessionOptions, Tool, Toolbox, all, named};
use crate::browser::live::{Setup, StorageState};
use crate::failure::{Failure, Fault};
use crate::llm::Trail;
use crate::search::SearchError;
use crate::sync::Locked;
use crate::text::shortened;

#[derive(Clone)]
pub struct Session {
    pub toolbox: Arc<Toolbox>,
    pub setup: Arc<Setup>,
    /// Where its tools note their calls to the model.
    pub trail: Trail,
    policy: Policy,
    /// Calls that use the browser take turns.
    browsing: Arc<Mutex<Browsing>>,
    last_use: Arc<std::sync::Mutex<Instant>>,
}

impl Session {
    pub fn new(toolbox: &Arc<Toolbox>, options: SessionOptions) -> Result<Self, Failure> {
        let policy = toolbox.policy.narrowed(options.read_only, options.tools.as_deref())?;
        let dismisses_dialogs = named("browser_handle_dialog").is_none_or(|tool| policy.check(tool).is_err());
        Ok(Self::with(toolbox, policy, Setup { dismisses_dialogs, ..options.into_setup()? }))
    }

    fn with(toolbox: &Arc<Toolbox>, policy: Policy, setup: Setup) -> Self {
        let setup = Arc::new(setup);
        let browsing = Arc::new(Mutex::new(Browsing::new(toolbox.desk.clone(), setup.clone())));
        let last_use = Arc::new(Instant::now().into());
        Self { toolbox: toolbox.clone(), setup, trail: Trail::default(), policy, browsing, last_use }
    }

    /// The same session and browser, on another trail.
    pub fn on(&self, trail: Trail) -> Self {
        Self { trail, ..self.clone() }
    }

    /// What the refs among a call's arguments stand for, for whoever must approve it.
    pub async fn describe_refs(&self, arguments: &Value) -> Vec<String> {
        let browsing = self.browsing.lock().await;
        ["ref", "startRef", "endRef"].iter().filter_map(|name| browsing.describe(arguments[name].as_str()?)).collect()
    }

    pub fn offered(&self) -> impl Iterator<Item = &'static Tool> {
        all().iter().filter(|tool| self.check(tool).is_ok())
    }

    fn check(&self, tool: &Tool) -> Result<(), Failure> {
        self.policy.check(tool)?;
        match tool.kind {
            Kind::Search if self.toolbox.search.is_none() => Err(SearchError::NoProvider.into()),
            Kind::Clone => Ok(self.toolbox.model().map(drop)?),
            Kind::Evaluate if !self.toolbox.allow_evaluate => {
                Err(Fault::NotAllowed
                    .because(format!("{} is turned off. Start Lectern with --allow-evaluate.", tool.name)))
            }
            _ => Ok(()),
        }
    }

    /// The tool of this name, if the session may use it.
    pub fn tool(&self, name: &str) -> Result<&'static Tool, Failure> {
        let tool = named(name).ok_or_else(|| {
            let names: Vec<_> = self.offered().map(|tool| tool.name).collect();
            Fault::NotFound.because(format!(
                "There is no tool {:?}. Use one of: {}.",
                shortened(name, 60),
                names.join(", ")
            ))
        })?;
        self.check(tool).map(|()| tool)
    }

    pub async fn call(&self, name: &str, arguments: Value) -> Result<Output, Failure> {
        let outcome = (self.tool(name)?.run)(self, arguments).await;
        self.note_use();
        outcome
    }

    pub(super) fn note_use(&self) {
        *self.last_use.locked() = Instant::now();
    }

    pub(super) fn idle_time(&self) -> Duration {
        self.last_use.locked().elapsed()
    }

    /// A read is as logged in as the browser is.
    pub(super) async fn identity_at(&self, url: &url::Url) -> Result<crate::fetch::Identity, Failure> {
        Ok(self.setup.identity_at(url, &self.browsing.lock().await.cookies().await?))
    }

    pub async fn export_state(&self) -> Result<StorageState, Failure> {
        Ok(self.browsing().await.window().await?.export_state().await?)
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
