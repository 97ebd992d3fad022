//! `lectern ask`.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use clap::Args;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::sync::{mpsc, oneshot};

use super::settings::Settings;
use super::terminal::{INTERRUPTED, note, print, stop_signal};
use crate::agent::{self, Approval, Outcome, Question, Status};
use crate::failure::{Failure, Fault};
use crate::limits::Caller;
use crate::llm::{Event, RunLog, Step};
use crate::text::shortened;
use crate::tools::{Session, SessionOptions};

const EXAMPLES: &str = "Examples:
  lectern ask 'What does the Pro plan cost at example.com?'
  lectern ask 'Clone https://example.com' --out site
  lectern ask 'Order the blue one' --require-approval acting";
const BOUNDED: u8 = 6;

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Ask {
    question: String,
    /// Print the whole result as JSON
    #[arg(long)]
    json: bool,
    /// Save the files that the run wrote in this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// A JSON Schema for the answer, or a file that holds one
    #[arg(long, value_name = "JSON|FILE")]
    schema: Option<String>,
    /// The most replies that the model may give [default: 20]
    #[arg(long, value_name = "N")]
    max_turns: Option<usize>,
    /// Input and output tokens over the whole run [default: 500000]
    #[arg(long, value_name = "N")]
    token_budget: Option<usize>,
    /// Seconds for the whole run [default: 300]
    #[arg(long, value_name = "N")]
    timeout: Option<u64>,
    /// Tools to ask about before they run, comma-separated; `acting` is all that give a page input
    #[arg(long, value_delimiter = ',', value_name = "LIST")]
    require_approval: Vec<String>,
    #[command(flatten)]
    settings: Settings,
}

impl Ask {
    pub async fn run(self) -> Result<ExitCode, Failure> {
        let (toolbox, stop) = (self.settings.toolbox(1)?, stop_signal()?);
        let session = Arc::new(Session::new(&toolbox, SessionOptions::default(), Caller::default())?);
        let ((log, mut events), (approver, requests)) = (RunLog::with_listener(), mpsc::channel(1));
        let run = agent::run(session, self.question()?, &log, Some(approver)).await?;
        let follow = async { while events.recv().await.map(show_event).is_some() {} };
        let outcome = tokio::select! {
            biased;
            () = follow => None,
            () = ask_terminal(requests) => None,
            outcome = run => Some(outcome),
            () = stop => None,
        };
        std::iter::from_fn(|| events.try_recv().ok()).for_each(show_event);
        toolbox.stop().await;
        outcome.map_or(Ok(ExitCode::from(INTERRUPTED)), |outcome| self.show(&outcome?))
    }

    fn question(&self) -> Result<Question, Failure> {
        let schema = self.schema.as_ref().map(|given| {
            let bytes =
                if given.trim_start().starts_with('{') { Ok(given.clone().into_bytes()) } else { std::fs::read(given) };
            let parsed = bytes.and_then(|bytes| Ok(serde_json::from_str(&crate::text::decode(&bytes, None))?));
            parsed.map_err(|error| {
                Fault::BadRequest("schema")
                    .because(format!("Cannot read --schema: {error}. Give JSON or a file of it."))
            })
        });
        let Self { question, max_turns, token_budget, timeout, require_approval, .. } = self;
        Ok(Question {
            question: question.clone(),
            max_turns: *max_turns,
            token_budget: *token_budget,
            timeout: *timeout,
            schema: schema.transpose()?,
            require_approval: require_approval.clone(),
            ..Question::default()
        })
    }

    fn show(&self, outcome: &Outcome) -> Result<ExitCode, Failure> {
        let mut text =
            outcome.answer.as_str().filter(|_| self.schema.is_none()).map_or(outcome.answer.to_string(), printable);
        let citations = outcome.citations.iter().map(|it| {
            printable(&format!(
                "[{}] {} \"{}\" ({})",
                it.number,
                it.url,
                it.quote,
                if it.verified { "verified" } else { "NOT FOUND on that page" }
            ))
        });
        match (self.json, &self.schema) {
            (true, _) => text = json!(outcome).to_string(),
            (false, Some(_)) => citations.for_each(|line| note(&line)),
            (false, None) => text = format!("{text}\n\n{}", citations.collect::<Vec<_>>().join("\n")),
        }
        print(format!("{}\n", text.trim_end()).as_bytes())?;
        match &self.out {
            Some(folder) => outcome.files.iter().try_for_each(|(path, content)| save(&folder.join(path), content))?,
            None if !outcome.files.is_empty() && !self.json => {
                note("warning: The run wrote files. Add --out DIR to keep them.")
            }
            None => {}
        }
        Ok(if outcome.status == Status::Answered { ExitCode::SUCCESS } else { ExitCode::from(BOUNDED) })
    }
}

fn save(path: &Path, content: &str) -> Result<(), Failure> {
    let saved = path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::write(path, content));
    saved.map_err(|error| {
        Fault::BadRequest("out").because(format!("Cannot write {}: {error}. Check --out.", path.display()))
    })?;
    note(&format!("saved {}", path.display()));
    Ok(())
}

/// Text from a page must not steer the terminal.
fn printable(text: &str) -> String {
    text.replace(|it: char| it.is_control() && !matches!(it, '\n' | '\t'), "")
}

fn show_event(event: Event) {
    let Event::Step(step) = event else { return };
    let (line, ms, error) = match step {
        Step::Model { model, usage, ms, error, .. } => (format!("{model}: {} tokens", usage.total_tokens), ms, error),
        Step::Tool { name, arguments, ms, error, .. } => {
            (format!("  {name} {}", shortened(&arguments.to_string(), 120)), ms, error)
        }
    };
    note(&printable(&format!(
        "{line} ({:.1} s){}",
        ms as f64 / 1e3,
        error.map(|error| format!("\n    failed: {error}")).unwrap_or_default()
    )));
}

/// Anything but a yes refuses, and so does the end of the input. It never returns.
async fn ask_terminal(mut requests: mpsc::Receiver<(Approval, oneshot::Sender<bool>)>) {
    let mut lines = BufReader::new(tokio::io::stdin()).lines();
    while let Some((Approval { tool, arguments, elements }, mut answer)) = requests.recv().await {
        let prompt = printable(&format!("Allow {tool} {arguments} {}? [y/N] ", elements.join(", ")));
        write!(io::stderr(), "{prompt}{}", if io::stdin().is_terminal() { "" } else { "\n" }).ok();
        let line = tokio::select! { line = lines.next_line() => line.ok().flatten(), () = answer.closed() => None };
        answer.send(line.is_some_and(|line| matches!(&*line.trim().to_lowercase(), "y" | "yes"))).ok();
    }
    std::future::pending().await
}
