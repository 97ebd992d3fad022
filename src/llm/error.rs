//! Why the model gave no answer, in words that are safe to pass on.

use crate::egress::root_cause;
use crate::failure::{Failure, Fault};
use crate::text::{one_line, pattern, shortened};

#[derive(Debug, Clone, thiserror::Error)]
pub enum LlmError {
    #[error(
        "No language model is set up. Set GOOGLE_API_KEY for Gemini, or start Lectern with --llm-model (LECTERN_LLM_MODEL) \
         and --llm-api-key, or --llm-base-url for a local server."
    )]
    NoModel,
    #[error("The model {0} needs a key. Set --llm-api-key (LECTERN_LLM_API_KEY) or {1}.")]
    NoKey(String, &'static str),
    #[error("The model's settings are not usable: {0}. Check --llm-model and --llm-base-url.")]
    BadSettings(String),
    #[error("The model's provider answered {status}: {detail} {}", advice(*status))]
    Refused { status: u16, detail: String },
    #[error("The model's provider gave no usable answer: {0}. Check --llm-base-url, or try again later.")]
    NoAnswer(String),
    #[error(
        "The model's answer does not match the schema, even after repair: {0}. Simplify the schema, or use a stronger model."
    )]
    OffSchema(String),
}

impl LlmError {
    /// genai's own messages can hold the whole request, and a provider's can repeat the key.
    pub(super) fn explain(error: &genai::Error, key: Option<&str>) -> Self {
        use genai::Error::{ChatResponseGeneration, WebModelCall};
        use genai::webc::Error::{Reqwest, ResponseFailedStatus};
        let clean = |text: &str| {
            let text = key.map_or(text.to_owned(), |key| text.replace(key, "[key]"));
            shortened(&one_line(&pattern!(r"\b(?:sk-|AIza)[\w*-]{4,}").replace_all(&text, "[key]")), 400).into_owned()
        };
        match error {
            WebModelCall { webc_error: ResponseFailedStatus { status, body, .. }, .. } => {
                let parsed: serde_json::Value = serde_json::from_str(body).unwrap_or_default();
                Self::Refused {
                    status: status.as_u16(),
                    detail: clean(parsed["error"]["message"].as_str().unwrap_or(body)),
                }
            }
            WebModelCall { webc_error: Reqwest(error), .. } => Self::NoAnswer(clean(&root_cause(error))),
            ChatResponseGeneration { cause, .. } => Self::NoAnswer(clean(cause)),
            other => Self::NoAnswer(clean(&other.to_string())),
        }
    }
}

fn advice(status: u16) -> &'static str {
    match status {
        401 | 403 => "Check the model's key.",
        404 => "Check --llm-model and --llm-base-url.",
        429 | 500.. => "Try again later, or check the account's quota.",
        _ => "Check that the model takes tools and images, and that --llm-context fits it.",
    }
}

impl From<LlmError> for Failure {
    fn from(error: LlmError) -> Self {
        let fault = match error {
            LlmError::NoModel | LlmError::NoKey(..) | LlmError::BadSettings(_) => Fault::NotConfigured,
            LlmError::Refused { .. } | LlmError::NoAnswer(_) => Fault::Provider,
            LlmError::OffSchema(_) => Fault::Unreadable,
        };
        fault.because(error.to_string())
    }
}
