//! Keys as a US keyboard reports them.

use super::error::SessionError;
use crate::browser::driver::{Input, KeyPress};
use crate::text::shortened;

const MODIFIERS: [(&str, u8); 4] = [("Alt", 1), ("Control", 2), ("Meta", 4), ("Shift", 8)];
const INSERT: u8 = 45;
const CONTROL: u8 = 2;
const META: u8 = 4;
const SHIFT: u8 = 8;

#[rustfmt::skip]
const NAMED: &[(&str, u32)] = &[
    ("Backspace", 8), ("Tab", 9), ("Enter", 13), ("Shift", 16), ("Control", 17), ("Alt", 18), ("Escape", 27),
    ("PageUp", 33), ("PageDown", 34), ("End", 35), ("Home", 36), ("ArrowLeft", 37), ("ArrowUp", 38), ("ArrowRight", 39),
    ("ArrowDown", 40), ("Insert", 45), ("Delete", 46), ("Meta", 91), ("ContextMenu", 93), ("F1", 112), ("F2", 113),
    ("F3", 114), ("F4", 115), ("F5", 116), ("F6", 117), ("F7", 118), ("F8", 119), ("F9", 120), ("F10", 121),
    ("F11", 122), ("F12", 123),
];

/// The two characters of each key, its `code` and its `keyCode`.
#[rustfmt::skip]
const SIGNS: &[(&str, &str, u32)] = &[
    (" ", "Space", 32), (";:", "Semicolon", 186), ("=+", "Equal", 187), (",<", "Comma", 188), ("-_", "Minus", 189),
    (".>", "Period", 190), ("/?", "Slash", 191), ("`~", "Backquote", 192), ("[{", "BracketLeft", 219),
    ("\\|", "Backslash", 220), ("]}", "BracketRight", 221), ("'\"", "Quote", 222),
];

struct Key {
    key: String,
    code: String,
    number: u32,
    text: String,
}

impl Key {
    fn of_character(character: char) -> Self {
        let upper = character.to_ascii_uppercase();
        let digit = ")!@#$%^&*(".find(character).map(|it| it as u32).or(character.to_digit(10));
        let (code, number) = match (digit, SIGNS.iter().find(|(signs, ..)| signs.contains(character))) {
            _ if character.is_ascii_alphabetic() => (format!("Key{upper}"), upper.into()),
            (Some(digit), _) => (format!("Digit{digit}"), 48 + digit),
            (_, Some((_, code, number))) => ((*code).to_owned(), *number),
            _ => (String::new(), 0),
        };
        Self { key: character.into(), code, number, text: character.into() }
    }

    fn named(name: &str) -> Option<Self> {
        let name = match &*name.to_lowercase() {
            "space" => " ",
            "ctrl" | "controlormeta" => "Control",
            "cmd" | "command" => "Meta",
            "esc" => "Escape",
            "return" | "\n" => "Enter",
            "\t" => "Tab",
            _ => name,
        };
        if let Ok(character) = name.parse() {
            return Some(Self::of_character(character));
        }
        let is_meant =
            |known: &str| [known, known.trim_start_matches("Arrow")].iter().any(|it| it.eq_ignore_ascii_case(name));
        let (key, number) = NAMED.iter().find(|(known, _)| is_meant(known))?;
        let side = if MODIFIERS.iter().any(|(modifier, _)| modifier == key) { "Left" } else { "" };
        let text = if *key == "Enter" { "\r" } else { "" };
        Some(Self { key: (*key).to_owned(), code: format!("{key}{side}"), number: *number, text: text.into() })
    }

    fn pressed_with(&self, modifiers: u8) -> KeyPress {
        let text = if modifiers & !SHIFT == 0 { self.text.clone() } else { String::new() };
        KeyPress { key: self.key.clone(), code: self.code.clone(), key_code: self.number, text, modifiers }
    }
}

/// Whether one of the events is this letter with Control or Meta, or Insert with `modifier`.
fn has_shortcut(events: &[Input], letter: u8, modifier: u8) -> bool {
    events.iter().any(|event| {
        let Input::KeyDown(press) = event else { return false };
        let is = |key: u8, held: u8| press.key_code == u32::from(key) && press.modifiers & held != 0;
        is(letter, CONTROL | META) || is(INSERT, modifier)
    })
}

pub fn copies(events: &[Input]) -> bool {
    has_shortcut(events, b'C', CONTROL) || has_shortcut(events, b'X', 0)
}

pub fn pastes(events: &[Input]) -> bool {
    has_shortcut(events, b'V', SHIFT)
}

/// The events of a chord such as `Control+Shift+a`.
pub fn press(chord: &str) -> Result<Vec<Input>, SessionError> {
    let (held, last) =
        chord.strip_suffix('+').map_or_else(|| chord.rsplit_once('+').unwrap_or(("", chord)), |held| (held, "+"));
    let keys = held
        .split('+')
        .filter(|name| !name.is_empty())
        .chain([last])
        .map(Key::named)
        .collect::<Option<Vec<_>>>()
        .filter(|keys| keys.len() <= MODIFIERS.len() + 1);
    let (mut downs, mut ups, mut modifiers) = (Vec::new(), Vec::new(), 0);
    for mut key in keys.ok_or_else(|| SessionError::UnknownKey(shortened(chord, 40).into_owned()))? {
        if let Some(letter) =
            key.text.parse::<char>().ok().filter(|it| it.is_ascii_lowercase() && modifiers & SHIFT != 0)
        {
            key = Key::of_character(letter.to_ascii_uppercase());
        }
        ups.push(Input::KeyUp(key.pressed_with(modifiers)));
        modifiers |= MODIFIERS.iter().find(|(name, _)| *name == key.key).map_or(0, |(_, bit)| *bit);
        downs.push(Input::KeyDown(key.pressed_with(modifiers)));
    }
    Ok(downs.into_iter().chain(ups.into_iter().rev()).collect())
}
