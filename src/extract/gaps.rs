//! The places where content is known to be missing, and which of them matter to what was kept.

use std::collections::BTreeMap;

use crate::dom::{Dom, Node};
use crate::markdown;
use crate::missing::{Kind, Missing};

/// A table may count a row of headings that it hides.
const UNSEEN_ROWS: usize = 2;
/// Of tables and lists whose rows are counted, since each count is a walk.
const MAX_COUNTED: usize = 200;

struct Gap<'a> {
    place: Node<'a>,
    kind: Kind,
    /// How many rows are declared, and how many are there.
    rows: Option<(usize, usize)>,
    /// The text that leads up to the place.
    lead: Option<Node<'a>>,
}

pub struct Gaps<'a>(Vec<Gap<'a>>);

impl<'a> Gaps<'a> {
    /// In what a person can see of the page, before its main content is chosen.
    pub fn find(dom: &'a Dom) -> Self {
        let (mut gaps, mut lead, mut counts_left) = (Vec::new(), None, MAX_COUNTED);
        for node in dom.root().subtree() {
            if !node.is_element() {
                lead = Some(node).filter(|it| it.has_text()).or(lead);
                continue;
            }
            let is_counted =
                counts_left > 0 && (node.has_attr("aria-rowcount") || node.attr("aria-posinset") == Some("1"));
            counts_left -= usize::from(is_counted);
            let rows = is_counted.then(|| lacking_rows(node)).flatten();
            // A control or a canvas has been removed itself.
            let kind = rows.map(|_| Kind::Rows).or(node.facts().gap);
            let kind = kind.filter(|_| node.parent().is_some_and(|parent| !parent.is_removed()));
            gaps.extend(kind.map(|kind| Gap { place: node, kind, rows, lead }));
        }
        Self(gaps)
    }

    /// Those that lie in the content that remains under `roots`, or follow straight on from it.
    pub fn missing_from(&self, roots: &[Node]) -> Vec<Missing> {
        let matters = |gap: &&Gap| {
            let is_beside_content = gap.lead.is_none_or(|lead| !lead.is_removed()) || gap.place.has_text();
            let is_in_margin =
                || gap.place.ancestors().any(|it| matches!(it.name(), "nav" | "aside") && !it.has_text());
            is_beside_content
                && roots.iter().any(|root| root.contains(gap.place) || gap.place.contains(*root))
                && !is_in_margin()
        };
        let (mut counted, mut places) = (Vec::new(), BTreeMap::<Kind, usize>::new());
        for gap in self.0.iter().filter(matters) {
            match gap.rows {
                Some((declared, read)) if counted.len() < 3 => counted.push(Missing::rows(declared, read)),
                _ => *places.entry(gap.kind).or_default() += 1,
            }
        }
        // Exploring has most likely marked the very table that counts its rows.
        if let Some(rows) = places.get_mut(&Kind::Rows) {
            *rows = rows.saturating_sub(counted.len());
        }
        let others = places.into_iter().filter(|(_, count)| *count > 0).map(|(kind, count)| Missing::at(kind, count));
        counted.into_iter().chain(others).collect()
    }
}

/// For a table, or the first item of a list, that declares more rows than it has.
fn lacking_rows(node: Node) -> Option<(usize, usize)> {
    let number = |name| node.attr(name).filter(|_| !node.is_removed())?.parse::<usize>().ok();
    if let Some(declared) = number("aria-rowcount") {
        let read = markdown::row_count(node);
        return (read + UNSEEN_ROWS < declared).then_some((declared, read));
    }
    let declared = number("aria-setsize")?;
    let is_item = matches!(node.role(), "listitem" | "article")
        || (node.role().is_empty() && matches!(node.name(), "li" | "article"));
    let list = node.ancestors().take(3).last().filter(|_| is_item)?;
    let read = list.subtree().filter(|it| it.has_attr("aria-posinset")).take(declared).count();
    (read < declared).then_some((declared, read))
}
