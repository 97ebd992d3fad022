//! The `lectern` command.

mod ask;
mod crawl;
mod doctor;
mod mcp;
mod read;
mod read_flags;
mod serve;
mod settings;
mod terminal;

use std::io;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use tracing_subscriber::EnvFilter;

use self::terminal::{internal, note, print};
use crate::advice::Interface;
use crate::compute::{self, Task};
use crate::failure::{Failure, Fault};
use crate::llm::Validation;
use crate::reader::DocumentConversion;

const EPILOGUE: &str = "Examples:
  lectern read https://example.com
  lectern serve --allow-private localhost:3000
  lectern crawl https://example.com/docs/ --out docs

Exit codes: 0 done, 1 internal fault, 2 bad usage, 3 refused by policy, \
    4 the target cannot be read, 5 a needed part is missing or busy, 6 a bound ended the run, 130 interrupted.";

#[derive(Parser)]
#[command(version, about, after_help = EPILOGUE)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the HTTP service
    Serve(serve::Serve),
    /// Print a page, a file or standard input as Markdown
    Read(read::Read),
    /// Have a language model answer a question, or do a task, on the web
    Ask(ask::Ask),
    /// Save a site as Markdown files
    Crawl(crawl::Crawl),
    /// Serve the tools over MCP on standard input and output
    Mcp(mcp::Mcp),
    /// Check Chrome, its sandbox and the optional parts, and say how to mend them
    Doctor(doctor::Doctor),
    /// Print a script that completes this command in a shell
    #[command(after_help = "Example:\n  lectern completions bash > ~/.local/share/bash-completion/completions/lectern")]
    Completions { shell: clap_complete::Shell },
    #[command(name = compute::COMMAND, hide = true)]
    Task { name: String },
}

pub fn run() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Serve(serve) => block_on("info,rmcp=off", serve.run()),
        Command::Read(read) => block_on("error", read.run()),
        Command::Ask(ask) => block_on("error", ask.run()),
        Command::Crawl(crawl) => block_on("error", crawl.run()),
        Command::Mcp(mcp) => block_on("warn,rmcp=off", mcp.run()),
        Command::Doctor(doctor) => block_on("off", doctor.run()),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), env!("CARGO_PKG_NAME"), &mut script);
            print(&script).map(|()| ExitCode::SUCCESS)
        }
        Command::Task { name } => run_task(&name).map(|()| ExitCode::SUCCESS).map_err(internal),
    };
    outcome.unwrap_or_else(|failure| {
        note(&format!("error: {}", failure.text(Interface::Cli)));
        ExitCode::from(exit_code(failure.fault))
    })
}

fn run_task(name: &str) -> io::Result<()> {
    match name {
        DocumentConversion::NAME => compute::serve::<DocumentConversion>(),
        Validation::NAME => compute::serve::<Validation>(),
        _ => Err(io::ErrorKind::InvalidInput.into()),
    }
}

fn block_on(log_level: &str, command: impl Future<Output = Result<ExitCode, Failure>>) -> Result<ExitCode, Failure> {
    let filter = EnvFilter::try_from_env("LECTERN_LOG").unwrap_or_else(|_| EnvFilter::new(log_level));
    tracing_subscriber::fmt()
        .json()
        .flatten_event(true)
        .with_target(false)
        .with_env_filter(filter)
        .with_writer(io::stderr)
        .init();
    let bad_export =
        |error| Fault::BadRequest("OTEL").because(format!("Cannot export traces: {error}. Check the OTEL_ variables."));
    let traces = crate::llm::telemetry::export().map_err(bad_export)?;
    let runtime = tokio::runtime::Runtime::new().map_err(internal)?;
    let outcome = runtime.block_on(command);
    // A conversion or a name look-up that nobody waits for must not hold up the exit.
    runtime.shutdown_background();
    traces.map(|traces| traces.shutdown());
    outcome
}

fn exit_code(fault: Fault) -> u8 {
    match fault {
        Fault::Internal => 1,
        Fault::BadRequest(_) | Fault::NotFound | Fault::WrongMethod | Fault::Changed | Fault::Misdirected => 2,
        Fault::Forbidden
        | Fault::NotAllowed
        | Fault::KeyMissing
        | Fault::KeyWrong
        | Fault::Robots
        | Fault::OverBudget => 3,
        Fault::Unreadable | Fault::TooLarge | Fault::TooSlow => 4,
        Fault::Unavailable | Fault::Provider | Fault::NotConfigured | Fault::RateLimited(_) => 5,
    }
}
