//! How many tokens a call or a run took.

use schemars::JsonSchema;
use serde::Serialize;

#[derive(Debug, Clone, Copy, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ModelUsage {
    pub input_tokens: usize,
    pub output_tokens: usize,
    pub total_tokens: usize,
}

impl ModelUsage {
    pub fn new(input_tokens: usize, output_tokens: usize) -> Self {
        Self { input_tokens, output_tokens, total_tokens: input_tokens + output_tokens }
    }
}
