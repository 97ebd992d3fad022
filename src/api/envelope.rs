//! Text, JSON or an event stream, as `Accept` asks.

use axum::response::{IntoResponse, Response};
use http::HeaderMap;
use http::header::CONTENT_TYPE;
use schemars::JsonSchema;
use serde::Serialize;

use super::fields::header;
use crate::reader::Usage;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Envelope {
    Text,
    Json,
    Events,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "{T}Answer")]
pub struct Answer<T> {
    code: u16,
    status: u32,
    data: T,
    meta: Meta,
}

#[derive(Serialize, JsonSchema)]
struct Meta {
    usage: Usage,
}

impl Envelope {
    /// Text wins whenever it is acceptable, as in Jina.
    pub fn for_success(headers: &HeaderMap) -> Self {
        Self::first_accepted(headers, [Self::Text, Self::Events, Self::Json])
    }

    pub fn for_failure(headers: &HeaderMap) -> Self {
        Self::first_accepted(headers, [Self::Json, Self::Events, Self::Text])
    }

    fn first_accepted(headers: &HeaderMap, order: [Self; 3]) -> Self {
        let accept = header(headers, "accept").unwrap_or_default();
        let ranges = accept.split(',').filter_map(|range| range.trim().parse::<mime::Mime>().ok());
        let is_refused = |range: &mime::Mime| range.get_param("q").is_some_and(|q| q.as_str().parse() == Ok(0.0));
        let ranges: Vec<_> = ranges.filter(|range| !is_refused(range)).collect();
        let is_accepted = |envelope: &Self| ranges.iter().any(|range| envelope.ranges().contains(&range.essence_str()));
        order.into_iter().find(is_accepted).unwrap_or(order[0])
    }

    fn ranges(self) -> &'static [&'static str] {
        match self {
            Self::Text => &["text/plain", "text/*", "*/*"],
            Self::Json => &["application/json", "text/json", "application/*", "*/*"],
            Self::Events => &["text/event-stream"],
        }
    }

    pub fn answer<T: Serialize>(self, data: &T, usage: Usage, to_text: impl FnOnce(&T) -> String) -> Response {
        let body = match self {
            Self::Text => to_text(data),
            Self::Json => to_json(&Answer { code: 200, status: 20_000, data, meta: Meta { usage } }),
            Self::Events => event("data", data),
        };
        ([("x-usage-tokens", usage.tokens)], self.respond(body)).into_response()
    }

    pub fn respond(self, body: String) -> Response {
        let kind = match self {
            Self::Text => "text/plain; charset=utf-8",
            Self::Json => "application/json; charset=utf-8",
            Self::Events => "text/event-stream",
        };
        ([(CONTENT_TYPE, kind)], body).into_response()
    }
}

pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("our types have only string keys")
}

pub fn event(name: &str, data: &impl Serialize) -> String {
    format!("event: {name}\ndata: {}\n\n", to_json(data))
}
