//! What a tab has logged and requested since its document began, within bounds.

use std::collections::VecDeque;
use std::fmt;

use serde_json::Value;

use crate::browser::cdp::text;
use crate::text::{one_line, shortened, without_invisible};

const MAX_ENTRIES: usize = 500;
const LONGEST_TEXT: usize = 1_000;
const LONGEST_URL: usize = 300;

#[derive(Debug, Clone)]
pub struct Message {
    /// Counts up through the tab's life.
    pub number: usize,
    /// `uncaught`, `error`, `warning`, `log` and so on.
    pub level: String,
    pub text: String,
    /// The address, and the line and column from 1.
    pub source: Option<(String, u64, u64)>,
}

#[derive(Debug, Clone)]
pub struct Request {
    pub number: usize,
    id: String,
    method: String,
    pub url: String,
    pub kind: String,
    pub status: Option<u64>,
    pub failure: Option<String>,
}

#[derive(Default)]
pub struct Journal {
    pub messages: VecDeque<Message>,
    pub requests: VecDeque<Request>,
    pub entries: usize,
}

/// Chatter must not push out the errors.
fn push<T>(entries: &mut VecDeque<T>, entry: T, is_fault: fn(&T) -> bool) {
    if entries.len() == MAX_ENTRIES {
        entries.remove(entries.iter().take(MAX_ENTRIES / 2).position(|entry| !is_fault(entry)).unwrap_or(0));
    }
    entries.push_back(entry);
}

impl Journal {
    pub fn follow(&mut self, method: &str, event: &Value) {
        match method {
            "Runtime.consoleAPICalled" => {
                let parts: Vec<String> = event["args"].as_array().into_iter().flatten().map(show).collect();
                self.log(text(event, "type"), &parts.join(" "), &event["stackTrace"]["callFrames"][0]);
            }
            "Runtime.exceptionThrown" => {
                let details = &event["exceptionDetails"];
                let thrown = details.get("exception").map_or(text(details, "text").to_owned(), show);
                let thrown = thrown.split("\n    at ").next().unwrap_or("");
                self.log(
                    "uncaught",
                    thrown,
                    if details["url"].is_string() { details } else { &details["stackTrace"]["callFrames"][0] },
                );
            }
            // Failed requests are in the other list.
            "Log.entryAdded" if !matches!(text(&event["entry"], "source"), "network" | "recommendation") => {
                self.log(text(&event["entry"], "level"), text(&event["entry"], "text"), &event["entry"]);
            }
            "Network.requestWillBeSent" if !text(&event["request"], "url").starts_with("data:") => {
                self.update(event, |earlier| earlier.status = event["redirectResponse"]["status"].as_u64());
                self.request(event, &event["request"], text(event, "type"));
            }
            "Network.webSocketCreated" => self.request(event, event, "WebSocket"),
            "Network.responseReceived" | "Network.webSocketHandshakeResponseReceived" => {
                self.update(event, |request| request.status = event["response"]["status"].as_u64());
            }
            "Network.webSocketFrameError" => {
                self.update(event, |it| it.failure = Some(text(event, "errorMessage").to_owned()))
            }
            "Network.loadingFailed" => {
                let cause = event["corsErrorStatus"]["corsError"].as_str().or(event["blockedReason"].as_str());
                let cause = cause.map_or(text(event, "errorText").to_owned(), |cause| format!("blocked ({cause})"));
                self.update(event, |it| it.failure = it.status.is_none().then(|| it.failure.take().unwrap_or(cause)));
            }
            "Page.frameNavigated" if event["frame"]["parentId"].is_null() => {
                self.messages.clear();
                self.requests.retain(|request| request.id == text(&event["frame"], "loaderId"));
            }
            _ => {}
        }
    }

    fn log(&mut self, level: &str, message: &str, place: &Value) {
        let from_one = |field: &str| place[field].as_u64().map_or(0, |number| number + 1);
        let source = Some(text(place, "url")).filter(|url| url.starts_with("http"));
        let source = source
            .map(|url| (shortened(url, LONGEST_URL).into_owned(), from_one("lineNumber"), from_one("columnNumber")));
        let text = one_line(&shortened(message, LONGEST_TEXT));
        self.entries += 1;
        let text = without_invisible(&text).unwrap_or(text);
        push(
            &mut self.messages,
            Message { number: self.entries, level: level.to_owned(), text, source },
            Message::is_error,
        );
    }

    fn request(&mut self, event: &Value, request: &Value, kind: &str) {
        self.entries += 1;
        let request = Request {
            number: self.entries,
            id: text(event, "requestId").to_owned(),
            method: shortened(request["method"].as_str().unwrap_or("GET"), 20).into_owned(),
            url: shortened(text(request, "url"), LONGEST_URL).into_owned(),
            kind: kind.to_lowercase(),
            status: None,
            failure: None,
        };
        push(&mut self.requests, request, Request::has_failed);
    }

    pub fn update(&mut self, event: &Value, change: impl FnOnce(&mut Request)) {
        self.requests.iter_mut().rfind(|request| request.id == text(event, "requestId")).map(change);
    }
}

/// A value as the console would show it.
fn show(value: &Value) -> String {
    let preview = value["preview"]["properties"].as_array().filter(|_| matches!(text(value, "subtype"), "" | "array"));
    match (&value["value"], preview) {
        (Value::String(text), _) => text.clone(),
        (_, Some(properties)) if text(value, "subtype") == "array" => {
            format!("[{}]", properties.iter().map(|it| text(it, "value")).collect::<Vec<_>>().join(", "))
        }
        (_, Some(properties)) => {
            let pairs: Vec<_> =
                properties.iter().map(|it| format!("{}: {}", text(it, "name"), text(it, "value"))).collect();
            format!("{{{}}}", pairs.join(", "))
        }
        _ if text(value, "type") == "undefined" => "undefined".into(),
        (plain, None) => value["description"].as_str().map_or(plain.to_string(), str::to_owned),
    }
}

impl Message {
    pub fn is_error(&self) -> bool {
        matches!(&*self.level, "uncaught" | "error" | "assert")
    }
}

impl fmt::Display for Message {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "[{}] {}", self.level, self.text)?;
        match self.source.as_ref().filter(|_| self.is_error()) {
            Some((url, line, column)) if *column > 0 => write!(formatter, " ({url}:{line}:{column})"),
            Some((url, ..)) => write!(formatter, " ({url})"),
            None => Ok(()),
        }
    }
}

impl Request {
    /// A request that the page itself gave up is no fault.
    pub fn has_failed(&self) -> bool {
        self.status >= Some(400) || self.failure.as_ref().is_some_and(|cause| cause != "net::ERR_ABORTED")
    }
}

impl fmt::Display for Request {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let outcome =
            self.failure.as_ref().map(|cause| format!("failed: {cause}")).or(self.status.map(|it| it.to_string()));
        write!(formatter, "{} {} ({}) {}", self.method, self.url, self.kind, outcome.as_deref().unwrap_or("pending"))
    }
}
