//! Every span of time that waiting uses. Those of the rules each have a case in `tests.rs`.

use std::time::Duration;

const fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

// On the page's own clock, in milliseconds.

/// A short first run shows whether the page opens a socket or starts a worker.
pub const FIRST_RUN: f64 = 50.0;
/// How far the clock is run once the page is parsed.
pub const HORIZON: f64 = 5_000.0;
/// The same for a page that is still empty or loading, with nothing on its way.
pub const WAITING_HORIZON: f64 = 20_000.0;
/// What is run after something has arrived, for the timers that it sets.
pub const AFTER_ARRIVAL: f64 = 1_000.0;
/// The longest run beside a worker, which a page would take for dead if its clock raced ahead.
pub const RUN_BESIDE_WORKERS: f64 = 500.0;

// In real time: how long something that is open is waited for.

/// A request or other work, on a page that has content.
pub const REQUEST_TIME: Duration = ms(5_000);
/// A socket on a page that has content and no empty place.
pub const SOCKET_TIME: Duration = ms(1_400);
/// The silence after which a stream on such a page has said what it had to.
pub const STREAM_PAUSE: Duration = ms(400);
/// A page that has content and has stopped growing is done after this long, whatever its adverts still load.
pub const IDLE_LIMIT: Duration = ms(5_000);
/// For a page with no text at all to be filled by something that we cannot observe.
pub const BLANK_TIME: Duration = ms(2_000);
/// A page that has grown within this time is still growing.
pub const GROWTH_TIME: Duration = ms(500);

// In real time, after an action.

/// After this the page is reported as it stands.
pub const ACTION_TIME: Duration = ms(10_000);
/// The longest wait for short timers and for work in the background, which may set each other off for ever.
pub const TIMER_TIME: Duration = ms(1_500);
/// The same for a long timer, on a page that shows no result yet.
pub const LATE_TIMER_TIME: Duration = ms(3_200);

// The pace of the loop.

/// The longest that a busy page goes unobserved. Pauses grow to this from the shortest, the longer nothing happens.
pub const TICK: Duration = ms(100);
pub const SHORTEST_PAUSE: Duration = ms(8);
/// The steps in which the virtual clock follows real time.
pub const CLOCK_SLICE: Duration = ms(4);
pub const LONGEST_CLOCK_RUN: Duration = ms(1_000);
/// A worker that takes longer to answer is busy.
pub const WORKER_REPLY_TIME: Duration = ms(100);
/// Probes that fail for this long fail the wait.
pub const PROBE_FAILURE_TIME: Duration = ms(1_000);
