//! The browser that all sessions share.

use std::sync::Arc;

use super::context::SessionContext;
use super::error::SessionError;
use super::setup::SessionSetup;
use crate::browser::chrome::Supervisor;
use crate::browser::driver::Browser;
use crate::browser::error::BrowserError;
use crate::browser::settings::Settings;
use crate::egress::Egress;
use crate::limits::{Caller, QuotaExceeded, SessionQuota};

pub struct SessionBrowser {
    driver: Box<dyn Browser>,
    egress: Arc<Egress>,
    quota: SessionQuota,
}

impl SessionBrowser {
    pub fn new(settings: Settings, egress: Arc<Egress>, quota: SessionQuota) -> Arc<Self> {
        Arc::new(Self { driver: Box::new(Supervisor::new(settings, egress.clone())), egress, quota })
    }

    /// It closes when the last handle to it is dropped.
    pub async fn open(
        self: &Arc<Self>,
        setup: Arc<SessionSetup>,
        caller: Caller,
    ) -> Result<Arc<SessionContext>, SessionError> {
        let slot = self.quota.acquire(caller).map_err(|refusal| match refusal {
            QuotaExceeded::Total => SessionError::TooManyBrowsers,
            QuotaExceeded::OfKey => SessionError::TooManyBrowsersOfKey,
        })?;
        let browser = self.clone();
        // In a task of its own, so that a caller who leaves cannot strand a half-made context.
        let opening =
            tokio::spawn(
                async move { SessionContext::open(&*browser.driver, browser.egress.clone(), setup, slot).await },
            );
        let context = opening.await.map_err(|_| BrowserError::Lost)??;
        context.import_state().await?;
        Ok(context)
    }

    pub fn open_contexts(&self) -> usize {
        self.quota.in_use()
    }

    pub async fn stop(&self) {
        self.driver.stop().await;
    }
}
