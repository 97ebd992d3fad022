//! Waiting on a tab: for a call to be answered, and for what an action has set off.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tokio::time::{Instant, sleep, timeout};

use super::page::State;
use super::{LiveError, Page};
use crate::browser::BrowserError;
use crate::browser::activity::Need;
use crate::browser::settle::Look;

const CALL_TIME: Duration = Duration::from_secs(30);
/// After this a page is reported as it stands.
const SETTLE_TIME: Duration = Duration::from_secs(10);
/// The longest wait for short timers, which may set each other off for ever.
const TIMER_TIME: Duration = Duration::from_millis(1_500);
/// The same for a long timer, on a page that shows no result yet.
const LATE_TIMER_TIME: Duration = Duration::from_millis(3_200);
const IMAGE_TIME: Duration = Duration::from_secs(5);
const TICK: Duration = Duration::from_millis(50);

/// What `lectern.rest` sees.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Rest {
    handed_off: Option<String>,
    is_busy: bool,
    has_late_timer: bool,
    has_changed: bool,
    is_parsing: bool,
    is_loaded: bool,
}

impl Page {
    /// Runs `work` unless a dialog, a crash or a script that never yields keeps the page from answering.
    pub(super) async fn guarded<T, E: Into<LiveError>>(
        &self,
        work: impl Future<Output = Result<T, E>>,
    ) -> Result<T, LiveError> {
        let mut states = self.state.subscribe();
        let blocked = async {
            let state = states.wait_for(|state| state.dialog.is_some() || state.has_crashed || state.is_closed).await;
            match state.as_deref() {
                Ok(State { dialog: Some(dialog), .. }) => LiveError::DialogOpen(dialog.clone()),
                Ok(State { has_crashed: true, .. }) => BrowserError::Crashed.into(),
                _ if self.tab.page.is_closed() => BrowserError::Lost.into(),
                _ => LiveError::Closed,
            }
        };
        tokio::select! {
            biased;
            error = blocked => Err(error),
            done = work => done.map_err(Into::into),
            () = sleep(CALL_TIME) => Err(self.unstick().await),
        }
    }

    async fn unstick(&self) -> LiveError {
        self.tab.page.send("Page.stopLoading", json!({}));
        let was_answering = timeout(CALL_TIME / 10, self.tab.interrupt()).await.unwrap_or(false);
        self.tab.page.send("Emulation.setScriptExecutionDisabled", json!({"value": false}));
        if was_answering { BrowserError::TimedOut.into() } else { LiveError::Unresponsive }
    }

    /// Does `work`, which returns the frame that it acted in, then waits for what it set off.
    /// A dialog, or the tab closing itself, is a result and no failure.
    pub(super) async fn act(&self, work: impl Future<Output = Result<String, LiveError>>) -> Result<(), LiveError> {
        self.guarded(std::future::ready(Ok::<_, LiveError>(()))).await?;
        let (document, pop_ups, tabs) =
            (self.state.borrow().activity.documents, self.state.borrow().pop_ups, self.tabs().len());
        self.state.send_modify(|state| state.activity.begin_action());
        let acting = async {
            let frame = work.await?;
            self.settle(&frame, document).await;
            if self.state.borrow().pop_ups > pop_ups {
                self.await_pop_up(tabs).await;
            }
            Ok::<_, LiveError>(())
        };
        match self.guarded(acting).await {
            Err(LiveError::DialogOpen(_) | LiveError::Closed) => Ok(()),
            outcome => outcome,
        }
    }

    fn tabs(&self) -> Vec<Arc<Self>> {
        self.window.upgrade().map(|window| window.tabs()).unwrap_or_default()
    }

    /// Until the new tab has an address to report.
    async fn await_pop_up(&self, tabs_before: usize) {
        let started = Instant::now();
        let has_moved = |page: &Self| page.state.borrow().activity.moves > 0 || page.state.borrow().dialog.is_some();
        while !self.tabs().get(tabs_before).is_some_and(|page| has_moved(page)) && started.elapsed() < TIMER_TIME {
            sleep(TICK / 5).await;
        }
    }

    /// Waits until the tab is at rest, as after a navigation.
    pub async fn rest(&self) -> Result<(), LiveError> {
        self.guarded(async {
            self.settle(self.id(), 0).await;
            Ok::<_, LiveError>(())
        })
        .await
    }

    async fn settle(&self, frame: &str, document_before: usize) {
        let (mut states, mut started) = (self.state.subscribe(), Instant::now());
        let (mut frame, mut arrivals, mut last_arrival) = (frame, self.state.borrow().activity.arrivals, started);
        loop {
            if states.borrow().activity.is_navigating {
                states.wait_for(|state| !state.activity.is_navigating).await.ok();
                started = started.max(Instant::now() - SETTLE_TIME / 2);
            }
            let is_new_page = states.borrow().activity.documents != document_before;
            let waits_for_timers = !is_new_page && last_arrival.elapsed() < TIMER_TIME;
            let rest = self.run_in::<Rest>(frame, &format!("lectern.rest({waits_for_timers})")).await;
            let is_reachable = rest.is_ok();
            let rest = rest.unwrap_or(Rest { is_parsing: true, ..Rest::default() });
            if rest.handed_off.is_some() {
                self.state.send_modify(|state| state.handed_off.clone_from(&rest.handed_off));
            }
            let may_need = rest.has_late_timer || states.borrow().activity.is_expecting(Need::Waiting);
            // Looking lays the page out, which is wasted on one that is half parsed.
            let look = if may_need && !rest.is_parsing {
                self.run_in::<Look>(frame, "lectern.look([], true)").await.ok()
            } else {
                None
            };
            let need = look.map_or(Need::Live, |look| look.need());

            let is_loading = {
                let activity = &states.borrow_and_update().activity;
                if std::mem::replace(&mut arrivals, activity.arrivals) < activity.arrivals {
                    last_arrival = Instant::now();
                    // What came may not have been put on the page yet.
                    if started.elapsed() < SETTLE_TIME {
                        continue;
                    }
                }
                rest.is_parsing || activity.is_navigating || activity.is_expecting(need)
            };
            let shows_nothing = need == Need::Waiting || !(is_new_page || rest.has_changed);
            let awaits_timer = rest.has_late_timer && shows_nothing && last_arrival.elapsed() < LATE_TIMER_TIME;
            if !(is_loading || awaits_timer || rest.is_busy) || started.elapsed() > SETTLE_TIME {
                return self.state.send_modify(|state| state.is_unsettled = is_loading);
            }
            frame = if is_reachable { frame } else { self.id() };
            if !rest.is_busy {
                let has_news = |state: &State| state.activity.arrivals > arrivals;
                timeout(if rest.is_parsing { TICK / 10 } else { TICK }, async {
                    states.wait_for(has_news).await.is_ok()
                })
                .await
                .ok();
            }
        }
    }

    /// Waits for the timers that loading set, since an error often comes from one.
    pub async fn run_out_timers(&self) -> Result<(), LiveError> {
        self.act(async { Ok(self.id().to_owned()) }).await
    }

    pub async fn await_images(&self) -> Result<(), LiveError> {
        let started = Instant::now();
        while !self.guarded(self.run_in::<Rest>(self.id(), "lectern.rest(false)")).await?.is_loaded
            && started.elapsed() < IMAGE_TIME
        {
            sleep(TICK / 2).await;
        }
        Ok(())
    }
}
