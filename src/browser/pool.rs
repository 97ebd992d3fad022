//! Admits reads, keeps contexts ready for them, and restarts Chrome when it dies or hangs.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::json;
use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout, timeout_at};
use tokio_util::task::{AbortOnDropHandle, TaskTracker};

use super::chrome::{self, Chrome};
use super::render::{self, Job, Rendered};
use super::tab::Tab;
use super::{BrowserError, Settings};
use crate::egress::Egress;
use crate::sync::Locked;

const PING_EVERY: Duration = Duration::from_secs(2);
/// A Chrome that leaves a ping unanswered for this long is frozen.
const FROZEN_AFTER: Duration = Duration::from_secs(8);
/// A Chrome that failed to start is not tried again at once, so a broken install does not fork for every request.
const RETRY_START_AFTER: Duration = Duration::from_secs(2);

pub struct Browser {
    settings: Settings,
    program: Option<PathBuf>,
    egress: Arc<Egress>,
    process: tokio::sync::Mutex<Process>,
    spares: Mutex<VecDeque<AbortOnDropHandle<Result<Tab, BrowserError>>>>,
    admitted: Semaphore,
    running: Semaphore,
    reapers: TaskTracker,
}

enum Process {
    NotStarted,
    Running(Arc<Chrome>),
    Failed(BrowserError, Instant),
    Stopped,
}

impl Browser {
    pub fn new(settings: Settings, egress: Arc<Egress>) -> Arc<Self> {
        Arc::new(Self {
            program: chrome::find(&settings),
            admitted: Semaphore::new(settings.concurrency + settings.queue),
            running: Semaphore::new(settings.concurrency),
            process: Process::NotStarted.into(),
            spares: Mutex::default(),
            reapers: TaskTracker::new(),
            settings,
            egress,
        })
    }

    pub fn is_installed(&self) -> bool {
        self.program.is_some()
    }

    /// Starts Chrome if it is not running, and returns its major version.
    pub async fn ready(self: &Arc<Self>) -> Result<String, BrowserError> {
        let version = self.chrome().await?.version.clone();
        self.refill();
        Ok(version)
    }

    /// Dropping the future frees the slot and closes the context.
    pub async fn render(self: &Arc<Self>, job: Job<'_>) -> Result<Rendered, BrowserError> {
        let _admitted = self.admitted.try_acquire().map_err(|_| BrowserError::Busy)?;
        // A turn that comes with no time left to use it is no turn.
        let last_turn = job.deadline - job.deadline.saturating_duration_since(Instant::now()) / 10;
        let _running = timeout_at(last_turn, self.running.acquire()).await.map_err(|_| BrowserError::Busy)?;
        let attempt = async || {
            let tab = timeout_at(job.deadline, self.take_tab()).await.map_err(|_| BrowserError::TimedOut)??;
            render::render(tab, &job, &self.egress).await
        };
        match attempt().await {
            Err(BrowserError::Lost | BrowserError::Crashed) => attempt().await,
            outcome => outcome,
        }
    }

    pub async fn stop(&self) {
        self.spares.locked().clear();
        if let Process::Running(chrome) = std::mem::replace(&mut *self.process.lock().await, Process::Stopped) {
            chrome.connection.closed.cancel();
        }
        self.reapers.close();
        self.reapers.wait().await;
    }

    async fn take_tab(self: &Arc<Self>) -> Result<Tab, BrowserError> {
        // Spares from a Chrome that has since died are passed over.
        for _ in 0..self.settings.spares {
            let Some(spare) = self.spares.locked().pop_front() else { break };
            self.refill();
            if let Ok(Ok(tab)) = spare.await
                && !tab.page.is_closed()
            {
                return Ok(tab);
            }
        }
        self.refill();
        self.clone().new_tab().await
    }

    fn refill(self: &Arc<Self>) {
        let mut spares = self.spares.locked();
        while spares.len() < self.settings.spares {
            spares.push_back(AbortOnDropHandle::new(tokio::spawn(self.clone().new_tab())));
        }
    }

    async fn new_tab(self: Arc<Self>) -> Result<Tab, BrowserError> {
        // In a task of its own, so that a caller who leaves cannot strand a half-made context.
        let opening = tokio::spawn(async move { Tab::open(&*self.chrome().await?, self.egress.clone()).await });
        opening.await.map_err(|_| BrowserError::Lost)?
    }

    async fn chrome(&self) -> Result<Arc<Chrome>, BrowserError> {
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
