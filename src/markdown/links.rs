//! Links, in each of the styles that a caller can ask for.

use url::Url;

use super::style::{Links, References};
use super::{Writer, address, escape};
use crate::dom::Node;
use crate::text::pattern;

impl Writer<'_> {
    /// `None` leaves the label as plain text.
    pub(super) fn link_markup(&mut self, id: usize, label: &str) -> Option<String> {
        if self.style.links == Links::None {
            return Some(if label.starts_with("![") { label.to_owned() } else { String::new() });
        }
        let href = self.dom.node(id).attr("href").filter(|href| self.repeats.admit(id, href))?;
        let url = address::link(href, self.base)?;
        let shows_target = label.starts_with("![") && label.ends_with(&format!("]({url})"));
        if shows_target { None } else { self.link_to(&url, label) }
    }

    pub(super) fn link_to(&mut self, url: &Url, label: &str) -> Option<String> {
        let target = escape::destination(url.as_str());
        match (self.style.links, self.style.references) {
            (Links::None | Links::Label, _) => None,
            (Links::Whole, None) => Some(format!("[{label}]({target})")),
            (Links::Numbered, _) => {
                let host = url.host_str().filter(|host| Some(*host) != self.base.host_str());
                let number = self.number(target.clone(), label, target);
                Some(format!("【{number}†{label}{}】", host.map(|host| format!("†{host}")).unwrap_or_default()))
            }
            (Links::Whole, Some(References::Full)) => {
                Some(format!("[{label}][{}]", self.number(target.clone(), label, target)))
            }
            (Links::Whole, Some(style)) => {
                // A label can name only one target.
                let is_nameable = !label.contains(['[', ']']);
                let number = is_nameable.then(|| self.number(label.to_lowercase(), label, target.clone()));
                Some(match style {
                    _ if number.is_none_or(|number| self.links[number - 1].1 != target) => {
                        format!("[{label}]({target})")
                    }
                    References::Collapsed => format!("[{label}][]"),
                    _ => format!("[{label}]"),
                })
            }
        }
    }

    fn number(&mut self, key: String, label: &str, target: String) -> usize {
        *self.link_numbers.entry(key).or_insert_with(|| {
            self.links.push((label.to_owned(), target));
            self.links.len()
        })
    }

    pub(super) fn link_definitions(&mut self) {
        let (Links::Whole, Some(style)) = (self.style.links, self.style.references) else { return };
        let definitions = self.links.iter().enumerate().map(|(index, (label, target))| match style {
            References::Full => format!("[{}]: {target}", index + 1),
            _ => format!("[{label}]: {target}"),
        });
        self.output.block(&definitions.collect::<Vec<_>>().join("\n"));
    }
}

/// In a link around several blocks, the one that names it: a Markdown link cannot span paragraphs.
pub fn card_label(link: Node) -> Option<Node> {
    let inside = || link.descendants().skip(1).take(400);
    inside().find(|node| node.layout().block)?;
    let is_named = |node: &Node| node.is_named(pattern!("(?i-u)title|name|heading"));
    let heading = inside().filter(|node| node.has_text()).find(|node| node.heading_level().is_some());
    let texts = || inside().filter(|node| !node.is_element() && node.has_text());
    let named = || texts().find_map(|text| text.ancestors().take_while(|it| *it != link).take(2).find(is_named));
    let first_line = || {
        let text = texts().find(|text| text.text_up_to(24).len() > 12).or_else(|| texts().next())?;
        text.ancestors().take_while(|it| *it != link).find(|it| it.layout().block).or(Some(text))
    };
    heading.or_else(named).or_else(first_line)
}
