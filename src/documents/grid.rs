//! Lays out the filled cells of a sheet as a table, without its empty rows and columns.

use super::html::{Blocks, Cell};
use super::{DocumentError, Result};

const MAX_CELLS: usize = 5_000_000;
/// More lone cells than this above a table are part of its first column, not titles.
const MAX_TITLE_ROWS: usize = 10;

#[derive(Default)]
pub struct Grid {
    /// Row, column and content, in reading order.
    cells: Vec<(usize, usize, Cell)>,
}

impl Grid {
    /// Adds a cell. Cells may come in any order, but [`Self::cell_mut`] finds only those that came in reading order.
    pub fn push(&mut self, row: usize, column: usize, html: String) -> Result<()> {
        if !html.is_empty() {
            self.cells.push((row, column, Cell::new(html)));
        }
        DocumentError::check_limit(self.cells.len(), MAX_CELLS, "cells in one table")
    }

    pub fn cell_mut(&mut self, row: usize, column: usize) -> Option<&mut Cell> {
        let index = self.cells.binary_search_by_key(&(row, column), |cell| (cell.0, cell.1)).ok()?;
        Some(&mut self.cells[index].2)
    }

    /// Returns whether any of the columns had content.
    pub fn remove_columns(&mut self, is_removed: impl Fn(usize) -> bool) -> bool {
        let count = self.cells.len();
        self.cells.retain(|cell| !is_removed(cell.1));
        self.cells.len() < count
    }

    pub fn write(mut self, blocks: &mut Blocks) -> Result<()> {
        self.cells.sort_by_key(|cell| (cell.0, cell.1));
        let titles = self.title_count();
        for (_, _, title) in self.cells.drain(..titles) {
            blocks.push("p", &title.html);
        }
        let rows = distinct(self.cells.iter().map(|cell| cell.0));
        let columns = distinct(self.cells.iter().map(|cell| cell.1));
        let size = rows.len().saturating_mul(columns.len());
        DocumentError::check_limit(size, MAX_CELLS, "cells in one table")?;

        // A slot is `None` where a merged cell covers it.
        let mut slots = vec![vec![Some(Cell::new(String::new())); columns.len()]; rows.len()];
        let mut covered = 0;
        for (row, column, cell) in self.cells {
            let (down, across) = (kept(&rows, row, cell.rows), kept(&columns, column, cell.columns));
            if slots[down.start][across.start].is_none() {
                continue;
            }
            covered += down.len() * across.len();
            DocumentError::check_limit(covered, MAX_CELLS, "merged cells in one table")?;
            slots[down.clone()].iter_mut().for_each(|row| row[across.clone()].fill(None));
            slots[down.start][across.start] = Some(Cell { html: cell.html, rows: down.len(), columns: across.len() });
        }
        blocks.table(slots.into_iter().map(|row| row.into_iter().flatten().collect()));
        Ok(())
    }

    /// How many rows of one cell stand above the header. A header such as `,total` has its one cell further right.
    fn title_count(&self) -> usize {
        let lone = self.cells.chunk_by(|a, b| a.0 == b.0).take(MAX_TITLE_ROWS + 1).position(|row| row.len() > 1);
        let Some(lone) = lone else { return 0 };
        let (header_row, header_column, _) = self.cells[lone];
        let is_header = |(row, column, _): &(usize, usize, Cell)| row + 1 == header_row && *column > header_column;
        lone - usize::from(self.cells[..lone].last().is_some_and(is_header))
    }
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
