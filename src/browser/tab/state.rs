//! All that is known of a tab, as its events have told it.

use std::collections::BTreeSet;

use url::{Origin, Url};

use super::journal::Journal;
use super::navigation::Navigation;
use super::network::Network;
use super::written_site::Files;
use crate::browser::driver::{Dialog, Event, FileChooser, PausedRequest, RequestFailure, RequestFilter};
use crate::browser::error::BrowserError;
use crate::egress::{Endpoint, Gateway};
use crate::fetch::{CachePolicy, Fetched};

const MAX_FRAMES: usize = 200;
const MAX_ORIGINS: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum End {
    Crashed,
    Closed,
}

#[derive(Default)]
pub struct State {
    pub navigation: Navigation,
    pub network: Network,
    pub journal: Journal,
    /// Each frame with its parent, parents first.
    pub frames: Vec<(String, String)>,
    /// Counts the times that the virtual clock has used up what it was given.
    pub clock_stops: usize,
    pub end: Option<End>,
    /// Why the last navigation failed or was refused.
    pub failure: Option<BrowserError>,
    /// An event was lost, so some of this may be wrong.
    pub is_unreliable: bool,

    pub dialog: Option<Dialog>,
    pub dismissed_dialog: Option<Dialog>,
    pub file_chooser: Option<FileChooser>,
    pub pop_ups: usize,
    pub download: Option<Fetched>,
    /// Of the documents that the browser asked for itself.
    pub cache_policy: CachePolicy,

    /// It shows a public page, or has since it was last blank.
    pub has_been_public: bool,
    /// Of its frames so far. Each may have written to a storage of its own.
    pub origins: BTreeSet<String>,
    /// The browser remembers a password that has answered a challenge.
    pub has_sent_password: bool,
    pub has_had_worker: bool,

    /// It shows the session's written site, or a blank page that this led to.
    pub(super) is_confined: bool,
    /// Where the caller has just sent it.
    pub asked_url: Option<Url>,
    /// It is on its way from the written site to there.
    pub(super) is_leaving: bool,
    pub(super) last_challenge: String,
    pub(super) filters: Vec<RequestFilter>,
}

impl State {
    /// Forgets all that an earlier read has left.
    pub fn reset(&mut self) {
        *self = Self { end: self.end, filters: std::mem::take(&mut self.filters), ..Self::default() };
    }

    /// From now on, only what starts after this moment is expected.
    pub fn begin_action(&mut self) {
        self.network.begin_action();
        (self.failure, self.asked_url, self.is_leaving) = (None, None, false);
    }

    pub(super) fn apply(&mut self, event: Event, gateway: &Gateway) {
        // The browser knows only that the gateway hung up.
        let refusal_of = |url: &Url| gateway.failure(&Endpoint::of(url).ok()?);
        if let Some((url, cause)) = self.navigation.apply(&event) {
            // An abandoned navigation must not hide the failure of a later one.
            self.failure.take_if(|earlier| matches!(earlier, BrowserError::Download));
            self.failure.get_or_insert_with(|| match (cause, url.as_ref().and_then(refusal_of)) {
                (RequestFailure::Aborted, _) => BrowserError::Download,
                (RequestFailure::Status, _) => BrowserError::Status(self.navigation.answer.0),
                (_, Some(refusal)) => refusal.into(),
                (RequestFailure::Other(cause), None) => BrowserError::Navigation(cause),
            });
        }
        self.network.apply(&event);
        self.journal.apply(&event, refusal_of);
        match event {
            Event::FrameAttached { frame, parent } if self.frames.len() < MAX_FRAMES => {
                self.frames.push((frame, parent))
            }
            Event::FrameDetached { frame } => self.frames.retain(|(other, _)| *other != frame),
            Event::Navigated { is_main_frame, url, .. } => self.note_document(is_main_frame, Url::parse(&url).ok()),
            Event::RequestStarted(request) => {
                self.has_sent_password |=
                    request.url.split('/').nth(2).is_some_and(|authority| authority.contains('@'));
                self.has_had_worker |= request.is_of_worker;
            }
            Event::WorkerStarted { .. } => self.has_had_worker = true,
            Event::DialogClosed => self.dialog = None,
            Event::FileChooserOpened(chooser) => self.file_chooser = Some(chooser),
            Event::PopUpOpened => self.pop_ups += 1,
            Event::ClockStopped => self.clock_stops += 1,
            Event::Crashed => self.end = Some(End::Crashed),
            Event::Unreadable { name } => {
                tracing::warn!(event = name, "An event of the browser cannot be decoded. Report the browser's version");
                self.is_unreliable = true;
            }
            _ => {}
        }
    }

    fn note_document(&mut self, is_main_frame: bool, url: Option<Url>) {
        if is_main_frame {
            self.frames.clear();
            self.is_confined &= !url.as_ref().is_some_and(|url| url.scheme().starts_with("http") && !Files::holds(url));
        }
        let origin = url.map(|url| url.origin()).filter(|it| Origin::is_tuple(it) && self.origins.len() < MAX_ORIGINS);
        self.origins.extend(origin.map(|origin| origin.ascii_serialization()));
    }

    pub(super) fn note_refusal(&mut self, request: &PausedRequest, refusal: BrowserError) {
        if let Some(id) = &request.request {
            self.journal.note_refusal(id, refusal.to_string());
        }
        if request.is_navigation {
            self.failure = Some(refusal);
        }
    }

    /// Whether the request is for something that the written site embeds.
    pub(super) fn confines(&self, request: &PausedRequest) -> bool {
        // The next page's first requests can overtake the news of that page.
        let is_of_next_page = || {
            let referer = request.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("referer"));
            self.is_leaving && referer.and_then(|(_, url)| Url::parse(url).ok()).is_some_and(|url| !Files::holds(&url))
        };
        self.is_confined && !request.is_navigation && !is_of_next_page()
    }

    /// Only the caller may lead the tab away from the written site.
    pub(super) fn may_leave(&mut self, navigation: &PausedRequest) -> bool {
        let is_asked = |asked: &Url| asked[..url::Position::AfterQuery] == navigation.url;
        self.is_leaving = (self.is_leaving && navigation.is_redirect) || self.asked_url.as_ref().is_some_and(is_asked);
        !self.is_confined || self.is_leaving
    }
}
