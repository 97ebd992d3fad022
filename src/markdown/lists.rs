//! Bulleted and numbered lists.

use super::Writer;
use crate::dom::Node;

/// CommonMark allows nine digits.
const LARGEST_NUMBER: u32 = 999_999_999;

impl Writer<'_> {
    pub(super) fn list(&mut self, list: Node) {
        let mut entries = Vec::new();
        collect_entries(list, &mut entries);
        let number_in = |node: Node, name| node.attr(name).and_then(|it| it.trim().parse::<u32>().ok());
        let reversed = list.has_attr("reversed");
        let first = if reversed { entries.iter().filter(|it| is_item(**it)).count() as u32 } else { 1 };
        let mut number = number_in(list, "start").unwrap_or(first);
        let is_nested = std::mem::replace(&mut self.state.in_item, true) && self.output.has_begun();
        let start = self.output.len();
        let mut last_item_end = None;
        let mut indent = String::new();
        for entry in entries {
            let follows_item = last_item_end == Some(self.output.len()) && self.paragraph.is_empty();
            // A list that stands between the items belongs to the one before it.
            let is_sublist = is_list(entry) && follows_item;
            if !is_sublist && (!is_item(entry) || self.notes.name_of(entry).is_some()) {
                self.node(entry);
                continue;
            }
            self.end_paragraph();
            let before = self.output.len();
            number = number_in(entry, "value").unwrap_or(number).min(LARGEST_NUMBER);
            // Only a list that starts at 1 may follow a line of text directly.
            if (follows_item && !is_sublist) || (is_nested && before == start && number == 1) {
                self.output.tighten();
            }
            let marker = match list.name() {
                _ if is_sublist => indent.clone(),
                "ol" => format!("{number}. "),
                _ if self.style.plain || self.output.joiner.is_some() => "- ".to_owned(),
                _ => format!("{}   ", self.style.bullet),
            };
            let width = marker.len();
            self.contained(marker, &" ".repeat(width), |writer| writer.node(entry));
            if self.output.len() > before {
                (last_item_end, indent) = (Some(self.output.len()), " ".repeat(width));
                number = match () {
                    _ if is_sublist => number,
                    _ if reversed => number.saturating_sub(1),
                    _ => number + 1,
                };
            }
        }
    }
}

fn is_list(node: Node) -> bool {
    matches!(node.name(), "ul" | "ol")
}

fn is_item(node: Node) -> bool {
    node.name() == "li" || node.role() == "listitem"
}

/// The children of a list, with the wrappers that frameworks put around its items opened.
fn collect_entries<'a>(parent: Node<'a>, entries: &mut Vec<Node<'a>>) {
    for child in parent.children() {
        if !is_item(child) && !is_list(child) && child.name() != "a" && child.child_elements().any(is_item) {
            collect_entries(child, entries);
        } else {
            entries.push(child);
        }
    }
}
