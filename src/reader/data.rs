//! The result of a read, as JSON gives it and as text spells it.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use super::page::Engine;
use crate::extract::{Decision, Related, Removed, Verdict};
use crate::markdown::escape;
use crate::missing::Missing;
use crate::paging::OutlineEntry;

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Data {
    pub title: String,
    pub description: String,
    /// The address that was asked for; with `base: final`, the one that answered.
    pub url: String,
    /// Markdown, beginning with the title.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub html: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// A PNG as a `data:` URL.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub screenshot_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pageshot_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chunks: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
    /// As the page gives it, else its Last-Modified header.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub published_time: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub num_pages: Option<usize>,
    /// One warning a line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
    /// From `Image 2,4: alt` to the image's URL.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub images: Option<Map<String, Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub links: Option<Links>,
    /// `lang` and every `<meta>`; for a document, its properties.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metadata: Option<BTreeMap<String, String>>,
    /// `<link>` tags by relation and address.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub external: Option<Related>,
    /// Whether part of the page was left out to meet a bound or a query.
    pub truncated: bool,
    /// Pass it as `cursor` for the next part.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
    /// Given on request, and with the first part of a page that was cut.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outline: Option<Vec<OutlineEntry>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub final_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub http_status: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub http_status_text: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fetched_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub engine: Option<Engine>,
    pub verdict: Verdict,
    /// What the page is known to have, and the answer lacks. Any entry makes the verdict `partial`.
    pub missing: Vec<Missing>,
    pub removed: Removed,
    /// With `debug`: each block of the page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blocks: Option<Vec<Decision>>,
    pub usage: Usage,
}

#[derive(Debug, Clone, Copy, Default, Serialize, JsonSchema)]
pub struct Usage {
    /// In `cl100k_base`: of `content`, `text` and `html`, and 765 for a picture.
    pub tokens: usize,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Links {
    /// From label to URL.
    Distinct(Map<String, Value>),
    /// Pairs of label and URL.
    All(Vec<[String; 2]>),
}

impl Links {
    pub fn pairs(&self) -> Vec<(&str, &str)> {
        match self {
            Self::Distinct(links) => pairs(links),
            Self::All(links) => links.iter().map(|[label, url]| (&**label, &**url)).collect(),
        }
    }
}

/// From label to URL. A label that comes again is numbered, as in `Read more (2)`.
pub fn by_label(links: impl Iterator<Item = (impl AsRef<str>, impl Into<Value>)>) -> Map<String, Value> {
    let (mut map, mut uses) = (Map::new(), HashMap::<String, usize>::new());
    for (label, url) in links {
        let mut key = label.as_ref().to_owned();
        while map.contains_key(&key) {
            let number = uses.entry(label.as_ref().to_owned()).and_modify(|it| *it += 1).or_insert(2);
            key = format!("{} ({number})", label.as_ref());
        }
        map.insert(key, url.into());
    }
    map
}

pub(super) fn pairs(map: &Map<String, Value>) -> Vec<(&str, &str)> {
    map.iter().map(|(label, url)| (&**label, url.as_str().unwrap_or(""))).collect()
}

impl Data {
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.warning.iter().flat_map(|warning| warning.lines())
    }

    pub fn warn(&mut self, warning: &str) {
        self.warning = Some(self.warnings().chain([warning]).collect::<Vec<_>>().join("\n"));
    }

    /// The picture that was asked for, if any.
    pub fn png(&self) -> Option<Vec<u8>> {
        let url = self.pageshot_url.as_ref().or(self.screenshot_url.as_ref())?;
        STANDARD.decode(url.split_once(',')?.1).ok()
    }

    /// The text answer: Jina's layout for Markdown, and the bare payload for anything else.
    pub fn to_text(&self) -> String {
        if self.content.is_none() || self.chunks.is_some() {
            return self.body();
        }
        let warnings: Vec<String> = self.warnings().map(|warning| format!("Warning: {warning}")).collect();
        let blocks = [
            Some(format!("Title: {}", self.title)),
            Some(format!("URL Source: {}", self.url)),
            self.published_time.as_ref().map(|time| format!("Published Time: {time}")),
            (!warnings.is_empty()).then(|| warnings.join("\n")),
            self.num_pages.map(|pages| format!("Number of Pages: {pages}")),
            Some("Markdown Content:\n".to_owned()),
        ];
        let mut text = self.body_after(&blocks.into_iter().flatten().collect::<Vec<_>>().join("\n\n"));
        if !text.ends_with('\n') {
            text.push('\n');
        }
        text
    }

    /// What was read, with the summaries but no preamble.
    pub fn body(&self) -> String {
        self.body_after("")
    }

    /// Only Markdown takes a preamble.
    fn body_after(&self, preamble: &str) -> String {
        if let Some(chunks) = &self.chunks {
            return chunks.join("\n\n\u{1D}");
        }
        let Some(content) = &self.content else {
            return self.text.as_ref().or(self.html.as_ref()).cloned().unwrap_or_default();
        };
        // With room for a last newline, the content is copied once.
        let mut body = String::with_capacity(preamble.len() + content.len() + 1);
        body.extend([preamble, content]);
        let mut list = |heading: &str, mark: &str, items: Option<Vec<(&str, &str)>>, kind: &str| {
            let Some(items) = items else { return };
            write!(body, "\n\n{heading}:").ok();
            for (label, url) in &items {
                write!(body, "\n- {mark}[{}]({})", escape::label(label), escape::destination(url)).ok();
            }
            if items.is_empty() {
                write!(body, "\nThis page does not seem to contain any {kind}.").ok();
            }
        };
        list("Images", "!", self.images.as_ref().map(pairs), "images");
        list("Links/Buttons", "", self.links.as_ref().map(Links::pairs), "buttons/links");
        for (index, block) in self.blocks.iter().flatten().enumerate() {
            let (heading, fate) =
                (if index == 0 { "\n\nBlocks:" } else { "" }, if block.kept { "kept" } else { "dropped" });
            write!(body, "{heading}\n- {fate} {:.2} ({}) {}: {}", block.score, block.reason, block.element, block.text)
                .ok();
        }
        body
    }
}
