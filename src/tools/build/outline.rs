//! A rendered page as the little HTML that a model needs to rebuild it, and the links and pictures that it shows. Pure.

use std::fmt::Write;

use quick_xml::escape::{minimal_escape, partial_escape};

use crate::dom::{Dom, Node, State};
use crate::extract::{self, ExtractError};
use crate::text::{one_line, shortened};

const KEPT_ATTRIBUTES: [&str; 9] = ["alt", "role", "type", "placeholder", "colspan", "rowspan", "lang", "dir", "title"];
const KEPT_STYLES: [&str; 3] = ["color:", "background-color:", "font-size:"];

#[derive(Default)]
pub struct Outline {
    pub html: String,
    /// Each once, in page order.
    pub pictures: Vec<String>,
    pub links: Vec<String>,
}

impl Outline {
    pub fn of(snapshot: &str) -> Result<Self, ExtractError> {
        let dom = Dom::from_snapshot(snapshot)?;
        extract::remove_hidden(&dom)?;
        let addresses = |address: fn(Node<'_>) -> Option<&str>| {
            let mut seen = std::collections::HashSet::new();
            let all = dom.root().descendants().filter(|node| !is_hidden(*node)).filter_map(address);
            all.filter(|url| seen.insert(*url)).map(str::to_owned).collect()
        };
        let mut outline = Self { html: String::new(), pictures: addresses(picture_url), links: addresses(link_url) };
        outline.write(dom.root());
        Ok(outline)
    }

    fn write(&mut self, node: Node) {
        if let Some(text) = node.as_text() {
            let keeps_lines = node.parent().is_some_and(|parent| parent.layout().keeps_lines);
            let text = if keeps_lines { text.into() } else { crate::text::pattern!(r"\s+").replace_all(text, " ") };
            return self.html +=
                &minimal_escape(if self.html.ends_with(' ') { text.trim_start_matches(' ') } else { &text });
        }
        let (name, attributes) = (node.name(), attributes(node));
        // Page builders nest these by the dozen around one child.
        let shown_children = || node.children().filter(|child| child.is_element() || child.has_text()).count();
        let is_wrapper = attributes.is_empty()
            && (name == "span"
                || (matches!(name, "div" | "section")
                    && shown_children() <= 1
                    && node.child_elements().next().is_some()));
        if is_wrapper || node.parent().is_none() || matches!(name, "picture" | "source" | "slot") {
            return node.children().for_each(|child| self.write(child));
        }
        let start = self.html.len();
        write!(self.html, "<{name}{attributes}>").ok();
        let inside = self.html.len();
        if name != "svg" {
            node.children().for_each(|child| self.write(child));
        }
        let is_void = matches!(name, "img" | "input" | "br" | "hr");
        let is_empty = self.html[inside..].trim().is_empty() && node.facts().picture.is_none();
        if is_empty && (matches!(name, "div" | "span" | "section" | "p" | "i") || is_hidden(node)) {
            self.html.truncate(start);
        } else if !is_void {
            write!(self.html, "</{name}>").ok();
        }
    }
}

fn is_hidden(node: Node) -> bool {
    node.has_state(State::Hidden)
}

fn picture_url(node: Node<'_>) -> Option<&str> {
    node.facts().picture.as_ref().map(|picture| picture.url.as_str())
}

fn link_url(node: Node<'_>) -> Option<&str> {
    node.facts().link.as_deref()
}

fn attributes(node: Node) -> String {
    let mut styles: Vec<String> = node
        .own_style()
        .split(';')
        .filter(|it| KEPT_STYLES.iter().any(|kept| it.starts_with(kept)))
        .map(|it| it.replace(", ", ","))
        .collect();
    let is_row = ["display:flex", "display:grid"]
        .into_iter()
        .find(|display| node.own_style().contains(display) && node.child_elements().nth(1).is_some());
    styles.extend(is_row.map(str::to_owned));
    styles.extend(picture_url(node).filter(|_| node.name() != "img").map(|url| format!("background-image:url({url})")));
    let image = node.facts().picture.as_ref().filter(|_| node.name() == "img");
    let own = node.attributes().filter(|(name, _)| KEPT_ATTRIBUTES.contains(name) || name.starts_with("aria-"));
    let own = own.map(|(name, value)| (name, Some(shortened(&one_line(value), 200).into_owned())));
    let live = [
        ("href", node.facts().link.clone()),
        ("src", image.map(|image| image.url.clone())),
        ("width", image.map(|image| image.width.to_string())),
        ("height", image.map(|image| image.height.to_string())),
    ];
    let all = live.into_iter().chain(own).chain([("style", (!styles.is_empty()).then(|| styles.join(";")))]);
    all.filter_map(|(name, value)| Some(format!(" {name}=\"{}\"", partial_escape(value?).replace('"', "&quot;"))))
        .collect()
}
