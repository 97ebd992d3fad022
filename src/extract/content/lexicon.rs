//! Learned weights of class names and short phrases: `sidebar` and `share` suggest boilerplate, `entry` content.
//!
//! Unknown terms score nothing, and training hides the terms of some pages, so the model holds without them.

use std::ops::Range;

use foldhash::HashMap;

use super::features::ratio;
use super::row::LEXICON_FEATURES;
use super::segments::{Block, Segments, Within};

const WORDS_OF_A_BLOCK: usize = 40;
const LONGEST_LABEL: usize = 8;

/// A block's first words as terms. They are salted, so a word has separate weights in a label, in prose and in a name.
pub fn word_terms(block: &Block) -> impl Iterator<Item = u32> {
    let salt = if block.words > LONGEST_LABEL { 0x5851_F42D } else { 0x7F4A_7C15 };
    let phrase =
        (2..=4).contains(&block.words).then(|| block.terms.iter().fold(0, |all: u32, it| all.rotate_left(7) ^ it));
    block.terms.iter().take(WORDS_OF_A_BLOCK).copied().chain(phrase).map(move |term| term ^ salt)
}

/// The weight of each term: positive for content, negative for boilerplate.
#[derive(Default)]
pub struct Lexicon(pub HashMap<u32, f32>);

#[derive(Clone, Copy, Default)]
struct WeightSummary {
    lowest: f32,
    highest: f32,
    mean: f32,
}

impl WeightSummary {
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
        segments: &Segments,
        name: impl Fn(u32) -> Option<f32>,
        word: impl Fn(u32) -> Option<f32>,
    ) -> impl Iterator<Item = [f32; LEXICON_FEATURES]> {
        let names: Vec<WeightSummary> =
            segments.groups.iter().map(|it| WeightSummary::of(it.names.iter().copied(), &name)).collect();
        let words: Vec<WeightSummary> =
            segments.blocks.iter().map(|block| WeightSummary::of(word_terms(block), &word)).collect();
        let page_words = segments.totals(|_, block| block.words as f32);
        let weighted_words = segments.totals(|index, block| words[index].mean * block.words as f32);
        // The extremes over each group and those around it, with the size of the group that has the lowest.
        let mut above = vec![(WeightSummary::default(), 0.0); names.len()];
        for (id, group) in segments.groups.iter().enumerate().rev() {
            let (outer, size) = group.parent.map_or(Default::default(), |parent| above[parent]);
            let own_size = ratio(page_words.over(&group.blocks), page_words.all());
            // A wrapper of nearly everything says nothing about any one part.
            let own = if own_size < 0.9 { names[id] } else { WeightSummary::default() };
            let leaning = WeightSummary {
                lowest: outer.lowest.min(own.lowest),
                highest: outer.highest.max(own.highest),
                mean: outer.mean + own.mean,
            };
            above[id] = (leaning, if own.lowest < outer.lowest { own_size } else { size });
        }
        let mean_words = move |blocks: &Range<usize>| ratio(weighted_words.over(blocks), page_words.over(blocks));
        // The weights of the latest heading and of the latest main heading, and the lowest of any since the title.
        let (mut heading, mut main_heading, mut lowest_heading) =
            (WeightSummary::default(), WeightSummary::default(), 0.0_f32);
        segments.blocks.iter().enumerate().map(move |(index, block)| {
            if block.is_within(Within::Heading) {
                heading = words[index];
                if segments.groups[block.group].record.is_none() {
                    main_heading = heading;
                }
                lowest_heading = if segments.title >= Some(index) { 0.0 } else { lowest_heading.min(heading.lowest) };
            }
            let mut around = segments.around(block);
            let groups = [around.next(), around.next(), around.next()];
            let [parent, second, third] = groups.map(|group| group.map_or(WeightSummary::default(), |id| names[id]));
            let [near_words, _, far_words] =
                groups.map(|group| mean_words(&segments.groups[group.unwrap_or(block.group)].blocks));
            let region = segments.groups[block.group].region;
            let region_blocks = &segments.groups[region].blocks;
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
