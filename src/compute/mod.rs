//! The one way to do CPU-bound work: in a fair slot, within a budget, and only while somebody waits for it.
//!
//! Our own code runs on a thread and stops at its next [checkpoint](crate::budget). Other people's parsers run in a
//! child process, which is killed.

mod process;

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use tokio::time::{Instant, timeout_at};

pub use self::process::{COMMAND, Task, serve};
use crate::budget::{self, Budget, Cancellation, Stop};
use crate::failure::{Failure, Fault};
use crate::limits::{Full, Turn, Turns};

/// More than one, so that a heavy page does not hold up light ones.
const SLOTS_PER_CORE: usize = 4;
/// Those who wait hold their input, so they have a bound too.
const MAX_WAITING: usize = 512;
/// For work whose caller has set no deadline.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
/// Linear work on this much is over in about the time that handing it to another thread would take.
const QUICK_BYTES: usize = 256 << 10;

#[derive(Debug, Clone, thiserror::Error)]
pub enum ComputeError {
    #[error("Every conversion slot is taken and the queue is full. Try again shortly.")]
    Busy,
    #[error("Processing the input took longer than is allowed. Allow a longer timeout, or send a smaller input.")]
    TimedOut,
    #[error("Processing the input takes more than the {} MiB of memory that its size allows. Send a smaller part of it.", .0 >> 20)]
    Memory(usize),
    #[error("The answer would be larger than {} MiB. Set a bound on it, or ask for fewer forms and summaries.", .0 >> 20)]
    Output(usize),
    #[error("Lectern failed while processing the input ({0}). Report it with the X-Request-Id header.")]
    Failed(String),
}

impl ComputeError {
    pub fn fault(&self) -> Fault {
        match self {
            Self::Busy => Fault::Unavailable,
            Self::TimedOut | Self::Memory(_) | Self::Output(_) => Fault::TooLarge,
            Self::Failed(_) => Fault::Internal,
        }
    }
}

impl From<ComputeError> for Failure {
    fn from(error: ComputeError) -> Self {
        error.fault().because(error.to_string())
    }
}

/// The terms of one piece of work. Dropping the future that runs it stops it.
#[derive(Debug, Clone, Copy)]
pub struct Job {
    input_bytes: usize,
    deadline: Instant,
}

impl Job {
    pub fn on(input_bytes: usize) -> Self {
        Self { input_bytes, deadline: Instant::now() + DEFAULT_TIMEOUT }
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

    async fn slot(self) -> Result<Turn, ComputeError> {
        static SLOTS: LazyLock<Turns> = LazyLock::new(|| {
            let cores = std::thread::available_parallelism().map_or(1, usize::from);
            Turns::new("conversions", cores * SLOTS_PER_CORE, MAX_WAITING)
        });
        timeout_at(self.deadline, SLOTS.take()).await.unwrap_or(Err(Full)).map_err(|Full| ComputeError::Busy)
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
