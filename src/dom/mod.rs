//! The page as one flat array in document order, with shadow roots and frames in place.
//!
//! A subtree is a range of ids, so passes are loops, and removing a node only flags it.

mod builder;
mod facts;
mod parse;
mod select;
mod serialize;
mod snapshot;

use std::cell::Cell;
use std::fmt;
use std::sync::LazyLock;

use html5ever::LocalName;
use html5ever::tendril::StrTendril;
use url::Url;

pub use facts::{Dimension, Facts, Picture, State, States};
pub use parse::declared_encoding;
pub use select::{Matcher, Selector, SelectorKey, SelectorList};

use crate::budget::checkpoint;

/// Deeper markup is refused: parsing it takes time that grows with the square of the depth.
pub const MAX_DEPTH: usize = 3_000;
pub const MAX_NODES: usize = 3_000_000;
/// A longer `<base>` is ignored: it would be copied into every relative link.
const LONGEST_BASE: usize = 512;

#[derive(Debug, Clone, thiserror::Error, PartialEq)]
pub enum DomError {
    #[error("The page nests elements more than {MAX_DEPTH} deep. Request a simpler version of it.")]
    TooDeep,
    #[error("The page has more than {MAX_NODES} nodes. Request a smaller part of it.")]
    TooManyNodes,
    #[error("The browser returned a page that cannot be decoded. Try again.")]
    BadSnapshot,
}

pub struct Dom {
    nodes: Vec<Entry>,
    attributes: Vec<(LocalName, StrTendril)>,
    /// By node id, up to the last element that has any. They are kept apart so that an [`Entry`] stays small.
    facts: Vec<Option<Box<Facts>>>,
    rendered: bool,
    cleaned_texts: usize,
    matching_steps: Cell<usize>,
}

struct Entry {
    /// `None` for text.
    name: Option<LocalName>,
    /// The text itself; for an element of a rendered page, its computed style; for a link, its attached sheet.
    value: StrTendril,
    attributes: std::ops::Range<u32>,
    /// A filter with the [`name_bit`] of each attribute. It answers most look-ups, which are for absent attributes.
    attribute_bits: u64,
    parent: u32,
    previous: u32,
    end: u32,
    /// The document or shadow root whose style sheets reach this node.
    scope: u32,
    removed: Cell<bool>,
    layout: Cell<Layout>,
}

const NONE: u32 = u32::MAX;

/// One of 64 bits, chosen by a cheap hash of an attribute's name. For a literal it is computed at compile time.
#[inline]
fn name_bit(name: &str) -> u64 {
    let bytes = name.as_bytes();
    let ends = bytes.first().zip(bytes.last()).map_or(0, |(first, last)| usize::from(*first) * 3 + usize::from(*last));
    1 << ((ends + 11 * name.len()) % 64)
}

/// How an element is laid out. It starts from the default of its tag, and is updated once styles are known.
#[derive(Debug, Clone, Copy, Default)]
pub struct Layout {
    pub block: bool,
    /// Sits in a line but is visibly apart from its neighbours, as a flex item is.
    pub spaced: bool,
    pub keeps_lines: bool,
    pub struck: bool,
    pub unselectable: bool,
    /// Stays in place while the page scrolls.
    pub fixed: bool,
    /// Hidden now, but a click or a scroll shows it.
    pub collapsed: bool,
    /// Whether it is a formula, once a pass has asked.
    pub formula: Option<bool>,
}

impl Dom {
    pub fn root(&self) -> Node<'_> {
        self.node(0)
    }

    /// Every walk over the tree comes through here, which makes each of its steps a checkpoint.
    #[inline]
    pub fn node(&self, id: usize) -> Node<'_> {
        checkpoint();
        Node { dom: self, id: id as u32 }
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// Whether a browser ran the page's scripts and computed its styles.
    pub fn is_rendered(&self) -> bool {
        self.rendered
    }

    /// How many texts held invisible characters, which are gone.
    pub fn cleaned_texts(&self) -> usize {
        self.cleaned_texts
    }

    /// Every element, removed ones included.
    pub fn all_elements(&self) -> impl Iterator<Item = Node<'_>> {
        self.root().subtree().filter(|node| node.is_element())
    }

    /// What the relative addresses of a page at `url` start from.
    pub fn base(&self, url: &Url) -> Url {
        let declared = self.all_elements().filter(|node| node.name() == "base").find_map(|node| node.attr("href"));
        let base = declared.filter(|href| href.len() <= LONGEST_BASE).and_then(|href| url.join(href).ok());
        base.filter(|base| matches!(base.scheme(), "http" | "https")).unwrap_or_else(|| url.clone())
    }

    /// The `<link>` elements whose style sheets a browser would load.
    pub fn sheet_links(&self) -> impl Iterator<Item = Node<'_>> {
        self.all_elements().filter(|node| {
            let is = |relation| node.attr("rel").unwrap_or("").split(' ').any(|it| it.eq_ignore_ascii_case(relation));
            node.name() == "link" && is("stylesheet") && !is("alternate") && !node.has_attr("disabled")
        })
    }

    /// Turns each of [`Dom::sheet_links`] into a `<style>` that holds its sheet.
    pub fn attach_sheets(&mut self, sheets: &[String]) {
        let links: Vec<usize> = self.sheet_links().map(Node::id).collect();
        for (link, sheet) in links.into_iter().zip(sheets) {
            (self.nodes[link].name, self.nodes[link].value) = (Some("style".into()), sheet.as_str().into());
        }
    }
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    dom: &'a Dom,
    id: u32,
}

impl<'a> Node<'a> {
    fn entry(self) -> &'a Entry {
        &self.dom.nodes[self.id as usize]
    }

    fn at(self, id: u32) -> Option<Self> {
        (id != NONE).then(|| self.dom.node(id as usize))
    }

    pub fn dom(self) -> &'a Dom {
        self.dom
    }

    pub fn id(self) -> usize {
        self.id as usize
    }

    /// The first id after this subtree.
    pub fn end(self) -> usize {
        self.entry().end as usize
    }

    pub fn scope(self) -> u32 {
        self.entry().scope
    }

    pub fn contains(self, other: Node) -> bool {
        (self.id()..self.end()).contains(&other.id())
    }

    pub fn is_element(self) -> bool {
        self.entry().name.is_some()
    }

    /// The tag name; empty for text.
    pub fn name(self) -> &'a str {
        self.entry().name.as_deref().unwrap_or("")
    }

    pub fn as_text(self) -> Option<&'a str> {
        (!self.is_element()).then(|| &*self.entry().value)
    }

    /// The declarations that apply to this element alone: computed ones if it was rendered.
    pub fn own_style(self) -> &'a str {
        if self.dom.rendered { &self.entry().value } else { self.attr("style").unwrap_or("") }
    }

    /// What the browser observed. A page that was not rendered has the default for every node.
    pub fn facts(self) -> &'a Facts {
        static NO_FACTS: LazyLock<Facts> = LazyLock::new(Facts::default);
        self.dom.facts.get(self.id()).and_then(Option::as_deref).unwrap_or_else(|| &NO_FACTS)
    }

    pub fn has_state(self, state: State) -> bool {
        self.facts().states.has(state)
    }

    /// The rules of a `<style>` in markup.
    pub fn sheet_text(self) -> &'a str {
        self.all_children().next().and_then(Node::as_text).unwrap_or(&self.entry().value)
    }

    pub fn attributes(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let range = &self.entry().attributes;
        self.dom.attributes[range.start as usize..range.end as usize].iter().map(|(name, value)| (&**name, &**value))
    }

    #[inline(always)]
    pub fn attr(self, name: &str) -> Option<&'a str> {
        let Entry { attributes, attribute_bits, .. } = self.entry();
        if attribute_bits & name_bit(name) == 0 {
            return None;
        }
        let own = &self.dom.attributes[attributes.start as usize..attributes.end as usize];
        own.iter().find(|(key, _)| &**key == name).map(|(_, value)| &**value)
    }

    #[inline(always)]
    pub fn has_attr(self, name: &str) -> bool {
        self.attr(name).is_some()
    }

    pub fn role(self) -> &'a str {
        self.attr("role").unwrap_or("")
    }

    pub fn classes(self) -> impl Iterator<Item = &'a str> {
        self.attr("class").unwrap_or("").split_ascii_whitespace()
    }

    pub fn has_class(self, name: &str) -> bool {
        let list = self.attr("class").unwrap_or("");
        list.len() >= name.len() && list.split_ascii_whitespace().any(|class| class == name)
    }

    /// Whether `pattern` matches the class list or the id.
    pub fn is_named(self, pattern: &regex::Regex) -> bool {
        // Each child may ask about its parent, so the cost must not grow with the parent's attribute.
        let matches = |value: &str| pattern.is_match(&value[..value.floor_char_boundary(1_024)]);
        self.attr("class").is_some_and(matches) || self.attr("id").is_some_and(matches)
    }

    pub fn heading_level(self) -> Option<usize> {
        match self.name().as_bytes() {
            [b'h', level @ b'1'..=b'6'] => Some(usize::from(level - b'0')),
            _ => None,
        }
    }

    pub fn layout(self) -> Layout {
        self.entry().layout.get()
    }

    pub fn set_layout(self, change: impl FnOnce(&mut Layout)) {
        let mut layout = self.layout();
        change(&mut layout);
        self.entry().layout.set(layout);
    }

    pub fn is_removed(self) -> bool {
        self.entry().removed.get()
    }

    pub fn remove(self) {
        if !self.is_removed() {
            self.subtree().for_each(|node| node.entry().removed.set(true));
        }
    }

    pub fn parent(self) -> Option<Self> {
        self.at(self.entry().parent)
    }

    pub fn ancestors(self) -> impl Iterator<Item = Node<'a>> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    /// This node, then its ancestors.
    pub fn lineage(self) -> impl Iterator<Item = Node<'a>> {
        std::iter::once(self).chain(self.ancestors())
    }

    /// Earlier siblings, nearest first, removed ones included.
    pub fn preceding(self) -> impl Iterator<Item = Node<'a>> {
        std::iter::successors(self.at(self.entry().previous), |node| node.at(node.entry().previous))
    }

    /// Later siblings, removed ones included.
    pub fn following(self) -> impl Iterator<Item = Node<'a>> {
        self.siblings_from(self.end(), self.parent().map_or(0, Node::end))
    }

    /// Children, removed ones included.
    pub fn all_children(self) -> impl Iterator<Item = Node<'a>> {
        self.siblings_from(self.id() + 1, self.end())
    }

    fn siblings_from(self, first: usize, end: usize) -> impl Iterator<Item = Node<'a>> {
        let within = move |id: usize| (id < end).then(|| self.dom.node(id));
        std::iter::successors(within(first), move |node| within(node.end()))
    }

    pub fn children(self) -> impl Iterator<Item = Node<'a>> {
        self.all_children().filter(|node| !node.is_removed())
    }

    pub fn child_elements(self) -> impl Iterator<Item = Node<'a>> {
        self.children().filter(|node| node.is_element())
    }

    /// This node and all below it, removed ones included.
    pub fn subtree(self) -> impl DoubleEndedIterator<Item = Node<'a>> {
        (self.id()..self.end()).map(move |id| self.dom.node(id))
    }

    /// This node and all below it that remain. A node removed on the way is not entered.
    pub fn descendants(self) -> impl Iterator<Item = Node<'a>> {
        let mut next = self.id();
        std::iter::from_fn(move || {
            while next < self.end() {
                let node = self.dom.node(next);
                if !node.is_removed() {
                    next += 1;
                    return Some(node);
                }
                next = node.end();
            }
            None
        })
    }

    pub fn find(self, name: &str) -> Option<Self> {
        self.descendants().find(|node| node.name() == name)
    }

    pub fn has_text(self) -> bool {
        self.descendants().filter_map(Node::as_text).any(|text| !text.trim_start().is_empty())
    }

    /// The remaining text on one line.
    pub fn text(self) -> String {
        self.text_up_to(usize::MAX)
    }

    /// Like [`Node::text`], but stops soon after `limit` bytes.
    pub fn text_up_to(self, limit: usize) -> String {
        let mut text = String::new();
        let mut gap = false;
        for node in self.descendants().take(limit.saturating_mul(4)) {
            let is_apart = |node: Node| node.layout().block || node.layout().spaced || node.name() == "br";
            gap |= is_apart(node) || node.preceding().next().is_some_and(is_apart);
            for character in node.as_text().unwrap_or("").chars() {
                if character.is_whitespace() {
                    gap = true;
                    continue;
                }
                if std::mem::take(&mut gap) && !text.is_empty() {
                    text.push(' ');
                }
                text.push(character);
                if text.len() > limit {
                    return text;
                }
            }
        }
        text
    }

    /// The text as written, removed or not: the body of a script, a style sheet or a title.
    pub fn source_text(self) -> String {
        self.subtree().filter_map(Node::as_text).collect()
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "<{}> #{}", self.name(), self.id)
    }
}
