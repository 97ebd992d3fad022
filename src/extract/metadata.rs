//! Title, author, date, language and description, from JSON-LD, meta tags and the page.

use std::collections::BTreeMap;

use serde_json::Value;
use url::Url;

use crate::dom::{Dom, Node};
use crate::markdown::address;
use crate::text::{one_line, pattern, shortened, without_invisible, words};

const LONGEST_TITLE: usize = 300;
const LONGEST_VALUE: usize = 1_000;

/// `{rel: {href: {attribute: value}}}`
pub type Related = BTreeMap<String, BTreeMap<String, BTreeMap<String, String>>>;

#[derive(Debug, Clone, Default)]
pub struct Metadata {
    pub title: String,
    pub description: String,
    pub author: Option<String>,
    pub published: Option<String>,
    pub language: Option<String>,
    /// Every `<meta>` by name or property.
    pub tags: BTreeMap<String, String>,
    pub related: Related,
    /// The schema.org types that the page declares, in lower case.
    pub kinds: Vec<String>,
    /// The body of the article or the description of the product, where JSON-LD gives one.
    pub declared_text: String,
}

impl Metadata {
    pub fn read(dom: &Dom, base: &Url) -> Self {
        let mut found = Self::default();
        let mut things = Vec::new();
        let mut page_title = None;
        for node in
            dom.all_elements().filter(|node| matches!(node.name(), "html" | "title" | "meta" | "link" | "script"))
        {
            match node.name() {
                _ if node.ancestors().any(|it| matches!(it.name(), "iframe" | "frame" | "svg")) => {}
                "html" => found.language = node.attr("lang").and_then(clean),
                "title" => page_title = page_title.or_else(|| clean(&node.source_text())),
                "meta" => {
                    let name = node.attr("name").or(node.attr("property")).or(node.attr("itemprop"));
                    if let Some((name, content)) = name.zip(node.attr("content").and_then(clean)) {
                        found.tags.entry(name.to_owned()).or_insert(content);
                    }
                }
                "link" => found.add_related(node, base),
                _ if node.attr("type") == Some("application/ld+json") => {
                    collect_things(serde_json::from_str(&node.source_text()).unwrap_or_default(), &mut things);
                }
                _ => {}
            }
        }
        let item_kinds = dom.all_elements().filter_map(|node| node.attr("itemtype")?.rsplit('/').next());
        found.kinds = things.iter().flat_map(kinds_of).chain(item_kinds).map(str::to_lowercase).collect();
        found.kinds.sort_unstable();
        found.kinds.dedup();
        found.describe(dom, &things, page_title);
        found
    }

    fn add_related(&mut self, link: Node, base: &Url) {
        let Some(url) = link.attr("href").and_then(|href| address::link(href, base)) else { return };
        for relation in link.attr("rel").unwrap_or("").split_whitespace().take(8).filter(|it| *it != "stylesheet") {
            let others = link.attributes().filter(|(name, _)| !matches!(*name, "rel" | "href"));
            let others = others.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
            self.related.entry(relation.to_lowercase()).or_default().insert(url.to_string(), others);
        }
    }

    fn tag(&self, names: &[&str]) -> Option<String> {
        names
            .iter()
            .find_map(|name| self.tags.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)))
            .map(|it| it.1.clone())
    }

    fn describe(&mut self, dom: &Dom, things: &[Value], page_title: Option<String>) {
        let is_work = |thing: &&Value| {
            kinds_of(thing).any(|it| pattern!("Article|Posting|Recipe|Product|Question|Report").is_match(it))
        };
        let is_page = |thing: &&Value| kinds_of(thing).any(|it| it.ends_with("Page"));
        let ranked = || things.iter().filter(is_work).chain(things.iter().filter(is_page));
        let declared = |key: &str| ranked().find_map(|thing| name_of(thing.get(key)?, things));
        let visible = |test: &dyn Fn(Node) -> Option<String>| {
            dom.root().descendants().filter(|it| it.is_element()).find_map(test)
        };

        let titles = [page_title, self.tag(&["og:title", "twitter:title"]), declared("headline")];
        self.title = title(dom, &titles, self.tag(&["og:site_name", "application-name"]));
        self.description = self
            .tag(&["description", "og:description", "twitter:description"])
            .or_else(|| declared("description"))
            .unwrap_or_default();
        self.author = declared("author")
            .or_else(|| self.tag(&["author", "article:author", "dc.creator", "citation_author"]))
            .filter(|name| !name.starts_with("http"))
            .or_else(|| visible(&byline));
        self.published = declared("datePublished")
            .or_else(|| {
                self.tag(&["article:published_time", "datePublished", "date", "dc.date", "citation_publication_date"])
            })
            .or_else(|| visible(&dateline));
        self.language = self.language.take().or_else(|| declared("inLanguage")).or_else(|| self.tag(&["og:locale"]));
        if let Some(language) = &self.language {
            self.tags.insert("lang".into(), language.clone());
        }
        let texts =
            things.iter().flat_map(|thing| ["articleBody", "description", "text"].map(|key| thing[key].as_str()));
        self.declared_text = texts.flatten().collect::<Vec<_>>().join(" ");
    }
}

pub fn clean(text: &str) -> Option<String> {
    let text = one_line(&without_invisible(text).unwrap_or(text.to_owned()));
    (!text.is_empty()).then(|| shortened(&text, LONGEST_VALUE).into_owned())
}

fn collect_things(value: Value, things: &mut Vec<Value>) {
    match value {
        Value::Array(items) => items.into_iter().for_each(|item| collect_things(item, things)),
        Value::Object(mut thing) if things.len() < 500 => {
            let inner = ["@graph", "mainEntity"].map(|key| thing.remove(key).unwrap_or_default());
            things.push(thing.into());
            inner.into_iter().for_each(|value| collect_things(value, things));
        }
        _ => {}
    }
}

fn kinds_of(thing: &Value) -> impl Iterator<Item = &str> {
    let kinds = &thing["@type"];
    kinds.as_array().map_or(std::slice::from_ref(kinds), Vec::as_slice).iter().filter_map(Value::as_str)
}

/// A JSON-LD value as text: a string, a thing with a name, a reference to one, or a list of these.
fn name_of(value: &Value, things: &[Value]) -> Option<String> {
    match value {
        // Publishers put markup and entities in these strings.
        Value::String(text) if text.contains(['&', '<']) => clean(&Dom::parse(text).ok()?.root().text()),
        Value::String(text) => clean(text),
        Value::Array(items) => {
            clean(&items.iter().take(20).filter_map(|it| name_of(it, things)).collect::<Vec<_>>().join(", "))
        }
        _ => {
            let referred =
                || things.iter().find(|thing| thing.get("@id").is_some_and(|id| *id == value["@id"]))?.get("name");
            name_of(value.get("name").or_else(referred).filter(|name| name.is_string())?, things)
        }
    }
}

fn byline(node: Node) -> Option<String> {
    let is_marked = node.attr("rel") == Some("author")
        || node.attr("itemprop") == Some("author")
        || node.classes().any(|class| matches!(class, "author" | "author-name" | "byline" | "p-author"));
    let name = is_marked.then(|| node.text_up_to(80)).filter(|name| name.len() <= 60)?;
    clean(name.strip_prefix("By ").or(name.strip_prefix("by ")).unwrap_or(&name))
}

fn dateline(node: Node) -> Option<String> {
    let is_of_article =
        || node.ancestors().any(|it| matches!(it.name(), "article" | "main")) || node.has_attr("pubdate");
    let is_marked = node.attr("itemprop") == Some("datePublished") || (node.name() == "time" && is_of_article());
    node.attr("datetime").or(node.attr("content")).filter(|date| is_marked && date.len() >= 10).and_then(clean)
}

/// Letters and digits alone, so that quotes and dashes of different kinds compare equal.
fn letters(text: &str) -> String {
    words(text).flat_map(str::chars).flat_map(char::to_lowercase).collect()
}

fn headings(dom: &Dom) -> impl Iterator<Item = Node<'_>> {
    dom.root().descendants().filter(|node| node.heading_level().is_some_and(|level| level <= 3))
}

/// The heading that one of the declared titles repeats, else the first of them without the site's name.
fn title(dom: &Dom, declared: &[Option<String>], site: Option<String>) -> String {
    let separator = pattern!(r"\s+(?:[-–—|·•»«/~]|::)\s+|\s*[|｜]\s*");
    let site = site.as_deref().map(letters);
    let is_site = |part: &str| site.as_deref() == Some(&letters(part));
    let mut candidates: Vec<(Node, String)> =
        headings(dom).take(12).map(|it| (it, it.text_up_to(LONGEST_TITLE))).collect();
    candidates.retain(|(_, text)| !text.is_empty() && !is_site(text));
    candidates.sort_by_key(|(node, _)| node.heading_level());
    for whole in declared.iter().flatten() {
        let cuts = || separator.find_iter(whole);
        let leading: Vec<String> = cuts().map(|cut| letters(&whole[..cut.start()])).chain([letters(whole)]).collect();
        let trailing: Vec<String> = cuts().map(|cut| letters(&whole[cut.end()..])).collect();
        let is_logo = |node: &Node| node.find("a").is_some_and(|link| link.attr("href") == Some("/"));
        let matching = |parts: &[String], deepest| {
            let fits = |(node, text): &&(Node, String)| {
                node.heading_level() <= Some(deepest) && !is_logo(node) && parts.contains(&letters(text))
            };
            candidates.iter().find(fits).map(|(_, text)| text.clone())
        };
        let is_most_of_it = |text: &String| text.len() * 2 > whole.len();
        if let Some(heading) = matching(&leading, 3).or_else(|| matching(&trailing, 1).filter(is_most_of_it)) {
            return heading;
        }
    }
    let Some(whole) = declared.iter().flatten().next() else {
        return candidates.into_iter().find(|(node, _)| node.name() == "h1").map(|(_, text)| text).unwrap_or_default();
    };
    let bare = match (separator.find(whole), separator.find_iter(whole).last()) {
        (Some(first), _) if is_site(&whole[..first.start()]) => &whole[first.end()..],
        (_, Some(last)) if last.start() > 0 => {
            let (head, tail) = (&whole[..last.start()], &whole[last.end()..]);
            let is_short_tail =
                words(tail).count() <= 4 && (words(head).count() >= 3 || last.as_str().contains(['|', '｜']));
            if is_site(tail) || is_short_tail { head } else { whole }
        }
        _ => whole,
    };
    shortened(bare, LONGEST_TITLE).into_owned()
}

/// The heading that repeats the title.
pub fn title_heading<'a>(dom: &'a Dom, title: &str) -> Option<Node<'a>> {
    let title = letters(title);
    let repeating = headings(dom).take(12).filter(|heading| letters(&heading.text_up_to(LONGEST_TITLE)) == title);
    repeating.min_by_key(|heading| heading.heading_level())
}
