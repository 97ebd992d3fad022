//! Follows the tab of a read: answers its paused requests and dialogs, and keeps its [`Activity`] current.

use std::collections::VecDeque;

use serde_json::{Value, json};
use tokio::sync::{mpsc, watch};

use super::BrowserError;
use super::activity::Activity;
use super::cdp::Event;
use super::paused::Paused;
use super::render::{Job, Replay};
use super::stage::Traces;
use super::tab::Tab;
use crate::egress::{Egress, Gateway, Route};
use crate::fetch::{Hop, MAX_REDIRECTS};
use crate::text::pattern;

/// Stands in for every image. A failed image would set off `onerror` handlers, and an empty one would collapse its box.
/// It is a clear GIF of 300 by 200; Chrome would build a whole document for each SVG.
const PLACEHOLDER: &[u8] = b"GIF89a\x2c\x01\xc8\0\x80\0\0\0\0\0\xff\xff\xff\
    \x21\xf9\x04\x01\0\0\0\0\x2c\0\0\0\0\x01\0\x01\0\0\x02\x02\x44\x01\0\x3b";

pub struct Watcher<'a> {
    tab: &'a Tab,
    gateway: &'a Gateway,
    job: &'a Job<'a>,
    egress: &'a Egress,
    activity: &'a watch::Sender<Activity>,
    /// What the plain fetch received, played back so that the target is not asked twice.
    replay: VecDeque<(&'a Hop, Replay<'a>)>,
    navigations: usize,
}

impl<'a> Watcher<'a> {
    pub fn new(
        tab: &'a Tab,
        gateway: &'a Gateway,
        job: &'a Job,
        egress: &'a Egress,
        activity: &'a watch::Sender<Activity>,
    ) -> Self {
        let public_only = job.replay.is_some_and(|replay| replay.fetched.met_public);
        gateway.set_route(Route { public_only, ..job.route.clone() });
        let replay = job.replay.into_iter().flat_map(|replay| {
            let redirects = replay.fetched.redirects.iter().map(move |hop| (hop, Replay { html: "", ..replay }));
            redirects.chain([(&replay.fetched.last, replay)])
        });
        Self { tab, gateway, job, egress, activity, replay: replay.collect(), navigations: 0 }
    }

    /// Runs until the read cannot go on.
    pub async fn run(mut self, events: &mut mpsc::Receiver<Event>, traces: &mut Traces) -> BrowserError {
        loop {
            let next = self.activity.borrow().next_event(events);
            let Some(event) = next.await else { return BrowserError::Lost };
            traces.note(&event.method, &event.params);
            if let Err(error) = self.handle(&event.method, &event.params).await {
                return error;
            }
        }
    }

    async fn handle(&mut self, method: &str, event: &Value) -> Result<(), BrowserError> {
        let mut failure = None;
        match method {
            "Fetch.requestPaused" => self.decide(Paused::new(&self.tab.page, event)).await?,
            "Inspector.targetCrashed" => return Err(BrowserError::Crashed),
            "Inspector.detached" => return Err(BrowserError::Lost),
            "Page.javascriptDialogOpening" => {
                self.tab.page.send("Page.handleJavaScriptDialog", json!({"accept": event["type"] == "beforeunload"}))
            }
            _ => self.activity.send_modify(|activity| {
                activity.follow(method, event);
                // A download or an empty answer leaves the page as it was.
                let has_page = activity.documents > 0;
                failure = activity
                    .take_failure(self.gateway)
                    .filter(|it| !(has_page && matches!(it, BrowserError::Download)));
            }),
        }
        match failure {
            // A page that we played back is no download. Its navigation was cut short by the death of its process.
            Some(BrowserError::Download)
                if self.navigations == 0 && self.job.replay.is_some_and(|it| !it.html.is_empty()) =>
            {
                Err(BrowserError::Crashed)
            }
            failure => failure.map_or(Ok(()), Err),
        }
    }

    async fn decide(&mut self, request: Paused<'_>) -> Result<(), BrowserError> {
        let wants_media = self.job.wishes.pictures.any();
        match (request.kind(), request.url()) {
            ("Image", _) if !wants_media => {
                request.fulfil(200, [("Content-Type", "image/gif"), ("Access-Control-Allow-Origin", "*")], PLACEHOLDER);
            }
            ("Font" | "Media", _) if !wants_media => request.refuse(),
            ("Document", Some(url)) if request.frame() == self.tab.main_frame => match self.replay.pop_front() {
                Some((hop, body)) => replay(request, hop, body),
                None => {
                    self.navigations += 1;
                    if self.navigations > MAX_REDIRECTS + 1 {
                        return Err(BrowserError::TooManyNavigations);
                    }
                    self.gateway.admit_page(&url).await?;
                    self.release(request, &url);
                }
            },
            ("Document", Some(url)) if self.egress.check_document(&url, self.job.route).is_err() => request.refuse(),
            (_, Some(url)) => self.release(request, &url),
            (_, None) => request.refuse(),
        }
        Ok(())
    }

    fn release(&self, request: Paused, url: &url::Url) {
        request.release(if url.origin() == self.job.url.origin() { &self.job.identity.headers } else { &[] });
    }
}

fn replay(request: Paused, hop: &Hop, Replay { html, encoding, .. }: Replay) {
    // A person sees what is in a closed shadow root too.
    let html = pattern!(r#"(?i)(<template\s[^>]*shadowrootmode=["']?)closed"#).replace_all(html, "${1}open");
    let (body, encoding, _) = encoding.encode(&html);
    let kind = format!("text/html; charset={}", encoding.name());
    let is_stale =
        |name: &str| matches!(name, "content-length" | "transfer-encoding" | "content-disposition" | "content-type");
    let headers =
        hop.headers.iter().filter_map(|(name, value)| Some((name.as_str(), str::from_utf8(value.as_bytes()).ok()?)));
    request.fulfil(
        hop.status.as_u16(),
        headers.filter(|(name, _)| !is_stale(name)).chain([("content-type", &*kind)]),
        &body,
    );
}
