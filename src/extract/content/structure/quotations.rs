//! Keeps what one post quotes of another. It is duplicate text, but it shows what a reply answers.

use std::ops::Range;

use super::chooser::{Chooser, is_button, is_link};
use crate::extract::content::segments::{Block, Group};
use crate::extract::content::term::term;

const LONGEST_ATTRIBUTION: usize = 16;
/// How many containers may lie between a quotation and its paragraphs.
const DEEPEST: usize = 4;

/// An attribution, such as "Marit said:".
fn is_attribution(block: &Block) -> bool {
    (1..=LONGEST_ATTRIBUTION).contains(&block.words) && block.text.trim_end().ends_with([':', '：'])
}

fn is_quotation(group: &Group) -> bool {
    group.names.iter().any(|name| *name == term("blockquote") || *name == term("quote"))
}

impl<'a> Chooser<'a> {
    /// If an attribution is kept, so is its quotation.
    pub(super) fn quotations(&mut self) {
        let blocks = &self.segments.blocks;
        let is_missing = |index: &usize| {
            let block = &blocks[*index];
            !self.choices[*index].kept
                && !is_link(block)
                && !is_button(block)
                && self.attribution(*index).is_some_and(|line| self.choices[line].kept)
        };
        let additions: Vec<usize> = (0..blocks.len()).filter(is_missing).collect();
        self.keep_all(additions, "announced quotation");
    }

    /// The line that says whose words this block quotes: the first of the quotation, or the one before it.
    pub(super) fn attribution(&self, index: usize) -> Option<usize> {
        let lines = self.quotations_around(index).flat_map(|it| it.start.saturating_sub(1)..=it.start);
        lines.filter(|line| *line < index).find(|line| is_attribution(&self.segments.blocks[*line]))
    }

    pub(super) fn quotations_around(&self, index: usize) -> impl Iterator<Item = &'a Range<usize>> + use<'a> {
        let groups = &self.segments.groups;
        let own = &groups[self.segments.blocks[index].group];
        let around = std::iter::successors(Some(own), move |group| Some(&groups[group.parent?]));
        around.take(DEEPEST).filter(|group| is_quotation(group)).map(|group| &group.blocks)
    }
}
