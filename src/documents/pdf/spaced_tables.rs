//! Tables that only alignment marks out.

use std::cmp::Ordering;
use std::ops::Range;

use super::line::{Line, Space, join, to_html};
use super::markers::{has_leader, list_marker};
use super::typesetter::CELL_GAP;
use super::unicode::logical_order;
use crate::documents::html::Cell;

/// The widest step from one row to the next, as a multiple of the text's size.
const MAX_ROW_PITCH: f64 = 3.2;
/// Edges this close, in points, are aligned.
const ALIGNMENT: f64 = 0.5;
const MAX_COLUMNS: usize = 64;
/// Bounds the work for each line that might begin a table. A longer table goes on as a second one.
const MAX_LINES: usize = 200;

/// The rows of the table that `lines` begin with, if they do, and how many lines it takes.
pub fn leading_table(lines: &[Line]) -> Option<(Vec<Vec<Cell>>, usize)> {
    let first = lines.first().filter(|line| is_row(line) && !line.is_monospace())?;
    let follows = |pair: &&[Line]| {
        let (above, line) = (pair[0].main(), pair[1].main());
        let pitch = (line.baseline - above.baseline) / line.size;
        let is_wrapped_cell = pair[1].left() > first.0[0].right && pitch < 1.5 && line.table_html.is_none();
        pitch < MAX_ROW_PITCH && (is_row(&pair[1]) || is_wrapped_cell)
    };
    let lines = &lines[..=lines.windows(2).take(MAX_LINES).take_while(follows).count()];

    let mut widths: Vec<_> = lines.iter().map(|line| line.0.len()).filter(|&width| width > 1).collect();
    widths.sort_unstable();
    let usual_width = widths[widths.len() / 2];
    let columns = columns(&lines.iter().filter(|line| line.0.len() >= usual_width).collect::<Vec<_>>());
    // Loosely justified prose and formulas have gaps too, but those do not line up.
    if columns.len() < usual_width || columns.len() > MAX_COLUMNS || widths.len() * usual_width < 6 {
        return None;
    }

    let mut rows: Vec<Vec<String>> = Vec::new();
    let mut last_baseline = f64::MIN;
    for line in lines {
        let is_close = line.main().baseline - last_baseline < 1.5 * line.main().size;
        if !(is_close && column_at(&columns, line.left()) > 0 && line.0.len() == 1) {
            rows.push(vec![String::new(); columns.len()]);
        }
        // The widest cell of a column may come within a space of the next one.
        let is_boundary = |space: &Space| columns.binary_search_by(|column| near(column.start, space.right)).is_ok();
        for piece in line.0.iter().flat_map(|fragment| fragment.pieces(is_boundary)) {
            join(&mut rows.last_mut()?[column_at(&columns, piece.left)], &logical_order(piece.text), |_| false);
        }
        last_baseline = line.main().baseline;
    }
    let cells = |row: &Vec<String>| row.iter().map(|text| Cell::new(to_html(text))).collect();
    Some((rows.iter().map(cells).collect(), lines.len()))
}

fn is_row(line: &Line) -> bool {
    let is_list_item =
        line.0.len() == 2 && list_marker(&line.text()).is_some_and(|(_, end)| end > line.0[0].text.len());
    let has_gap = line.0.windows(2).any(|pair| pair[1].left - pair[0].right > CELL_GAP * pair[0].size);
    has_gap && !is_list_item && !line.0.iter().any(|fragment| has_leader(&fragment.text))
}

fn near(a: f64, b: f64) -> Ordering {
    if (a - b).abs() < ALIGNMENT { Ordering::Equal } else { a.total_cmp(&b) }
}

fn column_at(columns: &[Range<f64>], x: f64) -> usize {
    columns.partition_point(|column| column.end <= x).min(columns.len() - 1)
}

/// The extent of each stack of fragments that overlap horizontally.
fn columns(lines: &[&Line]) -> Vec<Range<f64>> {
    let mut fragments: Vec<_> = lines.iter().flat_map(|line| &line.0).collect();
    fragments.sort_by(|a, b| a.left.total_cmp(&b.left));
    let mut columns: Vec<Range<f64>> = Vec::new();
    for fragment in fragments {
        match columns.last_mut() {
            Some(column) if fragment.left < column.end => column.end = column.end.max(fragment.right),
            _ => columns.push(fragment.left..fragment.right),
        }
    }
    // A header set left and figures set right are two stacks, but no line has text in both.
    if columns.len() <= MAX_COLUMNS {
        columns.dedup_by(|next, kept| {
            let has = |line: &Line, column: &Range<f64>| line.0.iter().any(|found| column.contains(&found.left));
            let is_same = !lines.iter().any(|line| has(line, kept) && has(line, next));
            kept.end = if is_same { next.end } else { kept.end };
            is_same
        });
    }
    columns
}
