//! Writes the simple HTML that every format is turned into.

use pulldown_cmark_escape::escape_html;

use super::{DocumentError, Result};

/// Bounds what a small file can become by referring to one long string many times.
const MAX_TEXT_BYTES: usize = 256 << 20;
const MAX_LIST_DEPTH: usize = 9;

pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    escape_html(&mut escaped, text).expect("a string takes any text");
    escaped
}

/// Escapes text whose line breaks matter.
pub fn escape_lines(text: &str) -> String {
    let escaped = escape(text.trim());
    if escaped.contains(['\r', '\n']) { escaped.replace("\r\n", "<br>").replace(['\r', '\n'], "<br>") } else { escaped }
}

pub fn link(url: &str, html: &str) -> String {
    format!("<a href=\"{}\">{html}</a>", escape(url))
}

/// Charges `bytes` of text to a running total.
pub fn charge(total: &mut usize, bytes: usize) -> Result<()> {
    *total += bytes;
    DocumentError::check_limit(*total, MAX_TEXT_BYTES, "bytes of text")
}

#[derive(Clone, Debug)]
pub struct Cell {
    pub html: String,
    pub columns: usize,
    pub rows: usize,
}

impl Cell {
    pub fn new(html: String) -> Self {
        Self { html, columns: 1, rows: 1 }
    }
}

/// A sequence of blocks. Arguments called `html` are already escaped.
#[derive(Default)]
pub struct Blocks {
    html: String,
    /// The open lists, outermost first, each with the number of its last item if it is numbered.
    lists: Vec<Option<u32>>,
}

impl Blocks {
    /// Adds an element, unless it would be blank.
    pub fn push(&mut self, tag: &str, html: &str) {
        if html.trim().is_empty() {
            return;
        }
        self.close_lists(0);
        let html = if tag == "pre" { html } else { html.trim() };
        self.html.extend(["<", tag, ">", html, "</", tag, ">\n"]);
    }

    pub fn heading(&mut self, level: usize, html: &str) {
        self.push(&format!("h{}", level.clamp(1, 6)), html);
    }

    /// Marks where a page or slide begins.
    pub fn marker(&mut self, unit: &str, number: usize) {
        self.push("p", &format!("[{unit} {number}]"));
    }

    /// Adds blocks that were written apart.
    pub fn append(&mut self, html: &str) {
        if !html.is_empty() {
            self.close_lists(0);
            self.html.push_str(html);
        }
    }

    /// Adds a list item, opening and closing lists as needed. `depth` counts from 0.
    pub fn item(&mut self, depth: usize, number: Option<u32>, html: &str) {
        if html.trim().is_empty() {
            return;
        }
        let depth = depth.min(self.lists.len()).min(MAX_LIST_DEPTH);
        self.close_lists(depth + 1);
        if self.lists.get(depth).is_some_and(|last| last.map(|last| last.saturating_add(1)) == number) {
            self.lists[depth] = number;
            self.html.push_str("</li>");
        } else {
            self.close_lists(depth);
            self.lists.push(number);
            match number {
                None => self.html.push_str("<ul>"),
                Some(1) => self.html.push_str("<ol>"),
                Some(start) => self.html.push_str(&format!("<ol start=\"{start}\">")),
            }
        }
        self.html.extend(["<li>", html.trim()]);
    }

    /// Adds a table whose first row is its header.
    pub fn table(&mut self, rows: impl IntoIterator<Item = Vec<Cell>>) {
        let mut html = String::new();
        let mut has_content = false;
        for (index, row) in rows.into_iter().enumerate() {
            let tag = if index == 0 { "th" } else { "td" };
            html.push_str("<tr>");
            for cell in row {
                has_content |= !cell.html.is_empty();
                html.extend(["<", tag]);
                for (name, span) in [("colspan", cell.columns), ("rowspan", cell.rows)] {
                    if span > 1 {
                        html.push_str(&format!(" {name}=\"{span}\""));
                    }
                }
                html.extend([">", &cell.html, "</", tag, ">"]);
            }
            html.push_str("</tr>\n");
        }
        if has_content {
            self.push("table", &html);
        }
    }

    fn close_lists(&mut self, depth: usize) {
        while self.lists.len() > depth {
            self.html.push_str(if self.lists.pop().flatten().is_some() { "</li></ol>\n" } else { "</li></ul>\n" });
        }
    }

    pub fn finish(mut self) -> String {
        self.close_lists(0);
        self.html
    }

    /// The content of a table cell or note: a lone paragraph needs no tags.
    pub fn finish_compact(self) -> String {
        let html = self.finish();
        let inner = html.strip_prefix("<p>").and_then(|rest| rest.strip_suffix("</p>\n"));
        inner.filter(|inner| !inner.contains("</p>")).unwrap_or(html.trim_end()).to_owned()
    }
}

#[derive(Clone, Default, PartialEq)]
pub struct Format {
    pub bold: bool,
    pub italic: bool,
    pub struck: bool,
    pub superscript: bool,
    pub subscript: bool,
    pub link: Option<String>,
}

/// The text of one block. Editors split a word into many runs, so neighbours that look alike are merged.
#[derive(Default)]
pub struct Inline {
    runs: Vec<(Format, String)>,
}

impl Inline {
    pub fn push(&mut self, format: &Format, text: &str) {
        match self.runs.last_mut() {
            Some((last, run)) if last == format => run.push_str(text),
            _ if text.is_empty() => {}
            _ => self.runs.push((format.clone(), text.to_owned())),
        }
    }

    pub fn text(&self) -> String {
        self.runs.iter().map(|(_, text)| text.as_str()).collect()
    }

    pub fn html(&self) -> String {
        let linked = self.runs.chunk_by(|a, b| a.0.link == b.0.link).map(|runs| {
            let html: String = runs.iter().map(|(format, text)| styled(format, text)).collect();
            runs[0].0.link.as_ref().map(|url| link(url, &html)).unwrap_or(html)
        });
        linked.collect::<String>().trim().replace('\n', "<br>")
    }
}

fn styled(format: &Format, text: &str) -> String {
    let Format { bold, italic, struck, superscript, subscript, .. } = *format;
    let tags = [(superscript, "sup"), (subscript, "sub"), (struck, "s"), (italic, "i"), (bold, "b")];
    let applied = tags.iter().filter(|(on, _)| *on && !text.trim().is_empty());
    applied.fold(escape(text), |html, (_, tag)| format!("<{tag}>{html}</{tag}>"))
}
