//! Writes what remains of a [`Dom`](crate::dom::Dom) as Markdown. It decides nothing about what is content.

pub mod address;
mod blocks;
mod code;
mod demotion;
pub mod escape;
mod links;
mod lists;
mod math;
mod notes;
mod output;
mod paragraph;
mod repeats;
mod spans;
mod style;
mod table;

use foldhash::HashMap;
use url::Url;

pub use code::{is_block as is_code_block, is_gutter_of, language as code_language};
pub use math::{is_formula, repeats_formula};
pub use notes::Notes;
pub use style::{Images, Links, References, Style, Tables};
pub use table::{holds_data as is_data_table, row_count};

use self::demotion::Demotion;
use self::output::Output;
use self::paragraph::{Gap, Paragraph};
use self::repeats::Repeats;
use crate::dom::{Dom, Node};

pub struct Written {
    pub text: String,
    /// In the order of their numbers, which count from 1.
    pub images: Vec<address::Image>,
    /// Label and target of each link that the text refers to by number.
    pub numbered_links: Vec<(String, String)>,
}

/// Writes `roots` in order, under `title` if there is one.
pub fn write(dom: &Dom, roots: &[Node], title: &str, base: &Url, style: &Style, notes: &Notes) -> Written {
    let mut writer = Writer {
        dom,
        base,
        style,
        notes,
        output: Output::default(),
        paragraph: Paragraph::default(),
        state: State::default(),
        images: Vec::new(),
        links: Vec::new(),
        link_numbers: HashMap::default(),
        repeats: Repeats::default(),
        demotion: Demotion::under(title, roots),
        has_typesetter: dom.all_elements().any(math::loads_typesetter),
    };
    writer.title(title);
    for root in roots {
        writer.node(*root);
        writer.end_paragraph();
    }
    if let Some(url) = notes.next_page.as_ref().filter(|_| !style.plain) {
        writer.bare_link(url, "Next page");
        writer.end_paragraph();
    }
    writer.link_definitions();
    Written { text: writer.output.finish(), images: writer.images, numbered_links: writer.links }
}

struct Writer<'a> {
    dom: &'a Dom,
    base: &'a Url,
    style: &'a Style,
    notes: &'a Notes,
    output: Output,
    paragraph: Paragraph,
    state: State,
    images: Vec<address::Image>,
    links: Vec<(String, String)>,
    link_numbers: HashMap<String, usize>,
    repeats: Repeats,
    demotion: Demotion,
    /// The page would turn TeX in its text into formulas.
    has_typesetter: bool,
}

/// What the elements around the current node ask for.
#[derive(Clone, Copy, Default)]
struct State {
    marks: u8,
    link: Option<usize>,
    /// In a link around several blocks, only this range of ids is its label.
    label: Option<(usize, usize)>,
    in_code: bool,
    /// In a heading or a term, where blocks and breaks become spaces.
    in_line: bool,
    in_item: bool,
    in_heading: bool,
    /// In a table cell of several paragraphs. They share a line, so delimiters could pair up across them.
    shares_line: bool,
}

impl Writer<'_> {
    fn node(&mut self, node: Node) {
        if let Some(text) = node.as_text() {
            return self.text(node, text);
        }
        let outer = self.state;
        let layout = node.layout();
        if layout.struck {
            self.state.marks |= paragraph::STRUCK;
        }
        if let Some(label) = self.notes.label_of(node).filter(|_| node.has_text()) {
            self.pane_label(node, label);
        }
        if math::is_formula(node) {
            match math::read(node) {
                Some(formula) => self.formula(formula),
                None => self.words(node, &math::placeholder(node)),
            }
        } else if !self.state.in_line && (layout.block || code::is_block(node)) {
            self.end_paragraph();
            self.block(node);
            self.end_paragraph();
        } else if layout.block || layout.spaced {
            let gap = if self.state.in_code && !layout.block { Gap::None } else { Gap::Box };
            self.paragraph.gap(gap);
            self.span(node);
            self.paragraph.gap(gap);
        } else {
            self.span(node);
        }
        self.state = outer;
    }

    fn children(&mut self, node: Node) {
        node.children().for_each(|child| self.node(child));
    }

    fn end_paragraph(&mut self) {
        if self.paragraph.is_empty() {
            return;
        }
        let text = self.take_paragraph();
        if self.style.plain || self.output.joiner.is_some() {
            return self.output.block(&text);
        }
        let escaped = text.split('\n').map(|line| match escape::block_marker(line) {
            Some(at) => format!("{}\\{}", &line[..at], &line[at..]),
            None => line.to_owned(),
        });
        self.output.block(&escaped.collect::<Vec<_>>().join("\n"));
    }

    fn take_paragraph(&mut self) -> String {
        let mut paragraph = std::mem::take(&mut self.paragraph);
        paragraph.finish(self.style, self.state.shares_line, |id, label| self.link_markup(id, label))
    }
}

#[cfg(test)]
mod tests;
