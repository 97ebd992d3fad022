//! The page's own title, without the name of the site.

use foldhash::HashSet;
use regex::Regex;

use super::site::{Site, letters};
use crate::dom::{Dom, Node};
use crate::text::{pattern, shortened, words};

const LONGEST_TITLE: usize = 300;
const MOST_HEADINGS: usize = 12;

fn separator() -> &'static Regex {
    pattern!(r"\s+(?:[-–—|·•»«/~]|::)\s+|\s*[|｜]\s*")
}

/// The first headings, and every `h1`: a large menu can hold dozens of lesser ones.
fn headings(dom: &Dom) -> impl Iterator<Item = Node<'_>> {
    let all = dom.root().descendants().filter(|node| node.heading_level().is_some_and(|level| level <= 3));
    let likely = all.enumerate().filter(|(place, node)| *place < MOST_HEADINGS || node.name() == "h1");
    likely.map(|(_, node)| node).take(2 * MOST_HEADINGS)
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
    // A book has its own name in an `h1` over each chapter's heading.
    let chapter = |whole: &str| {
        let last = separator().find_iter(whole).last()?;
        first_where(1, &|it| letters(it) == letters(&whole[last.end()..]))?;
        first_where(3, &|it| letters(it) == letters(&whole[..last.start()]) && !site.goes_by(it))
    };
    let titles = || declared.iter().flatten().map(|whole| (whole, bare(whole, declared, site)));
    // A lesser heading that repeats the words before a dash may be a section on the first half of the subject.
    let is_whole = |heading: &str, whole: &str, bare: &str| {
        letters(heading) == letters(bare)
            || (repeats(heading, whole) && (bare.contains(['|', '｜']) || !repeats(heading, bare)))
    };
    declared
        .iter()
        .flatten()
        .find_map(|whole| first_where(1, &|it| repeats(it, whole)).or_else(|| chapter(whole)))
        .or_else(|| titles().find_map(|(_, bare)| first_where(1, &|it| rewords(it, bare))))
        .or_else(|| titles().find_map(|(whole, bare)| first_where(3, &|it| is_whole(it, whole, bare))))
        .or_else(|| titles().next().map(|(_, bare)| shortened(bare, LONGEST_TITLE).into()))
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

/// `whole` without the parts that the page shows to be the site's: by naming the site so, or by declaring the same
/// title without them.
fn bare<'a>(whole: &'a str, declared: &[Option<String>], site: &Site) -> &'a str {
    let cuts: Vec<_> = separator().find_iter(whole).filter(|cut| cut.start() > 0 && cut.end() < whole.len()).collect();
    if let Some(first) = cuts.first().filter(|first| site.goes_by(&whole[..first.start()])) {
        return &whole[first.end()..];
    }
    let ends = cuts.iter().skip(1).map(|cut| cut.start()).chain([whole.len()]);
    // What follows the site's name is its motto.
    let site_cut = cuts.iter().zip(ends).find(|(cut, end)| {
        let (head, part) = (&whole[..cut.start()], &whole[cut.end()..*end]);
        site.is_mentioned(part)
            || site.goes_by(&whole[cut.end()..])
            || declared.iter().flatten().any(|other| other == head)
    });
    site_cut.map_or(whole, |(cut, _)| &whole[..cut.start()])
}

/// The heading that repeats the title.
pub fn title_heading<'a>(dom: &'a Dom, title: &str) -> Option<Node<'a>> {
    let title = letters(title);
    let repeating = headings(dom).filter(|heading| letters(&heading.text_up_to(LONGEST_TITLE)) == title);
    repeating.min_by_key(|heading| heading.heading_level())
}
