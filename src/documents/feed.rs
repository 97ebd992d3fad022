//! RSS and Atom feeds: one section for each entry.

use jiff::fmt::rfc2822;
use quick_xml::escape::unescape;
use regex::Regex;

use super::html::{Blocks, escape, link};
use super::xml::{self, Element};
use super::{Body, Document, DocumentError, Result};
use crate::budget::checkpoint;
use crate::text::{one_line, pattern};

/// The elements that an entry's HTML keeps. Of the others, only the text stays.
#[rustfmt::skip]
const KEPT_TAGS: &[&str] = &[
    "p", "div", "span", "a", "b", "strong", "i", "em", "s", "del", "sup", "sub", "code", "pre", "blockquote", "ul", "ol",
    "li", "dl", "dt", "dd", "table", "tr", "th", "td", "caption", "figure", "figcaption", "h3", "h4", "h5", "h6", "br",
    "hr", "img",
];
const MAX_OPEN_TAGS: usize = 100;

/// What is never read, or a tag with its slash, its name and its attributes.
fn markup() -> &'static Regex {
    pattern!(
        r#"(?isx)
        <!--.*?(?:-->|$) | <script\b.*?(?:</script>|$) | <style\b.*?(?:</style>|$)
        | < (/?) (?:\w+:)? ([a-z][a-z0-9-]*) ((?:[\s/](?:"[^"]*"|'[^']*'|[^<>"'])*)?) >"#
    )
}

pub fn is_feed(source: &str) -> bool {
    match xml::root_name(source) {
        Some("rss") => true,
        Some("feed") => source.contains("/Atom") || source.contains("/atom") || source.contains("<entry"),
        Some("RDF") => source.contains("purl.org/rss/"),
        _ => false,
    }
}

pub fn read(source: &str) -> Result<Document> {
    let root = match xml::parse(source) {
        Ok(root) => root,
        // Hand-built feeds are often ill-formed, and their source still says everything.
        Err(DocumentError::Damaged(cause)) => {
            let warnings = vec![format!("The feed is damaged or truncated, so this is its source: {cause}.")];
            return Ok(Document { warnings, ..Document::new(Body::Verbatim(source.into())) });
        }
        Err(error) => return Err(error),
    };
    let channel = root.child("channel").unwrap_or(&root);
    let mut blocks = Blocks::default();
    blocks.push("div", &field(channel, &["description", "subtitle"]).map(content).unwrap_or_default());
    let entries = root.find_all(if root.name() == "feed" { "entry" } else { "item" });
    entries.iter().for_each(|entry| write_entry(entry, &mut blocks));
    if entries.is_empty() {
        blocks.push("p", "The feed has no entries.");
    }
    Ok(Document { title: title(channel), published: date(channel), ..Document::new(Body::Html(blocks.finish())) })
}

fn write_entry(entry: &Element, blocks: &mut Blocks) {
    let title = escape(&title(entry).unwrap_or_else(|| "Untitled".into()));
    blocks.heading(2, &address(entry).map(|url| link(&url, &title)).unwrap_or(title));

    let authors = entry.children("author").chain(entry.children("creator"));
    let names = authors.map(|author| author.child("name").unwrap_or(author).text().trim().to_owned());
    let mut byline: Vec<_> = date(entry).into_iter().chain(names).filter(|part| !part.is_empty()).collect();
    byline.dedup();
    blocks.push("p", &escape(&byline.join(", ")));

    let body = field(entry, &["encoded", "content", "description", "summary"]);
    blocks.push("div", &body.or_else(|| entry.at(&["group", "description"])).map(content).unwrap_or_default());
    let is_enclosure =
        |child: &&Element| child.name() == "enclosure" || child.attribute("rel").as_deref() == Some("enclosure");
    for enclosure in entry.elements().filter(is_enclosure) {
        if let Some(url) = enclosure.attribute("url").or_else(|| enclosure.attribute("href")) {
            blocks.push("p", &link(&url, &escape(&enclosure.attribute("type").unwrap_or("Attachment".into()))));
        }
    }
}

/// The first of these children that is filled in. Media RSS reuses the names to describe attachments.
fn field<'e, 'a>(parent: &'e Element<'a>, names: &[&'static str]) -> Option<&'e Element<'a>> {
    let mut candidates = names.iter().flat_map(|name| parent.children(name));
    candidates.find(|child| !child.qualified_name.starts_with("media:") && !child.text().trim().is_empty())
}

fn title(parent: &Element) -> Option<String> {
    let title = field(parent, &["title"])?;
    let mut text = title.text();
    if title.attribute("type").as_deref() == Some("html") {
        text = markup().replace_all(&text, "").into_owned();
    }
    Some(one_line(unescape(&text).as_deref().unwrap_or(&text)))
}

fn address(entry: &Element) -> Option<String> {
    let mut alternates =
        entry.children("link").filter(|link| link.attribute("rel").is_none_or(|rel| rel == "alternate"));
    let permalink = || field(entry, &["guid"]).filter(|guid| guid.flag("isPermaLink") != Some(false));
    alternates.find_map(|link| link.attribute("href")).map(String::from).or_else(|| {
        let link = field(entry, &["link"]).or_else(|| permalink().filter(|guid| guid.text().contains("://")))?;
        Some(link.text().trim().to_owned())
    })
}

fn date(parent: &Element) -> Option<String> {
    let text = field(parent, &["published", "pubDate", "date", "updated", "lastBuildDate"])?.text();
    let parsed = rfc2822::DateTimeParser::new().relaxed_weekday(true).parse_timestamp(text.trim());
    Some(parsed.map_or_else(|_| text.trim().to_owned(), |timestamp| timestamp.to_string()))
}

fn content(element: &Element) -> String {
    let is_plain = match element.attribute("type") {
        Some(kind) => !kind.contains("html"),
        None => matches!(element.qualified_name, "content" | "summary" | "subtitle"),
    };
    if element.elements().next().is_some() {
        contained(&element.inner_source.replace("<![CDATA[", "").replace("]]>", ""))
    } else if is_plain {
        escape(&element.text())
    } else {
        contained(&element.text())
    }
}

/// Balances an entry's HTML, which is often cut mid-element and would swallow the entries after it.
/// Its headings move below the entry's own.
///
/// An HTML parser would not do: many entries are plain text, and it would drop all that follows the `<` of `x<y`.
fn contained(html: &str) -> String {
    let mut output = String::new();
    let mut open: Vec<&str> = Vec::new();
    let close = |output: &mut String, tags: &[&str]| output.extend(tags.iter().rev().flat_map(|tag| ["</", tag, ">"]));
    let mut position = 0;
    for found in markup().captures_iter(html) {
        checkpoint();
        output.push_str(&html[position..found.get_match().start()].replace('<', "&lt;"));
        position = found.get_match().end();
        let Some(name) = found.get(2).map(|name| name.as_str().to_ascii_lowercase()) else { continue };
        let name = match name.as_str() {
            "h1" | "h2" => "h3",
            "h3" => "h4",
            "h4" => "h5",
            "section" | "article" | "header" | "footer" | "aside" | "details" | "summary" => "div",
            name => name,
        };
        let Some(tag) = KEPT_TAGS.iter().copied().find(|tag| *tag == name) else { continue };
        if found[1].is_empty() && open.len() < MAX_OPEN_TAGS {
            output.extend(["<", tag, &found[3], ">"]);
            open.extend(Some(tag).filter(|tag| !matches!(*tag, "br" | "hr" | "img")));
        } else if let Some(depth) = open.iter().rposition(|candidate| *candidate == tag) {
            close(&mut output, &open.split_off(depth));
        }
    }
    output.push_str(&html[position..].replace('<', "&lt;"));
    close(&mut output, &open);
    output
}
