//! Tables: their rows and cells, and which ones hold data.

mod grid;
mod header;
mod html;

pub use grid::grid;
pub use html::bare_html;

use crate::dom::Node;
use crate::text::pattern;

fn rows<'a>(table: Node<'a>) -> impl Iterator<Item = Node<'a>> {
    let mut rows = Vec::new();
    let mut next = table.id() + 1;
    // Grids made of `div`s wrap their rows to any depth.
    while next < table.end() {
        let node = table.dom().node(next);
        let is_closed = node.is_removed() || is_row(node) || is_table(node) || node.name() == "caption";
        rows.extend((is_row(node) && !node.is_removed()).then_some(node));
        next = if is_closed { node.end() } else { next + 1 };
    }
    rows.sort_by_key(|row| match row.parent().map_or("", Node::name) {
        "thead" => 0,
        "tfoot" => 2,
        _ => 1,
    });
    rows.into_iter()
}

fn is_table(node: Node) -> bool {
    node.name() == "table" || (node.layout().block && matches!(node.role(), "table" | "grid" | "treegrid"))
}

fn is_row(node: Node) -> bool {
    node.name() == "tr" || node.role() == "row"
}

/// An ARIA row may wrap its cells, in a link for instance.
fn cells<'a>(row: Node<'a>) -> impl Iterator<Item = Node<'a>> {
    let is_cell = |node: Node| {
        matches!(node.name(), "td" | "th") || matches!(node.role(), "cell" | "gridcell" | "columnheader" | "rowheader")
    };
    let mut next = row.id() + 1;
    std::iter::from_fn(move || {
        while next < row.end() {
            let node = row.dom().node(next);
            let is_wrapper = row.name() != "tr" && !is_cell(node) && !is_row(node);
            next = if is_wrapper { next + 1 } else { node.end() };
            if is_cell(node) && !node.is_removed() {
                return Some(node);
            }
        }
        None
    })
}

fn is_heading(cell: Node) -> bool {
    cell.name() == "th" || cell.role() == "columnheader"
}

fn heads_row(cell: Node) -> bool {
    cell.role() == "rowheader" || cell.attr("scope").is_some_and(|scope| scope.to_ascii_lowercase().starts_with("row"))
}

/// Whether a cell with no text draws something other than a control.
fn has_picture(cell: Node) -> bool {
    let is_picture = |node: Node| {
        matches!(node.name(), "img" | "svg") || node.role() == "img" || (node.name() == "i" && node.has_attr("class"))
    };
    let inside = || cell.subtree().skip(1).take(12);
    inside().any(is_picture) && !inside().any(|node| matches!(node.name(), "a" | "button"))
}

/// What to write for a cell that gave no text. Beside a row's heading, even an icon with no name is not nothing.
pub fn stand_in(cell: Node) -> &'static str {
    let is_headed = || cell.preceding().take(64).any(|it| it.name() == "th" || heads_row(it));
    let is_in_body = || !is_heading(cell) && cell.ancestors().take(2).all(|it| it.name() != "thead");
    match icon(cell) {
        "" if !cell.has_text() && has_picture(cell) && is_in_body() && is_headed() => "(icon)",
        icon => icon,
    }
}

/// What a cell says when all that it shows is an icon: comparison tables mean everything by these.
fn icon(cell: Node) -> &'static str {
    let mut clues = cell.subtree().skip(1).take(12).flat_map(|node| {
        let named = node
            .attributes()
            .filter(|(name, _)| matches!(*name, "class" | "aria-label" | "title" | "href" | "data-icon" | "alt"));
        let file = node
            .attr("src")
            .filter(|it| !it.starts_with("data:"))
            .and_then(|it| it.rsplit('/').next()?.split('.').next());
        named.map(|(_, value)| value).chain(file).chain(node.as_text())
    });
    let no = pattern!(
        r"(?i-u)(?:\b|_)(?:no|not|false|unavailable|cross|close|times|xmark|x-mark|minus)(?:\s|_|-icon|-circle|$)|-x$|\b(?:not|no|un)[-_]?(?:included|available|supported|check)"
    );
    let yes = pattern!(r"(?i-u)check(?:mark|\b|_)|\b(?:tick|yes|true|included|available|supported|done)\b");
    clues.find_map(|clue| if no.is_match(clue) { Some("✗") } else { yes.is_match(clue).then_some("✓") }).unwrap_or("")
}

/// Whether an element is a table whose rows and columns mean something, and do not just place things on the page.
pub fn holds_data(table: Node) -> bool {
    if !is_table(table) || matches!(table.role(), "presentation" | "none") {
        return false;
    }
    let (mut row_count, mut full_rows, mut has_headings) = (0, 0, false);
    for row in rows(table) {
        row_count += 1;
        full_rows += usize::from(
            cells(row)
                .filter(|cell| cell.has_text() || cell.find("img").is_some() || !stand_in(*cell).is_empty())
                .nth(1)
                .is_some(),
        );
        has_headings |= cells(row).any(|cell| is_heading(cell) || heads_row(cell));
    }
    let is_plain = |cell: Node| cell.descendants().skip(1).all(|node| !node.layout().block);
    let is_one_column = || has_headings && row_count > 2 && rows(table).flat_map(cells).all(is_plain);
    if (full_rows == 0 && !is_one_column()) || table.find("h1").is_some() || (row_count == 1 && !has_headings) {
        return false;
    }
    let is_page_part = |cell: Node| {
        let mut paragraphs = 0;
        cell.descendants().any(|node| {
            paragraphs += usize::from(matches!(node.name(), "p" | "br" | "div"));
            matches!(node.name(), "table" | "h1" | "h2" | "form" | "nav" | "article" | "blockquote") || paragraphs > 8
        })
    };
    has_headings || (full_rows * 3 > row_count && !rows(table).flat_map(cells).any(is_page_part))
}
