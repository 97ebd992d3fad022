//! A browser context: its own cookies, storage and gateway. Dropping it disposes of them all.

use std::sync::Arc;

use serde_json::{Value, json};

use super::BrowserError;
use super::cdp::{Session, text};
use super::chrome::Chrome;
use crate::egress::{Egress, Gateway};

pub struct Context {
    pub id: String,
    pub gateway: Gateway,
    pub browser: Session,
}

impl Context {
    pub async fn create(chrome: &Chrome, egress: Arc<Egress>) -> Result<Self, BrowserError> {
        let gateway = Gateway::open(egress).await.map_err(|error| BrowserError::Protocol(error.to_string()))?;
        let browser = chrome.connection.browser();
        let proxied = json!({"proxyServer": gateway.url(), "proxyBypassList": "<-loopback>"});
        let id = text(&browser.call("Target.createBrowserContext", proxied).await?, "browserContextId").to_owned();
        browser.send("Browser.setDownloadBehavior", json!({"behavior": "deny", "browserContextId": id}));
        Ok(Self { id, gateway, browser })
    }

    /// Calls a method of the browser that takes the context's id.
    pub async fn call(&self, method: &str, mut params: Value) -> Result<Value, BrowserError> {
        params["browserContextId"] = self.id.as_str().into();
        self.browser.call(method, params).await
    }

    /// Returns the new page's id.
    pub async fn open_page(&self) -> Result<String, BrowserError> {
        self.create_target(json!({"url": "about:blank"})).await
    }

    /// The same in a window so small that drawing it costs next to nothing.
    pub async fn open_unseen_page(&self) -> Result<String, BrowserError> {
        self.create_target(json!({"url": "about:blank", "width": 16, "height": 16, "newWindow": true})).await
    }

    async fn create_target(&self, params: Value) -> Result<String, BrowserError> {
        Ok(text(&self.call("Target.createTarget", params).await?, "targetId").to_owned())
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        self.browser.send("Target.disposeBrowserContext", json!({"browserContextId": self.id}));
    }
}
