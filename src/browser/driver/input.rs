//! What a mouse and a keyboard do.

/// In CSS pixels of the viewport.
pub type Point = [f64; 2];

pub enum Input {
    MouseMove {
        to: Point,
        is_pressed: bool,
    },
    /// `clicks` is 2 for the second press of a double click.
    MouseDown {
        at: Point,
        clicks: u32,
        may_drag: bool,
    },
    /// It also drops what is being dragged.
    MouseUp {
        at: Point,
        clicks: u32,
    },
    KeyDown(KeyPress),
    KeyUp(KeyPress),
    /// As an input method gives it, with no key events.
    Text(String),
}

#[derive(Clone)]
pub struct KeyPress {
    /// As in a `KeyboardEvent`.
    pub key: String,
    pub code: String,
    pub key_code: u32,
    /// What it types.
    pub text: String,
    /// Alt is 1, Control 2, Meta 4 and Shift 8.
    pub modifiers: u8,
}
