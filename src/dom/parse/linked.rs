//! The tree as html5ever builds it: nodes that can still be moved about.

use std::borrow::Cow;
use std::cell::{Cell, Ref, RefCell};

use html5ever::interface::{ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::tendril::StrTendril;
use html5ever::{Attribute, QualName, local_name, ns};

use crate::dom::{DomError, MAX_DEPTH, MAX_NODES};

/// The document is node 0, and is nobody's child or sibling.
const NONE: u32 = 0;

pub struct LinkedNode {
    /// Empty for text, comments and the document.
    pub name: QualName,
    pub attributes: Vec<Attribute>,
    pub text: StrTendril,
    parent: Option<u32>,
    last_child: u32,
    previous: u32,
    next: u32,
    depth: u32,
}

impl LinkedNode {
    fn new(name: Option<QualName>, attributes: Vec<Attribute>, text: StrTendril) -> Self {
        let name = name.unwrap_or(QualName::new(None, ns!(), local_name!("")));
        Self { name, attributes, text, parent: None, last_child: NONE, previous: NONE, next: NONE, depth: 0 }
    }

    pub fn attr(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|attribute| &*attribute.name.local == name).map(|attribute| &*attribute.value)
    }
}

pub struct Linked(pub Vec<LinkedNode>);

impl Linked {
    pub fn children_backwards(&self, parent: usize) -> impl Iterator<Item = usize> {
        let link = |id: u32| (id != NONE).then_some(id as usize);
        std::iter::successors(link(self.0[parent].last_child), move |id| link(self.0[*id].previous))
    }
}

pub struct Sink {
    nodes: RefCell<Vec<LinkedNode>>,
    deepest: Cell<u32>,
}

impl Sink {
    pub fn new(expected_nodes: usize) -> Self {
        let sink = Self { nodes: RefCell::new(Vec::with_capacity(expected_nodes)), deepest: Cell::new(0) };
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
                self.add(LinkedNode::new(None, Vec::new(), text))
            }
        };
        let nodes = &mut *self.nodes.borrow_mut();
        let depth = nodes[parent as usize].depth + 1;
        let node = &mut nodes[child as usize];
        (node.parent, node.previous, node.next, node.depth) = (Some(parent), previous, next, depth);
        *link_back(nodes, parent, next) = child;
        nodes[previous as usize].next = child;
        self.deepest.set(self.deepest.get().max(depth));
    }

    fn parent_of(&self, id: u32) -> Option<u32> {
        self.nodes.borrow()[id as usize].parent
    }
}

/// What points to the child before `next`, or to the last one.
fn link_back(nodes: &mut [LinkedNode], parent: u32, next: u32) -> &mut u32 {
    if next == NONE { &mut nodes[parent as usize].last_child } else { &mut nodes[next as usize].previous }
}

impl TreeSink for Sink {
    type Handle = u32;
    type Output = Linked;
    type ElemName<'a> = Ref<'a, QualName>;

    fn finish(self) -> Linked {
        Linked(self.nodes.into_inner())
    }

    fn parse_error(&self, _: Cow<'static, str>) {}

    fn get_document(&self) -> u32 {
        0
    }

    fn elem_name<'a>(&'a self, target: &'a u32) -> Ref<'a, QualName> {
        Ref::map(self.nodes.borrow(), |nodes| &nodes[*target as usize].name)
    }

    fn create_element(&self, name: QualName, attributes: Vec<Attribute>, _: ElementFlags) -> u32 {
        self.add(LinkedNode::new(Some(name), attributes, StrTendril::new()))
    }

    fn create_comment(&self, _: StrTendril) -> u32 {
        self.add(LinkedNode::new(None, Vec::new(), StrTendril::new()))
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
        // They stay templates here and are attached in `lay_out`.
        false
    }

    fn add_attrs_if_missing(&self, target: &u32, attributes: Vec<Attribute>) {
        const MOST: usize = 256;
        let node = &mut self.nodes.borrow_mut()[*target as usize];
        for attribute in attributes {
            if node.attributes.len() < MOST && node.attr(&attribute.name.local).is_none() {
                node.attributes.push(attribute);
            }
        }
    }

    fn remove_from_parent(&self, target: &u32) {
        let nodes = &mut *self.nodes.borrow_mut();
        let LinkedNode { parent, previous, next, .. } = &mut nodes[*target as usize];
        if let (Some(parent), previous, next) = (parent.take(), *previous, *next) {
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
