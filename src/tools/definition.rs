//! A tool as each provider's API wants it described.

use serde_json::{Value, json};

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
