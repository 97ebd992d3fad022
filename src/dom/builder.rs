//! Appends nodes in document order; both the parser and the snapshot reader build through it.

use std::cell::Cell;

use html5ever::LocalName;
use html5ever::tendril::StrTendril;

use super::{Dom, DomError, Entry, Facts, Layout, MAX_DEPTH, MAX_NODES, NONE, Node, name_bit};
use crate::text::without_invisible;

/// Elements below this depth become siblings, as in Chrome's parser. It bounds every recursion over the tree.
const FLATTEN_BELOW: usize = 400;

pub struct Builder {
    dom: Dom,
    open: Vec<u32>,
    depth: usize,
    previous: u32,
    scopes: u32,
    /// How many `<noscript>` or `srcdoc` documents are being parsed, one inside the other.
    pub embedding: usize,
}

impl Builder {
    pub fn new(rendered: bool, expected_nodes: usize, expected_attributes: usize) -> Self {
        let (nodes, attributes) =
            (Vec::with_capacity(expected_nodes + 64), Vec::with_capacity(expected_attributes + 64));
        let dom =
            Dom { nodes, attributes, facts: Vec::new(), rendered, cleaned_texts: 0, matching_steps: Cell::new(0) };
        let mut builder = Self { dom, open: Vec::new(), depth: 0, previous: NONE, scopes: 0, embedding: 0 };
        builder.push(Some("#document".into()), StrTendril::new(), 0, 0);
        builder.open.push(0);
        builder.previous = NONE;
        builder
    }

    pub fn new_scope(&mut self) -> u32 {
        self.scopes += 1;
        self.scopes
    }

    pub fn open(
        &mut self,
        name: LocalName,
        attributes: impl Iterator<Item = (LocalName, StrTendril)>,
        computed_style: StrTendril,
        scope: u32,
    ) -> Result<Node<'_>, DomError> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(DomError::TooDeep);
        }
        if self.dom.nodes.len() > MAX_NODES {
            return Err(DomError::TooManyNodes);
        }
        if self.open.len() > FLATTEN_BELOW {
            self.close_innermost();
        }
        let first_attribute = self.dom.attributes.len();
        self.dom.attributes.extend(attributes.map(|(name, value)| (name, visible(value))));
        let id = self.push(Some(name), computed_style, first_attribute, scope);
        self.open.push(id);
        self.previous = NONE;
        Ok(self.dom.node(id as usize))
    }

    /// `id` is the element that was opened last.
    pub fn set_facts(&mut self, id: usize, facts: Box<Facts>) {
        self.dom.facts.resize_with(id, || None);
        self.dom.facts.push(Some(facts));
    }

    pub fn close(&mut self) {
        if self.depth > 0 && self.open.len() > self.depth.min(FLATTEN_BELOW) {
            self.close_innermost();
        }
        self.depth = self.depth.saturating_sub(1);
    }

    pub fn text(&mut self, text: StrTendril) {
        let length = text.len();
        if length == 0 {
            return;
        }
        // Scripts and styles are not cleaned: they are half of a usual page, and only formulas and JSON-LD are output.
        let parent = self.dom.node(self.open.last().map_or(0, |id| *id as usize));
        let is_code = matches!(parent.name(), "script" | "style")
            && !parent.attr("type").is_some_and(|it| it.starts_with("math") || it.ends_with("ld+json"));
        let text = if is_code { text } else { visible(text) };
        self.dom.cleaned_texts += usize::from(text.len() < length);
        self.push(None, text, self.dom.attributes.len(), 0);
    }

    pub fn finish(mut self) -> Dom {
        while !self.open.is_empty() {
            self.close_innermost();
        }
        self.dom
    }

    fn close_innermost(&mut self) {
        if let Some(id) = self.open.pop() {
            self.dom.nodes[id as usize].end = self.dom.nodes.len() as u32;
            self.previous = id;
        }
    }

    fn push(&mut self, name: Option<LocalName>, value: StrTendril, first_attribute: usize, scope: u32) -> u32 {
        let id = self.dom.nodes.len() as u32;
        let layout = name.as_deref().map(default_layout).unwrap_or_default();
        self.dom.nodes.push(Entry {
            name,
            value,
            attributes: first_attribute as u32..self.dom.attributes.len() as u32,
            attribute_bits: self.dom.attributes[first_attribute..].iter().fold(0, |bits, it| bits | name_bit(&it.0)),
            parent: self.open.last().copied().unwrap_or(NONE),
            previous: std::mem::replace(&mut self.previous, id),
            end: id + 1,
            scope,
            removed: Cell::new(false),
            layout: Cell::new(layout),
        });
        id
    }
}

/// Cleaning here covers every output: text, attributes and metadata.
fn visible(text: StrTendril) -> StrTendril {
    without_invisible(&text).map_or(text, StrTendril::from)
}

#[rustfmt::skip]
fn default_layout(name: &str) -> Layout {
    let block = matches!(
        name,
        "#document" | "address" | "article" | "aside" | "blockquote" | "body" | "caption" | "center" | "dd" | "details"
            | "dialog" | "dir" | "div" | "dl" | "dt" | "fieldset" | "figcaption" | "figure" | "footer" | "form"
            | "frame" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "header" | "hgroup" | "hr" | "html" | "iframe"
            | "legend" | "li" | "listing" | "main" | "menu" | "nav" | "ol" | "p" | "pre" | "search" | "section"
            | "summary" | "table" | "tbody" | "td" | "textarea" | "tfoot" | "th" | "thead" | "tr" | "ul" | "xmp"
    );
    let spaced = matches!(name, "button" | "label" | "option" | "select" | "svg" | "text");
    Layout { block, spaced, struck: matches!(name, "del" | "s" | "strike"), ..Layout::default() }
}
