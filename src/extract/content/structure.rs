//! From scores to a choice that a reader can use: no holes in lists, no heading without its section.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt};

use super::features::{is_currency, ratio};
use super::layout::{Block, Group, Kind, Layout, Totals, Within};
use crate::dom::Node;
use crate::extract::Visible;
use crate::text::pattern;

/// A page with no more words than this, outside its menus, is kept whole: a mistake would cost more than it saves.
const SHORT_PAGE: f32 = 250.0;
/// A container with this share of its words kept is the content, and what is left in it has the benefit of the doubt.
const MOSTLY: f32 = 0.8;
const DOUBT: f32 = 0.1;
/// A list is kept whole if this share of it was chosen, and dropped otherwise.
const LIST_SHARE: f32 = 0.3;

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
    choices: Vec<Choice>,
}

pub fn choose(page: &Visible, layout: &Layout, scores: &[f32]) -> Vec<Choice> {
    let cut = best_cut(layout, scores);
    let is_chosen = |(block, score): (&Block, &f32)| Choice { kept: block.words > 0 && *score >= cut, reason: "score" };
    let choices = layout.blocks.iter().zip(scores).map(is_chosen).collect();
    let mut chooser = Chooser { page, layout, scores, words: layout.totals(|_, block| block.words as f32), choices };
    // Each rule builds on what those before it kept.
    let skip = std::env::var("SKIP").unwrap_or_default();
    if !skip.contains('s') {
        chooser.short_page();
    }
    if !skip.contains('b') {
        chooser.body_text();
    }
    if !skip.contains('r') {
        chooser.records();
    }
    if !skip.contains('l') {
        chooser.lists();
    }
    if !skip.contains('f') {
        chooser.footnotes();
    }
    if !skip.contains('h') {
        chooser.headings();
    }
    if !skip.contains('w') {
        chooser.wordless();
    }
    if !skip.contains('n') {
        chooser.next_page();
    }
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

fn is_chrome(block: &Block) -> bool {
    block.is_within(Within::Nav) || block.is_within(Within::Footer)
}

fn is_price(block: &Block) -> bool {
    block.words < 12 && block.text.contains(is_currency) && block.text.contains(char::is_numeric)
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

    fn short_page(&mut self) {
        let blocks = &self.layout.blocks;
        let has_main = blocks.iter().any(|block| block.is_within(Within::Main) && block.words > 0);
        let furniture = pattern!(
            r"(?i-u)\b(?:nav|navbar|menu|footer|sidebar|breadcrumbs?|share|social|related|ads?|advert|newsletter|masthead)\b|site-?header"
        );
        let is_body = |block: &Block| {
            let is_margin = [Within::Aside, Within::Header].iter().any(|it| block.is_within(*it));
            let in_content = block.is_within(Within::Main) || block.is_within(Within::Article);
            !is_chrome(block) && (in_content || (!has_main && !is_margin))
        };
        if self.layout.totals(|_, block| if is_body(block) { block.words as f32 } else { 0.0 }).all() > SHORT_PAGE {
            return;
        }
        for (index, block) in blocks.iter().enumerate().filter(|(_, block)| is_body(block)) {
            let is_button = block.is_within(Within::Control) && !block.is_within(Within::Heading);
            let mut around = self.owner(index).lineage().take_while(|it| !matches!(it.name(), "body" | "main"));
            if !is_button && !around.any(|it| it.is_named(furniture) || it.name() == "aside") {
                self.set(index, true, "short page");
            }
        }
    }

    /// Inside a container that is nearly all content, keeps the rest of its running text, code and tables.
    fn body_text(&mut self) {
        let kept = self.kept_words();
        let mut is_body = vec![false; self.layout.groups.len()];
        for (id, group) in self.layout.groups.iter().enumerate() {
            let share = ratio(kept.over(&group.blocks), self.words.over(&group.blocks));
            is_body[id] = share >= MOSTLY && group.children > 1;
        }
        for (index, block) in self.layout.blocks.iter().enumerate().filter(|(_, block)| !is_chrome(block)) {
            let mut around = self.layout.around(block);
            let (parent, grandparent) =
                (around.next().is_some_and(|it| is_body[it]), around.next().is_some_and(|it| is_body[it]));
            let is_between = kept.over(&(0..index)) > 0.0 && kept.over(&(index + 1..usize::MAX)) > 0.0;
            let is_plain = block.link_words * 2 <= block.words && !block.is_within(Within::Control);
            let is_prose =
                matches!(self.owner(index).name(), "p" | "li" | "dt" | "dd" | "figcaption" | "summary" | "blockquote");
            let belongs = match block.kind {
                Kind::Code => parent || grandparent || is_between,
                Kind::Table => (parent || grandparent) && self.scores[index] > DOUBT,
                Kind::Text => {
                    is_between
                        && ((parent && is_prose && is_plain)
                            || ((parent || grandparent) && is_plain && self.scores[index] > 2.0 * DOUBT))
                }
            };
            if belongs && block.words > 0 {
                self.set(index, true, "inside the content");
            }
        }
    }

    /// Where most of a run of look-alike items was chosen (posts, products, plans), all of them are, each with its
    /// title, price and author.
    fn records(&mut self) {
        let kept = self.kept_words();
        let mut runs: HashMap<(Option<usize>, u32), Vec<&Group>> = HashMap::new();
        for group in self.layout.groups.iter().filter(|group| group.alike >= 3 && group.children > 1) {
            runs.entry((group.parent, group.shape)).or_default().push(group);
        }
        let mut additions = Vec::new();
        for items in runs.values().filter(|items| items.len() >= 3) {
            let chosen = items.iter().filter(|item| kept.over(&item.blocks) > 0.0).count();
            let is_record_sized = items.iter().map(|item| item.blocks.len()).sum::<usize>() <= 40 * items.len();
            if chosen * 2 <= items.len() || !is_record_sized {
                continue;
            }
            // For each part of an item: how many items have it, and in how many it was chosen.
            let mut parts: HashMap<u32, (usize, usize, usize)> = HashMap::new();
            for (place, item) in items.iter().enumerate() {
                for index in item.blocks.clone() {
                    let part = parts.entry(self.layout.blocks[index].path).or_insert((usize::MAX, 0, 0));
                    if std::mem::replace(&mut part.0, place) != place {
                        *part = (place, part.1 + 1, part.2 + usize::from(self.choices[index].kept));
                    }
                }
            }
            for item in items {
                let shared = |index: &usize| {
                    parts[&self.layout.blocks[*index].path].1 * 2 > items.len() && self.layout.blocks[*index].words > 0
                };
                let first =
                    |test: &dyn Fn(usize) -> bool| item.blocks.clone().filter(shared).find(|index| test(*index));
                let usual = item.blocks.clone().filter(shared).filter(|index| {
                    let (_, present, chosen) = parts[&self.layout.blocks[*index].path];
                    chosen * 3 >= present * 2
                });
                additions.extend(usual);
                additions.extend(first(&|index| self.layout.blocks[index].is_within(Within::Heading)));
                additions.extend(first(&|index| is_price(&self.layout.blocks[index])));
                additions.extend(first(&|index| self.names_item(index)));
            }
        }
        additions.into_iter().for_each(|index| self.set(index, true, "part of a repeated item"));
    }

    fn names_item(&self, index: usize) -> bool {
        let block = &self.layout.blocks[index];
        let names = pattern!(r"(?i-u)author|user-?name|(?:product|item|card)[-_]*(?:title|name)");
        block.words <= 16 && self.page.dom.node(block.nodes.start).lineage().take(4).any(|it| it.is_named(names))
    }

    fn lists(&mut self) {
        let kept = self.kept_words();
        let mut settled_from = usize::MAX;
        // Outer lists come last, so this meets them first.
        for group in self.layout.groups.iter().rev().filter(|group| group.children > 1) {
            let is_list = || self.elements(group).any(|it| matches!(it.name(), "ul" | "ol" | "dl"));
            if group.blocks.start >= settled_from || kept.over(&group.blocks) == 0.0 || !is_list() {
                continue;
            }
            // A list of cards or posts is a matter for `records`.
            let is_text = |index: &usize| matches!(self.owner(*index).name(), "li" | "p" | "dt" | "dd" | "pre");
            if group.blocks.clone().filter(is_text).count() * 10 < group.blocks.len() * 8 {
                continue;
            }
            settled_from = group.blocks.start;
            let chosen = kept.over(&group.blocks);
            let keep = chosen >= LIST_SHARE * self.words.over(&group.blocks) || chosen >= LIST_SHARE * kept.all();
            group.blocks.clone().for_each(|index| self.set(index, keep, "whole list"));
        }
    }

    fn blocks_in(&self, node: Node) -> Range<usize> {
        let before = |id: usize| self.layout.blocks.partition_point(|block| block.nodes.start < id);
        before(node.id())..before(node.end())
    }

    fn footnotes(&mut self) {
        for (index, block) in self.layout.blocks.iter().enumerate() {
            if self.choices[index].kept {
                let first = self.page.dom.node(block.nodes.start);
                let nodes = first.ancestors().take(3).chain(block.nodes.clone().map(|id| self.page.dom.node(id)));
                for note in nodes.filter_map(|marker| self.page.notes.note_of(marker)) {
                    self.blocks_in(note).for_each(|index| self.set(index, true, "footnote"));
                }
            }
        }
    }

    fn headings(&mut self) {
        let blocks = &self.layout.blocks;
        let kept =
            self.layout.totals(|index, it| f32::from(self.choices[index].kept && !it.is_within(Within::Heading)));
        // For each level, where the next heading of that level or above stands.
        let mut section_ends = [blocks.len(); 7];
        for (index, block) in
            blocks.iter().enumerate().rev().filter(|(_, it)| it.is_within(Within::Heading) && it.words > 0)
        {
            let level = self.owner(index).lineage().find_map(Node::heading_level).unwrap_or(6);
            let mut containers = self.layout.around(block).map(|group| self.layout.groups[group].blocks.end);
            let container_end =
                containers.find(|end| self.words.over(&(index + 1..*end)) >= 4.0).unwrap_or(blocks.len());
            let section = index + 1..section_ends[level].min(container_end);
            section_ends[level..].fill(index);
            let opens_with_content =
                section.clone().filter(|it| blocks[*it].words > 0).take(3).any(|it| self.choices[it].kept);
            if kept.over(&section) > 0.0 && opens_with_content && !is_chrome(block) {
                self.set(index, true, "heading of a kept section");
            } else if kept.over(&(index + 1..usize::MAX)) == 0.0
                && self.words.over(&section) > 0.0
                && block.link_words == 0
                && kept.all() > 0.0
            {
                self.set(index, false, "heading of a dropped section");
            }
        }
    }

    /// Images, embeds, rules and lone signs go with the text around them.
    fn wordless(&mut self) {
        let kept = self.kept_words();
        for (index, block) in self.layout.blocks.iter().enumerate().filter(|(_, block)| block.words == 0) {
            let mut around = self.layout.around(block).map(|group| &self.layout.groups[group].blocks);
            let with_text = around.find(|blocks| self.words.over(blocks) > 0.0);
            let is_amid = with_text.is_none_or(|blocks| kept.over(blocks) * 2.0 > self.words.over(blocks));
            let is_near = kept.over(&(index.saturating_sub(12)..index + 12)) > 0.0 || kept.all() == 0.0;
            let is_inside = kept.over(&(0..index)) > 0.0 && kept.over(&(index..usize::MAX)) > 0.0;
            let is_margin = is_chrome(block)
                || block.is_within(Within::Control)
                || (block.is_within(Within::Header)
                    && !block.is_within(Within::Article)
                    && !block.is_within(Within::Main));
            self.set(
                index,
                is_amid && is_near && !is_margin && (block.images > 0 || is_inside || block.kind == Kind::Code),
                "goes with its neighbours",
            );
        }
    }

    /// The way to the rest of a paged catalogue or thread.
    fn next_page(&mut self) {
        let leads_on = |link: &Node| {
            let is_paged = link.attr("href").is_some_and(|href| {
                pattern!(r"(?i-u)page[-=/_]?\d|[?&](?:p|pg|start|offset|after|cursor)=").is_match(href)
            });
            let says_next = || {
                link.attr("rel").is_some_and(|rel| rel.contains("next"))
                    || link.lineage().take(2).any(|it| it.is_named(pattern!("(?i-u)next")))
                    || pattern!("(?i)^(?:next|older|weiter|suivant|siguiente|次|下一|다음|[›»→>])")
                        .is_match(&link.text_up_to(20))
            };
            link.name() == "a" && is_paged && says_next() && link.has_text()
        };
        let first_kept =
            self.choices.iter().position(|choice| choice.kept).map_or(0, |it| self.layout.blocks[it].nodes.start);
        if let Some(link) = self.page.dom.root().descendants().filter(|it| it.id() > first_kept).filter(leads_on).last()
            && let Some(index) = self.blocks_in(link).end.checked_sub(1).filter(|it| self.layout.blocks[*it].words < 30)
        {
            self.set(index, true, "link to the next page");
        }
    }
}
