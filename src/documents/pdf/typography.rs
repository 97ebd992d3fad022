//! The conventions of one document, against which its lines are judged.

use std::collections::{BTreeMap, HashSet};

use super::canvas::DrawnPage;
use super::line::Fragment;

/// Text this much larger than the body is a heading.
const HEADING_RATIO: f64 = 1.12;

pub struct Typography {
    pub body_size: f64,
    /// The distance between baselines within a paragraph, as a multiple of the size.
    pub leading: f64,
    pub is_body_bold: bool,
    /// In half points, largest first.
    heading_sizes: Vec<u32>,
    /// Words seen with a hyphen in the middle of a line.
    compounds: HashSet<String>,
}

fn half_points(size: f64) -> u32 {
    (size * 2.0).round() as u32
}

fn commonest(weights: &BTreeMap<u32, usize>) -> Option<f64> {
    weights.iter().rev().max_by_key(|(_, weight)| **weight).map(|(value, _)| f64::from(*value))
}

impl Typography {
    pub fn of(pages: &[DrawnPage]) -> Self {
        let fragments: Vec<&Fragment> =
            pages.iter().flat_map(|page| &page.layers).flat_map(|layer| &layer.fragments).collect();
        let mut sizes = BTreeMap::new();
        let mut compounds = HashSet::new();
        for fragment in &fragments {
            // Listings and tables may outweigh the prose, and are often set smaller.
            let weight = if fragment.is_monospace || fragment.text.len() < 40 { 1 } else { 4 };
            *sizes.entry(half_points(fragment.size)).or_default() += fragment.text.len() * weight;
            if fragment.text.contains('-') {
                let words = fragment.text.split(|c: char| !c.is_alphabetic() && c != '-');
                compounds.extend(words.filter(|word| word.trim_matches('-').contains('-')).map(str::to_lowercase));
            }
        }
        let body_size = commonest(&sizes).unwrap_or_default() / 2.0;

        // Only a long line that runs on into the next says how a paragraph is spaced.
        let mut leadings = BTreeMap::new();
        for (upper, lower) in fragments.iter().zip(fragments.iter().skip(1)) {
            let leading = (lower.baseline - upper.baseline) / upper.size;
            if upper.width() > 15.0 * upper.size && !upper.text.ends_with('.') && (0.9..2.6).contains(&leading) {
                *leadings.entry((leading * 20.0).round() as u32).or_default() += 1;
            }
        }
        let bold_bytes: usize = fragments.iter().filter(|found| found.is_bold).map(|found| found.text.len()).sum();
        Self {
            body_size,
            leading: commonest(&leadings).map_or(1.2, |twentieths| twentieths / 20.0),
            is_body_bold: bold_bytes * 2 > fragments.iter().map(|found| found.text.len()).sum(),
            heading_sizes: sizes
                .into_keys()
                .rev()
                .filter(|&size| f64::from(size) / 2.0 > body_size * HEADING_RATIO)
                .collect(),
            compounds,
        }
    }

    /// The level of a heading in this size, if the size alone makes it one.
    pub fn heading_level(&self, size: f64) -> Option<usize> {
        let rank = self.heading_sizes.binary_search_by(|other| half_points(size).cmp(other)).ok()?;
        // A title page has many sizes, which share the first level so that the sections keep theirs.
        Some(rank.saturating_sub(self.heading_sizes.len().saturating_sub(4)) + 1)
    }

    /// The level of a heading that is only bold.
    pub fn lowest_level(&self) -> usize {
        self.heading_sizes.len().clamp(1, 4) + 1
    }

    pub fn is_compound(&self, word: &str) -> bool {
        self.compounds.contains(&word.to_lowercase())
    }
}
