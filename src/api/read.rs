//! `/r`: one read, in Jina's wire format.

use std::sync::Arc;

use axum::Extension;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use http::header::{AGE, CONTENT_TYPE};
use http::{HeaderMap, Method, Uri};
use serde_json::json;

use super::envelope::Envelope;
use super::fields::{Fields, Upload, header, read_options};
use super::loader;
use crate::failure::{Failure, Fault};
use crate::limits::Caller;
use crate::reader::options::Unknown;
use crate::reader::{Data, Reading, Source, Target, Usage};
use crate::tools::Toolbox;

/// Jina takes its key in `_token`.
const FIELDS: [&str; 6] = ["url", "urls", "html", "pdf", "file", "_token"];

pub async fn handle(
    State(toolbox): State<Arc<Toolbox>>,
    Extension(caller): Extension<Caller>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    mut fields: Fields,
) -> Result<Response, Failure> {
    let has_target = uri.path().len() > "/r/".len();
    let in_path = uri.path_and_query().filter(|_| has_target).map(|path| &path.as_str()["/r/".len()..]);
    match method {
        Method::GET if !has_target && uri.query().is_none() => return Ok(usage(headers).await),
        Method::GET => fields = Fields::default(),
        // With a target in the path, the query is the target's.
        _ if !has_target => fields.add_query(&uri)?,
        _ => {}
    }
    let mut options = read_options(&headers, &fields.values, &FIELDS, Unknown::Warn)?;
    // An upload has no address to put `#N` on.
    if let Some(number) = fields.values.get("url").and_then(|url| url.as_str()?.strip_prefix('#')?.parse().ok()) {
        options.output.page_number = Some(number);
        fields.values.remove("url");
    }
    if let Some(urls) = fields.values.get("urls").filter(|_| !has_target) {
        return loader::load(&toolbox.reader, urls, options.without_model()?, caller).await;
    }
    let envelope = Envelope::for_success(&headers);
    if envelope == Envelope::Text {
        options.output.formats.require_one()?;
    }
    let in_path = in_path.map(|path| without_own_prefix(path, &headers));
    let source = source(in_path, fields)?;
    let reading = if options.model.is_used() {
        Box::pin(crate::agent::read_with_model(&toolbox, source, options, caller)).await?
    } else {
        toolbox.reader.read(source, options, caller).await?
    };
    Ok(respond(&reading, envelope))
}

/// Models that were told to prefix every URL sometimes do it twice.
fn without_own_prefix<'a>(path: &'a str, headers: &HeaderMap) -> &'a str {
    let after_scheme = ["http://", "https://"].iter().find_map(|scheme| path.strip_prefix(scheme)).unwrap_or(path);
    let host = header(headers, "host").unwrap_or_default();
    after_scheme.strip_prefix(&format!("{host}/r/")).unwrap_or(path)
}

fn source(in_path: Option<&str>, mut fields: Fields) -> Result<Source, Failure> {
    let in_body = fields.take_text("url")?;
    let url = in_path.map(Target::from_path).or(in_body.as_deref().map(Target::parse)).transpose()?;
    for name in ["pdf", "file"] {
        if let Some(encoded) = fields.take_text(name)? {
            let bare: String = encoded.rsplit(";base64,").next().unwrap_or("").split_ascii_whitespace().collect();
            let not_base64 =
                |_| Fault::BadRequest(name).because(format!("{name} must be base64, or a multipart upload."));
            let bytes = STANDARD_PAD_INDIFFERENT.decode(bare).map_err(not_base64)?;
            fields.upload = Some(Upload { bytes: bytes.into(), content_type: None, name: None });
        }
    }
    Ok(match (fields.take_text("html")?, fields.upload) {
        (_, Some(Upload { bytes, content_type, name })) => Source::Posted { bytes, content_type, name, url },
        (Some(html), None) => Source::Html { html, url },
        (None, None) => Source::Url(url.map_or_else(|| Target::parse(""), Ok)?),
    })
}

fn respond(reading: &Reading, envelope: Envelope) -> Response {
    let Reading { data, from_cache, stages, .. } = reading;
    let timings: Vec<String> =
        stages.iter().map(|(name, time)| format!("{name};dur={:.1}", time.as_secs_f64() * 1e3)).collect();
    let headers = [("x-cache", if *from_cache { "hit" } else { "miss" }), ("server-timing", &timings.join(", "))];
    // Bare HTML, text and chunks have no place for a warning.
    let cursor = data.next_cursor.as_ref().map(|cursor| [("x-next-cursor", cursor)]);
    let verdict = [("x-verdict", json!(data.verdict).as_str().unwrap_or_default().to_owned())];
    let age = from_cache.then(|| [(AGE, reading.age().as_secs())]);
    let headers = (headers, cursor, verdict, age);
    match Some(envelope).filter(|it| *it == Envelope::Text).and_then(|_| data.png()) {
        Some(png) => {
            (headers, [(CONTENT_TYPE, "image/png")], [("x-usage-tokens", data.usage.tokens)], png).into_response()
        }
        None => (headers, envelope.answer(data, data.usage, Data::to_text)).into_response(),
    }
}

async fn usage(headers: HeaderMap) -> Response {
    let notes =
        [("Read", "GET /r/<url>"), ("Search", "GET /s/<query>"), ("Tools", "GET /tools"), ("API", "GET /openapi.yaml")];
    let fields: serde_json::Value = notes.iter().map(|(label, note)| (label.to_lowercase(), json!(note))).collect();
    let to_text = |_: &_| notes.iter().map(|(label, note)| format!("[{label}] {note}\n")).collect::<Vec<_>>().concat();
    Envelope::for_success(&headers).answer(&fields, Usage::default(), to_text)
}
