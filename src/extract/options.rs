//! What a caller asks of extraction.

use crate::markdown;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Scope {
    #[default]
    MainContent,
    WholePage,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Options {
    pub scope: Scope,
    pub target_selectors: Vec<String>,
    pub remove_selectors: Vec<String>,
    pub keep_overlays: bool,
    pub skip_frames: bool,
    /// Record why each block was kept or dropped.
    pub explain: bool,
    pub style: markdown::Style,
    /// The title, where it is known from outside the markup.
    pub title: Option<String>,
}

impl Options {
    pub fn has_selectors(&self) -> bool {
        !self.target_selectors.is_empty() || !self.remove_selectors.is_empty()
    }
}
