//! One tab of a session: moving it, waiting for it, and looking at it.

use std::fmt;
use std::sync::Weak;
use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout};

use super::journal::Journal;
use super::{LiveError, Message, Request, Window};
use crate::browser::activity::{Activity, Need};
use crate::browser::cdp::text;
use crate::browser::settle::Look;
use crate::browser::tab::Tab;
use crate::browser::{Area, BrowserError, Picture, Viewport, capture};
use crate::egress::EgressError;
use crate::text::shortened;

const CALL_TIME: Duration = Duration::from_secs(30);
/// After this a page is reported as it stands.
const SETTLE_TIME: Duration = Duration::from_secs(10);
/// The longest wait for short timers, which may set each other off for ever.
const TIMER_TIME: Duration = Duration::from_millis(1_500);
/// The same for a long timer, on a page that shows no result yet.
const LATE_TIMER_TIME: Duration = Duration::from_millis(3_200);
const IMAGE_TIME: Duration = Duration::from_secs(5);
const TICK: Duration = Duration::from_millis(50);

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
    is_unsettled: bool,
    handed_off: Option<String>,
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

/// What `lectern.rest` sees.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Rest {
    handed_off: Option<String>,
    is_busy: bool,
    has_late_timer: bool,
    has_changed: bool,
    is_parsing: bool,
    is_loaded: bool,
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

    /// Runs `work` unless a dialog, a crash or a script that never yields keeps the page from answering.
    pub(super) async fn guarded<T, E: Into<LiveError>>(
        &self,
        work: impl Future<Output = Result<T, E>>,
    ) -> Result<T, LiveError> {
        let mut states = self.state.subscribe();
        let blocked = async {
            let state = states.wait_for(|state| state.dialog.is_some() || state.has_crashed || state.is_closed).await;
            match state.as_deref() {
                Ok(State { dialog: Some(dialog), .. }) => LiveError::DialogOpen(dialog.clone()),
                Ok(State { has_crashed: true, .. }) => BrowserError::Crashed.into(),
                _ if self.tab.page.is_closed() => BrowserError::Lost.into(),
                _ => LiveError::Closed,
            }
        };
        tokio::select! {
            biased;
            error = blocked => Err(error),
            done = work => done.map_err(Into::into),
            () = sleep(CALL_TIME) => Err(self.unstick().await),
        }
    }

    async fn unstick(&self) -> LiveError {
        self.tab.page.send("Page.stopLoading", json!({}));
        let was_answering = timeout(CALL_TIME / 10, self.tab.interrupt()).await.unwrap_or(false);
        self.tab.page.send("Emulation.setScriptExecutionDisabled", json!({"value": false}));
        if was_answering { BrowserError::TimedOut.into() } else { LiveError::Unresponsive }
    }

    /// Does `work`, which returns the frame that it acted in, then waits for what it set off.
    /// A dialog, or the tab closing itself, is a result and no failure.
    pub(super) async fn act(&self, work: impl Future<Output = Result<String, LiveError>>) -> Result<(), LiveError> {
        self.guarded(std::future::ready(Ok::<_, LiveError>(()))).await?;
        let (document, pop_ups, tabs) =
            (self.state.borrow().activity.documents, self.state.borrow().pop_ups, self.tabs().len());
        self.state.send_modify(|state| state.activity.begin_action());
        let acting = async {
            let frame = work.await?;
            self.settle(&frame, document).await;
            if self.state.borrow().pop_ups > pop_ups {
                self.await_pop_up(tabs).await;
            }
            Ok::<_, LiveError>(())
        };
        match self.guarded(acting).await {
            Err(LiveError::DialogOpen(_) | LiveError::Closed) => Ok(()),
            outcome => outcome,
        }
    }

    fn tabs(&self) -> Vec<std::sync::Arc<Self>> {
        self.window.upgrade().map(|window| window.tabs()).unwrap_or_default()
    }

    /// Until the new tab has an address to report.
    async fn await_pop_up(&self, tabs_before: usize) {
        let started = Instant::now();
        let has_moved = |page: &Self| page.state.borrow().activity.moves > 0 || page.state.borrow().dialog.is_some();
        while !self.tabs().get(tabs_before).is_some_and(|page| has_moved(page)) && started.elapsed() < TIMER_TIME {
            sleep(TICK / 5).await;
        }
    }

    /// Waits until the tab is at rest, as after a navigation.
    pub async fn rest(&self) -> Result<(), LiveError> {
        self.guarded(async {
            self.settle(self.id(), 0).await;
            Ok::<_, LiveError>(())
        })
        .await
    }

    async fn settle(&self, frame: &str, document_before: usize) {
        let (mut states, mut started) = (self.state.subscribe(), Instant::now());
        let (mut frame, mut arrivals, mut last_arrival) = (frame, self.state.borrow().activity.arrivals, started);
        loop {
            if states.borrow().activity.is_navigating {
                states.wait_for(|state| !state.activity.is_navigating).await.ok();
                started = started.max(Instant::now() - SETTLE_TIME / 2);
            }
            let is_new_page = states.borrow().activity.documents != document_before;
            let waits_for_timers = !is_new_page && last_arrival.elapsed() < TIMER_TIME;
            let rest = self.run_in::<Rest>(frame, &format!("lectern.rest({waits_for_timers})")).await;
            let is_reachable = rest.is_ok();
            let rest = rest.unwrap_or(Rest { is_parsing: true, ..Rest::default() });
            if rest.handed_off.is_some() {
                self.state.send_modify(|state| state.handed_off.clone_from(&rest.handed_off));
            }
            let may_need = rest.has_late_timer || states.borrow().activity.is_expecting(Need::Waiting);
            // Looking lays the page out, which is wasted on one that is half parsed.
            let look = if may_need && !rest.is_parsing {
                self.run_in::<Look>(frame, "lectern.look([], true)").await.ok()
            } else {
                None
            };
            let need = look.map_or(Need::Live, |look| look.need());

            let is_loading = {
                let activity = &states.borrow_and_update().activity;
                if std::mem::replace(&mut arrivals, activity.arrivals) < activity.arrivals {
                    last_arrival = Instant::now();
                    // What came may not have been put on the page yet.
                    if started.elapsed() < SETTLE_TIME {
                        continue;
                    }
                }
                rest.is_parsing || activity.is_navigating || activity.is_expecting(need)
            };
            let shows_nothing = need == Need::Waiting || !(is_new_page || rest.has_changed);
            let awaits_timer = rest.has_late_timer && shows_nothing && last_arrival.elapsed() < LATE_TIMER_TIME;
            if !(is_loading || awaits_timer || rest.is_busy) || started.elapsed() > SETTLE_TIME {
                return self.state.send_modify(|state| state.is_unsettled = is_loading);
            }
            frame = if is_reachable { frame } else { self.id() };
            if !rest.is_busy {
                let has_news = |state: &State| state.activity.arrivals > arrivals;
                timeout(if rest.is_parsing { TICK / 10 } else { TICK }, async {
                    states.wait_for(has_news).await.is_ok()
                })
                .await
                .ok();
            }
        }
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

    /// Waits for the timers that loading set, since an error often comes from one.
    pub async fn run_out_timers(&self) -> Result<(), LiveError> {
        self.act(async { Ok(self.id().to_owned()) }).await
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

    pub async fn await_images(&self) -> Result<(), LiveError> {
        let started = Instant::now();
        while !self.guarded(self.run_in::<Rest>(self.id(), "lectern.rest(false)")).await?.is_loaded
            && started.elapsed() < IMAGE_TIME
        {
            sleep(TICK / 2).await;
        }
        Ok(())
    }

    pub async fn picture(&self, area: Area) -> Result<Picture, LiveError> {
        self.await_images().await?;
        self.guarded(capture::picture(&self.tab, area)).await
    }

    /// Runs one of our own expressions, out of the page's reach.
    pub async fn measure<T: DeserializeOwned + Default>(&self, expression: &str) -> Result<T, LiveError> {
        self.guarded(self.run_in(self.id(), expression)).await
    }

    /// Runs a caller's expression, statements or function in the page's own world.
    pub async fn evaluate(&self, script: &str) -> Result<Value, LiveError> {
        let mut result = Value::Null;
        self.act(async {
            self.run_in::<Value>(self.id(), "lectern.beginAction()").await?;
            let run = async |expression: &str| self.tab.page.call("Runtime.evaluate", json!({"expression": expression, "replMode": true})).await;
            let mut ran = run(script).await?;
            // Only a function's body may return. None of a script with that fault has run.
 if text(&ran["result"], "description").starts_with("SyntaxError: Illegal return") {
                ran = run(&format!("async () => {{\n{script}\n}}")).await?;
            }
            if let Some(object) = ran["result"].get("objectId").filter(|_| ran["exceptionDetails"].is_null()) {
                let finish = "async function () { const it = await (typeof this === 'function' ? this() : this); return it instanceof Node ? it.outerHTML ?? it.textContent : it; }";
                let call = json!({"objectId": object, "functionDeclaration": finish, "returnByValue": true, "awaitPromise": true});
                ran = self.tab.page.call("Runtime.callFunctionOn", call).await?;
            }
            if let Some(thrown) = ran["exceptionDetails"].get("exception") {
                let what = thrown["description"].as_str().map_or(thrown["value"].to_string(), str::to_owned);
                return Err(LiveError::Threw(shortened(what.lines().next().unwrap_or(""), 500).into_owned()));
            }
            result = ran["result"]["value"].take();
            Ok(self.id().to_owned())
        })
        .await?;
        Ok(result)
    }
}
