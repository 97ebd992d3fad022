//! One session's context, with its tabs.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::watch;
use url::Url;

use super::{Files, LiveError, Page, Setup, follow};
use crate::browser::BrowserError;
use crate::browser::cdp::text;
use crate::browser::chrome::Chrome;
use crate::browser::context::Context;
use crate::browser::tab::Tab;
use crate::egress::{Egress, EgressError};
use crate::limits::Seat;
use crate::sync::Locked;

pub const MAX_TABS: usize = 10;
const OPENING_TIME: Duration = Duration::from_secs(20);
const HOOKS: &str = include_str!("scripts/live-hooks.js");
const SCRIPTS: &str =
    concat!(include_str!("scripts/elements.js"), include_str!("scripts/actions.js"), include_str!("scripts/copy.js"));

pub struct Window {
    pub(super) context: Context,
    pub(super) egress: Arc<Egress>,
    pub(super) setup: Arc<Setup>,
    pub(super) pages: watch::Sender<Vec<Arc<Page>>>,
    /// Where local storage may have been written.
    pub(super) origins: Mutex<BTreeSet<String>>,
    /// While set, a page that we open is for [`storage`](super::storage), and no tab of the caller's.
    pub(super) wants_scratch_page: AtomicBool,
    /// Chrome's own is shared by every session, so nothing is ever pasted from it.
    pub(super) clipboard: Mutex<Option<String>>,
    current: Mutex<String>,
    chrome: Arc<Chrome>,
    _seat: Seat,
}

impl Window {
    pub(super) async fn open(
        chrome: Arc<Chrome>,
        egress: Arc<Egress>,
        setup: Arc<Setup>,
        seat: Seat,
    ) -> Result<Arc<Self>, LiveError> {
        let context = Context::create(&chrome, egress.clone()).await?;
        context.gateway.set_route(setup.route.clone());
        if setup.geolocation.is_some() {
            context.call("Browser.grantPermissions", json!({"permissions": ["geolocation"]})).await?;
        }
        let (pages, origins, wants_scratch_page, clipboard, current) = Default::default();
        Ok(Arc::new(Self {
            context,
            egress,
            setup,
            pages,
            origins,
            wants_scratch_page,
            clipboard,
            current,
            chrome,
            _seat: seat,
        }))
    }

    /// Chrome has died, and everything in this window with it.
    pub fn is_lost(&self) -> bool {
        self.context.browser.is_closed()
    }

    /// Lets a death that has only just happened come to light.
    pub async fn ping(&self) {
        self.context.browser.call("Browser.getVersion", json!({})).await.ok();
    }

    pub fn tabs(&self) -> Vec<Arc<Page>> {
        self.pages.borrow().iter().filter(|page| !page.is_scratch).cloned().collect()
    }

    /// The selected tab; if that has closed, the last one; with none, a new one.
    pub async fn current(&self) -> Result<Arc<Page>, LiveError> {
        let (tabs, current) = (self.tabs(), self.current.locked().clone());
        match tabs.iter().position(|page| page.id() == current).or(tabs.len().checked_sub(1)) {
            Some(index) => {
                let page = self.select(index)?;
                self.reopen_private(&page).await.map(|()| page)
            }
            None => self.new_tab().await,
        }
    }

    pub fn select(&self, index: usize) -> Result<Arc<Page>, LiveError> {
        let page = self.tabs().get(index).cloned().ok_or(LiveError::NoSuchTab(index))?;
        page.id().clone_into(&mut self.current.locked());
        Ok(page)
    }

    pub async fn new_tab(&self) -> Result<Arc<Page>, LiveError> {
        let page = self.open_tab().await?;
        page.id().clone_into(&mut self.current.locked());
        Ok(page)
    }

    /// A tab that does not become the current one, and that takes nothing from the cache.
    pub async fn side_tab(&self) -> Result<Arc<Page>, LiveError> {
        let page = self.open_tab().await?;
        page.state.send_modify(|state| state.is_unattended = true);
        page.tab.page.send("Network.setBypassServiceWorker", json!({"bypass": true}));
        page.tab.page.call("Network.setCacheDisabled", json!({"cacheDisabled": true})).await?;
        Ok(page)
    }

    async fn open_tab(&self) -> Result<Arc<Page>, LiveError> {
        if self.tabs().len() >= MAX_TABS {
            return Err(LiveError::TooManyTabs);
        }
        self.open_page().await
    }

    pub(super) async fn open_page(&self) -> Result<Arc<Page>, LiveError> {
        let (id, mut pages) = (self.context.open_page().await?, self.pages.subscribe());
        let find = |pages: &Vec<Arc<Page>>| pages.iter().find(|page| page.id() == id).cloned();
        let adopted = tokio::time::timeout(OPENING_TIME, pages.wait_for(|pages| find(pages).is_some())).await;
        let page = adopted.ok().and_then(|pages| find(&*pages.ok()?)).ok_or(BrowserError::Lost)?;
        page.guarded(page.tab.world(page.id())).await?;
        Ok(page)
    }

    pub fn close_tab(&self, id: &str) {
        self.context.browser.send("Target.closeTarget", json!({"targetId": id}));
        self.pages.send_modify(|pages| pages.retain(|page| page.id() != id));
    }

    /// Sets up a page that is waiting for us, and lets it run.
    pub(super) fn adopt(self: &Arc<Self>, attached: &Value) {
        let (target, setup) = (&attached["targetInfo"], &self.setup);
        let is_pop_up = target["openerId"].is_string();
        let is_scratch = !is_pop_up && self.wants_scratch_page.load(Ordering::SeqCst);
        if !is_scratch && self.tabs().len() >= MAX_TABS {
            return self.close_tab(text(target, "targetId"));
        }
        let (tab, events) = Tab::attach(&self.chrome, text(target, "targetId"), attached, true);
        tab.add_script(SCRIPTS);
        tab.add_hooks(HOOKS);
        tab.present_as(&setup.identity);
        tab.resize(&setup.viewport);
        let mut patterns = vec![json!({"resourceType": "Document"}), json!({"urlPattern": Files::url("*")})];
        let origins = setup
            .headers
            .iter()
            .map(|(origin, _)| origin.clone())
            .chain(setup.credentials.iter().map(|it| it.origin.origin()));
        patterns.extend(origins.map(|origin| json!({"urlPattern": format!("{}/*", origin.ascii_serialization())})));
        let commands = [
            ("Fetch.enable", Some(json!({"patterns": patterns, "handleAuthRequests": true}))),
            ("Runtime.enable", Some(json!({}))),
            ("Log.enable", Some(json!({}))),
            ("Page.setInterceptFileChooserDialog", Some(json!({"enabled": true}))),
            ("Emulation.setFocusEmulationEnabled", Some(json!({"enabled": true}))),
            ("Emulation.setTimezoneOverride", setup.timezone.as_ref().map(|zone| json!({"timezoneId": zone}))),
            ("Emulation.setGeolocationOverride", setup.geolocation.as_ref().map(|place| json!(place))),
            ("Network.setBypassServiceWorker", is_scratch.then(|| json!({"bypass": true}))),
        ];
        commands
            .into_iter()
            .filter_map(|(method, params)| Some((method, params?)))
            .for_each(|(method, params)| tab.page.send(method, params));
        let page = Arc::new(Page::new(tab, Arc::downgrade(self), is_scratch));
        tokio::spawn(follow::run(page.clone(), events));
        self.pages.send_modify(|pages| pages.push(page));
    }

    /// Goes to an address that the caller names, which may be private even after a public page.
    pub async fn navigate(&self, page: &Page, url: &Url) -> Result<(), LiveError> {
        if url.host_str().is_some_and(|host| host != Files::HOST) {
            match self.context.gateway.admit_page(url).await {
                Err(EgressError::PrivateFromPublic(_))
                    if self.tabs().iter().any(|tab| tab.id() != page.id() && tab.state.borrow().has_been_public) =>
                {
                    return Err(LiveError::PublicTabOpen);
                }
                Err(EgressError::PrivateFromPublic(_)) => {
                    if page.state.borrow().has_been_public {
                        page.go_to("about:blank").await?;
                        page.state.send_modify(|state| state.has_been_public = false);
                    }
                    self.reopen_private(page).await?;
                }
                admitted => drop(admitted?),
            }
        }
        page.go_to(url.as_str()).await
    }

    /// Lets `--allow-private` apply again once no public page is left. Their workers must not outlive them.
    async fn reopen_private(&self, page: &Page) -> Result<(), LiveError> {
        if self.context.gateway.route().public_only && !self.tabs().iter().any(|tab| tab.state.borrow().has_been_public)
        {
            for method in ["ServiceWorker.enable", "ServiceWorker.stopAllWorkers"] {
                page.tab.page.call(method, json!({})).await?;
            }
            self.context.gateway.set_route(self.setup.route.clone());
        }
        Ok(())
    }
}
