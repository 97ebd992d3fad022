//! From a request's headers and fields to its options.

use serde_json::{Map, Value, json};

use super::raw::RawOption;
use super::read::ReadOptions;
use super::table::OPTIONS;
use crate::advice::Interface;
use crate::reader::ReadError;
use crate::spelling;

/// More than a few unknown fields are one mistake.
const MAX_MISTAKES_TOLD: usize = 5;

/// What a route does about a field or a value that it does not know.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Unknown {
    Refuse,
    /// On Jina's routes, whose clients send what Jina passes over.
    Warn,
}

impl ReadOptions {
    /// `header` looks up a request header by name. `own_fields` are those of the body that the route reads itself.
    pub fn parse(
        header: impl Fn(&str) -> Option<String>,
        body: &Map<String, Value>,
        own_fields: &[&str],
        unknown: Unknown,
    ) -> Result<Self, ReadError> {
        let mut options = Self { mistakes: unknown_fields(body, own_fields), ..Self::default() };
        options.settle_mistakes("body", unknown)?;
        for spec in OPTIONS {
            let given = |value: Value, header| match spec.name {
                // An empty list of what is allowed must not pass as no list.
                "allowedDomains" if value.is_string() => {
                    RawOption::new(value, header).or(RawOption::new(json!([]), header))
                }
                _ => RawOption::new(value, header),
            };
            let from_header = spec.headers.iter().find_map(|name| given(header(name)?.into(), Some(*name)));
            let field = body
                .get(spec.name)
                .or_else(|| spec.name.split_once('.').and_then(|(outer, inner)| body.get(outer)?.get(inner)));
            let from_body = field.and_then(|value| given(value.clone(), None));
            if let Some(given) = if spec.body_wins { from_body.or(from_header) } else { from_header.or(from_body) } {
                let shown = given.header.unwrap_or(spec.name);
                let odd_word = spec.shape.words().and_then(|words| given.check_word(words).err());
                (spec.set)(&mut options, given)
                    .map_err(|why| ReadError::option(spec.name, format!("{shown} {why}.")))?;
                options.mistakes.extend(odd_word.map(|why| format!("{shown} {why}.")));
                options.settle_mistakes(spec.name, unknown)?;
            }
        }
        options.reconcile()?;
        Ok(options)
    }

    pub fn from_body(body: &Map<String, Value>, interface: Interface) -> Result<Self, ReadError> {
        let mut options = Self::parse(|_| None, body, &[], Unknown::Refuse)?;
        options.output.interface = interface;
        Ok(options)
    }

    fn settle_mistakes(&mut self, name: &'static str, unknown: Unknown) -> Result<(), ReadError> {
        if unknown == Unknown::Refuse && !self.mistakes.is_empty() {
            return Err(ReadError::option(name, self.mistakes.join(" ")));
        }
        self.output.warnings.append(&mut self.mistakes);
        Ok(())
    }
}

fn unknown_fields(body: &Map<String, Value>, own_fields: &[&str]) -> Vec<String> {
    if body.is_empty() {
        return Vec::new();
    }
    let known: Vec<&str> = OPTIONS.iter().map(|spec| spec.name).chain(own_fields.iter().copied()).collect();
    let names = body.iter().filter(|(_, value)| !value.is_null()).flat_map(|(name, value)| match value.as_object() {
        Some(inner) if name == "markdown" => inner.keys().map(|inner| format!("{name}.{inner}")).collect(),
        _ => vec![name.clone()],
    });
    let unknown = names.filter(|name| !known.contains(&name.as_str()));
    unknown.take(MAX_MISTAKES_TOLD).map(|name| spelling::unknown_field(&name, &known)).collect()
}
