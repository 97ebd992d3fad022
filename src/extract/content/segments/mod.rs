//! A page cut into a sequence of blocks, which are grouped by the elements that contain them.

mod block;
mod segmenter;

use std::ops::Range;

pub use block::{Block, Group, KINDS_WITHIN, Kind, Within};

use super::names::{Roles, add_names};
use super::term::term;
use crate::dom::Dom;
use crate::extract::{VisiblePage, metadata};
use crate::text::words;

pub struct Segments {
    pub blocks: Vec<Block>,
    /// A group comes after all the groups inside it.
    pub groups: Vec<Group>,
    /// The block that holds the page's main heading.
    pub title: Option<usize>,
}

impl Segments {
    pub fn of(page: &VisiblePage) -> Self {
        let (blocks, groups) = segmenter::read(page);
        let mut segments = Self { blocks, groups, title: None };
        segments.title = segments.find_title(page);
        segments.read_names(page.dom);
        segments.find_surroundings();
        segments
    }

    fn find_title(&self, page: &VisiblePage) -> Option<usize> {
        let title = &page.metadata.title;
        match metadata::title_heading(page.dom, title).or_else(|| page.dom.root().find("h1")) {
            Some(heading) => self.blocks.iter().position(|block| heading.contains(page.dom.node(block.nodes.start))),
            None => {
                let terms: Vec<u32> = words(title).map(term).collect();
                self.blocks.iter().position(|block| block.words > 0 && block.links == 0 && block.terms == terms)
            }
        }
    }

    fn read_names(&mut self, dom: &Dom) {
        let mut terms = Vec::new();
        for group in &mut self.groups {
            terms.clear();
            let elements = group.elements.iter().map(|id| dom.node(*id));
            for element in elements.filter(|it| !matches!(it.name(), "#document" | "html" | "body")) {
                add_names(element, &mut terms);
            }
            if group.children == 0 {
                let inline = dom.node(self.blocks[group.blocks.start].nodes.start).lineage();
                let inline = inline.take_while(|it| !it.layout().block).take(4).filter(|it| it.is_element());
                inline.for_each(|it| add_names(it, &mut terms));
            }
            terms.sort_unstable();
            terms.dedup();
            (group.names, group.roles) = (terms.clone(), Roles::named_by(&terms));
        }
    }

    fn find_surroundings(&mut self) {
        let words = self.totals(|_, block| block.words as f32);
        for id in (0..self.groups.len()).rev() {
            let group = &self.groups[id];
            let parent = group.parent.map(|parent| &self.groups[parent]);
            let is_region = |it: &&Group| {
                words.over(&it.blocks) < 0.6 * words.all() && !self.title.is_some_and(|at| it.blocks.contains(&at))
            };
            let region = parent.filter(is_region).map_or(id, |parent| parent.region);
            let record =
                if group.alike >= 3 && group.children > 1 { Some(id) } else { parent.and_then(|it| it.record) };
            (self.groups[id].region, self.groups[id].record) = (region, record);
        }
    }

    /// The groups around a block, innermost first, without the one that holds it alone.
    pub fn around(&self, block: &Block) -> impl Iterator<Item = usize> {
        std::iter::successors(self.groups[block.group].parent, |group| self.groups[*group].parent)
    }

    /// For each group, the nearest one around it that passes `test`, and how many lie between them.
    pub fn nearest_around(&self, test: impl Fn(&Group) -> bool) -> Vec<Option<(&Group, usize)>> {
        let mut nearest = vec![None; self.groups.len()];
        for (id, group) in self.groups.iter().enumerate().rev() {
            nearest[id] = group.parent.and_then(|parent| {
                let further = nearest[parent].map(|(found, between)| (found, between + 1));
                Some((&self.groups[parent], 0)).filter(|(it, _)| test(it)).or(further)
            });
        }
        nearest
    }

    /// Running totals over the blocks, so that the sum over any group is one subtraction.
    pub fn totals(&self, value: impl Fn(usize, &Block) -> f32) -> Totals {
        crate::budget::checkpoint();
        let running = self.blocks.iter().enumerate().scan(0.0, |sum, (index, block)| {
            *sum += f64::from(value(index, block));
            Some(*sum)
        });
        let mut totals = Vec::with_capacity(self.blocks.len() + 1);
        totals.extend([0.0].into_iter().chain(running));
        Totals(totals)
    }
}

pub struct Totals(Vec<f64>);

impl Totals {
    pub fn over(&self, blocks: &Range<usize>) -> f32 {
        let last = self.0.len() - 1;
        (self.0[blocks.end.min(last)] - self.0[blocks.start.min(last)]) as f32
    }

    pub fn all(&self) -> f32 {
        self.over(&(0..usize::MAX))
    }
}
