//! The requests and sockets of a tab that may still bring content, and those that failed to.
//!
//! A request is judged by what it does, never by what it is called.

use std::collections::{HashMap, HashSet};
use std::hash::BuildHasher;
use std::time::Duration;

use http::{HeaderMap, header};
use serde::Serialize;
use tokio::time::Instant;
use url::Url;

use crate::browser::driver::{Event, Request, RequestFailure, ResourceKind};
use crate::fetch::CachePolicy;

/// A page that asks the same thing, or one path, more often than this is polling.
const MAX_SAME_REQUESTS: usize = 3;
const MAX_REQUESTS_OF_A_PATH: usize = 12;
const MAX_TRACKED: usize = 2_000;
const MAX_DATA_REQUESTS: usize = 64;

/// A request that has not ended, as waiting sees it.
#[derive(Debug, Clone, Copy, Default)]
pub struct OpenRequest {
    pub age: Duration,
    /// How long ago a socket or a stream of events last spoke, if it has.
    pub silence: Option<Duration>,
    pub is_socket: bool,
    pub is_of_worker: bool,
}

/// What a page asked the network for.
#[derive(Debug, Clone, Default)]
pub struct RequestLog {
    /// One name for each request by which a script got, or may yet get, some data.
    pub data: Vec<String>,
    pub scripts: usize,
}

/// Counts requests for data that broke down or that we refused.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Failures {
    /// Of the page's own site. A 404 is not one, since many a feed ends with it.
    pub own: usize,
    /// Of any site, and any refusal by the page's own.
    pub all: usize,
}

impl Failures {
    fn count(&mut self, is_of_own_site: bool) {
        (self.own, self.all) = (self.own + usize::from(is_of_own_site), self.all + 1);
    }
}

struct Tracked {
    started: Instant,
    last_message: Option<Instant>,
    kind: ResourceKind,
    is_of_worker: bool,
    is_poll: bool,
    is_of_own_site: bool,
    /// A digest of all that it asks.
    identity: u64,
    /// What its renewal would share with it if it were a long poll: its path, or with a body, all that it asks.
    renewal: u64,
    is_frame: bool,
    /// For the log, until it is answered.
    name: Option<String>,
    has_status: bool,
}

#[derive(Default)]
pub struct Network {
    pub waits_for_media: bool,
    /// Counts the requests and the workers that have ended. Polls do not count.
    pub arrivals: usize,
    /// What the site's own data allows a cache to do with the page.
    pub cache_policy: CachePolicy,
    pub data_failures: Failures,
    page: Option<Url>,
    open: HashMap<String, Tracked>,
    times_asked: HashMap<u64, usize>,
    /// The scripts and data that did not come, each with whether it is the site's own.
    failed: HashMap<u64, bool>,
    /// The documents of the site's own frames that did not come.
    failed_frames: HashSet<u64>,
    log: RequestLog,
    /// What began before this is not waited for.
    since: Option<Instant>,
    /// The renewals of the requests that were open when the action began.
    long_polls: HashSet<u64>,
    /// From each worker to the request for its script.
    workers: HashMap<String, String>,
}

impl Network {
    pub fn begin_action(&mut self) {
        self.since = Some(Instant::now());
        self.long_polls =
            self.open.values().filter(|it| it.kind != ResourceKind::WebSocket).map(|it| it.renewal).collect();
        self.times_asked.clear();
    }

    pub fn open(&self) -> Vec<OpenRequest> {
        let awaited = self.open.values().filter(|it| Some(it.started) >= self.since);
        let view = |it: &Tracked| OpenRequest {
            age: it.started.elapsed(),
            silence: it.last_message.map(|last| last.elapsed()),
            is_socket: it.kind == ResourceKind::WebSocket,
            is_of_worker: it.is_of_worker,
        };
        awaited.map(view).collect()
    }

    /// Whether a request is open that began before the action. It is not waited for, but it would hold the clock.
    pub fn has_earlier_requests(&self) -> bool {
        !self.long_polls.is_empty() || self.open.values().any(|it| Some(it.started) < self.since)
    }

    pub(super) fn note_refusal(&mut self, url: &Url, kind: ResourceKind) {
        if kind.is_data() {
            self.data_failures.count(self.page.as_ref().is_some_and(|page| is_same_site(page, url)));
        }
    }

    pub fn workers(&self) -> impl Iterator<Item = &String> {
        self.workers.keys()
    }

    /// Whether any script or data did not come, and whether any of the site's own did not.
    pub fn failures(&self) -> (bool, bool) {
        (!self.failed.is_empty(), self.failed.values().any(|is_own| *is_own))
    }

    pub fn has_failed_frame(&self) -> bool {
        !self.failed_frames.is_empty()
    }

    pub fn log(&self) -> RequestLog {
        let unanswered = self.open.values().filter_map(|it| it.name.clone());
        RequestLog {
            data: self.log.data.iter().cloned().chain(unanswered).take(MAX_DATA_REQUESTS).collect(),
            ..self.log
        }
    }

    pub(super) fn apply(&mut self, event: &Event) {
        match event {
            Event::Navigated { is_main_frame: true, url, request } => {
                self.page = Url::parse(url).ok();
                self.open.retain(|id, _| id == request);
                (self.times_asked, self.failed, self.failed_frames, self.long_polls, self.workers) = Default::default();
            }
            Event::RequestStarted(request) => self.start(request),
            Event::Responded { id, status, headers } => {
                self.note_frame(id, *status >= 500);
                self.respond(id, *status, headers);
            }
            Event::RequestFinished { id } => self.end(id),
            Event::RequestFailed { id, cause } => {
                if matches!(cause, RequestFailure::Other(_)) && self.open.get(id).is_some_and(|it| !it.has_status) {
                    self.note_frame(id, true);
                }
                // A status has said all there is to say, but for a body that broke off.
                let has_failed = |it: &&Tracked| match cause {
                    RequestFailure::Aborted | RequestFailure::Status => false,
                    RequestFailure::Other(_) => it.could_be_content() && (!it.has_status || it.last_message.is_none()),
                };
                if let Some(request) = self.open.get(id).filter(has_failed).filter(|_| self.failed.len() < MAX_TRACKED)
                {
                    self.failed.insert(request.identity, request.is_of_own_site);
                    if request.kind.is_data() {
                        self.data_failures.count(request.is_of_own_site);
                    }
                }
                self.end(id);
            }
            // A message that an action sends on an old socket is a request like any other.
            Event::MessageSent { id } => {
                if let Some(socket) = self.open.get_mut(id).filter(|it| Some(it.started) < self.since) {
                    (socket.started, socket.last_message) = (Instant::now(), None);
                }
            }
            Event::MessageReceived { id } => {
                if let Some(stream) = self.open.get_mut(id) {
                    stream.last_message = Some(Instant::now());
                }
            }
            Event::WorkerStarted { id, request } if self.workers.len() < MAX_TRACKED => {
                self.workers.insert(id.clone(), request.clone());
            }
            Event::WorkerEnded { id } => {
                let script = self.workers.remove(id);
                // We are not told which worker a request is of.
                self.open.retain(|id, it| {
                    Some(id) != script.as_ref() && !(it.is_of_worker && self.workers.is_empty() && it.kind.is_data())
                });
                self.arrivals += 1;
            }
            _ => {}
        }
    }

    fn start(&mut self, request: &Request) {
        let Request { id, url, method, kind, body, .. } = request;
        let is_on_network =
            url.starts_with("http") || url.starts_with("ws") || (request.is_of_worker && *kind == ResourceKind::Script);
        let can_matter = *kind != ResourceKind::Ping && (self.waits_for_media || !kind.is_media());
        let digest = |parts: &[&str]| foldhash::fast::FixedState::default().hash_one(parts);
        let path = digest(&[method, url.split('?').next().unwrap_or(url)]);
        let identity = digest(&[method, url, body.as_deref().unwrap_or("")]);
        let renewal = if body.is_some() { identity } else { path };
        if !is_on_network || !can_matter || self.long_polls.contains(&renewal) || self.open.contains_key(id) {
            return;
        }
        // So many open requests keep the page from finishing, whatever one more does.
        if self.open.len() >= MAX_TRACKED {
            return;
        }
        if self.times_asked.len() >= 2 * MAX_TRACKED {
            self.times_asked.clear();
        }
        let mut count = |key| *self.times_asked.entry(key).and_modify(|count| *count += 1).or_insert(1);
        let is_poll = (count(identity) > MAX_SAME_REQUESTS) | (count(path) > MAX_REQUESTS_OF_A_PATH);
        self.log.scripts += usize::from(*kind == ResourceKind::Script);
        let tracked = Tracked {
            started: Instant::now(),
            last_message: None,
            kind: *kind,
            is_of_worker: request.is_of_worker,
            is_poll,
            is_of_own_site: self
                .page
                .as_ref()
                .zip(Url::parse(url).ok())
                .is_some_and(|(page, url)| is_same_site(page, &url)),
            identity,
            renewal,
            is_frame: *kind == ResourceKind::Document && !request.is_navigation,
            // A request with a body gets a unique name.
            name: (kind.is_data() && !is_poll).then(|| if body.is_some() { crate::random::id() } else { url.clone() }),
            has_status: false,
        };
        self.open.insert(id.clone(), tracked);
    }

    fn note_frame(&mut self, id: &str, has_failed: bool) {
        let Some(frame) = self.open.get_mut(id).filter(|it| it.is_frame && it.is_of_own_site) else { return };
        frame.has_status = true;
        if !has_failed {
            self.failed_frames.remove(&frame.identity);
        } else if self.failed_frames.len() < MAX_TRACKED {
            self.failed_frames.insert(frame.identity);
        }
    }

    fn respond(&mut self, id: &str, status: u16, headers: &HeaderMap) {
        let Some(request) = self.open.get_mut(id).filter(|it| it.could_be_content() || it.kind.is_data()) else {
            return;
        };
        request.has_status = true;
        if request.kind.is_data() && (status >= 500 || status == 429) {
            self.data_failures.count(request.is_of_own_site);
        } else if request.kind.is_data() && status >= 400 && request.is_of_own_site {
            self.data_failures.all += 1;
        }
        // A page asks who is logged in, and is told that nobody is.
        if status < 400 || (request.kind.is_data() && matches!(status, 401 | 403)) {
            self.failed.remove(&request.identity);
        } else if request.could_be_content() && self.failed.len() < MAX_TRACKED {
            self.failed.insert(request.identity, request.is_of_own_site);
        }
        let text = |name| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or("");
        // Analytics beacons are answered with nothing. A 404 is different: the next page may have what this one lacks.
        let is_empty =
            status == 204 || text(header::CONTENT_LENGTH) == "0" || text(header::CONTENT_TYPE).starts_with("image/");
        if let Some(name) =
            request.name.take().filter(|_| (!is_empty || status >= 400) && self.log.data.len() < MAX_DATA_REQUESTS)
        {
            self.log.data.push(name);
        }
        if request.kind.is_data() && request.is_of_own_site && status < 400 && !is_empty {
            self.cache_policy = self.cache_policy.and(CachePolicy::of(headers).for_part());
        }
    }

    fn end(&mut self, id: &str) {
        self.arrivals += usize::from(self.open.remove(id).is_some_and(|request| !request.is_poll));
    }
}

impl Tracked {
    fn could_be_content(&self) -> bool {
        matches!(self.kind, ResourceKind::Script | ResourceKind::Xhr | ResourceKind::Fetch)
    }
}

fn is_same_site(page: &Url, other: &Url) -> bool {
    let [site, other_site] = [page, other].map(|url| url.domain().and_then(psl::domain_str));
    page.origin() == other.origin() || (site.is_some() && site == other_site)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_site_takes_in_its_subdomains() {
        for (page, other, expected) in [
            ("https://www.example.com", "https://api.example.com", true),
            ("https://www.example.co.uk", "https://cdn.example.co.uk", true),
            ("https://example.co.uk", "https://counter.co.uk", false),
            ("https://www.abc.de", "https://api.abc.de", true),
            ("https://one.github.io", "https://other.github.io", false),
            ("http://127.0.0.1:1", "http://127.0.0.1:2", false),
        ] {
            assert_eq!(is_same_site(&page.parse().unwrap(), &other.parse().unwrap()), expected, "{other}");
        }
    }
}
