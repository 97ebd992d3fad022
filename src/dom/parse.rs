//! HTML into a [`Dom`]: html5ever builds a linked tree, which is then laid out as a person would see it.

use std::borrow::Cow;
use std::cell::{Cell, Ref, RefCell};
use std::collections::HashMap;

use html5ever::interface::{ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::tendril::{StrTendril, TendrilSink};
use html5ever::{Attribute, ParseOpts, Parser, QualName, local_name, ns};

use super::builder::Builder;
use super::{Dom, DomError, MAX_DEPTH, MAX_NODES, raw_text};

/// The limits are checked between pieces of this size, so a hostile page is refused early.
const PIECE: usize = 16 * 1024;
const MAX_EMBEDDING: usize = 3;

impl Dom {
    pub fn parse(html: &str) -> Result<Self, DomError> {
        let mut builder = Builder::new(false);
        Linked::parse(html)?.lay_out(0, 0, &mut builder)?;
        Ok(builder.finish())
    }
}

/// Parses markup that a page holds as text, and appends what is in its body.
pub(super) fn embed_fragment(html: &str, scope: u32, builder: &mut Builder) -> Result<(), DomError> {
    embed(&format!("<body>{html}"), builder, |tree, builder| {
        let body = tree.0.iter().position(|node| node.name.local == local_name!("body"));
        tree.lay_out(body.unwrap_or(0), scope, builder)
    })
}

fn embed(
    html: &str,
    builder: &mut Builder,
    lay_out: impl FnOnce(&Linked, &mut Builder) -> Result<(), DomError>,
) -> Result<(), DomError> {
    if builder.embedding < MAX_EMBEDDING {
        builder.embedding += 1;
        lay_out(&Linked::parse(html)?, builder)?;
        builder.embedding -= 1;
    }
    Ok(())
}

struct LinkedNode {
    name: QualName,
    attributes: Vec<Attribute>,
    text: Option<StrTendril>,
    children: Vec<usize>,
    parent: Option<usize>,
    depth: usize,
}

impl LinkedNode {
    fn unnamed(text: Option<StrTendril>) -> Self {
        let name = QualName::new(None, ns!(), local_name!(""));
        Self { name, attributes: Vec::new(), text, children: Vec::new(), parent: None, depth: 0 }
    }

    fn attr(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|attribute| &*attribute.name.local == name).map(|attribute| &*attribute.value)
    }
}

struct Linked(Vec<LinkedNode>);

/// The children of a shadow host, by the slot that they ask for.
struct Host<'a> {
    slotted: HashMap<&'a str, Vec<usize>>,
    outer: Place,
}

#[derive(Clone, Copy)]
struct Place {
    scope: u32,
    host: Option<usize>,
}

impl Linked {
    fn parse(html: &str) -> Result<Self, DomError> {
        let sink = Sink { nodes: RefCell::new(vec![LinkedNode::unnamed(None)]), deepest: Cell::new(0) };
        let mut parser = html5ever::parse_document(sink, ParseOpts::default());
        let mut rest = html;
        while let Some(tag_end) = raw_text::next_tag_end(rest) {
            feed(&mut parser, &rest[..tag_end])?;
            // It was a tag only if its `>` makes an element.
            let element = parser.tokenizer.sink.sink.nodes.borrow().len();
            feed(&mut parser, ">")?;
            rest = &rest[tag_end + 1..];
            rest = &rest[parser.tokenizer.sink.sink.take_raw_text(element, rest)..];
        }
        feed(&mut parser, rest)?;
        Ok(parser.finish())
    }

    /// Appends the children of `parent`, putting shadow roots in place of their hosts' children.
    fn lay_out(&self, parent: usize, scope: u32, builder: &mut Builder) -> Result<(), DomError> {
        let mut hosts: Vec<Host> = Vec::new();
        // `None` closes the innermost element.
        let mut work: Vec<Option<(usize, Place)>> = Vec::new();
        let queue = |work: &mut Vec<_>, children: &[usize], place| {
            work.extend(children.iter().rev().map(|&child| Some((child, place))));
        };
        queue(&mut work, &self.0[parent].children, Place { scope, host: None });
        while let Some(step) = work.pop() {
            let Some((id, place)) = step else {
                builder.close();
                continue;
            };
            let node = &self.0[id];
            if let Some(text) = &node.text {
                builder.text(text.clone());
                continue;
            }
            if node.name.local.is_empty() {
                continue;
            }
            let attributes = node.attributes.iter().map(|it| (it.name.local.clone(), it.value.clone()));
            builder.open(node.name.local.clone(), attributes, StrTendril::new(), place.scope)?;
            work.push(None);
            match &*node.name.local {
                "template" => {}
                "noscript" => embed_fragment(self.text_of(node), place.scope, builder)?,
                "iframe" => {
                    if let Some(html) = node.attr("srcdoc") {
                        embed(html, builder, |tree, builder| tree.lay_out(0, builder.new_scope(), builder))?;
                    }
                }
                "slot" => {
                    let host = place.host.map(|host| &mut hosts[host]);
                    let name = node.attr("name").unwrap_or("");
                    match host.and_then(|host| Some((host.slotted.remove(name)?, host.outer))) {
                        Some((assigned, outer)) => queue(&mut work, &assigned, outer),
                        None => queue(&mut work, &node.children, place),
                    }
                }
                _ => match node.children.iter().find(|&&child| self.is_shadow_root(child)) {
                    Some(&root) => {
                        let mut slotted: HashMap<_, Vec<_>> = HashMap::new();
                        for &child in node.children.iter().filter(|&&child| child != root) {
                            slotted.entry(self.0[child].attr("slot").unwrap_or("")).or_default().push(child);
                        }
                        let inner = Place { scope: builder.new_scope(), host: Some(hosts.len()) };
                        hosts.push(Host { slotted, outer: place });
                        queue(&mut work, &self.0[root].children, inner);
                    }
                    None => queue(&mut work, &node.children, place),
                },
            }
        }
        Ok(())
    }

    fn is_shadow_root(&self, id: usize) -> bool {
        let node = &self.0[id];
        node.name.local == local_name!("template") && node.attr("shadowrootmode").or(node.attr("shadowroot")).is_some()
    }

    fn text_of(&self, node: &LinkedNode) -> &str {
        node.children.first().and_then(|&child| self.0[child].text.as_deref()).unwrap_or("")
    }
}

fn feed(parser: &mut Parser<Sink>, mut rest: &str) -> Result<(), DomError> {
    while !rest.is_empty() {
        let (piece, after) = rest.split_at(rest.ceil_char_boundary(PIECE.min(rest.len())));
        parser.process(piece.into());
        rest = after;
        let sink = &parser.tokenizer.sink.sink;
        if sink.deepest.get() > MAX_DEPTH {
            return Err(DomError::TooDeep);
        }
        if sink.nodes.borrow().len() > MAX_NODES {
            return Err(DomError::TooManyNodes);
        }
    }
    Ok(())
}

struct Sink {
    nodes: RefCell<Vec<LinkedNode>>,
    deepest: Cell<usize>,
}

impl Sink {
    fn add(&self, node: LinkedNode) -> usize {
        let mut nodes = self.nodes.borrow_mut();
        nodes.push(node);
        nodes.len() - 1
    }

    /// If `element` is a script or style, gives it its text from the start of `html`. Returns the length taken.
    fn take_raw_text(&self, element: usize, html: &str) -> usize {
        let name = self.nodes.borrow().get(element).map(|node| node.name.clone());
        let name = name.filter(|name| name.ns == ns!(html) && matches!(&*name.local, "script" | "style"));
        let text = name.and_then(|name| raw_text::body(html, &name.local)).unwrap_or_default();
        if !text.is_empty() {
            self.append(&element, NodeOrText::AppendText(text.into()));
        }
        text.len()
    }

    fn insert(&self, parent: usize, position: usize, child: NodeOrText<usize>) {
        let child = match child {
            NodeOrText::AppendNode(child) => child,
            NodeOrText::AppendText(text) => {
                let mut nodes = self.nodes.borrow_mut();
                let before = position.checked_sub(1).map(|index| nodes[parent].children[index]);
                if let Some(earlier) = before.and_then(|id| nodes[id].text.as_mut()) {
                    return earlier.push_tendril(&text);
                }
                drop(nodes);
                self.add(LinkedNode::unnamed(Some(text)))
            }
        };
        let mut nodes = self.nodes.borrow_mut();
        nodes[parent].children.insert(position, child);
        nodes[child].parent = Some(parent);
        nodes[child].depth = nodes[parent].depth + 1;
        self.deepest.set(self.deepest.get().max(nodes[child].depth));
    }

    /// Searches from the end, which is where the parser works.
    fn locate(&self, id: usize) -> Option<(usize, usize)> {
        let nodes = self.nodes.borrow();
        let parent = nodes[id].parent?;
        Some((parent, nodes[parent].children.iter().rposition(|&child| child == id)?))
    }
}

impl TreeSink for Sink {
    type Handle = usize;
    type Output = Linked;
    type ElemName<'a> = Ref<'a, QualName>;

    fn finish(self) -> Linked {
        Linked(self.nodes.into_inner())
    }

    fn parse_error(&self, _: Cow<'static, str>) {}

    fn get_document(&self) -> usize {
        0
    }

    fn elem_name<'a>(&'a self, target: &'a usize) -> Ref<'a, QualName> {
        Ref::map(self.nodes.borrow(), |nodes| &nodes[*target].name)
    }

    fn create_element(&self, name: QualName, attributes: Vec<Attribute>, _: ElementFlags) -> usize {
        self.add(LinkedNode { name, attributes, text: None, children: Vec::new(), parent: None, depth: 0 })
    }

    fn create_comment(&self, _: StrTendril) -> usize {
        self.add(LinkedNode::unnamed(None))
    }

    fn create_pi(&self, _: StrTendril, _: StrTendril) -> usize {
        self.add(LinkedNode::unnamed(None))
    }

    fn append(&self, parent: &usize, child: NodeOrText<usize>) {
        let position = self.nodes.borrow()[*parent].children.len();
        self.insert(*parent, position, child);
    }

    fn append_based_on_parent_node(&self, element: &usize, previous: &usize, child: NodeOrText<usize>) {
        match self.locate(*element) {
            Some((parent, position)) => self.insert(parent, position, child),
            None => self.append(previous, child),
        }
    }

    fn append_before_sibling(&self, sibling: &usize, child: NodeOrText<usize>) {
        if let NodeOrText::AppendNode(node) = &child {
            self.remove_from_parent(node);
        }
        if let Some((parent, position)) = self.locate(*sibling) {
            self.insert(parent, position, child);
        }
    }

    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}

    fn get_template_contents(&self, target: &usize) -> usize {
        *target
    }

    fn same_node(&self, first: &usize, second: &usize) -> bool {
        first == second
    }

    fn set_quirks_mode(&self, _: QuirksMode) {}

    fn allow_declarative_shadow_roots(&self, _: &usize) -> bool {
        // They stay templates here and are attached in `lay_out`.
        false
    }

    fn add_attrs_if_missing(&self, target: &usize, attributes: Vec<Attribute>) {
        const MOST: usize = 256;
        let node = &mut self.nodes.borrow_mut()[*target];
        for attribute in attributes {
            if node.attributes.len() < MOST && node.attr(&attribute.name.local).is_none() {
                node.attributes.push(attribute);
            }
        }
    }

    fn remove_from_parent(&self, target: &usize) {
        if let Some((parent, position)) = self.locate(*target) {
            let mut nodes = self.nodes.borrow_mut();
            nodes[parent].children.remove(position);
            nodes[*target].parent = None;
        }
    }

    fn reparent_children(&self, node: &usize, new_parent: &usize) {
        let children = std::mem::take(&mut self.nodes.borrow_mut()[*node].children);
        for child in children {
            self.append(new_parent, NodeOrText::AppendNode(child));
        }
    }
}
