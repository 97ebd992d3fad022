//! Standard output, standard error and signals.

use std::io::{self, Write};

use tokio::signal::unix::{SignalKind, signal};

use crate::failure::{Failure, Fault};

/// The exit code after a signal.
pub const INTERRUPTED: u8 = 130;

pub fn internal(error: io::Error) -> Failure {
    Fault::Internal.because(format!("{error}. Check the machine's limits and free space."))
}

/// Listens from now on, so that a signal that comes early is not lost.
pub fn stop_signal() -> Result<impl Future<Output = ()>, Failure> {
    let mut interrupt = signal(SignalKind::interrupt()).map_err(internal)?;
    let mut terminate = signal(SignalKind::terminate()).map_err(internal)?;
    Ok(async move {
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
    })
}

/// Writes to standard output. A reader that has left, such as `head`, is no failure.
pub fn print(bytes: &[u8]) -> Result<(), Failure> {
    let mut output = io::stdout().lock();
    let written = output.write_all(bytes).and_then(|()| output.flush());
    written.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(internal(error)) })
}

pub fn note(line: &str) {
    writeln!(io::stderr(), "{line}").ok();
}
