//! Keeps the link to the next page of a catalogue or a thread.

use super::chooser::Chooser;
use crate::dom::Node;
use crate::extract::continuation::leads_on;

const LARGEST_PAGER: usize = 30;

impl Chooser<'_> {
    pub(super) fn next_page(&mut self) {
        let blocks = &self.segments.blocks;
        let first_kept = self.choices.iter().position(|choice| choice.kept).unwrap_or(0);
        let nodes = |index: &usize| blocks[*index].nodes.clone().map(|id| self.page.dom.node(id));
        let link_around = |node: Node<'_>| node.lineage().take(4).find(|it| it.name() == "a").is_some_and(leads_on);
        let is_pager = |index: &usize| {
            let block = &blocks[*index];
            block.links > 0
                && block.words < LARGEST_PAGER
                && nodes(index).filter(|it| !it.is_element()).any(link_around)
        };
        if let Some(pager) = (first_kept..blocks.len()).rfind(is_pager) {
            self.set(pager, true, "link to the next page");
        }
    }
}
