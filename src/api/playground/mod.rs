//! The playground and the API reference: static files in the binary, and Markdown rendered so that it stays inert.

mod preview;

use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Json, Router};
use http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY};
use serde_json::{Value, json};

use super::fields::Fields;
use crate::compute::Job;
use crate::failure::{Failure, Fault};
use crate::limits::{Caller, RequestContext};

/// Nothing loads from another host, and the only pictures are the screenshots that we took ourselves.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
const LARGEST_PREVIEW: usize = 4 << 20;

const FILES: [(&str, &str, &str); 9] = [
    ("/", "text/html", include_str!("index.html")),
    ("/docs", "text/html", include_str!("reference.html")),
    ("/playground/icon.svg", "image/svg+xml", include_str!("icon.svg")),
    ("/playground/style.css", "text/css", include_str!("style.css")),
    ("/playground/shared.js", "text/javascript", include_str!("shared.js")),
    ("/playground/read.js", "text/javascript", include_str!("read.js")),
    ("/playground/snippets.js", "text/javascript", include_str!("snippets.js")),
    ("/playground/ask.js", "text/javascript", include_str!("ask.js")),
    ("/playground/reference.js", "text/javascript", include_str!("reference.js")),
];

pub fn files<S: Clone + Send + Sync + 'static>() -> Router<S> {
    FILES.into_iter().fold(Router::new(), |router, (path, kind, content)| {
        let headers =
            [(CONTENT_SECURITY_POLICY, POLICY), (REFERRER_POLICY, "no-referrer"), (CACHE_CONTROL, "no-cache")];
        router.route(
            path,
            get(async move || (headers, [(CONTENT_TYPE, format!("{kind}; charset=utf-8"))], content).into_response()),
        )
    })
}

pub async fn render(
    axum::Extension(caller): axum::Extension<Caller>,
    mut fields: Fields,
) -> Result<Json<Value>, Failure> {
    let markdown = fields.take_text("markdown")?.unwrap_or_default();
    if markdown.len() > LARGEST_PREVIEW {
        return Err(Fault::TooLarge.because("The Markdown is too long to preview. Look at it raw, or set a bound."));
    }
    let html =
        Job::new(markdown.len(), &RequestContext::new(caller)).run(move || preview::inert_html(&markdown)).await?;
    Ok(Json(json!({"html": html})))
}
