//! A login going into a window, and coming out of it.

use std::sync::atomic::Ordering;

use serde_json::{Value, json};

use super::login::OriginState;
use super::{Cookie, LiveError, StorageState, Window};
use crate::browser::BrowserError;
use crate::sync::Locked;

impl Window {
    pub(super) async fn import_state(&self) -> Result<(), LiveError> {
        let StorageState { cookies, origins } = &self.setup.state;
        if !cookies.is_empty() {
            let stored = self.context.call("Storage.setCookies", json!({"cookies": cookies})).await;
            stored.map_err(|_| LiveError::BadSetup("cookies"))?;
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

    pub async fn cookies(&self) -> Result<Vec<Cookie>, LiveError> {
        let cookies = self.context.call("Storage.getCookies", json!({})).await?["cookies"].take();
        Ok(serde_json::from_value(cookies).map_err(|error| BrowserError::Protocol(error.to_string()))?)
    }

    pub async fn export_state(&self) -> Result<StorageState, LiveError> {
        let cookies = self.cookies().await?;
        let list = "Array.from({length: localStorage.length}, (_, at) => localStorage.key(at)).map((name) => ({name, value: localStorage.getItem(name)}))";
        let scripts: Vec<_> = self.origins.locked().iter().map(|origin| (origin.clone(), list.to_owned())).collect();
        let stored = self.run_at_origins(scripts).await?.into_iter().filter(|(_, items)| items.get(0).is_some());
        let origins: Value = stored.map(|(origin, items)| json!({"origin": origin, "localStorage": items})).collect();
        let state = serde_json::from_value(json!({"cookies": cookies, "origins": origins}));
        Ok(state.map_err(|error| BrowserError::Protocol(error.to_string()))?)
    }

    /// Storage can only be reached from a page of its origin, so a blank one stands in for each. No request leaves.
    async fn run_at_origins(&self, scripts: Vec<(String, String)>) -> Result<Vec<(String, Value)>, LiveError> {
        if scripts.is_empty() {
            return Ok(Vec::new());
        }
        self.wants_scratch_page.store(true, Ordering::SeqCst);
        let _scratch = Scratch(self);
        let page = self.open_page().await?;
        let mut results = Vec::new();
        for (origin, script) in scripts {
            page.go_to(&origin).await?;
            results.push((origin, page.measure(&script).await?));
        }
        Ok(results)
    }
}

/// Closes the scratch page even if the caller leaves.
struct Scratch<'a>(&'a Window);

impl Drop for Scratch<'_> {
    fn drop(&mut self) {
        self.0.wants_scratch_page.store(false, Ordering::SeqCst);
        let pages = self.0.pages.borrow().clone();
        pages.iter().filter(|page| page.is_scratch).for_each(|page| self.0.close_tab(page.id()));
    }
}
