//! `/crawl`: a JSON line for each page as it finishes, and then a summary.

use std::convert::Infallible;
use std::sync::Arc;

use axum::Extension;
use axum::body::Body;
use axum::response::{IntoResponse, Response};
use futures_util::stream;
use http::header::CONTENT_TYPE;
use http::{HeaderMap, Uri};
use schemars::JsonSchema;
use serde::Serialize;
use tokio_util::sync::CancellationToken;

use super::envelope::to_json;
use super::error::ErrorObject;
use super::fields::{Fields, read_options};
use crate::crawl::{Crawler, Event, FIELDS, Plan, Summary};
use crate::failure::Failure;
use crate::limits::Caller;
use crate::limits::Quotas;
use crate::reader::Data;
use crate::reader::options::Unknown;

pub const MEDIA_TYPE: &str = "application/x-ndjson";

#[derive(Clone)]
pub struct Endpoint {
    pub crawler: Arc<Crawler>,
    pub quotas: Arc<Quotas>,
    pub stopping: CancellationToken,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum CrawlLine {
    Page { url: String, data: Box<Data> },
    Failed { url: String, error: ErrorObject },
    End { summary: Summary },
}

pub async fn handle(
    Extension(endpoint): Extension<Endpoint>,
    Extension(caller): Extension<Caller>,
    uri: Uri,
    headers: HeaderMap,
    mut fields: Fields,
) -> Result<Response, Failure> {
    fields.add_query(&uri)?;
    let own_fields = FIELDS.map(|(name, ..)| name);
    let options = read_options(&headers, &fields.values, &own_fields, Unknown::Refuse)?.without_model()?;
    let crawl = endpoint.crawler.start(Plan::parse(&fields.values, options)?, caller).await?;
    // The crawl moves only when the caller takes a line, and ends when the caller hangs up.
    let lines = stream::unfold(Some((crawl, endpoint)), move |state| async move {
        let (mut crawl, endpoint) = state?;
        let next = async {
            if crawl.has_more() {
                endpoint.quotas.pace(caller.key).await;
            }
            crawl.next().await
        };
        let event = endpoint.stopping.run_until_cancelled(next).await;
        let is_cut_short = event.is_none();
        let line = match event.flatten() {
            Some(Event::Read { url, data: Some(data), .. }) => CrawlLine::Page { url, data },
            Some(Event::Failed { url, failure }) => CrawlLine::Failed { url, error: (&failure).into() },
            _ => CrawlLine::End { summary: crawl.summary(is_cut_short) },
        };
        let rest = (!matches!(line, CrawlLine::End { .. })).then_some((crawl, endpoint));
        Some((Ok::<_, Infallible>(to_json(&line) + "\n"), rest))
    });
    Ok(([(CONTENT_TYPE, MEDIA_TYPE)], [("x-accel-buffering", "no")], Body::from_stream(lines)).into_response())
}
