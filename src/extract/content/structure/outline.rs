//! Keeps structures whole: no holes in lists, no heading without its section, no marker without its note.

use foldhash::{HashSet, HashSetExt};

use super::chooser::{Chooser, DOUBT, is_button, is_margin};
use crate::dom::Node;
use crate::extract::content::segments::{Kind, Within};

/// A list is kept whole if this share of it was chosen, and dropped otherwise.
const LIST_SHARE: f32 = 0.3;
/// How many blocks along, or elements up, still count as close.
const REACH: usize = 12;

impl Chooser<'_> {
    pub(super) fn lists(&mut self) {
        let kept = self.kept_words();
        let is_text = |index: usize| matches!(self.owner(index).name(), "li" | "p" | "dt" | "dd" | "pre");
        let texts = self.segments.totals(|index, _| f32::from(is_text(index)));
        let mut settled_from = usize::MAX;
        // Outer lists come last, so this meets them first.
        for group in self.segments.groups.iter().rev().filter(|group| group.children > 1) {
            let is_list = || self.elements(group).any(|it| matches!(it.name(), "ul" | "ol" | "dl"));
            if group.blocks.start >= settled_from || kept.over(&group.blocks) == 0.0 || !is_list() {
                continue;
            }
            // Lists of cards or posts are handled by `records`.
            if texts.over(&group.blocks) < 0.8 * group.blocks.len() as f32 {
                continue;
            }
            settled_from = group.blocks.start;
            let chosen = kept.over(&group.blocks);
            let keep = chosen >= LIST_SHARE * self.words.over(&group.blocks) || chosen >= LIST_SHARE * kept.all();
            for index in group.blocks.clone().filter(|index| !is_button(&self.segments.blocks[*index])) {
                self.set(index, keep, "whole list");
            }
        }
    }

    pub(super) fn footnotes(&mut self) {
        let mut seen = HashSet::new();
        for (index, block) in self.segments.blocks.iter().enumerate() {
            if self.choices[index].kept {
                let first = self.page.dom.node(block.nodes.start);
                let nodes = first.ancestors().take(3).chain(block.nodes.clone().map(|id| self.page.dom.node(id)));
                for note in
                    nodes.filter_map(|marker| self.page.notes.note_of(marker)).filter(|note| seen.insert(note.id()))
                {
                    self.blocks_in(note).for_each(|index| self.set(index, true, "footnote"));
                }
            }
        }
    }

    pub(super) fn headings(&mut self) {
        let blocks = &self.segments.blocks;
        let kept =
            self.segments.totals(|index, it| f32::from(self.choices[index].kept && !it.is_within(Within::Heading)));
        // For each level, where the next heading of that level or above stands.
        let mut section_ends = [blocks.len(); 7];
        for (index, block) in
            blocks.iter().enumerate().rev().filter(|(_, it)| it.is_within(Within::Heading) && it.words > 0)
        {
            let level = self.owner(index).lineage().take(REACH).find_map(Node::heading_level).unwrap_or(6);
            let mut containers =
                self.segments.around(block).take(REACH).map(|group| self.segments.groups[group].blocks.end);
            let container_end =
                containers.find(|end| self.words.over(&(index + 1..*end)) >= 4.0).unwrap_or(blocks.len());
            let section = index + 1..section_ends[level].min(container_end);
            section_ends[level..].fill(index);
            // A heading that looks like boilerplate must stand right above the content.
            let blocks_ahead = if self.scores[index] < DOUBT / 2.0 { 1 } else { 3 };
            let opens_with_content =
                section.clone().filter(|it| blocks[*it].words > 0).take(blocks_ahead).any(|it| self.choices[it].kept);
            if kept.over(&section) > 0.0 && opens_with_content && !is_margin(block) {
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
    pub(super) fn wordless(&mut self) {
        let kept = self.kept_words();
        let text = self.segments.totals(|_, block| if is_margin(block) { 0.0 } else { block.words as f32 });
        let with_text = self.segments.nearest_around(|group| text.over(&group.blocks) > 0.0);
        let mut follows_content = false;
        for (index, block) in self.segments.blocks.iter().enumerate() {
            if block.words > 0 {
                follows_content = self.choices[index].kept;
                continue;
            }
            let is_amid = with_text[block.group]
                .is_none_or(|(group, _)| kept.over(&group.blocks) * 2.0 > text.over(&group.blocks));
            let is_near =
                follows_content || kept.over(&(index.saturating_sub(REACH)..index + REACH)) > 0.0 || kept.all() == 0.0;
            let is_inside = kept.over(&(0..index)) > 0.0 && kept.over(&(index..usize::MAX)) > 0.0;
            let is_aside = is_margin(block)
                || block.is_within(Within::Control)
                || (block.is_within(Within::Header)
                    && !block.is_within(Within::Article)
                    && !block.is_within(Within::Main));
            self.set(
                index,
                is_amid && is_near && !is_aside && (block.images > 0 || is_inside || block.kind == Kind::Code),
                "goes with its neighbours",
            );
        }
    }
}
