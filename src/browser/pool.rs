//! Admits reads, and keeps contexts ready for them.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout_at};
use tokio_util::task::AbortOnDropHandle;

use super::render::{self, Job, Rendered, Stage};
use super::supervisor::Supervisor;
use super::{BrowserError, Settings};
use crate::egress::Egress;
use crate::sync::Locked;

pub struct Browser {
    supervisor: Supervisor,
    spares: Mutex<VecDeque<AbortOnDropHandle<Result<Stage, BrowserError>>>>,
    admitted: Semaphore,
    running: Semaphore,
}

impl Browser {
    pub fn new(mut settings: Settings, egress: Arc<Egress>) -> Arc<Self> {
        settings.arguments.push("--block-new-web-contents".into());
        Arc::new(Self {
            admitted: Semaphore::new(settings.concurrency + settings.queue),
            running: Semaphore::new(settings.concurrency),
            spares: Mutex::default(),
            supervisor: Supervisor::new(settings, egress),
        })
    }

    pub fn is_installed(&self) -> bool {
        self.supervisor.is_installed()
    }

    /// Starts Chrome if it is not running, and returns its major version.
    pub async fn ready(self: &Arc<Self>) -> Result<String, BrowserError> {
        let version = self.supervisor.chrome().await?.version.clone();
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
            let stage = timeout_at(job.deadline, self.take_stage()).await.map_err(|_| BrowserError::TimedOut)??;
            render::render(stage, &job, &self.supervisor.egress).await
        };
        match attempt().await {
            Err(BrowserError::Lost | BrowserError::Crashed) => attempt().await,
            outcome => outcome,
        }
    }

    pub async fn stop(&self) {
        self.spares.locked().clear();
        self.supervisor.stop().await;
    }

    async fn take_stage(self: &Arc<Self>) -> Result<Stage, BrowserError> {
        // Spares from a Chrome that has since died are passed over.
        for _ in 0..self.supervisor.settings.spares {
            let Some(spare) = self.spares.locked().pop_front() else { break };
            self.refill();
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
        let mut spares = self.spares.locked();
        while spares.len() < self.supervisor.settings.spares {
            spares.push_back(AbortOnDropHandle::new(tokio::spawn(self.clone().new_stage())));
        }
    }

    async fn new_stage(self: Arc<Self>) -> Result<Stage, BrowserError> {
        // In a task of its own, so that a caller who leaves cannot strand a half-made context.
        let opening = tokio::spawn(async move {
            Stage::prepare(&*self.supervisor.chrome().await?, self.supervisor.egress.clone()).await
        });
        opening.await.map_err(|_| BrowserError::Lost)?
    }
}
