//! Browsing in real time, for sessions. They have a Chrome of their own, so they can neither starve nor crash a read.

mod act;
mod evaluate;
mod files;
mod follow;
mod journal;
mod keys;
mod login;
mod page;
mod setup;
mod storage;
mod wait;
mod window;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use serde_json::json;

pub use act::{Direction, Inspection};
pub use files::Files;
pub use journal::{Message, Request};
pub use login::{Cookie, StorageState};
pub use page::{Dialog, News, Page};
pub use setup::{Credentials, Geolocation, Setup};
pub use window::Window;

use super::cdp::text;
use super::chrome::Chrome;
use super::supervisor::Supervisor;
use super::{BrowserError, Settings};
use crate::egress::{Egress, EgressError};
use crate::limits::{NoSeat, Seats};
use crate::sync::Locked;

/// For [`Page::measure`].
pub const AUDIT: &str = include_str!("scripts/audit.js");

#[derive(Debug, Clone, thiserror::Error)]
pub enum LiveError {
    #[error(transparent)]
    Browser(#[from] BrowserError),
    #[error("The element is no longer on the page. Take a new snapshot with browser_snapshot.")]
    Gone,
    #[error("The element {0}.")]
    Obstacle(String),
    #[error("A dialog is open: {0}. Answer it with browser_handle_dialog first.")]
    DialogOpen(Dialog),
    #[error("The tab has closed. See browser_tab_list.")]
    Closed,
    #[error("A private address cannot be opened while another tab shows a public page. Close that tab first.")]
    PublicTabOpen,
    #[error("No dialog is open. Take a snapshot to see the page.")]
    NoDialog,
    #[error("The page's script ran on without a break, and was stopped. Take a snapshot, or reload the page.")]
    Unresponsive,
    #[error("There is no page to go to in that direction. Use browser_navigate.")]
    NoHistory,
    #[error("There is no tab {0}. See browser_tab_list.")]
    NoSuchTab(usize),
    #[error("A session may have {} tabs. Close one with browser_tab_close.", window::MAX_TABS)]
    TooManyTabs,
    #[error("As many browsers are open as --max-sessions allows. Close a session, or try again later.")]
    TooManyWindows,
    #[error("This key has as many browsers open as its share of --max-sessions allows. Close one of its sessions.")]
    TooManyWindowsOfKey,
    #[error("{0:?} is not a key. Use a character or a name such as Enter, Tab, Escape, ArrowDown or Control+a.")]
    UnknownKey(String),
    #[error("Nothing has been copied with Control+c in this session. Use browser_fill.")]
    NothingCopied,
    #[error("The script threw {0}. Correct it and run it again.")]
    Threw(String),
    #[error("Chrome does not accept the session's {0}. Correct it in a new session.")]
    BadSetup(&'static str),
}

impl From<EgressError> for LiveError {
    fn from(error: EgressError) -> Self {
        Self::Browser(error.into())
    }
}

/// By the id of their context.
type Windows = Mutex<HashMap<String, Weak<Window>>>;

pub struct Desk {
    supervisor: Supervisor,
    /// The Chrome whose new pages are being handed to their windows.
    watched: tokio::sync::Mutex<Weak<Chrome>>,
    windows: Arc<Windows>,
    room: Seats,
}

impl Desk {
    pub fn new(settings: Settings, egress: Arc<Egress>, room: Seats) -> Arc<Self> {
        Arc::new(Self {
            supervisor: Supervisor::new(settings, egress),
            watched: Default::default(),
            windows: Arc::default(),
            room,
        })
    }

    /// It closes when the last handle to it is dropped.
    pub async fn open(self: &Arc<Self>, setup: Arc<Setup>) -> Result<Arc<Window>, LiveError> {
        let seat = self.room.take().map_err(|refusal| match refusal {
            NoSeat::AllTaken => LiveError::TooManyWindows,
            NoSeat::ShareTaken => LiveError::TooManyWindowsOfKey,
        })?;
        let desk = self.clone();
        // In a task of its own, so that a caller who leaves cannot strand a half-made context.
        let opening = tokio::spawn(async move {
            let window = Window::open(desk.chrome().await?, desk.supervisor.egress.clone(), setup, seat).await?;
            let mut windows = desk.windows.locked();
            windows.retain(|_, window| window.strong_count() > 0);
            windows.insert(window.context.id.clone(), Arc::downgrade(&window));
            Ok::<_, LiveError>(window)
        });
        let window = opening.await.map_err(|_| BrowserError::Lost)??;
        window.import_state().await?;
        Ok(window)
    }

    pub fn open_windows(&self) -> usize {
        self.windows.locked().values().filter(|window| window.strong_count() > 0).count()
    }

    pub async fn stop(&self) {
        self.supervisor.stop().await;
    }

    /// Every new page waits for us before it runs, so that a pop-up is under the session's rules from its first request.
    async fn chrome(&self) -> Result<Arc<Chrome>, BrowserError> {
        let mut watched = self.watched.lock().await;
        let chrome = self.supervisor.chrome().await?;
        if !watched.ptr_eq(&Arc::downgrade(&chrome)) {
            let (browser, windows) = (chrome.connection.browser(), self.windows.clone());
            let (_, mut events) = chrome.connection.attach(String::new());
            let pages = json!({"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": [{"type": "page"}]});
            browser.call("Target.setAutoAttach", pages).await?;
            tokio::spawn(async move {
                while let Some(event) = events.recv().await {
                    let context = text(&event.params["targetInfo"], "browserContextId");
                    let window = windows.locked().get(context).and_then(Weak::upgrade);
                    if let Some(window) = window.filter(|_| event.method == "Target.attachedToTarget") {
                        window.adopt(&event.params);
                    }
                }
            });
            *watched = Arc::downgrade(&chrome);
        }
        Ok(chrome)
    }
}
