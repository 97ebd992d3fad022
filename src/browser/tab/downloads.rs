//! Looks at the answer to a navigation that the browser made itself, and takes it as a file if it is one.

use http::{StatusCode, header};
use url::Url;

use super::policy::{Downloads, Policy};
use super::requests::Handler;
use crate::browser::driver::{PausedResponse, RequestAction};
use crate::browser::error::{BrowserError, Result};
use crate::fetch::{CachePolicy, Fetched, Hop, size_limit};
use crate::text::pattern;

pub async fn answer(response: PausedResponse, handler: &Handler, policy: Option<&Policy>) {
    let PausedResponse { id, url, status, headers } = response;
    let Handler { page, state, .. } = handler;
    let pass = || page.answer_request(&id, RequestAction::Continue { headers: None, pauses_response: false });
    let (Ok(url), Some(Ok(status))) = (Url::parse(&url), status.map(StatusCode::from_u16)) else { return pass() };
    let hop = Hop { url, status, headers };
    // An error page's cache headers say nothing about the page that follows it.
    if status.as_u16() < 400 {
        state.send_modify(|state| state.cache_policy = state.cache_policy.and(CachePolicy::of(&hop.headers)));
    }
    let has_page = state.borrow().navigation.documents > 0;
    if status.is_redirection() || !policy.is_some_and(|policy| is_wanted(&hop, policy.downloads, has_page)) {
        return pass();
    }
    let download = download(handler, &id, hop).await;
    state.send_modify(|state| match download {
        Ok(fetched) => state.download = Some(fetched),
        Err(error) => state.failure = Some(error),
    });
    page.answer_request(&id, RequestAction::Abort);
}

fn is_wanted(hop: &Hop, downloads: Downloads, has_page: bool) -> bool {
    let [kind, disposition] =
        [header::CONTENT_TYPE, header::CONTENT_DISPOSITION].map(|name| hop.header(name).unwrap_or(""));
    let is_page = (kind.is_empty() || kind.contains("html")) && !disposition.to_lowercase().starts_with("attachment");
    // A page that starts the download of a program is still the page that was asked for.
    let names_document = pattern!(r#"(?i)/pdf|officedocument|/csv|\.(?:pdf|docx|pptx|xlsx|csv)(?:$|[";])"#);
    let is_document = || [kind, disposition, hop.url.path()].iter().any(|it| names_document.is_match(it));
    match downloads {
        Downloads::None => false,
        Downloads::Documents => hop.status == StatusCode::OK && !is_page && (!has_page || is_document()),
        Downloads::All => true,
    }
}

async fn download(Handler { page, gateway, .. }: &Handler, id: &str, mut hop: Hop) -> Result<Fetched> {
    let body = page.take_body(id, size_limit(hop.header(header::CONTENT_TYPE))).await?;
    let is_encoded = hop.headers.remove(header::CONTENT_ENCODING).is_some();
    let promised = hop.header(header::CONTENT_LENGTH).and_then(|length| length.parse::<usize>().ok());
    if !is_encoded && promised.is_some_and(|length| body.len() < length) {
        return Err(BrowserError::Navigation("the download broke off".into()));
    }
    Ok(Fetched { redirects: Vec::new(), last: hop, body, met_public: gateway.route().public_only })
}
