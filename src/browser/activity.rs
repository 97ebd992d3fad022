//! What a tab is doing: its document, and the requests and sockets that may still bring content.

use std::collections::HashMap;
use std::time::Duration;

use serde_json::Value;
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout_at};
use url::Url;

use super::BrowserError;
use super::cdp::{Event, text};
use crate::egress::{Gateway, Place};
use crate::text::pattern;

/// How long a page that keeps changing by itself waits for a request, which is most likely a long poll.
const PATIENCE: Duration = Duration::from_millis(1_400);
/// The same for a request whose address says that it is one, or that only reports back.
const BACKGROUND_PATIENCE: Duration = Duration::from_millis(500);
/// How long a page waits for a request that may well bring a part of it.
const LONG_PATIENCE: Duration = Duration::from_secs(5);
/// A stream that has spoken is given this long to say more.
const STREAM_PAUSE: Duration = Duration::from_millis(400);
/// A navigation that was asked for and has sent no request by now was cancelled by the page.
const START_TIME: Duration = Duration::from_secs(1);
const MAX_FRAMES: usize = 200;
const MAX_DATA_REQUESTS: usize = 64;
const MAX_TRACKED: usize = 2_000;

/// How much reason a page gives to think that content is still to come.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub enum Need {
    /// It has content and a ticker.
    Live,
    /// It has content and stands still.
    Still,
    /// It has an empty container where content would go.
    Vacant,
    /// It has little text.
    Thin,
    /// It is a shell, or says that it is loading.
    Waiting,
}

#[derive(Debug)]
struct Exchange {
    started: Instant,
    last_message: Option<Instant>,
    is_background: bool,
    is_socket: bool,
}

/// What a page asked the network for, background requests aside.
#[derive(Debug, Clone, Default)]
pub struct Requests {
    /// One name for each request by which a script asked for what could be content.
    pub data: Vec<String>,
    pub scripts: usize,
}

#[derive(Debug, Default)]
pub struct Activity {
    /// Counts the documents that the main frame has shown.
    pub documents: usize,
    pub is_navigating: bool,
    pub url: String,
    pub status: u16,
    pub last_modified: Option<String>,
    /// Counts the times that the virtual clock has used up what it was given.
    pub clock_stops: usize,
    /// Counts requests that ended and messages that came, background ones aside.
    pub arrivals: usize,
    /// Each frame with its parent, parents first.
    pub frames: Vec<(String, String)>,
    pub requests: Requests,
    /// Counts new documents, moves within one, and navigations that came to nothing.
    pub moves: usize,
    /// The address of the last navigation that failed, and Chrome's word for why.
    failure: Option<(Url, String)>,
    /// The id and address of the main frame's latest request.
    navigation: (String, Option<Url>),
    requested_at: Option<Instant>,
    main_frame: String,
    waits_for_media: bool,
    /// What began before this is not waited for.
    since: Option<Instant>,
    open: HashMap<String, Exchange>,
    times_asked: HashMap<String, usize>,
}

impl Activity {
    pub fn new(main_frame: &str, waits_for_media: bool) -> Self {
        Self { main_frame: main_frame.to_owned(), waits_for_media, ..Self::default() }
    }

    /// From now on, only what starts after this moment is expected.
    pub fn begin_action(&mut self) {
        (self.since, self.failure) = (Some(Instant::now()), None);
        self.times_asked.clear();
    }

    /// The next event, or an empty one when a navigation that never started is due to be given up.
    pub fn next_event<'a>(
        &self,
        events: &'a mut mpsc::Receiver<Event>,
    ) -> impl Future<Output = Option<Event>> + use<'a> {
        let due = self.requested_at.map(|at| at + START_TIME);
        async move {
            let Some(due) = due else { return events.recv().await };
            timeout_at(due, events.recv()).await.unwrap_or(Some(Event::default()))
        }
    }

    pub fn follow(&mut self, method: &str, event: &Value) {
        let id = text(event, "requestId");
        let (is_main_frame, is_navigation) = (text(event, "frameId") == self.main_frame, id == self.navigation.0);
        if self.requested_at.take_if(|at| at.elapsed() >= START_TIME).is_some() {
            self.is_navigating &= self.navigation.1.is_some();
        }
        match method {
            "Emulation.virtualTimeBudgetExpired" => self.clock_stops += 1,
            "Page.frameAttached" if self.frames.len() < MAX_FRAMES => {
                self.frames.push((text(event, "frameId").into(), text(event, "parentFrameId").into()));
            }
            "Page.frameDetached" => self.frames.retain(|(frame, _)| frame != text(event, "frameId")),
            "Page.frameNavigated" if text(&event["frame"], "id") == self.main_frame => {
                let frame = &event["frame"];
                let url = frame["unreachableUrl"].as_str().unwrap_or(text(frame, "url"));
                if !url.starts_with("about:") || self.documents > 0 {
                    self.begin_document(&format!("{url}{}", text(frame, "urlFragment")));
                }
            }
            "Page.frameRequestedNavigation" if is_main_frame && text(event, "url").starts_with("http") => {
                self.is_navigating = text(event, "disposition") == "currentTab";
                self.requested_at = Some(Instant::now());
            }
            "Page.navigatedWithinDocument" if is_main_frame => {
                (self.url, self.moves) = (text(event, "url").to_owned(), self.moves + 1);
                self.is_navigating &= self.navigation.1.is_some();
            }
            "Page.frameStoppedLoading" if is_main_frame && self.navigation.1.is_none() => self.is_navigating = false,
            "Network.requestWillBeSent" => match (text(event, "type"), text(&event["request"], "url")) {
                ("Document", url) if is_main_frame => {
                    (self.navigation, self.is_navigating) = ((id.to_owned(), Url::parse(url).ok()), true)
                }
                ("Image" | "Font" | "Media", _) if !self.waits_for_media => {}
                ("Ping" | "Prefetch" | "Preflight" | "CSPViolationReport", _) => {}
                // A worker's script ends in the worker's own session, where we would not hear of it.
                (_, url) if !url.starts_with("http") || text(event, "loaderId").is_empty() => {}
                (kind, url) => {
                    self.start(id, url, false);
                    self.note_request(id, kind, Some(url).filter(|_| event["request"]["hasPostData"] != true));
                }
            },
            "Network.responseReceived" if is_navigation => {
                let mut headers = event["response"]["headers"].as_object().into_iter().flatten();
                let modified = headers.find(|(name, _)| name.eq_ignore_ascii_case("last-modified"));
                self.last_modified = modified.and_then(|(_, value)| value.as_str()).map(str::to_owned);
                self.status = event["response"]["status"].as_u64().unwrap_or(200) as u16;
            }
            "Network.loadingFailed" if is_navigation && self.is_navigating => {
                let cause = text(event, "errorText");
                self.failure = self.navigation.1.take().map(|url| (url, cause.to_owned()));
                // Any other failure goes on to show Chrome's error page.
                if cause == "net::ERR_ABORTED" {
                    (self.is_navigating, self.moves) = (false, self.moves + 1);
                }
            }
            "Network.loadingFinished" | "Network.loadingFailed" | "Network.webSocketClosed" => {
                self.end(id);
                self.navigation.1.take_if(|_| is_navigation);
            }
            "Network.webSocketCreated" => {
                self.start(id, text(event, "url"), true);
                self.note_request(id, "WebSocket", None);
            }
            "Network.webSocketFrameSent" => self.ask_again(id),
            "Network.webSocketFrameReceived" | "Network.eventSourceMessageReceived" => self.message(id),
            _ => {}
        }
    }

    /// Why the last navigation failed, once.
    pub fn take_failure(&mut self, gateway: &Gateway) -> Option<BrowserError> {
        let (url, cause) = self.failure.take()?;
        Some(match &*cause {
            "net::ERR_ABORTED" => BrowserError::Download,
            // An error status with no body: the status is the news.
            "net::ERR_HTTP_RESPONSE_CODE_FAILURE" if self.status >= 400 => BrowserError::Status(self.status),
            _ => Place::of(&url)
                .ok()
                .and_then(|place| gateway.failure(&place))
                .map_or(BrowserError::Navigation(cause), BrowserError::from),
        })
    }

    /// A message that an action sends on an old socket is a request like any other.
    fn ask_again(&mut self, id: &str) {
        if let Some(exchange) = self.open.get_mut(id).filter(|it| Some(it.started) < self.since) {
            (exchange.started, exchange.last_message) = (Instant::now(), None);
        }
    }

    fn begin_document(&mut self, url: &str) {
        (self.documents, self.is_navigating, self.url) = (self.documents + 1, false, url.to_owned());
        self.open.clear();
        self.times_asked.clear();
        self.frames.clear();
        self.moves += 1;
        if self.navigation.1.is_some() {
            self.start(&self.navigation.0.clone(), "", false);
        }
    }

    fn start(&mut self, id: &str, url: &str, is_socket: bool) {
        if self.open.len() >= MAX_TRACKED || self.times_asked.len() >= 2 * MAX_TRACKED {
            return;
        }
        let background = pattern!(
            r"(?i)(?:[/_-](?:long-?)?poll(?:ing)?|/(?:comet|subscribe|listen|watch|updates|notifications|heartbeat|ping|collect|beacon|track|telemetry))/?(?:$|[?.])|transport=polling|^[a-z]+://[^/]*(?:google-analytics|doubleclick|googlesyndication|googletagmanager)\."
        );
        let mut count =
            |key: &str| *self.times_asked.entry(key.to_owned()).and_modify(|count| *count += 1).or_insert(1);
        let is_repeat = match url.split_once('?') {
            Some((path, _)) => count(url) > 1 || count(path) > 12,
            None => count(url) > 1 && !url.contains("graphql"),
        };
        let is_background = !is_socket && (is_repeat || background.is_match(url));
        self.open.entry(id.to_owned()).or_insert(Exchange {
            started: Instant::now(),
            last_message: None,
            is_background,
            is_socket,
        });
    }

    /// `url` is left out for a request that sends something. We do not see what, so it is like no other.
    fn note_request(&mut self, id: &str, kind: &str, url: Option<&str>) {
        match kind {
            _ if self.open.get(id).is_some_and(|exchange| exchange.is_background) => {}
            "Script" => self.requests.scripts += 1,
            "XHR" | "Fetch" | "EventSource" | "WebSocket" if self.requests.data.len() < MAX_DATA_REQUESTS => {
                self.requests.data.push(url.map_or_else(crate::random::id, str::to_owned));
            }
            _ => {}
        }
    }

    fn message(&mut self, id: &str) {
        if let Some(exchange) = self.open.get_mut(id) {
            exchange.last_message = Some(Instant::now());
        }
    }

    fn end(&mut self, id: &str) {
        self.arrivals += usize::from(self.open.remove(id).is_some_and(|exchange| !exchange.is_background));
    }

    pub fn is_quiet(&self) -> bool {
        self.open.is_empty()
    }

    /// Sockets do not hold the virtual clock back, so with one open it must keep to real time.
    pub fn has_socket(&self) -> bool {
        self.open.values().any(|exchange| exchange.is_socket)
    }

    /// Whether anything that is open is still worth waiting for.
    pub fn is_expecting(&self, need: Need) -> bool {
        self.open.values().any(|exchange| Some(exchange.started) >= self.since && exchange.is_expected(need))
    }

    /// Whether a request that could be for content has had no answer.
    pub fn has_unanswered(&self) -> bool {
        self.open.values().any(|it| !it.is_background && !it.is_socket && it.last_message.is_none())
    }
}

impl Exchange {
    fn is_expected(&self, need: Need) -> bool {
        let age = self.started.elapsed();
        match (need, self.last_message.map(|last| last.elapsed())) {
            (Need::Waiting, _) if self.is_background => age < LONG_PATIENCE,
            (Need::Thin, _) if self.is_background => age < PATIENCE,
            _ if self.is_background => age < BACKGROUND_PATIENCE,
            (Need::Waiting, Some(silence)) => silence < LONG_PATIENCE,
            (Need::Thin | Need::Vacant, Some(silence)) => age < LONG_PATIENCE && silence < PATIENCE,
            (Need::Live | Need::Still, Some(silence)) => age < PATIENCE && silence < STREAM_PAUSE,
            (Need::Waiting, None) => true,
            (Need::Thin, None) if !self.is_socket => true,
            (Need::Still, None) if self.is_socket => age < PATIENCE,
            (Need::Thin | Need::Vacant | Need::Still, None) => age < LONG_PATIENCE,
            (Need::Live, None) => age < PATIENCE,
        }
    }
}
