//! A reply in OpenAI's form whose tool arguments are not JSON. genai refuses all of it, but the model should hear of
//! its mistake like any other.

use genai::chat::{ChatResponse, MessageContent, ToolCall, Usage};
use serde_json::{Value, json};

/// The only key of arguments that could not be parsed. Providers want valid JSON back, even for those.
pub const UNPARSED: &str = "unparsedArguments";

pub fn salvage(error: genai::Error) -> genai::Result<ChatResponse> {
    let genai::Error::ChatResponseGeneration { model_iden, response_body, .. } = &error else { return Err(error) };
    let calls = response_body["choices"][0]["message"]["tool_calls"]
        .as_array()
        .and_then(|calls| calls.iter().map(call).collect::<Option<Vec<_>>>());
    let Some(calls) = calls.filter(|calls| !calls.is_empty()) else { return Err(error) };
    let count = |name: &str| response_body["usage"][name].as_i64().and_then(|count| count.try_into().ok());
    Ok(ChatResponse {
        content: MessageContent::from_tool_calls(calls),
        usage: Usage {
            prompt_tokens: count("prompt_tokens"),
            completion_tokens: count("completion_tokens"),
            ..Usage::default()
        },
        model_iden: model_iden.clone(),
        provider_model_iden: model_iden.clone(),
        reasoning_content: None,
        stop_reason: None,
        captured_raw_body: None,
        response_id: None,
    })
}

fn call(call: &Value) -> Option<ToolCall> {
    let text = call["function"]["arguments"].as_str().unwrap_or("").trim();
    let parsed = if text.is_empty() { Ok(json!({})) } else { serde_json::from_str(text) };
    Some(ToolCall {
        call_id: call["id"].as_str()?.to_owned(),
        fn_name: call["function"]["name"].as_str()?.to_owned(),
        fn_arguments: parsed.unwrap_or_else(|_| json!({UNPARSED: text})),
        thought_signatures: None,
    })
}
