//! The tab of a read, in a context of its own: how it is made ready, and how it is wiped for another read.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use futures_util::future::try_join_all;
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

const FRAMES: &str = include_str!("scripts/frames.js");
const CLOCK: &str = include_str!("scripts/clock.js");
/// Each read runs the tab's virtual clock on, and `CLOCK` cannot hide that from a worker or from `Intl`.
const MOST_LEAD: Duration = Duration::from_secs(60);

pub struct Stage {
    pub tab: Tab,
    pub events: mpsc::Receiver<Event>,
    pub context: Context,
    pub traces: Traces,
    /// Where the last read left the virtual clock; `None` in a new tab.
    clock: Option<SystemTime>,
    /// The id of the script that hides the clock's lead.
    clock_script: Option<Value>,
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
    /// We do not see what a worker sends.
    has_had_worker: bool,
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
                self.has_had_worker |= event["loaderId"] == "";
            }
            _ => {}
        }
    }

    fn allow_reuse(&self, origin: &str) -> bool {
        !self.has_sent_password && !self.has_had_worker && self.origins.iter().all(|it| it == origin)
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
        tab.add_hooks(FRAMES);
        tab.present_as(&Identity::default());
        tab.lay_out_for(&Viewport::default(), false);
        tab.page.send("Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
        tab.intercept(&["Document", "Image", "Font", "Media"]).await?;
        Ok(Self { tab, events, context, traces: Traces::default(), clock: None, clock_script: None, _chrome: chrome })
    }

    pub fn is_used(&self) -> bool {
        self.clock.is_some()
    }

    /// How far a used tab's clock is ahead. It stands still between reads, and a tab whose clock is behind is of no use.
    pub fn lead(&self) -> Option<Duration> {
        self.clock?.duration_since(SystemTime::now()).ok().filter(|lead| *lead < MOST_LEAD)
    }

    pub async fn set_clock_back(&mut self) -> Result<(), BrowserError> {
        if let Some(lead) = self.lead() {
            let (function, now) = (CLOCK.trim_end().trim_end_matches(';'), UNIX_EPOCH.elapsed().unwrap_or_default());
            let script = json!({"source": format!("({function})({}, {})", lead.as_millis(), now.as_millis())});
            self.clock_script = Some(self.tab.page.call("Page.addScriptToEvaluateOnNewDocument", script).await?);
        }
        Ok(())
    }

    /// Clears all that a page of `origin` can store. Gives nothing back if any state could be left.
    pub async fn wiped(mut self, origin: &str) -> Option<Self> {
        // From here on the page can write nothing, not even as it unloads, and no late answer can set a cookie.
        self.context.gateway.disconnect();
        self.tab.page.send("Emulation.setScriptExecutionDisabled", json!({"value": true}));
        self.tab.page.send("Emulation.setVirtualTimePolicy", json!({"policy": "pause"}));
        (self.traces.allow_reuse(origin) && self.is_alone().await).then_some(())?;

        let world = self.tab.world(&self.tab.main_frame).await.ok()?;
        let clear = "name = ''; sessionStorage.clear(); localStorage.clear(); Date.now()";
        self.clock = Some(UNIX_EPOCH + Duration::from_millis(self.tab.evaluate(Some(&world), clear).await.ok()??));
        self.lead()?;
        if let Some(id) = self.clock_script.take() {
            self.tab.page.send("Page.removeScriptToEvaluateOnNewDocument", id);
        }
        self.leave_page().await?;

        let steps = [
            ("Storage.clearDataForOrigin", json!({"origin": origin, "storageTypes": "all"})),
            ("Network.clearBrowserCookies", json!({})),
            ("Network.clearBrowserCache", json!({})),
            // Turning the cache off empties the renderer's own as well.
            ("Network.setCacheDisabled", json!({"cacheDisabled": true})),
            ("Network.setCacheDisabled", json!({"cacheDisabled": false})),
            ("Emulation.setScriptExecutionDisabled", json!({"value": false})),
        ];
        try_join_all(steps.map(|(method, params)| self.tab.page.call(method, params))).await.ok()?;
        self.is_alone().await.then_some(())?;
        while let Ok(event) = self.events.try_recv() {
            self.traces.note(&event.method, &event.params);
        }
        std::mem::take(&mut self.traces).allow_reuse(origin).then_some(self)
    }

    /// Leaves a blank page as the whole history: an address can hold a secret too.
    async fn leave_page(&mut self) -> Option<()> {
        let page = &self.tab.page;
        page.send("Page.navigate", json!({"url": "about:blank"}));
        let mut has_left = false;
        loop {
            let Event { method, params } = self.events.recv().await?;
            self.traces.note(&method, &params);
            has_left |= method == "Page.frameNavigated" && text(&params["frame"], "id") == self.tab.main_frame;
            if has_left && method == "Page.frameStoppedLoading" {
                break;
            }
        }
        page.call("Page.resetNavigationHistory", json!({})).await.ok()?;
        let history = page.call("Page.getNavigationHistory", json!({})).await.ok()?;
        matches!(&history["entries"].as_array()?[..], [only] if only["url"] == "about:blank").then_some(())
    }

    /// Whether the context has no worker or window beside the tab. They could outlive the page.
    async fn is_alone(&self) -> bool {
        let Ok(listed) = self.context.browser.call("Target.getTargets", json!({})).await else { return false };
        let targets = listed["targetInfos"].as_array().into_iter().flatten();
        targets.filter(|target| text(target, "browserContextId") == self.context.id).count() == 1
    }
}
