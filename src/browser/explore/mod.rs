//! Explores a settled page as a careful person would: scrolls it, opens what is closed, and turns its pages.
//!
//! The work is done in the page, by `scripts/explore.js`, which comes back here whenever it must wait. It leaves edits
//! for the snapshot, and marks each place where it knows that content is missing.

use std::sync::LazyLock;
use std::time::Duration;

use futures_util::future::join_all;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout, timeout_at};

use super::driver::{Input, Realm};
use super::error::{BrowserError, Result};
use super::tab::{Failures, MAX_FRAMES_READ, Tab};
use super::wait::{Goal, Waiter};
use crate::phrases::{Phrase, Place};

const MAX_STEPS: usize = 3_000;
const MAX_FRAMES: usize = 8;
/// On the page's clock, in milliseconds: the time for scripts that were held back to load and run.
const AFTER_POINTER: f64 = 5_000.0;
const POINTER_TIME: Duration = Duration::from_secs(1);
/// The longest wait for a step once it is time to wind up.
const LATE_STEP_TIME: Duration = Duration::from_millis(200);

/// Each uses only those before it as it loads.
const SCRIPTS: [&str; 13] = [
    include_str!("scripts/page.js"),
    include_str!("scripts/trees.js"),
    include_str!("scripts/controls.js"),
    include_str!("scripts/tabs.js"),
    include_str!("scripts/folds.js"),
    include_str!("scripts/more.js"),
    include_str!("scripts/pagers.js"),
    include_str!("scripts/windows.js"),
    include_str!("scripts/panes.js"),
    include_str!("scripts/sweep.js"),
    include_str!("scripts/scrolling.js"),
    include_str!("scripts/story.js"),
    include_str!("scripts/explore.js"),
];

static EXPLORER: LazyLock<String> = LazyLock::new(|| {
    let period = [Phrase::Monthly, Phrase::Yearly].map(|phrase| phrase.source(Place::Start)).join("|");
    let phrases = serde_json::json!({
        "more": Phrase::More.source(Place::Whole),
        "next": Phrase::Next.source(Place::Whole),
        "monthly": Phrase::Monthly.source(Place::Anywhere),
        "yearly": Phrase::Yearly.source(Place::Anywhere),
        "period": period,
    });
    format!("Object.assign(lectern.phrases, {phrases});\n{}", SCRIPTS.concat())
});

#[derive(Clone, Copy)]
pub struct Plan {
    /// Otherwise the page is left alone, and what is closed is only marked as missing.
    pub presses: bool,
    pub only_gets: bool,
    /// From then on, only what has begun is finished.
    pub wind_up_at: Instant,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Until {
    /// The window has been scrolled, and nothing has been pressed.
    Scrolled,
    Done,
}

/// What `lectern.explore` is told.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Status {
    presses: bool,
    only_gets: bool,
    is_over: bool,
    stops_when_scrolled: bool,
    failures: Failures,
}

/// What it asks for.
#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Request {
    /// So many milliseconds of the page's clock, and whatever the page fetches in them.
    Wait(f64),
    Pointer,
    /// The page has taken the address of a story that it appended. This is its own.
    Address(String),
    #[default]
    Done,
}

/// The frames of the page's own origin that have something to explore, innermost first.
pub async fn inviting_frames(tab: &Tab) -> Vec<String> {
    let frames = tab.state.borrow().frames.clone();
    let test = "frameElement !== null && innerWidth > 300 && innerHeight > 150 && lectern.invitesExploring()";
    let ask = async |frame: String| tab.evaluate(Realm::Isolated(&frame), test).await.unwrap_or(false).then_some(frame);
    let answers = join_all(frames.into_iter().take(MAX_FRAMES_READ).rev().map(|(frame, _)| ask(frame))).await;
    answers.into_iter().flatten().take(MAX_FRAMES).collect()
}

pub struct Explorer<'a> {
    tab: &'a Tab,
    plan: Plan,
    steps: usize,
    /// The frame that last got the scripts.
    loaded_in: Option<String>,
    /// The page's script broke ours.
    pub has_failed: bool,
    pub address: Option<String>,
}

impl<'a> Explorer<'a> {
    pub fn new(tab: &'a Tab, plan: Plan) -> Self {
        Self { tab, plan, steps: 0, loaded_in: None, has_failed: false, address: None }
    }

    pub fn has_acted(&self) -> bool {
        self.steps > 0
    }

    /// A second call for one frame goes on from where the first stopped.
    pub async fn explore(&mut self, frame: &str, until: Until) -> Result<()> {
        match self.run(frame, until).await {
            // The page may still be read as it stands, but nothing vouches for it.
            Err(error @ (BrowserError::Script(_) | BrowserError::Protocol(_))) => {
                tracing::debug!(%error, "exploring failed");
                self.has_failed |= frame == self.tab.id();
                Ok(())
            }
            outcome => outcome,
        }
    }

    async fn run(&mut self, frame: &str, until: Until) -> Result<()> {
        let (tab, realm, Plan { presses, only_gets, wind_up_at }) = (self.tab, Realm::Isolated(frame), self.plan);
        if self.loaded_in.replace(frame.to_owned()).as_deref() != Some(frame) {
            tab.evaluate::<IgnoredAny>(realm, &EXPLORER).await?;
        }
        loop {
            let is_over = self.steps >= MAX_STEPS || Instant::now() >= wind_up_at;
            let failures = tab.state.borrow().network.data_failures;
            let status =
                Status { presses, only_gets, is_over, stops_when_scrolled: until == Until::Scrolled, failures };
            let step = format!("lectern.explore({})", serde_json::json!(status));
            let waiter = Waiter::new(tab, Goal::Effect { milliseconds: 0.0 });
            let milliseconds = match waiter.in_real_time(tab.evaluate(realm, &step)).await? {
                Request::Done => return Ok(()),
                Request::Wait(milliseconds) => milliseconds,
                Request::Address(address) => {
                    self.address = (frame == tab.id()).then_some(address);
                    continue;
                }
                Request::Pointer => {
                    // Some scripts ignore the first move, which a page gets just by opening under the pointer.
                    let moves = [2.0, 3.0, 4.0].map(|x| Input::MouseMove { to: [x, 2.0], is_pressed: false });
                    for input in moves {
                        let moving = timeout(POINTER_TIME, tab.page.input(vec![input]));
                        waiter.in_real_time(async { moving.await.unwrap_or(Ok(())) }).await?;
                    }
                    AFTER_POINTER
                }
            };
            self.steps += 1;
            let mut waiter = Waiter::new(tab, Goal::Effect { milliseconds });
            let settling = waiter.settle(tab.id(), &[]);
            timeout_at(wind_up_at.max(Instant::now() + LATE_STEP_TIME), settling).await.unwrap_or(Ok(()))?;
        }
    }
}
