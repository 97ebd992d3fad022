//! Real input, given once the element is ready for it. An element is named by its key in the snapshot.

use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep, timeout};

use super::error::SessionError;
use super::keys;
use super::tab::SessionTab;
use crate::browser::driver::{Area, FileChooser, FileInput, Input, Point, Realm};
use crate::browser::error::BrowserError;
use crate::sync::Locked;

/// How long an element may stay hidden, moving, covered or disabled.
const READY_TIME: Duration = Duration::from_secs(3);
const RETRY: Duration = Duration::from_millis(40);
/// Of a longer text, only the end is typed key by key.
const MAX_KEYSTROKES: usize = 300;
const DRAG_THRESHOLD: f64 = 6.0;
const DRAG_STEPS: u32 = 8;

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Down,
    Up,
    Left,
    Right,
    Top,
    Bottom,
}

#[derive(Default, Deserialize)]
pub struct Inspection {
    pub key: String,
    pub html: String,
    /// Left, top, width and height in the viewport of its frame.
    pub area: [f64; 4],
    pub styles: Vec<String>,
}

/// What the mouse is about to do to an element.
#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct ClickPoint {
    needs_enabled: bool,
    will_click: bool,
    may_be_covered: bool,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Step<T> {
    Ok(T),
    Blocked(String),
    Refused(String),
    #[default]
    Gone,
}

impl SessionTab {
    async fn run_in<T: DeserializeOwned + Default>(&self, frame: &str, expression: &str) -> Result<T, BrowserError> {
        self.tab.evaluate(Realm::Isolated(frame), expression).await
    }

    fn frames(&self) -> Vec<String> {
        [self.id().to_owned()]
            .into_iter()
            .chain(self.tab.state.borrow().frames.iter().map(|(frame, _)| frame.clone()))
            .collect()
    }

    async fn frame_of(&self, key: &str) -> Result<String, SessionError> {
        let frames = self.frames();
        // With no choice to make, the step itself finds out whether the element is there.
        if let [only] = &frames[..] {
            return Ok(only.clone());
        }
        for frame in frames {
            if self.run_in(&frame, &format!("lectern.element({}) !== undefined", json!(key))).await.unwrap_or(false) {
                return Ok(frame);
            }
        }
        Err(SessionError::Gone)
    }

    /// Runs a step of `actions.js` until nothing blocks it. Returns its answer and the element's frame.
    async fn step<T: DeserializeOwned>(
        &self,
        name: &str,
        key: Option<&str>,
        options: Value,
    ) -> Result<(T, String), SessionError> {
        let frame = if let Some(key) = key { self.frame_of(key).await? } else { self.id().to_owned() };
        let call = format!("lectern.step({name:?}, {}, {options})", json!(key));
        Ok((until_ready(async || Ok(self.run_in(&frame, &call).await?)).await?, frame))
    }

    /// Where a frame's content begins in the tab's viewport.
    async fn corner_of(&self, frame: &str) -> Result<Point, BrowserError> {
        if frame == self.id() { Ok([0.0; 2]) } else { self.tab.page.frame_origin(frame).await }
    }

    async fn aim(&self, key: &str, aim: ClickPoint) -> Result<(Point, String), SessionError> {
        until_ready(async || {
            let ([x, y], frame): (Point, _) = self.step("aim", Some(key), json!(aim)).await?;
            let [left, top] = self.corner_of(&frame).await?;
            let (x, y) = (x + left, y + top);
            // A frame's own script cannot see what lies over the frame.
            if frame != self.id() && !aim.may_be_covered {
                let scroll: Point = self.run_in(self.id(), "[scrollX, scrollY]").await?;
                if !self.tab.page.frame_at([x + scroll[0], y + scroll[1]]).await.is_ok_and(|top| top == frame) {
                    return Ok(self.run_in(self.id(), &format!("lectern.obstacle({x}, {y})")).await?);
                }
            }
            Ok(Step::Ok(([x, y], frame)))
        })
        .await
    }

    async fn input(&self, inputs: impl IntoIterator<Item = Input>) -> Result<(), BrowserError> {
        let inputs = inputs.into_iter().collect();
        self.tab.page.input(inputs).await
    }

    async fn click_on(&self, key: &str, clicks: u32) -> Result<String, SessionError> {
        until_ready(async || {
            let (at, frame) =
                self.aim(key, ClickPoint { needs_enabled: true, will_click: true, ..ClickPoint::default() }).await?;
            let press = |clicks| [Input::MouseDown { at, clicks, may_drag: false }, Input::MouseUp { at, clicks }];
            let inputs: Vec<Input> = [hover_at(at)].into_iter().chain((1..=clicks).flat_map(press)).collect();
            self.input(inputs).await?;
            let has_missed = self.run_in(&frame, "lectern.takeMiss()").await.unwrap_or(false);
            Ok(if has_missed { Step::Blocked("moves away when the mouse comes".into()) } else { Step::Ok(frame) })
        })
        .await
    }

    pub async fn click(&self, key: &str, clicks: u32) -> Result<(), SessionError> {
        self.act(self.click_on(key, clicks)).await
    }

    pub async fn hover(&self, key: &str) -> Result<(), SessionError> {
        self.act(async {
            let (point, frame) = self.aim(key, ClickPoint::default()).await?;
            self.input([hover_at(point)]).await?;
            Ok(frame)
        })
        .await
    }

    async fn insert(&self, text: &str) -> Result<(), BrowserError> {
        self.input([Input::Text(text.to_owned())]).await
    }

    async fn chord(&self, chord: &str) -> Result<(), SessionError> {
        Ok(self.input(keys::press(chord)?).await?)
    }

    /// A mouse left elsewhere would hover over whichever suggestion opens under it, and that one would be chosen.
    async fn point_at_field(&self, frame: &str) -> Result<(), BrowserError> {
        let Some([x, y]) = self.run_in::<Option<Point>>(frame, "lectern.fieldPoint").await? else { return Ok(()) };
        let [left, top] = self.corner_of(frame).await?;
        self.input([hover_at([x + left, y + top])]).await
    }

    /// Types after what the field holds.
    pub async fn type_text(&self, key: &str, text: &str, submits: bool) -> Result<(), SessionError> {
        self.act(async {
            let (_, frame): (Value, _) = self.step("edit", Some(key), json!({})).await?;
            self.point_at_field(&frame).await?;
            let (pasted, typed) = text.split_at(text.char_indices().rev().nth(MAX_KEYSTROKES).map_or(0, |(at, _)| at));
            if !pasted.is_empty() {
                self.insert(pasted).await?;
            }
            for character in typed.chars().filter(|it| *it != '\r').chain(submits.then_some('\n')) {
                let is_on_keyboard = character == '\n' || (character.len_utf16() == 1 && !character.is_control());
                if is_on_keyboard {
                    self.chord(&character.to_string()).await?
                } else {
                    self.insert(&character.to_string()).await?
                }
            }
            Ok(frame)
        })
        .await
    }

    pub async fn fill(&self, key: &str, value: &str) -> Result<(), SessionError> {
        self.act(async {
            let (left_to_do, frame): (String, _) = self.step("fill", Some(key), json!({"value": value})).await?;
            self.point_at_field(&frame).await?;
            match &*left_to_do {
                "click" => drop(self.click_on(key, 1).await?),
                "type" if value.is_empty() => self.chord("Delete").await?,
                "type" => self.insert(value).await?,
                _ => {}
            }
            Ok(frame)
        })
        .await
    }

    pub async fn press(&self, chord: &str, key: Option<&str>) -> Result<(), SessionError> {
        self.act(async {
            let frame = match key {
                Some(_) => self.step::<Value>("focus", key, json!({})).await?.1,
                None => self.run_in::<Value>(self.id(), "lectern.beginAction()").await.map(|_| self.id().to_owned())?,
            };
            let (events, shared) = (keys::press(chord)?, self.shared.upgrade().ok_or(SessionError::Closed)?);
            if keys::pastes(&events) {
                let copied = shared.clipboard.locked().clone().ok_or(SessionError::NothingCopied)?;
                self.insert(&copied).await?;
            } else {
                if keys::copies(&events) {
                    let selection = self.selection().await;
                    let mut clipboard = shared.clipboard.locked();
                    *clipboard = selection.or(clipboard.take());
                }
                self.input(events).await?;
            }
            Ok(frame)
        })
        .await
    }

    async fn selection(&self) -> Option<String> {
        let selected = "document.hasFocus() ? String(getSelection()).slice(0, 1e6).toWellFormed() : ''";
        for frame in self.frames().iter().rev() {
            if let Some(text) = self.run_in::<String>(frame, selected).await.ok().filter(|text| !text.is_empty()) {
                return Some(text);
            }
        }
        None
    }

    pub async fn choose(&self, key: &str, values: &[String]) -> Result<(), SessionError> {
        self.act(async { Ok(self.step::<Value>("choose", Some(key), json!({"values": values})).await?.1) }).await
    }

    /// Returns how far the box is scrolled, and how far it can be.
    pub async fn scroll(&self, direction: Option<Direction>, key: Option<&str>) -> Result<Point, SessionError> {
        let mut position = [0.0; 2];
        self.act(async {
            let frame;
            (position, frame) = self.step("scroll", key, json!({"direction": direction})).await?;
            Ok(frame)
        })
        .await?;
        Ok(position)
    }

    pub async fn drag(&self, from: &str, to: &str) -> Result<(), SessionError> {
        self.act(async {
            // Both must be there before the button goes down.
            self.aim(to, ClickPoint::default()).await?;
            let (start, frame) = self.aim(from, ClickPoint { needs_enabled: true, ..ClickPoint::default() }).await?;
            self.input([hover_at(start), Input::MouseDown { at: start, clicks: 1, may_drag: true }]).await?;
            let carried = self.carry(start, to).await;
            self.input([Input::MouseUp { at: *carried.as_ref().unwrap_or(&start), clicks: 1 }]).await?;
            carried.map(|_| frame)
        })
        .await
    }

    /// Moves the pressed mouse to an element, and returns where it is.
    async fn carry(&self, start: Point, to: &str) -> Result<Point, SessionError> {
        // A drag begins where the mouse first moves, so that comes before any scrolling.
        self.input([Input::MouseMove { to: start.map(|at| at + DRAG_THRESHOLD), is_pressed: true }]).await?;
        let (centre, _) = self.aim(to, ClickPoint { may_be_covered: true, ..ClickPoint::default() }).await?;
        // Sortable lists swap only once the pointer is past the middle.
        let end: Point = std::array::from_fn(|axis| centre[axis] + (centre[axis] - start[axis]).clamp(-3.0, 3.0));
        for step in 1..=DRAG_STEPS {
            let point = std::array::from_fn(|axis| {
                start[axis] + (end[axis] - start[axis]) * f64::from(step) / f64::from(DRAG_STEPS)
            });
            self.input([Input::MouseMove { to: point, is_pressed: true }]).await?;
        }
        Ok(end)
    }

    /// The element is a file input, its label, or something that opens a file chooser when clicked.
    pub async fn upload(&self, key: &str, files: &[PathBuf]) -> Result<(), SessionError> {
        self.act(async {
            let (input, frame): (String, _) = self.step("upload", Some(key), json!({"count": files.len()})).await?;
            let expression = format!("lectern.element({})", json!(input));
            let target = match input.is_empty() {
                true => FileInput::Chooser(self.open_chooser(key).await?),
                false => FileInput::Element { frame: &frame, expression: &expression },
            };
            self.tab.page.set_files(target, files).await?;
            Ok(frame)
        })
        .await
    }

    async fn open_chooser(&self, key: &str) -> Result<FileChooser, SessionError> {
        self.click_on(key, 1).await?;
        timeout(READY_TIME, self.tab.wait_for(|state| state.file_chooser)).await.ok();
        let chooser = self.tab.update(|state| state.file_chooser.take());
        chooser
            .ok_or(SessionError::Obstacle("opened no file chooser. Give the ref of a file input or its button".into()))
    }

    pub async fn area_of(&self, key: &str) -> Result<Area, SessionError> {
        self.guarded(async {
            let ([x, y, width, height], frame): ([f64; 4], _) = self.step("area", Some(key), json!({})).await?;
            let [left, top] = self.corner_of(&frame).await?;
            Ok::<_, SessionError>(Area::Box([x + left, y + top, width, height]))
        })
        .await
    }

    pub async fn inspect(&self, key: &str) -> Result<Inspection, SessionError> {
        Ok(self.guarded(self.step("inspect", Some(key), json!({}))).await?.0)
    }

    /// The key of the first match, in any frame or shadow root.
    pub async fn select(&self, selector: &str) -> Result<Option<String>, SessionError> {
        let find = format!("[lectern.select({})].filter(Boolean).map(lectern.keyOf)[0]", json!(selector));
        for frame in self.frames() {
            match self.guarded(self.run_in::<Option<String>>(&frame, &find)).await {
                Ok(None) | Err(SessionError::Browser(BrowserError::Protocol(_) | BrowserError::Script(_))) => {}
                found => return found,
            }
        }
        Ok(None)
    }
}

fn hover_at(to: Point) -> Input {
    Input::MouseMove { to, is_pressed: false }
}

async fn until_ready<T, F: Future<Output = Result<Step<T>, SessionError>>>(
    attempt: impl Fn() -> F,
) -> Result<T, SessionError> {
    let started = Instant::now();
    loop {
        match attempt().await {
            Ok(Step::Ok(answer)) => return Ok(answer),
            Ok(Step::Blocked(_)) if started.elapsed() < READY_TIME => sleep(RETRY).await,
            Ok(Step::Blocked(why)) => {
                return Err(SessionError::Obstacle(format!("{why}. Deal with that first; a snapshot shows the page")));
            }
            Ok(Step::Refused(why)) => return Err(SessionError::Obstacle(why)),
            Ok(Step::Gone) | Err(SessionError::Browser(BrowserError::Protocol(_))) => return Err(SessionError::Gone),
            Err(error) => return Err(error),
        }
    }
}
