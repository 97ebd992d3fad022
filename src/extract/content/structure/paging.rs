//! Keeps the link to the next page of a catalogue or a thread.

use super::chooser::Chooser;
use crate::dom::Node;
use crate::text::pattern;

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

fn leads_on(link: Node) -> bool {
    let Some(href) = link.attr("href").filter(|_| !link.is_removed()) else { return false };
    let is_paged =
        pattern!(r"(?i-u)page[-=/_]?\d|[?&](?:p|pg|paged|start|offset|after|cursor)=|[-/]\d{1,3}(?:/|\.html)?$");
    let says_next = || {
        link.attr("rel").is_some_and(|rel| rel.contains("next"))
            || link.lineage().take(2).any(|it| it.is_named(pattern!("(?i-u)next")))
            || link.attr("aria-label").is_some_and(is_next)
            || is_next(&link.text_up_to(24))
    };
    let is_in_pager = || link.ancestors().take(4).any(|it| it.is_named(pattern!("(?i-u)pagination|pager|paging")));
    (is_paged.is_match(href) || is_in_pager()) && says_next()
}

fn is_next(label: &str) -> bool {
    let words = pattern!(
        r"(?i)^(?:(?:next|older|more|load more|weiter|nächste|(?:page )?suivante?|siguiente|próxima|далее|التالي)\b|次|下一|다음|[›»→>]$)"
    );
    label.len() <= 24 && words.is_match(label)
}
