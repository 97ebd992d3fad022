//! Bullets, list numbers, and the dotted leaders of a table of contents.

use regex::Regex;

use crate::text::pattern;

/// The dots that lead from an entry to its page number.
pub fn leader() -> &'static Regex {
    pattern!(r" ?(?:[.·] ?){5,}|(?: \.){2,} ([0-9]+)$")
}

pub fn has_leader(text: &str) -> bool {
    leader().is_match(text)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Marker {
    Bullet,
    Number(u32),
    /// Such as `(a)` or `[12]`, which stays in the text.
    Label,
}

/// The marker that a line begins with, and where the text after it starts.
pub fn list_marker(text: &str) -> Option<(Marker, usize)> {
    let markers = pattern!(
        r"^(?:([•◦▪▫■□●○‣⁃▶►✓➢] ?|[-–*∗·] )|([0-9]{1,3})\. |\(?(?:[0-9]{1,3}|[a-z]|[ivx]{2,4})\) |\[[0-9]{1,3}\] )"
    );
    let found = markers.captures(text)?;
    let number = found.get(2).and_then(|digits| digits.as_str().parse().ok());
    let marker = if found.get(1).is_some() { Marker::Bullet } else { number.map_or(Marker::Label, Marker::Number) };
    Some((marker, found.get_match().end()))
}
