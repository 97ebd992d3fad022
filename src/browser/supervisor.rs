//! Keeps one Chrome running: starts it when it is wanted, again when it has died or hung, and anew when it is worn.

use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Weak};
use std::time::Duration;

use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::chrome::{self, Chrome};
use super::{BrowserError, Settings, health};
use crate::egress::Egress;
use crate::metrics;

/// A Chrome that failed to start is not tried again at once, so a broken install does not fork for every request.
const RETRY_START_AFTER: Duration = Duration::from_secs(2);

pub struct Supervisor {
    pub settings: Settings,
    pub egress: Arc<Egress>,
    program: Option<PathBuf>,
    process: tokio::sync::Mutex<Process>,
    reapers: TaskTracker,
    stopping: CancellationToken,
}

#[derive(Clone)]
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
            stopping: CancellationToken::new(),
            settings,
            egress,
        }
    }

    pub fn is_installed(&self) -> bool {
        self.program.is_some()
    }

    pub async fn stop(&self) {
        *self.process.lock().await = Process::Stopped;
        self.stopping.cancel();
        self.reapers.close();
        self.reapers.wait().await;
    }

    pub async fn chrome(&self) -> Result<Arc<Chrome>, BrowserError> {
        let mut process = self.process.lock().await;
        match &*process {
            Process::Running(chrome) if !chrome.connection.closed.is_cancelled() => return Ok(chrome.clone()),
            Process::Running(_) => {
                tracing::warn!("Chrome stopped; starting it again");
                metrics::chrome_restart("stopped");
            }
            Process::Failed(error, at) if at.elapsed() < RETRY_START_AFTER => return Err(error.clone()),
            Process::Stopped => return Err(BrowserError::Lost),
            _ => {}
        }
        let started = self.start().await;
        *process = match &started {
            Ok(chrome) => Process::Running(chrome.clone()),
            Err(error) => Process::Failed(error.clone(), Instant::now()),
        };
        started
    }

    /// Replaces a Chrome that is too old or too large, and returns it. It ends with the last read that holds it.
    pub async fn recycle(&self) -> Option<Weak<Chrome>> {
        let Process::Running(worn) = self.process.lock().await.clone() else { return None };
        let is_large = self.settings.max_bytes.is_some_and(|most| worn.memory.load(Ordering::Relaxed) > most);
        let is_old = self.settings.max_age.is_some_and(|most| worn.started.elapsed() > most);
        let cause = is_large.then_some("memory").or(is_old.then_some("age"))?;
        // Reads go on in the old one while the new one starts, and if it does not.
        let fresh = self.start().await.ok()?;
        let mut process = self.process.lock().await;
        matches!(&*process, Process::Running(chrome) if Arc::ptr_eq(chrome, &worn)).then(|| {
            *process = Process::Running(fresh);
            tracing::info!(cause, "Chrome was recycled");
            metrics::chrome_restart(cause);
            Arc::downgrade(&worn)
        })
    }

    async fn start(&self) -> Result<Arc<Chrome>, BrowserError> {
        let program = self.program.as_ref().ok_or(BrowserError::NotInstalled)?;
        let chrome = Arc::new(Chrome::start(program, &self.settings, &self.egress, &self.reapers).await?);
        let (watching, closed) = (health::watch(Arc::downgrade(&chrome)), chrome.connection.closed.clone());
        let stopping = self.stopping.clone();
        tokio::spawn(async move {
            tokio::select! { () = watching => {}, () = stopping.cancelled() => {}, () = closed.cancelled() => {} }
            closed.cancel();
        });
        Ok(chrome)
    }
}
