//! One page of Chrome, with our scripts in it.

use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::BrowserError;
use super::cdp::{Event, Session, text};
use super::chrome::Chrome;
use super::render::Viewport;
use crate::fetch::{Identity, desktop_user_agent};

/// The isolated world that our scripts run in, out of the page's reach.
const WORLD: &str = "lectern";
const HOOKS: &str = include_str!("scripts/hooks.js");
const OBSERVER: &str = concat!(include_str!("scripts/observe.js"), include_str!("scripts/snapshot.js"));

#[derive(Clone)]
pub struct Tab {
    pub page: Session,
    pub main_frame: String,
    chrome_version: String,
    /// Its first, blank document will be looked at too.
    is_live: bool,
}

impl Tab {
    /// `attached` holds the `sessionId`.
    pub fn attach(chrome: &Chrome, target: &str, attached: &Value, is_live: bool) -> (Self, mpsc::Receiver<Event>) {
        let (page, events) = chrome.connection.attach(text(attached, "sessionId").to_owned());
        let tab = Self { page, main_frame: target.to_owned(), chrome_version: chrome.version.clone(), is_live };
        tab.page.send("Page.enable", json!({}));
        tab.page
            .send("Network.enable", json!({"maxTotalBufferSize": 0, "maxResourceBufferSize": 0, "maxPostDataSize": 0}));
        tab.add_script(OBSERVER);
        tab.add_hooks(HOOKS);
        (tab, events)
    }

    /// Runs `source` in our world at the start of every document.
    pub fn add_script(&self, source: &str) {
        let script = json!({"source": source, "worldName": WORLD, "runImmediately": self.is_live});
        self.page.send("Page.addScriptToEvaluateOnNewDocument", script);
    }

    /// The same in the page's own world.
    pub fn add_hooks(&self, source: &str) {
        self.page.send("Page.addScriptToEvaluateOnNewDocument", json!({"source": source}));
    }

    /// Pauses requests of these types until the watcher has decided on them; with none, every request.
    pub async fn intercept(&self, types: &[&str]) -> Result<(), BrowserError> {
        let patterns: Vec<Value> = types.iter().map(|kind| json!({"resourceType": kind})).collect();
        self.page
            .call("Fetch.enable", if types.is_empty() { json!({}) } else { json!({"patterns": patterns}) })
            .await
            .map(drop)
    }

    /// Headless Chrome names itself in the user agent and in client hints, and many sites refuse it for that.
    pub fn present_as(&self, identity: &Identity) {
        let version = &self.chrome_version;
        let languages = identity.accept_language().replace(";q=0.9", "");
        let mut agent = json!({"userAgent": identity.user_agent.clone().unwrap_or(desktop_user_agent()), "acceptLanguage": languages});
        if identity.user_agent.is_none() {
            let brands = [("Chromium", version.as_str()), ("Google Chrome", version), ("Not.A/Brand", "99")];
            agent["userAgentMetadata"] = json!({
                "brands": brands.map(|(brand, version)| json!({"brand": brand, "version": version})),
                "platform": "Linux", "platformVersion": "", "architecture": "x86", "model": "", "mobile": false,
            });
        }
        self.page.send("Emulation.setUserAgentOverride", agent);
        if let Some(locale) = &identity.locale {
            self.page.send("Emulation.setLocaleOverride", json!({"locale": locale}));
        }
    }

    pub fn resize(&self, viewport: &Viewport) {
        self.lay_out_for(viewport, true);
    }

    /// Unless it `is_drawn`, the page sees this viewport while the window keeps its size.
    pub fn lay_out_for(&self, viewport: &Viewport, is_drawn: bool) {
        let mut metrics = json!({
            "width": viewport.width, "height": viewport.height, "screenWidth": viewport.width, "screenHeight": viewport.height,
            "deviceScaleFactor": f64::from(viewport.scale_percent) / 100.0, "mobile": viewport.is_mobile,
            "dontSetVisibleSize": !is_drawn,
        });
        if viewport.is_landscape {
            metrics["screenOrientation"] = json!({"type": "landscapePrimary", "angle": 90});
        }
        self.page.send("Emulation.setDeviceMetricsOverride", metrics);
        if viewport.has_touch {
            self.page.send("Emulation.setTouchEmulationEnabled", json!({"enabled": true}));
        }
    }

    /// The id of our world in a frame's current document.
    pub async fn world(&self, frame: &str) -> Result<Value, BrowserError> {
        Ok(self.page.call("Page.createIsolatedWorld", json!({"frameId": frame, "worldName": WORLD})).await?["executionContextId"].take())
    }

    /// Runs `expression` in a world, or with none in the page's own, and waits if it gives a promise.
    pub async fn evaluate<T: DeserializeOwned>(
        &self,
        world: Option<&Value>,
        expression: &str,
    ) -> Result<Option<T>, BrowserError> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Evaluated<T> {
            result: Returned<T>,
            exception_details: Option<Value>,
        }
        #[derive(Deserialize)]
        struct Returned<T> {
            value: Option<T>,
        }
        let mut request = json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        if let Some(world) = world {
            request["contextId"] = world.clone();
        }
        let evaluated: Evaluated<T> = self.page.call_for("Runtime.evaluate", request).await?;
        match evaluated.exception_details {
            Some(details) => Err(BrowserError::Script(
                text(&details["exception"], "description").lines().next().unwrap_or("it threw").to_owned(),
            )),
            None => Ok(evaluated.result.value),
        }
    }

    /// Stops a script that never yields. Returns whether the page was answering without that.
    pub async fn interrupt(&self) -> bool {
        let is_answering = tokio::time::timeout(Duration::from_millis(250), self.world(&self.main_frame)).await.is_ok();
        if !is_answering {
            self.page.send("Emulation.setScriptExecutionDisabled", json!({"value": true}));
            self.page.call("Runtime.terminateExecution", json!({})).await.ok();
        }
        is_answering
    }
}
