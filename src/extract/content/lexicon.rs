//! What class names and short phrases have meant on other sites: `sidebar` and `share` lean one way, `entry` the other.
//!
//! Unknown terms score nothing, and training hides the terms of some pages, so the model holds without them.

use foldhash::HashMap;

use super::features::{PAGE_FEATURES, ratio};
use super::layout::{Layout, term};
use super::model::Row;
use crate::dom::{Dom, Node};

pub const LEXICON_FEATURES: usize = 19;
const WORDS_OF_A_BLOCK: usize = 40;
/// Keep the terms of names, of short texts and of long texts apart.
const SALTS: [u32; 3] = [0x9E37_79B9, 0x7F4A_7C15, 0x5851_F42D];

/// The terms of a page, by group and by block.
pub struct Terms {
    pub names: Vec<Vec<u32>>,
    pub words: Vec<Vec<u32>>,
}

impl Terms {
    pub fn of(dom: &Dom, layout: &Layout) -> Self {
        let names = layout.groups.iter().map(|group| {
            let mut terms = Vec::new();
            let elements = group.elements.iter().map(|id| dom.node(*id));
            elements
                .filter(|it| !matches!(it.name(), "#document" | "html" | "body"))
                .for_each(|it| add_names(it, &mut terms));
            if group.children == 0 {
                let text = dom.node(layout.blocks[group.blocks.start].nodes.start);
                text.lineage().take_while(|it| !it.layout().block).take(4).for_each(|it| add_names(it, &mut terms));
            }
            terms.sort_unstable();
            terms.dedup();
            terms
        });
        let words = layout.blocks.iter().map(|block| {
            let salt = SALTS[1 + usize::from(block.words > 8)];
            block.terms.iter().take(WORDS_OF_A_BLOCK).map(|term| term ^ salt).collect()
        });
        Self { names: names.collect(), words: words.collect() }
    }
}

fn add_names(element: Node, terms: &mut Vec<u32>) {
    let is_name = |name| matches!(name, "class" | "id" | "role" | "itemprop" | "data-testid" | "aria-label");
    let values = element.attributes().filter(|(name, _)| is_name(*name)).map(|(_, value)| value);
    for value in values.chain(Some(element.name()).filter(|name| !matches!(*name, "div" | "span"))) {
        let bytes = value.as_bytes();
        let mut start = 0;
        for at in 0..=bytes.len().min(300) {
            let is_letter = bytes.get(at).is_some_and(u8::is_ascii_alphabetic);
            let is_hump = is_letter && at > 0 && bytes[at].is_ascii_uppercase() && bytes[at - 1].is_ascii_lowercase();
            if !is_letter || is_hump {
                if at >= start + 3 {
                    terms.push(term(&value[start..at]) ^ SALTS[0]);
                }
                start = at + usize::from(!is_letter);
            }
        }
    }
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
    fn of(terms: &[u32], lookup: &impl Fn(u32) -> Option<f32>) -> Self {
        let (mut leaning, mut known) = (Self::default(), 0.0);
        for value in terms.iter().filter_map(|term| lookup(*term)) {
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
    /// Fills the columns after the page features. Training looks terms up in its own way, to leave out a page's own site.
    pub fn fill(rows: &mut [Row], layout: &Layout, terms: &Terms, lookup: impl Fn(u32) -> Option<f32>) {
        let names: Vec<Leaning> = terms.names.iter().map(|terms| Leaning::of(terms, &lookup)).collect();
        let words: Vec<Leaning> = terms.words.iter().map(|terms| Leaning::of(terms, &lookup)).collect();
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
        let mut heading = Leaning::default();
        for (index, (row, block)) in rows.iter_mut().zip(&layout.blocks).enumerate() {
            if block.is_within(super::layout::Within::Heading) {
                heading = words[index];
            }
            let mut around = layout.around(block);
            let groups = [around.next(), around.next(), around.next()];
            let [parent, second, third] = groups.map(|group| group.map_or(Leaning::default(), |id| names[id]));
            let [near_words, _, far_words] = groups.map(|group| {
                let blocks = &layout.groups[group.unwrap_or(block.group)].blocks;
                ratio(weighted_words.over(blocks), page_words.over(blocks))
            });
            let (own, text, (all, size)) = (names[block.group], words[index], above[block.group]);
            #[rustfmt::skip]
            let values: [f32; LEXICON_FEATURES] = [
                own.lowest, own.mean, parent.lowest, parent.mean, second.lowest, second.mean, third.lowest, third.mean,
                all.lowest, all.highest, all.mean, size, text.lowest, text.highest, text.mean, heading.lowest,
                heading.mean, near_words, far_words,
            ];
            row.0[PAGE_FEATURES..][..LEXICON_FEATURES].copy_from_slice(&values);
        }
    }
}
