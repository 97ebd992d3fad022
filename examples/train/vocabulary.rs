//! Learns how each term leans. Every site has one vote, and a term needs several, so no site's own names get in.

use std::collections::{BTreeMap, HashSet};

use foldhash::HashMap;
use lectern::extract::content::{Lexicon, Row};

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
            let layout = &sample.layout;
            let words = layout.totals(|_, block| block.words as f32);
            let content = layout.totals(|index, block| sample.labels[index].share * block.words as f32);
            let by_group =
                layout.groups.iter().map(|group| group.blocks.clone()).zip(&sample.terms.names).map(|it| (it, 0.4));
            let usual = |index: usize| if layout.blocks[index].words > 8 { 0.7 } else { 0.25 };
            let by_block =
                sample.terms.words.iter().enumerate().map(|(index, terms)| ((index..index + 1, terms), usual(index)));
            for ((blocks, terms), usual) in by_group.chain(by_block).filter(|((blocks, _), _)| words.over(blocks) > 0.0)
            {
                let weight = words.over(&blocks).sqrt();
                for term in terms {
                    let (sum, total) = seen.entry((sample.site, *term)).or_default();
                    *sum += weight * (content.over(&blocks) / words.over(&blocks) - usual);
                    *total += weight;
                }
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
        let unseen = [&sample.terms.words, &sample.terms.names]
            .into_iter()
            .take([1, 2].get(index % BLIND_EVERY).map_or(0, |it| *it));
        let unseen: HashSet<&u32> = unseen.flatten().flatten().collect();
        let mut rows = sample.rows.clone();
        Lexicon::fill(&mut rows, &sample.layout, &sample.terms, |term| {
            let (sum, sites) = *self.totals.get(&term).filter(|_| !unseen.contains(&term))?;
            leaning(self.votes.get(&(sample.site, term)).map_or((sum, sites), |own| (sum - own, sites - 1.0)))
        });
        rows
    }
}

fn leaning((sum, sites): (f32, f32)) -> Option<f32> {
    // Coarse steps: in a finer figure the trees could spot the gap that a page's own vote left, and so its label.
    (sites >= FEWEST_SITES).then(|| (sum / (sites + CAUTION) * 25.0).round() / 25.0)
}
