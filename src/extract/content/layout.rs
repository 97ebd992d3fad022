//! A page as a row of blocks, and the groups that its elements make of them.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::{HashMap, HashMapExt};

use super::names::{Roles, add_names};
use crate::dom::{Dom, Node};
use crate::extract::{Visible, metadata};
use crate::markdown;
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

struct Open<'a> {
    node: Node<'a>,
    owner: usize,
    within: u32,
    path: u32,
    /// The shapes of the nearest two block elements.
    shapes: [u32; 2],
    first_block: usize,
    first_loose_group: usize,
}

struct Reader<'a> {
    layout: Layout,
    open: Vec<Open<'a>>,
    current: Option<Block>,
    /// Groups that have no parent yet.
    loose: Vec<usize>,
    /// The end of the code block, table or formula that is being read as one piece.
    whole_until: usize,
    last_link: Option<usize>,
    host: &'a str,
}

impl Layout {
    pub fn of(page: &Visible) -> Self {
        let layout = Self { blocks: Vec::new(), groups: Vec::new(), title: None };
        let host = page.base.host_str().unwrap_or("").trim_start_matches("www.");
        let mut reader = Reader {
            layout,
            open: Vec::new(),
            current: None,
            loose: Vec::new(),
            whole_until: 0,
            last_link: None,
            host,
        };
        let mut formula_end = 0;
        for node in page.dom.root().descendants() {
            reader.close_before(node.id());
            match node.as_text() {
                _ if node.id() < formula_end => {}
                Some(text) => reader.text(node, text),
                None if markdown::is_formula(node) => {
                    formula_end = node.end();
                    reader.text(node, "x y");
                }
                None => reader.element(node),
            }
        }
        reader.close_before(usize::MAX);
        let mut layout = reader.layout;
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
        let running = self.blocks.iter().enumerate().scan(0.0, |sum, (index, block)| {
            *sum += f64::from(value(index, block));
            Some(*sum)
        });
        Totals([0.0].into_iter().chain(running).collect())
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

impl<'a> Reader<'a> {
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
        self.open.push(Open {
            node,
            owner: if is_block { node.id() } else { owner },
            within: within | kinds_of(node),
            path: if is_block { path.rotate_left(5).wrapping_mul(31) ^ shapes[0] } else { path },
            shapes,
            first_block: self.layout.blocks.len(),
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
            let index = self.layout.blocks.len();
            block.group = self.add_group(index..index + 1, Vec::new());
            self.layout.blocks.push(block);
        }
    }

    fn add_group(&mut self, blocks: Range<usize>, children: Vec<usize>) -> usize {
        let groups = &mut self.layout.groups;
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
                self.add_group(open.first_block..self.layout.blocks.len(), children);
            }
            if let Some(&group) = self.loose.get(open.first_loose_group) {
                let group = &mut self.layout.groups[group];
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
