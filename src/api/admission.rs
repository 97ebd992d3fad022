//! Holds a request to its key's limits, and its body to a time and a share of memory.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::Extension;
use axum::body::{Body, HttpBody};
use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use futures_util::{TryStreamExt, stream};
use http::Method;
use http_body_util::BodyExt;
use tokio::time::timeout_at;

use crate::failure::{Failure, Fault};
use crate::limits::{Caller, LARGE_BODY_BYTES, Quotas, RequestContext};

#[derive(Clone)]
pub struct Limits {
    pub quotas: Arc<Quotas>,
    pub upload_time: Duration,
}

pub async fn admit(
    State(limits): State<Limits>,
    Extension(caller): Extension<Caller>,
    mut request: Request,
    next: Next,
) -> Result<Response, Failure> {
    let permit = if starts_work(&request) { limits.quotas.admit(caller.key).await? } else { None };
    let is_late = (!request.body().is_end_stream()).then(Arc::<AtomicBool>::default);
    // It holds the slot of a large body until the request has been answered.
    let context = is_late.as_ref().map(|_| RequestContext::for_read(caller, None, Some(limits.upload_time)));
    if let Some((is_late, context)) = is_late.as_ref().zip(context.as_ref()) {
        request = request.map(|body| metered(body, context.clone(), is_late.clone()));
    }
    let response = next.run(request).await;
    if is_late.is_some_and(|it| it.load(Ordering::Relaxed)) {
        let seconds = limits.upload_time.as_secs();
        return Err(Fault::TooSlow.because(format!(
            "The request's body took more than {seconds} s. Send it again, or raise --upload-time."
        )));
    }
    // A stream is under way until its last line.
    Ok(match permit.filter(|_| response.body().size_hint().exact().is_none()) {
        Some(permit) => response.map(|body| Body::new(body.map_frame(move |frame| (frame, &permit).0))),
        None => response,
    })
}

/// A key at its limit must still be able to watch, finish and close what it has begun.
fn starts_work(request: &Request) -> bool {
    let (method, path) = (request.method(), request.uri().path());
    let only_listens = method == Method::GET && matches!(path, "/metrics" | "/mcp");
    !(only_listens || method == Method::DELETE || path.starts_with("/agent/approvals/"))
}

fn metered(body: Body, context: RequestContext, is_late: Arc<AtomicBool>) -> Body {
    let chunks = stream::try_unfold((body.into_data_stream(), 0), move |(mut chunks, bytes)| {
        let (is_late, context, deadline) = (is_late.clone(), context.clone(), context.deadline);
        let next = async move {
            if bytes > LARGE_BODY_BYTES {
                context.reserve_large_body().await;
            }
            let chunk = chunks.try_next().await?;
            Ok(chunk.map(|chunk| (chunk.len(), chunk)).map(|(length, chunk)| (chunk, (chunks, bytes + length))))
        };
        async move {
            timeout_at(deadline, next).await.unwrap_or_else(|elapsed| {
                is_late.store(true, Ordering::Relaxed);
                Err(axum::Error::new(elapsed))
            })
        }
    });
    Body::from_stream(chunks)
}
