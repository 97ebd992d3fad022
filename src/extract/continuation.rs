//! The link to the page on which the content goes on.

use url::Url;

use crate::dom::{Dom, Node};
use crate::markdown::address;
use crate::phrases::Phrase;
use crate::text::pattern;

/// Whether an `<a>` leads to the next page of a catalogue, a thread or a story.
pub fn leads_on(link: Node) -> bool {
    let Some(href) = link.attr("href").filter(|href| !link.is_removed() && !href.starts_with('#')) else {
        return false;
    };
    let is_in_pager = || {
        link.ancestors().take(4).any(|it| it.is_named(pattern!("(?i-u)pagina|pager|paging|page-?(?:links|num|nav)")))
    };
    let says_next = || {
        let label = link.text_up_to(32);
        link.attr("rel").is_some_and(|rel| rel.contains("next"))
            || link.lineage().take(2).any(|it| it.is_named(pattern!("(?i-u)next")))
            || link.attr("aria-label").into_iter().chain([&*label]).any(is_next)
            || (pattern!(r"(?i-u)page[-=/_]?[0-9]+/?(?:&|$)").is_match(href) && Phrase::More.is(&label))
            || label.parse().is_ok_and(|number| follows_current_page(link, number))
    };
    (is_paged(href) || is_in_pager()) && says_next()
}

fn is_paged(href: &str) -> bool {
    pattern!(r"(?i-u)page[-=/_]?\d|[?&](?:p|pg|paged|start|offset|after|cursor)=|[-/]\d{1,3}(?:/|\.html)?$")
        .is_match(href)
}

fn is_next(label: &str) -> bool {
    label.len() <= 32 && (matches!(label, "›" | "»" | "→" | ">") || Phrase::Next.begins(label))
}

/// In a row of page numbers, the one before it is the page that we are on.
fn follows_current_page(link: Node, number: usize) -> bool {
    let before = (link.id().saturating_sub(12)..link.id()).rev().map(|id| link.dom().node(id));
    let Some(text) = before.into_iter().find(|node| !node.is_element() && node.has_text()) else { return false };
    let digits = text.as_text().unwrap_or("").split(|it: char| !it.is_ascii_digit()).rfind(|it| !it.is_empty());
    let around = || text.ancestors().take_while(|it| !it.contains(link));
    let is_marked = |it: Node| it.has_attr("aria-current") || it.is_named(pattern!("(?i-u)current|active"));
    let is_in_row =
        link.ancestors().take(3).any(|it| it.contains(text) && !matches!(it.name(), "table" | "tbody" | "tr"));
    digits.and_then(|it| it.parse::<usize>().ok()).is_some_and(|current| current.checked_add(1) == Some(number))
        && is_in_row
        && (around().all(|it| it.name() != "a") || around().any(is_marked))
}

/// The next page, where it is only an icon or only the head names it. It must be a page of this very address.
pub fn unlabelled(dom: &Dom, url: &Url, base: &Url) -> Option<Url> {
    let is_next = |node: &Node| match node.name() {
        "link" => node.attr("rel") == Some("next"),
        "a" => !node.has_text() && leads_on(*node),
        _ => false,
    };
    let stem = pattern!(r"(?:/page)?[-/]\d{1,3}/?$|/$|\.html?$").replace(url.path(), "");
    let is_page_of_this =
        |next: &Url| next != url && is_paged(&next[url::Position::BeforePath..]) && next.path().starts_with(&*stem);
    dom.all_elements().filter(is_next).filter_map(|node| address::link(node.attr("href")?, base)).find(is_page_of_this)
}
