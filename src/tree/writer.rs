//! Walks a page, and gives a line to each control, group, image and run of text.

use super::line::{Line, Subject};
use super::roles::{self, LONGEST_NAME, LONGEST_UNSEEN, Role, role_of};
use crate::dom::{Node, State};
use crate::text::{one_line, shortened};

/// In nodes. A larger element with controls inside listens only on their behalf.
const LARGEST_CLICKABLE: usize = 60;
/// A longer list of options is given on one line.
const OPTIONS_BY_LINE: usize = 25;

pub fn lines(root: Node) -> Vec<Line> {
    let totals = root.subtree().scan(0, |total, node| {
        *total += usize::from(node.is_element() && matches!(role_of(node), Role::Control(_)));
        Some(*total)
    });
    let mut writer = Writer { controls_before: [0].into_iter().chain(totals).collect(), ..Writer::default() };
    writer.children(root, Context { depth: 0, owner: root, is_named_already: false });
    writer.lines
}

/// What a node inherits from the elements around it.
#[derive(Clone, Copy)]
struct Context<'a> {
    depth: usize,
    /// The element that a line of text here stands for.
    owner: Node<'a>,
    /// The text here is already shown as the name of a control, so it gets no line.
    is_named_already: bool,
}

#[derive(Default)]
struct Writer {
    lines: Vec<Line>,
    /// Inline text that has no line yet.
    run: String,
    /// The run is code or the like, whose spaces count.
    is_verbatim: bool,
    controls_before: Vec<usize>,
}

impl Writer {
    fn holds_controls(&self, node: Node) -> bool {
        self.controls_before[node.end()] > self.controls_before[node.id() + 1]
    }

    fn end_run(&mut self, context: Context) {
        let (run, is_verbatim) = (std::mem::take(&mut self.run), std::mem::take(&mut self.is_verbatim));
        let text =
            if is_verbatim { run.replace(|it: char| it.is_whitespace() && it != '\n', " ") } else { one_line(&run) };
        let text = text.trim_matches(' ').trim_end_matches('\n');
        // A comma between two links is not worth a line.
        let separators = if is_verbatim { " " } else { " ,.;:|·•()/»›" };
        if !text.chars().all(|it| separators.contains(it)) {
            self.lines.push(Line::new(context.depth, Subject::Text, text.into(), context.owner.facts().key.clone()));
        }
    }

    fn children(&mut self, node: Node, context: Context) {
        node.all_children().for_each(|child| self.node(child, context));
    }

    fn node<'a>(&mut self, node: Node<'a>, mut context: Context<'a>) {
        if let Some(text) = node.as_text() {
            if !node.is_removed() && !context.is_named_already {
                let keeps_lines = node.parent().is_some_and(|parent| parent.layout().keeps_lines);
                self.is_verbatim |= keeps_lines;
                self.run += &if keeps_lines { text.replace('\t', "  ") } else { text.replace('\n', " ") };
            }
            return;
        }
        context.is_named_already |= node.has_state(State::NamesControl);
        let role = match role_of(node) {
            Role::Listener(_) if self.holds_controls(node) && node.end() - node.id() > LARGEST_CLICKABLE => Role::Plain,
            Role::Listener(_) if context.is_named_already || matches!(node.name(), "html" | "body") => Role::Plain,
            Role::Listener(_) | Role::Group(_) | Role::Image if node.is_removed() => Role::Plain,
            role => role,
        };
        match role {
            Role::Plain if node.layout().block => {
                self.end_run(context);
                self.block(node, context);
            }
            Role::Plain => {
                let gap = if node.layout().spaced || node.name() == "br" { " " } else { "" };
                if node.name() == "sup" && self.run.ends_with(|it: char| it.is_ascii_digit()) && node.has_text() {
                    self.run.push('^');
                }
                let strike = if node.layout().struck && node.has_text() { "~~" } else { "" };
                self.run.extend([gap, strike]);
                self.children(node, context);
                self.run.extend([strike, gap]);
            }
            Role::Image => {
                let name = roles::own_name(node);
                if !name.is_empty() || node.name() == "canvas" {
                    self.end_run(context);
                    let element = roles::element(if node.name() == "canvas" { "canvas" } else { "img" }, &name, node);
                    self.lines.push(Line::new(context.depth, element, String::new(), node.facts().key.clone()));
                }
            }
            Role::Listener(role @ ("clickable" | "hoverable")) if is_list(node) => {
                self.end_run(context);
                self.items(node, role, context);
            }
            Role::Control(role) | Role::Listener(role) => {
                self.end_run(context);
                self.control(node, role, context);
            }
            Role::Group(role) => {
                self.end_run(context);
                self.group(node, role, context);
            }
        }
    }

    fn block<'a>(&mut self, node: Node<'a>, context: Context<'a>) {
        let inside = Context { owner: node, ..context };
        self.children(node, inside);
        self.end_run(inside);
    }

    fn control<'a>(&mut self, node: Node<'a>, role: &str, context: Context<'a>) {
        let value = roles::value(node);
        let is_listener = !matches!(role_of(node), Role::Control(_));
        let is_nesting = self.holds_controls(node)
            || (is_listener && node.text_up_to(2 * LONGEST_NAME).len() > LONGEST_NAME)
            || node.subtree().skip(1).any(|it| matches!(role_of(it), Role::Listener(_)))
                && !matches!(role, "link" | "button");
        let content = if value.is_some() || is_nesting { String::new() } else { roles::content(node) };
        let mut own = roles::own_name(node);
        // A label that only repeats the content, perhaps cut short, would say it twice.
        let stem = own.trim_end_matches(['…', '.']);
        if !stem.is_empty() && content.starts_with(stem) {
            own.clear();
        }
        let (name, text) = match value {
            Some(value) => (own, value),
            None if content.len() > LONGEST_NAME => (own, content),
            None if own.is_empty() || (content.contains(char::is_alphanumeric) && !roles::is_labelled(node)) => {
                (content, String::new())
            }
            None if own.to_lowercase().contains(&content.to_lowercase()) => (own, String::new()),
            None => (own, content),
        };
        let is_unseen = roles::is_unseen(node);
        let cut = |text: String| if is_unseen { shortened(&text, LONGEST_UNSEEN).into_owned() } else { text };
        let (name, text) = (cut(name), cut(text));
        let mut element = roles::element(role, &name, node);
        if name.is_empty() && (text.is_empty() || node.facts().value.is_some()) && !is_nesting {
            element.hint = roles::hint(node);
        }
        let mut line = Line::new(context.depth, element, text, node.facts().key.clone());
        (line.needs_ref, line.url) =
            (true, node.attr("href").filter(|url| *url != "#").map(|url| shortened(url, 200).into_owned()));
        self.lines.push(line);
        let inside = Context { depth: context.depth + 1, owner: node, is_named_already: false };
        if node.name() == "select" {
            self.options(node, inside.depth, is_unseen);
        } else if is_nesting {
            let start = self.lines.len();
            self.block(node, inside);
            match &self.lines[start..] {
                [only] if only.needs_ref => self.merge(node, role, &name),
                _ => self.fold_first_text(start),
            }
        }
    }

    fn items<'a>(&mut self, list: Node<'a>, role: &str, context: Context<'a>) {
        let element = roles::element(role, &roles::own_name(list), list);
        let mut line = Line::new(context.depth, element, String::new(), list.facts().key.clone());
        line.needs_ref = true;
        self.lines.push(line);
        let inside = Context { depth: context.depth + 1, owner: list, ..context };
        for item in list.child_elements() {
            match role_of(item) {
                Role::Plain | Role::Group("listitem") => self.control(item, role, inside),
                _ => self.node(item, inside),
            }
        }
    }

    /// The last two lines are a control and the one control inside it. If one only wraps the other, they become one line.
    fn merge(&mut self, outer: Node, role: &str, name: &str) {
        let last = self.lines.len() - 1;
        let inner = &self.lines[last];
        let inner_name = inner.name().to_owned();
        let is_link =
            !inner_name.is_empty() && inner.element().is_some_and(|it| matches!(&*it.role, "link" | "button"));
        match role {
            "clickable" | "hoverable" if name.is_empty() && !inner_name.is_empty() => self.unwrap_last(),
            "tab" | "menuitem" | "option" | "treeitem" if is_link && (name.is_empty() || name == inner_name) => {
                self.lines.truncate(last);
                self.lines[last - 1].subject = roles::element(role, &inner_name, outer).into();
            }
            _ => {}
        }
    }

    /// The last line takes the context of its container.
    fn unwrap_last(&mut self) {
        let container = self.lines.len() - 2;
        self.lines.remove(container);
        self.lines[container].depth -= 1;
    }

    fn options(&mut self, list: Node, depth: usize, is_unseen: bool) {
        let options: Vec<Node> = list.subtree().filter(|node| node.name() == "option").collect();
        let longest = if is_unseen { LONGEST_UNSEEN } else { LONGEST_NAME };
        let label = |option: &Node| {
            let label = option.attr("label").map_or_else(|| roles::content(*option), one_line);
            shortened(&label, longest).into_owned()
        };
        if options.len() > OPTIONS_BY_LINE {
            let labels: Vec<String> = options.iter().map(label).collect();
            return self.lines.push(Line::new(depth, Subject::Options, labels.join(" | "), None));
        }
        self.lines.extend(
            options.iter().map(|it| Line::new(depth, roles::element("option", &label(it), *it), String::new(), None)),
        );
    }

    fn group<'a>(&mut self, node: Node<'a>, role: &str, context: Context<'a>) {
        let name = shortened(&roles::own_name(node), LONGEST_UNSEEN).into_owned();
        let mut line =
            Line::new(context.depth, roles::element(role, &name, node), String::new(), node.facts().key.clone());
        line.needs_ref = !matches!(role, "heading" | "row" | "listitem" | "article" | "blockquote");
        self.lines.push(line);
        let start = self.lines.len();
        self.block(node, Context { depth: context.depth + 1, ..context });
        let inner = &self.lines[start..];
        let is_only_text = inner.iter().all(Line::is_text);
        match role {
            _ if inner.is_empty() && !matches!(role, "iframe" | "dialog" | "alertdialog") => {
                self.lines.truncate(start - 1)
            }
            "heading" | "row" if is_only_text => {
                let texts: Vec<String> = self.lines.drain(start..).map(|line| line.text).collect();
                let line = &mut self.lines[start - 1];
                match role {
                    "heading" => line.subject = roles::element(role, &texts.join(" "), node).into(),
                    // Only the lines have the marks of a struck price or an exponent.
                    _ if texts.iter().any(|text| text.contains("~~") || text.contains('^')) => {
                        line.text = texts.join(" | ")
                    }
                    _ => line.text = row(node).unwrap_or(texts.join(" | ")),
                }
            }
            "listitem" | "row" | "article" if inner.len() == 1 && !is_only_text => self.unwrap_last(),
            _ => self.fold_first_text(start),
        }
    }

    /// Text that opens a container goes on the container's own line.
    fn fold_first_text(&mut self, start: usize) {
        if self.lines.get(start).is_some_and(Line::is_text) && self.lines[start - 1].text.is_empty() {
            self.lines[start - 1].text = self.lines.remove(start).text;
        }
    }
}

/// Whether an element listens on behalf of like items, as a sortable list or a menu of suggestions does.
fn is_list(node: Node) -> bool {
    let Some(first) = node.child_elements().next() else { return false };
    let is_item = |it: Node| it.name() == first.name() && (it.layout().block || it.layout().spaced) && it.has_text();
    let is_alike = |it: Node| it.attr("class") == first.attr("class") && first.name() != "p";
    let is_cell = matches!(first.name(), "td" | "th");
    node.children().all(|it| if it.is_element() { is_item(it) } else { !it.has_text() })
        && (first.name() == "li" || (!is_cell && node.child_elements().filter(|it| is_alike(*it)).count() >= 3))
}

/// Empty cells keep their context, so that the columns line up.
fn row(node: Node) -> Option<String> {
    let cells: Vec<String> = node.child_elements().map(Node::text).collect();
    (cells.len() > 1).then(|| cells.join(" | "))
}
