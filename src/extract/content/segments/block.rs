//! The units that the model scores: blocks of text, and the groups that hold them.

use std::ops::Range;

use crate::extract::content::names::Roles;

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
    /// Bit sets of [`Within`]: the kinds of element around all of its text, and around any of it.
    pub within: u32,
    pub touches: u32,
    /// A hash of the elements around it. It is equal for blocks at the same position in repeated markup.
    pub path: u32,
    /// Like `path`, but of the nearest elements only, so it also matches across levels of nesting.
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
    /// A hash that is equal for siblings with similar markup.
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
