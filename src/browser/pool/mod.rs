//! Admits reads, and keeps contexts ready for them.

mod kept;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use tokio::time::{Instant, timeout_at};
use tokio_util::task::AbortOnDropHandle;

use self::kept::{Kept, Tenant};
use super::render::{self, Job, Rendered};
use super::stage::Stage;
use super::supervisor::Supervisor;
use super::{BrowserError, Settings};
use crate::egress::Egress;
use crate::limits::{Full, Turns};
use crate::metrics;
use crate::sync::Locked;

const TIDY_EVERY: Duration = Duration::from_secs(1);

pub struct Browser {
    supervisor: Supervisor,
    spares: Mutex<VecDeque<AbortOnDropHandle<Result<Stage, BrowserError>>>>,
    kept: Kept,
    turns: Turns,
}

impl Browser {
    pub fn new(mut settings: Settings, egress: Arc<Egress>) -> Arc<Self> {
        settings.arguments.push("--block-new-web-contents".into());
        let browser = Arc::new(Self {
            turns: Turns::new("browser", settings.concurrency, settings.queue),
            spares: Mutex::default(),
            kept: Kept::new(if settings.reuses_tabs { settings.concurrency + 1 } else { 0 }),
            supervisor: Supervisor::new(settings, egress),
        });
        tokio::spawn(tidy(Arc::downgrade(&browser)));
        browser
    }

    pub fn is_installed(&self) -> bool {
        self.supervisor.is_installed()
    }

    pub fn is_swamped(&self) -> bool {
        self.turns.is_swamped()
    }

    /// Starts Chrome if it is not running, and returns its major version.
    pub async fn ready(self: &Arc<Self>) -> Result<String, BrowserError> {
        let version = self.supervisor.chrome().await?.version.clone();
        self.refill();
        Ok(version)
    }

    /// Starts Chrome, opens a page and runs a script in it. Returns its major version.
    pub async fn try_a_page(self: &Arc<Self>) -> Result<String, BrowserError> {
        let version = self.ready().await?;
        self.take_stage().await?.tab.evaluate::<u8>(None, "1").await.map(|_| version)
    }

    /// Dropping the future frees the slot and closes the context.
    pub async fn render(self: &Arc<Self>, job: Job<'_>) -> Result<Rendered, BrowserError> {
        // A turn that comes with no time left to use it is no turn.
        let last_turn = job.deadline - job.deadline.saturating_duration_since(Instant::now()) / 10;
        let _turn =
            timeout_at(last_turn, self.turns.take()).await.unwrap_or(Err(Full)).map_err(|Full| BrowserError::Busy)?;
        let outcome = match self.attempt(&job, Tenant::of(&job)).await {
            Err(BrowserError::Lost | BrowserError::Crashed) => self.attempt(&job, None).await,
            outcome => outcome,
        };
        self.refill();
        outcome
    }

    async fn attempt(self: &Arc<Self>, job: &Job<'_>, tenant: Option<Tenant>) -> Result<Rendered, BrowserError> {
        let taking = async {
            match &tenant {
                Some(tenant) if let Some(stage) = self.kept.take(tenant).await => Ok(stage),
                _ => self.take_stage().await,
            }
        };
        let mut stage = timeout_at(job.deadline, taking).await.map_err(|_| BrowserError::TimedOut)??;
        metrics::tab_taken(stage.is_used());
        let rendered = render::render(&mut stage, job, &self.supervisor.egress).await?;
        if let Some(tenant) = tenant.filter(|_| !rendered.settled.is_partial && !rendered.settled.has_gap) {
            self.kept.offer(tenant, stage);
        }
        Ok(rendered)
    }

    pub async fn stop(&self) {
        self.spares.locked().clear();
        self.kept.clear();
        self.supervisor.stop().await;
    }

    async fn take_stage(self: &Arc<Self>) -> Result<Stage, BrowserError> {
        // Spares from a Chrome that has since died are passed over.
        for _ in 0..self.supervisor.settings.spares {
            let Some(spare) = self.spares.locked().pop_front() else { break };
            // Making a context holds up Chrome's main thread, and so this read. It can wait while another is ready.
            if self.spares.locked().is_empty() {
                self.refill();
            }
            if let Ok(Ok(stage)) = spare.await
                && !stage.tab.page.is_closed()
            {
                return Ok(stage);
            }
        }
        self.refill();
        self.clone().new_stage().await
    }

    fn refill(self: &Arc<Self>) {
        // Kept tabs serve most reads while there are any, and each holds a process.
        let most = self.supervisor.settings.spares;
        let wanted = most.saturating_sub(self.kept.len()).max(most.min(1));
        let mut spares = self.spares.locked();
        while spares.len() < wanted {
            spares.push_back(AbortOnDropHandle::new(tokio::spawn(self.clone().new_stage())));
        }
    }

    async fn new_stage(self: Arc<Self>) -> Result<Stage, BrowserError> {
        // In a task of its own, so that a caller who leaves cannot strand a half-made context.
        let opening = tokio::spawn(async move {
            Stage::prepare(self.supervisor.chrome().await?, self.supervisor.egress.clone()).await
        });
        opening.await.map_err(|_| BrowserError::Lost)?
    }
}

/// Closes idle tabs, and replaces a Chrome that is worn.
async fn tidy(browser: Weak<Browser>) {
    let mut retired = Weak::new();
    loop {
        tokio::time::sleep(TIDY_EVERY).await;
        let Some(browser) = browser.upgrade() else { return };
        browser.kept.close_idle();
        // Never more than two at once.
        if retired.strong_count() == 0
            && let Some(worn) = browser.supervisor.recycle().await
        {
            retired = worn;
            browser.spares.locked().clear();
            browser.kept.clear();
            browser.refill();
        }
    }
}
