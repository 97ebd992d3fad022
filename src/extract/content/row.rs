//! The features of one block, and how many columns each kind of feature has.

use super::names::ROLES;
use super::segments::KINDS_WITHIN;

// The columns of `page_features`: for the block itself, its position, each neighbour, each group and the page.
pub const OWN: usize = 25;
pub const PLACE: usize = 23;
pub const NEIGHBOUR: usize = 4;
pub const GROUP: usize = 11;
pub const LEVELS: usize = 4;
/// The nearest groups, then the record and the region.
pub const GROUPS: usize = LEVELS + 2;
pub const PAGE: usize = 23;
pub const PAGE_FEATURES: usize = OWN + KINDS_WITHIN + ROLES + PLACE + 4 * NEIGHBOUR + GROUPS * GROUP + PAGE;
pub const LEXICON_FEATURES: usize = 27;
pub const CONTEXT_FEATURES: usize = 36;
pub const FEATURES: usize = PAGE_FEATURES + LEXICON_FEATURES + CONTEXT_FEATURES;

#[derive(Clone)]
pub struct Row(pub [f32; FEATURES]);

impl Row {
    pub fn starting_with(parts: &[&[f32]]) -> Self {
        let (mut row, mut filled) = (Self([0.0; FEATURES]), 0);
        for part in parts {
            row.0[filled..][..part.len()].copy_from_slice(part);
            filled += part.len();
        }
        row
    }

    pub fn with_lexicon(mut self, values: [f32; LEXICON_FEATURES]) -> Self {
        self.0[PAGE_FEATURES..][..LEXICON_FEATURES].copy_from_slice(&values);
        self
    }

    pub fn set_context(&mut self, values: [f32; CONTEXT_FEATURES]) {
        self.0[FEATURES - CONTEXT_FEATURES..].copy_from_slice(&values);
    }
}
