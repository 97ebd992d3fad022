//! What every request gets: an id, its failure in the form it asked for, and one line of log.

use std::time::Instant;

use axum::extract::{MatchedPath, Request};
use axum::middleware::Next;
use axum::response::Response;
use http::{HeaderValue, header};

use super::envelope::Envelope;
use super::error;
use crate::failure::Failure;

pub async fn request(request: Request, next: Next) -> Response {
    let started = Instant::now();
    let is_plain = |id: &&str| {
        (1..=128).contains(&id.len()) && id.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_.:".contains(&it))
    };
    let given = request.headers().get("x-request-id").and_then(|id| id.to_str().ok()).filter(is_plain);
    let id = given.map_or_else(crate::random::id, str::to_owned);
    let (method, envelope) = (request.method().clone(), Envelope::for_failure(request.headers()));
    // Only the route is logged: a target's URL, like a message about it, can hold a secret.
    let route = request.extensions().get::<MatchedPath>().cloned();
    let route = route.as_ref().map_or("", MatchedPath::as_str);

    let mut response = next.run(request).await;
    let failure = response.extensions_mut().remove::<Failure>();
    if let Some(failure) = &failure {
        response = error::render(failure, envelope);
    }
    let headers = response.headers_mut();
    headers.extend(HeaderValue::from_str(&id).ok().map(|id| (header::HeaderName::from_static("x-request-id"), id)));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    if failure.is_some() || !matches!(route, "/healthz" | "/readyz") {
        let (status, micros) = (response.status().as_u16(), started.elapsed().as_micros() as f64);
        crate::metrics::request(route, status, started.elapsed());
        let fault = failure.map(|failure| tracing::field::debug(failure.fault));
        tracing::info!(request_id = id, method = method.as_str(), route, status, ms = micros / 1e3, fault, "request");
    }
    response
}
