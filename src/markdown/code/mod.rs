//! Code blocks: the exact text, whatever a highlighter or an editor wrapped around it.

mod gutter;
mod language;

pub use language::language;

use foldhash::HashSet;

use self::gutter::Survey;
use crate::dom::Node;
use crate::text::pattern;

pub fn is_block(node: Node) -> bool {
    let has_lines = || node.descendants().filter_map(Node::as_text).take(400).collect::<String>().trim().contains('\n');
    match node.name() {
        "pre" | "xmp" | "listing" => true,
        "code" => {
            let is_highlighted = || node.is_named(pattern!("(?-u)language-|hljs"));
            let is_in_sentence = || {
                let beside = node.preceding().take(1).chain(node.following().take(1));
                beside.filter_map(Node::as_text).any(|text| !text.trim().is_empty())
            };
            node.layout().block
                || (node.descendants().take(400).any(|it| matches!(it.name(), "br" | "div" | "pre"))
                    && !is_in_sentence())
                || ((node.layout().keeps_lines || is_highlighted()) && has_lines())
        }
        "table" => has_gutter(node),
        "div" => {
            let editors = ["cm-content", "CodeMirror-code", "view-lines", "ace_text-layer", "syntaxhighlighter"];
            let is_monospaced = || node.attr("style").is_some_and(|style| style.contains("monospace"));
            let is_named = || node.is_named(pattern!(r"(?i-u)\bcode(?:-?block)?\b")) && node.find("pre").is_none();
            node.classes().any(|class| editors.contains(&class))
                || (node.layout().keeps_lines && (is_monospaced() || is_named()))
        }
        _ => false,
    }
}

/// A table whose first cell numbers the lines of the code beside it.
fn has_gutter(table: Node) -> bool {
    let Some(first) = table.descendants().take(12).find(|node| node.name() == "td") else { return false };
    let names_code = |node: Node| node.is_named(pattern!("(?i-u)code|highlight|hljs|syntax|chroma"));
    first.following().find(|node| node.name() == "td").is_some_and(|code| {
        let holds_pre = |cell: Node| cell.descendants().take(6).any(|node| node.name() == "pre");
        let holds_code = |cell: Node| holds_pre(cell) || cell.child_elements().any(|node| node.name() == "code");
        let counts_lines = || holds_pre(first) && holds_pre(code) && first.text_up_to(8).starts_with('1');
        let is_gutter = gutter::is_named(first) || (gutter::is_withheld(first) && first.has_text());
        ((is_gutter && (names_code(code) || names_code(table) || holds_code(code))) || counts_lines())
            && gutter::numbers(first).is_some()
    })
}

/// Whether `column`, which stands beside `block`, numbers its lines. The output of a loop can count up too.
pub fn is_gutter_of(column: Node, block: Node) -> bool {
    gutter::numbers(column).filter(|numbers| !numbers.is_empty() && gutter::counts_up(numbers)).is_some_and(|numbers| {
        let is_placed = gutter::is_withheld(column) || column.id() < block.id();
        let fits = || numbers.len() > 1 && numbers.len().abs_diff(text(block).lines().count()) <= 1;
        gutter::is_named(column) || (is_placed && column.find("pre").is_none() && fits())
    })
}

fn is_line(node: Node) -> bool {
    let names = ["line", "code-line", "token-line", "cm-line", "view-line", "ec-line", "ace_line", "CodeMirror-line"];
    node.name() == "tr" || node.has_attr("data-line") || node.classes().any(|class| names.contains(&class))
}

pub fn text(block: Node) -> String {
    let mut code = Lines::of(block, None);
    if let Some(gutter) = code.survey.correction(&code.text) {
        code = Lines::of(block, Some(gutter));
    }
    let code = code.text.replace('\u{A0}', " ");
    let blank_start = code.len() - code.trim_start().len();
    let first_line = code[..blank_start].rfind('\n').map_or(0, |at| at + 1);
    let last_line = code[code.trim_end().len()..].find('\n').map_or(code.len(), |at| code.trim_end().len() + at);
    code.get(first_line..last_line).unwrap_or("").to_owned()
}

fn only_code(block: Node) -> Option<Node> {
    let mut all = block.descendants().filter(|node| node.name() == "code");
    all.next().filter(|_| block.name() == "pre" && all.next().is_none())
}

struct Lines<'a> {
    text: String,
    /// A row element has just ended the line, so a newline right after it is the same line end.
    row_ended: bool,
    block: Node<'a>,
    /// The one `code` in a `pre`. A box beside it is a title bar.
    only_code: Option<Node<'a>>,
    /// The ids of the line numbers, once a survey has found them.
    gutter: Option<HashSet<usize>>,
    survey: Survey,
}

impl<'a> Lines<'a> {
    fn of(block: Node<'a>, gutter: Option<HashSet<usize>>) -> Self {
        let (text, survey) = (String::new(), Survey::default());
        let mut lines = Self { text, row_ended: false, block, only_code: only_code(block), gutter, survey };
        lines.add_children(block);
        lines
    }

    fn add_children(&mut self, parent: Node) {
        if !parent.has_class("view-lines") {
            return parent.children().for_each(|child| self.add(child));
        }
        // Monaco reuses its rows and places each by its offset.
        let offset = |row: &Node| pattern!(r"top: ?([0-9]+)").captures(row.attr("style")?)?[1].parse::<u32>().ok();
        let mut rows: Vec<Node> = parent.child_elements().collect();
        rows.sort_by_cached_key(offset);
        rows.into_iter().for_each(|row| self.add(row));
    }

    fn add(&mut self, node: Node) {
        if let Some(text) = node.as_text() {
            return self.add_text(node, text);
        }
        if node.name() == "br" {
            if !std::mem::take(&mut self.row_ended) {
                self.text.push('\n');
            }
            return;
        }
        if self.is_furniture(node) || self.is_line_number(node) {
            return;
        }
        let is_outermost = node.parent().is_some_and(|it| it == self.block || it.name() == "code");
        let is_box = node.layout().block && !matches!(node.name(), "td" | "code");
        let is_box = is_box && (!node.layout().spaced || is_outermost);
        if is_box && !node.ancestors().take(2).any(is_line) && !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
        let start = self.text.len();
        self.add_children(node);
        if is_line(node) && &self.text[start..] == "\n\n" {
            // A blank row often holds both a newline and a `<br>`.
            self.text.pop();
        }
        let is_blank_row = self.text.len() == start && (is_line(node) || node.all_children().next().is_some());
        let is_blank_row = is_blank_row && (is_line(node) || node.find("button").is_none());
        if (is_line(node) || is_box) && (is_blank_row || (self.text.len() > start && !self.text.ends_with('\n'))) {
            self.text.push('\n');
            self.row_ended = true;
        }
    }

    fn add_text(&mut self, node: Node, text: &str) {
        let between_cells = node.parent().is_some_and(|it| matches!(it.name(), "table" | "tbody" | "tr"));
        let is_kept = || node.ancestors().any(|it| matches!(it.name(), "pre" | "textarea") || it.layout().keeps_lines);
        let is_between_rows = || {
            let is_row = |it: Node| it.layout().block || it.name() == "br";
            node.preceding().take(1).chain(node.following().take(1)).any(is_row)
        };
        if between_cells || (text.contains('\n') && text.trim().is_empty() && is_between_rows() && !is_kept()) {
            return;
        }
        self.survey.saw_code(node);
        let follows_break = node.preceding().next().is_some_and(|it| it.name() == "br") && !is_kept();
        let same_end = std::mem::take(&mut self.row_ended) || follows_break;
        self.text.push_str(if same_end { text.strip_prefix('\n').unwrap_or(text) } else { text });
    }

    fn is_line_number(&mut self, node: Node) -> bool {
        match &self.gutter {
            Some(gutter) => gutter.contains(&node.id()),
            // A row may carry the gutter's class too, and its code may be a number.
            None => !is_line(node) && node.name() != "code" && self.survey.takes(node, &self.text),
        }
    }

    /// Copy buttons and the like, which are on screen but are not code.
    fn is_furniture(&self, node: Node) -> bool {
        let is_first_cell = || {
            node.name() == "td"
                && self.block.name() == "table"
                && !node.preceding().any(Node::is_element)
                && gutter::numbers(node).is_some()
        };
        let is_tool = || {
            node.is_named(pattern!("(?i-u)copy-?(?:b|code|to)|clipboard|toolbar"))
                // An id alone may be the anchor of a name that the code defines.
                && (node.has_attr("class") || node.layout().block)
                && node.find("code").is_none()
                && !is_line(node)
        };
        let is_title_bar = |code: Node| node.name() == "div" && node.end() <= code.id();
        matches!(node.name(), "button" | "svg")
            || node.role() == "button"
            || self.only_code.is_some_and(is_title_bar)
            || is_first_cell()
            || is_tool()
    }
}
