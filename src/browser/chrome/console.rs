//! Console calls, uncaught errors and Chrome's own notices, as a console would show them.

use super::commands::{ExceptionDetails, RemoteObject, StackTrace};
use super::events::{ConsoleApiCalled, LogEntry};
use crate::browser::driver::{ConsoleMessage, Level, SourcePosition};

pub fn of_call(call: ConsoleApiCalled) -> ConsoleMessage {
    let text = call.args.iter().map(show).collect::<Vec<_>>().join(" ");
    ConsoleMessage { level: level(call.r#type), text, source: call.stack_trace.and_then(top_of) }
}

pub fn of_exception(details: ExceptionDetails) -> ConsoleMessage {
    let thrown = details.exception.as_ref().map_or(details.text, show);
    let own = details.url.map(|url| position(url, Some(details.line_number), Some(details.column_number)));
    let text = thrown.split("\n    at ").next().unwrap_or("").to_owned();
    ConsoleMessage { level: Level::Uncaught, text, source: own.or_else(|| top_of(details.stack_trace?)) }
}

/// `None` for a failed request, which has events of its own, and for a hint to the page's author.
pub fn of_notice(entry: LogEntry) -> Option<ConsoleMessage> {
    (!matches!(&*entry.source, "network" | "recommendation")).then(|| ConsoleMessage {
        level: level(entry.level),
        text: entry.text,
        source: entry.url.map(|url| position(url, entry.line_number, None)),
    })
}

/// The first line of what a script threw.
pub fn thrown(details: &ExceptionDetails) -> String {
    details.exception.as_ref().map_or(details.text.clone(), show).lines().next().unwrap_or("it threw").to_owned()
}

fn level(name: String) -> Level {
    match &*name {
        "error" => Level::Error,
        "assert" => Level::Assert,
        _ => Level::Other(name),
    }
}

fn top_of(trace: StackTrace) -> Option<SourcePosition> {
    let frame = trace.call_frames.into_iter().next()?;
    Some(position(frame.url, Some(frame.line_number), Some(frame.column_number)))
}

fn position(url: String, line: Option<i64>, column: Option<i64>) -> SourcePosition {
    let from_one = |number: Option<i64>| Some(usize::try_from(number?).ok()? + 1);
    SourcePosition { url, line: from_one(line), column: from_one(column) }
}

fn show(object: &RemoteObject) -> String {
    let json = object.value.as_ref().map(|value| value.get());
    let listed = |with_names: bool| {
        let properties = object.preview.iter().flat_map(|preview| &preview.properties);
        let shown = properties.map(|it| {
            let value = it.value.as_deref().unwrap_or("");
            if with_names { format!("{}: {value}", it.name) } else { value.to_owned() }
        });
        shown.collect::<Vec<_>>().join(", ")
    };
    match (&*object.r#type, object.subtype.as_deref()) {
        ("string", _) => json.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default(),
        ("undefined", _) => "undefined".into(),
        (_, Some("array")) if object.preview.is_some() => format!("[{}]", listed(false)),
        (_, None) if object.preview.is_some() => format!("{{{}}}", listed(true)),
        _ => object.description.as_deref().or(json).unwrap_or("null").to_owned(),
    }
}
