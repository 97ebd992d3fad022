//! Stops CPU-bound work that nobody waits for, or that has taken too much memory.
//!
//! A thread cannot be ended from outside. So loops over untrusted input call [`checkpoint`], which unwinds the stack to
//! [`enforce`] once the work must stop. Walking a [`Dom`](crate::dom::Dom) and using a `pattern!` are checkpoints, which
//! covers most code. Code of other crates that can run long belongs in a child process: see `compute`.
//!
//! Unwinding poisons a `LazyLock`, so nothing that initialises one may pass a checkpoint.

mod allocator;

use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use allocator::ALARMS;
pub use allocator::abort_beyond;

const MIB: usize = 1 << 20;
/// Up to this size, every input has the same budget.
const SMALL_INPUT: usize = 5_000_000;
const LEAST_MEMORY: usize = 256 * MIB;
const MOST_MEMORY: usize = 2_048 * MIB;
const MEMORY_FOR_EACH_FURTHER_BYTE: usize = 96;
/// An answer is copied several times on its way out.
const MEMORY_FOR_EACH_OUTPUT_BYTE: usize = 8;

/// What the work on one input may take, in bytes.
#[derive(Debug, Clone, Copy)]
pub struct Budget {
    pub memory: usize,
    pub output: usize,
}

impl Budget {
    pub fn for_input(bytes: usize) -> Self {
        let further = bytes.saturating_sub(SMALL_INPUT).saturating_mul(MEMORY_FOR_EACH_FURTHER_BYTE);
        let memory = LEAST_MEMORY.saturating_add(further).min(MOST_MEMORY);
        Self { memory, output: memory / MEMORY_FOR_EACH_OUTPUT_BYTE }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Stop {
    Cancelled,
    Memory,
    Output,
}

#[derive(Default)]
pub struct Cancellation(AtomicBool);

impl Cancellation {
    pub fn cancel(&self) {
        if !self.0.swap(true, Ordering::Relaxed) {
            ALARMS.fetch_add(1, Ordering::Relaxed);
        }
    }
}

impl Drop for Cancellation {
    fn drop(&mut self) {
        if *self.0.get_mut() {
            ALARMS.fetch_sub(1, Ordering::Relaxed);
        }
    }
}

thread_local! {
    static CANCELLATION: RefCell<Option<Arc<Cancellation>>> = const { RefCell::new(None) };
    static OUTPUT_LEFT: Cell<usize> = const { Cell::new(usize::MAX) };
    /// Kept apart from the unwinding, which a `catch_unwind` on the way may swallow.
    static STOPPED: Cell<Option<Stop>> = const { Cell::new(None) };
}

/// Runs `work` on this thread until it is done or must stop. Calls do not nest.
pub fn enforce<T>(budget: Budget, cancellation: Arc<Cancellation>, work: impl FnOnce() -> T) -> Result<T, Stop> {
    CANCELLATION.set(Some(cancellation));
    OUTPUT_LEFT.set(budget.output);
    allocator::allow(Some(budget.memory));
    let outcome = catch_unwind(AssertUnwindSafe(work));
    allocator::allow(None);
    OUTPUT_LEFT.set(usize::MAX);
    CANCELLATION.set(None);
    STOPPED.take().map_or_else(|| Ok(outcome.unwrap_or_else(|panic| resume_unwind(panic))), Err)
}

/// Does not return if the work on this thread must stop. Outside [`enforce`] it does nothing.
#[inline(always)]
pub fn checkpoint() {
    if ALARMS.load(Ordering::Relaxed) > 0 {
        stop_if_due();
    }
}

/// Counts bytes that are about to become part of an answer.
pub fn count_output(bytes: usize) {
    match OUTPUT_LEFT.get() {
        usize::MAX => {}
        left if bytes <= left => OUTPUT_LEFT.set(left - bytes),
        _ => stop(Stop::Output),
    }
}

#[cold]
fn stop_if_due() {
    if allocator::is_exceeded() {
        stop(Stop::Memory);
    } else if CANCELLATION.with_borrow(|it| it.as_ref().is_some_and(|it| it.0.load(Ordering::Relaxed))) {
        stop(Stop::Cancelled);
    }
}

fn stop(reason: Stop) {
    if !std::thread::panicking() {
        STOPPED.set(Some(reason));
        // Unlike `panic!`, this reports nothing.
        resume_unwind(Box::new(reason));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TINY: Budget = Budget { memory: MIB, output: 10 };

    #[test]
    fn memory_counts_while_it_is_held() {
        let hold = |at_once: usize| {
            enforce(TINY, Arc::default(), || {
                for _ in 0..20 {
                    let _held = std::hint::black_box(vec![vec![1_u8; MIB / 4]; at_once]);
                    checkpoint();
                }
            })
        };
        assert_eq!([hold(5), hold(3)], [Err(Stop::Memory), Ok(())]);
    }

    #[test]
    fn output_adds_up_and_a_swallowed_stop_still_counts() {
        let write = |pieces| {
            enforce(TINY, Arc::default(), || catch_unwind(|| (0..pieces).for_each(|_| count_output(4))).is_ok())
        };
        assert_eq!([write(3), write(2)], [Err(Stop::Output), Ok(true)]);
    }

    #[test]
    fn only_the_cancelled_work_stops() {
        let cancelled = Arc::<Cancellation>::default();
        cancelled.cancel();
        assert_eq!(enforce(TINY, cancelled.clone(), checkpoint), Err(Stop::Cancelled));
        assert_eq!(enforce(TINY, Arc::default(), checkpoint), Ok(()));
    }
}
