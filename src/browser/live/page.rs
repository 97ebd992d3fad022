//! One tab of a session: how it stands, moving it, and looking at it.

use std::fmt;
use std::sync::Weak;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::watch;

use super::journal::Journal;
use super::{LiveError, Message, Request, Window};
use crate::browser::activity::Activity;
use crate::browser::cdp::text;
use crate::browser::tab::Tab;
use crate::browser::{Area, BrowserError, Picture, Viewport, capture};
use crate::egress::EgressError;
use crate::text::shortened;

#[derive(Debug, Clone)]
pub struct Dialog {
    pub(super) kind: String,
    pub(super) message: String,
    pub(super) suggestion: String,
}

impl fmt::Display for Dialog {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {:?}", self.kind, self.message)
    }
}

#[derive(Default)]
pub struct State {
    pub(super) activity: Activity,
    pub(super) journal: Journal,
    pub(super) dialog: Option<Dialog>,
    pub(super) dismissed: Option<Dialog>,
    /// Why the last page was not let in.
    pub(super) refusal: Option<EgressError>,
    pub(super) file_chooser: Option<Value>,
    pub(super) drag: Option<Value>,
    pub(super) pop_ups: usize,
    pub(super) has_crashed: bool,
    pub(super) is_closed: bool,
    /// It shows a public page, or has since it was last blank.
    pub(super) has_been_public: bool,
    /// Nobody is there to answer a dialog.
    pub(super) is_unattended: bool,
    pub(super) is_unsettled: bool,
    pub(super) handed_off: Option<String>,
}

/// How a tab stands, and what has happened in it since this was last asked.
pub struct News {
    pub url: String,
    pub status: u16,
    /// Counts the documents that it has shown.
    pub document: usize,
    pub dialog: Option<Dialog>,
    pub dismissed: Option<Dialog>,
    pub failure: Option<BrowserError>,
    /// The address of a download, or of a link for another program.
    pub handed_off: Option<String>,
    pub wants_files: bool,
    pub is_unsettled: bool,
}

pub struct Page {
    pub(super) tab: Tab,
    pub(super) state: watch::Sender<State>,
    pub(super) window: Weak<Window>,
    pub(super) is_scratch: bool,
}

impl Page {
    pub(super) fn new(tab: Tab, window: Weak<Window>, is_scratch: bool) -> Self {
        let state = State { activity: Activity::new(&tab.main_frame, false), ..State::default() };
        Self { tab, state: watch::Sender::new(state), window, is_scratch }
    }

    pub fn id(&self) -> &str {
        &self.tab.main_frame
    }

    pub fn url(&self) -> String {
        Some(self.state.borrow().activity.url.clone()).filter(|url| !url.is_empty()).unwrap_or("about:blank".into())
    }

    pub async fn title(&self) -> String {
        let Some(window) = self.window.upgrade() else { return String::new() };
        let about = window.context.browser.call("Target.getTargetInfo", json!({"targetId": self.id()})).await;
        shortened(text(&about.unwrap_or_default()["targetInfo"], "title"), 200).into_owned()
    }

    pub fn status(&self) -> u16 {
        self.state.borrow().activity.status
    }

    pub fn has_crashed(&self) -> bool {
        self.state.borrow().has_crashed
    }

    pub fn news(&self) -> News {
        let (url, window, mut news) = (self.url(), self.window.upgrade(), None);
        self.state.send_modify(|state| {
            let failure = window.and_then(|window| state.activity.take_failure(&window.context.gateway));
            news = Some(News {
                url,
                status: state.activity.status,
                document: state.activity.documents,
                dialog: state.dialog.clone(),
                dismissed: state.dismissed.take(),
                failure: state.refusal.take().map(BrowserError::from).or(failure),
                handed_off: state.handed_off.take(),
                wants_files: state.file_chooser.take().is_some(),
                is_unsettled: std::mem::take(&mut state.is_unsettled),
            });
        });
        news.expect("the closure has run")
    }

    pub fn messages(&self) -> Vec<Message> {
        self.state.borrow().journal.messages.iter().cloned().collect()
    }

    pub fn requests(&self) -> Vec<Request> {
        self.state.borrow().journal.requests.iter().cloned().collect()
    }

    /// The code around the place that a message came from, if Chrome still has the file.
    pub async fn source_of(&self, message: &Message) -> Option<String> {
        let (url, line, column) = message.source.as_ref()?;
        let file = self
            .guarded(self.tab.page.call("Page.getResourceContent", json!({"frameId": self.id(), "url": url})))
            .await
            .ok()?;
        let line = text(&file, "content")
            .lines()
            .nth(line.checked_sub(1)? as usize)
            .filter(|_| file["base64Encoded"] == false)?;
        Some(line.chars().skip(column.saturating_sub(80) as usize).take(200).collect::<String>().trim().to_owned())
    }

    /// Runs an expression in our world of a frame.
    pub(super) async fn run_in<T: DeserializeOwned + Default>(
        &self,
        frame: &str,
        expression: &str,
    ) -> Result<T, BrowserError> {
        Ok(self.tab.evaluate(Some(&self.tab.world(frame).await?), expression).await?.unwrap_or_default())
    }

    pub(super) async fn go_to(&self, url: &str) -> Result<(), LiveError> {
        self.travel("Page.navigate", json!({"url": url})).await
    }

    pub async fn reload(&self) -> Result<(), LiveError> {
        self.travel("Page.reload", json!({"ignoreCache": true})).await
    }

    /// Moves `steps` through the tab's history.
    pub async fn go_by(&self, steps: i64) -> Result<(), LiveError> {
        let history = self.tab.page.call("Page.getNavigationHistory", json!({})).await?;
        let index = usize::try_from(history["currentIndex"].as_i64().unwrap_or(0) + steps).ok();
        let is_page = |(index, entry): &(usize, &Value)| *index > 0 || text(entry, "url") != "about:blank";
        let (_, entry) = index
            .and_then(|index| Some((index, history["entries"].get(index)?)))
            .filter(is_page)
            .ok_or(LiveError::NoHistory)?;
        self.travel("Page.navigateToHistoryEntry", json!({"entryId": entry["id"]})).await
    }

    async fn travel(&self, method: &str, params: Value) -> Result<(), LiveError> {
        let (mut states, moves) = (self.state.subscribe(), self.state.borrow().activity.moves);
        self.act(async {
            self.tab.page.call(method, params).await?;
            // A blank tab that goes to a blank page reports nothing.
            if self.state.borrow().activity.documents > 0 || method == "Page.navigate" {
                states.wait_for(|state| state.activity.moves > moves).await.ok();
            }
            Ok(self.id().to_owned())
        })
        .await
    }

    pub async fn resize(&self, viewport: &Viewport) -> Result<(), LiveError> {
        self.act(async {
            self.tab.resize(viewport);
            self.run_in::<Value>(self.id(), "lectern.beginAction(), new Promise(requestAnimationFrame)").await?;
            Ok(self.id().to_owned())
        })
        .await
    }

    pub async fn handle_dialog(&self, accept: bool, typed: Option<&str>) -> Result<(), LiveError> {
        let mut dialog = None;
        self.state.send_modify(|state| dialog = state.dialog.take());
        let answer =
            json!({"accept": accept, "promptText": typed.unwrap_or(&dialog.ok_or(LiveError::NoDialog)?.suggestion)});
        self.act(async {
            Ok(self.tab.page.call("Page.handleJavaScriptDialog", answer).await.map(|_| self.id().to_owned())?)
        })
        .await
    }

    /// The page for the accessibility tree, in the form that [`Dom::from_snapshot`](crate::dom::Dom::from_snapshot) reads.
    pub async fn tree_snapshot(&self) -> Result<String, LiveError> {
        self.snapshot("tree").await
    }

    /// The same for reading, with each field's value as text.
    pub async fn filled_snapshot(&self) -> Result<String, LiveError> {
        self.snapshot("filled").await
    }

    /// The tree again, with the real address of each link and picture.
    pub async fn copy_snapshot(&self) -> Result<String, LiveError> {
        self.snapshot("copy").await
    }

    async fn snapshot(&self, lens: &str) -> Result<String, LiveError> {
        let take = async || {
            let frames = self.state.borrow().activity.frames.clone();
            self.guarded(capture::snapshot(&self.tab, &frames, lens)).await
        };
        match take().await {
            // The page moved on while we looked.
            Err(LiveError::Browser(BrowserError::Protocol(_))) => {
                self.rest().await?;
                take().await
            }
            taken => taken,
        }
    }

    pub async fn picture(&self, area: Area) -> Result<Picture, LiveError> {
        self.await_images().await?;
        self.guarded(capture::picture(&self.tab, area)).await
    }

    /// Runs one of our own expressions, out of the page's reach.
    pub async fn measure<T: DeserializeOwned + Default>(&self, expression: &str) -> Result<T, LiveError> {
        self.guarded(self.run_in(self.id(), expression)).await
    }
}
