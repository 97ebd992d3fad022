//! The tab of a read, in a context of its own: how it is made ready, and how it is wiped for another read.

use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crate::browser::chrome::{ChromeContext, ChromePage, Supervisor};
use crate::browser::driver::{Navigation, PageSetup};
use crate::browser::error::{BrowserError, Result};
use crate::browser::tab::{Policy, Tab};
use crate::egress::Gateway;

const MAIN_SCRIPTS: [&str; 2] = [include_str!("scripts/frames.js"), include_str!("scripts/window.js")];
const CLOCK: &str = include_str!("scripts/clock.js");
const BLANK: &str = "about:blank";
/// Each read runs the tab's virtual clock on, and the next page's `performance.now()` starts there.
const MAX_CLOCK_SKEW: Duration = Duration::from_secs(60);

pub struct ReadTab {
    pub tab: Tab,
    pub page: Arc<ChromePage>,
    pub context: ChromeContext,
    /// Where the last read left the virtual clock; `None` in a new tab.
    clock: Option<SystemTime>,
}

impl ReadTab {
    pub async fn open(chrome: &Supervisor) -> Result<Self> {
        let gateway =
            Gateway::open(chrome.egress.clone()).await.map_err(|error| BrowserError::Protocol(error.to_string()))?;
        let context = chrome.context(&gateway.url()).await?;
        let (page, events) = context.new_unseen_page().await?;
        let tab = Tab::new(page.clone(), events, Arc::new(gateway));
        let setup = PageSetup {
            main_scripts: MAIN_SCRIPTS.into(),
            isolated_scripts: vec!["lectern.staysOnArticles = true;"],
            ..PageSetup::default()
        };
        // Most reads pause the same requests, and then need no round trip to say so.
        tab.start(setup, Policy { skips_media: true, ..Policy::default() }).await?;
        Ok(Self { tab, page, context, clock: None })
    }

    pub fn is_used(&self) -> bool {
        self.clock.is_some()
    }

    pub fn is_usable(&self) -> bool {
        !self.tab.page.is_lost() && self.tab.state.borrow().end.is_none() && (!self.is_used() || self.skew().is_some())
    }

    /// How far a used tab's clock is ahead. It stands still between reads, and a tab whose clock is behind is of no use.
    fn skew(&self) -> Option<Duration> {
        self.clock?.duration_since(SystemTime::now()).ok().filter(|skew| *skew < MAX_CLOCK_SKEW)
    }

    pub async fn set_clock_back(&self) -> Result<()> {
        let Some(skew) = self.skew() else { return Ok(()) };
        let (function, now) = (CLOCK.trim_end().trim_end_matches(';'), UNIX_EPOCH.elapsed().unwrap_or_default());
        self.page.add_temporary_script(format!("({function})({}, {})", skew.as_millis(), now.as_millis())).await
    }

    /// Clears all that a page of `origin` can store. Gives nothing back if any state could be left.
    pub async fn wiped(mut self, origin: &str) -> Option<Self> {
        // From here on no late answer can set a cookie.
        self.tab.refuse_all_requests();
        self.tab.gateway.disconnect();
        self.page.freeze();
        self.can_be_wiped(origin).await?;

        let clear = "name = ''; sessionStorage.clear(); localStorage.clear(); Date.now()";
        self.clock = Some(UNIX_EPOCH + Duration::from_millis(self.tab.measure(clear).await.ok()?));
        self.skew()?;
        self.tab.page.navigate(Navigation::To { url: BLANK, referer: None }).await.ok()?;
        self.tab.wait_for(|state| (state.navigation.url == BLANK && !state.navigation.is_loading).then_some(())).await;
        self.page.wipe(origin).await.ok()?;
        // An address can hold a secret too.
        let history = self.tab.page.history().await.ok()?;
        matches!(&history.entries[..], [only] if only.url == BLANK).then_some(())?;

        self.can_be_wiped(origin).await?;
        self.tab.update(|state| state.reset());
        Some(self)
    }

    /// A worker or another window could outlive the page, and a frame of another origin has storage of its own.
    async fn can_be_wiped(&self, origin: &str) -> Option<()> {
        let is_alone = self.context.target_count().await.ok()? == 1;
        self.tab.catch_up().await;
        let state = self.tab.state.borrow();
        let has_left_traces = state.has_sent_password || state.has_had_worker || state.is_unreliable;
        (is_alone && !has_left_traces && state.origins.iter().all(|it| it == origin)).then_some(())
    }
}
