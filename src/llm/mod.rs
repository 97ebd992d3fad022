//! The operator's language model. Every call to it goes through [`Model::chat`], and so onto a [`RunLog`].

mod choice;
mod error;
mod log;
mod messages;
mod retry;
mod salvage;
mod schema;
pub mod telemetry;
mod usage;

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use genai::chat::{ChatOptions, ChatRequest, ChatResponse, ContentPart};
use genai::{Client, ModelIden};

pub use choice::Settings;
pub use error::LlmError;
pub use log::{Event, RunLog, Step};
pub use messages::{UNTRUSTED_RULE, is_cut, text_of, unfenced, untrusted, with_images};
pub use salvage::UNPARSED;
pub use schema::{AnswerSchema, Validation};
pub use usage::ModelUsage;

const CALL_TIME: Duration = Duration::from_secs(300);

type ClientResult = Result<Client, LlmError>;

pub struct Model {
    /// Made on first use, since most commands never call the model.
    client: LazyLock<ClientResult, Box<dyn FnOnce() -> ClientResult + Send>>,
    id: ModelIden,
    key: Option<String>,
    /// How many characters of page text one request may hold.
    pub max_input_chars: usize,
    /// Keep each call's whole input and output.
    records_content: bool,
}

impl Model {
    pub fn name(&self) -> &str {
        self.id.model_name.namespace_and_name().1
    }

    /// `purpose` tells the calls of one run apart.
    pub async fn chat(
        &self,
        purpose: &'static str,
        request: &ChatRequest,
        log: &RunLog,
    ) -> Result<ChatResponse, LlmError> {
        let client = self.client.as_ref().map_err(LlmError::clone)?;
        let (started, span) = (Instant::now(), telemetry::Span::chat(&self.id, log.span()));
        let options = ChatOptions::default().with_capture_raw_body(true);
        let outcome = retry::with_backoff(|| client.exec_chat(self.id.clone(), request.clone(), Some(&options))).await;
        let outcome = outcome.or_else(salvage::salvage).map_err(|error| LlmError::explain(&error, self.key.as_deref()));
        let usage = outcome.as_ref().map(|response| usage_of(request, response)).unwrap_or_default();
        crate::metrics::model_tokens(usage.input_tokens as u64, usage.output_tokens as u64);
        let content = self.records_content.then(|| telemetry::content(request, outcome.as_ref().ok()));
        span.end_chat(&outcome, usage, content.as_ref());
        let (input, output) = content.unzip();
        let (model, error) = (self.name().to_owned(), outcome.as_ref().err().map(LlmError::to_string));
        log.record(Step::Model {
            model,
            purpose,
            ms: started.elapsed().as_millis() as u64,
            usage,
            error,
            input,
            output,
        });
        outcome
    }
}

/// A server that reports no usage must not escape the budget, so it is estimated.
fn usage_of(request: &ChatRequest, response: &ChatResponse) -> ModelUsage {
    let count =
        |reported: Option<i32>, bytes: usize| reported.and_then(|it| usize::try_from(it).ok()).unwrap_or(bytes / 4);
    let text_size = |part: &ContentPart| if part.is_binary() { 4_000 } else { part.size() };
    let sent = request.messages.iter().flat_map(|message| message.content.parts()).map(text_size).sum();
    ModelUsage::new(
        count(response.usage.prompt_tokens, sent),
        count(response.usage.completion_tokens, response.content.size()),
    )
}
