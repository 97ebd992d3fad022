//! How one option is declared.

use super::raw::RawOption;
use super::read::ReadOptions;

pub struct Spec {
    /// The body field; a dot leads into an object.
    pub name: &'static str,
    /// The first is the usual one. Some options have none.
    pub headers: &'static [&'static str],
    pub shape: Shape,
    pub help: &'static str,
    /// When both are given, as in Jina.
    pub(super) body_wins: bool,
    pub(super) set: fn(&mut ReadOptions, RawOption) -> Result<(), String>,
}

/// What an option's value looks like, for OpenAPI and `--help`.
#[derive(Debug, Clone, Copy)]
pub enum Shape {
    Flag,
    Number,
    Text,
    List,
    Object,
    /// The usual values, the default first.
    Choice(&'static [&'static str]),
}

impl Shape {
    /// For an option that is on or off: the words that it takes beside those.
    pub(super) fn words(self) -> Option<&'static [&'static str]> {
        match self {
            Self::Flag => Some(&[]),
            Self::Choice(words) if words.contains(&"true") => Some(words),
            _ => None,
        }
    }
}
