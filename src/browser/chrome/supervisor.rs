//! Keeps one Chrome running. It is started on first use, and replaced when it dies, hangs, or grows too old or large.

use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use async_trait::async_trait;
use futures_util::stream::BoxStream;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::context::ChromeContext;
use super::health;
use super::process::{self, Chrome};
use crate::browser::driver::{Browser, Context, NewPage};
use crate::browser::error::BrowserError;
use crate::browser::settings::Settings;
use crate::egress::Egress;
use crate::metrics;
use crate::sync::Locked;

/// A Chrome that failed to start is not tried again at once, so a broken install does not fork for every request.
const RETRY_START_AFTER: Duration = Duration::from_secs(2);

pub struct Supervisor {
    pub settings: Settings,
    pub egress: Arc<Egress>,
    program: Option<PathBuf>,
    process: tokio::sync::Mutex<Process>,
    retired: Mutex<Weak<Chrome>>,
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
            program: process::find(&settings),
            process: Process::NotStarted.into(),
            retired: Mutex::default(),
            reapers: TaskTracker::new(),
            stopping: CancellationToken::new(),
            settings,
            egress,
        }
    }

    pub fn is_installed(&self) -> bool {
        self.program.is_some()
    }

    /// Starts Chrome if it is not running, and returns its major version.
    pub async fn version(&self) -> Result<String, BrowserError> {
        Ok(self.chrome().await?.major_version().to_owned())
    }

    pub async fn context(&self, proxy: &str) -> Result<ChromeContext, BrowserError> {
        ChromeContext::create(self.chrome().await?, proxy).await
    }

    async fn chrome(&self) -> Result<Arc<Chrome>, BrowserError> {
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

    /// Replaces a Chrome that is too old or too large, and returns whether it did. The old one ends with the last read
    /// that holds it, and until then no other is replaced.
    pub async fn recycle(&self) -> bool {
        let is_one_ending = self.retired.locked().strong_count() > 0;
        !is_one_ending && self.replace_if_due().await.map(|old| *self.retired.locked() = old).is_some()
    }

    async fn replace_if_due(&self) -> Option<Weak<Chrome>> {
        let Process::Running(old) = self.process.lock().await.clone() else { return None };
        let is_large = self.settings.max_bytes.is_some_and(|most| old.memory.load(Ordering::Relaxed) > most);
        let is_old = self.settings.max_age.is_some_and(|most| old.started.elapsed() > most);
        let cause = is_large.then_some("memory").or(is_old.then_some("age"))?;
        // Reads go on in the old one while the new one starts, and if it does not.
        let fresh = self.start().await.ok()?;
        let mut process = self.process.lock().await;
        matches!(&*process, Process::Running(chrome) if Arc::ptr_eq(chrome, &old)).then(|| {
            *process = Process::Running(fresh);
            tracing::info!(cause, "Chrome was recycled");
            metrics::chrome_restart(cause);
            Arc::downgrade(&old)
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

#[async_trait]
impl Browser for Supervisor {
    async fn new_context(&self, proxy: &str) -> Result<(Box<dyn Context>, BoxStream<'static, NewPage>), BrowserError> {
        let context = self.context(proxy).await?;
        let pop_ups = context.pop_ups().await?;
        Ok((Box::new(context), pop_ups))
    }

    async fn stop(&self) {
        *self.process.lock().await = Process::Stopped;
        self.stopping.cancel();
        self.reapers.close();
        self.reapers.wait().await;
    }
}
