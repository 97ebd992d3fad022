//! Decides on each request that a tab has paused.

use std::sync::Arc;

use bytes::Bytes;
use tokio::sync::watch;
use tokio::task::JoinSet;
use url::Url;

use super::policy::{Downloads, Policy};
use super::state::State;
use super::written_site::{Files, WrittenSite};
use crate::browser::driver::{Headers, Page, PausedRequest, RequestAction, RequestFilter, ResourceKind, Response};
use crate::browser::error::{BrowserError, Result};
use crate::egress::Gateway;

/// Stands in for every image. A failed image would set off `onerror` handlers, and an empty one would collapse its box.
/// It is a clear GIF of 300 by 200; Chrome would build a whole document for each SVG.
const PLACEHOLDER: &[u8] = b"GIF89a\x2c\x01\xc8\0\x80\0\0\0\0\0\xff\xff\xff\
    \x21\xf9\x04\x01\0\0\0\0\x2c\0\0\0\0\x01\0\x01\0\0\x02\x02\x44\x01\0\x3b";
/// Of the requests that we make for a confined page, at once.
const MAX_FETCHES: usize = 256;

pub struct Handler {
    pub page: Arc<dyn Page>,
    pub state: watch::Sender<State>,
    pub gateway: Arc<Gateway>,
}

impl Handler {
    /// An answer that takes time is left to a task in `fetches`.
    pub async fn answer(&self, request: PausedRequest, policy: &Policy, fetches: &mut JoinSet<()>) {
        let Ok(url) = Url::parse(&request.url) else {
            return self.page.answer_request(&request.id, RequestAction::Abort);
        };
        let confinement = policy.written_site.as_ref().and_then(|site| site.confinement.as_ref());
        if let Some(confinement) = confinement.filter(|_| self.state.borrow().confines(&request) && !Files::holds(&url))
        {
            if request.method != "GET" || fetches.len() >= MAX_FETCHES {
                return self.page.answer_request(&request.id, RequestAction::Abort);
            }
            let (page, fetching) = (self.page.clone(), confinement.fetch(url, self.gateway.route()));
            fetches.spawn(async move {
                page.answer_request(&request.id, fetching.await.map_or(RequestAction::Abort, RequestAction::Fulfil))
            });
            return;
        }
        let action = self.decide(&request, &url, policy).await.unwrap_or_else(|refusal| {
            self.state.send_modify(|state| state.note_refusal(&request, refusal));
            RequestAction::Abort
        });
        self.page.answer_request(&request.id, action);
    }

    async fn decide(&self, request: &PausedRequest, url: &Url, policy: &Policy) -> Result<RequestAction> {
        let fulfil = |kind: &str, body| {
            let headers = [("content-type", kind), ("access-control-allow-origin", "*")];
            let headers = headers.map(|(name, value)| (name.to_owned(), value.to_owned())).into();
            Ok(RequestAction::Fulfil(Response { status: 200, headers, body: Bytes::from_static(body) }))
        };
        match (request.kind, &policy.written_site) {
            _ if policy.is_offline => return fulfil("text/html", b""),
            (_, Some(site)) if Files::holds(url) => return self.serve(request, url, site, policy).await,
            (ResourceKind::Image, _) if policy.skips_media => return fulfil("image/gif", PLACEHOLDER),
            (ResourceKind::Font | ResourceKind::Media, _) if policy.skips_media => return Ok(RequestAction::Abort),
            _ if policy.stays_on_page && request.is_navigation => return Ok(RequestAction::Abort),
            _ if policy.only_gets && request.method != "GET" => {
                self.state.send_modify(|state| state.network.note_refusal(url, request.kind));
                return Ok(RequestAction::Abort);
            }
            _ if request.is_navigation => {
                if let Some(replayed) = self.admit_navigation(request, url, policy).await? {
                    return Ok(RequestAction::Fulfil(replayed));
                }
            }
            (ResourceKind::Document, _) => self.gateway.admit_frame(url)?,
            _ => {}
        }
        let pauses_response = request.is_navigation && policy.downloads != Downloads::None;
        Ok(RequestAction::Continue { headers: changed_headers(request, url, policy), pauses_response })
    }

    /// Returns the answer, if we have it already.
    async fn admit_navigation(&self, request: &PausedRequest, url: &Url, policy: &Policy) -> Result<Option<Response>> {
        let (mut earlier, mut may_leave) = (0, true);
        self.state
            .send_modify(|state| (earlier, may_leave) = (state.navigation.count_request(), state.may_leave(request)));
        if let Some(replayed) = policy.replay.get(earlier) {
            return Ok(Some(replayed.clone()));
        } else if !may_leave {
            return Err(BrowserError::LeftWrittenSite);
        } else if policy.max_navigations.is_some_and(|most| earlier - policy.replay.len() >= most) {
            return Err(BrowserError::TooManyNavigations);
        }
        let is_public = self.gateway.admit_page(url).await?;
        self.state.send_modify(|state| state.has_been_public |= is_public);
        Ok(None)
    }

    async fn serve(
        &self,
        request: &PausedRequest,
        url: &Url,
        site: &WrittenSite,
        policy: &Policy,
    ) -> Result<RequestAction> {
        if request.is_navigation && site.confinement.is_some() {
            let mut filters = policy.filters();
            filters.push(RequestFilter::UrlPrefix(String::new()));
            self.page.intercept(&filters).await?;
            self.state
                .send_modify(|state| (state.filters, state.is_confined, state.is_leaving) = (filters, true, false));
        }
        Ok(RequestAction::Fulfil(site.serve(url)))
    }

    /// A second challenge for one request means that the credentials are wrong.
    pub fn answer_challenge(&self, id: String, url: &str, policy: Option<&Policy>) {
        let origin = Url::parse(url).map(|url| url.origin());
        let is_new = self.state.borrow().last_challenge != id;
        let credentials = policy.and_then(|policy| policy.credentials.as_ref());
        let credentials = credentials.filter(|it| is_new && origin == Ok(it.origin.origin()));
        self.page.answer_challenge(&id, credentials.map(|it| (&*it.username, &*it.password)));
        self.state.send_modify(|state| state.last_challenge = id);
    }
}

/// `None` if the request goes as it is.
fn changed_headers(request: &PausedRequest, url: &Url, policy: &Policy) -> Option<Headers> {
    let own =
        policy.headers.iter().filter(|(origin, _)| *origin == url.origin()).flat_map(|(_, headers)| headers.clone());
    // A navigation's client hints would give the size of the window.
    let hints = policy.viewport.iter().filter(|_| request.is_navigation).flat_map(|viewport| {
        request.headers.iter().filter_map(|(name, _)| match name.to_lowercase().trim_start_matches("sec-ch-") {
            "viewport-width" => Some((name.clone(), viewport.width.to_string())),
            "viewport-height" => Some((name.clone(), viewport.height.to_string())),
            _ => None,
        })
    });
    let changes: Headers = hints.chain(own).collect();
    let is_kept = |(name, _): &&(String, String)| !changes.iter().any(|(other, _)| other.eq_ignore_ascii_case(name));
    (!changes.is_empty()).then(|| request.headers.iter().filter(is_kept).chain(&changes).cloned().collect())
}
