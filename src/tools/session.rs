//! One caller's policy and browser. Every tool runs in a session, if only in one made for that call.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::Value;
use tokio::time::Instant;

use super::{Kind, Output, Policy, SessionOptions, Tool, ToolContext, Toolbox, all, check_names, named};
use crate::advice::Interface;
use crate::browser::session::{Confinement, SessionSetup};
use crate::failure::{Failure, Fault};
use crate::limits::Caller;
use crate::llm::RunLog;
use crate::search::SearchError;
use crate::sync::Locked;
use crate::text::shortened;

#[derive(Clone)]
pub struct Session {
    pub context: ToolContext,
    policy: Policy,
    last_use: Arc<Mutex<Instant>>,
}

impl Session {
    pub fn new(toolbox: &Arc<Toolbox>, options: SessionOptions, caller: Caller) -> Result<Self, Failure> {
        check_names("tools", options.tools.as_deref().unwrap_or_default())?;
        let policy = toolbox.policy.narrowed(options.read_only, options.tools.as_deref());
        let allows = |name| named(name).is_some_and(|tool| policy.check(tool.name, tool.kind).is_ok());
        // Otherwise a page from `write_file` would be a way to run scripts with the session's login.
        let may_run_scripts = toolbox.allow_evaluate && allows("browser_evaluate");
        let setup = SessionSetup {
            dismisses_dialogs: !allows("browser_handle_dialog"),
            confinement: (!may_run_scripts)
                .then(|| Confinement { fetcher: toolbox.reader.loader.fetcher.clone(), caller }),
            ..options.into_setup()?
        };
        Ok(Self {
            context: ToolContext::new(toolbox.clone(), setup, caller),
            policy,
            last_use: Arc::new(Instant::now().into()),
        })
    }

    /// The same session and browser, with another log of steps.
    pub fn logging_to(&self, log: RunLog) -> Self {
        let mut session = self.clone();
        session.context.log = log;
        session
    }

    pub fn offered(&self) -> impl Iterator<Item = &'static Tool> {
        all().iter().filter(|tool| self.check(tool).is_ok())
    }

    fn check(&self, tool: &Tool) -> Result<(), Failure> {
        self.policy.check(tool.name, tool.kind)?;
        match tool.kind {
            Kind::Search if self.context.toolbox.search.is_none() => Err(SearchError::NoProvider.into()),
            Kind::Clone => Ok(self.context.toolbox.model().map(drop)?),
            Kind::Evaluate if !self.context.toolbox.allow_evaluate => {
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
        let outcome = (self.tool(name)?.run)(&self.context, arguments).await;
        self.note_use();
        outcome.map_err(|failure| failure.fault.because(failure.text(Interface::Tool)))
    }

    pub(super) fn note_use(&self) {
        *self.last_use.locked() = Instant::now();
    }

    pub(super) fn idle_time(&self) -> Duration {
        self.last_use.locked().elapsed()
    }
}
