//! Work in a child process, so that a bomb or a parser's bug costs one request and not the service.

use std::io::{self, BufRead, Read, Write};
use std::process::Stdio;

use rustix::process::{Resource, Rlimit, setrlimit};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use super::ComputeError;
use crate::budget::{self, Budget};

/// The hidden subcommand that takes a task's name and calls [`serve`].
pub const COMMAND: &str = "run-task";
/// The longest timeout of a read. It matters only for a child whose parent was killed.
const MAX_CPU_SECONDS: u64 = 180;

/// It travels as one line of JSON on standard input, before the input's bytes.
pub trait Task: Serialize + DeserializeOwned {
    const NAME: &str;
    type Output: Serialize + DeserializeOwned;

    fn run(self, input: &[u8]) -> Self::Output;
}

/// Dropping the future kills the child.
pub(super) async fn run<T: Task>(task: &T, input: &[u8], budget: Budget) -> Result<T::Output, ComputeError> {
    let failed = |error: io::Error| ComputeError::Failed(error.to_string());
    // This path still works after an upgrade has replaced the binary.
    let program =
        if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { std::env::current_exe().map_err(failed)? };
    let mut command = Command::new(program);
    command.args([COMMAND, T::NAME]).env_clear().kill_on_drop(true);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().map_err(failed)?;
    if let Some(mut pipe) = child.stdin.take() {
        // A child that dies early shows in its output.
        pipe.write_all(format!("{}\n", serde_json::json!((task, budget.memory))).as_bytes()).await.ok();
        pipe.write_all(input).await.ok();
    }
    let output = child.wait_with_output().await.map_err(failed)?;
    // It aborts when its heap or its stack runs out.
    serde_json::from_slice(&output.stdout).map_err(|_| ComputeError::Memory(budget.memory))
}

/// The child's side.
pub fn serve<T: Task>() -> io::Result<()> {
    for (resource, most) in [(Resource::Cpu, MAX_CPU_SECONDS), (Resource::Core, 0)] {
        // It fails only where the limit is already lower.
        setrlimit(resource, Rlimit { current: Some(most), maximum: Some(most) }).ok();
    }
    let (mut order, mut input) = (String::new(), Vec::new());
    let mut pipe = io::stdin().lock();
    pipe.read_line(&mut order)?;
    pipe.read_to_end(&mut input)?;
    let (task, memory): (T, usize) = serde_json::from_str(&order)?;
    budget::abort_beyond(memory);
    io::stdout().write_all(&serde_json::to_vec(&task.run(&input))?)
}
