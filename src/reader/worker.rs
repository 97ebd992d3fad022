//! Reads compressed documents in a child process, so that a bomb or a parser's bug costs one read and not the service.

use std::io::{self, BufRead, Read, Write};
use std::process::Stdio;

use rustix::process::{Resource, Rlimit, setrlimit};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use super::ReadError;
use super::page::File;
use crate::documents::{self, Document, DocumentError, Kind};

/// The hidden subcommand that runs [`serve`].
pub const COMMAND: &str = "convert-document";
const MAX_MEMORY: u64 = 2 << 30;
const MAX_CPU_SECONDS: u64 = 60;

/// One line of JSON on standard input, before the file's bytes.
type Order = (Kind, Option<usize>);

/// Dropping the future kills the child.
pub async fn convert(file: &File, page: Option<usize>) -> Result<Document, ReadError> {
    let internal = |error: io::Error| ReadError::Internal(error.to_string());
    // This path still works after an upgrade has replaced the binary.
    let program =
        if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { std::env::current_exe().map_err(internal)? };
    let mut command = Command::new(program);
    command
        .arg(COMMAND)
        .env_clear()
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .kill_on_drop(true);
    let mut child = command.spawn().map_err(internal)?;
    let order: Order = (file.kind, page);
    if let Some(mut input) = child.stdin.take() {
        // A child that dies early shows in its output.
        input.write_all(format!("{}\n", serde_json::json!(order)).as_bytes()).await.ok();
        input.write_all(&file.bytes).await.ok();
    }
    let output = child.wait_with_output().await.map_err(internal)?;
    Ok(serde_json::from_slice::<Result<Document, DocumentError>>(&output.stdout)
        .map_err(|_| ReadError::TooCostly)??)
}

/// The child's side.
pub fn serve() -> io::Result<()> {
    for (resource, most) in [(Resource::Data, MAX_MEMORY), (Resource::Cpu, MAX_CPU_SECONDS), (Resource::Core, 0)] {
        // It fails only where the limit is already lower.
        setrlimit(resource, Rlimit { current: Some(most), maximum: Some(most) }).ok();
    }
    let (mut order, mut bytes) = (String::new(), Vec::new());
    let mut input = io::stdin().lock();
    input.read_line(&mut order)?;
    input.read_to_end(&mut bytes)?;
    let (kind, page): Order = serde_json::from_str(&order)?;
    io::stdout().write_all(&serde_json::to_vec(&documents::convert(&bytes, kind, None, page))?)
}
