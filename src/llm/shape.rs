//! An answer that must match a caller's JSON Schema.

use std::collections::HashMap;

use boon::{Compiler, SchemaIndex, Schemas, SchemeUrlLoader};
use genai::chat::{ChatMessage, ChatRequest};
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::{LlmError, Model, Trail, text_of, unfenced};
use crate::failure::{Failure, Fault};
use crate::text::{one_line, shortened};

const MAX_REPAIRS: usize = 2;
const LARGEST_SCHEMA: usize = 64 << 10;
const LARGEST_EXPANSION: usize = 100_000;
/// Of references, which also bounds the recursion over them.
const MAX_TARGETS: usize = 200;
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
        if expanded_size(&schema, &schema, &mut HashMap::new()) > LARGEST_EXPANSION {
            return Err(refuse("its references expand to more than 100,000 parts".into()));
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
            let fault = match tokio::task::block_in_place(|| self.check(&body(&reply))) {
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

/// How many values validation may visit. References that each name the next one twice would double it at every step.
fn expanded_size<'a>(node: &'a Value, root: &'a Value, sizes: &mut HashMap<&'a str, usize>) -> usize {
    let fields =
        node.as_object().into_iter().flatten().filter(|(name, _)| !matches!(name.as_str(), "$defs" | "definitions"));
    let parts = fields.map(|(_, value)| value).chain(node.as_array().into_iter().flatten());
    let own = parts.fold(1, |size: usize, part| size.saturating_add(expanded_size(part, root, sizes)));
    let Some(reference) = node["$ref"].as_str() else { return own };
    if !sizes.contains_key(reference) {
        // A reference met again inside its own target is recursion, which goes only as deep as the answer does.
        sizes.insert(reference, 1);
        let target = target_of(reference, root);
        let size = if sizes.len() > MAX_TARGETS {
            usize::MAX
        } else {
            target.map_or(1, |target| expanded_size(target, root, sizes))
        };
        sizes.insert(reference, size);
    }
    own.saturating_add(sizes[reference])
}

/// What a reference points to, by its path, its `$anchor` or its `$id`.
fn target_of<'a>(reference: &str, root: &'a Value) -> Option<&'a Value> {
    let (id, fragment) = reference.split_once('#').unwrap_or((reference, ""));
    let base = if id.is_empty() { root } else { part_with(root, "$id", id)? };
    let fragment = percent_decode_str(fragment).decode_utf8_lossy();
    base.pointer(&fragment).or_else(|| part_with(base, "$anchor", &fragment))
}

fn part_with<'a>(node: &'a Value, keyword: &str, name: &str) -> Option<&'a Value> {
    let mut parts =
        node.as_object().into_iter().flat_map(|it| it.values()).chain(node.as_array().into_iter().flatten());
    if node[keyword] == name { Some(node) } else { parts.find_map(|part| part_with(part, keyword, name)) }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_recursive_schema_is_taken() {
        let tree =
            Shape::new("schema", json!({"properties": {"children": {"items": {"$ref": "#"}}}, "required": ["name"]}))
                .unwrap();
        assert!(
            tree.check(r#"{"name": 1, "children": [{"name": 2}]}"#).is_ok()
                && tree.check(r#"{"name": 1, "children": [{}]}"#).is_err()
        );
    }

    #[test]
    fn a_schema_that_doubles_is_refused_however_it_refers() {
        for prefix in ["#/$defs/a", "#/%24defs/a", "#a", "a"] {
            let to = |level: usize| json!({"$ref": format!("{prefix}{level}")});
            let define = |level: usize| {
                let (name, keyword) = (format!("a{level}"), if prefix == "a" { "$id" } else { "$anchor" });
                let next = if level < 30 { to(level + 1) } else { json!({}) };
                (name.clone(), json!({keyword: name, "allOf": [next, next]}))
            };
            let starting_at = |level| {
                Shape::new("schema", json!({"$defs": (0..=30).map(define).collect::<Value>(), "allOf": [to(level)]}))
            };
            assert!(starting_at(28).is_ok(), "{prefix}");
            assert!(starting_at(0).is_err_and(|failure| failure.message.contains("expand")), "{prefix}");
        }
    }
}
