//! What the writer must know that an element alone does not say: footnote numbers and the names of panes.

use foldhash::{HashMap, HashMapExt};
use percent_encoding::percent_decode_str;

use crate::dom::{Dom, Node};
use crate::text::pattern;

#[derive(Default)]
pub struct Notes {
    /// Where the content goes on, if no link in it says so.
    pub next_page: Option<url::Url>,
    labels: HashMap<usize, String>,
    /// From a marker in the text to its note, both by id.
    markers: HashMap<usize, usize>,
    names: HashMap<usize, String>,
}

impl Notes {
    pub fn label(&mut self, pane: Node, label: String) {
        self.labels.insert(pane.id(), label);
    }

    pub fn label_of(&self, pane: Node) -> Option<&str> {
        self.labels.get(&pane.id()).map(String::as_str)
    }

    /// The note that a marker points to.
    pub fn note_of<'a>(&self, marker: Node<'a>) -> Option<Node<'a>> {
        self.markers.get(&marker.id()).map(|note| marker.dom().node(*note))
    }

    /// The name of a footnote, if `note` is one.
    pub fn name_of(&self, note: Node) -> Option<&str> {
        self.names.get(&note.id()).map(String::as_str)
    }

    /// Pairs markers with their notes, and removes the links that lead back.
    pub fn find_footnotes(&mut self, dom: &Dom) {
        let markers: Vec<_> = dom.root().descendants().filter_map(|node| Some((node, marker_target(node)?))).collect();
        if markers.is_empty() {
            return;
        }
        let anchors = dom.root().descendants().flat_map(|node| {
            let name = node.attr("name").filter(|_| node.name() == "a");
            node.attr("id").into_iter().chain(name).map(move |id| (id, node))
        });
        let by_id: HashMap<&str, Node> = anchors.collect();
        let mut uses: HashMap<String, usize> = HashMap::new();
        for (link, target) in markers {
            let target = by_id.get(target).or_else(|| by_id.get(&*percent_decode_str(target).decode_utf8_lossy()));
            let note = target.and_then(|target| note_around(*target));
            let Some(note) = note.filter(|note| note.id() > link.id() && !link.is_removed()) else { continue };
            let name: String = link.text_up_to(24).chars().filter(|it| it.is_alphanumeric()).collect();
            if name.is_empty() || name.len() > 12 {
                continue;
            }
            let marker = link.parent().filter(|it| it.name() == "sup" && it.text_up_to(24) == link.text_up_to(24));
            self.markers.insert(marker.unwrap_or(link).id(), note.id());
            self.names.entry(note.id()).or_insert_with(|| {
                target.filter(|label| label.name() == "dt").into_iter().for_each(|label| label.remove());
                note.descendants()
                    .filter(|node| leads_back(*node, node.id() <= note.id() + 3, &name, &by_id))
                    .for_each(Node::remove);
                let count = uses.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
                if *count == 1 { name } else { format!("{name}-{count}") }
            });
        }
    }
}

fn marker_target<'a>(node: Node<'a>) -> Option<&'a str> {
    let target = node.attr("href").filter(|_| node.name() == "a")?.split_once('#')?.1;
    let is_raised =
        node.parent().is_some_and(|it| it.name() == "sup") || node.child_elements().any(|it| it.name() == "sup");
    let says_so = node.role() == "doc-noteref" || node.is_named(pattern!("(?i-u)footnote[-_]?(?:ref|anchor)|fnref"));
    let is_bracketed = || pattern!(r"^\[[0-9]{1,3}\]$").is_match(&node.text_up_to(8));
    (is_raised || says_so || node.has_attr("data-footnote-ref") || is_bracketed()).then_some(target)
}

/// The block that holds the note, when the id is on an anchor at its start.
fn note_around(target: Node) -> Option<Node> {
    let note = target.lineage().take(3).find(|node| node.layout().block)?;
    let note = if note.name() == "dt" { note.following().take(3).find(|it| it.name() == "dd")? } else { note };
    let is_small = note.end() - note.id() < 400 && note.descendants().all(|node| node.heading_level().is_none());
    let is_at_start = || {
        !note.contains(target)
            || note
                .descendants()
                .take_while(|node| *node != target)
                .all(|node| node.as_text().is_none_or(|it| it.trim().is_empty()))
    };
    (matches!(note.name(), "li" | "p" | "div" | "aside" | "dd" | "table") && is_small && is_at_start()).then_some(note)
}

fn leads_back(node: Node, opens_note: bool, name: &str, by_id: &HashMap<&str, Node>) -> bool {
    let target = node.attr("href").and_then(|href| by_id.get(href.split_once('#')?.1));
    let label = || node.text_up_to(24).replace(|it: char| !it.is_alphanumeric(), "");
    node.role() == "doc-backlink"
        || node.is_named(pattern!("(?i-u)backlink|backref|fn-back|footnote-back|reversefootnote"))
        || ((node.has_class("label") || (node.name() == "sup" && opens_note)) && label() == name)
        || (target.is_some_and(|target| target.id() < node.id()) && (label().is_empty() || label() == name))
}
