//! Lays out the filled cells of a sheet as a table, without its empty rows and columns.

use super::html::{Blocks, Cell};
use super::{DocumentError, Result};

const MAX_CELLS: usize = 5_000_000;
/// Each becomes two nodes, so more would not fit in a page.
const MAX_FILLED_CELLS: usize = 1_500_000;
/// More short rows than this above a table are part of it.
const MAX_PREAMBLE_ROWS: usize = 10;

#[derive(Default)]
pub struct Grid {
    cells: Vec<PlacedCell>,
}

struct PlacedCell {
    row: usize,
    column: usize,
    cell: Cell,
}

impl Grid {
    /// Adds a cell. Cells may come in any order, but [`Self::cell_mut`] finds only those that came in reading order.
    pub fn push(&mut self, row: usize, column: usize, html: String) -> Result<()> {
        if !html.is_empty() {
            self.cells.push(PlacedCell { row, column, cell: Cell::new(html) });
        }
        DocumentError::check_limit(self.cells.len(), MAX_FILLED_CELLS, "filled cells in one table")
    }

    pub fn cell_mut(&mut self, row: usize, column: usize) -> Option<&mut Cell> {
        let index = self.cells.binary_search_by_key(&(row, column), |placed| (placed.row, placed.column)).ok()?;
        Some(&mut self.cells[index].cell)
    }

    /// Returns whether any of the columns had content.
    pub fn remove_columns(&mut self, is_removed: impl Fn(usize) -> bool) -> bool {
        let count = self.cells.len();
        self.cells.retain(|placed| !is_removed(placed.column));
        self.cells.len() < count
    }

    pub fn write(mut self, blocks: &mut Blocks) -> Result<()> {
        self.cells.sort_by_key(|placed| (placed.row, placed.column));
        let preamble: Vec<_> = self.cells.drain(..preamble_len(&self.cells)).collect();
        for row in preamble.chunk_by(|a, b| a.row == b.row) {
            blocks.push("p", &row.iter().map(|placed| &*placed.cell.html).collect::<Vec<_>>().join(" "));
        }
        let rows = distinct(self.cells.iter().map(|placed| placed.row));
        let columns = distinct(self.cells.iter().map(|placed| placed.column));
        let size = rows.len().saturating_mul(columns.len());
        DocumentError::check_limit(size, MAX_CELLS, "cells in one table")?;

        // For each column, the first row that no merged cell from above covers.
        let mut free_from = vec![0; columns.len()];
        let mut cells = self.cells.into_iter().peekable();
        blocks.table(rows.iter().enumerate().map(|(index, &row)| {
            // A slot is `None` where a merged cell covers it.
            let mut slots: Vec<_> =
                free_from.iter().map(|&free| (free <= index).then(|| Cell::new(String::new()))).collect();
            while let Some(PlacedCell { column, cell, .. }) = cells.next_if(|placed| placed.row == row) {
                let (down, across) = (kept(&rows, row, cell.rows), kept(&columns, column, cell.columns));
                if slots[across.start].is_some() {
                    slots[across.clone()].fill(None);
                    free_from[across.clone()].iter_mut().for_each(|free| *free = down.end.max(*free));
                    slots[across.start] = Some(Cell { html: cell.html, rows: down.len(), columns: across.len() });
                }
            }
            slots.into_iter().flatten().collect()
        }));
        Ok(())
    }
}

/// How many cells stand above the header.
fn preamble_len(cells: &[PlacedCell]) -> usize {
    let rows: Vec<_> = cells.chunk_by(|a, b| a.row == b.row).take(MAX_PREAMBLE_ROWS + 2).collect();
    let first_wider = |width| rows.iter().take(MAX_PREAMBLE_ROWS + 1).position(|row| row.len() > width);
    if let Some(header) = first_wider(2)
        && is_header_under_pairs(&rows, header)
    {
        return rows[..header].iter().map(|row| row.len()).sum();
    }
    let Some(lone) = first_wider(1) else { return 0 };
    // A header such as `,total` has its one cell further right.
    let is_header = |above: &PlacedCell| above.row + 1 == cells[lone].row && above.column > cells[lone].column;
    lone - usize::from(cells[..lone].last().is_some_and(is_header))
}

/// Exports begin with rows such as `Account,1234`. Those could also be a header that leaves columns unnamed, so the
/// wider row must show that it is the header: it has no figures, and the next row has.
fn is_header_under_pairs(rows: &[&[PlacedCell]], header: usize) -> bool {
    let left = rows[header][0].column;
    let is_title_or_pair = |row: &&[PlacedCell]| match row {
        [label, value] => label.column == left && value.column == left + 1 && value.cell.columns == 1,
        _ => true,
    };
    let has_figure = |row: &[PlacedCell]| row.iter().any(|placed| is_figure(&placed.cell.html));
    rows[..header].iter().any(|row| row.len() == 2)
        && rows[..header].iter().all(is_title_or_pair)
        && !has_figure(rows[header])
        && rows.get(header + 1).is_some_and(|next| next.len() > 2 && has_figure(next))
}

/// A number, an amount or a date. A year may well name a column.
fn is_figure(text: &str) -> bool {
    let is_year = text.parse().is_ok_and(|year: u16| (1900..2100).contains(&year));
    !is_year && text.trim_start_matches(['-', '+', '(', '$', '€', '£', '¥']).starts_with(|c: char| c.is_ascii_digit())
}

fn distinct(positions: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut positions: Vec<_> = positions.collect();
    positions.sort_unstable();
    positions.dedup();
    positions
}

/// The indexes of the kept positions that a span covers.
fn kept(positions: &[usize], start: usize, span: usize) -> std::ops::Range<usize> {
    positions.partition_point(|&at| at < start)..positions.partition_point(|&at| at < start + span)
}
