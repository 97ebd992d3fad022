//! The one way to do CPU-bound work: in a fair slot, within a budget, and only while somebody waits for it.
//!
//! Our own code runs on a thread and stops at its next [checkpoint](crate::budget). Other people's parsers run in a
//! child process, which is killed.

mod error;
mod process;

use std::sync::{Arc, LazyLock};

use tokio::time::{Instant, timeout_at};

pub use self::error::ComputeError;
pub use self::process::{COMMAND, Task, serve};
use crate::budget::{self, Budget, Cancellation, Stop};
use crate::limits::{FairSemaphore, Flow, Permit, QueueFull, RequestContext};

/// More than one, so that a heavy page does not hold up light ones.
const SLOTS_PER_CORE: usize = 4;
/// Those who wait hold their input, so they have a bound too.
const MAX_WAITING: usize = 512;
/// Linear work on this much is over in about the time that handing it to another thread would take.
const QUICK_BYTES: usize = 256 << 10;

/// One piece of work, with its limits. Dropping the future that runs it stops it.
#[derive(Debug, Clone, Copy)]
pub struct Job {
    input_bytes: usize,
    flow: Flow,
    deadline: Instant,
}

impl Job {
    pub fn new(input_bytes: usize, context: &RequestContext) -> Self {
        Self { input_bytes, flow: context.flow, deadline: context.deadline }
    }

    pub fn until(self, deadline: Instant) -> Self {
        Self { deadline, ..self }
    }

    pub async fn run<T: Send + 'static>(self, work: impl FnOnce() -> T + Send + 'static) -> Result<T, ComputeError> {
        let (slot, budget) = (self.slot().await?, self.budget());
        let guard = CancelOnDrop(Arc::default());
        let cancellation = guard.0.clone();
        // The thread holds the slot, so work that is still stopping counts against its caller.
        let thread = tokio::task::spawn_blocking(move || (budget::enforce(budget, cancellation, work), slot).0);
        match timeout_at(self.deadline, thread).await {
            Ok(Ok(Ok(done))) => Ok(done),
            Ok(Ok(Err(Stop::Memory))) => Err(ComputeError::Memory(budget.memory)),
            Ok(Ok(Err(Stop::Output))) => Err(ComputeError::Output(budget.output)),
            Ok(Ok(Err(Stop::Cancelled))) | Err(_) => Err(ComputeError::TimedOut),
            Ok(Err(panic)) => Err(ComputeError::Failed(panic.to_string())),
        }
    }

    /// For work whose cost is linear in its input: on a small one it is done in place.
    pub async fn run_linear<T: Send + 'static>(
        self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, ComputeError> {
        if self.input_bytes <= QUICK_BYTES { Ok(work()) } else { Box::pin(self.run(work)).await }
    }

    /// Does `task` on `input` in a child process.
    pub async fn run_isolated<T: Task>(self, task: &T, input: &[u8]) -> Result<T::Output, ComputeError> {
        let _slot = self.slot().await?;
        let running = process::run(task, input, self.budget());
        timeout_at(self.deadline, running).await.map_err(|_| ComputeError::TimedOut)?
    }

    fn budget(self) -> Budget {
        Budget::for_input(self.input_bytes)
    }

    async fn slot(self) -> Result<Permit, ComputeError> {
        static SLOTS: LazyLock<FairSemaphore> = LazyLock::new(|| {
            let cores = std::thread::available_parallelism().map_or(1, usize::from);
            FairSemaphore::new("conversions", cores * SLOTS_PER_CORE, MAX_WAITING)
        });
        timeout_at(self.deadline, SLOTS.acquire(self.flow))
            .await
            .unwrap_or(Err(QueueFull))
            .map_err(|QueueFull| ComputeError::Busy)
    }
}

struct CancelOnDrop(Arc<Cancellation>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        // A thread that has finished has let go of its handle.
        if Arc::strong_count(&self.0) > 1 {
            self.0.cancel();
        }
    }
}
