//! What all sessions share.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::policy::Policy;
use crate::browser::session::SessionBrowser;
use crate::limits::SessionQuota;
use crate::llm::{LlmError, Model};
use crate::reader::Reader;
use crate::search::Provider;

/// Everything that tools work with.
pub struct Toolbox {
    pub reader: Arc<Reader>,
    pub browser: Arc<SessionBrowser>,
    pub search: Option<Provider>,
    /// A model that is set up wrongly fails only what needs it.
    pub llm: Result<Arc<Model>, LlmError>,
    /// The widest that any session's can be.
    pub policy: Policy,
    pub allow_evaluate: bool,
    pub upload_dir: Option<PathBuf>,
    /// For the sessions that are held by id. Their browsers have a quota of the same size.
    pub session_quota: SessionQuota,
    pub session_idle: Duration,
}

impl Toolbox {
    pub fn model(&self) -> Result<&Arc<Model>, LlmError> {
        self.llm.as_ref().map_err(LlmError::clone)
    }

    pub async fn stop(&self) {
        tokio::join!(self.reader.loader.browser.stop(), self.browser.stop());
    }
}
