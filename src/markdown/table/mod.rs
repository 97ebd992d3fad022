//! Tables: their rows and cells, and which ones hold data.

mod grid;
mod header;
mod html;
mod rows;

pub use grid::grid;
pub use html::bare_html;
pub use rows::{count as row_count, lends_head};

use self::rows::{is_heading, is_table, rows};
use crate::dom::Node;
use crate::text::pattern;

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
    let rows = rows(table);
    let all_cells = || rows.iter().flat_map(|row| row.cells());
    let (row_count, mut full_rows, mut has_headings) = (rows.len(), 0, false);
    for row in &rows {
        full_rows += usize::from(
            row.cells()
                .filter(|cell| cell.has_text() || cell.find("img").is_some() || !stand_in(*cell).is_empty())
                .nth(1)
                .is_some(),
        );
        has_headings |= row.cells().any(|cell| is_heading(cell) || heads_row(cell));
    }
    let is_plain = |cell: Node| cell.descendants().skip(1).all(|node| !node.layout().block);
    let is_one_column = || has_headings && row_count > 2 && all_cells().all(is_plain);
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
    has_headings || (full_rows * 3 > row_count && !all_cells().any(is_page_part))
}
