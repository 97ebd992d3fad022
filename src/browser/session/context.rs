//! One session's context, with its tabs.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use serde::de::IgnoredAny;
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;
use url::Url;

use super::error::SessionError;
use super::setup::SessionSetup;
use super::tab::{SessionTab, Shared};
use crate::browser::driver::{Browser, Context, NewPage, PageSetup};
use crate::browser::error::BrowserError;
use crate::browser::tab::{Files, Policy, Tab};
use crate::egress::{Egress, EgressError, Gateway};
use crate::limits::SessionSlot;
use crate::sync::Locked;

const MAX_TABS: usize = 10;
const MAX_ORIGINS: usize = 200;
const OPENING_TIME: Duration = Duration::from_secs(20);

pub struct SessionContext {
    pub(super) driver: Box<dyn Context>,
    pub(super) setup: Arc<SessionSetup>,
    gateway: Arc<Gateway>,
    shared: Arc<Shared>,
    /// The id of the selected tab.
    current: Mutex<String>,
    /// Where tabs that are now closed may have written to local storage.
    past_origins: Mutex<BTreeSet<String>>,
    _pop_ups: AbortOnDropHandle<()>,
    _slot: SessionSlot,
}

impl SessionContext {
    pub(super) async fn open(
        browser: &dyn Browser,
        egress: Arc<Egress>,
        setup: Arc<SessionSetup>,
        slot: SessionSlot,
    ) -> Result<Arc<Self>, SessionError> {
        let gateway = Gateway::open(egress).await.map_err(|error| BrowserError::Protocol(error.to_string()))?;
        gateway.set_route(setup.route.clone());
        let (driver, pop_ups) = browser.new_context(&gateway.url()).await?;
        if setup.geolocation.is_some() {
            driver.allow_geolocation().await?;
        }
        let (shared, current, past_origins) = Default::default();
        Ok(Arc::new_cyclic(|context| Self {
            driver,
            setup,
            gateway: Arc::new(gateway),
            shared,
            current,
            past_origins,
            _pop_ups: AbortOnDropHandle::new(tokio::spawn(adopt_pop_ups(pop_ups, context.clone()))),
            _slot: slot,
        }))
    }

    /// The browser has died, and everything in this context with it.
    pub fn is_lost(&self) -> bool {
        self.driver.is_lost()
    }

    pub async fn ping(&self) {
        self.driver.ping().await;
    }

    pub fn tabs(&self) -> Vec<Arc<SessionTab>> {
        let closed: Vec<_> = self.shared.tabs.borrow().iter().filter(|tab| tab.is_closed()).cloned().collect();
        closed.iter().for_each(|tab| self.close_tab(tab));
        self.shared.tabs.borrow().clone()
    }

    /// The selected tab; if that has closed, the last one; with none, a new one.
    pub async fn current(&self) -> Result<Arc<SessionTab>, SessionError> {
        let (tabs, current) = (self.tabs(), self.current.locked().clone());
        match tabs.iter().position(|tab| tab.id() == current).or(tabs.len().checked_sub(1)) {
            Some(index) => {
                let tab = self.select(index)?;
                self.reopen_private(&tab).await.map(|()| tab)
            }
            None => self.new_tab().await,
        }
    }

    pub fn select(&self, index: usize) -> Result<Arc<SessionTab>, SessionError> {
        let tab = self.tabs().get(index).cloned().ok_or(SessionError::NoSuchTab(index))?;
        tab.id().clone_into(&mut self.current.locked());
        Ok(tab)
    }

    pub async fn new_tab(&self) -> Result<Arc<SessionTab>, SessionError> {
        let tab = self.open_tab(self.setup.of_page(), self.setup.policy()).await?;
        tab.id().clone_into(&mut self.current.locked());
        Ok(tab)
    }

    /// A tab that does not become the current one, takes nothing from a cache, and has nobody to answer a dialog.
    pub async fn side_tab(&self) -> Result<Arc<SessionTab>, SessionError> {
        let setup = PageSetup { bypasses_caches: true, ..self.setup.of_page() };
        self.open_tab(setup, Policy { holds_dialogs: false, ..self.setup.policy() }).await
    }

    /// A tab that the caller never sees, in which every address is an empty page.
    pub(super) async fn offline_tab(&self) -> Result<SessionTab, SessionError> {
        let setup = PageSetup { bypasses_caches: true, ..self.setup.of_page() };
        self.start(self.new_page().await?, setup, Policy { is_offline: true, ..Policy::default() }).await
    }

    async fn open_tab(&self, setup: PageSetup, policy: Policy) -> Result<Arc<SessionTab>, SessionError> {
        if self.tabs().len() >= MAX_TABS {
            return Err(SessionError::TooManyTabs(MAX_TABS));
        }
        let tab = self.add(self.start(self.new_page().await?, setup, policy).await?);
        tab.measure::<IgnoredAny>("0").await.map(|_| tab)
    }

    async fn new_page(&self) -> Result<NewPage, BrowserError> {
        timeout(OPENING_TIME, self.driver.new_page()).await.map_err(|_| BrowserError::Lost)?
    }

    async fn start(&self, new: NewPage, setup: PageSetup, policy: Policy) -> Result<SessionTab, SessionError> {
        let tab = SessionTab::new(Tab::new(new.page, new.events, self.gateway.clone()), Arc::downgrade(&self.shared));
        timeout(OPENING_TIME, tab.tab.start(setup, policy)).await.map_err(|_| BrowserError::Lost)??;
        Ok(tab)
    }

    fn add(&self, tab: SessionTab) -> Arc<SessionTab> {
        let tab = Arc::new(tab);
        self.shared.tabs.send_modify(|tabs| tabs.push(tab.clone()));
        tab
    }

    pub fn close_tab(&self, tab: &SessionTab) {
        tab.tab.page.close();
        let mut origins = self.past_origins.locked();
        let room = MAX_ORIGINS.saturating_sub(origins.len());
        origins.extend(tab.tab.state.borrow().origins.iter().take(room).cloned());
        self.shared.tabs.send_modify(|tabs| tabs.retain(|other| other.id() != tab.id()));
    }

    /// Every origin that may have local storage.
    pub(super) fn origins(&self) -> BTreeSet<String> {
        let of_tabs: Vec<_> = self.tabs().iter().flat_map(|tab| tab.tab.state.borrow().origins.clone()).collect();
        let given = self.setup.state.origins.iter().map(|state| state.origin.trim_end_matches('/').to_owned());
        given.chain(of_tabs).chain(self.past_origins.locked().clone()).collect()
    }

    /// Goes to an address that the caller names, which may be private even after a public page.
    pub async fn navigate(&self, tab: &SessionTab, url: &Url) -> Result<(), SessionError> {
        if url.has_host() && !Files::holds(url) {
            match self.gateway.admit_page(url).await {
                Err(EgressError::PrivateFromPublic(_))
                    if self.tabs().iter().any(|it| it.id() != tab.id() && it.has_been_public()) =>
                {
                    return Err(SessionError::PublicTabOpen);
                }
                Err(EgressError::PrivateFromPublic(_)) => {
                    if tab.has_been_public() {
                        tab.go_to("about:blank").await?;
                        tab.tab.update(|state| state.has_been_public = false);
                    }
                    self.reopen_private(tab).await?;
                }
                admitted => drop(admitted?),
            }
        }
        tab.go_to(url.as_str()).await
    }

    /// Lets `--allow-private` apply again once no public page is left. Their workers must not outlive them.
    async fn reopen_private(&self, tab: &SessionTab) -> Result<(), SessionError> {
        if self.gateway.route().public_only && !self.tabs().iter().any(|tab| tab.has_been_public()) {
            tab.tab.page.stop_service_workers().await?;
            self.gateway.set_route(self.setup.route.clone());
        }
        Ok(())
    }
}

async fn adopt_pop_ups(mut pop_ups: BoxStream<'static, NewPage>, context: Weak<SessionContext>) {
    while let Some(new) = pop_ups.next().await {
        let Some(context) = context.upgrade().filter(|context| context.tabs().len() < MAX_TABS) else {
            new.page.close();
            continue;
        };
        if let Ok(tab) = context.start(new, context.setup.of_page(), context.setup.policy()).await {
            context.add(tab);
        }
    }
}
