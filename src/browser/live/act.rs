//! Real input, given once the element is ready for it. An element is named by its key in the snapshot.

use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep, timeout};

use super::{LiveError, Page, keys};
use crate::browser::cdp::text;
use crate::browser::{Area, BrowserError};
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

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Step<T> {
    Ok(T),
    Blocked(String),
    Refused(String),
    #[default]
    Gone,
}

type Point = [f64; 2];

impl Page {
    fn frames(&self) -> Vec<String> {
        [self.id().to_owned()]
            .into_iter()
            .chain(self.state.borrow().activity.frames.iter().map(|(frame, _)| frame.clone()))
            .collect()
    }

    async fn frame_of(&self, key: &str) -> Result<String, LiveError> {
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
        Err(LiveError::Gone)
    }

    /// Runs a step of `actions.js` until nothing blocks it. Returns its answer and the element's frame.
    async fn step<T: DeserializeOwned>(
        &self,
        name: &str,
        key: Option<&str>,
        options: Value,
    ) -> Result<(T, String), LiveError> {
        let frame = if let Some(key) = key { self.frame_of(key).await? } else { self.id().to_owned() };
        let call = format!("lectern.step({name:?}, {}, {options})", json!(key));
        Ok((until_ready(async || Ok(self.run_in(&frame, &call).await?)).await?, frame))
    }

    /// Where a frame's content begins in the tab's viewport.
    async fn corner_of(&self, frame: &str) -> Result<Point, BrowserError> {
        if frame == self.id() {
            return Ok([0.0; 2]);
        }
        let owner = self.tab.page.call("DOM.getFrameOwner", json!({"frameId": frame})).await?;
        let boxes = self.tab.page.call("DOM.getBoxModel", json!({"backendNodeId": owner["backendNodeId"]})).await?;
        Ok([0, 1].map(|axis| boxes["model"]["content"][axis].as_f64().unwrap_or(0.0)))
    }

    async fn aim(&self, key: &str, options: Value) -> Result<(Point, String), LiveError> {
        until_ready(async || {
            let ([x, y], frame): (Point, _) = self.step("aim", Some(key), options.clone()).await?;
            let [left, top] = self.corner_of(&frame).await?;
            let (x, y) = (x + left, y + top);
            // A frame's own script cannot see what lies over the frame.
            if frame != self.id() && options["mayBeCovered"] != true {
                let scroll: Point = self.run_in(self.id(), "[scrollX, scrollY]").await?;
                let at = json!({"x": (x + scroll[0]) as i64, "y": (y + scroll[1]) as i64});
                if text(&self.tab.page.call("DOM.getNodeForLocation", at).await.unwrap_or_default(), "frameId") != frame
                {
                    return Ok(self.run_in(self.id(), &format!("lectern.obstacle({x}, {y})")).await?);
                }
            }
            Ok(Step::Ok(([x, y], frame)))
        })
        .await
    }

    /// Sends the events in order, and waits until the last has been handled.
    async fn input(&self, method: &str, mut events: Vec<Value>) -> Result<(), BrowserError> {
        let Some(last) = events.pop() else { return Ok(()) };
        events.into_iter().for_each(|event| self.tab.page.send(method, event));
        self.tab.page.call(method, last).await.map(drop)
    }

    async fn mouse(&self, events: impl IntoIterator<Item = (&str, Point, u32)>) -> Result<(), BrowserError> {
        let event = |(kind, [x, y], clicks): (&str, Point, u32)| {
            let (button, buttons) =
                (if clicks > 0 { "left" } else { "none" }, u8::from(clicks > 0 && kind != "mouseReleased"));
            json!({"type": kind, "x": x, "y": y, "button": button, "buttons": buttons, "clickCount": clicks})
        };
        self.input("Input.dispatchMouseEvent", events.into_iter().map(event).collect()).await
    }

    async fn click_on(&self, key: &str, clicks: u32) -> Result<String, LiveError> {
        until_ready(async || {
            let (at, frame) = self.aim(key, json!({"needsEnabled": true, "willClick": true})).await?;
            let presses = (1..=clicks).flat_map(|count| [("mousePressed", at, count), ("mouseReleased", at, count)]);
            self.mouse([("mouseMoved", at, 0)].into_iter().chain(presses)).await?;
            let has_missed = self.run_in(&frame, "lectern.takeMiss()").await.unwrap_or(false);
            Ok(if has_missed { Step::Blocked("moves away when the mouse comes".into()) } else { Step::Ok(frame) })
        })
        .await
    }

    pub async fn click(&self, key: &str, clicks: u32) -> Result<(), LiveError> {
        self.act(self.click_on(key, clicks)).await
    }

    pub async fn hover(&self, key: &str) -> Result<(), LiveError> {
        self.act(async {
            let (point, frame) = self.aim(key, json!({})).await?;
            self.mouse([("mouseMoved", point, 0)]).await?;
            Ok(frame)
        })
        .await
    }

    async fn insert(&self, text: &str) -> Result<(), BrowserError> {
        self.tab.page.call("Input.insertText", json!({"text": text})).await.map(drop)
    }

    async fn chord(&self, chord: &str) -> Result<(), LiveError> {
        Ok(self.input("Input.dispatchKeyEvent", keys::press(chord)?).await?)
    }

    /// A mouse left elsewhere would hover over whichever suggestion opens under it, and that one would be chosen.
    async fn point_at_field(&self, frame: &str) -> Result<(), BrowserError> {
        let Some([x, y]) = self.run_in::<Option<Point>>(frame, "lectern.fieldPoint").await? else { return Ok(()) };
        let [left, top] = self.corner_of(frame).await?;
        self.tab.page.send("Input.dispatchMouseEvent", json!({"type": "mouseMoved", "x": x + left, "y": y + top}));
        Ok(())
    }

    /// Types after what the field holds.
    pub async fn type_text(&self, key: &str, text: &str, submits: bool) -> Result<(), LiveError> {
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

    pub async fn fill(&self, key: &str, value: &str) -> Result<(), LiveError> {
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

    pub async fn press(&self, chord: &str, key: Option<&str>) -> Result<(), LiveError> {
        self.act(async {
            let frame = match key {
                Some(_) => self.step::<Value>("focus", key, json!({})).await?.1,
                None => self.run_in::<Value>(self.id(), "lectern.beginAction()").await.map(|_| self.id().to_owned())?,
            };
            let (events, window) = (keys::press(chord)?, self.window.upgrade().ok_or(LiveError::Closed)?);
            if keys::pastes(&events) {
                let copied = window.clipboard.locked().clone().ok_or(LiveError::NothingCopied)?;
                self.insert(&copied).await?;
            } else {
                if keys::copies(&events) {
                    let selection = self.selection().await;
                    let mut clipboard = window.clipboard.locked();
                    *clipboard = selection.or(clipboard.take());
                }
                self.input("Input.dispatchKeyEvent", events).await?;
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

    pub async fn choose(&self, key: &str, values: &[String]) -> Result<(), LiveError> {
        self.act(async { Ok(self.step::<Value>("choose", Some(key), json!({"values": values})).await?.1) }).await
    }

    /// Returns how far the box is scrolled, and how far it can be.
    pub async fn scroll(&self, direction: Option<Direction>, key: Option<&str>) -> Result<Point, LiveError> {
        let mut position = [0.0; 2];
        self.act(async {
            let frame;
            (position, frame) = self.step("scroll", key, json!({"direction": direction})).await?;
            Ok(frame)
        })
        .await?;
        Ok(position)
    }

    pub async fn drag(&self, from: &str, to: &str) -> Result<(), LiveError> {
        self.act(async {
            // Both must be there before the button goes down.
            self.aim(to, json!({})).await?;
            let (start, frame) = self.aim(from, json!({"needsEnabled": true})).await?;
            self.state.send_modify(|state| state.drag = None);
            self.tab.page.call("Input.setInterceptDrags", json!({"enabled": true})).await?;
            self.mouse([("mouseMoved", start, 0), ("mousePressed", start, 1)]).await?;
            let carried = self.carry(start, to).await;
            self.tab.page.send("Input.setInterceptDrags", json!({"enabled": false}));
            self.mouse([("mouseReleased", *carried.as_ref().unwrap_or(&start), 1)]).await?;
            carried.map(|_| frame)
        })
        .await
    }

    /// Moves the pressed mouse to an element, and drops there if Chrome has begun a drag of its own.
    async fn carry(&self, start: Point, to: &str) -> Result<Point, LiveError> {
        // A drag begins where the mouse first moves, so that comes before any scrolling.
        self.mouse([("mouseMoved", start.map(|at| at + DRAG_THRESHOLD), 1)]).await?;
        let (centre, _) = self.aim(to, json!({"mayBeCovered": true})).await?;
        // Sortable lists swap only once the pointer is past the middle.
        let end: Point = std::array::from_fn(|axis| centre[axis] + (centre[axis] - start[axis]).clamp(-3.0, 3.0));
        for step in 1..=DRAG_STEPS {
            let point = std::array::from_fn(|axis| {
                start[axis] + (end[axis] - start[axis]) * f64::from(step) / f64::from(DRAG_STEPS)
            });
            self.mouse([("mouseMoved", point, 1)]).await?;
            let native = self.state.borrow().drag.clone();
            if let Some(data) = native {
                for kind in ["dragEnter", "dragOver", "drop"] {
                    self.tab
                        .page
                        .call("Input.dispatchDragEvent", json!({"type": kind, "x": end[0], "y": end[1], "data": data}))
                        .await?;
                }
                break;
            }
        }
        Ok(end)
    }

    /// The element is a file input, its label, or something that opens a file chooser when clicked.
    pub async fn upload(&self, key: &str, files: &[PathBuf]) -> Result<(), LiveError> {
        self.act(async {
            let (input, frame): (String, _) = self.step("upload", Some(key), json!({"count": files.len()})).await?;
            let mut command = json!({"files": files});
            if input.is_empty() {
                command["backendNodeId"] = self.open_chooser(key).await?;
            } else {
                let find = json!({"expression": format!("lectern.element({})", json!(input)), "contextId": self.tab.world(&frame).await?});
                command["objectId"] = self.tab.page.call("Runtime.evaluate", find).await?["result"]["objectId"].take();
            }
            self.tab.page.call("DOM.setFileInputFiles", command).await?;
            Ok(frame)
        })
        .await
    }

    async fn open_chooser(&self, key: &str) -> Result<Value, LiveError> {
        let (mut states, mut chooser) = (self.state.subscribe(), None);
        self.click_on(key, 1).await?;
        timeout(READY_TIME, async { states.wait_for(|state| state.file_chooser.is_some()).await.is_ok() }).await.ok();
        self.state.send_modify(|state| chooser = state.file_chooser.take());
        chooser.ok_or(LiveError::Obstacle("opened no file chooser. Give the ref of a file input or its button".into()))
    }

    pub async fn area_of(&self, key: &str) -> Result<Area, LiveError> {
        self.guarded(async {
            let ([x, y, width, height], frame): ([f64; 4], _) = self.step("area", Some(key), json!({})).await?;
            let [left, top] = self.corner_of(&frame).await?;
            Ok::<_, LiveError>(Area::Box([x + left, y + top, width, height]))
        })
        .await
    }

    pub async fn inspect(&self, key: &str) -> Result<Inspection, LiveError> {
        Ok(self.guarded(self.step("inspect", Some(key), json!({}))).await?.0)
    }

    /// The key of the first match, in any frame or shadow root.
    pub async fn select(&self, selector: &str) -> Result<Option<String>, LiveError> {
        let find = format!("[lectern.select({})].filter(Boolean).map(lectern.keyOf)[0]", json!(selector));
        for frame in self.frames() {
            match self.guarded(self.run_in::<Option<String>>(&frame, &find)).await {
                Ok(None) | Err(LiveError::Browser(BrowserError::Protocol(_) | BrowserError::Script(_))) => {}
                found => return found,
            }
        }
        Ok(None)
    }
}

async fn until_ready<T, F: Future<Output = Result<Step<T>, LiveError>>>(
    attempt: impl Fn() -> F,
) -> Result<T, LiveError> {
    let started = Instant::now();
    loop {
        match attempt().await {
            Ok(Step::Ok(answer)) => return Ok(answer),
            Ok(Step::Blocked(_)) if started.elapsed() < READY_TIME => sleep(RETRY).await,
            Ok(Step::Blocked(why)) => {
                return Err(LiveError::Obstacle(format!("{why}. Deal with that first; a snapshot shows the page")));
            }
            Ok(Step::Refused(why)) => return Err(LiveError::Obstacle(why)),
            Ok(Step::Gone) | Err(LiveError::Browser(BrowserError::Protocol(_))) => return Err(LiveError::Gone),
            Err(error) => return Err(error),
        }
    }
}
