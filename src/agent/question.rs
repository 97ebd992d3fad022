//! What a caller asks, and the bounds of the run.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::failure::{Failure, Fault};
use crate::tools;

const LONGEST_QUESTION: usize = 200_000;
const MAX_HISTORY: usize = 200;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Question {
    pub question: String,
    /// Earlier questions and their answers, oldest first.
    #[serde(default)]
    pub history: Vec<Exchange>,
    /// The most replies that the model may give: 20 by default, up to 100.
    pub max_turns: Option<usize>,
    /// Input and output tokens over the whole run; 500,000 by default.
    #[serde(alias = "maxTokens")]
    pub token_budget: Option<usize>,
    /// Seconds for the whole run: 300 by default, up to 3,600.
    pub timeout: Option<u64>,
    /// A JSON Schema that the answer must match.
    pub schema: Option<Value>,
    /// Tools that wait for the caller's approval, which needs a streamed run. `acting` names all that give a page input.
    #[serde(default)]
    pub require_approval: Vec<String>,
    /// Seconds of silence that count as a refusal; 120 by default.
    pub approval_timeout: Option<u64>,
    /// Work in this session, under its options, and leave it open.
    pub session_id: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "an object with question and answer, or with role and content")]
pub enum Exchange {
    Pair { question: String, answer: Value },
    Message { role: Role, content: String },
}

#[derive(Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    User,
    Assistant,
}

pub struct Bounds {
    pub turns: usize,
    pub tokens: usize,
    pub time: Duration,
    pub approval_time: Duration,
}

impl Question {
    pub fn bounds(&self) -> Result<Bounds, Failure> {
        let bad = |name: &'static str, why: &str| Fault::BadRequest(name).because(format!("{name} {why}."));
        if self.question.trim().is_empty() || self.question.len() > LONGEST_QUESTION {
            return Err(bad("question", "must be text of up to 200,000 bytes"));
        }
        if self.history.len() > MAX_HISTORY {
            return Err(bad("history", "may have up to 200 entries. Leave out the oldest"));
        }
        tools::check_names("requireApproval", &self.require_approval)?;
        let within = |name, value: u64, most: u64| {
            (1..=most).contains(&value).then_some(value).ok_or_else(|| bad(name, &format!("must be from 1 to {most}")))
        };
        Ok(Bounds {
            turns: within("maxTurns", self.max_turns.unwrap_or(20) as u64, 100)? as usize,
            tokens: within("tokenBudget", self.token_budget.unwrap_or(500_000) as u64, 1_000_000_000)? as usize,
            time: Duration::from_secs(within("timeout", self.timeout.unwrap_or(300), 3_600)?),
            approval_time: Duration::from_secs(within("approvalTimeout", self.approval_timeout.unwrap_or(120), 3_600)?),
        })
    }
}
