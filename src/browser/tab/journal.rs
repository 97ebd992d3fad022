//! What a tab has logged and requested since its document began, within bounds.

use std::collections::VecDeque;
use std::fmt;

use url::Url;

use crate::browser::driver::{ConsoleMessage, Event, Level, RequestFailure, ResourceKind, SourcePosition};
use crate::egress::EgressError;
use crate::text::{one_line, shortened, without_invisible};

const MAX_ENTRIES: usize = 500;
const LONGEST_TEXT: usize = 1_000;
const LONGEST_URL: usize = 300;

#[derive(Debug, Clone)]
pub struct LoggedMessage {
    /// Counts up through the tab's life.
    pub number: usize,
    pub level: Level,
    pub text: String,
    pub source: Option<SourcePosition>,
}

#[derive(Debug, Clone)]
pub struct LoggedRequest {
    pub number: usize,
    id: String,
    method: String,
    pub url: String,
    pub kind: ResourceKind,
    pub status: Option<u16>,
    failure: Option<RequestFailure>,
}

#[derive(Default)]
pub struct Journal {
    pub messages: VecDeque<LoggedMessage>,
    pub requests: VecDeque<LoggedRequest>,
    entries: usize,
}

/// Chatter must not push out the errors.
fn push<T>(entries: &mut VecDeque<T>, entry: T, is_fault: fn(&T) -> bool) {
    if entries.len() == MAX_ENTRIES {
        entries.remove(entries.iter().take(MAX_ENTRIES / 2).position(|entry| !is_fault(entry)).unwrap_or(0));
    }
    entries.push_back(entry);
}

impl Journal {
    /// `refusal_of` gives the guard's reason for hanging up on an address.
    pub(super) fn apply(&mut self, event: &Event, refusal_of: impl Fn(&Url) -> Option<EgressError>) {
        match event {
            Event::Logged(message) => self.log(message),
            Event::Unreadable { name } => {
                let text = format!("Lectern could not decode the browser's event {name}, so this log may have gaps.");
                self.log(&ConsoleMessage { level: Level::Error, text, source: None });
            }
            Event::RequestStarted(request) if !request.url.starts_with("data:") => {
                if let Some(earlier) = request.redirected_by.and_then(|_| self.request(&request.id)) {
                    earlier.status = request.redirected_by;
                }
                self.entries += 1;
                let logged = LoggedRequest {
                    number: self.entries,
                    id: request.id.clone(),
                    method: shortened(&request.method, 20).into_owned(),
                    url: shortened(&request.url, LONGEST_URL).into_owned(),
                    kind: request.kind,
                    status: None,
                    failure: None,
                };
                push(&mut self.requests, logged, LoggedRequest::has_failed);
            }
            Event::Responded { id, status, .. } if let Some(request) = self.request(id) => {
                request.status = Some(*status)
            }
            Event::RequestFailed { id, cause }
                if let Some(request) = self.request(id).filter(|it| it.status.is_none()) =>
            {
                let refusal = Url::parse(&request.url).ok().and_then(|url| refusal_of(&url));
                request
                    .failure
                    .get_or_insert(refusal.map_or(cause.clone(), |it| RequestFailure::Other(it.to_string())));
            }
            Event::Navigated { is_main_frame: true, request, .. } => {
                self.messages.clear();
                self.requests.retain(|logged| logged.id == *request);
            }
            _ => {}
        }
    }

    pub(super) fn note_refusal(&mut self, id: &str, reason: String) {
        if let Some(request) = self.request(id) {
            request.failure = Some(RequestFailure::Other(reason));
        }
    }

    fn log(&mut self, ConsoleMessage { level, text, source }: &ConsoleMessage) {
        let source = source.as_ref().filter(|source| source.url.starts_with("http"));
        let source = source.map(|it| SourcePosition { url: shortened(&it.url, LONGEST_URL).into_owned(), ..*it });
        let text = one_line(&shortened(text, LONGEST_TEXT));
        self.entries += 1;
        let message = LoggedMessage {
            number: self.entries,
            level: level.clone(),
            text: without_invisible(&text).unwrap_or(text),
            source,
        };
        push(&mut self.messages, message, LoggedMessage::is_error);
    }

    fn request(&mut self, id: &str) -> Option<&mut LoggedRequest> {
        self.requests.iter_mut().rfind(|request| request.id == id)
    }
}

impl LoggedMessage {
    pub fn is_error(&self) -> bool {
        !matches!(self.level, Level::Other(_))
    }
}

impl fmt::Display for LoggedMessage {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let level = match &self.level {
            Level::Uncaught => "uncaught",
            Level::Error => "error",
            Level::Assert => "assert",
            Level::Other(name) => name,
        };
        write!(formatter, "[{level}] {}", self.text)?;
        match self.source.as_ref().filter(|_| self.is_error()) {
            Some(SourcePosition { url, line: Some(line), column: Some(column) }) => {
                write!(formatter, " ({url}:{line}:{column})")
            }
            Some(SourcePosition { url, .. }) => write!(formatter, " ({url})"),
            None => Ok(()),
        }
    }
}

impl LoggedRequest {
    /// A request that the page itself gave up is no fault.
    pub fn has_failed(&self) -> bool {
        self.status >= Some(400) || self.failure.as_ref().is_some_and(|cause| *cause != RequestFailure::Aborted)
    }
}

impl fmt::Display for LoggedRequest {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {} ({}) ", self.method, self.url, self.kind)?;
        match (&self.failure, self.status) {
            (Some(RequestFailure::Other(cause)), _) => write!(formatter, "failed: {cause}"),
            (Some(RequestFailure::Status), _) => write!(formatter, "failed: an error status"),
            (Some(RequestFailure::Aborted), _) => write!(formatter, "cancelled"),
            (None, Some(status)) => write!(formatter, "{status}"),
            (None, None) => write!(formatter, "pending"),
        }
    }
}
