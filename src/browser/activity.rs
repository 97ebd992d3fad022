//! What a tab is doing: its document, and the requests and sockets that may still bring content.

use std::collections::HashMap;
use std::time::Duration;

use tokio::time::Instant;

use crate::text::pattern;

/// How long a page that keeps changing by itself waits for a request, which is most likely a long poll.
const PATIENCE: Duration = Duration::from_millis(1_400);
/// The same for a request whose address says that it is one, or that only reports back.
const BACKGROUND_PATIENCE: Duration = Duration::from_millis(500);
/// How long a page waits for a request that may well bring a part of it.
const LONG_PATIENCE: Duration = Duration::from_secs(5);
/// A stream that has spoken is given this long to say more.
const STREAM_PAUSE: Duration = Duration::from_millis(400);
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
    open: HashMap<String, Exchange>,
    times_asked: HashMap<String, usize>,
}

impl Activity {
    pub fn begin_document(&mut self, url: &str) {
        (self.documents, self.is_navigating, self.url) = (self.documents + 1, false, url.to_owned());
        self.open.clear();
        self.times_asked.clear();
        self.frames.clear();
    }

    pub fn start(&mut self, id: &str, url: &str, is_socket: bool) {
        if self.open.len() >= MAX_TRACKED || self.times_asked.len() >= 2 * MAX_TRACKED {
            return;
        }
        let background = pattern!(
            r"(?i-u)poll|comet|subscribe|/(?:listen|watch|updates|notifications|heartbeat|ping|collect|beacon|track)\b|analytics|telemetry|doubleclick|googlesyndication|googletagmanager"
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

    pub fn message(&mut self, id: &str) {
        if let Some(exchange) = self.open.get_mut(id) {
            exchange.last_message = Some(Instant::now());
        }
    }

    pub fn end(&mut self, id: &str) {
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
        self.open.values().any(|exchange| exchange.is_expected(need))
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
