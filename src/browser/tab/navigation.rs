//! Which document a tab's main frame shows, and whether another is on its way.

use std::time::Duration;

use http::header;
use tokio::time::Instant;
use url::Url;

use crate::browser::driver::{Event, RequestFailure};

/// A navigation that was asked for and has sent no request by now was cancelled by the page.
const START_TIME: Duration = Duration::from_secs(1);

#[derive(Debug, Default)]
pub struct Navigation {
    /// Counts the documents that it has shown, from the first that was not blank.
    pub documents: usize,
    /// Counts new documents, moves within one, and navigations that came to nothing.
    pub moves: usize,
    pub is_under_way: bool,
    /// From a new document's start until it has loaded or been stopped.
    pub is_loading: bool,
    pub url: String,
    pub status: u16,
    pub last_modified: Option<String>,
    /// The document's download broke off.
    pub is_cut: bool,
    /// The id and address of the main frame's request, while it is open.
    request: Option<(String, Option<Url>)>,
    /// The status and Last-Modified of its answer. They become the tab's only if that answer is shown.
    pub(super) answer: (u16, Option<String>),
    requested_at: Option<Instant>,
    /// Counts the main frame's requests, a redirect as one more.
    requests: usize,
}

impl Navigation {
    /// Returns how many came before.
    pub(super) fn count_request(&mut self) -> usize {
        self.requests += 1;
        self.requests - 1
    }

    pub fn requests(&self) -> usize {
        self.requests
    }

    pub(super) fn cancelled_at(&self) -> Option<Instant> {
        self.requested_at.map(|at| at + START_TIME)
    }

    pub(super) fn give_up_request(&mut self) {
        self.requested_at = None;
        self.is_under_way &= self.request.is_some();
    }

    /// Returns the address of a navigation that has just failed, and why.
    pub(super) fn apply(&mut self, event: &Event) -> Option<(Option<Url>, RequestFailure)> {
        let is_own = |id: &str| self.request.as_ref().is_some_and(|(own, _)| own == id);
        match event {
            Event::NavigationRequested { is_in_place } => {
                (self.is_under_way, self.requested_at) = (*is_in_place, Some(Instant::now()))
            }
            Event::RequestStarted(request) if request.is_navigation => {
                (self.request, self.is_under_way) = (Some((request.id.clone(), Url::parse(&request.url).ok())), true);
            }
            Event::Responded { id, status, headers } if is_own(id) => {
                let last_modified = headers.get(header::LAST_MODIFIED).and_then(|it| it.to_str().ok());
                self.answer = (*status, last_modified.map(str::to_owned));
            }
            Event::Navigated { is_main_frame: true, url, .. } if self.documents > 0 || !url.starts_with("about:") => {
                (self.documents, self.moves, self.url) = (self.documents + 1, self.moves + 1, url.clone());
                (self.is_under_way, self.is_loading, self.is_cut) = (false, true, false);
                (self.status, self.last_modified) = self.answer.clone();
            }
            Event::UrlChanged { url } => {
                (self.url, self.moves) = (url.clone(), self.moves + 1);
                self.is_under_way &= self.request.is_some();
            }
            Event::StoppedLoading => {
                self.is_loading = false;
                self.is_under_way &= self.request.is_some();
            }
            Event::RequestFinished { id } if is_own(id) => self.request = None,
            Event::RequestFailed { id, cause } if is_own(id) => {
                let (_, url) = self.request.take()?;
                if !self.is_under_way {
                    self.is_cut = *cause != RequestFailure::Aborted;
                    return None;
                }
                // Any other failure goes on to show the browser's error page.
                if *cause == RequestFailure::Aborted {
                    (self.is_under_way, self.moves) = (false, self.moves + 1);
                }
                return Some((url, cause.clone()));
            }
            _ => {}
        }
        None
    }
}
