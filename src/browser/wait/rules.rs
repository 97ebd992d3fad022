//! When to stop waiting: a pure function from a state and an observation to the next step.
//!
//! A read runs the page on a virtual clock, which jumps to its next timer. That clock stands still while a request is
//! open, but races past sockets, workers and storage, so beside those it keeps to real time. An action takes real time
//! throughout. Both wait for the same things, and for longer the more the page looks as if it lacks something.

use std::time::Duration;

use super::observation::{Content, Observation};
use super::times::*;
use crate::browser::tab::OpenRequest;

/// Fewer characters than this are a shell, not content.
const THIN: usize = 150;
/// How often in a row an arrival that adds no text may move the horizon. Adverts go on arriving for ever.
const MAX_IDLE_EXTENSIONS: usize = 6;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Goal {
    /// The page has all its content.
    Read { waits_for_network: bool },
    /// What a step of exploring set off is over, and so many milliseconds of the page's clock have passed.
    Effect { milliseconds: f64 },
    /// What an action set off is over. `document` is the number of the one that it began in.
    Action { document: usize },
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Step {
    /// At once.
    Observe,
    /// Unless the clock runs `past_requests`, an open request holds it.
    RunClock {
        milliseconds: f64,
        past_requests: bool,
    },
    /// Let real time pass, or less if a request ends. A virtual clock keeps pace.
    Pause(Duration),
    Done,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Outcome {
    /// The page was still waiting for content.
    pub is_unfinished: bool,
    /// We stopped waiting for a request or other work that could bring content.
    pub has_gap: bool,
    /// A script or some data did not come, and a place is empty.
    pub has_failed_part: bool,
    pub lacks_selector: bool,
    pub invites_exploring: bool,
    pub has_thrown: bool,
}

impl Outcome {
    pub const UNFINISHED: Self = Self {
        is_unfinished: true,
        has_gap: false,
        has_failed_part: false,
        lacks_selector: false,
        invites_exploring: false,
        has_thrown: false,
    };

    /// What a gap or a failure means for a page that looks like this in the end.
    pub(super) fn in_view_of(self, seen: &Observation) -> Self {
        let content = seen.page.content.unwrap_or_default();
        let has_empty_place = content.has_empty_container_in_main || content.says_loading || content.characters == 0;
        Self {
            is_unfinished: (self.has_gap && has_empty_place) || (content.says_loading && !seen.requests.is_empty()),
            // The scripts of a shell often come from a third-party CDN.
            has_failed_part: has_empty_place
                && (seen.has_own_failure || (seen.has_failure && content.characters < THIN)),
            invites_exploring: content.invites_exploring,
            has_thrown: content.has_thrown,
            ..self
        }
    }
}

/// How much reason a page gives to think that content is still to come.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
enum Need {
    /// It has content and no empty place.
    None,
    /// It has an empty container where content would go.
    EmptyContainer,
    /// It has little text.
    Thin,
    /// It is a shell, or says that it is loading.
    Waiting,
}

#[derive(Debug, Clone, Copy)]
pub struct Wait {
    goal: Goal,
    is_new_document: bool,
    pub outcome: Outcome,
    /// As they were last observed.
    arrivals: usize,
    work_done: usize,
    characters: usize,
    was_parsing: bool,
    /// When a request last ended, when that or any work did, and when either last added text.
    last_arrival: Duration,
    last_progress: Duration,
    last_growth: Duration,
    /// On the page's clock: where its own timers are all run, and where the read ends.
    timers_end: f64,
    horizon: f64,
    idle_extensions: usize,
}

impl Wait {
    /// For the tab's document of this number, with so many `arrivals` behind it.
    pub fn begin(goal: Goal, document: usize, arrivals: usize) -> (Self, Step) {
        let wait = Self {
            goal,
            is_new_document: goal != Goal::Action { document },
            outcome: Outcome::UNFINISHED,
            arrivals,
            work_done: 0,
            characters: 0,
            was_parsing: true,
            last_arrival: Duration::ZERO,
            last_progress: Duration::ZERO,
            last_growth: Duration::ZERO,
            timers_end: 0.0,
            horizon: 0.0,
            idle_extensions: 0,
        };
        match goal {
            Goal::Read { .. } => (wait, Step::RunClock { milliseconds: FIRST_RUN, past_requests: false }),
            Goal::Effect { .. } | Goal::Action { .. } => (wait, Step::Observe),
        }
    }

    pub fn skips_survey(&self) -> bool {
        matches!(self.goal, Goal::Effect { .. })
    }

    /// Whether the next probe should wait a moment for an action's short timers.
    pub fn waits_for_timers(&self, elapsed: Duration) -> bool {
        !self.is_new_document && elapsed - self.last_arrival < TIMER_TIME
    }

    pub fn next(mut self, seen: &Observation) -> (Self, Step) {
        let has_arrived = std::mem::replace(&mut self.arrivals, seen.arrivals) != seen.arrivals;
        let has_worked = std::mem::replace(&mut self.work_done, seen.page.work.done) != seen.page.work.done;
        if has_arrived {
            self.last_arrival = seen.elapsed;
        }
        if has_arrived || has_worked {
            self.last_progress = seen.elapsed;
        }
        let step = match self.goal {
            Goal::Read { waits_for_network: true } => self.in_read(seen, Need::Waiting, has_arrived || has_worked),
            Goal::Read { .. } => self.in_read(seen, need(seen), has_arrived || has_worked),
            Goal::Effect { milliseconds } => self.after_step(seen, milliseconds, has_arrived || has_worked),
            Goal::Action { .. } => self.after_action(seen, need(seen), has_arrived, has_worked),
        };
        (self, step)
    }

    fn in_read(&mut self, seen: &Observation, need: Need, has_progressed: bool) -> Step {
        let (page, content, now) = (seen.page, seen.page.content.unwrap_or_default(), seen.elapsed);
        let has_grown = std::mem::replace(&mut self.characters, content.characters) < content.characters;
        self.move_horizon(seen, has_progressed, has_grown);

        // A script may still be compiling after its request has ended, and that holds up the load event.
        let has_work = page.work.pending > 0 || (!page.is_loaded && seen.requests.is_empty());
        let awaits_work = has_work && (need == Need::Waiting || now - self.last_progress < REQUEST_TIME);
        let awaited = || seen.requests.iter().filter(|request| is_awaited(request, need));
        let is_awaiting = awaits_work || awaited().next().is_some();
        if content.will_refresh || (is_shell(page.is_parsing, &content) && !is_awaiting) {
            self.horizon = self.horizon.max(WAITING_HORIZON);
        }
        let is_growing = has_grown || now - self.last_growth < GROWTH_TIME;
        self.outcome.is_unfinished = page.is_parsing || is_growing || (is_awaiting && need > Need::None);
        self.outcome.lacks_selector = content.lacks_selector;

        let to_run = self.horizon - page.clock;
        let is_idle = need < Need::Thin && now - self.last_growth > IDLE_LIMIT;
        let needs_real_time = awaits_work || awaited().any(|request| request.is_socket || request.is_of_worker);
        if !is_idle && is_awaiting && (needs_real_time || to_run < 1.0) {
            return self.pause(now);
        } else if !is_idle && to_run >= 1.0 {
            let milliseconds = if seen.has_workers { to_run.min(RUN_BESIDE_WORKERS) } else { to_run };
            // What is open and not awaited is a long poll or an idle socket, and must not hold up the timers.
            return Step::RunClock { milliseconds, past_requests: !is_awaiting && !seen.requests.is_empty() };
        } else if page.is_parsing
            || content.lacks_selector
            || (content.characters == 0 && now - self.last_growth < BLANK_TIME)
        {
            self.horizon = self.horizon.max(page.clock + AFTER_ARRIVAL);
            return self.pause(now);
        }
        let is_unanswered = |request: &OpenRequest| !request.is_socket && request.silence.is_none();
        let has_gap = has_work || seen.requests.iter().any(is_unanswered) || self.timers_end - page.clock >= 1.0;
        self.outcome = Outcome { has_gap, ..self.outcome }.in_view_of(seen);
        Step::Done
    }

    fn move_horizon(&mut self, seen: &Observation, has_progressed: bool, has_grown: bool) {
        let (clock, was_parsing) = (seen.page.clock, std::mem::replace(&mut self.was_parsing, seen.page.is_parsing));
        if was_parsing {
            self.timers_end = clock + HORIZON;
        }
        if was_parsing || (has_progressed && has_grown) {
            (self.last_growth, self.idle_extensions) = (seen.elapsed, 0);
        }
        self.horizon = self.horizon.max(self.timers_end);
        if has_progressed && self.horizon < clock + AFTER_ARRIVAL && self.idle_extensions < MAX_IDLE_EXTENSIONS {
            self.horizon = clock + AFTER_ARRIVAL;
            // While we wait for one thing, others that come and go are no sign of an endless page.
            self.idle_extensions += usize::from(seen.requests.is_empty() && seen.page.work.pending == 0);
        }
    }

    /// There may be hundreds of steps, so the page is not surveyed. The explorer asks again if it sees no effect.
    fn after_step(&mut self, seen: &Observation, milliseconds: f64, has_progressed: bool) -> Step {
        let (clock, now) = (seen.page.clock, seen.elapsed);
        if std::mem::take(&mut self.was_parsing) {
            self.horizon = clock + milliseconds;
        } else if has_progressed && self.horizon < clock + AFTER_ARRIVAL && self.idle_extensions < MAX_IDLE_EXTENSIONS {
            (self.horizon, self.idle_extensions) = (clock + AFTER_ARRIVAL, self.idle_extensions + 1);
        }
        let awaits_work = seen.page.work.pending > 0 && now - self.last_progress < TIMER_TIME;
        let is_awaiting = awaits_work || seen.requests.iter().any(|request| is_awaited(request, Need::None));
        let to_run = self.horizon - clock;
        let milliseconds = if seen.has_workers { to_run.min(RUN_BESIDE_WORKERS) } else { to_run };
        match () {
            () if now > IDLE_LIMIT => Step::Done,
            () if is_awaiting => self.pause(now),
            () if to_run < 1.0 => Step::Done,
            () => {
                Step::RunClock { milliseconds, past_requests: seen.has_earlier_requests || !seen.requests.is_empty() }
            }
        }
    }

    fn after_action(&mut self, seen: &Observation, need: Need, has_arrived: bool, has_worked: bool) -> Step {
        let (effects, now) = (seen.page.action.unwrap_or_default(), seen.elapsed);
        let is_loading = seen.page.is_parsing || seen.requests.iter().any(|request| is_awaited(request, need));
        let since_arrival = now - self.last_arrival;
        // The page may have answered what a worker said, and so set it to work again.
        let has_work = seen.page.work.pending > 0 || (seen.has_workers && has_worked);
        let awaits_work = has_work && since_arrival < if need == Need::None { TIMER_TIME } else { REQUEST_TIME };
        let shows_nothing = need == Need::Waiting || !(self.is_new_document || effects.has_changed);
        let awaits_timer = effects.has_late_timer && shows_nothing && since_arrival < LATE_TIMER_TIME;
        self.outcome.is_unfinished = is_loading;
        match () {
            () if now > ACTION_TIME => Step::Done,
            // What came may not have been put on the page yet. A busy page has been waited for by the probe.
            () if has_arrived || effects.is_busy => Step::Observe,
            () if is_loading || awaits_work || awaits_timer => self.pause(now),
            () => Step::Done,
        }
    }

    fn pause(&self, now: Duration) -> Step {
        Step::Pause(((now - self.last_progress) / 4).clamp(SHORTEST_PAUSE, TICK))
    }
}

fn is_shell(is_parsing: bool, content: &Content) -> bool {
    is_parsing || content.says_loading || content.characters == 0
}

fn need(seen: &Observation) -> Need {
    let Some(content) = seen.page.content else { return Need::None };
    match (content.characters < THIN, content.has_empty_container) {
        _ if is_shell(seen.page.is_parsing, &content) => Need::Waiting,
        (true, true) => Need::Waiting,
        (true, false) => Need::Thin,
        (false, true) => Need::EmptyContainer,
        (false, false) => Need::None,
    }
}

fn is_awaited(&OpenRequest { age, silence, is_socket, .. }: &OpenRequest, need: Need) -> bool {
    match (need, silence) {
        (Need::Waiting, None) => true,
        (Need::Waiting, Some(silence)) => silence < REQUEST_TIME,
        (Need::Thin, None) if !is_socket => true,
        (Need::None, None) if is_socket => age < SOCKET_TIME,
        (_, None) => age < REQUEST_TIME,
        (Need::Thin | Need::EmptyContainer, Some(silence)) => age < REQUEST_TIME && silence < SOCKET_TIME,
        (Need::None, Some(silence)) => age < SOCKET_TIME && silence < STREAM_PAUSE,
    }
}
