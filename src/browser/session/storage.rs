//! A login going into a session's context, and coming out of it.

use serde_json::json;

use super::context::SessionContext;
use super::error::SessionError;
use super::login::{OriginState, StorageState, StoredItem};
use crate::browser::driver::Cookie;

impl SessionContext {
    pub(super) async fn import_state(&self) -> Result<(), SessionError> {
        let StorageState { cookies, origins } = &self.setup.state;
        if !cookies.is_empty() {
            self.driver.set_cookies(cookies).await.map_err(|_| SessionError::BadSetup("cookies"))?;
        }
        let fill = |state: &OriginState| {
            (
                state.origin.clone(),
                format!(
                    "for (const {{name, value}} of {}) localStorage.setItem(name, value)",
                    json!(state.local_storage)
                ),
            )
        };
        self.run_at_origins(origins.iter().map(fill).collect()).await.map(drop)
    }

    pub async fn cookies(&self) -> Result<Vec<Cookie>, SessionError> {
        Ok(self.driver.cookies().await?)
    }

    pub async fn export_state(&self) -> Result<StorageState, SessionError> {
        let list = "Array.from({length: localStorage.length}, (_, at) => localStorage.key(at)).map((name) => ({name, value: localStorage.getItem(name)}))";
        let cookies = self.cookies().await?;
        let mut origins =
            self.run_at_origins(self.origins().into_iter().map(|origin| (origin, list.to_owned())).collect()).await?;
        origins.retain(|state| !state.local_storage.is_empty());
        Ok(StorageState { cookies, origins })
    }

    /// Storage can only be reached from a page of its origin, so a blank one stands in for each. No request leaves.
    async fn run_at_origins(&self, scripts: Vec<(String, String)>) -> Result<Vec<OriginState>, SessionError> {
        if scripts.is_empty() {
            return Ok(Vec::new());
        }
        let (tab, mut states) = (self.offline_tab().await?, Vec::new());
        for (origin, script) in scripts {
            tab.go_to(&origin).await?;
            states.push(OriginState { origin, local_storage: tab.measure::<Vec<StoredItem>>(&script).await? });
        }
        Ok(states)
    }
}
