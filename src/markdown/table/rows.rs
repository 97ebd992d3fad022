//! The rows of a table as a person sees them. Data grids keep parts of one row, or their head, in separate elements.

use foldhash::{HashMap, HashMapExt};

use crate::dom::Node;

/// How many nodes may stand between a table that is only a head and the table that has its rows.
const HEAD_DISTANCE: usize = 60;

pub struct Row<'a> {
    pub node: Node<'a>,
    /// For a row that has an index: the cells of all its parts, by their columns.
    placed: Option<Vec<Node<'a>>>,
}

impl<'a> Row<'a> {
    pub fn cells(&self) -> impl Iterator<Item = Node<'a>> {
        let own = self.placed.is_none().then(|| cells(self.node));
        self.placed.iter().flatten().copied().chain(own.into_iter().flatten())
    }
}

pub fn rows(table: Node) -> Vec<Row> {
    let mut nodes = own_rows(table);
    if nodes.first().is_some_and(|row| !is_head(*row)) {
        nodes.splice(..0, head_before(table).into_iter().flat_map(own_rows));
    }
    nodes.sort_by_key(|row| match row.parent().map_or("", Node::name) {
        "thead" => 0,
        "tfoot" => 2,
        _ => 1,
    });
    match nodes.iter().any(|row| row.has_attr("aria-rowindex")) {
        true => joined(nodes),
        false => nodes.into_iter().map(|node| Row { node, placed: None }).collect(),
    }
}

pub fn count(table: Node) -> usize {
    // A grid may be made of several tables.
    let inner = table.descendants().skip(1).filter(|it| is_table(*it)).take(8);
    [table].into_iter().chain(inner).map(|it| rows(it).len()).max().unwrap_or(0)
}

fn own_rows(table: Node) -> Vec<Node> {
    let mut rows = Vec::new();
    let mut next = table.id() + 1;
    // Grids made of `div`s wrap their rows to any depth.
    while next < table.end() {
        let node = table.dom().node(next);
        let is_nested = is_table(node) && (table.name() == "table" || !matches!(node.role(), "presentation" | "none"));
        let is_closed = node.is_removed() || is_row(node) || is_nested || node.name() == "caption";
        rows.extend((is_row(node) && !node.is_removed()).then_some(node));
        next = if is_closed { node.end() } else { next + 1 };
    }
    rows
}

/// Pinned columns stand in a group of their own, whose rows have the same indexes as the others.
fn joined(nodes: Vec<Node>) -> Vec<Row> {
    let number = |node: Node, name| node.attr(name)?.trim().parse::<u32>().ok();
    // An index comes again in one group if the grid counts each of its pages from the start.
    let mut repeats: HashMap<(Option<usize>, u32), usize> = HashMap::new();
    let mut places: HashMap<(usize, u32), usize> = HashMap::new();
    let mut rows: Vec<(Option<(usize, u32)>, Row)> = Vec::new();
    for node in nodes {
        let key = number(node, "aria-rowindex").map(|index| {
            (*repeats.entry((node.parent().map(Node::id), index)).and_modify(|it| *it += 1).or_default(), index)
        });
        let first_column = |row: &Row| row.cells().next().and_then(|cell| number(cell, "aria-colindex"));
        let row = Row { node, placed: Some(cells(node).collect()) };
        let is_part = |at: &usize| {
            let other = &rows[*at].1;
            // A head that is not counted shares its index with the first row.
            is_head(other.node) == is_head(node)
                || other.cells().next().is_none()
                || first_column(&row) != first_column(other)
        };
        match key.and_then(|key| places.get(&key).copied()).filter(is_part) {
            Some(at) => rows[at].1.placed.get_or_insert_default().extend(row.cells()),
            None => {
                places.extend(key.map(|key| (key, rows.len())));
                rows.push((key, row));
            }
        }
    }
    // Grids reuse their elements, and place them by style.
    if rows.iter().all(|(key, row)| key.is_some() || is_head(row.node)) {
        rows.sort_by_key(|(key, row)| (!is_head(row.node), *key));
    }
    for cells in rows.iter_mut().filter_map(|(_, row)| row.placed.as_mut()) {
        if cells.iter().all(|cell| number(*cell, "aria-colindex").is_some()) {
            cells.sort_by_key(|cell| number(*cell, "aria-colindex"));
            cells.dedup_by_key(|cell| number(*cell, "aria-colindex"));
        }
    }
    rows.into_iter().map(|(_, row)| row).collect()
}

fn is_head(row: Node) -> bool {
    row.parent().is_some_and(|it| it.name() == "thead") || (cells(row).next().is_some() && cells(row).all(is_heading))
}

/// A head that stays in view while the rows scroll is often a table of its own, right before theirs.
fn head_before(table: Node) -> Option<Node> {
    let before = (table.id().saturating_sub(HEAD_DISTANCE)..table.id()).rev().map(|id| table.dom().node(id));
    let last_text = before.into_iter().find(|node| !node.is_element() && node.has_text())?;
    let head = last_text.ancestors().take(12).find(|it| it.name() == "table").filter(|it| !it.contains(table))?;
    let width = |table| own_rows(table).last().map_or(0, |row| cells(*row).count());
    let is_only_head = || head.end() - head.id() < 2_000 && own_rows(head).into_iter().all(is_head);
    (is_only_head() && width(head) > 1 && width(head).abs_diff(width(table)) <= 1).then_some(head)
}

/// Whether the next table writes this one as its head.
pub fn lends_head(table: Node) -> bool {
    let after = (table.end()..table.dom().node_count()).take(HEAD_DISTANCE).map(|id| table.dom().node(id));
    after.into_iter().find(|it| is_table(*it) && !it.is_removed()).is_some_and(|next| {
        head_before(next) == Some(table) && own_rows(next).first().is_some_and(|row| !is_head(*row))
    })
}

pub fn is_table(node: Node) -> bool {
    node.name() == "table" || (node.layout().block && matches!(node.role(), "table" | "grid" | "treegrid"))
}

fn is_row(node: Node) -> bool {
    node.name() == "tr" || node.role() == "row"
}

pub fn is_heading(cell: Node) -> bool {
    cell.name() == "th" || cell.role() == "columnheader"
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
