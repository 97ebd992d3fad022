//! The steps of one run, kept for its result and passed on as they happen.

use std::sync::{Arc, Mutex};

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use tokio::sync::mpsc;

use super::telemetry::Span;
use super::usage::ModelUsage;
use crate::sync::Locked;

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Step {
    Model {
        model: String,
        /// `turn`, `repair`, `clone`, `extract` or `caption`.
        purpose: &'static str,
        ms: u64,
        #[serde(flatten)]
        usage: ModelUsage,
        #[serde(skip_serializing_if = "Option::is_none")]
        error: Option<String>,
        /// With `--llm-trace`.
        #[serde(skip_serializing_if = "Option::is_none")]
        input: Option<Value>,
        #[serde(skip_serializing_if = "Option::is_none")]
        output: Option<Value>,
    },
    Tool {
        name: String,
        arguments: Value,
        ms: u64,
        /// The start of what the model was told.
        result: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        error: Option<String>,
    },
}

#[derive(Debug)]
pub enum Event {
    Step(Step),
    /// The name of a tool, and a picture that it took, as a `data:` URL.
    Picture(String, String),
}

#[derive(Clone, Default)]
pub struct RunLog {
    steps: Arc<Mutex<Vec<Step>>>,
    /// The channel can be unbounded, since a run makes a bounded number of events.
    listener: Option<mpsc::UnboundedSender<Event>>,
    span: Option<Span>,
}

impl RunLog {
    pub fn with_listener() -> (Self, mpsc::UnboundedReceiver<Event>) {
        let (listener, events) = mpsc::unbounded_channel();
        (Self { listener: Some(listener), ..Self::default() }, events)
    }

    /// The same log, whose new spans are children of `span`.
    pub fn under(&self, span: &Span) -> Self {
        Self { span: Some(span.clone()), ..self.clone() }
    }

    pub fn span(&self) -> Option<&Span> {
        self.span.as_ref()
    }

    pub fn record(&self, step: Step) {
        self.emit(|| Event::Step(step.clone()));
        self.steps.locked().push(step);
    }

    pub fn emit(&self, event: impl FnOnce() -> Event) {
        if let Some(listener) = &self.listener {
            listener.send(event()).ok();
        }
    }

    pub fn steps(&self) -> Vec<Step> {
        self.steps.locked().clone()
    }

    pub fn usage(&self) -> ModelUsage {
        self.steps.locked().iter().fold(ModelUsage::default(), |sum, step| match step {
            Step::Model { usage, .. } => {
                ModelUsage::new(sum.input_tokens + usage.input_tokens, sum.output_tokens + usage.output_tokens)
            }
            Step::Tool { .. } => sum,
        })
    }
}
