//! Learns how each term leans. Every site has one vote, and a term needs several, so no site's own names get in.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashMap;
use lectern::extract::content::{Lexicon, Row, word_terms};

use crate::corpus::Sample;

const FEWEST_SITES: f32 = 6.0;
/// Votes for "no leaning" that every term starts with.
const CAUTION: f32 = 5.0;
/// One page in this many is shown without its words, and another without its names too.
const BLIND_EVERY: usize = 12;

#[derive(Default)]
pub struct Vocabulary {
    /// The sum of the sites' votes for each term, and their number.
    totals: HashMap<u32, (f32, f32)>,
    votes: HashMap<(u32, u32), f32>,
}

impl Vocabulary {
    pub fn of(samples: &[&Sample]) -> Self {
        let mut seen: BTreeMap<(u32, u32), (f32, f32)> = BTreeMap::new();
        for sample in samples {
            let segments = &sample.segments;
            let words = segments.totals(|_, block| block.words as f32);
            let content = segments.totals(|index, block| sample.labels[index].share * block.words as f32);
            let mut vote = |blocks: Range<usize>, terms: &mut dyn Iterator<Item = u32>, usual: f32| {
                let size = words.over(&blocks);
                for term in terms.filter(|_| size > 0.0) {
                    let (sum, total) = seen.entry((sample.site, term)).or_default();
                    *sum += size.sqrt() * (content.over(&blocks) / size - usual);
                    *total += size.sqrt();
                }
            };
            for group in &segments.groups {
                vote(group.blocks.clone(), &mut group.names.iter().copied(), 0.4);
            }
            for (index, block) in segments.blocks.iter().enumerate() {
                vote(index..index + 1, &mut word_terms(block), if block.words > 8 { 0.7 } else { 0.25 });
            }
        }
        let mut vocabulary = Self::default();
        for ((site, term), (sum, weight)) in seen {
            let total = vocabulary.totals.entry(term).or_default();
            *total = (total.0 + sum / weight, total.1 + 1.0);
            vocabulary.votes.insert((site, term), sum / weight);
        }
        vocabulary
    }

    pub fn lexicon(&self) -> Lexicon {
        Lexicon(self.totals.iter().filter_map(|(term, total)| Some((*term, leaning(*total)?))).collect())
    }

    /// A training page's rows, with its terms scored as they would be if its site were new to us.
    pub fn rows(&self, sample: &Sample, index: usize) -> Vec<Row> {
        let lookup = |term| {
            let (sum, sites) = *self.totals.get(&term)?;
            leaning(self.votes.get(&(sample.site, term)).map_or((sum, sites), |own| (sum - own, sites - 1.0)))
        };
        let name = |term| lookup(term).filter(|_| !index.is_multiple_of(BLIND_EVERY));
        let word = |term| lookup(term).filter(|_| index % BLIND_EVERY > 1);
        let parts = sample.rows.iter().cloned().zip(Lexicon::features(&sample.segments, name, word));
        parts.map(|(row, lexicon)| row.with_lexicon(lexicon)).collect()
    }
}

fn leaning((sum, sites): (f32, f32)) -> Option<f32> {
    // Coarse steps: in a finer figure the trees could spot the gap that a page's own vote left, and so its label.
    (sites >= FEWEST_SITES).then(|| (sum / (sites + CAUTION) * 25.0).round() / 25.0)
}
