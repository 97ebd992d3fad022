//! Admits reads, and keeps tabs ready for them.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use tokio::time::{Instant, timeout_at};
use tokio_util::task::AbortOnDropHandle;

use super::job::{RenderJob, Rendered};
use super::render::render;
use super::reuse::{IdleTabs, ReuseKey};
use super::tab::ReadTab;
use crate::browser::chrome::Supervisor;
use crate::browser::driver::{Browser, Realm};
use crate::browser::error::BrowserError;
use crate::browser::settings::Settings;
use crate::egress::Egress;
use crate::limits::{FairSemaphore, QueueFull, RequestContext};
use crate::metrics;
use crate::sync::Locked;
use crate::warning::Warning;

const TIDY_EVERY: Duration = Duration::from_secs(1);

pub struct TabPool {
    supervisor: Supervisor,
    spares: Mutex<VecDeque<AbortOnDropHandle<Result<ReadTab, BrowserError>>>>,
    idle: IdleTabs,
    slots: FairSemaphore,
}

impl TabPool {
    pub fn new(mut settings: Settings, egress: Arc<Egress>) -> Arc<Self> {
        settings.arguments.push("--block-new-web-contents".into());
        let pool = Arc::new(Self {
            slots: FairSemaphore::new("browser", settings.concurrency, settings.queue),
            spares: Mutex::default(),
            idle: IdleTabs::new(if settings.reuses_tabs { settings.concurrency + 1 } else { 0 }),
            supervisor: Supervisor::new(settings, egress),
        });
        tokio::spawn(tidy(Arc::downgrade(&pool)));
        pool
    }

    pub fn is_installed(&self) -> bool {
        self.supervisor.is_installed()
    }

    /// Whether a read would be refused at once, because its caller or its site has filled the queue.
    pub fn would_refuse(&self, context: &RequestContext) -> bool {
        self.slots.would_refuse(context.flow)
    }

    /// Starts Chrome if it is not running, and returns its major version.
    pub async fn ready(self: &Arc<Self>) -> Result<String, BrowserError> {
        let version = self.supervisor.version().await?;
        self.refill();
        Ok(version)
    }

    /// Starts Chrome, opens a page and runs a script in it. Returns its major version.
    pub async fn try_a_page(self: &Arc<Self>) -> Result<String, BrowserError> {
        let version = self.ready().await?;
        self.take_tab().await?.tab.evaluate::<u8>(Realm::Main, "1").await.map(|_| version)
    }

    /// Dropping the future frees the slot and closes the context.
    pub async fn render(self: &Arc<Self>, job: RenderJob<'_>) -> Result<Rendered, BrowserError> {
        // Refuse a slot that comes too late to finish the read.
        let deadline = job.context.deadline;
        let latest = deadline - deadline.saturating_duration_since(Instant::now()) / 10;
        let slot = timeout_at(latest, self.slots.acquire(job.context.flow)).await.unwrap_or(Err(QueueFull));
        let _slot = slot.map_err(|QueueFull| BrowserError::Busy)?;
        let outcome = match self.attempt(&job, ReuseKey::of(&job)).await {
            Err(BrowserError::Lost | BrowserError::Crashed) => self.attempt(&job, None).await,
            outcome => outcome,
        };
        self.refill();
        outcome
    }

    async fn attempt(self: &Arc<Self>, job: &RenderJob<'_>, key: Option<ReuseKey>) -> Result<Rendered, BrowserError> {
        let taking = async {
            match &key {
                Some(key) if let Some(tab) = self.idle.take(key).await => Ok(tab),
                _ => self.take_tab().await,
            }
        };
        let tab = timeout_at(job.context.deadline, taking).await.map_err(|_| BrowserError::TimedOut)??;
        metrics::tab_taken(tab.is_used());
        let rendered = render(&tab, job).await?;
        let has_finished = matches!(&rendered, Rendered::Page(page) if !page.is_partial && !page.warnings.contains(&Warning::Unanswered));
        if let Some(key) = key.filter(|_| has_finished) {
            self.idle.offer(key, tab);
        }
        Ok(rendered)
    }

    pub async fn stop(&self) {
        self.spares.locked().clear();
        self.idle.clear();
        self.supervisor.stop().await;
    }

    async fn take_tab(self: &Arc<Self>) -> Result<ReadTab, BrowserError> {
        // Spares from a Chrome that has since died are passed over.
        for _ in 0..self.supervisor.settings.spares {
            let Some(spare) = self.spares.locked().pop_front() else { break };
            // Making a context holds up Chrome's main thread, and so this read. It can wait while another is ready.
            if self.spares.locked().is_empty() {
                self.refill();
            }
            if let Ok(Ok(tab)) = spare.await
                && tab.is_usable()
            {
                return Ok(tab);
            }
        }
        self.refill();
        self.clone().new_tab().await
    }

    fn refill(self: &Arc<Self>) {
        // Idle tabs serve most reads while there are any, and each holds a process.
        let most = self.supervisor.settings.spares;
        let wanted = most.saturating_sub(self.idle.len()).max(most.min(1));
        let mut spares = self.spares.locked();
        while spares.len() < wanted {
            spares.push_back(AbortOnDropHandle::new(tokio::spawn(self.clone().new_tab())));
        }
    }

    async fn new_tab(self: Arc<Self>) -> Result<ReadTab, BrowserError> {
        // In a task of its own, so that a caller who leaves cannot strand a half-made context.
        let opening = tokio::spawn(async move { ReadTab::open(&self.supervisor).await });
        opening.await.map_err(|_| BrowserError::Lost)?
    }
}

/// Closes idle tabs, and replaces a Chrome that is too old or too large.
async fn tidy(pool: Weak<TabPool>) {
    loop {
        tokio::time::sleep(TIDY_EVERY).await;
        let Some(pool) = pool.upgrade() else { return };
        pool.idle.close_idle();
        if pool.supervisor.recycle().await {
            pool.spares.locked().clear();
            pool.idle.clear();
            pool.refill();
        }
    }
}
