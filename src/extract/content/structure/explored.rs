//! What exploring opened or collected. The model has learnt from saved pages, where such parts are closed or absent.

use super::chooser::{Chooser, is_button, is_margin};
use crate::dom::Node;
use crate::extract::content::segments::Within;

impl Chooser<'_> {
    pub(super) fn explored(&mut self) {
        let dom = self.page.dom;
        if !dom.is_rendered() {
            return;
        }
        let blocks = &self.segments.blocks;
        let kept = self.kept_words();
        let mut done_until = 0;
        for part in dom.root().descendants().filter(|it| it.facts().explored || it.facts().pane_label.is_some()) {
            let own = self.blocks_in(part);
            if part.id() < done_until || own.is_empty() {
                continue;
            }
            let before = (0..own.start).rfind(|index| blocks[*index].words > 0 && !is_button(&blocks[*index]));
            let follows_content = before.is_some_and(|it| self.choices[it].kept || self.segments.title == Some(it));
            let is_central = blocks[own.start].is_within(Within::Main) || kept.over(&(own.end..usize::MAX)) > 0.0;
            if kept.over(&own) == 0.0 && !(follows_content && is_central && !self.is_furniture(own.start)) {
                continue;
            }
            done_until = part.end();
            let opens = |it: Node| it.attr("aria-expanded").is_some() || it.name() == "summary";
            let belongs = |index: &usize| {
                let block = &blocks[*index];
                let is_head = || *index == own.start || dom.node(block.nodes.start).lineage().take(6).any(opens);
                block.words > 0 && !is_margin(block) && (!is_button(block) || is_head())
            };
            let additions: Vec<usize> = own.clone().filter(belongs).collect();
            self.keep_all(additions, "found by exploring");
        }
    }
}
