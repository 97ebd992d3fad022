//! Code blocks: the exact text and its language, whatever a highlighter wrapped around it.

use crate::dom::Node;
use crate::text::pattern;

pub fn is_block(node: Node) -> bool {
    match node.name() {
        "pre" | "xmp" | "listing" => true,
        "code" => node.layout().block || (node.layout().keeps_lines && node.source_text().trim().contains('\n')),
        "table" => has_gutter(node),
        "div" => node.classes().any(|class| matches!(class, "cm-content" | "CodeMirror-code" | "view-lines")),
        _ => false,
    }
}

/// A table whose first cell numbers the lines of the code beside it.
fn has_gutter(table: Node) -> bool {
    let Some(first) = table.descendants().take(12).find(|node| node.name() == "td") else { return false };
    let names_code = |node: Node| node.is_named(pattern!("(?i-u)code|highlight|hljs|syntax|chroma"));
    let beside = first.following().find(|node| node.name() == "td");
    let is_numbers = || first.text_up_to(200).chars().all(|it| it.is_ascii_digit() || it == ' ');
    beside.is_some_and(|code| {
        let holds_pre = |cell: Node| cell.descendants().take(6).any(|node| node.name() == "pre");
        ((is_gutter(first) && (names_code(code) || names_code(table) || holds_pre(code)))
            || (holds_pre(first) && holds_pre(code)))
            && is_numbers()
    })
}

fn is_gutter(node: Node) -> bool {
    let names =
        pattern!(r"(?i-u)gutter|line-?n(?:o|um)|\bln[t]?\b|blob-num|hljs-ln-n|\bnumbers?\b(?u:.*)\bline|code-?num");
    node.is_named(names) || node.layout().unselectable || node.attr("aria-hidden") == Some("true")
}

/// Line numbers, copy buttons and the like, which are on screen but are not code.
fn is_furniture(node: Node, block: Node) -> bool {
    if matches!(node.name(), "button" | "svg") || node.role() == "button" {
        return true;
    }
    let is_numbers = || node.text_up_to(200).chars().all(|it| it.is_ascii_digit() || " .:|".contains(it));
    let is_first_cell = node.name() == "td" && block.name() == "table" && !node.preceding().any(Node::is_element);
    let is_tool =
        || node.is_named(pattern!("(?i-u)copy-?(?:b|code|to)|clipboard|toolbar")) && node.find("code").is_none();
    // A row may carry the gutter's class too; its code is more than digits, or it is followed by no code at all.
    let is_row = || node.has_class("line") || node.has_class("code-line") || node.name() == "code";
    is_first_cell || (is_gutter(node) && node.has_text() && is_numbers() && !is_row()) || is_tool()
}

pub fn text(block: Node) -> String {
    let mut code = Lines { text: String::new(), row_ended: false, block };
    block.children().for_each(|child| code.add(child));
    let code = code.text.replace('\u{A0}', " ");
    let blank_start = code.len() - code.trim_start().len();
    let first_line = code[..blank_start].rfind('\n').map_or(0, |at| at + 1);
    let last_line = code[code.trim_end().len()..].find('\n').map_or(code.len(), |at| code.trim_end().len() + at);
    code.get(first_line..last_line).unwrap_or("").to_owned()
}

struct Lines<'a> {
    text: String,
    /// A row element has just ended the line, so a newline right after it is the same line end.
    row_ended: bool,
    block: Node<'a>,
}

impl Lines<'_> {
    fn add(&mut self, node: Node) {
        if let Some(text) = node.as_text() {
            let between_cells = node.parent().is_some_and(|it| matches!(it.name(), "table" | "tbody" | "tr"));
            let in_pre = || node.ancestors().any(|it| it.name() == "pre" || it.layout().keeps_lines);
            if between_cells || (text.contains('\n') && text.trim().is_empty() && !in_pre()) {
                return;
            }
            let same_end = std::mem::take(&mut self.row_ended);
            return self.text.push_str(if same_end { text.strip_prefix('\n').unwrap_or(text) } else { text });
        }
        if node.name() == "br" {
            if !std::mem::take(&mut self.row_ended) {
                self.text.push('\n');
            }
            return;
        }
        if is_furniture(node, self.block) {
            return;
        }
        let is_line =
            node.classes().any(|it| matches!(it, "line" | "code-line" | "token-line")) || node.has_attr("data-line");
        let is_row = is_line || (node.layout().block && !node.layout().spaced && !matches!(node.name(), "td" | "code"));
        let start = self.text.len();
        node.children().for_each(|child| self.add(child));
        if is_row && (self.text.len() == start || !self.text.ends_with('\n')) {
            self.text.push('\n');
            self.row_ended = true;
        }
    }
}

pub fn language(block: Node) -> Option<String> {
    let inside = block.descendants().take(64).filter(|node| matches!(node.name(), "code" | "pre"));
    let is_wrapper = |node: &Node| !matches!(node.name(), "body" | "html" | "main" | "article" | "section");
    let declared = inside.chain(block.lineage().take(5).take_while(is_wrapper)).find_map(declared_language)?;
    let language = declared.to_ascii_lowercase();
    (!matches!(&*language, "default" | "none" | "text" | "plain" | "plaintext" | "auto" | "undefined"))
        .then_some(language)
}

fn declared_language<'a>(node: Node<'a>) -> Option<&'a str> {
    let is_name = |name: &&str| pattern!("^[A-Za-z][A-Za-z0-9+#._-]{0,23}$").is_match(name);
    let is_code = matches!(node.name(), "pre" | "code");
    let by_attribute = node.attributes().find(|(name, _)| {
        matches!(
            *name,
            "data-lang" | "data-language" | "data-code-language" | "data-tagsearch-lang" | "language" | "syntax"
        ) || (*name == "lang" && node.name() == "pre")
    });
    let prefixed = pattern!(
        r"(?-u)(?:^|\s)(?:language-|lang-|highlight-source-|highlight-|mw-highlight-lang-|brush:\s*|src-)([\w+#.-]+)"
    );
    let by_prefix = || prefixed.captures(node.attr("class")?)?.get(1).map(|name| name.as_str());
    let by_bare_class = || {
        let is_highlighted = is_code || node.is_named(pattern!("(?i-u)highlight|sourcecode"));
        node.classes().find(|class| is_highlighted && LANGUAGES.contains(class))
    };
    let is_layout_word = |name: &&str| matches!(*name, "wrap" | "wrapper" | "container" | "box" | "block" | "en");
    by_attribute
        .map(|(_, value)| value)
        .or_else(by_prefix)
        .filter(|it| !is_layout_word(it))
        .or_else(by_bare_class)
        .filter(is_name)
}

/// Names that mean a language even without a `language-` prefix.
#[rustfmt::skip]
const LANGUAGES: &[&str] = &[
    "bash", "c", "clojure", "console", "cpp", "csharp", "css", "dart", "diff", "dockerfile", "elixir", "erlang", "go",
    "graphql", "haskell", "html", "ini", "java", "javascript", "js", "json", "jsx", "julia", "kotlin", "lua", "makefile",
    "markdown", "mermaid", "ocaml", "perl", "php", "powershell", "python", "r", "ruby", "rust", "scala", "scss", "sh",
    "shell", "sql", "swift", "toml", "ts", "tsx", "typescript", "xml", "yaml", "zig",
];
