//! Keeps one Chrome running: starts it when it is wanted, and again when it has died or hung.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use tokio::time::{Instant, timeout};
use tokio_util::task::TaskTracker;

use super::chrome::{self, Chrome};
use super::{BrowserError, Settings};
use crate::egress::Egress;

const PING_EVERY: Duration = Duration::from_secs(2);
/// A Chrome that leaves a ping unanswered for this long is frozen.
const FROZEN_AFTER: Duration = Duration::from_secs(8);
/// A Chrome that failed to start is not tried again at once, so a broken install does not fork for every request.
const RETRY_START_AFTER: Duration = Duration::from_secs(2);

pub struct Supervisor {
    pub settings: Settings,
    pub egress: Arc<Egress>,
    program: Option<PathBuf>,
    process: tokio::sync::Mutex<Process>,
    reapers: TaskTracker,
}

enum Process {
    NotStarted,
    Running(Arc<Chrome>),
    Failed(BrowserError, Instant),
    Stopped,
}

impl Supervisor {
    pub fn new(settings: Settings, egress: Arc<Egress>) -> Self {
        Self {
            program: chrome::find(&settings),
            process: Process::NotStarted.into(),
            reapers: TaskTracker::new(),
            settings,
            egress,
        }
    }

    pub fn is_installed(&self) -> bool {
        self.program.is_some()
    }

    pub async fn stop(&self) {
        if let Process::Running(chrome) = std::mem::replace(&mut *self.process.lock().await, Process::Stopped) {
            chrome.connection.closed.cancel();
        }
        self.reapers.close();
        self.reapers.wait().await;
    }

    pub async fn chrome(&self) -> Result<Arc<Chrome>, BrowserError> {
        let program = self.program.as_ref().ok_or(BrowserError::NotInstalled)?;
        let mut process = self.process.lock().await;
        match &*process {
            Process::Running(chrome) if !chrome.connection.closed.is_cancelled() => return Ok(chrome.clone()),
            Process::Running(_) => tracing::warn!("Chrome stopped; starting it again"),
            Process::Failed(error, at) if at.elapsed() < RETRY_START_AFTER => return Err(error.clone()),
            Process::Stopped => return Err(BrowserError::Lost),
            _ => {}
        }
        let started = Chrome::start(program, &self.settings, &self.egress, &self.reapers).await.map(Arc::new);
        *process = match &started {
            Ok(chrome) => {
                tokio::spawn(end_when_frozen(chrome.connection.clone()));
                Process::Running(chrome.clone())
            }
            Err(error) => Process::Failed(error.clone(), Instant::now()),
        };
        started
    }
}

async fn end_when_frozen(connection: Arc<super::cdp::Connection>) {
    let browser = connection.browser();
    while let Ok(Ok(_)) = timeout(FROZEN_AFTER, browser.call("Browser.getVersion", json!({}))).await {
        tokio::time::sleep(PING_EVERY).await;
    }
    connection.closed.cancel();
}
