//! Admits reads, and keeps contexts ready for them.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use tokio::time::{Instant, timeout_at};
use tokio_util::task::AbortOnDropHandle;

use super::chrome::Chrome;
use super::render::{self, Job, Rendered, Stage};
use super::supervisor::Supervisor;
use super::{BrowserError, Settings};
use crate::egress::Egress;
use crate::limits::{Full, Turns};
use crate::sync::Locked;

const CHECK_WEAR_EVERY: Duration = Duration::from_secs(2);

/// A stage, and the Chrome that must outlast it.
type Seat = (Stage, Arc<Chrome>);

pub struct Browser {
    supervisor: Supervisor,
    spares: Mutex<VecDeque<AbortOnDropHandle<Result<Seat, BrowserError>>>>,
    turns: Turns,
}

impl Browser {
    pub fn new(mut settings: Settings, egress: Arc<Egress>) -> Arc<Self> {
        settings.arguments.push("--block-new-web-contents".into());
        let browser = Arc::new(Self {
            turns: Turns::new("browser", settings.concurrency, settings.queue),
            spares: Mutex::default(),
            supervisor: Supervisor::new(settings, egress),
        });
        tokio::spawn(recycle_when_worn(Arc::downgrade(&browser)));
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
        self.take_stage().await?.0.tab.evaluate::<u8>(None, "1").await.map(|_| version)
    }

    /// Dropping the future frees the slot and closes the context.
    pub async fn render(self: &Arc<Self>, job: Job<'_>) -> Result<Rendered, BrowserError> {
        // A turn that comes with no time left to use it is no turn.
        let last_turn = job.deadline - job.deadline.saturating_duration_since(Instant::now()) / 10;
        let _turn =
            timeout_at(last_turn, self.turns.take()).await.unwrap_or(Err(Full)).map_err(|Full| BrowserError::Busy)?;
        let attempt = async || {
            let (stage, _chrome) =
                timeout_at(job.deadline, self.take_stage()).await.map_err(|_| BrowserError::TimedOut)??;
            render::render(stage, &job, &self.supervisor.egress).await
        };
        let outcome = match attempt().await {
            Err(BrowserError::Lost | BrowserError::Crashed) => attempt().await,
            outcome => outcome,
        };
        self.refill();
        outcome
    }

    pub async fn stop(&self) {
        self.spares.locked().clear();
        self.supervisor.stop().await;
    }

    async fn take_stage(self: &Arc<Self>) -> Result<Seat, BrowserError> {
        // Spares from a Chrome that has since died are passed over.
        for _ in 0..self.supervisor.settings.spares {
            let Some(spare) = self.spares.locked().pop_front() else { break };
            // Making a context holds up Chrome's main thread, and so this read. It can wait while another is ready.
            if self.spares.locked().is_empty() {
                self.refill();
            }
            if let Ok(Ok((stage, chrome))) = spare.await
                && !stage.tab.page.is_closed()
            {
                return Ok((stage, chrome));
            }
        }
        self.refill();
        self.clone().new_stage().await
    }

    fn refill(self: &Arc<Self>) {
        let mut spares = self.spares.locked();
        while spares.len() < self.supervisor.settings.spares {
            spares.push_back(AbortOnDropHandle::new(tokio::spawn(self.clone().new_stage())));
        }
    }

    async fn new_stage(self: Arc<Self>) -> Result<Seat, BrowserError> {
        // In a task of its own, so that a caller who leaves cannot strand a half-made context.
        let opening = tokio::spawn(async move {
            let chrome = self.supervisor.chrome().await?;
            Ok((Stage::prepare(&chrome, self.supervisor.egress.clone()).await?, chrome))
        });
        opening.await.map_err(|_| BrowserError::Lost)?
    }
}

async fn recycle_when_worn(browser: Weak<Browser>) {
    let mut retired = Weak::new();
    loop {
        tokio::time::sleep(CHECK_WEAR_EVERY).await;
        let Some(browser) = browser.upgrade() else { return };
        // Never more than two at once.
        if retired.strong_count() == 0
            && let Some(worn) = browser.supervisor.recycle().await
        {
            retired = worn;
            browser.spares.locked().clear();
            browser.refill();
        }
    }
}
