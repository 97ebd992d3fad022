//! From scores to a choice that a reader can use. Labels often stop short of what a reader wants, so most of these
//! rules put back what the model doubted.

mod body;
mod copies;
mod margins;
mod outline;
mod paging;
mod quotations;
mod records;

use std::ops::Range;

use super::features::{is_currency, ratio};
use super::layout::{Block, Group, Kind, Layout, Totals, Within, term};
use super::names::Roles;
use crate::dom::Node;
use crate::extract::Visible;
use crate::text::words;

/// A block that scores above this is not clearly boilerplate.
const DOUBT: f32 = 0.1;
/// On a page of this many words a line of clutter costs little, and a missing line much.
const SMALL_PAGE: f32 = 500.0;

#[derive(Clone, Copy)]
pub struct Choice {
    pub kept: bool,
    pub reason: &'static str,
}

struct Chooser<'a> {
    page: &'a Visible<'a>,
    layout: &'a Layout,
    scores: &'a [f32],
    words: Totals,
    /// For each block, the roles of the parts of the page that it is in.
    roles: Vec<Roles>,
    choices: Vec<Choice>,
}

pub fn choose(page: &Visible, layout: &Layout, scores: &[f32]) -> Vec<Choice> {
    let cut = best_cut(layout, scores);
    let is_chosen = |(block, score): (&Block, &f32)| Choice { kept: block.words > 0 && *score >= cut, reason: "score" };
    let choices = layout.blocks.iter().zip(scores).map(is_chosen).collect();
    let (words, roles) = (layout.totals(|_, block| block.words as f32), roles(layout, scores));
    let mut chooser = Chooser { page, layout, scores, words, roles, choices };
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
    // A manual says the same of many parameters, and means it each time.
    if !is_document && !is_manual {
        chooser.copies();
    }
    chooser.imprint();
    chooser.footnotes();
    chooser.headings();
    chooser.wordless();
    chooser.next_page();
    chooser.choices
}

/// The lowest score to keep, such that the expected word F1 is greatest.
fn best_cut(layout: &Layout, scores: &[f32]) -> f32 {
    let mut ranked: Vec<(f32, f32)> =
        scores.iter().zip(&layout.blocks).map(|(score, it)| (*score, it.words as f32)).collect();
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

/// A wrapper of the content passes on no role: it is often named after what stands beside it, as in `has-sidebar`.
fn roles(layout: &Layout, scores: &[f32]) -> Vec<Roles> {
    let expected = layout.totals(|index, block| scores[index] * block.words as f32);
    let mut roles = vec![Roles::default(); layout.groups.len()];
    for (id, group) in layout.groups.iter().enumerate().rev() {
        let outer = roles[group.parent.unwrap_or(id)];
        let has_title = layout.title.is_some_and(|title| group.blocks.contains(&title));
        let is_wrapper = expected.over(&group.blocks) > if has_title { 0.3 } else { 0.6 } * expected.all();
        roles[id] = if is_wrapper { outer } else { outer.with(group.roles) };
    }
    layout.blocks.iter().map(|block| roles[block.group]).collect()
}

fn is_price(block: &Block) -> bool {
    block.words < 12 && block.text.contains(is_currency) && block.text.contains(char::is_numeric)
}

fn is_button(block: &Block) -> bool {
    block.is_within(Within::Control) && !block.is_within(Within::Heading)
}

fn is_margin(block: &Block) -> bool {
    block.is_within(Within::Nav) || block.is_within(Within::Footer)
}

fn is_link(block: &Block) -> bool {
    block.link_words * 5 > block.words * 4
}

impl<'a> Chooser<'a> {
    fn set(&mut self, index: usize, kept: bool, reason: &'static str) {
        if self.choices[index].kept != kept {
            self.choices[index] = Choice { kept, reason };
        }
    }

    fn kept_words(&self) -> Totals {
        self.layout.totals(|index, block| if self.choices[index].kept { block.words as f32 } else { 0.0 })
    }

    fn elements(&self, group: &'a Group) -> impl Iterator<Item = Node<'a>> + use<'a> {
        let dom = self.page.dom;
        group.elements.iter().map(|id| dom.node(*id))
    }

    fn owner(&self, index: usize) -> Node<'a> {
        self.page.dom.node(self.layout.blocks[index].owner)
    }

    fn keep_all(&mut self, indexes: impl IntoIterator<Item = usize>, reason: &'static str) {
        indexes.into_iter().for_each(|index| self.set(index, true, reason));
    }

    fn is_furniture(&self, index: usize) -> bool {
        self.roles[index].has_any(Roles::FURNITURE) || self.layout.blocks[index].is_within(Within::Nav)
    }

    /// The share of these blocks' words that is kept.
    fn kept_share(&self, kept: &Totals, blocks: &Range<usize>) -> f32 {
        ratio(kept.over(blocks), self.words.over(blocks))
    }

    fn blocks_in(&self, node: Node) -> Range<usize> {
        let before = |id: usize| self.layout.blocks.partition_point(|block| block.nodes.start < id);
        before(node.id())..before(node.end())
    }

    /// Lines that frame a text: a plain copy of the title, which the output starts with anyway, and a closing copyright.
    fn imprint(&mut self) {
        let blocks = &self.layout.blocks;
        let is_plain = |index: &usize| blocks[*index].kind == Kind::Text && !blocks[*index].is_within(Within::Heading);
        let is_title =
            |index: &usize| blocks[*index].terms.iter().copied().eq(words(&self.page.metadata.title).map(term));
        if let Some(title) = self.layout.title.filter(is_plain).filter(is_title).filter(|_| blocks.len() > 1) {
            self.set(title, false, "repeats the title");
        }
        let is_notice = |index: &usize| blocks[*index].words < 20 && blocks[*index].text.contains('©');
        let last = (1..blocks.len()).rfind(|index| self.choices[*index].kept);
        if let Some(last) = last.filter(is_plain).filter(is_notice).filter(|it| !blocks[*it].is_within(Within::Figure))
        {
            self.set(last, false, "copyright notice");
        }
    }
}
