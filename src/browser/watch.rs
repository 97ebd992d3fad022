//! Follows a tab's events: answers its paused requests and dialogs, and keeps its [`Activity`] current.

use std::collections::VecDeque;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use tokio::sync::{mpsc, watch};
use url::Url;

use super::BrowserError;
use super::activity::Activity;
use super::cdp::{Event, text};
use super::render::Job;
use super::tab::Tab;
use crate::egress::{Egress, Place, Route};
use crate::fetch::{Hop, MAX_REDIRECTS};
use crate::text::pattern;

/// Stands in for every image. A failed image would set off `onerror` handlers, and an empty one would collapse its box.
const PLACEHOLDER: &str = r#"<svg xmlns="http://www.w3.org/2000/svg" width="300" height="200"/>"#;
const MAX_FRAMES: usize = 200;

pub struct Watcher<'a> {
    tab: &'a Tab,
    job: &'a Job<'a>,
    egress: &'a Egress,
    activity: &'a watch::Sender<Activity>,
    route: Route,
    /// What the plain fetch received, played back so that the target is not asked twice.
    replay: VecDeque<(&'a Hop, &'a [u8])>,
    /// The id and address of the main frame's latest request.
    navigation: (String, Option<Url>),
    navigations: usize,
}

impl<'a> Watcher<'a> {
    pub fn new(tab: &'a Tab, job: &'a Job, egress: &'a Egress, activity: &'a watch::Sender<Activity>) -> Self {
        let route =
            Route { public_only: job.replay.is_some_and(|(fetched, _)| fetched.met_public), ..job.route.clone() };
        tab.gateway.set_route(route.clone());
        let replay = job.replay.into_iter().flat_map(|(fetched, html)| {
            fetched.redirects.iter().map(|hop| (hop, &[][..])).chain([(&fetched.last, html)])
        });
        Self {
            tab,
            job,
            egress,
            activity,
            route,
            replay: replay.collect(),
            navigation: Default::default(),
            navigations: 0,
        }
    }

    /// Runs until the read cannot go on.
    pub async fn run(mut self, mut events: mpsc::Receiver<Event>) -> BrowserError {
        while let Some(event) = events.recv().await {
            if let Err(error) = self.handle(&event.method, &event.params).await {
                return error;
            }
        }
        BrowserError::Lost
    }

    async fn handle(&mut self, method: &str, event: &Value) -> Result<(), BrowserError> {
        let id = text(event, "requestId");
        let is_main_frame = text(event, "frameId") == self.tab.main_frame;
        let is_navigation = id == self.navigation.0;
        let update = |change: &dyn Fn(&mut Activity)| self.activity.send_modify(change);
        match method {
            "Fetch.requestPaused" => return self.decide(event, is_main_frame).await,
            "Inspector.targetCrashed" => return Err(BrowserError::Crashed),
            "Inspector.detached" => return Err(BrowserError::Lost),
            "Page.javascriptDialogOpening" => {
                self.tab.page.send("Page.handleJavaScriptDialog", json!({"accept": true}))
            }
            "Emulation.virtualTimeBudgetExpired" => update(&|it| it.clock_stops += 1),
            "Page.frameAttached" if self.activity.borrow().frames.len() < MAX_FRAMES => {
                update(&|it| it.frames.push((text(event, "frameId").into(), text(event, "parentFrameId").into())));
            }
            "Page.frameDetached" => update(&|it| it.frames.retain(|(frame, _)| frame != text(event, "frameId"))),
            "Page.frameNavigated" if text(&event["frame"], "id") == self.tab.main_frame => {
                let (url, request) = (text(&event["frame"], "url"), &self.navigation.0);
                if !url.starts_with("about:") || self.activity.borrow().documents > 0 {
                    update(&|it| it.begin_document(url));
                    update(&|it| it.start(request, "", false));
                }
            }
            "Page.frameRequestedNavigation" if is_main_frame && text(event, "url").starts_with("http") => {
                update(&|it| it.is_navigating = text(event, "disposition") == "currentTab");
            }
            "Page.frameStoppedLoading" | "Page.navigatedWithinDocument"
                if is_main_frame && self.navigation.1.is_none() =>
            {
                update(&|it| it.is_navigating = it.documents == 0);
            }
            "Network.requestWillBeSent" => match (text(event, "type"), text(&event["request"], "url")) {
                ("Document", url) if is_main_frame => {
                    self.navigation = (id.to_owned(), Url::parse(url).ok());
                    update(&|it| it.is_navigating = true);
                }
                ("Image" | "Font" | "Media", _) if !self.job.wishes.pictures.any() => {}
                ("Ping" | "Prefetch" | "Preflight" | "CSPViolationReport", _) => {}
                // A worker's script ends in the worker's own session, where we would not hear of it.
                (_, url) if !url.starts_with("http") || text(event, "loaderId").is_empty() => {}
                (_, url) => update(&|it| it.start(id, url, false)),
            },
            "Network.responseReceived" if is_navigation => {
                let headers = event["response"]["headers"].as_object().into_iter().flatten();
                let modified = headers
                    .filter(|(name, _)| name.eq_ignore_ascii_case("last-modified"))
                    .find_map(|(_, it)| it.as_str());
                let status = event["response"]["status"].as_u64().unwrap_or(200) as u16;
                update(&|it| (it.status, it.last_modified) = (status, modified.map(str::to_owned)));
            }
            "Network.loadingFailed" if is_navigation && self.activity.borrow().is_navigating => {
                return self.navigation_failed(event);
            }
            "Network.loadingFinished" | "Network.loadingFailed" | "Network.webSocketClosed" => {
                update(&|it| it.end(id));
                self.navigation.1.take_if(|_| is_navigation);
            }
            "Network.webSocketCreated" => update(&|it| it.start(id, text(event, "url"), true)),
            "Network.webSocketFrameReceived" | "Network.eventSourceMessageReceived" => update(&|it| it.message(id)),
            _ => {}
        }
        Ok(())
    }

    fn navigation_failed(&mut self, event: &Value) -> Result<(), BrowserError> {
        let place = self.navigation.1.take().and_then(|url| Place::of(&url).ok());
        let (documents, status) = (self.activity.borrow().documents, self.activity.borrow().status);
        match text(event, "errorText") {
            // A download or an empty answer leaves the page as it was.
            "net::ERR_ABORTED" if documents > 0 => self.activity.send_modify(|it| it.is_navigating = false),
            "net::ERR_ABORTED" => return Err(BrowserError::Download),
            // An error status with no body: the status is the news.
            "net::ERR_HTTP_RESPONSE_CODE_FAILURE" if status >= 400 => return Err(BrowserError::Status(status)),
            cause => {
                let refusal = place.and_then(|place| self.tab.gateway.failure(&place));
                return Err(refusal.map_or(BrowserError::Navigation(cause.to_owned()), BrowserError::from));
            }
        }
        Ok(())
    }

    async fn decide(&mut self, event: &Value, is_main_frame: bool) -> Result<(), BrowserError> {
        let answer = |method, mut params: Value| {
            params["requestId"] = event["requestId"].clone();
            self.tab.page.send(method, params);
            Ok(())
        };
        let refuse = || answer("Fetch.failRequest", json!({"errorReason": "Aborted"}));
        let Ok(url) = Url::parse(text(&event["request"], "url")) else { return refuse() };
        let wants_media = self.job.wishes.pictures.any();
        match text(event, "resourceType") {
            "Image" if !wants_media => {
                let headers = [("Content-Type", "image/svg+xml"), ("Access-Control-Allow-Origin", "*")];
                return answer("Fetch.fulfillRequest", response(200, headers.into_iter(), PLACEHOLDER.as_bytes()));
            }
            "Font" | "Media" if !wants_media => return refuse(),
            "Document" if is_main_frame => {
                if let Some((hop, body)) = self.replay.pop_front() {
                    return answer("Fetch.fulfillRequest", replayed(hop, body));
                }
                self.navigations += 1;
                if self.navigations > MAX_REDIRECTS + 1 {
                    return Err(BrowserError::TooManyNavigations);
                }
                let place = self.egress.check_document(&url, &self.route)?;
                self.route.public_only |= self.egress.judge(&place, &self.route).await?.is_public;
                self.tab.gateway.set_route(self.route.clone());
            }
            "Document" if self.egress.check_document(&url, &self.route).is_err() => return refuse(),
            _ => {}
        }
        let own = &self.job.identity.headers;
        if own.is_empty() || url.origin() != self.job.url.origin() {
            return answer("Fetch.continueRequest", json!({}));
        }
        let usual = event["request"]["headers"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, it)| (name.as_str(), it.as_str().unwrap_or("")));
        let usual = usual.filter(|(name, _)| !own.iter().any(|(other, _)| other.eq_ignore_ascii_case(name)));
        answer(
            "Fetch.continueRequest",
            json!({"headers": entries(usual.chain(own.iter().map(|(name, it)| (&**name, &**it))))}),
        )
    }
}

fn entries<'a>(headers: impl Iterator<Item = (&'a str, &'a str)>) -> Value {
    headers.map(|(name, value)| json!({"name": name, "value": value})).collect()
}

fn response<'a>(status: u16, headers: impl Iterator<Item = (&'a str, &'a str)>, body: &[u8]) -> Value {
    json!({"responseCode": status, "responsePhrase": "OK", "responseHeaders": entries(headers), "body": STANDARD.encode(body)})
}

fn replayed(hop: &Hop, body: &[u8]) -> Value {
    let is_stale =
        |name: &str| matches!(name, "content-length" | "transfer-encoding" | "content-disposition" | "content-type");
    let headers =
        hop.headers.iter().filter_map(|(name, value)| Some((name.as_str(), str::from_utf8(value.as_bytes()).ok()?)));
    let headers = headers.filter(|(name, _)| !is_stale(name)).chain([("content-type", "text/html; charset=utf-8")]);
    // A person sees what is in a closed shadow root too.
    let closed_root = pattern!(r#"(?i)(<template\s[^>]*shadowrootmode=["']?)closed"#);
    response(
        hop.status.as_u16(),
        headers,
        closed_root.replace_all(&String::from_utf8_lossy(body), "${1}open").as_bytes(),
    )
}
