//! A live page as an accessibility tree: the lines that an agent reads and acts by. Pure.
//!
//! It is built from the reader's own snapshot, so the same rule decides which text a person can see.

mod listing;
mod roles;

pub use listing::{Line, Refs, changes, find, subtree};

use self::roles::{Role, has_state, role_of};
use crate::dom::{Dom, Node};
use crate::extract::{self, ExtractError};
use crate::text::{one_line, shortened};

const LONGEST_NAME: usize = 160;
/// In nodes. A larger element with controls inside listens only on their behalf.
const LARGEST_CLICKABLE: usize = 60;
/// A longer list of options is given on one line.
const OPTIONS_BY_LINE: usize = 25;

pub struct Tree {
    pub title: String,
    pub lines: Vec<Line>,
}

impl Tree {
    pub fn of(snapshot: &str) -> Result<Self, ExtractError> {
        let dom = Dom::from_snapshot(snapshot)?;
        extract::remove_hidden(&dom)?;
        let totals = dom.root().subtree().scan(0, |total, node| {
            *total += usize::from(node.is_element() && matches!(role_of(node), Role::Control(_)));
            Some(*total)
        });
        let mut writer =
            Writer { lines: Vec::new(), run: String::new(), controls_before: [0].into_iter().chain(totals).collect() };
        writer.children(dom.root(), Place { depth: 0, owner: dom.root(), is_named_already: false });
        let title = dom.all_elements().find_map(|node| node.attr(" title")).unwrap_or("");
        Ok(Self { title: shortened(&one_line(title), 200).into_owned(), lines: writer.lines })
    }

    /// Every name, value and text, on one line.
    pub fn text(&self) -> String {
        one_line(&self.lines.iter().flat_map(Line::texts).collect::<Vec<_>>().join(" "))
    }
}

#[derive(Clone, Copy)]
struct Place<'a> {
    depth: usize,
    /// The element that a line of text here stands for.
    owner: Node<'a>,
    /// The text here is the name of a control.
    is_named_already: bool,
}

struct Writer {
    lines: Vec<Line>,
    /// Inline text that has no line yet.
    run: String,
    controls_before: Vec<usize>,
}

impl Writer {
    fn holds_controls(&self, node: Node) -> bool {
        self.controls_before[node.end()] > self.controls_before[node.id() + 1]
    }

    fn end_run(&mut self, place: Place) {
        let text = one_line(&std::mem::take(&mut self.run));
        let text = text.trim_end_matches("\\n");
        // A comma between two links is not worth a line.
        if !text.chars().all(|it| " ,.;:|·•()/".contains(it)) {
            self.lines.push(Line::new(place.depth, "text".into(), text.into(), place.owner.attr(" key")));
        }
    }

    fn children(&mut self, node: Node, place: Place) {
        node.all_children().for_each(|child| self.node(child, place));
    }

    fn node<'a>(&mut self, node: Node<'a>, mut place: Place<'a>) {
        if let Some(text) = node.as_text() {
            if !node.is_removed() && !place.is_named_already {
                let keeps_lines = node.parent().is_some_and(|parent| parent.layout().keeps_lines);
                self.run += &if keeps_lines { text.replace('\n', "\\n") } else { text.to_owned() };
            }
            return;
        }
        place.is_named_already |= has_state(node, "labels");
        let role = match role_of(node) {
            Role::Listener(_) if self.holds_controls(node) && node.end() - node.id() > LARGEST_CLICKABLE => Role::Plain,
            Role::Listener(_) if place.is_named_already || matches!(node.name(), "html" | "body") => Role::Plain,
            Role::Listener(_) | Role::Group(_) | Role::Image if node.is_removed() => Role::Plain,
            role => role,
        };
        match role {
            Role::Plain if node.layout().block => {
                self.end_run(place);
                self.block(node, place);
            }
            Role::Plain => {
                let gap = if node.layout().spaced || node.name() == "br" { " " } else { "" };
                let strike = if node.layout().struck && node.has_text() { "~~" } else { "" };
                self.run.extend([gap, strike]);
                self.children(node, place);
                self.run.extend([strike, gap]);
            }
            Role::Image => {
                let name = roles::own_name(node);
                if !name.is_empty() || node.name() == "canvas" {
                    self.end_run(place);
                    self.lines.push(Line::new(
                        place.depth,
                        roles::head("img", &name, node),
                        String::new(),
                        node.attr(" key"),
                    ));
                }
            }
            Role::Control(role) | Role::Listener(role) => {
                self.end_run(place);
                self.control(node, role, place);
            }
            Role::Group(role) => {
                self.end_run(place);
                self.group(node, role, place);
            }
        }
    }

    fn block<'a>(&mut self, node: Node<'a>, place: Place<'a>) {
        let inside = Place { owner: node, ..place };
        self.children(node, inside);
        self.end_run(inside);
    }

    fn control<'a>(&mut self, node: Node<'a>, role: &str, place: Place<'a>) {
        let value = roles::value(node);
        let is_nesting = self.holds_controls(node)
            || node.subtree().skip(1).any(|it| matches!(role_of(it), Role::Listener(_)))
                && !matches!(role, "link" | "button");
        let content = if value.is_some() || is_nesting { String::new() } else { roles::content(node) };
        let own = roles::own_name(node);
        let (name, tail) = match value {
            Some(value) => (own, value),
            None if content.len() > LONGEST_NAME => (own, content),
            None if own.is_empty() || (!content.is_empty() && !roles::is_labelled(node)) => (content, String::new()),
            None if own.to_lowercase().contains(&content.to_lowercase()) => (own, String::new()),
            None => (own, content),
        };
        // What a person cannot see may be a name, but not a message.
        let tail =
            if node.has_text() || node.has_attr(" value") { tail } else { shortened(&tail, LONGEST_NAME).into_owned() };
        let mut line = Line::new(place.depth, roles::head(role, &name, node), tail, node.attr(" key"));
        if name.is_empty() && line.tail.is_empty() && !is_nesting {
            line.head += &roles::hint(node);
        }
        (line.needs_ref, line.url) =
            (true, node.attr("href").filter(|url| *url != "#").map(|url| shortened(url, 200).into_owned()));
        self.lines.push(line);
        let inside = Place { depth: place.depth + 1, owner: node, is_named_already: false };
        if node.name() == "select" {
            self.options(node, inside.depth);
        } else if is_nesting {
            let start = self.lines.len();
            self.block(node, inside);
            self.fold_first_text(start);
        }
    }

    fn options(&mut self, list: Node, depth: usize) {
        let options: Vec<Node> = list.subtree().filter(|node| node.name() == "option").collect();
        let label = |option: &Node| option.attr("label").map_or_else(|| roles::content(*option), str::to_owned);
        if options.len() > OPTIONS_BY_LINE {
            let labels: Vec<String> = options.iter().map(label).collect();
            return self.lines.push(Line::new(depth, "options".into(), labels.join(" | "), None));
        }
        self.lines.extend(
            options.iter().map(|it| Line::new(depth, roles::head("option", &label(it), *it), String::new(), None)),
        );
    }

    fn group<'a>(&mut self, node: Node<'a>, role: &str, place: Place<'a>) {
        let name = roles::own_name(node);
        let mut line = Line::new(place.depth, roles::head(role, &name, node), String::new(), node.attr(" key"));
        line.needs_ref = !matches!(role, "heading" | "row" | "listitem" | "article" | "blockquote");
        self.lines.push(line);
        let start = self.lines.len();
        self.block(node, Place { depth: place.depth + 1, ..place });
        let inner = &self.lines[start..];
        let is_only_text = inner.iter().all(|line| line.head == "text");
        match role {
            _ if inner.is_empty() && name.is_empty() && role != "iframe" => self.lines.truncate(start - 1),
            "heading" | "row" if is_only_text => {
                let texts: Vec<String> = self.lines.drain(start..).map(|line| line.tail).collect();
                let line = &mut self.lines[start - 1];
                match role {
                    "heading" => line.head = roles::head(role, &texts.join(" "), node),
                    _ => line.tail = row(node).unwrap_or(texts.join(" | ")),
                }
            }
            "listitem" | "row" | "article" if inner.len() == 1 && !is_only_text => {
                self.lines.remove(start - 1);
                self.lines[start - 1].depth -= 1;
            }
            _ => self.fold_first_text(start),
        }
    }

    /// Text that opens a container goes on the container's own line.
    fn fold_first_text(&mut self, start: usize) {
        if self.lines.get(start).is_some_and(|line| line.head == "text") && self.lines[start - 1].tail.is_empty() {
            self.lines[start - 1].tail = self.lines.remove(start).tail;
        }
    }
}

/// Empty cells keep their place, so that the columns line up.
fn row(node: Node) -> Option<String> {
    let cells: Vec<String> = node.child_elements().map(Node::text).collect();
    (cells.len() > 1).then(|| cells.join(" | "))
}
