//! The names that a site goes by.

use std::cell::OnceCell;

use url::Url;

use crate::dom::{Dom, Node};
use crate::text::{pattern, words};

const MOST_ALIASES: usize = 64;
const MOST_WORDS_IN_A_NAME: usize = 6;

pub struct Site<'a> {
    dom: &'a Dom,
    base: &'a Url,
    declared: Option<String>,
    /// Names from other metadata, such as the publisher's.
    related: Vec<String>,
    /// Finding these takes a pass over the page, which most titles do not need.
    shown: OnceCell<Vec<String>>,
}

impl<'a> Site<'a> {
    pub fn new(dom: &'a Dom, base: &'a Url, declared: Option<&str>, related: impl Iterator<Item = String>) -> Self {
        let related = related.take(MOST_ALIASES).map(|name| alias(&name)).collect();
        Self { dom, base, declared: declared.map(letters), related, shown: OnceCell::new() }
    }

    fn host(&self) -> &str {
        self.base.domain().unwrap_or("").trim_start_matches("www.")
    }

    /// Whether `text` is the declared name or the host.
    pub fn is_named(&self, text: &str) -> bool {
        let text = letters(text);
        self.declared.as_ref() == Some(&text) || letters(self.host()) == text
    }

    /// Also by a part of its host, its publisher, its logo or its copyright line.
    pub fn goes_by(&self, text: &str) -> bool {
        let name = letters(text);
        let is_alias = |aliases: &[String]| aliases.contains(&name) || aliases.contains(&alias(text));
        !alias(text).is_empty()
            && (self.is_named(text)
                || self.labels().any(|label| label == name)
                || is_alias(&self.related)
                || is_alias(self.shown.get_or_init(|| self.shown_names())))
    }

    /// Also with a few words before or after the name, as in "Harbour Post Online".
    pub fn is_mentioned(&self, text: &str) -> bool {
        let words: Vec<String> = words(text).map(letters).collect();
        let is_section =
            |label: &String| pattern!("^(?:news|blog|docs|shop|help|forum|wiki|com?|org)$").is_match(label);
        let names: Vec<String> = self.labels().filter(|it| !is_section(it)).chain(self.declared.clone()).collect();
        let has_name =
            |cut: usize| names.contains(&words[..cut].concat()) || names.contains(&words[cut - 1..].concat());
        (words.len() <= MOST_WORDS_IN_A_NAME && (1..=words.len()).any(has_name)) || self.goes_by(text)
    }

    fn labels(&self) -> impl Iterator<Item = String> {
        self.host().rsplit('.').skip(1).map(letters).filter(|label| label.len() > 2)
    }

    fn shown_names(&self) -> Vec<String> {
        let home = self.base.origin().ascii_serialization();
        let is_logo = |node: Node| {
            let leads_home = |href: &str| href == "/" || href.trim_end_matches('/') == home;
            (node.name() == "a" && node.attr("href").is_some_and(leads_home))
                || node.is_named(pattern!(r"(?i-u)logo\b|navbar-brand|site-?(?:title|name)"))
        };
        let copyright = pattern!(r"(?i)(?:©|\(c\)|copyright)(?:[\s\d©,.–-]|\(c\)|\bby\b)*(.*)");
        let mut names = Vec::new();
        for node in self.dom.root().descendants() {
            if names.len() >= MOST_ALIASES {
                break;
            }
            if node.as_text().is_some_and(|text| text.len() < 200 && copyright.is_match(text)) {
                let line = node.parent().map(|parent| parent.text_up_to(200)).unwrap_or_default();
                names.extend(copyright.captures(&line).map(|found| alias(&found[1])));
            } else if node.is_element() && is_logo(node) {
                let labels =
                    node.subtree().take(6).flat_map(|it| ["alt", "aria-label", "title"].map(|name| it.attr(name)));
                let found = labels.flatten().map(alias).chain([alias(&node.text_up_to(80))]);
                names.extend(found.filter(|name| !name.is_empty()));
            }
        }
        names
    }
}

/// Letters and digits alone, so that quotes and dashes of different kinds compare equal.
pub fn letters(text: &str) -> String {
    words(text).flat_map(str::chars).flat_map(char::to_lowercase).collect()
}

/// The letters of a name, without the words that a logo's label or a legal notice adds.
fn alias(label: &str) -> String {
    let end = pattern!(r"(?i)[.,] |[|·]| [-–—] |\b(?:all rights|logo|home(?:page)?|ltd|inc|llc|gmbh)\b");
    letters(end.split(label).next().unwrap_or(label))
}
