//! Turns a page's reference text into a label for each block.

use std::collections::{HashMap, HashSet};

use lectern::extract::content::{Block, term};
use lectern::text::words;

/// A run of this many words that the reference has too is no accident.
const RUN: usize = 4;

pub struct Label {
    /// The share of the block's words that are content.
    pub share: f32,
    /// How much a mistake on this block costs its page's score.
    pub weight: f32,
}

/// `None` if the page does not hold its reference, so that nothing can be learnt from it.
pub fn align(blocks: &[Block], reference: &str) -> Option<Vec<Label>> {
    let terms = |text: &str| words(text).map(term).collect::<Vec<_>>();
    let wanted = terms(reference);
    let runs: HashSet<&[u32]> = wanted.windows(RUN).collect();
    let lines: HashSet<Vec<u32>> = reference.lines().map(terms).collect();
    let page: Vec<u32> = blocks.iter().flat_map(|block| block.terms.iter().copied()).collect();
    let mut covered = vec![false; page.len()];
    for (start, _) in page.windows(RUN).enumerate().filter(|(_, run)| runs.contains(run)) {
        covered[start..start + RUN].fill(true);
    }

    // Each candidate, with how well its surroundings match: of two copies of a text, the better placed one wins.
    let share_of = |from: usize, to: usize| {
        let span = &covered[from..to.min(page.len())];
        span.iter().filter(|it| **it).count() as f32 / span.len().max(1) as f32
    };
    let mut candidates = Vec::new();
    let mut start = 0;
    for (index, block) in blocks.iter().enumerate().filter(|(_, block)| block.words > 0) {
        let end = start + block.words;
        let surroundings = share_of(start.saturating_sub(20), end + 20);
        let is_line = lines.contains(&block.terms) && (block.words >= 3 || surroundings > 0.2);
        let share = if is_line { 1.0 } else { share_of(start, end) };
        if share > 0.3 {
            candidates.push((index, share, surroundings + share + block.words.min(20) as f32 / 40.0));
        }
        start = end;
    }
    candidates.sort_by(|a, b| b.2.total_cmp(&a.2));

    let mut unclaimed: HashMap<u32, usize> = HashMap::new();
    wanted.iter().for_each(|term| *unclaimed.entry(*term).or_default() += 1);
    let mut shares = vec![0.0; blocks.len()];
    let mut found = 0.0;
    for (index, share, _) in candidates {
        let terms = &blocks[index].terms;
        let claim = |term: &&u32| unclaimed.get_mut(term).filter(|left| **left > 0).map(|left| *left -= 1).is_some();
        let claimed = terms.iter().filter(claim).count() as f32 / terms.len() as f32;
        shares[index] = if share > 0.6 { claimed } else { claimed.min(share) };
        found += shares[index] * terms.len() as f32;
    }
    let label = |(block, share): (&Block, f32)| Label {
        share,
        weight: 300.0 * (block.words.min(400) as f32).powf(0.85) / (wanted.len() as f32 + 150.0) / 10.0,
    };
    (found > 0.4 * wanted.len() as f32).then(|| blocks.iter().zip(shares).map(label).collect())
}
