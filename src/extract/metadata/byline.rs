//! The author and the date, where only the visible page gives them.

use super::clean;
use crate::dom::Node;
use crate::text::{pattern, words};

/// A byline stands within this many texts after the title, or a few before it.
const TEXTS_AFTER: usize = 24;
const TEXTS_BEFORE: usize = 4;
const LONGEST_LINE: usize = 100;
const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/// The texts that are near enough to the title, and short enough, to be its byline.
fn lines_near(title: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let dom = title.dom();
    let is_text = |node: &Node| !node.is_removed() && node.as_text().is_some_and(|text| !text.trim().is_empty());
    let after = (title.end()..dom.node_count()).map(|id| dom.node(id)).filter(is_text).take(TEXTS_AFTER);
    let before = (0..title.id()).rev().map(|id| dom.node(id)).filter(is_text).take(TEXTS_BEFORE);
    let length = |node: &Node| node.as_text().map_or(0, |text| text.trim().len());
    let mut passed = 0;
    let before_the_body = after.take_while(move |node| {
        passed += length(node);
        passed < 8 * LONGEST_LINE
    });
    before_the_body.chain(before).filter(move |node| length(node) <= LONGEST_LINE)
}

pub fn author(root: Node, title: Option<Node>) -> Option<String> {
    let is_marked = |node: &Node| {
        node.attributes().any(|(name, value)| match name {
            "rel" | "itemprop" => value == "author",
            "class" => pattern!(r"(?i-u)(?:author|byline|username)(?:[-_]*(?:name|link))?(?:\s|$)").is_match(value),
            _ => false,
        })
    };
    let is_aside = |node: Node| node.is_named(pattern!("(?i-u)comment-|review-|related"));
    let marked = |node: Node| {
        let texts = node.descendants().take(40).filter_map(Node::as_text);
        texts.filter_map(name_in).next().filter(|_| !node.lineage().take(4).any(is_aside))
    };
    let signed = |line: Node| {
        let rest = pattern!(r"^\s*(?i:(?:written |posted )?by)\b:?").splitn(line.as_text()?, 2).nth(1)?;
        let after = || {
            line.parent()?
                .parent()?
                .descendants()
                .skip_while(|it| *it != line)
                .skip(1)
                .take(8)
                .find_map(|it| name_in(it.as_text()?))
        };
        let name = if rest.trim().is_empty() { after() } else { name_in(rest) };
        name.filter(|name| name.starts_with(char::is_uppercase))
    };
    let near = |line: Node| signed(line).or_else(|| line.ancestors().take(3).find(is_marked).and_then(marked));
    let rest = || {
        root.descendants().filter(|it| it.id() >= title.map_or(0, Node::id)).filter(is_marked).take(5).find_map(marked)
    };
    title.and_then(|title| lines_near(title).find_map(near)).or_else(rest)
}

/// The name in a piece of a byline, unless the piece is a label, a date or a sentence.
fn name_in(text: &str) -> Option<String> {
    let label = pattern!(r"^(?i)(?:(?:\w+ )?by|authors?|about the author|von|par|por)\b:?\s*");
    let text = label.replace(text.trim(), "");
    let name = pattern!(r"\s(?:on|in)\s|[|•·»]").split(&text).next()?.trim().trim_end_matches(',');
    let is_name = (1..=6).contains(&words(name).count()) && name.chars().filter(|it| it.is_alphabetic()).count() > 1;
    let is_label = pattern!(r"(?i)^(?:posted|published|updated|written|via)\b|:$|\bago$").is_match(name);
    (is_name && !is_label && date_in(name).is_none()).then(|| clean(name)).flatten()
}

pub fn date(root: Node, title: Option<Node>) -> Option<String> {
    let stated = |node: Node| node.attr("datetime").or(node.attr("content")).and_then(standard_date);
    let is_declared = |node: &Node| node.attr("itemprop") == Some("datePublished") || node.has_attr("pubdate");
    let near = |line: Node| {
        let time = line.ancestors().take(2).find(|it| it.name() == "time");
        time.and_then(stated).or_else(|| date_in(line.as_text()?))
    };
    let of_article =
        |node: &Node| node.name() == "time" && node.ancestors().any(|it| matches!(it.name(), "article" | "main"));
    root.descendants()
        .filter(is_declared)
        .find_map(stated)
        .or_else(|| lines_near(title?).find_map(near))
        .or_else(|| root.descendants().filter(of_article).take(5).find_map(stated))
}

/// ISO 8601 as it is; a date in another form as `YYYY-MM-DD`.
pub fn standard_date(text: &str) -> Option<String> {
    if pattern!(r"(?-u)^[12]\d{3}-\d\d-\d\d(?:T|$)").is_match(text) { clean(text) } else { date_in(text) }
}

/// Dates with the day and month both in digits before the year are left alone: their order depends on the country.
fn date_in(text: &str) -> Option<String> {
    let forms = [
        pattern!(r"(?<year>(?:19|20)[0-9]{2}) ?[-/.年년] ?(?<month>[0-9]{1,2}) ?[-/.月월] ?(?<day>[0-9]{1,2})"),
        pattern!(r"(?-u)\b(?<month>[A-Za-z]{3,9})\.? (?<day>\d{1,2})(?:st|nd|rd|th)?,? (?<year>(?:19|20)\d\d)\b"),
        pattern!(r"(?-u)\b(?<day>\d{1,2})(?:st|nd|rd|th|\.)? (?<month>[A-Za-z]{3,9})[.,]? (?<year>(?:19|20)\d\d)\b"),
    ];
    forms.iter().filter_map(|form| form.captures(text)).find_map(|found| {
        let (year, month) = (found["year"].parse().ok()?, found["month"].to_ascii_lowercase());
        let named = || (1..).zip(MONTHS).find(|(_, name)| month.starts_with(name)).map(|(number, _)| number);
        let date = jiff::civil::Date::new(year, month.parse().ok().or_else(named)?, found["day"].parse().ok()?);
        Some(date.ok()?.to_string())
    })
}
