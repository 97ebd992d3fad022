//! Waits until a page has finished, by watching it.
//!
//! The page runs on a virtual clock that jumps to its next timer whenever the network is idle, so five seconds of
//! timers take milliseconds. That clock stands still while a request is open and races past sockets, so in both cases
//! we move it along with real time instead.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::{Instant, timeout};

use super::BrowserError;
use super::activity::{Activity, Need};
use super::render::Wishes;
use super::tab::Tab;

/// How far a page's clock is run, in milliseconds.
const HORIZON: f64 = 5_000.0;
/// The same for a page that is still empty or loading, with nothing on the network.
const WAITING_HORIZON: f64 = 20_000.0;
/// What is run after something new has arrived.
const AFTERMATH: f64 = 1_000.0;
/// The same after a scroll, which sets off figures that count up.
const AFTER_SCROLL: f64 = 3_500.0;
/// A short first run shows whether the page opens a socket.
const FIRST_RUN: f64 = 50.0;
/// The longest that we go without looking at a page that is busy.
const TICK: Duration = Duration::from_millis(100);
/// A page that has content and has stopped growing is done after this long, whatever its adverts still load.
const IDLE_LIMIT: Duration = Duration::from_secs(5);
/// Real time for workers and storage, which neither the clock nor the network shows, to fill a waiting page.
const UNSEEN_WORK: Duration = Duration::from_secs(2);
const MAX_SCROLL_LOADS: usize = 10;
/// Fewer characters than this are a shell, not content.
const THIN: usize = 150;

/// What `observe.js` sees.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Look {
    clock: f64,
    is_parsing: bool,
    characters: usize,
    says_loading: bool,
    has_vacancy: bool,
    lacks_selector: bool,
    has_unseen_work: bool,
    will_refresh: bool,
    wants_frames: bool,
    is_ticking: bool,
}

impl Look {
    fn is_unfinished(&self) -> bool {
        self.is_parsing || self.says_loading || self.characters == 0
    }

    pub fn need(&self) -> Need {
        match self {
            _ if self.is_unfinished() || (self.has_vacancy && self.characters < THIN) => Need::Waiting,
            _ if self.has_vacancy => Need::Vacant,
            _ if self.is_ticking => Need::Live,
            _ if self.characters < THIN => Need::Thin,
            _ => Need::Still,
        }
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Settled {
    /// The page was still waiting for content.
    pub is_partial: bool,
    pub lacks_selector: bool,
    /// Scrolling would load still more.
    pub is_endless: bool,
    /// We stopped waiting for a request that could be for content.
    pub has_gap: bool,
    pub has_unread_frames: bool,
}

pub struct Settler<'a> {
    tab: &'a Tab,
    wishes: &'a Wishes,
    activity: watch::Receiver<Activity>,
    /// How things stand, for a caller that runs out of time.
    pub state: Settled,
}

impl<'a> Settler<'a> {
    pub fn new(tab: &'a Tab, wishes: &'a Wishes, activity: watch::Receiver<Activity>) -> Self {
        Self { tab, wishes, activity, state: Settled { is_partial: true, ..Settled::default() } }
    }

    /// With `selectors`, also waits until each matches something.
    pub async fn settle(&mut self, selectors: &[String]) -> Result<(), BrowserError> {
        loop {
            let shown = self.activity.wait_for(|it| it.documents > 0 && !it.is_navigating).await.map(|it| it.documents);
            let document = shown.map_err(|_| BrowserError::Lost)?;
            let mut activity = self.activity.clone();
            let has_left = |it: &Activity| it.is_navigating || it.documents != document;
            let outcome = tokio::select! {
                outcome = self.settle_document(selectors) => outcome,
                _ = async { activity.wait_for(has_left).await.is_ok() } => Ok(()),
            };
            if outcome.is_err() {
                // Commands fail when their document goes, a moment before we hear that it has.
                timeout(TICK, async { activity.wait_for(has_left).await.is_ok() }).await.ok();
            }
            if !has_left(&activity.borrow()) {
                return outcome;
            }
            self.state.is_partial = true;
        }
    }

    async fn settle_document(&mut self, selectors: &[String]) -> Result<(), BrowserError> {
        let world = self.tab.world(&self.tab.main_frame).await?;
        let (mut look, mut owed) = (Look { is_parsing: true, ..Look::default() }, FIRST_RUN);
        let (mut horizon, mut last_growth, mut arrivals) = (None, Instant::now(), 0);
        let (mut scroll_loads, mut size_at_scroll) = (0, None);
        loop {
            self.run_clock(owed, self.need(&look)).await?;
            let has_arrived = std::mem::replace(&mut arrivals, self.activity.borrow().arrivals) < arrivals;
            let question = format!("lectern.look({}, {has_arrived})", json!(selectors));
            let before =
                std::mem::replace(&mut look, self.tab.evaluate(Some(&world), &question).await?.unwrap_or_default());
            let horizon = horizon.get_or_insert(look.clock + HORIZON);
            if before.is_parsing || (has_arrived && look.characters > before.characters) {
                (*horizon, last_growth) = (horizon.max(look.clock + AFTERMATH), Instant::now());
            }

            // What has only just come has not had its turn to change the page.
            if has_arrived || self.activity.borrow().arrivals > arrivals {
                *horizon = horizon.max(look.clock + AFTERMATH / 4.0);
            }

            let need = self.need(&look);
            let is_expecting = self.activity.borrow().is_expecting(need);
            self.state.lacks_selector = look.lacks_selector;
            let is_growing = look.characters > before.characters || last_growth.elapsed() < 5 * TICK;
            self.state.is_partial = look.is_parsing || is_growing || (is_expecting && need > Need::Still);
            if look.will_refresh || (look.is_unfinished() && !is_expecting) {
                *horizon = horizon.max(WAITING_HORIZON);
            }
            owed = *horizon - look.clock;
            let may_stop = last_growth.elapsed() > IDLE_LIMIT && need < Need::Thin;
            if (owed >= 1.0 || is_expecting) && !may_stop {
                continue;
            }
            let may_be_working = look.characters == 0 || (look.has_unseen_work && need == Need::Waiting);
            if look.is_parsing || look.lacks_selector || (may_be_working && last_growth.elapsed() < UNSEEN_WORK) {
                tokio::time::sleep(TICK / 4).await;
                owed = AFTERMATH / 4.0;
                continue;
            }

            // Scrolling goes on for as long as it brings more.
            let has_grown = size_at_scroll.is_none_or(|size| look.characters > size + THIN / 4);
            self.state.is_endless = has_grown && scroll_loads > MAX_SCROLL_LOADS;
            if look.wants_frames && has_grown && !self.state.is_endless {
                (scroll_loads, size_at_scroll) = (scroll_loads + 1, Some(look.characters));
                self.scroll(&world).await?;
                (*horizon, owed, last_growth) = (look.clock + AFTER_SCROLL, AFTER_SCROLL, Instant::now());
                continue;
            }
            self.state.has_gap = need > Need::Live && self.activity.borrow().has_unanswered();
            self.state.is_partial =
                (look.says_loading && !self.activity.borrow().is_quiet()) || (self.state.has_gap && look.has_vacancy);
            return Ok(());
        }
    }

    fn need(&self, look: &Look) -> Need {
        if self.wishes.waits_for_network { Need::Waiting } else { look.need() }
    }

    /// Moves the page's clock on by up to `owed` milliseconds, and returns within about a tick.
    async fn run_clock(&mut self, owed: f64, need: Need) -> Result<(), BrowserError> {
        let real_time = TICK.as_secs_f64() * 1_000.0;
        let (is_expecting, has_socket, is_quiet) = {
            let activity = self.activity.borrow();
            (activity.is_expecting(need), activity.has_socket(), activity.is_quiet())
        };
        if !is_expecting && !is_quiet {
            // What is still open is a long poll or an idle socket, and must not hold up the timers.
            return self.grant("advance", owed.max(1.0), 10 * TICK).await.map(drop);
        }
        if has_socket || owed < 1.0 && is_expecting {
            tokio::time::sleep(TICK / 2).await;
            return self.grant("advance", real_time / 2.0, TICK).await.map(drop);
        }
        if !self.grant("pauseIfNetworkFetchesPending", owed.max(1.0), TICK).await? {
            self.grant("advance", real_time, TICK).await?;
        }
        Ok(())
    }

    /// Returns whether the clock used up its `budget` within `patience`.
    async fn grant(&mut self, policy: &str, budget: f64, patience: Duration) -> Result<bool, BrowserError> {
        let stops = self.activity.borrow().clock_stops;
        let grant = json!({"policy": policy, "budget": budget, "maxVirtualTimeTaskStarvationCount": 1_000});
        self.tab.page.call("Emulation.setVirtualTimePolicy", grant).await?;
        Ok(timeout(patience, self.activity.wait_for(|it| it.clock_stops > stops)).await.is_ok())
    }

    async fn scroll(&mut self, world: &Value) -> Result<(), BrowserError> {
        let scrolling = timeout(20 * TICK, self.tab.evaluate::<Value>(Some(world), "lectern.scroll()"));
        self.while_clock_runs(async { scrolling.await.unwrap_or(Ok(None)) }).await.map(drop)
    }

    /// For work that needs frames or timers: they come only while the page's clock moves.
    pub async fn while_clock_runs<T>(
        &mut self,
        work: impl Future<Output = Result<T, BrowserError>>,
    ) -> Result<T, BrowserError> {
        let keep_time = async {
            loop {
                tokio::time::sleep(Duration::from_millis(4)).await;
                self.grant("advance", 16.0, TICK).await?;
            }
        };
        tokio::select! {
            done = work => done,
            failed = keep_time => failed,
        }
    }
}
