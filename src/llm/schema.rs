//! An answer that must match a caller's JSON Schema.

use std::time::Duration;

use boon::{Compiler, Schemas, SchemeUrlLoader};
use genai::chat::{ChatMessage, ChatRequest};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{LlmError, Model, RunLog, text_of, unfenced};
use crate::compute::{ComputeError, Job, Task};
use crate::failure::{Failure, Fault};
use crate::limits::{Caller, RequestContext};
use crate::text::{one_line, shortened};

const MAX_REPAIRS: usize = 2;
const LARGEST_SCHEMA: usize = 64 << 10;
/// A usual schema takes milliseconds. One whose references multiply takes for ever.
const VALIDATION_TIME: Duration = Duration::from_secs(3);
const ADDRESS: &str = "https://lectern.invalid/schema.json";

pub struct AnswerSchema {
    /// The parameter that held the schema.
    name: &'static str,
    source: String,
    caller: Caller,
}

/// Checks a reply against a schema. The validator cannot be stopped, and recurses as deep as the schema tells it to.
#[derive(Serialize, Deserialize)]
pub struct Validation {
    schema: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Validity {
    Valid(String),
    Invalid(String),
    BadSchema(String),
}

impl Task for Validation {
    const NAME: &str = "validation";
    type Output = Validity;

    fn run(self, reply: &[u8]) -> Validity {
        let (mut compiler, mut schemas) = (Compiler::new(), Schemas::new());
        // The default loader would follow a `$ref` to a local file.
        compiler.use_loader(Box::new(SchemeUrlLoader::new()));
        let added = compiler.add_resource(ADDRESS, serde_json::from_str(&self.schema).unwrap_or_default());
        let root = match added {
            Ok(()) => compiler.compile(ADDRESS, &mut schemas),
            Err(error) => Err(error),
        };
        let root = match root {
            Ok(root) => root,
            Err(error) => return Validity::BadSchema(shortened(&one_line(&format!("{error:#}")), 300).into_owned()),
        };
        let reply = String::from_utf8_lossy(reply);
        let value: Value = match serde_json::from_str(&reply).or_else(|_| serde_json::from_str(unfenced(&reply))) {
            Ok(value) => value,
            Err(error) => return Validity::Invalid(format!("it is not JSON ({error})")),
        };
        match schemas.validate(&value, root) {
            Ok(()) => Validity::Valid(value.to_string()),
            Err(error) => Validity::Invalid(
                shortened(&one_line(&error.to_string().replace(ADDRESS, "schema")), 1_000).into_owned(),
            ),
        }
    }
}

impl AnswerSchema {
    /// Validates the schema up front, so that a bad one fails before any model call is paid for.
    pub async fn of(name: &'static str, schema: Option<&Value>, caller: Caller) -> Result<Option<Self>, Failure> {
        let Some(schema) = schema else { return Ok(None) };
        let schema = Self { name, source: schema.to_string(), caller };
        if schema.source.len() > LARGEST_SCHEMA {
            return Err(schema.refusal("it is larger than 64 KiB"));
        }
        schema.check("{}").await.map(|_| Some(schema))
    }

    fn refusal(&self, why: &str) -> Failure {
        Fault::BadRequest(self.name).because(format!("{} is not a usable JSON Schema: {why}. Correct it.", self.name))
    }

    pub fn instruction(&self) -> String {
        format!(
            "Give the answer as one JSON value that matches this JSON Schema, with no words around it:\n{}",
            self.source
        )
    }

    /// The value in the reply, or what is wrong with it.
    async fn check(&self, reply: &str) -> Result<Result<Value, String>, Failure> {
        let job = Job::new(reply.len(), &RequestContext::for_read(self.caller, None, Some(VALIDATION_TIME)));
        match job.run_isolated(&Validation { schema: self.source.clone() }, reply.as_bytes()).await {
            Ok(Validity::Valid(json)) => Ok(serde_json::from_str(&json).map_err(|error| error.to_string())),
            Ok(Validity::Invalid(fault)) => Ok(Err(fault)),
            Ok(Validity::BadSchema(why)) => Err(self.refusal(&why)),
            Err(ComputeError::TimedOut | ComputeError::Memory(_)) => Err(Fault::TooLarge.because(format!(
                "Checking an answer against {} takes too much time or memory. Give it fewer references to its own parts.",
                self.name
            ))),
            Err(error) => Err(error.into()),
        }
    }

    /// The value in `reply`, which answered `request`. The model is shown its faults, a bounded number of times.
    /// `body` takes from a reply the part that should be JSON.
    pub async fn conform(
        &self,
        model: &Model,
        mut request: ChatRequest,
        mut reply: String,
        log: &RunLog,
        mut body: impl FnMut(&str) -> String,
    ) -> Result<Value, Failure> {
        let mut repairs = 0;
        loop {
            let fault = match self.check(&body(&reply)).await? {
                Ok(value) => return Ok(value),
                Err(fault) if repairs == MAX_REPAIRS => return Err(LlmError::OffSchema(fault).into()),
                Err(fault) => fault,
            };
            let shown = if reply.is_empty() { "(no text)".to_owned() } else { reply };
            let complaint = format!("That answer is not valid: {fault}\nCall no tool. {}", self.instruction());
            request.messages.extend([ChatMessage::assistant(shown), ChatMessage::user(complaint)]);
            reply = text_of(&model.chat("repair", &request, log).await?);
            repairs += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_recursive_schema_is_taken() {
        let schema = r##"{"properties": {"children": {"items": {"$ref": "#"}}}, "required": ["name"]}"##;
        let check = |reply: &str| Validation { schema: schema.into() }.run(reply.as_bytes());
        assert!(matches!(check(r#"{"name": 1, "children": [{"name": 2}]}"#), Validity::Valid(_)));
        assert!(matches!(check(r#"{"name": 1, "children": [{}]}"#), Validity::Invalid(_)));
    }
}
