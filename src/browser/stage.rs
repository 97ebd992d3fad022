//! The tab of a read, in a context of its own: how it is made ready, and how it is wiped for another read.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use serde_json::{Value, json};
use tokio::sync::mpsc;
use url::{Origin, Url};

use super::BrowserError;
use super::cdp::{Event, text};
use super::chrome::Chrome;
use super::context::Context;
use super::render::Viewport;
use super::tab::Tab;
use crate::egress::Egress;
use crate::fetch::Identity;

/// Each read runs the tab's virtual clock on, and nothing sets it back. Sites allow for a clock that is this far off.
const MOST_CLOCK_SKEW: Duration = Duration::from_secs(60);

pub struct Stage {
    pub tab: Tab,
    pub events: mpsc::Receiver<Event>,
    pub context: Context,
    pub traces: Traces,
    is_used: bool,
    /// It must outlast the tab.
    _chrome: Arc<Chrome>,
}

/// What shows that a read has left state which a wipe would miss.
#[derive(Default)]
pub struct Traces {
    /// A frame of another origin has storage of its own.
    origins: HashSet<String>,
    /// Chrome remembers a password that has answered a challenge.
    has_sent_password: bool,
}

impl Traces {
    pub fn note(&mut self, method: &str, event: &Value) {
        match method {
            "Page.frameNavigated" if self.origins.len() < 2 => {
                let origin = Url::parse(text(&event["frame"], "url")).map(|url| url.origin());
                self.origins.extend(origin.ok().filter(Origin::is_tuple).map(|it| it.ascii_serialization()));
            }
            "Network.requestWillBeSent" | "Network.webSocketCreated" => {
                let url = text(event.get("request").unwrap_or(event), "url");
                self.has_sent_password |= url.split('/').nth(2).is_some_and(|authority| authority.contains('@'));
            }
            _ => {}
        }
    }
}

impl Stage {
    pub async fn prepare(chrome: Arc<Chrome>, egress: Arc<Egress>) -> Result<Self, BrowserError> {
        let context = Context::create(&chrome, egress).await?;
        let target = context.open_unseen_page().await?;
        let attached =
            context.browser.call("Target.attachToTarget", json!({"targetId": target, "flatten": true})).await?;
        let (tab, events) = Tab::attach(&chrome, &target, &attached, false);
        tab.add_script("lectern.staysOnArticles = true");
        tab.present_as(&Identity::default());
        tab.lay_out_for(&Viewport::default(), false);
        tab.page.send("Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
        tab.intercept(&["Document", "Image", "Font", "Media"]).await?;
        Ok(Self { tab, events, context, traces: Traces::default(), is_used: false, _chrome: chrome })
    }

    pub fn is_used(&self) -> bool {
        self.is_used
    }

    /// Clears all that a page of `origin` can store. Gives nothing back if any state could be left.
    pub async fn wiped(mut self, origin: &str) -> Option<Self> {
        // From here on the page can write nothing, not even as it unloads, and no late answer can set a cookie.
        self.context.gateway.disconnect();
        self.tab.page.send("Emulation.setScriptExecutionDisabled", json!({"value": true}));
        self.tab.page.send("Emulation.setVirtualTimePolicy", json!({"policy": "pause"}));
        self.is_alone().await.then_some(())?;
        self.leave_page().await?;

        let page = &self.tab.page;
        page.send("Emulation.setScriptExecutionDisabled", json!({"value": false}));
        // The blank page has the origin of the one that it replaced, but none of its scripts.
        let clear = "name = ''; sessionStorage.clear(); localStorage.clear(); [origin, Date.now()]";
        let (cleared, clock): (String, f64) = self.tab.evaluate(None, clear).await.ok()??;
        let skew = (clock / 1e3 - UNIX_EPOCH.elapsed().ok()?.as_secs_f64()).abs();
        (cleared == origin && skew < MOST_CLOCK_SKEW.as_secs_f64()).then_some(())?;
        let steps = [
            ("Storage.clearDataForOrigin", json!({"origin": origin, "storageTypes": "all"})),
            ("Network.clearBrowserCookies", json!({})),
            ("Network.clearBrowserCache", json!({})),
            // This is what empties the renderer's own cache.
            ("Network.setCacheDisabled", json!({"cacheDisabled": true})),
            ("Network.setCacheDisabled", json!({"cacheDisabled": false})),
            ("Page.resetNavigationHistory", json!({})),
        ];
        futures_util::future::try_join_all(steps.map(|(method, params)| page.call(method, params))).await.ok()?;
        self.is_alone().await.then_some(())?;

        while let Ok(event) = self.events.try_recv() {
            self.traces.note(&event.method, &event.params);
        }
        let Traces { origins, has_sent_password } = std::mem::take(&mut self.traces);
        self.is_used = true;
        (!has_sent_password && origins.iter().all(|it| it == origin)).then_some(self)
    }

    async fn leave_page(&mut self) -> Option<()> {
        let world = self.tab.world(&self.tab.main_frame).await.ok()?;
        let leave = "lectern.staysOnArticles = false; location.replace('about:blank')";
        self.tab.page.send("Runtime.evaluate", json!({"expression": leave, "contextId": world}));
        loop {
            let Event { method, params } = self.events.recv().await?;
            self.traces.note(&method, &params);
            if method == "Page.frameNavigated" && text(&params["frame"], "id") == self.tab.main_frame {
                return (text(&params["frame"], "url") == "about:blank").then_some(());
            }
        }
    }

    /// Whether the context has no worker or window beside the tab. They could outlive the page.
    async fn is_alone(&self) -> bool {
        let Ok(listed) = self.context.browser.call("Target.getTargets", json!({})).await else { return false };
        let targets = listed["targetInfos"].as_array().into_iter().flatten();
        targets.filter(|target| text(target, "browserContextId") == self.context.id).count() == 1
    }
}
