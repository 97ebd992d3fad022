//! A table's cells on a regular grid, with one row of headings.

use super::header;
use super::rows::{is_heading, rows};
use crate::dom::Node;

const MAX_COLUMNS: usize = 1_000;
/// A cell that spans rows is repeated in each, so that a row can be read alone, unless it is longer than this.
const LONGEST_REPEATED: usize = 300;

pub struct Grid {
    /// Empty if the table has no row of headings.
    header: Vec<String>,
    rows: Vec<Vec<String>>,
    pub width: usize,
}

pub fn grid(table: Node, mut write: impl FnMut(Node) -> String) -> Grid {
    let mut grid = Grid { header: Vec::new(), rows: Vec::new(), width: 0 };
    // For each column, how many more rows a cell from above covers, and its text.
    let mut covered: Vec<(usize, String)> = Vec::new();
    // Spans may not make the output grow faster than the markup.
    let mut spare = 10_000 + 8 * (table.end() - table.id());
    let mut section = None;
    // With an unclosed `<thead>`, or only `<th>`, the first row alone is the header.
    let rows = rows(table);
    let has_body = rows.iter().any(|row| {
        row.node.parent().is_none_or(|it| it.name() != "thead") && row.cells().any(|cell| !is_heading(cell))
    });
    let mut all_rows = rows.iter().peekable();
    while let Some(row) = all_rows.next() {
        if std::mem::replace(&mut section, row.node.parent()) != row.node.parent() {
            covered.clear();
        }
        let is_header = grid.rows.is_empty()
            && if grid.header.is_empty() {
                header::begins(row, all_rows.peek().copied())
            } else {
                has_body && header::continues(row)
            };
        let mut line: Vec<String> = Vec::new();
        let mut own = row.cells();
        while covered.pop_if(|(rows, _)| *rows == 0).is_some() {}
        loop {
            if let Some((rows, text)) = covered.get_mut(line.len()).filter(|(rows, _)| *rows > 0) {
                *rows -= 1;
                line.push(if is_header { String::new() } else { text.clone() });
                continue;
            }
            let Some(cell) = own.next() else {
                // The row is short, and gaps lead to a cell that comes down further right.
                if covered.len() <= line.len() || spare == 0 {
                    covered.truncate(line.len());
                    break;
                }
                spare -= 1;
                line.push(String::new());
                continue;
            };
            let text = write(cell);
            let span = |name| cell.attr(name).and_then(|span| span.trim().parse::<usize>().ok());
            let across = span("colspan").unwrap_or(1).clamp(1, MAX_COLUMNS).min(spare + 1);
            let down =
                span("rowspan").map_or(1, |rows| if rows == 0 { MAX_COLUMNS } else { rows }).min(spare / across + 1);
            spare = spare.saturating_sub(across * down - 1);
            for index in 0..across {
                let is_short = text.len() <= LONGEST_REPEATED;
                let text = if index == 0 || (is_header && is_short) { text.clone() } else { String::new() };
                if down > 1 {
                    covered.resize(covered.len().max(line.len() + 1), Default::default());
                    covered[line.len()] = (down - 1, if is_short { text.clone() } else { String::new() });
                }
                line.push(text);
            }
        }
        if is_header {
            grid.add_header(line);
        } else if line.iter().any(|cell| !cell.is_empty()) {
            grid.rows.push(line);
        }
    }
    // One heading over every column is a title, and is said once.
    if grid.header.len() > 1
        && rows.first().is_some_and(|row| row.cells().count() == 1)
        && grid.header.iter().all(|it| *it == grid.header[0])
    {
        grid.header.truncate(1);
    }
    grid.drop_empty_columns();
    grid
}

impl Grid {
    /// Markdown has one header row, so stacked headings are joined.
    fn add_header(&mut self, line: Vec<String>) {
        self.header.resize(self.header.len().max(line.len()), String::new());
        for (heading, text) in self.header.iter_mut().zip(line).filter(|(_, text)| !text.is_empty()) {
            if *heading == text {
                continue;
            }
            if !heading.is_empty() {
                heading.push_str(" / ");
            }
            heading.push_str(&text);
        }
    }

    fn drop_empty_columns(&mut self) {
        let mut used: Vec<bool> = Vec::new();
        for line in self.rows.iter().chain([&self.header]) {
            used.resize(used.len().max(line.len()), false);
            used.iter_mut().zip(line).for_each(|(used, cell)| *used |= !cell.is_empty());
        }
        for line in self.rows.iter_mut().chain([&mut self.header]) {
            let mut used = used.iter();
            line.retain(|_| used.next() == Some(&true));
        }
        self.width = used.iter().filter(|used| **used).count();
    }

    pub fn to_pipes(&self) -> String {
        // Parsers fill short rows themselves; filling a very wide one would cost more than the table.
        let filled = if self.width > 64 { 0 } else { self.width };
        let line = |cells: &[String], width: usize| {
            let cells =
                cells.iter().map(String::as_str).chain(std::iter::repeat_n("", width.saturating_sub(cells.len())));
            cells.fold("|".to_owned(), |line, cell| match cell {
                "" => line + " |",
                _ => line + " " + &cell.replace('|', "\\|") + " |",
            })
        };
        let head = [line(&self.header, self.width), format!("|{}", " --- |".repeat(self.width))];
        head.into_iter().chain(self.rows.iter().map(|row| line(row, filled))).collect::<Vec<_>>().join("\n")
    }

    pub fn to_lines(&self, separator: &str, line_end: &str) -> String {
        let lines = [&self.header].into_iter().chain(&self.rows).filter(|line| !line.is_empty());
        lines.map(|line| line.join(separator)).collect::<Vec<_>>().join(line_end)
    }
}
