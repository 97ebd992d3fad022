//! Text that the page holds twice: a layout for another screen, a carousel's cloned slides, a pull quote.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt};

use super::chooser::{Chooser, DOUBT, is_price};
use crate::extract::content::segments::{Kind, Within};

/// Shorter texts repeat by chance, or because they are labels.
const SHORTEST: usize = 10;
/// Text that occurs more often than this is repeated on purpose, and is kept.
const MOST_COPIES: usize = 4;
const LONGEST_RUN: usize = 30;

impl Chooser<'_> {
    pub(super) fn copies(&mut self) {
        let blocks = &self.segments.blocks;
        let mut places: HashMap<&[u32], Vec<usize>> = HashMap::new();
        let is_long = |index: &usize| blocks[*index].words >= SHORTEST && blocks[*index].kind != Kind::Code;
        let is_candidate =
            |index: &usize| self.choices[*index].kept && is_long(index) && self.attribution(*index).is_none();
        let long: Vec<usize> = (0..blocks.len()).filter(is_candidate).collect();
        long.iter().for_each(|index| places.entry(&blocks[*index].terms).or_default().push(*index));
        for index in long {
            let places = &places[&*blocks[index].terms];
            let mut earlier = places.iter().copied().take(MOST_COPIES).take_while(|place| *place < index);
            let Some(first) = earlier.find(|place| self.choices[*place].kept) else { continue };
            if places.len() > MOST_COPIES || !self.choices[index].kept {
                continue;
            }
            let (run, shift) = (self.matching_run(first, index), index - first);
            // Plans and products differ in little but their price.
            let beside = run.start - 1..blocks.len().min(run.end + 3);
            let has_own_price = beside.filter(|it| !run.contains(it)).any(|it| is_price(&blocks[it]));
            if !has_own_price && (blocks[first].path != blocks[index].path || self.is_clone(index, &run)) {
                let is_better_placed =
                    self.scores[index] > self.scores[first] + DOUBT && self.quotations_around(index).next().is_none();
                let copy = if is_better_placed { run.start - shift..run.end - shift } else { run };
                copy.for_each(|index| self.set(index, false, "copy of other text"));
            }
        }
    }

    /// The blocks around `second` that match those around `first` one for one.
    fn matching_run(&self, first: usize, second: usize) -> Range<usize> {
        let (blocks, shift) = (&self.segments.blocks, second - first);
        let matches = |index: &usize| {
            let (block, other) = (&blocks[*index], index - shift);
            block.terms == blocks[other].terms
                && block.words > 0
                && block.kind != Kind::Code
                && self.choices[other].kept == self.choices[*index].kept
        };
        let start = (shift.max(first + 1)..second).rev().take(LONGEST_RUN).take_while(matches).last().unwrap_or(second);
        let after = (second..blocks.len().min(start + shift)).take(LONGEST_RUN).take_while(matches);
        // A heading at the end belongs to what follows, which differs.
        start..after.filter(|index| !blocks[*index].is_within(Within::Heading)).last().unwrap_or(second) + 1
    }

    /// Whether the whole container of a block is repeated, and not just a line that its siblings share.
    fn is_clone(&self, index: usize, run: &Range<usize>) -> bool {
        let block = &self.segments.blocks[index];
        let container = self.segments.around(block).next().map(|group| &self.segments.groups[group].blocks);
        !block.is_within(Within::ListItem)
            && container.is_some_and(|whole| self.words.over(whole) <= self.words.over(run))
    }
}
