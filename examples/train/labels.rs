//! Turns a page's reference text into a label for each block.

use std::collections::{HashMap, HashSet};

use lectern::extract::content::{Block, term};
use lectern::text::words;

/// A run of this many words that the reference has too is no accident.
const RUN: usize = 4;
/// Which of two copies of a text is the content matters little, since a rule drops one.
const TRUST_IN_COPY: f32 = 0.2;
/// Many references stop short of the page's end, so what carries on in the same form is not surely wrong.
const TRUST_PAST_THE_END: f32 = 0.6;

pub struct Label {
    /// The share of the block's words that are content.
    pub share: f32,
    /// How much a mistake on this block costs its page's score.
    pub weight: f32,
    pub site: u32,
}

/// `None` if the page does not hold its reference, so that nothing can be learnt from it.
pub fn align(blocks: &[Block], reference: &str, site: u32) -> Option<Vec<Label>> {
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
    (found > 0.4 * wanted.len() as f32).then(|| weigh(blocks, &shares, wanted.len(), site))
}

fn weigh(blocks: &[Block], shares: &[f32], wanted_words: usize, site: u32) -> Vec<Label> {
    let content = || (0..blocks.len()).filter(|index| shares[*index] > 0.8 && blocks[*index].words >= 10);
    let last = content().next_back().unwrap_or(0);
    let paths: HashSet<u32> = content().map(|index| blocks[index].path).collect();
    let texts: HashMap<&[u32], u32> = content().map(|index| (&*blocks[index].terms, blocks[index].path)).collect();
    // A word moves a page's F1 in inverse proportion to what is wanted and what might be kept.
    let page_words: usize = blocks.iter().map(|block| block.words).sum();
    let size = wanted_words as f32 + 0.3 * page_words as f32 + 100.0;
    let label = |(index, block): (usize, &Block)| {
        let is_copy = shares[index] <= 0.8 && texts.get(&*block.terms).is_some_and(|path| *path != block.path);
        let carries_on = index > last && paths.contains(&block.path);
        let trust = if is_copy {
            TRUST_IN_COPY
        } else if carries_on {
            TRUST_PAST_THE_END
        } else {
            1.0
        };
        Label { site, share: shares[index], weight: 36.0 * trust * (block.words.min(400) as f32).powf(0.85) / size }
    };
    blocks.iter().enumerate().map(label).collect()
}
