//! One tab of a session: how it stands, moving it, and looking at it.

use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout};
use url::Url;

use super::error::SessionError;
use crate::browser::driver::{Area, Dialog, Navigation, Picture, Realm, Viewport};
use crate::browser::error::BrowserError;
use crate::browser::tab::{self, End, LoggedMessage, LoggedRequest, Tab};
use crate::browser::wait::{Goal, Waiter};
use crate::sync::Locked;
use crate::text::shortened;

/// A call that takes longer has met a script that never yields, or a page that never answers.
const CALL_TIME: Duration = Duration::from_secs(30);
const INTERRUPT_TIME: Duration = Duration::from_secs(3);
/// How long a pop-up gets to have an address to report.
const POP_UP_TIME: Duration = Duration::from_millis(1_500);
const IMAGE_TIME: Duration = Duration::from_secs(5);
const IMAGE_CHECK_EVERY: Duration = Duration::from_millis(25);
const BLANK: &str = "about:blank";

/// What the tabs of one session have in common.
#[derive(Default)]
pub struct Shared {
    pub tabs: watch::Sender<Vec<Arc<SessionTab>>>,
    /// The browser's own is shared by every session, so nothing is ever pasted from it.
    pub clipboard: Mutex<Option<String>>,
}

/// How a tab stands, and what has happened in it since this was last asked.
#[derive(Default)]
pub struct TabEvents {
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

/// Dropping it closes the page.
pub struct SessionTab {
    pub(super) tab: Tab,
    pub(super) shared: Weak<Shared>,
    /// What only a wait finds out.
    pending_events: Mutex<TabEvents>,
}

impl Drop for SessionTab {
    fn drop(&mut self) {
        self.tab.page.close();
    }
}

impl SessionTab {
    pub(super) fn new(tab: Tab, shared: Weak<Shared>) -> Self {
        Self { tab, shared, pending_events: Mutex::default() }
    }

    pub fn id(&self) -> &str {
        self.tab.id()
    }

    pub fn url(&self) -> String {
        Some(self.tab.state.borrow().navigation.url.clone()).filter(|url| !url.is_empty()).unwrap_or(BLANK.into())
    }

    pub async fn title(&self) -> String {
        shortened(&self.tab.page.title().await.unwrap_or_default(), 200).into_owned()
    }

    pub fn status(&self) -> u16 {
        self.tab.state.borrow().navigation.status
    }

    pub fn has_crashed(&self) -> bool {
        self.tab.state.borrow().end == Some(End::Crashed)
    }

    pub(super) fn is_closed(&self) -> bool {
        self.tab.state.borrow().end == Some(End::Closed)
    }

    pub(super) fn has_been_public(&self) -> bool {
        self.tab.state.borrow().has_been_public
    }

    pub fn take_events(&self) -> TabEvents {
        let (url, pending_events) = (self.url(), std::mem::take(&mut *self.pending_events.locked()));
        self.tab.update(|state| TabEvents {
            url,
            status: state.navigation.status,
            document: state.navigation.documents,
            dialog: state.dialog.clone(),
            dismissed: state.dismissed_dialog.take(),
            failure: state.failure.take(),
            wants_files: state.file_chooser.take().is_some(),
            ..pending_events
        })
    }

    pub fn messages(&self) -> Vec<LoggedMessage> {
        self.tab.state.borrow().journal.messages.iter().cloned().collect()
    }

    pub fn requests(&self) -> Vec<LoggedRequest> {
        self.tab.state.borrow().journal.requests.iter().cloned().collect()
    }

    /// The code around the place that a message came from, if the browser still has the file.
    pub async fn source_of(&self, message: &LoggedMessage) -> Option<String> {
        let position = message.source.as_ref()?;
        let file = self.guarded(self.tab.page.source(&position.url)).await.ok()??;
        let line = file.lines().nth(position.line? - 1)?;
        Some(
            line.chars()
                .skip(position.column.unwrap_or(0).saturating_sub(80))
                .take(200)
                .collect::<String>()
                .trim()
                .to_owned(),
        )
    }

    /// Runs `work` unless a dialog, a crash or a script that never yields keeps the page from answering.
    pub(super) async fn guarded<T, E: Into<SessionError>>(
        &self,
        work: impl Future<Output = Result<T, E>>,
    ) -> Result<T, SessionError> {
        let blocked = self.tab.wait_for(|state| match (&state.dialog, state.end) {
            (_, Some(End::Crashed)) => Some(BrowserError::Crashed.into()),
            (_, Some(End::Closed)) if self.tab.page.is_lost() => Some(BrowserError::Lost.into()),
            (_, Some(End::Closed)) => Some(SessionError::Closed),
            (dialog, None) => dialog.clone().map(SessionError::DialogOpen),
        });
        tokio::select! {
            biased;
            error = blocked => Err(error),
            done = work => done.map_err(Into::into),
            () = sleep(CALL_TIME) => match timeout(INTERRUPT_TIME, self.tab.page.interrupt(false)).await {
                Ok(false) => Err(BrowserError::TimedOut.into()),
                _ => Err(SessionError::Unresponsive),
            },
        }
    }

    /// Does `work`, which returns the frame that it acted in, then waits for what it set off.
    /// A dialog, or the tab closing itself, is a result and no failure.
    pub(super) async fn act(
        &self,
        work: impl Future<Output = Result<String, SessionError>>,
    ) -> Result<(), SessionError> {
        self.guarded(std::future::ready(Ok::<_, SessionError>(()))).await?;
        let tabs = self.shared.upgrade().map(|shared| (shared.tabs.subscribe(), shared.tabs.borrow().len()));
        let (document, pop_ups) = self.tab.update(|state| {
            state.begin_action();
            (state.navigation.documents, state.pop_ups)
        });
        let acting = async {
            self.settle(&work.await?, document).await?;
            if let Some((tabs, count)) = tabs.filter(|_| self.tab.state.borrow().pop_ups > pop_ups) {
                timeout(POP_UP_TIME, await_pop_up(tabs, count)).await.ok();
            }
            Ok::<_, SessionError>(())
        };
        match self.guarded(acting).await {
            Err(SessionError::DialogOpen(_) | SessionError::Closed) => Ok(()),
            outcome => outcome,
        }
    }

    /// `document` is the number of the one that the action began in.
    async fn settle(&self, frame: &str, document: usize) -> Result<(), BrowserError> {
        let mut waiter = Waiter::new(&self.tab, Goal::Action { document });
        if let Err(lost @ BrowserError::Lost) = waiter.settle(frame, &[]).await {
            return Err(lost);
        }
        let handed_off = self.tab.evaluate::<Option<String>>(Realm::Isolated(frame), "lectern.takeHandedOff()").await;
        let mut pending_events = self.pending_events.locked();
        pending_events.handed_off = handed_off.ok().flatten().or(pending_events.handed_off.take());
        pending_events.is_unsettled = waiter.outcome.is_unfinished;
        Ok(())
    }

    /// Waits until the tab is at rest, as after a navigation.
    pub async fn rest(&self) -> Result<(), SessionError> {
        self.guarded(self.settle(self.id(), 0)).await
    }

    /// Waits for the timers that loading set, since an error often comes from one.
    pub async fn run_out_timers(&self) -> Result<(), SessionError> {
        self.act(async { Ok(self.id().to_owned()) }).await
    }

    pub async fn await_images(&self) -> Result<(), SessionError> {
        let started = Instant::now();
        while !self.measure::<bool>("document.readyState === 'complete'").await? && started.elapsed() < IMAGE_TIME {
            sleep(IMAGE_CHECK_EVERY).await;
        }
        Ok(())
    }

    pub(super) async fn go_to(&self, url: &str) -> Result<(), SessionError> {
        self.travel(Navigation::To { url, referer: None }, url).await
    }

    pub async fn reload(&self) -> Result<(), SessionError> {
        self.travel(Navigation::Reload, &self.url()).await
    }

    /// Moves `steps` through the tab's history.
    pub async fn go_by(&self, steps: isize) -> Result<(), SessionError> {
        let history = self.tab.page.history().await?;
        let index = history.current.checked_add_signed(steps);
        let entry = index.and_then(|index| history.entries.get(index).filter(|entry| index > 0 || entry.url != BLANK));
        let entry = entry.ok_or(SessionError::NoHistory)?;
        self.travel(Navigation::History(entry), &entry.url).await
    }

    async fn travel(&self, navigation: Navigation<'_>, url: &str) -> Result<(), SessionError> {
        self.act(async {
            let (moves, documents) = self.tab.update(|state| {
                state.asked_url = Url::parse(url).ok();
                (state.navigation.moves, state.navigation.documents)
            });
            self.tab.page.navigate(navigation).await?;
            // A blank tab that goes to a blank page reports nothing.
            if documents > 0 || url != BLANK {
                self.tab.wait_for(|state| (state.navigation.moves > moves).then_some(())).await;
            }
            Ok(self.id().to_owned())
        })
        .await
    }

    pub async fn resize(&self, viewport: &Viewport) -> Result<(), SessionError> {
        self.act(async {
            self.tab.page.resize(viewport);
            self.tab.measure::<IgnoredAny>("lectern.beginAction(), new Promise(requestAnimationFrame)").await?;
            Ok(self.id().to_owned())
        })
        .await
    }

    pub async fn handle_dialog(&self, accepts: bool, typed: Option<&str>) -> Result<(), SessionError> {
        let dialog = self.tab.update(|state| state.dialog.take()).ok_or(SessionError::NoDialog)?;
        self.act(async {
            self.tab.page.answer_dialog(accepts, typed.unwrap_or(&dialog.suggestion));
            Ok(self.id().to_owned())
        })
        .await
    }

    /// Runs a caller's expression, statements or function among the page's own scripts.
    pub async fn evaluate(&self, script: &str) -> Result<Value, SessionError> {
        let mut value = None;
        self.act(async {
            self.tab.measure::<IgnoredAny>("lectern.beginAction()").await?;
            let ran = self.tab.page.evaluate_as_console(script).await?;
            value = Some(ran.map_err(|thrown| SessionError::Threw(shortened(&thrown, 500).into_owned()))?);
            Ok(self.id().to_owned())
        })
        .await?;
        // A dialog or a closed tab is a result for other actions, but it leaves a script without its value.
        value.ok_or_else(|| {
            self.tab.state.borrow().dialog.clone().map_or(SessionError::Closed, SessionError::DialogOpen)
        })
    }

    /// The page for the accessibility tree, in the form that [`Dom::from_snapshot`](crate::dom::Dom::from_snapshot) reads.
    pub async fn tree_snapshot(&self) -> Result<String, SessionError> {
        self.snapshot("tree").await
    }

    /// The same for reading, with each field's value as text.
    pub async fn filled_snapshot(&self) -> Result<String, SessionError> {
        self.snapshot("filled").await
    }

    /// The tree again, with the real address of each link and picture.
    pub async fn copy_snapshot(&self) -> Result<String, SessionError> {
        self.snapshot("copy").await
    }

    async fn snapshot(&self, mode: &str) -> Result<String, SessionError> {
        let take = async || {
            let frames = self.tab.state.borrow().frames.clone();
            self.guarded(tab::snapshot(&*self.tab.page, &frames, mode)).await.map(|snapshot| snapshot.json)
        };
        match take().await {
            // The page moved on while we looked.
            Err(SessionError::Browser(BrowserError::Protocol(_))) => {
                self.rest().await?;
                take().await
            }
            taken => taken,
        }
    }

    pub async fn picture(&self, area: Area) -> Result<Picture, SessionError> {
        self.await_images().await?;
        self.guarded(self.tab.page.screenshot(area)).await
    }

    /// Runs one of our own expressions, out of the page's reach.
    pub async fn measure<T: DeserializeOwned + Default>(&self, expression: &str) -> Result<T, SessionError> {
        self.guarded(self.tab.measure(expression)).await
    }
}

/// Until the tab after the first `count` has an address or a dialog to report.
async fn await_pop_up(mut tabs: watch::Receiver<Vec<Arc<SessionTab>>>, count: usize) {
    let Ok(pop_up) = tabs.wait_for(|tabs| tabs.len() > count).await.map(|tabs| tabs[count].clone()) else { return };
    pop_up.tab.wait_for(|state| (state.navigation.moves > 0 || state.dialog.is_some()).then_some(())).await;
}
