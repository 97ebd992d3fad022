//! What makes pages alike: the code and styles that they load.

use std::hash::{BuildHasher, Hash, Hasher, RandomState};
use std::sync::LazyLock;

use http::header;
use url::Url;

use crate::dom::Dom;
use crate::fetch::Hop;
use crate::reader::options::LoadOptions;

/// Keyed, so that one page cannot be made to pass for another.
static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);

pub type Key = u64;

pub fn digest(value: impl Hash) -> u64 {
    HASHER.hash_one(value)
}

pub struct Template {
    pub key: Key,
    /// One for each of [`Dom::sheet_links`].
    pub sheets: Vec<Url>,
    pub scripts: Vec<Url>,
    pub inline_scripts: String,
}

impl Template {
    /// `None` for a page that only a browser can put together.
    pub fn of(dom: &Dom, answer: &Hop, options: &LoadOptions) -> Option<Self> {
        if answer.headers.contains_key(header::REFRESH) || !answer.status.is_success() {
            return None;
        }
        let url = &answer.url;
        let base = dom.base(url);
        let mut key = HASHER.build_hasher();
        // Scripts read the address too: `?search=` turns many a page into a list of results.
        let parameters: Vec<_> = url.query_pairs().map(|(name, _)| name).collect();
        (options, url.origin(), parameters, url.fragment()).hash(&mut key);

        let mut template = Self { key: 0, sheets: Vec::new(), scripts: Vec::new(), inline_scripts: String::new() };
        for node in dom.all_elements() {
            match (node.name(), node.attr("src")) {
                ("iframe" | "frame" | "object" | "embed", _) => return None,
                ("meta", _) if node.attr("http-equiv").is_some_and(|it| it.eq_ignore_ascii_case("refresh")) => {
                    return None;
                }
                ("style", _) if node.sheet_text().contains("@import") => return None,
                ("style", _) => (node.sheet_text(), node.attr("media")).hash(&mut key),
                ("script", _) if node.attr("type") == Some("application/ld+json") => {}
                ("script", Some(source)) => template.scripts.push(base.join(source).ok()?),
                ("script", None) => template.inline_scripts.extend([&node.source_text(), "\0"]),
                _ => {}
            }
        }
        for link in dom.sheet_links() {
            template.sheets.push(base.join(link.attr("href")?).ok()?);
            link.attr("media").hash(&mut key);
        }
        (&template.sheets, &template.scripts, &template.inline_scripts).hash(&mut key);
        Some(Self { key: key.finish(), ..template })
    }
}
