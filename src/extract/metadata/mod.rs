//! Title, author, date, language and description, from JSON-LD, meta tags and the page.

mod byline;
mod site;
mod title;
mod value;

use std::collections::BTreeMap;

use serde_json::Value;
use url::Url;

pub use self::title::title_heading;
pub use self::value::clean;

use self::site::Site;
use crate::dom::{Dom, Node};
use crate::markdown::address;
use crate::text::pattern;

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
    /// Set if the page says that it is not free to read.
    pub paid: Option<Paid>,
}

#[derive(Debug, Clone)]
pub struct Paid {
    /// They match the parts that must be paid for.
    pub selectors: Vec<String>,
    /// Of the whole story.
    pub words: Option<usize>,
}

impl Paid {
    fn declared_by(thing: &Value) -> Option<Self> {
        let is_paid = |it: &&Value| {
            it["isAccessibleForFree"] == false
                || it["isAccessibleForFree"].as_str().is_some_and(|it| it.eq_ignore_ascii_case("false"))
        };
        let is_story = kinds_of(thing).any(|it| pattern!("Article|Posting|Report|Recipe|WebPage$").is_match(it));
        let parts = thing["hasPart"].as_array().map_or(std::slice::from_ref(&thing["hasPart"]), Vec::as_slice);
        let selectors =
            parts.iter().filter(is_paid).filter_map(|it| it["cssSelector"].as_str()).take(8).map(str::to_owned);
        let count = thing["wordCount"].as_u64().or_else(|| thing["wordCount"].as_str()?.parse().ok());
        let words =
            count.map(|it| it as usize).or_else(|| Some(crate::text::words(thing["articleBody"].as_str()?).count()));
        (is_story && is_paid(&thing)).then(|| Self { selectors: selectors.collect(), words })
    }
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
        let is_paid = |thing: &&Value| !thing["isAccessibleForFree"].is_null();
        let is_tagged = found.tag(&["isAccessibleForFree"]).is_some_and(|it| it.eq_ignore_ascii_case("false"))
            || found.tag(&["article:content_tier"]).is_some_and(|it| it == "locked");
        let tagged = is_tagged.then_some(Paid { selectors: Vec::new(), words: None });
        found.paid =
            things.iter().filter(is_paid).filter_map(Paid::declared_by).max_by_key(|it| it.selectors.len()).or(tagged);
        found.describe(dom, base, &things, page_title);
        found
    }

    /// Whether the page declares a type with one of these words in its name.
    pub fn declares(&self, words: &[&str]) -> bool {
        self.kinds.iter().chain(self.tags.get("og:type")).any(|kind| words.iter().any(|word| kind.contains(word)))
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

    fn describe(&mut self, dom: &Dom, base: &Url, things: &[Value], page_title: Option<String>) {
        let is_work = |thing: &&Value| {
            kinds_of(thing).any(|it| pattern!("Article|Posting|Recipe|Product|Question|Report").is_match(it))
        };
        let is_page = |thing: &&Value| kinds_of(thing).any(|it| it.ends_with("Page"));
        let ranked = || things.iter().filter(is_work).chain(things.iter().filter(is_page));
        let declared = |key: &str| ranked().find_map(|thing| name_of(thing.get(key)?, things));

        let titles = [page_title, self.tag(&["og:title", "twitter:title"]), declared("headline")];
        let is_site = |thing: &&Value| kinds_of(thing).any(|it| it == "WebSite" || it.ends_with("Organization"));
        let owners = things.iter().filter(is_site).filter_map(|thing| name_of(thing, things));
        let tagged = ["twitter:site", "apple-mobile-web-app-title", "publisher"].map(|name| self.tag(&[name]));
        let related = owners.chain(declared("publisher")).chain(tagged.into_iter().flatten());
        let site = Site::new(dom, base, self.tag(&["og:site_name", "application-name"]).as_deref(), related);
        self.title = title::choose(dom, &titles, &site);
        let heading = title_heading(dom, &self.title).or_else(|| dom.root().find("h1"));
        self.description = self
            .tag(&["description", "og:description", "twitter:description"])
            .or_else(|| declared("description"))
            .unwrap_or_default();
        let authors = [declared("author"), self.tag(&["author", "article:author", "dc.creator", "citation_author"])];
        let mut authors = authors.into_iter().flatten().filter(|name| !name.starts_with("http") && name != "undefined");
        // Many sites declare themselves the author of everything.
        let person = authors.clone().find(|name| !site.is_named(name));
        self.author = person.or_else(|| byline::author(dom.root(), heading)).or_else(|| authors.next());
        let date_tags = ["article:published_time", "datePublished", "date", "dc.date", "citation_publication_date"];
        let dates = [declared("datePublished"), self.tag(&date_tags)];
        let date = dates.iter().flatten().find_map(|date| byline::standard_date(date));
        self.published = date.or_else(|| byline::date(dom.root(), heading)).or(dates.into_iter().flatten().next());
        let language = self.language.take().or_else(|| declared("inLanguage")).or_else(|| self.tag(&["og:locale"]));
        self.language = language.map(|language| language.replace('_', "-"));
        if let Some(language) = &self.language {
            self.tags.insert("lang".into(), language.clone());
        }
        let texts =
            things.iter().flat_map(|thing| ["articleBody", "description", "text"].map(|key| thing[key].as_str()));
        self.declared_text = texts.flatten().collect::<Vec<_>>().join(" ");
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    fn read(html: &str) -> Metadata {
        Metadata::read(&Dom::parse(html).unwrap(), &Url::parse("https://www.harbourpost.example/a").unwrap())
    }

    #[test]
    fn titles_lose_the_site_and_follow_the_heading() {
        for (html, title) in [
            ("<title>Tides | News | Harbour Post</title><h1>Tides</h1>", "Tides"),
            ("<title>Tides - Harbour Post Online</title>", "Tides"),
            ("<title>Harbour Post - Tides</title>", "Tides"),
            ("<title>Dover - Calais</title>", "Dover - Calais"),
            ("<title>Ferry times from Dover - Calais</title>", "Ferry times from Dover - Calais"),
            ("<title>Dover – Calais | Harbour Post</title><h2>Dover</h2>", "Dover – Calais"),
            ("<title>Ferries from Dover - Calais - Harbour Post</title>", "Ferries from Dover - Calais"),
            ("<title>What happens in ls | sort</title>", "What happens in ls | sort"),
            ("<title>Home - The first night</title><a href=/>Home</a>", "Home - The first night"),
            ("<title>Tides | Harbour Post | News from the quay</title>", "Tides"),
            ("<title>Spring tides - The Book</title><h1>The Book</h1><h2>Spring tides</h2>", "Spring tides"),
            ("<title>Tides | The Quay</title><h2>Tides</h2>", "Tides"),
            ("<title>Tides - The Quay</title><meta property=og:title content=Tides>", "Tides"),
            ("<title>Tides - The Quay</title><meta property=og:site_name content='The Quay'>", "Tides"),
            ("<title>Tides - The Quay</title><a href=/><img alt='The Quay logo'></a>", "Tides"),
            ("<title>Tides - The Quay</title><p>© 2031 <b>The Quay</b> Ltd. All rights reserved.", "Tides"),
            ("<title>Best tide tables 2031</title><h1>Our favourite tide tables</h1>", "Our favourite tide tables"),
            ("<title>Tide tables</title><h1>Sign up today</h1>", "Tide tables"),
            ("<h1><a href=/>The Post</a></h1><h1>Tides</h1>", "Tides"),
        ] {
            assert_eq!(read(html).title, title, "{html}");
        }
    }

    #[test]
    fn bylines_are_read_from_the_page() {
        for byline in [
            "<p>By Ana Silva on March 3rd, 2031</p>",
            "<p>Written by <a href=/ana>Ana Silva</a> · 3 Mar 2031</p>",
            "<div class=post-author><b>Ana Silva</b> <i>Editor</i></div><span>2031年3月3日</span>",
        ] {
            let found = read(&format!("<h1>Tides</h1>{byline}"));
            assert_eq!((found.author.as_deref(), found.published.as_deref()), (Some("Ana Silva"), Some("2031-03-03")));
        }
        assert_eq!(read("<h1>Tides</h1><p>By noon the bay is dry.</p>").author, None);
    }

    #[test]
    fn declared_values_come_first() {
        let found = read(
            r#"<meta property=og:locale content=pt_BR><script type="application/ld+json">{"@graph": [
            {"@type": "Article", "author": {"@id": "a"}, "datePublished": "2031-03-03T08:00:00Z"},
            {"@id": "a", "name": "Ana Silva"}]}</script><h1>Tides</h1><p>By Another Name, 4 May 2032</p>"#,
        );
        assert_eq!(found.author.as_deref(), Some("Ana Silva"));
        assert_eq!(found.published.as_deref(), Some("2031-03-03T08:00:00Z"));
        assert_eq!(found.language.as_deref(), Some("pt-BR"));
    }
}
