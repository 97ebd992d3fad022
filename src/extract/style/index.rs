//! The selectors of a page's rules, arranged so that an element meets only those that could match it.

use std::borrow::Cow;

use foldhash::HashMap;

use super::sheet::Rule;
use crate::dom::{Dom, Node, Selector, SelectorKey, SelectorList};
use crate::text::pattern;

pub struct Indexed {
    pub selector: Selector,
    pub rule: usize,
    pub subject: Subject,
}

/// What a rule says about the element that its selector matches.
#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    Element,
    PseudoElement,
    WhenSwitched,
}

/// The classes and ids that a page uses. Most of a site's rules are for other pages, and need not be parsed.
struct Names<'a>(foldhash::HashSet<&'a str>);

impl<'a> Names<'a> {
    fn of(dom: &'a Dom) -> Self {
        Self(dom.all_elements().flat_map(|node| node.classes().chain(node.attr("id"))).collect())
    }

    /// May give a false yes: a list with escapes, strings or brackets always passes.
    fn could_match(&self, list: &str) -> bool {
        let is_used = |rest: &str| {
            let end = rest.find(|it: char| it.is_ascii() && !it.is_ascii_alphanumeric() && it != '-' && it != '_');
            self.0.contains(&rest[..end.unwrap_or(rest.len())])
        };
        list.contains(['\\', '(', '[', '/']) || list.split(',').any(|it| it.split(['.', '#']).skip(1).all(is_used))
    }
}

pub fn selectors(rules: &[(u32, Rule)], dom: &Dom) -> Vec<Indexed> {
    if rules.is_empty() {
        return Vec::new();
    }
    let names = Names::of(dom);
    let mut indexed = Vec::new();
    for (index, (_, rule)) in rules.iter().enumerate().filter(|(_, (_, rule))| names.could_match(&rule.selectors)) {
        let mut add = |source: &str, subject| {
            let selectors = SelectorList::parse(source).map(SelectorList::into_selectors).unwrap_or_default();
            indexed.extend(selectors.into_iter().map(|selector| Indexed { selector, rule: index, subject }));
        };
        add(&rule.selectors, Subject::Element);
        if let Cow::Owned(switched) = pattern!(":checked|:target").replace_all(&rule.selectors, ":not(:disabled)") {
            add(&switched, Subject::WhenSwitched);
        }
        // A positioned `::before` or `::after` is the usual way to paint a backdrop.
        if rule.declarations.iter().any(|it| it.property.starts_with("background"))
            && let Cow::Owned(owners) = pattern!("::?(?:before|after)").replace_all(&rule.selectors, "")
        {
            add(&owners, Subject::PseudoElement);
        }
    }
    indexed
}

/// The selectors of one document or shadow root, by what an element needs in order to match them.
#[derive(Default)]
pub struct Index<'a> {
    ids: HashMap<&'a str, Vec<&'a Indexed>>,
    classes: HashMap<&'a str, Vec<&'a Indexed>>,
    tags: HashMap<&'a str, Vec<&'a Indexed>>,
    attributes: HashMap<&'a str, Vec<&'a Indexed>>,
    others: Vec<&'a Indexed>,
}

impl<'a> Index<'a> {
    pub fn add(&mut self, indexed: &'a Indexed) {
        match indexed.selector.key() {
            SelectorKey::Id(id) => self.ids.entry(id).or_default(),
            SelectorKey::Class(class) => self.classes.entry(class).or_default(),
            SelectorKey::Tag(tag) => self.tags.entry(tag).or_default(),
            SelectorKey::Attribute(name) => self.attributes.entry(name).or_default(),
            SelectorKey::Any => &mut self.others,
        }
        .push(indexed);
    }

    pub fn candidates(&self, node: Node) -> impl Iterator<Item = &'a Indexed> {
        let by_class = node.classes().filter_map(|class| self.classes.get(class));
        let by_attribute = node.attributes().filter_map(|(name, _)| self.attributes.get(name));
        let by_id = node.attr("id").and_then(|id| self.ids.get(id));
        by_class
            .chain(by_attribute)
            .chain(by_id)
            .chain(self.tags.get(node.name()))
            .chain([&self.others])
            .flatten()
            .copied()
    }
}
