//! Not-found, crash and maintenance screens that were served as if they were pages.

use super::VisiblePage;
use crate::dom::Node;
use crate::phrases::Phrase;
use crate::text::{pattern, words};

/// On a page of this many words of its own, any line may be the notice. On a longer one the heading must be, and on
/// the longest it must say next to nothing else.
const MOST_WORDS_FOR_A_LINE: usize = 32;
const MOST_WORDS_FOR_A_HEADING: usize = 70;
const MOST_WORDS: usize = 160;
const MAX_LINKS: usize = 1_000;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Screen {
    NotFound,
    Error,
}

/// `text` is what the page says outside its menus, forms and sidebars.
pub fn find(page: &VisiblePage, text: &str) -> Option<Screen> {
    let root = page.dom.root();
    // Such screens often suggest other pages.
    let links = root.descendants().filter(|it| it.name() == "a").take(MAX_LINKS).map(|it| it.text_up_to(200));
    let size = words(text).count();
    let size = size - links.filter(|label| text.contains(label)).map(|it| words(&it).count()).sum::<usize>().min(size);
    // A page that explains such errors shows code or a table, or is dated like any article.
    let explains = || {
        let is_dated = page.metadata.published.is_some() && page.metadata.declares(&["article", "posting", "question"]);
        is_dated || (size > MOST_WORDS_FOR_A_LINE && root.descendants().any(|it| matches!(it.name(), "pre" | "code")))
    };
    if size > MOST_WORDS || explains() {
        return None;
    }
    let is_own = |it: &String| !it.is_empty() && text.contains(it);
    let headings = root.descendants().filter(|it| it.heading_level().is_some()).map(|it: Node| it.text_up_to(200));
    let headings: Vec<String> = headings.filter(is_own).take(2).collect();
    let title = (headings.is_empty() || size <= MOST_WORDS_FOR_A_HEADING).then_some(&page.metadata.title);
    let titles = || headings.iter().take(if size <= MOST_WORDS_FOR_A_HEADING { 2 } else { 1 }).chain(title);
    let most_else = if size <= MOST_WORDS_FOR_A_HEADING { 30 } else { 12 };
    // A search that found nothing has answered.
    let is_search = page.base.query_pairs().any(|(name, _)| matches!(&*name, "q" | "s" | "query" | "search"));
    let kinds = [(Screen::NotFound, Phrase::NotFound, "404 410"), (Screen::Error, Phrase::Error, "500 502 503 504")];
    let status = pattern!(r"(?i-u)^(?:(?:error|http|oops)[ :!-]*)?([45][0-9][0-9])[ .:!-]*(?:error[ .!]*)?$");
    let is_shown = |(screen, phrase, codes): &(Screen, Phrase, &str)| {
        let is_code = |title: &str| status.captures(title).is_some_and(|it| codes.contains(&it[1]));
        let is_notice = |title: &String| {
            is_code(title) || (phrase.rest_of(title).is_some_and(|rest| rest <= most_else) && phrase.is_said_in(title))
        };
        let is_in_line = || {
            size <= MOST_WORDS_FOR_A_LINE && text.lines().any(|line| is_code(line.trim()) || phrase.is_said_in(line))
        };
        !(is_search && *screen == Screen::NotFound)
            && (titles().any(is_notice) || (is_in_line() && root.find("table").is_none()))
    };
    kinds.iter().find(|kind| is_shown(kind)).map(|(screen, ..)| *screen)
}
