//! The rules, as tables. Each row is a story of observations, and the step that must follow the last.

use std::time::Duration;

use super::observation::{Content, Effects, Observation, Probe};
use super::rules::{Goal, Outcome, Step, Wait};
use super::times::*;
use crate::browser::tab::OpenRequest;

const READ: Goal = Goal::Read { waits_for_network: false };
const ACTION: Goal = Goal::Action { document: 1 };
const JUST: Duration = Duration::from_millis(1);
/// Where the clock of a page that was first seen at 0 is run to.
const END: f64 = HORIZON;

/// A loaded article with nothing open, at the start.
fn article() -> Observation {
    let content = Some(Content { characters: 2_000, ..Content::default() });
    Observation { page: Probe { is_loaded: true, content, ..Probe::default() }, ..Observation::default() }
}

impl Observation {
    fn at(mut self, clock: f64, elapsed: Duration) -> Self {
        (self.page.clock, self.elapsed) = (clock, elapsed);
        self
    }

    fn ended(self) -> Self {
        self.at(END, Duration::from_millis(10))
    }

    fn showing(mut self, change: impl FnOnce(&mut Content)) -> Self {
        change(self.page.content.as_mut().unwrap());
        self
    }

    fn vacant(self) -> Self {
        self.showing(|it| (it.has_empty_container, it.has_empty_container_in_main) = (true, true))
    }

    fn of(self, characters: usize) -> Self {
        self.showing(|it| it.characters = characters)
    }

    fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    /// With a request that has been open for the whole wait.
    fn asking(self, change: impl FnOnce(&mut OpenRequest)) -> Self {
        let mut request = OpenRequest { age: self.elapsed, ..OpenRequest::default() };
        change(&mut request);
        Self { requests: vec![request], ..self }
    }

    fn fetching(self) -> Self {
        self.asking(|_| {})
    }

    fn listening(self, silence: Option<Duration>) -> Self {
        self.asking(|it| (it.is_socket, it.silence) = (true, silence))
    }

    fn working(self) -> Self {
        self.with(|it| it.page.work.pending = 1)
    }

    fn after(self, effects: Effects) -> Self {
        self.with(|it| it.page.action = Some(effects))
    }
}

fn run(goal: Goal, story: &[Observation]) -> (Outcome, Step) {
    let (wait, step) = story.iter().fold(Wait::begin(goal, 1, 0), |(wait, _), seen| wait.next(seen));
    (wait.outcome, step)
}

fn clock(milliseconds: f64) -> Step {
    Step::RunClock { milliseconds, past_requests: false }
}

/// Any pause passes for `PAUSE`.
const PAUSE: Step = Step::Pause(Duration::ZERO);

#[track_caller]
fn assert_steps(goal: Goal, rows: Vec<(&str, Vec<Observation>, Step)>) {
    for (name, story, expected) in rows {
        let step = run(goal, &story).1;
        assert_eq!(if matches!(step, Step::Pause(_)) { PAUSE } else { step }, expected, "{name}");
    }
}

#[test]
fn the_clock_runs_as_far_as_the_page_may_need() {
    let (a, zero) = (article, Duration::ZERO);
    let arrived = |count| move |it: &mut Observation| it.arrivals = count;
    let adverts = |count| (0..=count).map(|it| a().at(END * it as f64, zero).with(arrived(it))).collect();
    assert_steps(
        READ,
        vec![
            ("at first", vec![], clock(FIRST_RUN)),
            ("then to the horizon", vec![a()], clock(HORIZON)),
            ("and no further", vec![a(), a().ended()], Step::Done),
            (
                "from the end of parsing",
                vec![a().with(|it| it.page.is_parsing = true), a().at(19_000.0, zero)],
                clock(HORIZON),
            ),
            ("a shell gets more", vec![a().of(0)], clock(WAITING_HORIZON)),
            ("so does a refresh", vec![a().showing(|it| it.will_refresh = true)], clock(WAITING_HORIZON)),
            ("after an arrival", vec![a(), a().ended().with(arrived(1))], clock(AFTER_ARRIVAL)),
            ("after work", vec![a(), a().ended().with(|it| it.page.work.done = 1)], clock(AFTER_ARRIVAL)),
            ("after six idle arrivals", adverts(6), clock(AFTER_ARRIVAL)),
            ("but not a seventh", adverts(7), Step::Done),
            ("beside a worker", vec![a().with(|it| it.has_workers = true)], clock(RUN_BESIDE_WORKERS)),
            ("an open request holds it", vec![a().fetching()], clock(HORIZON)),
            (
                "an idle socket does not",
                vec![a().at(0.0, SOCKET_TIME).listening(None)],
                Step::RunClock { milliseconds: HORIZON, past_requests: true },
            ),
        ],
    );
}

#[test]
fn what_is_pending_is_waited_for_as_long_as_the_page_may_need_it() {
    let late = |elapsed| article().at(END, elapsed);
    let story = |last: Observation| vec![article().of(last.page.content.unwrap().characters), last];
    let minute = Duration::from_secs(60);
    assert_steps(
        READ,
        vec![
            ("a request", story(late(REQUEST_TIME - JUST).fetching()), PAUSE),
            ("for a while", story(late(REQUEST_TIME).fetching()), Step::Done),
            ("on a thin page, to the deadline", story(late(minute).of(100).fetching()), PAUSE),
            ("storage, in real time", vec![article().working()], PAUSE),
            ("for a while too", story(late(REQUEST_TIME).working()), Step::Done),
            ("a worker's request, in real time", vec![article().asking(|it| it.is_of_worker = true)], PAUSE),
            ("the load event", story(late(JUST).with(|it| it.page.is_loaded = false)), PAUSE),
            ("a silent socket", story(late(SOCKET_TIME - JUST).listening(None)), PAUSE),
            ("briefly", story(late(SOCKET_TIME).listening(None)), Step::Done),
            ("but longer with an empty place", story(late(SOCKET_TIME).vacant().listening(None)), PAUSE),
            ("a socket that speaks", story(late(STREAM_PAUSE).listening(Some(STREAM_PAUSE - JUST))), PAUSE),
            ("until it pauses", story(late(STREAM_PAUSE).listening(Some(STREAM_PAUSE))), Step::Done),
            ("new requests", story(late(IDLE_LIMIT).asking(|it| it.age = JUST)), PAUSE),
            ("until the page is idle", story(late(IDLE_LIMIT + JUST).asking(|it| it.age = JUST)), Step::Done),
            ("a blank page", story(article().of(0).at(WAITING_HORIZON, BLANK_TIME - JUST)), PAUSE),
            ("for a while as well", story(article().of(0).at(WAITING_HORIZON, BLANK_TIME)), Step::Done),
            ("a selector", story(late(minute).showing(|it| it.lacks_selector = true)), PAUSE),
        ],
    );
    assert_steps(
        Goal::Read { waits_for_network: true },
        vec![("every request", story(late(minute).fetching()), PAUSE)],
    );
    let pauses = [JUST, minute].map(|elapsed| run(READ, &[article().of(0).at(0.0, elapsed).working()]).1);
    assert_eq!(pauses, [SHORTEST_PAUSE, TICK].map(Step::Pause));
}

#[test]
fn a_step_of_exploring_waits_for_its_time_and_for_what_it_fetches() {
    let at = |clock, elapsed| article().at(clock, elapsed);
    let arrived = |it: &mut Observation| it.arrivals = 1;
    assert_steps(
        Goal::Effect { milliseconds: 250.0 },
        vec![
            ("its time", vec![at(END, JUST)], clock(250.0)),
            ("and no more", vec![at(END, JUST), at(END + 250.0, JUST)], Step::Done),
            ("a request", vec![at(END, JUST).fetching()], PAUSE),
            ("what it brings", vec![at(END, JUST), at(END + 250.0, JUST).with(arrived)], clock(AFTER_ARRIVAL)),
            ("storage", vec![at(END, TIMER_TIME - JUST).working()], PAUSE),
            ("briefly", vec![at(END, TIMER_TIME).working()], clock(250.0)),
            ("adverts, for a while", vec![at(END, IDLE_LIMIT + JUST).asking(|it| it.age = JUST)], Step::Done),
            (
                "an earlier long poll does not hold it",
                vec![at(END, JUST).with(|it| it.has_earlier_requests = true)],
                Step::RunClock { milliseconds: 250.0, past_requests: true },
            ),
        ],
    );
}

#[test]
fn a_read_says_what_it_stopped_waiting_for() {
    let given_up = || article().at(END, REQUEST_TIME);
    let failed = |is_own| move |it: &mut Observation| (it.has_failure, it.has_own_failure) = (true, is_own);
    for (name, last, [is_unfinished, has_gap, has_failed_part]) in [
        ("a whole page", article().ended().vacant(), [false; 3]),
        ("a long poll", given_up().fetching(), [false, true, false]),
        ("with an empty place", given_up().fetching().vacant(), [true, true, false]),
        (
            "one outside the content",
            given_up().fetching().showing(|it| it.has_empty_container = true),
            [false, true, false],
        ),
        ("work", given_up().working().vacant(), [true, true, false]),
        (
            "timers that a busy machine did not reach",
            article().at(END / 2.0, IDLE_LIMIT + JUST).vacant(),
            [true, true, false],
        ),
        ("its own script", article().ended().vacant().with(failed(true)), [false, false, true]),
        ("with nothing empty", article().ended().with(failed(true)), [false; 3]),
        ("a counter", article().ended().vacant().with(failed(false)), [false; 3]),
        ("a shell's script", article().ended().of(20).vacant().with(failed(false)), [false, false, true]),
    ] {
        let expected = Outcome { is_unfinished, has_gap, has_failed_part, ..Outcome::default() };
        assert_eq!(run(READ, &[article(), last]), (expected, Step::Done), "{name}");
    }
    let is_growing = |elapsed| run(READ, &[article(), article().at(1.0, elapsed)]).0.is_unfinished;
    assert_eq!([GROWTH_TIME - JUST, GROWTH_TIME].map(is_growing), [true, false]);
}

#[test]
fn an_action_waits_for_what_it_set_off() {
    let at = |elapsed| article().at(0.0, elapsed);
    let timer = |has_changed| Effects { has_late_timer: true, has_changed, ..Effects::default() };
    assert_steps(
        ACTION,
        vec![
            ("at first", vec![], Step::Observe),
            ("nothing", vec![article()], Step::Done),
            ("a transition", vec![article().after(Effects { is_busy: true, ..Effects::default() })], Step::Observe),
            ("a request", vec![at(REQUEST_TIME - JUST).fetching()], PAUSE),
            ("what it brought", vec![article().with(|it| it.arrivals = 1)], Step::Observe),
            ("storage", vec![at(TIMER_TIME - JUST).working()], PAUSE),
            ("briefly", vec![at(TIMER_TIME).working()], Step::Done),
            ("a long timer", vec![at(LATE_TIMER_TIME - JUST).after(timer(false))], PAUSE),
            ("for a while", vec![at(LATE_TIMER_TIME).after(timer(false))], Step::Done),
            ("unless there is a result", vec![article().after(timer(true))], Step::Done),
            ("a shell", vec![at(ACTION_TIME).of(0).fetching()], PAUSE),
            ("not for ever", vec![at(ACTION_TIME + JUST).of(0).fetching()], Step::Done),
        ],
    );
    let waits = |document, elapsed| Wait::begin(ACTION, document, 0).0.waits_for_timers(elapsed);
    assert_eq!([waits(1, TIMER_TIME - JUST), waits(1, TIMER_TIME), waits(2, JUST)], [true, false, false]);
}
