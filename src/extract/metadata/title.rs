//! The page's own title, without the name of the site.

use foldhash::HashSet;
use regex::Regex;

use crate::dom::{Dom, Node};
use crate::text::{pattern, shortened, words};

const LONGEST_TITLE: usize = 300;
const MOST_HEADINGS: usize = 12;

/// Letters and digits alone, so that quotes and dashes of different kinds compare equal.
pub fn letters(text: &str) -> String {
    words(text).flat_map(str::chars).flat_map(char::to_lowercase).collect()
}

fn separator() -> &'static Regex {
    pattern!(r"\s+(?:[-–—|·•»«/~]|::)\s+|\s*[|｜]\s*")
}

/// The first headings, and every `h1`: a large menu can hold dozens of lesser ones.
fn headings(dom: &Dom) -> impl Iterator<Item = Node<'_>> {
    let all = dom.root().descendants().filter(|node| node.heading_level().is_some_and(|level| level <= 3));
    let likely = all.enumerate().filter(|(place, node)| *place < MOST_HEADINGS || node.name() == "h1");
    likely.map(|(_, node)| node).take(2 * MOST_HEADINGS)
}

/// The names that a site goes by.
pub struct Site {
    declared: Option<String>,
    host: String,
}

impl Site {
    pub fn new(declared: Option<&str>, host: &str) -> Self {
        Self { declared: declared.map(letters), host: host.trim_start_matches("www.").to_owned() }
    }

    pub fn is_named(&self, text: &str) -> bool {
        let text = letters(text);
        self.declared.as_ref() == Some(&text) || letters(&self.host) == text
    }

    /// Looser than `is_named`, for the end of a title, where a site is expected.
    fn is_mentioned(&self, text: &str) -> bool {
        let text = letters(text);
        self.names().any(|name| text.starts_with(&name) || text.ends_with(&name))
    }

    fn names(&self) -> impl Iterator<Item = String> {
        self.host.rsplit('.').skip(1).map(letters).chain(self.declared.clone()).filter(|name| name.len() > 3)
    }
}

/// The heading that one of the declared titles repeats or rewords, else the first of them without the site's name.
pub fn choose(dom: &Dom, declared: &[Option<String>], site: &Site) -> String {
    let is_logo = |node: Node| node.find("a").is_some_and(|link| link.attr("href") == Some("/"));
    let mut candidates: Vec<(Node, String)> = headings(dom).map(|it| (it, it.text_up_to(LONGEST_TITLE))).collect();
    candidates.retain(|(node, text)| !text.is_empty() && !site.is_named(text) && !is_logo(*node));
    candidates.sort_by_key(|(node, _)| node.heading_level());
    let first_where = |deepest: usize, test: &dyn Fn(&str) -> bool| {
        let found = candidates.iter().find(|(node, text)| node.heading_level() <= Some(deepest) && test(text));
        found.map(|(_, text)| text.clone())
    };
    let repeated = |deepest| declared.iter().flatten().find_map(|whole| first_where(deepest, &|it| repeats(it, whole)));
    let reworded = || declared.iter().flatten().find_map(|whole| first_where(1, &|it| rewords(it, bare(whole, site))));
    let declared = || declared.iter().flatten().next().map(|whole| shortened(bare(whole, site), LONGEST_TITLE).into());
    repeated(1)
        .or_else(reworded)
        .or_else(|| repeated(3))
        .or_else(declared)
        .or_else(|| first_where(1, &|_| true))
        .unwrap_or_default()
}

fn repeats(heading: &str, title: &str) -> bool {
    let (is_most, heading) = (heading.len() * 2 > title.len(), letters(heading));
    let is_part = |cut: regex::Match| {
        letters(&title[..cut.start()]) == heading || (is_most && letters(&title[cut.end()..]) == heading)
    };
    letters(title) == heading || separator().find_iter(title).any(is_part)
}

/// Titles are often the heading, tuned for search engines.
fn rewords(heading: &str, title: &str) -> bool {
    let set = |text| words(text).map(str::to_lowercase).collect::<HashSet<_>>();
    let (heading, title) = (set(heading), set(title));
    let shared = heading.intersection(&title).count();
    shared >= 2 && shared * 2 >= heading.len().min(title.len()) && shared * 3 >= heading.len()
}

fn bare<'a>(whole: &'a str, site: &Site) -> &'a str {
    let opens_with_site = |head| site.is_named(head) || site.names().any(|name| name == letters(head));
    let mut title = match separator().find(whole) {
        Some(first) if opens_with_site(&whole[..first.start()]) && first.end() < whole.len() => {
            return &whole[first.end()..];
        }
        _ => whole,
    };
    while let Some(last) = separator().find_iter(title).last().filter(|last| last.start() > 0) {
        let (head, tail) = (&title[..last.start()], &title[last.end()..]);
        let is_bar = last.as_str().contains(['|', '｜']);
        let is_short = title == whole && words(tail).count() <= 4 && words(head).count() >= 3;
        if !(is_short || site.is_mentioned(tail) || (is_bar && (title == whole || words(head).count() >= 3))) {
            break;
        }
        title = head;
    }
    title
}

/// The heading that repeats the title.
pub fn title_heading<'a>(dom: &'a Dom, title: &str) -> Option<Node<'a>> {
    let title = letters(title);
    let repeating = headings(dom).filter(|heading| letters(&heading.text_up_to(LONGEST_TITLE)) == title);
    repeating.min_by_key(|heading| heading.heading_level())
}
