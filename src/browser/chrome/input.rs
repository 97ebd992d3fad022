//! The mouse and the keyboard.
//!
//! Chrome hands a native drag to the operating system. So we intercept it as it begins, and play its drop ourselves.

use std::sync::Mutex;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::Value;

use super::commands::{DispatchDragEvent, DispatchKeyEvent, DispatchMouseEvent, InsertText, InterceptDrags};
use super::connection::Session;
use crate::browser::driver::{Input, KeyPress, Point};
use crate::browser::error::Result;
use crate::sync::Locked;

#[derive(Default)]
enum Drag {
    #[default]
    None,
    Possible,
    /// With what is being carried.
    Native(Value),
}

pub struct Devices {
    session: Session,
    drag: Mutex<Drag>,
}

impl Devices {
    pub fn new(session: Session) -> Self {
        Self { session, drag: Mutex::default() }
    }

    pub fn begin_native_drag(&self, data: Value) {
        *self.drag.locked() = Drag::Native(data);
    }

    pub async fn dispatch(&self, inputs: Vec<Input>) -> Result<()> {
        let mut last = None;
        for input in &inputs {
            match input {
                Input::MouseDown { may_drag: true, .. } => {
                    *self.drag.locked() = Drag::Possible;
                    self.session.call(InterceptDrags { enabled: true }).await?;
                }
                Input::MouseMove { is_pressed: true, .. } if matches!(*self.drag.locked(), Drag::Native(_)) => continue,
                Input::MouseUp { at, .. } => self.end_drag(*at).await?,
                _ => {}
            }
            last = Some(self.send(input));
        }
        if let Some(reply) = last { reply.await } else { Ok(()) }
    }

    async fn end_drag(&self, [x, y]: Point) -> Result<()> {
        let drag = std::mem::take(&mut *self.drag.locked());
        if let Drag::Native(data) = &drag {
            for r#type in ["dragEnter", "dragOver", "drop"] {
                self.session.call(DispatchDragEvent { r#type, x, y, data: data.clone() }).await?;
            }
        }
        if !matches!(drag, Drag::None) {
            self.session.send(InterceptDrags { enabled: false });
        }
        Ok(())
    }

    fn send<'a>(&self, input: &'a Input) -> BoxFuture<'a, Result<()>> {
        let mouse = |r#type, [x, y]: Point, is_pressed: bool, click_count| {
            let button = if is_pressed || click_count > 0 { "left" } else { "none" };
            let event = DispatchMouseEvent { r#type, x, y, button, buttons: is_pressed.into(), click_count };
            self.session.call(event).map(|reply| reply.map(drop)).boxed()
        };
        let key = |r#type, press: &'a KeyPress, text| {
            let KeyPress { key, code, key_code, modifiers, .. } = press;
            let event = DispatchKeyEvent {
                r#type,
                key,
                code,
                windows_virtual_key_code: *key_code,
                text,
                modifiers: *modifiers,
            };
            self.session.call(event).map(|reply| reply.map(drop)).boxed()
        };
        match input {
            Input::MouseMove { to, is_pressed } => mouse("mouseMoved", *to, *is_pressed, 0),
            Input::MouseDown { at, clicks, .. } => mouse("mousePressed", *at, true, *clicks),
            Input::MouseUp { at, clicks } => mouse("mouseReleased", *at, false, *clicks),
            Input::KeyDown(press) => {
                key(if press.text.is_empty() { "rawKeyDown" } else { "keyDown" }, press, &*press.text)
            }
            Input::KeyUp(press) => key("keyUp", press, ""),
            Input::Text(text) => self.session.call(InsertText { text }).map(|reply| reply.map(drop)).boxed(),
        }
    }
}
