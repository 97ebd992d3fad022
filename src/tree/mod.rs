//! A live page as an accessibility tree: the lines that an agent reads and acts by. Pure.
//!
//! It is built from the reader's own snapshot, so the same rule decides which text a person can see.

mod line;
mod listing;
mod refs;
mod roles;
#[cfg(test)]
mod tests;
mod writer;

pub use line::Line;
pub use listing::{changes, find, subtree};
pub use refs::Refs;

use crate::dom::Dom;
use crate::extract::{self, ExtractError};
use crate::text::{one_line, shortened};

pub struct Tree {
    pub title: String,
    pub lines: Vec<Line>,
}

impl Tree {
    pub fn of(snapshot: &str) -> Result<Self, ExtractError> {
        let dom = Dom::from_snapshot(snapshot)?;
        extract::remove_hidden(&dom)?;
        let title = dom.all_elements().find_map(|node| node.facts().title.as_deref()).unwrap_or("");
        Ok(Self { title: shortened(&one_line(title), 200).into_owned(), lines: writer::lines(dom.root()) })
    }

    /// Every name, value and text, on one line.
    pub fn text(&self) -> String {
        one_line(&self.lines.iter().flat_map(Line::page_text).collect::<Vec<_>>().join(" "))
    }
}
