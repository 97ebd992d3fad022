//! A scripted language model. It speaks each provider's wire format, and refuses what their documentation refuses.

use std::sync::{Arc, Mutex};

use axum::Json;
use axum::response::{IntoResponse, Response};
use http::{HeaderMap, StatusCode, Uri};
use serde_json::{Value, json};

use super::{Lectern, Site};

pub const KEY: &str = "the-model-key";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Provider {
    OpenAi,
    Anthropic,
    Gemini,
}

pub const PROVIDERS: [Provider; 3] = [Provider::OpenAi, Provider::Anthropic, Provider::Gemini];

/// A request, the same whichever provider's form it came in.
#[derive(Debug, Clone, Default)]
pub struct Asked {
    pub system: String,
    pub tools: Vec<String>,
    /// What users and the model said, in order.
    pub texts: Vec<String>,
    pub results: Vec<String>,
    pub images: usize,
    /// How many replies the model has given.
    pub turn: usize,
}

pub enum Say {
    Text(String),
    Calls(Vec<(&'static str, Value)>),
    Raw(Response),
    Nothing,
}

pub fn say(text: impl Into<String>) -> Say {
    Say::Text(text.into())
}

pub fn call(name: &'static str, arguments: Value) -> Say {
    Say::Calls(vec![(name, arguments)])
}

impl Asked {
    pub fn last(&self) -> &str {
        self.results.last().map_or("", |result| result)
    }

    /// What stands between two marks, on the latest line of any result that holds `words`.
    pub fn between(&self, words: &str, start: &str, end: char) -> String {
        let line = self
            .results
            .iter()
            .flat_map(|result| result.lines())
            .rfind(|line| line.contains(words) && line.contains(start));
        line.and_then(|line| line.split(start).nth(1)?.split(end).next())
            .unwrap_or_else(|| panic!("no {words} in {self:?}"))
            .to_owned()
    }

    pub fn reference(&self, words: &str) -> String {
        self.between(words, "[ref=", ']')
    }
}

pub struct Model {
    pub flags: Vec<String>,
    asked: Arc<Mutex<Vec<Asked>>>,
}

impl Model {
    pub async fn new(provider: Provider, script: impl Fn(&Asked) -> Say + Send + Sync + 'static) -> Self {
        let (script, asked) = (Arc::new(script), Arc::new(Mutex::new(Vec::new())));
        let log = asked.clone();
        let answer = axum::routing::post(async move |uri: Uri, headers: HeaderMap, Json(body): Json<Value>| {
            match provider.read(&uri, &headers, &body) {
                Ok(asked) => {
                    log.lock().unwrap().push(asked.clone());
                    match script(&asked) {
                        Say::Raw(response) => response,
                        Say::Nothing => std::future::pending().await,
                        Say::Text(text) => Json(provider.write(Some(text), Vec::new(), asked.turn)).into_response(),
                        Say::Calls(calls) => Json(provider.write(None, calls, asked.turn)).into_response(),
                    }
                }
                Err(message) => (StatusCode::BAD_REQUEST, Json(json!({"error": {"message": message}}))).into_response(),
            }
        });
        let site = Site::of([("/{*path}", answer.layer(axum::extract::DefaultBodyLimit::disable()))]).await;
        let name = ["some-local-model", "claude-sonnet-4-5", "gemini-3-flash"][provider as usize];
        Self {
            flags: ["--llm-model", name, "--llm-base-url", &site.base, "--llm-api-key", KEY].map(str::to_owned).into(),
            asked,
        }
    }

    pub fn serve(&self, more: &[&str]) -> Lectern {
        Lectern::with(&self.flags.iter().map(String::as_str).chain(more.iter().copied()).collect::<Vec<_>>())
    }

    pub fn asked(&self) -> Vec<Asked> {
        self.asked.lock().unwrap().clone()
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn string(value: &Value) -> String {
    value.as_str().map_or_else(|| list(value).iter().filter_map(|part| part["text"].as_str()).collect(), str::to_owned)
}

fn require(holds: bool, rule: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(rule.to_owned()) }
}

/// One piece of a message.
enum Part {
    Text(String),
    Image(bool),
    Call(String),
    Result(String, String),
}

impl Provider {
    fn read(self, uri: &Uri, headers: &HeaderMap, body: &Value) -> Result<Asked, String> {
        let has = |name: &str, value: &str| headers.get(name).is_some_and(|given| given == value);
        let (is_addressed, system, tools, messages) = match self {
            Self::OpenAi => (
                uri.path() == "/v1/chat/completions" && has("authorization", &format!("Bearer {KEY}")),
                list(&body["messages"])
                    .iter()
                    .filter(|it| it["role"] == "system")
                    .map(|it| string(&it["content"]))
                    .collect(),
                list(&body["tools"])
                    .iter()
                    .map(|tool| (&tool["function"]["name"], &tool["function"]["parameters"]))
                    .collect::<Vec<_>>(),
                list(&body["messages"]),
            ),
            Self::Anthropic => (
                uri.path() == "/v1/messages"
                    && has("x-api-key", KEY)
                    && headers.contains_key("anthropic-version")
                    && body["max_tokens"].is_u64(),
                string(&body["system"]),
                list(&body["tools"]).iter().map(|tool| (&tool["name"], &tool["input_schema"])).collect(),
                list(&body["messages"]),
            ),
            Self::Gemini => (
                uri.path().starts_with("/v1beta/models/gemini-")
                    && uri.path().ends_with(":generateContent")
                    && has("x-goog-api-key", KEY),
                string(&body["systemInstruction"]["parts"]),
                list(&body["tools"][0]["functionDeclarations"])
                    .iter()
                    .map(|it| (&it["name"], it.get("parameters").unwrap_or(&it["parametersJsonSchema"])))
                    .collect(),
                list(&body["contents"]),
            ),
        };
        require(is_addressed, "wrong path, key or headers")?;
        let is_outside_subset = |schema: &Value| {
            ["\"$", "\"additionalProperties\"", "\"const\"", "\"type\":["]
                .iter()
                .any(|it| schema.to_string().contains(it))
        };
        require(
            tools.iter().all(|(_, schema)| schema["type"] == "object" && !is_outside_subset(schema)),
            "a tool's schema is not supported",
        )?;

        let mut asked =
            Asked { system, tools: tools.iter().map(|(name, _)| string(name)).collect(), ..Asked::default() };
        let mut unanswered = Vec::new();
        for message in messages.iter().filter(|message| message["role"] != "system") {
            let is_model = matches!(message["role"].as_str(), Some("assistant" | "model"));
            asked.turn += usize::from(is_model);
            require(unanswered.is_empty() || !is_model, "a call has no result")?;
            for part in self.parts(message, asked.turn)? {
                require(
                    is_model || unanswered.is_empty() || matches!(part, Part::Result(..)),
                    "results must come straight after their calls",
                )?;
                match part {
                    Part::Text(text) => asked.texts.push(text),
                    Part::Image(is_png) => {
                        require(is_png && message["role"] == "user", "a bad image part").map(|()| asked.images += 1)?
                    }
                    Part::Call(id) => unanswered.push(id),
                    Part::Result(id, text) => {
                        require(!unanswered.is_empty() && unanswered.remove(0) == id, "a result has no call")?;
                        asked.results.push(text);
                    }
                }
            }
            require(
                is_model || self == Self::OpenAi || unanswered.is_empty(),
                "one message must hold all of a turn's results",
            )?;
        }
        require(
            unanswered.is_empty() && asked.texts.iter().all(|text| !text.is_empty()),
            "a call has no result, or a text is empty",
        )
        .map(|()| asked)
    }

    fn parts(self, message: &Value, turn: usize) -> Result<Vec<Part>, String> {
        let is_png = |data: &Value, start: &str| string(data).starts_with(&format!("{start}iVBOR"));
        let content = &message[if self == Self::Gemini { "parts" } else { "content" }];
        if message["role"] == "tool" {
            require(content.is_string(), "a tool message holds only text")?;
            return Ok(vec![Part::Result(string(&message["tool_call_id"]), string(content))]);
        }
        if let Some(first) = list(content).iter().find(|part| part["functionCall"].is_object()) {
            require(
                first["thoughtSignature"] == format!("signature-{}", turn - 1),
                "a function call is missing its thought signature",
            )?;
        }
        let parts = list(content).iter().map(|part| match part["type"].as_str() {
            Some("image_url") => Part::Image(is_png(&part["image_url"]["url"], "data:image/png;base64,")),
            Some("image") => {
                Part::Image(part["source"]["media_type"] == "image/png" && is_png(&part["source"]["data"], ""))
            }
            Some("tool_use") => Part::Call(string(&part["id"])),
            Some("tool_result") => Part::Result(string(&part["tool_use_id"]), string(&part["content"])),
            _ if part["functionCall"].is_object() => Part::Call(string(&part["functionCall"]["name"])),
            _ if part["functionResponse"].is_object() => Part::Result(
                string(&part["functionResponse"]["name"]),
                string(&part["functionResponse"]["response"]["content"]),
            ),
            _ => part
                .get("inline_data")
                .or(part.get("inlineData"))
                .map_or(Part::Text(string(&part["text"])), |it| Part::Image(is_png(&it["data"], ""))),
        });
        let plain = content
            .as_str()
            .filter(|text| !text.is_empty() || message["tool_calls"].is_null())
            .map(|text| Part::Text(text.to_owned()));
        Ok(plain
            .into_iter()
            .chain(parts)
            .chain(list(&message["tool_calls"]).iter().map(|call| Part::Call(string(&call["id"]))))
            .collect())
    }

    /// Every reply costs 100 tokens in and 10 out.
    fn write(self, text: Option<String>, calls: Vec<(&str, Value)>, turn: usize) -> Value {
        let calls = calls.into_iter().enumerate().map(|(index, (name, arguments))| {
            let id = format!("call_{turn}_{index}");
            match self {
                Self::OpenAi => json!({"id": id, "type": "function", "function": {"name": name, "arguments": arguments.as_str().map_or(arguments.to_string(), str::to_owned)}}),
                Self::Anthropic => json!({"type": "tool_use", "id": id, "name": name, "input": arguments}),
                Self::Gemini if index > 0 => json!({"functionCall": {"name": name, "args": arguments}}),
                Self::Gemini => json!({"functionCall": {"name": name, "args": arguments}, "thoughtSignature": format!("signature-{turn}")}),
            }
        });
        let (calls, ends) = (calls.collect::<Value>(), text.is_some());
        match self {
            Self::OpenAi => json!({
                "id": "a", "object": "chat.completion", "model": "m", "usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110},
                "choices": [{"index": 0, "finish_reason": if ends { "stop" } else { "tool_calls" }, "message": {"role": "assistant", "content": text, "tool_calls": calls}}],
            }),
            Self::Anthropic => json!({
                "id": "a", "type": "message", "role": "assistant", "model": "m", "usage": {"input_tokens": 100, "output_tokens": 10},
                "stop_reason": if ends { "end_turn" } else { "tool_use" }, "content": text.map_or(calls, |text| json!([{"type": "text", "text": text}])),
            }),
            Self::Gemini => json!({
                "candidates": [{"finishReason": "STOP", "content": {"role": "model", "parts": text.map_or(calls, |text| json!([{"text": text}]))}}],
                "modelVersion": "m", "usageMetadata": {"promptTokenCount": 100, "candidatesTokenCount": 10, "totalTokenCount": 110},
            }),
        }
    }
}
