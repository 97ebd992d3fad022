//! Tables whose cells are marked out by lines.

use std::collections::HashSet;

use hayro_interpret::kurbo::{Point, Rect};

use super::line::{Fragment, Line, join, lines, to_html};
use super::typesetter::Layer;
use crate::documents::html::{Blocks, Cell};

/// Lines closer than this, in points, touch or are one.
const TOLERANCE: f64 = 3.5;
const MAX_CELLS: usize = 20_000;
/// More frames than this on a page are a drawing.
const MAX_TABLES: usize = 50;

/// Replaces the fragments inside each grid of lines with one that stands for the table.
pub fn gather(layer: &mut Layer) {
    let rules = std::mem::take(&mut layer.rules);
    for grid in connected(rules).iter().filter_map(|rules| Lattice::new(rules)).take(MAX_TABLES) {
        let inside = |fragment: &Fragment| fragment.table_html.is_none() && grid.area.contains(anchor(fragment));
        let content: Vec<_> =
            layer.fragments.iter().filter(|found| inside(found)).flat_map(|found| grid.split(found)).collect();
        let filled = content.iter().map(|piece| grid.owner(anchor(piece))).collect::<HashSet<_>>().len();
        // The grid behind a chart is mostly empty, and a frame around a page has few cells.
        if filled >= 4 && filled * 5 >= grid.owners.len() {
            layer.fragments.retain(|fragment| !inside(fragment));
            layer.fragments.push(grid.table(content));
        }
    }
}

fn anchor(fragment: &Fragment) -> Point {
    Point::new(fragment.left + fragment.width().min(fragment.size) / 2.0, fragment.baseline - fragment.size / 4.0)
}

/// Groups of lines whose bounds touch.
fn connected(mut rules: Vec<Rect>) -> Vec<Vec<Rect>> {
    rules.sort_by(|a, b| a.y0.total_cmp(&b.y0));
    let mut groups: Vec<(Rect, Vec<Rect>)> = Vec::new();
    for rule in rules {
        let reach = rule.inflate(TOLERANCE, TOLERANCE);
        let mut touching = groups.extract_if(.., |(bounds, _)| bounds.overlaps(reach));
        let (mut bounds, mut members) = touching.next().unwrap_or((rule, Vec::new()));
        for (other_bounds, others) in touching {
            bounds = bounds.union(other_bounds);
            members.extend(others);
        }
        members.push(rule);
        groups.push((bounds.union(rule), members));
    }
    groups.into_iter().map(|(_, members)| members).collect()
}

struct Lattice {
    area: Rect,
    /// The edges of the columns and of the rows.
    xs: Vec<f64>,
    ys: Vec<f64>,
    /// For each slot, row by row, the slot where its cell begins.
    owners: Vec<usize>,
}

fn edges(positions: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut edges: Vec<_> = positions.collect();
    edges.sort_by(f64::total_cmp);
    edges.dedup_by(|next, kept| *next - *kept < TOLERANCE * 1.5);
    edges
}

/// The index of the band between two edges that holds a position.
fn band(edges: &[f64], position: f64) -> usize {
    edges.partition_point(|&edge| edge <= position).clamp(1, edges.len() - 1) - 1
}

impl Lattice {
    fn new(rules: &[Rect]) -> Option<Self> {
        let area = rules.iter().copied().reduce(|a, b| a.union(b))?;
        let (level, upright): (Vec<Rect>, Vec<Rect>) = rules.iter().partition(|rule| rule.width() > rule.height());
        let xs = edges(upright.iter().map(|rule| rule.center().x).chain([area.x0, area.x1]));
        let ys = edges(level.iter().map(|rule| rule.center().y).chain([area.y0, area.y1]));
        let (columns, rows) = (xs.len() - 1, ys.len() - 1);
        if columns < 2 || rows < 2 || columns * rows > MAX_CELLS {
            return None;
        }
        let mut has_left_wall = vec![false; columns * rows];
        for rule in &upright {
            let column = xs.partition_point(|&edge| edge <= rule.center().x).saturating_sub(1);
            if column < columns {
                let walled = band(&ys, rule.y0 + TOLERANCE)..=band(&ys, rule.y1 - TOLERANCE);
                walled.for_each(|row| has_left_wall[row * columns + column] = true);
            }
        }
        let mut owners: Vec<usize> = Vec::new();
        for (slot, is_walled) in has_left_wall.into_iter().enumerate() {
            owners.push(if is_walled || slot % columns == 0 { slot } else { owners[slot - 1] });
        }
        Some(Self { area, xs, ys, owners })
    }

    fn split(&self, fragment: &Fragment) -> Vec<Fragment> {
        let owner = |x| self.owner(Point { x, ..anchor(fragment) });
        fragment.pieces(|space| owner(space.left - 0.5) != owner(space.right + 0.5))
    }

    fn owner(&self, Point { x, y }: Point) -> usize {
        self.owners[band(&self.ys, y) * (self.xs.len() - 1) + band(&self.xs, x)]
    }

    fn table(&self, content: Vec<Fragment>) -> Fragment {
        let (sequence, size) = (content[0].sequence, content[0].size);
        let mut slots: Vec<Vec<Fragment>> = self.owners.iter().map(|_| Vec::new()).collect();
        content.into_iter().for_each(|fragment| slots[self.owner(anchor(&fragment))].push(fragment));

        let mut rows = Vec::new();
        for owners in self.owners.chunks(self.xs.len() - 1) {
            let cells =
                owners.chunk_by(|a, b| a == b).map(|span| (lines(std::mem::take(&mut slots[span[0]])), span.len()));
            rows.extend(band_rows(&cells.collect::<Vec<_>>(), self.ys.len() <= 5));
        }
        let mut blocks = Blocks::default();
        blocks.table(rows);
        let (left, right, baseline) = (self.area.x0, self.area.x1, self.area.y0 + size);
        Fragment { left, right, baseline, size, sequence, table_html: Some(blocks.finish()), ..Fragment::default() }
    }
}

/// The rows between two horizontal lines. That is one row, unless the table rules off only its header and every
/// cell has the same several lines.
fn band_rows(cells: &[(Vec<Line>, usize)], has_few_rules: bool) -> Vec<Vec<Cell>> {
    let height = cells.iter().map(|(lines, _)| lines.len()).max().unwrap_or(0);
    let is_stacked = has_few_rules && height > 2 && cells.len() > 1 && cells.iter().all(|cell| cell.0.len() == height);
    let step = if is_stacked { 1 } else { height.max(1) };
    let row = |first: usize| {
        let cell = |(lines, columns): &(Vec<Line>, usize)| {
            let mut text = String::new();
            lines.iter().skip(first).take(step).for_each(|line| join(&mut text, &line.text(), |_| line.is_monospace()));
            Cell { html: to_html(&text), columns: *columns, rows: 1 }
        };
        cells.iter().map(cell).collect()
    };
    (0..height).step_by(step).map(row).collect()
}
