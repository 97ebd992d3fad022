//! Parts that the page itself sets apart from its content, and that the model chose all the same.

use std::ops::Range;

use super::chooser::{Chooser, SMALL_PAGE, is_margin};
use crate::extract::content::names::{Role, Roles};
use crate::extract::content::segments::{Block, Group, Within};
use crate::text::pattern;

/// With fewer chosen words than this elsewhere, a part may be what the page is for, whatever it is called.
const LEAST_CONTENT: f32 = 60.0;
/// A smaller part costs the reader little, and may be a rating or a notice.
const SMALLEST_ADDITION: f32 = 100.0;
const MOST_ADDITIONS: usize = 16;
/// A part with this mean score stays, whatever it is called.
const SURE: f32 = 0.75;

impl Chooser<'_> {
    /// Drops rows of links that are marked as navigation, even if they are most of a small page.
    pub(super) fn navigation(&mut self) {
        const LARGEST_BAR: f32 = 60.0;
        let (kept, links) = (self.kept_words(), self.segments.totals(|_, block| block.links as f32));
        let is_bar = |group: &&Group| {
            group.roles.has(Role::Navigation)
                && self.words.over(&group.blocks) <= LARGEST_BAR
                && links.over(&group.blocks) >= 2.0
                && kept.over(&group.blocks) < kept.all()
                && !self.segments.title.is_some_and(|title| group.blocks.contains(&title))
        };
        let mut dropped_from = usize::MAX;
        for bar in self.segments.groups.iter().rev().filter(is_bar).collect::<Vec<_>>() {
            (bar.blocks.start..bar.blocks.end.min(dropped_from)).for_each(|index| self.set(index, false, "navigation"));
            dropped_from = dropped_from.min(bar.blocks.start);
        }
    }

    /// The site's own menu and footer, where they are long enough to pass for content.
    pub(super) fn margins(&mut self) {
        let blocks = &self.segments.blocks;
        let is_inner = |block: &Block| block.is_within(Within::Main) || block.is_within(Within::Article);
        let is_outer = |block: &Block| is_margin(block) && !is_inner(block);
        let chosen = |test: &dyn Fn(&Block) -> bool| {
            self.segments.totals(|index, it| f32::from(self.choices[index].kept && test(it)) * it.words as f32).all()
        };
        if chosen(&is_inner) >= LEAST_CONTENT && chosen(&is_outer) >= SMALLEST_ADDITION {
            for index in (0..blocks.len()).filter(|index| is_outer(&blocks[*index])) {
                self.set(index, false, "menu or footer of the site");
            }
        }
    }

    /// What customers said and what else is on sale, on a large page that describes one product.
    pub(super) fn reviews_and_suggestions(&mut self) {
        let is_large = self.words.all() > SMALL_PAGE;
        let Some(title) = self.segments.title.filter(|title| is_large && self.sells_one_product(*title)) else {
            return;
        };
        let (blocks, kept) = (&self.segments.blocks, self.kept_words());
        let expected = self
            .segments
            .totals(|index, it| f32::from(self.choices[index].kept) * self.scores[index] * it.words as f32);
        let is_named = |group: &&Group| {
            group.roles.has_any(Roles::of(&[Role::Review, Role::Related]))
                && kept.over(&(title..group.blocks.start.max(title))) >= LEAST_CONTENT
        };
        let named = self.segments.groups.iter().filter(is_named).map(|group| group.blocks.clone());
        let headed = (0..blocks.len()).filter(|index| announces_addition(&blocks[*index])).take(MOST_ADDITIONS);
        let is_addition = |part: &Range<usize>| {
            !part.contains(&title)
                && kept.over(part) >= SMALLEST_ADDITION
                && expected.over(part) < SURE * kept.over(part)
                && kept.all() - kept.over(part) >= LEAST_CONTENT
        };
        let mut parts: Vec<_> = named.chain(headed.map(|index| self.section(index))).filter(is_addition).collect();
        parts.sort_unstable_by_key(|part| part.start);
        let mut dropped_until = 0;
        for part in parts {
            (part.start.max(dropped_until)..part.end).for_each(|index| self.set(index, false, "review or suggestion"));
            dropped_until = dropped_until.max(part.end);
        }
    }

    /// From a heading to the next of its rank, or to the end of the first container that holds more than its caption.
    fn section(&self, heading: usize) -> Range<usize> {
        const LONGEST_CAPTION: f32 = 40.0;
        let mut ends =
            self.segments.around(&self.segments.blocks[heading]).map(|it| self.segments.groups[it].blocks.end);
        let end = ends.find(|end| self.words.over(&(heading..*end)) > LONGEST_CAPTION).unwrap_or(heading + 1);
        let level = |index: usize| self.owner(index).heading_level().unwrap_or(usize::MAX);
        heading..(heading + 1..end).find(|index| level(*index) <= level(heading).min(6)).unwrap_or(end)
    }

    fn sells_one_product(&self, title: usize) -> bool {
        let metadata = &self.page.metadata;
        let has_basket = || {
            let buys = pattern!(r"(?i-u)^\s*add to (?:cart|bag|basket)");
            self.segments.blocks[title..].iter().any(|block| block.words <= 8 && buys.is_match(&block.text))
        };
        !metadata.declares(&["article", "blogposting", "itemlist", "collection"])
            && (metadata.declares(&["product"]) || has_basket())
    }
}

fn announces_addition(block: &Block) -> bool {
    let headings = pattern!(
        r"(?ix-u)^\s*(?:
        (?:customer|product|top|user)\ reviews | (?:ratings\ (?:and|&)\ )?reviews\b | you\ (?:may|might)\ also
        | (?:\w+\ )?(?:similar|related|recommended|sponsored)\ (?:items|products)
        | (?:customers|people)\ (?:who|also) | frequently\ bought | recently\ viewed)"
    );
    block.is_within(Within::Heading) && block.words <= 10 && headings.is_match(&block.text)
}
