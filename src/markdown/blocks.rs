//! Block elements: headings, lists, quotes, code, tables and frames.

use super::output::Output;
use super::paragraph::{Kind, LINE_BREAK, STRONG};
use super::style::Tables;
use super::{Writer, address, code, escape, table};
use crate::dom::Node;
use crate::text::pattern;

impl Writer<'_> {
    pub(super) fn title(&mut self, title: &str) {
        self.paragraph.text(title, Kind::Text, 0, None);
        self.end_heading(1);
    }

    pub(super) fn block(&mut self, node: Node) {
        if let Some(name) = self.notes.name_of(node).filter(|_| node.has_text()) {
            let marker = if self.style.plain { format!("[{name}] ") } else { format!("[^{name}]: ") };
            return self.contained(marker, "    ", |writer| writer.children(node));
        }
        if code::is_block(node) {
            return self.code(node);
        }
        let level = node.heading_level().or_else(|| {
            (node.role() == "heading").then(|| node.attr("aria-level").and_then(|it| it.parse().ok()).unwrap_or(2))
        });
        match node.name() {
            _ if level.is_some() && !holds_paragraphs(node) => {
                (self.state.in_line, self.state.in_heading) = (true, true);
                self.children(node);
                self.end_heading(self.demotion.apply(level.unwrap_or(1)));
            }
            "ul" | "ol" | "menu" | "dir" => self.list(node),
            "hr" if self.output.joiner.is_some() || self.style.plain || self.output.ends_with(&self.style.rule) => {}
            "hr" => self.output.block(&self.style.rule),
            // The signature of a function in Sphinx: code, in all but its tags.
            "dt" if node.has_class("sig") => {
                self.paragraph.text(&node.text(), Kind::Code, 0, None);
            }
            "dt" | "summary" | "legend" if node.descendants().all(|it| it.heading_level().is_none()) => {
                self.state.in_line = true;
                self.state.marks |= STRONG;
                self.children(node);
            }
            "iframe" | "frame" => self.frame(node),
            "textarea" => self.code(node),
            "blockquote" => self.quote(node),
            _ if is_callout(node) => self.quote(node),
            "table" if self.style.tables != Tables::Html && table::lends_head(node) => {}
            _ if table::holds_data(node) => self.table(node),
            _ => self.span(node),
        }
    }

    pub(super) fn contained(&mut self, marker: String, indent: &str, write: impl FnOnce(&mut Self)) {
        self.output.open(marker, indent.to_owned());
        write(self);
        self.end_paragraph();
        self.output.close();
    }

    fn end_heading(&mut self, level: usize) {
        let text = self.take_paragraph();
        if text.is_empty() || self.style.plain || self.output.joiner.is_some() {
            self.output.block(&text);
        } else if self.style.setext_headings && level <= 2 && escape::block_marker(&text).is_none() {
            let underline = if level == 1 { "=" } else { "-" }.repeat(text.chars().count().clamp(3, 80));
            self.output.block(&format!("{text}\n{underline}"));
        } else {
            self.output.block(&format!("{} {}", "#".repeat(level), escape::heading(&text)));
        }
    }

    fn quote(&mut self, node: Node) {
        let marker = if self.style.plain || self.output.joiner.is_some() { "" } else { "> " };
        self.contained(marker.to_owned(), marker, |writer| writer.children(node));
    }

    fn code(&mut self, node: Node) {
        let text = code::text(node);
        if text.trim().is_empty() || self.style.plain {
            self.output.block(text.trim_end());
        } else if self.output.joiner.is_some() {
            let lines = text.lines().filter(|line| !line.trim().is_empty()).map(escape::code_span);
            self.output.block(&lines.collect::<Vec<_>>().join("\n"));
        } else {
            let fence = escape::fence(&text, 3);
            self.output.block(&format!("{fence}{}\n{text}\n{fence}", code::language(node).unwrap_or_default()));
        }
    }

    fn table(&mut self, node: Node) {
        node.child_elements().filter(|child| child.name() == "caption").for_each(|caption| self.node(caption));
        let is_nested = self.output.joiner.is_some();
        if self.style.tables == Tables::Html && !is_nested && !self.style.plain {
            return self.output.block(&table::bare_html(node));
        }
        let as_pipes = self.style.tables == Tables::Pipes && !is_nested && !self.style.plain;
        let grid = table::grid(node, |cell| {
            let outer = std::mem::replace(&mut self.output, Output::on_one_line(if as_pipes { "<br>" } else { " " }));
            self.state.shares_line = is_nested || has_paragraphs(cell);
            self.node(cell);
            self.end_paragraph();
            let text = std::mem::replace(&mut self.output, outer).finish();
            if text.is_empty() { table::stand_in(cell).to_owned() } else { text }
        });
        let text = match () {
            _ if grid.width == 0 => return,
            _ if as_pipes => grid.to_pipes(),
            _ if self.style.plain => grid.to_lines("\t", "\n"),
            _ => grid.to_lines(if is_nested { ", " } else { " " }, LINE_BREAK),
        };
        self.output.block(&text);
    }

    /// A frame gives its content, if that was read, and always its address.
    fn frame(&mut self, node: Node) {
        if node.child_elements().next().is_some() {
            if self.style.quote_frames {
                self.quote(node)
            } else {
                self.children(node)
            }
            self.end_paragraph();
        }
        self.embed(node, "Embedded frame");
    }

    pub(super) fn embed(&mut self, node: Node, kind: &str) {
        let source = node
            .subtree()
            .take(8)
            .find_map(|it| ["data-src", "data-lazy-src", "src", "data"].iter().find_map(|name| it.attr(name)));
        if let Some(url) = source.and_then(|source| address::link(source, self.base)).filter(|_| !self.style.plain) {
            let title = address::description(node.attr("title").unwrap_or(""));
            self.bare_link(&url, if title.is_empty() { kind } else { &title });
        }
    }

    /// A link whose label is no text of the page.
    pub(super) fn bare_link(&mut self, url: &url::Url, label: &str) {
        if let Some(markup) = self.link_to(url, &escape::label(label)) {
            self.paragraph.space();
            self.paragraph.push(&markup, Kind::Markup, 0, None);
            self.paragraph.space();
        }
    }
}

/// An unclosed heading swallows the text after it.
fn holds_paragraphs(heading: Node) -> bool {
    heading.descendants().filter(|node| matches!(node.name(), "p" | "li" | "pre" | "tr")).nth(1).is_some()
}

fn has_paragraphs(cell: Node) -> bool {
    let is_split = |node: Node| {
        node.children().any(|child| child.layout().block) && node.children().filter(|it| it.has_text()).nth(1).is_some()
    };
    cell.descendants().skip(1).any(|node| node.name() == "br" || code::is_block(node))
        || cell.descendants().any(is_split)
}

fn is_callout(node: Node) -> bool {
    let names = pattern!(
        "^(?:admonition|callout|markdown-alert|theme-admonition|notecard|alert|note|important|warning|caution|tip)$"
    );
    node.role() == "note"
        || (matches!(node.name(), "div" | "aside") && node.classes().any(|class| names.is_match(class)))
}
