//! One pass over the page that cuts it into blocks and gathers them into groups.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::{HashMap, HashMapExt};

use super::block::{Block, Group, Kind, Within};
use crate::dom::Node;
use crate::extract::VisiblePage;
use crate::extract::content::names::Roles;
use crate::extract::content::term::term;
use crate::markdown;
use crate::text::words;

struct OpenElement<'a> {
    node: Node<'a>,
    owner: usize,
    within: u32,
    path: u32,
    /// The shapes of the nearest two block elements.
    shapes: [u32; 2],
    first_block: usize,
    first_loose_group: usize,
}

struct Segmenter<'a> {
    blocks: Vec<Block>,
    groups: Vec<Group>,
    open: Vec<OpenElement<'a>>,
    current: Option<Block>,
    /// Groups that have no parent yet.
    loose: Vec<usize>,
    /// The end of the code block, table or formula that is being read as one piece.
    whole_until: usize,
    last_link: Option<usize>,
    host: &'a str,
}

pub fn read(page: &VisiblePage) -> (Vec<Block>, Vec<Group>) {
    let host = page.base.host_str().unwrap_or("").trim_start_matches("www.");
    let mut segmenter = Segmenter {
        blocks: Vec::new(),
        groups: Vec::new(),
        open: Vec::new(),
        current: None,
        loose: Vec::new(),
        whole_until: 0,
        last_link: None,
        host,
    };
    let mut formula_end = 0;
    for node in page.dom.root().descendants() {
        segmenter.close_before(node.id());
        match node.as_text() {
            _ if node.id() < formula_end => {}
            Some(text) => segmenter.text(node, text),
            None if markdown::is_formula(node) => {
                formula_end = node.end();
                segmenter.text(node, "x y");
            }
            None => segmenter.element(node),
        }
    }
    segmenter.close_before(usize::MAX);
    (segmenter.blocks, segmenter.groups)
}

impl<'a> Segmenter<'a> {
    fn element(&mut self, node: Node<'a>) {
        let is_free = node.id() >= self.whole_until;
        let kind = match () {
            _ if is_free && markdown::is_code_block(node) => Kind::Code,
            _ if is_free && markdown::is_data_table(node) => Kind::Table,
            _ => Kind::Text,
        };
        let is_block = is_free && (node.layout().block || kind != Kind::Text);
        if is_block {
            self.end_block();
        }
        let (owner, within, path) = self.open.last().map_or((0, 0, 0), |open| (open.owner, open.within, open.path));
        let shapes = self.open.last().map_or([0; 2], |open| open.shapes);
        let shapes = if is_block { [shape(node), shapes[0]] } else { shapes };
        self.open.push(OpenElement {
            node,
            owner: if is_block { node.id() } else { owner },
            within: within | kinds_of(node),
            path: if is_block { path.rotate_left(5).wrapping_mul(31) ^ shapes[0] } else { path },
            shapes,
            first_block: self.blocks.len(),
            first_loose_group: self.loose.len(),
        });
        if kind != Kind::Text {
            self.whole_until = node.end();
            self.block_at(node).kind = kind;
        }
        let is_embed = matches!(node.name(), "iframe" | "frame") && node.children().next().is_none();
        if is_embed || matches!(node.name(), "img" | "video" | "audio" | "hr") {
            self.block_at(node).images += usize::from(node.name() != "hr");
        } else if let Some(block) = &mut self.current
            && (node.layout().block || node.layout().spaced || node.name() == "br")
        {
            block.text.push(' ');
        }
    }

    fn block_at(&mut self, node: Node) -> &mut Block {
        let (owner, within, path) = self.open.last().map_or((0, 0, 0), |open| (open.owner, open.within, open.path));
        let (nodes, depth) = (node.id()..node.id(), self.open.len());
        let part = self.open.last().map_or(0, |open| open.shapes[0] ^ open.shapes[1].rotate_left(9));
        let block =
            self.current.get_or_insert_with(|| Block { owner, nodes, within, path, part, depth, ..Block::default() });
        block.nodes.end = block.nodes.end.max(node.end());
        block.within &= within;
        block.touches |= within;
        block
    }

    fn text(&mut self, node: Node, text: &str) {
        if text.trim().is_empty() {
            return self.current.iter_mut().for_each(|block| block.text.push(' '));
        }
        let within = self.open.last().map_or(0, |open| open.within);
        let is = |kind: Within| within & (1 << kind as u32) != 0;
        let link =
            self.open.iter().rev().take(if is(Within::Link) { 8 } else { 0 }).find(|open| open.node.name() == "a");
        let link = link.map(|open| (open.node.id(), open.node.attr("href").unwrap_or("")));
        let host = self.host;
        let link = link.filter(|(id, _)| self.last_link.replace(*id) != Some(*id) || self.current.is_none());
        let block = self.block_at(node);
        let before = block.terms.len();
        block.terms.extend(words(text).map(term));
        block.text.push_str(text);
        let count = block.terms.len() - before;
        block.words += count;
        block.link_words += if is(Within::Link) { count } else { 0 };
        block.strong_words += if is(Within::Strong) { count } else { 0 };
        if let Some((_, href)) = link {
            block.links += 1;
            block.fragment_links += usize::from(href.starts_with('#'));
            block.outward_links += usize::from(href.starts_with("http") && !href.contains(host));
        }
    }

    fn end_block(&mut self) {
        if let Some(mut block) = self.current.take() {
            let index = self.blocks.len();
            block.group = self.add_group(index..index + 1, Vec::new());
            self.blocks.push(block);
        }
    }

    fn add_group(&mut self, blocks: Range<usize>, children: Vec<usize>) -> usize {
        let groups = &mut self.groups;
        let id = groups.len();
        let mut counts: HashMap<u32, usize> = HashMap::new();
        for &child in &children {
            let count = counts.entry(groups[child].shape).or_default();
            (groups[child].parent, groups[child].place) = (Some(id), *count);
            *count += 1;
        }
        children.iter().for_each(|&child| groups[child].alike = counts[&groups[child].shape]);
        groups.push(Group {
            blocks,
            parent: None,
            elements: Vec::new(),
            children: children.len(),
            shape: 0,
            alike: 1,
            place: 0,
            names: Vec::new(),
            roles: Roles::default(),
            record: None,
            region: id,
        });
        self.loose.push(id);
        id
    }

    fn close_before(&mut self, id: usize) {
        while let Some(open) = self.open.pop_if(|open| open.node.end() <= id) {
            if open.owner == open.node.id() {
                self.end_block();
            }
            if self.loose.len() > open.first_loose_group + 1 {
                let children = self.loose.split_off(open.first_loose_group);
                self.add_group(open.first_block..self.blocks.len(), children);
            }
            if let Some(&group) = self.loose.get(open.first_loose_group) {
                let group = &mut self.groups[group];
                group.elements.push(open.node.id());
                group.shape = shape(open.node);
            }
        }
    }
}

/// The tag and the first class without its digits, which often number the items of a list.
fn shape(node: Node) -> u32 {
    let class = node.classes().next().unwrap_or("").trim_end_matches(|it: char| it.is_ascii_digit());
    foldhash::fast::FixedState::default().hash_one((node.name(), class)) as u32
}

fn kinds_of(node: Node) -> u32 {
    let by_tag = match node.name() {
        "main" => Some(Within::Main),
        "article" => Some(Within::Article),
        "nav" | "menu" => Some(Within::Nav),
        "header" => Some(Within::Header),
        "footer" => Some(Within::Footer),
        "aside" => Some(Within::Aside),
        "form" => Some(Within::Form),
        "button" | "label" => Some(Within::Control),
        "li" | "dd" | "dt" => Some(Within::ListItem),
        "table" => Some(Within::Table),
        "figure" | "figcaption" => Some(Within::Figure),
        "blockquote" => Some(Within::Quote),
        "details" => Some(Within::Details),
        "a" if node.has_attr("href") => Some(Within::Link),
        "b" | "strong" => Some(Within::Strong),
        "i" | "em" | "small" => Some(Within::Emphasis),
        "time" => Some(Within::Time),
        "code" | "pre" => Some(Within::Code),
        "iframe" => Some(Within::Frame),
        _ => node.heading_level().map(|_| Within::Heading),
    };
    let by_attribute = node.attributes().filter_map(|attribute| match attribute {
        ("role", "main") => Some(Within::Main),
        ("role", "navigation" | "menu" | "menubar" | "search") => Some(Within::Nav),
        ("role", "banner") => Some(Within::Header),
        ("role", "contentinfo") => Some(Within::Footer),
        ("role", "complementary") => Some(Within::Aside),
        ("role", "button" | "tab") => Some(Within::Control),
        ("aria-hidden", "true") => Some(Within::AriaHidden),
        _ => None,
    });
    let collapsed = node.layout().collapsed && !matches!(node.name(), "html" | "body");
    by_attribute
        .chain(by_tag)
        .chain(collapsed.then_some(Within::Collapsed))
        .fold(0, |bits, kind| bits | 1 << kind as u32)
}
