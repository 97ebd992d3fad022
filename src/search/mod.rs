//! Searches the web through SearXNG, and reads the results together under one deadline.

mod error;
mod query;
mod searxng;
mod syntax;

use std::fmt::Write;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use schemars::JsonSchema;
use serde::Serialize;
use tokio::time::{Instant, timeout_at};

pub use error::SearchError;
pub use query::{PARAMETERS, Query};
pub use searxng::Provider;

use self::searxng::Hit;
use crate::extract::Verdict;
use crate::failure::Failure;
use crate::limits::{Caller, RequestContext};
use crate::reader::{Data, ReadError, ReadOptions, Reader, Source, Target};

const DEADLINE: Duration = Duration::from_secs(25);
const FAVICON_TIME: Duration = Duration::from_secs(3);
const LARGEST_FAVICON: usize = 64 << 10;

/// One result. If its page could not be read, `content` is empty and `warning` says why.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Found {
    #[serde(flatten)]
    pub data: Data,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image_width: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image_height: Option<u32>,
    /// A `data:` URL.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub favicon: Option<String>,
}

pub async fn search(
    provider: Option<&Provider>,
    reader: &Arc<Reader>,
    query: &Query,
    options: &ReadOptions,
    caller: Caller,
) -> Result<Vec<Found>, SearchError> {
    let context = RequestContext::for_read(caller, None, options.timeout.or(Some(DEADLINE)));
    let deadline = context.deadline;
    let asking = timeout_at(deadline, provider.ok_or(SearchError::NoProvider)?.ask(query, &context));
    let hits = asking.await.map_err(|_| SearchError::Provider("It did not answer in time.".into()))??;
    let is_permitted = |target: &Target| reader.loader.egress.check_document(&target.url, &options.load.route).is_ok();
    let hits = hits.into_iter().filter_map(|hit| Some((Target::parse(&hit.url).ok().filter(is_permitted)?, hit)));
    let hits: Vec<_> = hits.filter(|(target, _)| query.admits(&target.url)).collect();
    if hits.is_empty() {
        return Err(SearchError::NoResults(crate::text::shortened(&query.words, 100).into_owned()));
    }
    let time_left = deadline.saturating_duration_since(Instant::now());
    let mut options = options.clone();
    (options.timeout, options.output.token_budget) = (Some(time_left), None);
    let reads =
        hits.into_iter().take(query.count).map(|(target, hit)| complete(reader, target, hit, query, &options, caller));
    Ok(join_all(reads).await)
}

async fn complete(
    reader: &Arc<Reader>,
    target: Target,
    hit: Hit,
    query: &Query,
    options: &ReadOptions,
    caller: Caller,
) -> Found {
    let unread = |problem: Option<ReadError>| Data {
        url: target.url.to_string(),
        content: Some(String::new()),
        verdict: if problem.is_some() { Verdict::Empty } else { Verdict::Ok },
        warning: problem.map(|error| {
            format!("This result could not be read. {}", Failure::from(error).text(options.output.interface))
        }),
        ..Data::default()
    };
    let read = async {
        if !query.reads_pages {
            return unread(None);
        }
        let reading = reader.read(Source::Url(target.clone()), options.clone(), caller).await;
        reading.map_or_else(|error| unread(Some(error)), |reading| reading.data)
    };
    let icon = async { if query.wants_favicons { favicon(reader, &target, options, caller).await } else { None } };
    let (mut data, favicon) = tokio::join!(read, icon);
    if data.title.is_empty() {
        data.title = hit.title;
    }
    if !hit.snippet.is_empty() {
        data.description = hit.snippet;
    }
    let (image_width, image_height) = hit.image_size.unzip();
    Found { data, date: hit.date, source: hit.source, image_url: hit.image, image_width, image_height, favicon }
}

async fn favicon(reader: &Reader, target: &Target, options: &ReadOptions, caller: Caller) -> Option<String> {
    let url = target.url.join("/favicon.ico").ok()?;
    let context = RequestContext::for_read(caller, Some(&url), Some(FAVICON_TIME));
    let (kind, base64) = reader.loader.image(&url, None, &options.load.route, LARGEST_FAVICON, &context).await?;
    Some(format!("data:{kind};base64,{base64}"))
}

/// Jina's text layout for results.
pub fn to_text(results: &[Found]) -> String {
    let one = |(found, number): (&Found, usize)| {
        let Data { title, url, description, published_time, .. } = &found.data;
        let known = [("Published Time", published_time), ("Date", &found.date), ("Image URL", &found.image_url)];
        let known = known.into_iter().filter_map(|(label, value)| Some((label, value.as_deref()?)));
        let lines = [("Title", &**title), ("URL Source", url), ("Description", description)].into_iter().chain(known);
        let mut text = String::new();
        for (label, value) in lines.chain(found.data.warnings().map(|warning| ("Warning", warning))) {
            writeln!(text, "[{number}] {label}: {value}").ok();
        }
        let body = found.data.body();
        if body.is_empty() { text } else { format!("{text}\n{body}\n") }
    };
    results.iter().zip(1..).map(one).collect::<Vec<_>>().join("\n")
}
