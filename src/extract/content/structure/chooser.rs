//! The state that the rules work on, and the tests of a block that several of them use.

use std::ops::Range;

use crate::dom::Node;
use crate::extract::VisiblePage;
use crate::extract::content::features::{is_currency, ratio};
use crate::extract::content::names::Roles;
use crate::extract::content::segments::{Block, Group, Segments, Totals, Within};

/// A block that scores above this is not clearly boilerplate.
pub const DOUBT: f32 = 0.1;

/// On a page of this many words a line of clutter costs little, and a missing line much.
pub const SMALL_PAGE: f32 = 500.0;

#[derive(Clone, Copy)]
pub struct Choice {
    pub kept: bool,
    pub reason: &'static str,
}

pub struct Chooser<'a> {
    pub page: &'a VisiblePage<'a>,
    pub segments: &'a Segments,
    pub scores: &'a [f32],
    pub words: Totals,
    /// For each block, the roles of the parts of the page that it is in.
    pub roles: Vec<Roles>,
    pub choices: Vec<Choice>,
}

pub fn is_price(block: &Block) -> bool {
    block.words < 12 && block.text.contains(is_currency) && block.text.contains(char::is_numeric)
}

pub fn is_button(block: &Block) -> bool {
    block.is_within(Within::Control) && !block.is_within(Within::Heading)
}

pub fn is_margin(block: &Block) -> bool {
    block.is_within(Within::Nav) || block.is_within(Within::Footer)
}

pub fn is_link(block: &Block) -> bool {
    block.link_words * 5 > block.words * 4
}

impl<'a> Chooser<'a> {
    pub fn set(&mut self, index: usize, kept: bool, reason: &'static str) {
        if self.choices[index].kept != kept {
            self.choices[index] = Choice { kept, reason };
        }
    }

    pub fn kept_words(&self) -> Totals {
        self.segments.totals(|index, block| if self.choices[index].kept { block.words as f32 } else { 0.0 })
    }

    pub fn elements(&self, group: &'a Group) -> impl Iterator<Item = Node<'a>> + use<'a> {
        let dom = self.page.dom;
        group.elements.iter().map(|id| dom.node(*id))
    }

    pub fn owner(&self, index: usize) -> Node<'a> {
        self.page.dom.node(self.segments.blocks[index].owner)
    }

    pub fn keep_all(&mut self, indexes: impl IntoIterator<Item = usize>, reason: &'static str) {
        indexes.into_iter().for_each(|index| self.set(index, true, reason));
    }

    pub fn is_furniture(&self, index: usize) -> bool {
        self.roles[index].has_any(Roles::FURNITURE) || self.segments.blocks[index].is_within(Within::Nav)
    }

    /// The share of these blocks' words that is kept.
    pub fn kept_share(&self, kept: &Totals, blocks: &Range<usize>) -> f32 {
        ratio(kept.over(blocks), self.words.over(blocks))
    }

    pub fn blocks_in(&self, node: Node) -> Range<usize> {
        let before = |id: usize| self.segments.blocks.partition_point(|block| block.nodes.start < id);
        before(node.id())..before(node.end())
    }
}
