//! A tool as each provider's API wants it described.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use super::Tool;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Dialect {
    Mcp,
    OpenAi,
    Anthropic,
    Gemini,
}

impl Dialect {
    pub const NAMES: [(&str, Self); 4] =
        [("mcp", Self::Mcp), ("openai", Self::OpenAi), ("anthropic", Self::Anthropic), ("gemini", Self::Gemini)];
}

impl Tool {
    pub fn definition(&self, dialect: Dialect, prefix: &str) -> Value {
        let mut definition = json!({"name": format!("{prefix}{}", self.name), "description": self.description});
        let field = match dialect {
            Dialect::Mcp => "inputSchema",
            Dialect::Anthropic => "input_schema",
            // Gemini refuses an object with no properties.
            Dialect::Gemini if self.parameters["properties"] == json!({}) => return definition,
            Dialect::OpenAi | Dialect::Gemini => "parameters",
        };
        definition[field] = self.parameters.clone();
        if dialect == Dialect::OpenAi { json!({"type": "function", "function": definition}) } else { definition }
    }
}

pub(super) fn parameters<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::openapi3().with(|settings| settings.inline_subschemas = true);
    let mut schema = common_subset(settings.into_generator().into_root_schema_for::<T>().as_value());
    schema.remove("description");
    schema.entry("properties").or_insert(json!({}));
    schema.into()
}

/// Only the keywords that OpenAI, Anthropic and Gemini all document.
fn common_subset(schema: &Value) -> Map<String, Value> {
    let keep = |(keyword, value): (&String, &Value)| {
        let value = match keyword.as_str() {
            "type" | "description" | "required" => value.clone(),
            "enum" => value.as_array()?.iter().filter(|choice| !choice.is_null()).cloned().collect(),
            "items" => common_subset(value).into(),
            "properties" => value.as_object()?.iter().map(|(name, it)| (name.clone(), common_subset(it))).collect(),
            _ => return None,
        };
        Some((keyword.clone(), value))
    };
    schema.as_object().into_iter().flatten().filter_map(keep).collect()
}
