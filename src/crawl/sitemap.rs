//! The pages that a site lists in its sitemaps.

use std::collections::{HashSet, VecDeque};
use std::io::Read;
use std::sync::Arc;

use flate2::read::GzDecoder;
use url::Url;

use super::scope::Scope;
use super::visit::Visitor;
use crate::compute::Job;
use crate::text::pattern;

const MAX_FILES: usize = 50;
/// The protocol's own limit.
const MAX_BYTES: u64 = 50 << 20;

#[derive(Debug, Default, PartialEq)]
struct Listing {
    pages: Vec<Url>,
    sitemaps: Vec<Url>,
}

/// Up to `most` pages in `scope`, and whether a bound left any unread. A sitemap that is missing or broken lists nothing.
pub async fn pages(visitor: Arc<Visitor>, scope: Scope, most: usize) -> (Vec<Url>, bool) {
    let mut queue: VecDeque<Url> = visitor.declared_sitemaps(&scope.start).await.into();
    if queue.is_empty() {
        queue.extend([scope.folder(), ""].iter().filter_map(|it| scope.start.join(&format!("{it}/sitemap.xml")).ok()));
    }
    let (mut asked, mut pages) = (HashSet::new(), Vec::new());
    while asked.len() < MAX_FILES
        && pages.len() < most
        && let Some(url) = queue.pop_front()
    {
        if !asked.insert(url.clone()) {
            continue;
        }
        let (scope, room) = (scope.clone(), most - pages.len());
        let read = async {
            let bytes = visitor.fetch(&url, &scope.start).await?;
            Job::new(bytes.len(), &visitor.context(&url)).run(move || parse(&bytes, &scope, room)).await.ok()
        };
        let listing = read.await.unwrap_or_default();
        pages.extend(listing.pages);
        queue.extend(listing.sitemaps);
    }
    let is_cut = pages.len() >= most || queue.iter().any(|url| !asked.contains(url));
    (pages, is_cut)
}

/// Patterns rather than a parser, since many sitemaps are not well formed.
fn parse(bytes: &[u8], scope: &Scope, most: usize) -> Listing {
    let mut unpacked = Vec::new();
    GzDecoder::new(bytes).take(MAX_BYTES).read_to_end(&mut unpacked).ok();
    let text = String::from_utf8_lossy(if unpacked.is_empty() { bytes } else { &unpacked });
    let addresses = pattern!(r"<loc>\s*(?:<!\[CDATA\[\s*)?([^<\s]+?)\s*(?:\]\]>\s*)?</loc>|(?m)^(https?://\S+)\s*$")
        .captures_iter(&text)
        .filter_map(|found| Some(found.get(1).or(found.get(2))?.as_str()))
        .map(|address| quick_xml::escape::unescape(address).unwrap_or(address.into()));
    if text.contains("<sitemapindex") {
        Listing {
            sitemaps: addresses.filter_map(|it| it.parse().ok()).take(MAX_FILES + 1).collect(),
            pages: Vec::new(),
        }
    } else {
        Listing { pages: addresses.filter_map(|it| scope.admit(&it)).take(most).collect(), sitemaps: Vec::new() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_sections_and_plain_lists_are_read() {
        let start = Url::parse("https://a.test/").unwrap();
        let scope = Scope::new(&start, &start, &[], &[]);
        for sitemap in [
            "<urlset><url><loc>\n https://a.test/?a=1&amp;b=2 </loc><image:loc>https://a.test/i</image:loc></url>",
            "<loc><![CDATA[https://a.test/?a=1&b=2]]></loc><loc>https://b.test/</loc>",
            "https://a.test/?a=1&b=2\r\nnot an address\r\n",
        ] {
            assert_eq!(parse(sitemap.as_bytes(), &scope, 9).pages, [start.join("?a=1&b=2").unwrap()], "{sitemap}");
        }
    }
}
