//! An answer that must match a caller's JSON Schema.

use boon::{Compiler, SchemaIndex, Schemas, SchemeUrlLoader};
use genai::chat::{ChatMessage, ChatRequest};
use serde_json::Value;

use super::{LlmError, Model, Trail, text_of, unfenced};
use crate::failure::{Failure, Fault};
use crate::text::{one_line, shortened};

const MAX_REPAIRS: usize = 2;
const LARGEST_SCHEMA: usize = 64 << 10;
const ADDRESS: &str = "https://lectern.invalid/schema.json";

pub struct Shape {
    source: String,
    schemas: Schemas,
    root: SchemaIndex,
}

impl Shape {
    /// `name` is the parameter that held the schema.
    pub fn new(name: &'static str, schema: Value) -> Result<Self, Failure> {
        let refuse = |why: String| {
            Fault::BadRequest(name).because(format!(
                "{name} is not a usable JSON Schema: {}. Correct it.",
                shortened(&one_line(&why), 300)
            ))
        };
        let (source, mut compiler, mut schemas) = (schema.to_string(), Compiler::new(), Schemas::new());
        if source.len() > LARGEST_SCHEMA {
            return Err(refuse("it is larger than 64 KiB".into()));
        }
        // The default loader would follow a `$ref` to a local file.
        compiler.use_loader(Box::new(SchemeUrlLoader::new()));
        compiler.add_resource(ADDRESS, schema).map_err(|error| refuse(format!("{error:#}")))?;
        let root = compiler.compile(ADDRESS, &mut schemas).map_err(|error| refuse(format!("{error:#}")))?;
        Ok(Self { source, schemas, root })
    }

    pub fn instruction(&self) -> String {
        format!(
            "Give the answer as one JSON value that matches this JSON Schema, with no words around it:\n{}",
            self.source
        )
    }

    fn check(&self, reply: &str) -> Result<Value, String> {
        let value = serde_json::from_str(reply).or_else(|_| serde_json::from_str(unfenced(reply)));
        let value: Value = value.map_err(|error| format!("it is not JSON ({error})"))?;
        let fault = self
            .schemas
            .validate(&value, self.root)
            .err()
            .map(|error| one_line(&error.to_string().replace(ADDRESS, "schema")));
        fault.map_or(Ok(value), |fault| Err(shortened(&fault, 1_000).into_owned()))
    }

    /// The value in `reply`, which answered `request`. The model is shown its faults, a bounded number of times.
    /// `body` takes from a reply the part that should be JSON.
    pub async fn conform(
        &self,
        model: &Model,
        mut request: ChatRequest,
        mut reply: String,
        trail: &Trail,
        mut body: impl FnMut(&str) -> String,
    ) -> Result<Value, LlmError> {
        let mut repairs = 0;
        loop {
            let fault = match self.check(&body(&reply)) {
                Ok(value) => return Ok(value),
                Err(fault) if repairs == MAX_REPAIRS => return Err(LlmError::OffSchema(fault)),
                Err(fault) => fault,
            };
            let shown = if reply.is_empty() { "(no text)".to_owned() } else { reply };
            let complaint = format!("That answer is not valid: {fault}\nCall no tool. {}", self.instruction());
            request.messages.extend([ChatMessage::assistant(shown), ChatMessage::user(complaint)]);
            reply = text_of(&model.chat("repair", &request, trail).await?);
            repairs += 1;
        }
    }
}
