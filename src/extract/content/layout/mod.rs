//! A page as a row of blocks, and the groups that its elements make of them.

mod reader;

use std::ops::Range;

use super::names::{Roles, add_names};
use crate::dom::Dom;
use crate::extract::{Visible, metadata};
use crate::text::words;

/// Kinds of element that say something about all the text inside them.
#[derive(Clone, Copy)]
pub enum Within {
    Main,
    Article,
    Nav,
    Header,
    Footer,
    Aside,
    Form,
    Control,
    ListItem,
    Table,
    Figure,
    Quote,
    Details,
    Heading,
    Link,
    Strong,
    Emphasis,
    Time,
    Code,
    Collapsed,
    AriaHidden,
    Frame,
}
pub const KINDS_WITHIN: usize = Within::Frame as usize + 1;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Kind {
    #[default]
    Text,
    Code,
    Table,
}

/// A paragraph, a code block or a data table: what is kept or dropped as one.
#[derive(Default)]
pub struct Block {
    pub kind: Kind,
    /// The nearest block element around it.
    pub owner: usize,
    pub nodes: Range<usize>,
    pub text: String,
    /// A hash of each word, in lower case.
    pub terms: Vec<u32>,
    pub words: usize,
    pub link_words: usize,
    pub strong_words: usize,
    pub links: usize,
    pub fragment_links: usize,
    pub outward_links: usize,
    pub images: usize,
    /// The kinds of element around all of its text, and around any of it.
    pub within: u32,
    pub touches: u32,
    /// The same for blocks that play the same part in repeated markup.
    pub path: u32,
    /// Like `path`, but blind to all except the nearest elements, so it also matches across levels of nesting.
    pub part: u32,
    pub depth: usize,
    /// The group that holds this block alone.
    pub group: usize,
}

impl Block {
    pub fn is_within(&self, kind: Within) -> bool {
        self.within & (1 << kind as u32) != 0
    }
}

/// The blocks under one element. Wrappers that add no block share their child's group.
pub struct Group {
    pub blocks: Range<usize>,
    pub parent: Option<usize>,
    /// The elements that hold exactly these blocks, innermost first.
    pub elements: Vec<usize>,
    pub children: usize,
    /// The same for siblings that are built alike.
    pub shape: u32,
    /// How many siblings, itself included, are built alike, and its place among them.
    pub alike: usize,
    pub place: usize,
    /// A term for each word in its elements' names.
    pub names: Vec<u32>,
    pub roles: Roles,
    /// The nearest group, this one included, that is one of several built alike: a post, a product, a plan.
    pub record: Option<usize>,
    /// The widest group around this one that holds neither the title nor most of the page.
    pub region: usize,
}

pub struct Layout {
    pub blocks: Vec<Block>,
    /// A group comes after all the groups inside it.
    pub groups: Vec<Group>,
    /// The block that holds the page's main heading.
    pub title: Option<usize>,
}

/// Stable across builds, since the model stores these.
pub fn term(word: &str) -> u32 {
    let step = |hash: u32, unit: u32| (hash ^ unit).wrapping_mul(0x0100_0193);
    if word.is_ascii() {
        word.bytes().fold(0x811C_9DC5, |hash, byte| step(hash, byte.to_ascii_lowercase().into()))
    } else {
        word.chars().flat_map(char::to_lowercase).fold(0x811C_9DC5, |hash, it| step(hash, it.into()))
    }
}

impl Layout {
    pub fn of(page: &Visible) -> Self {
        let mut layout = reader::read(page);
        layout.title = layout.find_title(page);
        layout.read_names(page.dom);
        layout.find_surroundings();
        layout
    }

    fn find_title(&self, page: &Visible) -> Option<usize> {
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
