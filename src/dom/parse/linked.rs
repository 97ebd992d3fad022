//! The tree as html5ever builds it: nodes that can still be moved about.

use std::borrow::Cow;
use std::cell::{Cell, Ref, RefCell};
use std::ops::Range;

use html5ever::interface::{ElemName, ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::tendril::StrTendril;
use html5ever::{Attribute, LocalName, Namespace, QualName, local_name, ns};

use crate::budget::checkpoint;
use crate::dom::{DomError, MAX_DEPTH, MAX_NODES};

/// The document is node 0, and is nobody's child or sibling.
const NONE: u32 = 0;
const NO_PARENT: u32 = u32::MAX;
static NAMESPACES: [Namespace; 3] = [ns!(html), ns!(svg), ns!(mathml)];

/// Kept small, since a page has one for every few bytes of its markup.
pub struct LinkedNode {
    /// Empty for text, comments and the document.
    pub name: LocalName,
    pub text: StrTendril,
    /// In [`LinkedTree::attributes`].
    pub attributes: Range<u32>,
    parent: u32,
    last_child: u32,
    previous: u32,
    next: u32,
    depth: u16,
    /// In `NAMESPACES`.
    namespace: u8,
}

impl LinkedNode {
    fn of_text(text: StrTendril) -> Self {
        let (name, attributes, parent) = (local_name!(""), 0..0, NO_PARENT);
        Self { name, text, attributes, parent, last_child: NONE, previous: NONE, next: NONE, depth: 0, namespace: 0 }
    }
}

pub struct LinkedTree {
    pub nodes: Vec<LinkedNode>,
    pub attributes: Vec<(LocalName, StrTendril)>,
}

impl LinkedTree {
    pub fn attributes_of(&self, id: usize) -> &[(LocalName, StrTendril)] {
        let range = &self.nodes[id].attributes;
        &self.attributes[range.start as usize..range.end as usize]
    }

    pub fn attr(&self, id: usize, name: &str) -> Option<&str> {
        self.attributes_of(id).iter().find(|(key, _)| &**key == name).map(|(_, value)| &**value)
    }

    pub fn children_backwards(&self, parent: usize) -> impl Iterator<Item = usize> {
        let link = |id: u32| (id != NONE).then_some(id as usize);
        std::iter::successors(link(self.nodes[parent].last_child), move |id| link(self.nodes[*id].previous))
    }
}

pub struct Sink {
    nodes: RefCell<Vec<LinkedNode>>,
    attributes: RefCell<Vec<(LocalName, StrTendril)>>,
    deepest: Cell<u16>,
}

#[derive(Debug)]
pub struct Name<'a>(Ref<'a, LocalName>, u8);

impl ElemName for Name<'_> {
    fn ns(&self) -> &Namespace {
        &NAMESPACES[usize::from(self.1)]
    }

    fn local_name(&self) -> &LocalName {
        &self.0
    }
}

impl Sink {
    pub fn new(expected_nodes: usize) -> Self {
        let nodes = RefCell::new(Vec::with_capacity(expected_nodes));
        let sink = Self { nodes, attributes: RefCell::default(), deepest: Cell::new(0) };
        sink.create_comment(StrTendril::new());
        sink
    }

    /// The limit that the page has passed, if any.
    pub fn excess(&self) -> Option<DomError> {
        let is_too_deep = self.deepest.get() as usize > MAX_DEPTH;
        let is_too_large = self.nodes.borrow().len() > MAX_NODES;
        is_too_deep.then_some(DomError::TooDeep).or(is_too_large.then_some(DomError::TooManyNodes))
    }

    fn add(&self, node: LinkedNode) -> u32 {
        // One token can reopen thousands of formatting elements.
        checkpoint();
        let mut nodes = self.nodes.borrow_mut();
        nodes.push(node);
        nodes.len() as u32 - 1
    }

    /// Puts `child` before `next`, or at the end.
    fn insert(&self, parent: u32, next: u32, child: NodeOrText<u32>) {
        let previous = *link_back(&mut self.nodes.borrow_mut(), parent, next);
        let child = match child {
            NodeOrText::AppendNode(child) => child,
            NodeOrText::AppendText(text) => {
                if let Some(earlier) =
                    Some(&mut self.nodes.borrow_mut()[previous as usize].text).filter(|it| !it.is_empty())
                {
                    return earlier.push_tendril(&text);
                }
                self.add(LinkedNode::of_text(text))
            }
        };
        let nodes = &mut *self.nodes.borrow_mut();
        let depth = nodes[parent as usize].depth.saturating_add(1);
        let node = &mut nodes[child as usize];
        (node.parent, node.previous, node.next, node.depth) = (parent, previous, next, depth);
        *link_back(nodes, parent, next) = child;
        nodes[previous as usize].next = child;
        self.deepest.set(self.deepest.get().max(depth));
    }

    fn parent_of(&self, id: u32) -> Option<u32> {
        Some(self.nodes.borrow()[id as usize].parent).filter(|parent| *parent != NO_PARENT)
    }
}

/// What points to the child before `next`, or to the last one.
fn link_back(nodes: &mut [LinkedNode], parent: u32, next: u32) -> &mut u32 {
    if next == NONE { &mut nodes[parent as usize].last_child } else { &mut nodes[next as usize].previous }
}

impl TreeSink for Sink {
    type Handle = u32;
    type Output = LinkedTree;
    type ElemName<'a> = Name<'a>;

    fn finish(self) -> LinkedTree {
        LinkedTree { nodes: self.nodes.into_inner(), attributes: self.attributes.into_inner() }
    }

    fn parse_error(&self, _: Cow<'static, str>) {}

    fn get_document(&self) -> u32 {
        0
    }

    fn elem_name<'a>(&'a self, target: &'a u32) -> Name<'a> {
        let node = Ref::map(self.nodes.borrow(), |nodes| &nodes[*target as usize]);
        let namespace = node.namespace;
        Name(Ref::map(node, |node| &node.name), namespace)
    }

    fn create_element(&self, name: QualName, attributes: Vec<Attribute>, _: ElementFlags) -> u32 {
        let mut all = self.attributes.borrow_mut();
        let first = all.len() as u32;
        all.extend(attributes.into_iter().map(|it| (it.name.local, it.value)));
        self.add(LinkedNode {
            name: name.local,
            namespace: NAMESPACES.iter().position(|it| *it == name.ns).unwrap_or(0) as u8,
            attributes: first..all.len() as u32,
            ..LinkedNode::of_text(StrTendril::new())
        })
    }

    fn create_comment(&self, _: StrTendril) -> u32 {
        self.add(LinkedNode::of_text(StrTendril::new()))
    }

    fn create_pi(&self, _: StrTendril, data: StrTendril) -> u32 {
        self.create_comment(data)
    }

    fn append(&self, parent: &u32, child: NodeOrText<u32>) {
        self.insert(*parent, NONE, child);
    }

    fn append_based_on_parent_node(&self, element: &u32, previous: &u32, child: NodeOrText<u32>) {
        match self.parent_of(*element) {
            Some(parent) => self.insert(parent, *element, child),
            None => self.append(previous, child),
        }
    }

    fn append_before_sibling(&self, sibling: &u32, child: NodeOrText<u32>) {
        if let NodeOrText::AppendNode(node) = &child {
            self.remove_from_parent(node);
        }
        if let Some(parent) = self.parent_of(*sibling) {
            self.insert(parent, *sibling, child);
        }
    }

    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}

    fn get_template_contents(&self, target: &u32) -> u32 {
        *target
    }

    fn same_node(&self, first: &u32, second: &u32) -> bool {
        first == second
    }

    fn set_quirks_mode(&self, _: QuirksMode) {}

    fn allow_declarative_shadow_roots(&self, _: &u32) -> bool {
        // Declarative shadow roots stay templates here, and `lay_out` attaches them.
        false
    }

    fn add_attrs_if_missing(&self, target: &u32, attributes: Vec<Attribute>) {
        const MOST: usize = 256;
        let (own, all) =
            (&mut self.nodes.borrow_mut()[*target as usize].attributes, &mut *self.attributes.borrow_mut());
        for Attribute { name, value } in attributes {
            let span = own.start as usize..own.end as usize;
            if span.len() < MOST && all[span.clone()].iter().all(|(other, _)| *other != name.local) {
                // An element's attributes must be contiguous, so adding one moves them all to the end.
                all.extend_from_within(span.clone());
                all.push((name.local, value));
                *own = (all.len() - span.len() - 1) as u32..all.len() as u32;
            }
        }
    }

    fn remove_from_parent(&self, target: &u32) {
        let nodes = &mut *self.nodes.borrow_mut();
        let node = &mut nodes[*target as usize];
        let (parent, previous, next) = (std::mem::replace(&mut node.parent, NO_PARENT), node.previous, node.next);
        if parent != NO_PARENT {
            *link_back(nodes, parent, next) = previous;
            nodes[previous as usize].next = next;
        }
    }

    fn reparent_children(&self, node: &u32, new_parent: &u32) {
        let mut first = NONE;
        loop {
            let last = self.nodes.borrow()[*node as usize].last_child;
            if last == NONE {
                return;
            }
            self.remove_from_parent(&last);
            self.insert(*new_parent, std::mem::replace(&mut first, last), NodeOrText::AppendNode(last));
        }
    }
}
