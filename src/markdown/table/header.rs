//! Which of a table's first rows name its columns.

use super::rows::{Row, is_heading};
use super::{has_picture, heads_row, icon};
use crate::dom::Node;

/// Whether the first row is a header.
pub fn begins(row: &Row, next: Option<&Row>) -> bool {
    let is_like_next = || leading_headings(row).is_some() && next.and_then(leading_headings) == leading_headings(row);
    let is_bold_top =
        || row.cells().nth(1).is_some() && row.cells().all(is_bold) && !has_marks(row) && !row.cells().any(heads_row);
    is_in_head(row) || (has_only_headings(row) && !is_like_next() && !has_marks(row)) || is_bold_top()
}

/// Whether a row right under a header adds to it. A row with one cell names a group of the rows below.
pub fn continues(row: &Row) -> bool {
    let holds_data = || {
        let is_picture = |cell: Node| !is_heading(cell) && has_picture(cell);
        leading_headings(row).is_some() || row.cells().any(|cell| heads_row(cell) || is_mark(cell) || is_picture(cell))
    };
    is_in_head(row) || (has_only_headings(row) && row.cells().nth(1).is_some() && !holds_data())
}

fn is_in_head(row: &Row) -> bool {
    row.node.parent().is_some_and(|parent| parent.name() == "thead")
}

fn has_only_headings(row: &Row) -> bool {
    row.cells().any(|cell| is_heading(cell) && !heads_row(cell))
        && row.cells().all(|cell| is_heading(cell) || !cell.has_text())
}

/// How many headings a row begins with, if only ordinary cells follow them.
fn leading_headings(row: &Row) -> Option<usize> {
    let count = row.cells().take_while(|cell| is_heading(*cell)).count();
    let mut rest = row.cells().skip(count).peekable();
    (count > 0 && rest.peek().is_some() && !rest.any(is_heading)).then_some(count)
}

/// A tick or a cross is a value.
fn is_mark(cell: Node) -> bool {
    !cell.has_text() && !icon(cell).is_empty()
}

/// The first cell does not count: it may hold a box that selects every row.
fn has_marks(row: &Row) -> bool {
    row.cells().skip(1).any(|cell| !is_heading(cell) && is_mark(cell))
}

/// Editors without a header row get one by making every cell bold.
fn is_bold(cell: Node) -> bool {
    let is_strong =
        |text: Node| text.ancestors().take_while(|it| *it != cell).any(|it| matches!(it.name(), "b" | "strong"));
    cell.descendants().filter(|node| !node.is_element() && node.has_text()).all(is_strong)
}
