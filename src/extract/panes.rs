//! Gives each pane the name of the control that opens it: with all panes shown, nothing else tells them apart.

use foldhash::{HashMap, HashMapExt};

use super::reveal::{Controls, Period};
use crate::dom::{Dom, Node};
use crate::markdown::Notes;
use crate::text::pattern;

const LONGEST_LABEL: usize = 80;

pub fn label(dom: &Dom, controls: &Controls, notes: &mut Notes) {
    let mut by_position: HashMap<usize, Node> = HashMap::new();
    let mut tabs = Vec::new();
    let mut priced = Vec::new();
    for node in dom.root().descendants().filter(|node| node.is_element()) {
        if let Some(label) = node.facts().pane_label.clone().filter(|_| node.has_text()) {
            name(node, label, notes);
        }
        by_position.extend(pair_by_position(node).into_iter().flatten().map(|(pane, tab)| (pane.id(), tab)));
        let tab = controls.control_of(node).filter(|control| is_tab(*control, node));
        let tab = tab
            .or(by_position.remove(&node.id()))
            .or(controls.tab_by_place(node))
            .map(|tab| (tab, tab.text_up_to(LONGEST_LABEL)));
        let tab = tab.filter(|(_, label)| (1..=LONGEST_LABEL).contains(&label.len()) && node.has_text());
        let is_explored = || node.ancestors().take(4).any(|it| it.facts().pane_label.is_some());
        let tab = tab.filter(|_| !is_explored());
        if let Some(period) = controls.period_of(node).filter(|_| has_price(node) && !is_explored()) {
            priced.push((node, period, tab.is_some()));
        }
        if let Some((tab, label)) = tab {
            tabs.push(tab);
            // A hidden pane does not say how it would be laid out.
            node.set_layout(|layout| layout.block |= node.role() == "tabpanel");
            name(node, label, notes);
        }
    }
    label_periods(&priced, notes);
    tabs.into_iter().for_each(Node::remove);
}

fn name(pane: Node, label: String, notes: &mut Notes) {
    let text = pane.text_up_to(LONGEST_LABEL);
    let opens_with_heading = pane.descendants().take(8).any(|it| it.heading_level().is_some() || it.name() == "button");
    if !(opens_with_heading && text.starts_with(&label)) {
        notes.label(pane, label);
    }
}

/// Labels the outermost element of each period. One that holds both periods only records the switch's state.
fn label_periods(priced: &[(Node, Period, bool)], notes: &mut Notes) {
    if priced.iter().all(|(_, period, _)| *period == priced[0].1) {
        return;
    }
    let mut labelled_until = 0;
    for (index, &(node, period, has_tab)) in priced.iter().enumerate() {
        let mut inside = priced[index + 1..].iter().take_while(|(inner, ..)| node.contains(*inner));
        if node.id() >= labelled_until && inside.all(|(_, inner, _)| *inner == period) {
            labelled_until = node.end();
            if !has_tab {
                name(node, if period == Period::Monthly { "Monthly" } else { "Yearly" }.to_owned(), notes);
            }
        }
    }
}

/// Pairs the tabs of a strip with as many panes that follow it, where no ids connect them.
fn pair_by_position<'a>(strip: Node<'a>) -> Option<Vec<(Node<'a>, Node<'a>)>> {
    let names = pattern!(r"(?i-u)\b(?:tabbed-labels|nav-tabs|tabs?[-_]*(?:nav|list|titles|buttons|headers?)|tabs)\b");
    if strip.role() != "tablist" && !(strip.layout().block && strip.is_named(names)) {
        return None;
    }
    let tabs: Vec<Node> = strip.child_elements().take(32).filter(|tab| tab.has_text()).collect();
    let is_pane = |node: &Node| {
        let names = pattern!(r"(?i-u)tab(?:s|bed)?[-_]*(?:pane|content|item|block)");
        !node.is_removed() && (node.role() == "tabpanel" || node.is_named(names))
    };
    let leads_away = |tab: &Node| tab.find("a").and_then(|it| it.attr("href")).is_some_and(|it| it.contains('/'));
    if tabs.len() < 2 || tabs.iter().any(leads_away) {
        return None;
    }
    strip.lineage().take(3).find_map(|outer| {
        let later = || outer.following().take(80).filter(|it| it.is_element());
        let wrapped: Vec<Node> = later().next()?.child_elements().take(80).filter(is_pane).collect();
        let panes = [wrapped, later().filter(is_pane).collect()].into_iter().find(|it| it.len() == tabs.len())?;
        Some(panes.into_iter().zip(tabs.iter().copied()).collect())
    })
}

fn is_tab(control: Node, pane: Node) -> bool {
    control.role() == "tab"
        || pane.role() == "tabpanel"
        || pane.is_named(pattern!(r"(?i-u)\btabs?[-_]*(?:pane|content)"))
        || control.attributes().any(|(name, value)| name.ends_with("-tab") || matches!(value, "tab" | "pill"))
}

fn has_price(node: Node) -> bool {
    let text = node.text_up_to(400);
    let is_priced = || node.lineage().take(3).any(|it| it.is_named(pattern!("(?i-u)pric|amount|plan|cost")));
    text.contains(|it: char| it.is_ascii_digit()) && (pattern!(r"\p{Sc}|\b[A-Z]{3}\b").is_match(&text) || is_priced())
}
