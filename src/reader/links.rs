//! Where a page leads, for a crawl: from all of its markup, whatever part of it the caller asked to read.

use std::collections::HashSet;

use url::Url;

use super::body::Body;
use super::page::Page;
use super::target::Target;
use crate::dom::{Dom, Node};
use crate::text::{pattern, sha256};

const LONGEST_URL: usize = 2_048;

#[derive(Default)]
pub struct Outlinks {
    /// On the page's own host, each once.
    pub links: Vec<Url>,
    /// Of the page as it was loaded.
    pub digest: String,
}

impl Outlinks {
    pub(super) fn of(page: &Page) -> Self {
        Self { links: links(page).unwrap_or_default(), digest: sha256(page.body.bytes()) }
    }
}

fn links(page: &Page) -> Option<Vec<Url>> {
    let dom = match &page.body {
        Body::File(_) => return None,
        Body::Snapshot(snapshot) => Dom::from_snapshot(snapshot).ok()?,
        _ => Dom::parse(str::from_utf8(page.body.bytes()).ok()?).ok()?,
    };
    let url = page.final_url.as_ref()?;
    let forbids = |node: Node| {
        node.attr("name").is_some_and(|name| name.eq_ignore_ascii_case("robots"))
            && pattern!(r"(?i)\b(?:nofollow|none)(?:\s*,|\s*$)").is_match(node.attr("content").unwrap_or(""))
    };
    if dom.all_elements().any(|node| node.name() == "meta" && forbids(node)) {
        return None;
    }
    let base = dom.base(url);
    let addresses = dom.all_elements().filter_map(|node| match (node.name(), node.attr("rel").unwrap_or("")) {
        (_, relation) if relation.contains("nofollow") => None,
        ("a" | "area", _) | ("link", "next") => node.attr("href"),
        ("frame", _) => node.attr("src"),
        _ => None,
    });
    let mut seen = HashSet::new();
    let links = addresses
        .filter_map(|address| base.join(address).ok())
        .filter(|link| link.host() == url.host() && link.as_str().len() <= LONGEST_URL)
        .map(|url| Target { url, may_be_http: false }.page().url);
    Some(links.filter(|link| seen.insert(link.clone())).collect())
}
