//! `lectern doctor`: tries each part for real, and says how to mend what fails.

use std::process::ExitCode;
use std::time::Duration;

use clap::Args;
use genai::chat::ChatRequest;
use serde_json::{Map, json};

use super::settings::{Maybe, Settings, one};
use super::terminal::print;
use crate::failure::Failure;
use crate::llm::{LlmError, RunLog};
use crate::reader::ReadOptions;
use crate::search::{self, Query, SearchError};
use crate::store::{self, Store};
use crate::tools::Toolbox;

const CHECK_TIME: Duration = Duration::from_secs(40);

#[derive(Args)]
#[command(
    after_help = "It takes the settings of the other commands. It asks the model for one word, and makes one search."
)]
pub struct Doctor {
    /// The Redis or Valkey that `serve` would use
    #[arg(long, env = "LECTERN_REDIS_URL", value_name = "URL", hide_env_values = true)]
    redis_url: Option<Maybe<String>>,
    #[command(flatten)]
    settings: Settings,
}

enum Finding {
    Works(String),
    /// An optional part is not set up, or something is less safe than it could be.
    Warning(String),
    Fails(String),
}

impl Doctor {
    pub async fn run(self) -> Result<ExitCode, Failure> {
        let toolbox = self.settings.toolbox(0)?;
        let (chrome, model, search) =
            tokio::join!(in_time(chrome(&toolbox)), in_time(model(&toolbox)), in_time(searching(&toolbox)));
        toolbox.stop().await;
        let sandbox = match &chrome {
            _ if rustix::process::geteuid().is_root() => {
                Finding::Warning("Chrome has no sandbox for root. Run Lectern as an ordinary user.".into())
            }
            _ if self.settings.no_sandbox => {
                Finding::Warning("It is off. Leave out --no-sandbox unless every page is trusted.".into())
            }
            Finding::Works(_) => Finding::Works("on".into()),
            _ => Finding::Warning("It cannot be tried until Chrome starts.".into()),
        };
        let findings = [
            ("Chrome", chrome),
            ("Sandbox", sandbox),
            ("Model", model),
            ("Search", search),
            ("Redis", in_time(redis(one(&self.redis_url))).await),
        ];
        for (part, finding) in &findings {
            let (mark, text) = match finding {
                Finding::Works(text) => ("ok", text),
                Finding::Warning(text) => ("warning", text),
                Finding::Fails(text) => ("FAILED", text),
            };
            print(format!("{mark:8} {part:8} {text}\n").as_bytes())?;
        }
        Ok(if findings.iter().any(|(_, finding)| matches!(finding, Finding::Fails(_))) {
            ExitCode::from(5)
        } else {
            ExitCode::SUCCESS
        })
    }
}

async fn in_time(check: impl Future<Output = Finding>) -> Finding {
    let late =
        || Finding::Fails(format!("It gave no answer in {CHECK_TIME:?}. Check its address, and that it is running."));
    tokio::time::timeout(CHECK_TIME, check).await.unwrap_or_else(|_| late())
}

async fn chrome(toolbox: &Toolbox) -> Finding {
    match toolbox.reader.loader.browser.try_a_page().await {
        Ok(version) => Finding::Works(format!("version {version} runs a page")),
        Err(error) => Finding::Fails(error.to_string()),
    }
}

async fn model(toolbox: &Toolbox) -> Finding {
    match toolbox.model() {
        Err(error @ LlmError::NoModel) => {
            Finding::Warning(format!("{error} Only the agent, clone_page and captions need one."))
        }
        Err(error) => Finding::Fails(error.to_string()),
        Ok(model) => {
            match model.chat("turn", &ChatRequest::from_user("Reply with the word ready."), &RunLog::default()).await {
                Ok(_) => Finding::Works(format!("{} answers", model.name())),
                Err(error) => Finding::Fails(error.to_string()),
            }
        }
    }
}

async fn searching(toolbox: &Toolbox) -> Finding {
    let fields = Map::from_iter([("q".into(), json!("lectern")), ("respondWith".into(), json!("no-content"))]);
    let query = match Query::parse(|_| None, &fields) {
        Ok(query) => query,
        Err(failure) => return Finding::Fails(failure.message),
    };
    match search::search(toolbox.search.as_ref(), &toolbox.reader, &query, &ReadOptions::default(), Default::default())
        .await
    {
        Ok(_) | Err(SearchError::NoResults(_)) => Finding::Works("SearXNG answers in JSON".into()),
        Err(error @ SearchError::NoProvider) => Finding::Warning(error.to_string()),
        Err(error) => Finding::Fails(error.to_string()),
    }
}

async fn redis(url: Option<String>) -> Finding {
    let Some(url) = url else {
        return Finding::Warning("It is not set up. Only replicas need it: give them --redis-url.".into());
    };
    match Store::open(&url).await {
        Ok(store) if store.count(&store::key("doctor", ""), CHECK_TIME).await.is_some() => {
            Finding::Works("it takes a write".into())
        }
        Ok(_) => Finding::Fails(
            "It cannot be reached or written to. Check that it runs, and the address and password in --redis-url."
                .into(),
        ),
        Err(error) => Finding::Fails(error.to_string()),
    }
}
