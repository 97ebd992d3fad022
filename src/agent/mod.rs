//! A model in a loop with our tools. The model decides, our code executes, and our code decides when to stop.

mod approval;
mod captions;
mod citations;
mod conversation;
mod one_page;
mod prompt;
mod question;
mod turns;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

pub use approval::{Approval, Approvals, Approver};
pub use citations::{Citation, Source};
pub use one_page::read_with_model;
pub use question::Question;
pub use turns::run;

use crate::llm::{ModelUsage, Step};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "AgentStatus")]
pub enum Status {
    Answered,
    OutOfTurns,
    OutOfBudget,
    TimedOut,
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "AgentResult")]
pub struct Outcome {
    /// Text, or with `schema` the JSON value. A run that a bound ended gives what it had found, or with `schema` null.
    pub answer: Value,
    pub status: Status,
    /// The pages that were read, in order.
    pub sources: Vec<Source>,
    pub citations: Vec<Citation>,
    pub steps: Vec<Step>,
    /// What `write_file` and `clone_page` wrote, by path.
    pub files: BTreeMap<String, String>,
    pub usage: ModelUsage,
}
