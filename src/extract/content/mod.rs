//! Chooses the main content: a learned model scores each block of text, then rules keep structures whole.

mod context;
mod features;
mod forest;
mod lexicon;
mod model;
mod names;
mod network;
mod row;
mod segments;
mod structure;
mod term;
#[cfg(test)]
mod tests;

use schemars::JsonSchema;
use serde::Serialize;

pub use context::context_features;
pub use features::page_features;
pub use forest::{DEPTH, Forest, Tree};
pub use lexicon::{Lexicon, word_terms};
pub use model::{Model, Round, probability};
pub use network::{HIDDEN, Input, Layer, Network};
pub use row::{CONTEXT_FEATURES, FEATURES, LEXICON_FEATURES, PAGE_FEATURES, Row};
pub use segments::{Block, Segments};
pub use term::term;

use super::VisiblePage;
use crate::text::shortened;

/// Why one block was kept or dropped.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Decision {
    /// The start of the block's text.
    pub text: String,
    pub element: String,
    /// The model's estimate that the block is content, from 0 to 1.
    pub score: f64,
    pub kept: bool,
    /// `score`, or the rule that overrode it.
    pub reason: &'static str,
}

/// Removes all but the main content.
pub(super) fn keep_main(page: &mut VisiblePage, model: &Model, explain: bool) -> Vec<Decision> {
    let segments = Segments::of(page);
    let scores = model.scores(page, &segments);
    let choices = structure::choose(page, &segments, &scores);
    let mut decisions = Vec::new();
    for ((block, score), choice) in segments.blocks.iter().zip(scores).zip(choices) {
        let owner = page.dom.node(block.owner);
        if explain {
            let class = owner.classes().next().map(|class| format!(".{class}")).unwrap_or_default();
            decisions.push(Decision {
                text: shortened(&crate::text::one_line(&block.text), 80).into_owned(),
                element: format!("{}{}", owner.name(), shortened(&class, 40)),
                score: (f64::from(score) * 100.0).round() / 100.0,
                kept: choice.kept,
                reason: choice.reason,
            });
        }
        if !choice.kept {
            page.removed.count("boilerplate", usize::from(block.words > 0));
            block
                .nodes
                .clone()
                .map(|id| page.dom.node(id))
                .filter(|node| node.end() <= block.nodes.end)
                .for_each(|node| node.remove());
        }
    }
    decisions
}
