//! Waits until a page has finished, or an action has had its effect, by watching it.
//!
//! This file is the loop: observe, ask [`rules`] for the next step, and carry it out. The facts that the
//! rules go by come from `tab/network.rs`, which tells polls from other requests, and `tab/scripts/probe.js`.

mod observation;
mod rules;
#[cfg(test)]
mod tests;
mod times;

use std::time::Duration;

use futures_util::future::join_all;
use serde::Serialize;
use tokio::time::{Instant, sleep, timeout};

use self::observation::{Observation, Probe, Work};
pub use self::rules::{Goal, Outcome};
use self::rules::{Step, Wait};
use self::times::{
    CLOCK_SLICE, LONGEST_CLOCK_RUN, PROBE_FAILURE_TIME, REQUEST_TIME, SHORTEST_PAUSE, TICK, WORKER_REPLY_TIME,
};
use super::driver::{Realm, VirtualClock};
use super::error::{BrowserError, Result};
use super::tab::{OpenRequest, Tab};

/// A page has no use for more at once. Their requests are still waited for.
const MAX_WORKERS_ASKED: usize = 32;

/// What `lectern.probe` is asked.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Question<'a> {
    selectors: &'a [String],
    needs_survey: bool,
    skips_survey: bool,
    waits_for_timers: bool,
}

pub struct Waiter<'a> {
    tab: &'a Tab,
    /// An action takes real time, so it has none.
    clock: Option<&'a dyn VirtualClock>,
    goal: Goal,
    /// How things stand, for a caller that runs out of time.
    pub outcome: Outcome,
}

impl<'a> Waiter<'a> {
    pub fn new(tab: &'a Tab, goal: Goal) -> Self {
        let clock = tab.page.virtual_clock().filter(|_| !matches!(goal, Goal::Action { .. }));
        Self { tab, clock, goal, outcome: Outcome::UNFINISHED }
    }

    /// Follows the tab through any navigation. `frame` is the one to watch, and each of the `selectors` must match.
    pub async fn settle(&mut self, frame: &str, selectors: &[String]) -> Result<()> {
        let (tab, mut frame) = (self.tab, frame);
        loop {
            let document =
                tab.wait_for(|state| (!state.navigation.is_under_way).then_some(state.navigation.documents)).await;
            let has_left =
                |state: &super::tab::State| state.navigation.is_under_way || state.navigation.documents != document;
            tokio::select! {
                settled = self.settle_document(frame, document, selectors) => if !has_left(&tab.state.borrow()) {
                    return settled;
                },
                () = tab.wait_for(|state| has_left(state).then_some(())) => {}
            }
            (self.outcome, frame) = (Outcome::UNFINISHED, tab.id());
        }
    }

    /// Judges a settled page again, now that exploring has changed it.
    pub async fn review(&mut self) -> Result<()> {
        let wait = Wait::begin(self.goal, 0, 0).0;
        let seen = observe(self.tab, self.tab.id(), &[], &wait, Instant::now()).await?;
        let is_unanswered = |request: &OpenRequest| !request.is_socket && request.age >= REQUEST_TIME;
        self.outcome.has_gap |= seen.requests.iter().any(is_unanswered);
        self.outcome = self.outcome.in_view_of(&seen);
        Ok(())
    }

    async fn settle_document(&mut self, mut frame: &str, document: usize, selectors: &[String]) -> Result<()> {
        let (tab, started) = (self.tab, Instant::now());
        let (mut wait, mut step) = Wait::begin(self.goal, document, tab.state.borrow().network.arrivals);
        let mut answered_at = started;
        while step != Step::Done {
            self.take(step).await?;
            match observe(tab, frame, selectors, &wait, started).await {
                Ok(observation) => {
                    (wait, step) = wait.next(&observation);
                    (self.outcome, answered_at) = (wait.outcome, Instant::now());
                }
                // A probe fails when its frame or document goes, a moment before we hear that it has.
                Err(BrowserError::Protocol(_) | BrowserError::Script(_))
                    if answered_at.elapsed() < PROBE_FAILURE_TIME =>
                {
                    (frame, step) = (tab.id(), Step::Pause(SHORTEST_PAUSE));
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    async fn take(&self, step: Step) -> Result<()> {
        match step {
            Step::Observe | Step::Done => {}
            Step::RunClock { milliseconds, past_requests: true } => {
                self.advance(milliseconds, true, LONGEST_CLOCK_RUN).await?;
            }
            Step::RunClock { milliseconds, past_requests: false } => {
                // While a request holds the clock, the page's timers still get the time that really passes.
                if !self.advance(milliseconds, false, TICK).await? {
                    self.advance(in_milliseconds(TICK), true, TICK).await?;
                }
            }
            Step::Pause(time) => {
                let arrivals = self.tab.state.borrow().network.arrivals;
                let arrival = self.tab.wait_for(|state| (state.network.arrivals > arrivals).then_some(()));
                self.in_real_time(async { Ok(timeout(time, arrival).await) }).await?.ok();
            }
        }
        Ok(())
    }

    /// Returns whether the clock got that far within `limit`.
    async fn advance(&self, milliseconds: f64, past_requests: bool, limit: Duration) -> Result<bool> {
        let Some(clock) = self.clock else {
            sleep(limit.min(Duration::from_secs_f64(milliseconds / 1e3))).await;
            return Ok(true);
        };
        let stops = self.tab.state.borrow().clock_stops;
        clock.advance(milliseconds, past_requests).await?;
        Ok(timeout(limit, self.tab.wait_for(|state| (state.clock_stops > stops).then_some(()))).await.is_ok())
    }

    /// Does work that needs frames, timers or messages, which come only while the page's clock moves.
    pub async fn in_real_time<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let keep_time = async {
            loop {
                sleep(CLOCK_SLICE).await;
                self.advance(in_milliseconds(CLOCK_SLICE), true, TICK).await?;
            }
        };
        tokio::select! {
            done = work => done,
            failed = keep_time, if self.clock.is_some() => failed,
        }
    }
}

fn in_milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

/// Workers are asked first, and the network last. So whatever one of them hands to the next is seen by that one.
async fn observe(tab: &Tab, frame: &str, selectors: &[String], wait: &Wait, started: Instant) -> Result<Observation> {
    let workers: Vec<String> = tab.state.borrow().network.workers().take(MAX_WORKERS_ASKED).cloned().collect();
    let ask = async |worker| {
        let reply = timeout(WORKER_REPLY_TIME, tab.evaluate::<Work>(Realm::Worker(worker), "lecternCountWork()")).await;
        reply.map_or(Work { pending: 1, done: 0 }, Result::unwrap_or_default)
    };
    let of_workers = join_all(workers.iter().map(|worker| ask(&**worker))).await;

    let needs_survey = !tab.state.borrow().network.open().is_empty() || !workers.is_empty();
    let (skips_survey, waits_for_timers) = (wait.skips_survey(), wait.waits_for_timers(started.elapsed()));
    let question = Question { selectors, needs_survey, skips_survey, waits_for_timers };
    let mut page: Probe =
        tab.evaluate(Realm::Isolated(frame), &format!("lectern.probe({})", serde_json::json!(question))).await?;
    for work in of_workers {
        (page.work.pending, page.work.done) =
            (page.work.pending.saturating_add(work.pending), page.work.done.wrapping_add(work.done));
    }

    tab.catch_up().await;
    let network = &tab.state.borrow().network;
    // A worker that has only just started has not been asked.
    page.work.pending += usize::from(network.workers().take(MAX_WORKERS_ASKED).count() > workers.len());
    let (has_failure, has_own_failure) = network.failures();
    let (requests, arrivals, has_workers) = (network.open(), network.arrivals, !workers.is_empty());
    let has_earlier_requests = network.has_earlier_requests();
    Ok(Observation {
        elapsed: started.elapsed(),
        page,
        requests,
        has_earlier_requests,
        arrivals,
        has_workers,
        has_failure,
        has_own_failure,
    })
}
