//! What class names and short phrases have meant on other sites: `sidebar` and `share` lean one way, `entry` the other.
//!
//! Unknown terms score nothing, and training hides the terms of some pages, so the model holds without them.

use std::ops::Range;

use foldhash::HashMap;

use super::features::ratio;
use super::layout::{Block, Layout, Within};
use super::row::LEXICON_FEATURES;

const WORDS_OF_A_BLOCK: usize = 40;
const LONGEST_LABEL: usize = 8;

/// A block's first words as terms. Those of labels and of running text are kept apart, and both from names.
pub fn word_terms(block: &Block) -> impl Iterator<Item = u32> {
    let salt = if block.words > LONGEST_LABEL { 0x5851_F42D } else { 0x7F4A_7C15 };
    let phrase =
        (2..=4).contains(&block.words).then(|| block.terms.iter().fold(0, |all: u32, it| all.rotate_left(7) ^ it));
    block.terms.iter().take(WORDS_OF_A_BLOCK).copied().chain(phrase).map(move |term| term ^ salt)
}

/// For each term, how far it leans towards content (positive) or away from it.
#[derive(Default)]
pub struct Lexicon(pub HashMap<u32, f32>);

#[derive(Clone, Copy, Default)]
struct Leaning {
    lowest: f32,
    highest: f32,
    mean: f32,
}

impl Leaning {
    fn of(terms: impl Iterator<Item = u32>, lookup: &impl Fn(u32) -> Option<f32>) -> Self {
        let (mut leaning, mut known) = (Self::default(), 0.0);
        for value in terms.filter_map(lookup) {
            leaning = Self {
                lowest: leaning.lowest.min(value),
                highest: leaning.highest.max(value),
                mean: leaning.mean + value,
            };
            known += 1.0;
        }
        Self { mean: ratio(leaning.mean, known), ..leaning }
    }
}

impl Lexicon {
    /// The columns after the page features, for each block. Training has its own look-ups, which leave out a page's
    /// own site.
    pub fn features(
        layout: &Layout,
        name: impl Fn(u32) -> Option<f32>,
        word: impl Fn(u32) -> Option<f32>,
    ) -> impl Iterator<Item = [f32; LEXICON_FEATURES]> {
        let names: Vec<Leaning> = layout.groups.iter().map(|it| Leaning::of(it.names.iter().copied(), &name)).collect();
        let words: Vec<Leaning> = layout.blocks.iter().map(|block| Leaning::of(word_terms(block), &word)).collect();
        let page_words = layout.totals(|_, block| block.words as f32);
        let weighted_words = layout.totals(|index, block| words[index].mean * block.words as f32);
        // The extremes over each group and those around it, with the size of the group that has the lowest.
        let mut above = vec![(Leaning::default(), 0.0); names.len()];
        for (id, group) in layout.groups.iter().enumerate().rev() {
            let (outer, size) = group.parent.map_or(Default::default(), |parent| above[parent]);
            let own_size = ratio(page_words.over(&group.blocks), page_words.all());
            // A wrapper of nearly everything says nothing about any one part.
            let own = if own_size < 0.9 { names[id] } else { Leaning::default() };
            let leaning = Leaning {
                lowest: outer.lowest.min(own.lowest),
                highest: outer.highest.max(own.highest),
                mean: outer.mean + own.mean,
            };
            above[id] = (leaning, if own.lowest < outer.lowest { own_size } else { size });
        }
        let mean_words = move |blocks: &Range<usize>| ratio(weighted_words.over(blocks), page_words.over(blocks));
        // The latest heading, the latest that opened a main section, and the lowest leaning of any since the title.
        let (mut heading, mut main_heading, mut lowest_heading) = (Leaning::default(), Leaning::default(), 0.0_f32);
        layout.blocks.iter().enumerate().map(move |(index, block)| {
            if block.is_within(Within::Heading) {
                heading = words[index];
                if layout.groups[block.group].record.is_none() {
                    main_heading = heading;
                }
                lowest_heading = if layout.title >= Some(index) { 0.0 } else { lowest_heading.min(heading.lowest) };
            }
            let mut around = layout.around(block);
            let groups = [around.next(), around.next(), around.next()];
            let [parent, second, third] = groups.map(|group| group.map_or(Leaning::default(), |id| names[id]));
            let [near_words, _, far_words] =
                groups.map(|group| mean_words(&layout.groups[group.unwrap_or(block.group)].blocks));
            let region = layout.groups[block.group].region;
            let region_blocks = &layout.groups[region].blocks;
            let (own, text, (all, size)) = (names[block.group], words[index], above[block.group]);
            #[rustfmt::skip]
            let values: [f32; LEXICON_FEATURES] = [
                own.lowest, own.mean, parent.lowest, parent.mean, second.lowest, second.mean, third.lowest, third.mean,
                all.lowest, all.highest, all.mean, size, text.lowest, text.highest, text.mean, heading.lowest,
                heading.mean, near_words, far_words, main_heading.lowest, main_heading.mean, lowest_heading,
                names[region].mean, mean_words(region_blocks), words[region_blocks.start].mean,
                mean_words(&(index.saturating_sub(3)..index)), mean_words(&(index + 1..index + 4)),
            ];
            values
        })
    }
}
