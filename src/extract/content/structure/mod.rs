//! Turns scores into a choice of blocks. The training labels often leave out what a reader wants, so most of these
//! rules restore blocks that the model scored low.

mod body;
mod chooser;
mod copies;
mod explored;
mod imprint;
mod margins;
mod outline;
mod paging;
mod quotations;
mod records;

use self::chooser::{Choice, Chooser};
use super::names::Roles;
use super::segments::{Block, Segments};
use crate::extract::VisiblePage;

pub fn choose(page: &VisiblePage, segments: &Segments, scores: &[f32]) -> Vec<Choice> {
    let cut = best_cut(segments, scores);
    let is_chosen = |(block, score): (&Block, &f32)| Choice { kept: block.words > 0 && *score >= cut, reason: "score" };
    let choices = segments.blocks.iter().zip(scores).map(is_chosen).collect();
    let (words, roles) = (segments.totals(|_, block| block.words as f32), roles(segments, scores));
    let mut chooser = Chooser { page, segments, scores, words, roles, choices };
    // Each rule builds on what those before it kept.
    chooser.close_calls();
    chooser.short_page();
    let is_document = chooser.document();
    chooser.continuation();
    chooser.body_text();
    chooser.records();
    chooser.thread();
    chooser.price();
    chooser.lists();
    chooser.navigation();
    chooser.margins();
    chooser.reviews_and_suggestions();
    let is_manual = chooser.manual();
    chooser.quotations();
    // A manual repeats descriptions on purpose, so its duplicates are kept.
    if !is_document && !is_manual {
        chooser.copies();
    }
    chooser.explored();
    chooser.imprint();
    chooser.footnotes();
    chooser.headings();
    chooser.wordless();
    chooser.next_page();
    chooser.choices
}

/// The lowest score to keep, such that the expected word F1 is greatest.
fn best_cut(segments: &Segments, scores: &[f32]) -> f32 {
    let mut ranked: Vec<(f32, f32)> =
        scores.iter().zip(&segments.blocks).map(|(score, it)| (*score, it.words as f32)).collect();
    ranked.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    let expected: f32 = ranked.iter().map(|(score, words)| score * words).sum();
    let (mut right, mut kept, mut best) = (0.0, 0.0, (0.0, 0.0));
    for (score, words) in ranked {
        right += score * words;
        kept += words;
        if right / (kept + expected) > best.0 {
            best = (right / (kept + expected), score);
        }
    }
    best.1
}

/// The roles that each block inherits. Wrappers of the content are skipped, since names such as `has-sidebar` mislead.
fn roles(segments: &Segments, scores: &[f32]) -> Vec<Roles> {
    let expected = segments.totals(|index, block| scores[index] * block.words as f32);
    let mut roles = vec![Roles::default(); segments.groups.len()];
    for (id, group) in segments.groups.iter().enumerate().rev() {
        let outer = roles[group.parent.unwrap_or(id)];
        let has_title = segments.title.is_some_and(|title| group.blocks.contains(&title));
        let is_wrapper = expected.over(&group.blocks) > if has_title { 0.3 } else { 0.6 } * expected.all();
        roles[id] = if is_wrapper { outer } else { outer.with(group.roles) };
    }
    segments.blocks.iter().map(|block| roles[block.group]).collect()
}
