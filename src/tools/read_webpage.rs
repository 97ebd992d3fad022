//! `read_webpage`: a read with an agent's defaults.

use std::collections::HashSet;
use std::fmt::Write;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{Call, Kind, Output, PageExcerpt, ToolContext};
use crate::advice::Interface;
use crate::extract::Verdict;
use crate::failure::Failure;
use crate::paging::OutlineEntry;
use crate::reader::options::LinksSummary;
use crate::reader::{Data, Links, ReadOptions, Source, Target, by_label};
use crate::text::shortened;

const DEFAULT_CHARS: usize = 20_000;
const MAX_LINKS: usize = 50;
const MAX_IMAGES: usize = 10;
const LONGEST_URL: usize = 300;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReadWebpage {
    url: String,
    #[serde(flatten)]
    part: Part,
    /// Skip the cache
    #[serde(rename = "noCache")]
    no_cache: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Part {
    /// Default 20000
    #[schemars(with = "Option<u32>")]
    max_chars: Option<Value>,
    /// nextCursor of the last part
    cursor: Option<String>,
    /// A heading or outline id
    section: Option<String>,
    /// Only passages that match these words
    query: Option<String>,
    /// List menu links (default true)
    links: Option<bool>,
    /// List images (default true)
    images: Option<bool>,
}

impl Call for ReadWebpage {
    const NAME: &str = "read_webpage";
    const DESCRIPTION: &str =
        "Read a web page or document (PDF, Office) as Markdown. For one fact on a long page, use query or section.";
    const KIND: Kind = Kind::Read;

    async fn run(self, session: &ToolContext) -> Result<Output, Failure> {
        let mut options = self.part.options(session)?;
        options.cache.no_cache = self.no_cache == Some(true);
        let target = Target::parse(&self.url)?;
        options.load.identity = session.identity_at(&target.url).await?;
        let reading = session.toolbox.reader.read(Source::Url(target), options, session.caller).await?;
        Ok(Webpage::output(reading.data, self.url))
    }
}

impl Part {
    pub fn options(&self, session: &ToolContext) -> Result<ReadOptions, Failure> {
        let is_first =
            [&self.cursor, &self.section, &self.query].iter().all(|it| it.as_deref().is_none_or(str::is_empty));
        let mut fields =
            json!({"maxChars": self.max_chars, "cursor": self.cursor, "section": self.section, "query": self.query});
        fields["withImagesSummary"] = self.images.unwrap_or(is_first).into();
        let mut options = ReadOptions::from_body(&fields.as_object().cloned().unwrap_or_default(), Interface::Tool)?;
        // A query has a tighter default of its own.
        if options.output.query.is_none() {
            options.output.bound.chars.get_or_insert(DEFAULT_CHARS);
        }
        if self.links.unwrap_or(is_first) {
            options.output.links_summary = LinksSummary::Dropped;
        }
        options.output.skips_usage = true;
        options.load.route = session.setup.route.clone();
        Ok(options)
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Webpage {
    content: String,
    truncated: bool,
    original_url: String,
    /// Given if the page was reached by a redirect.
    #[serde(skip_serializing_if = "Option::is_none")]
    final_url: Option<String>,
    title: String,
    verdict: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    published_time: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    warning: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    outline: Option<Vec<OutlineEntry>>,
    /// From label to URL: the first links that are in no part of the content, such as its menus.
    #[serde(skip_serializing_if = "Map::is_empty")]
    links: Map<String, Value>,
    #[serde(skip_serializing_if = "Map::is_empty")]
    images: Map<String, Value>,
}

impl Webpage {
    pub fn output(data: Data, original_url: String) -> Output {
        Output { seen: vec![PageExcerpt::of(&data)], ..Self::of(data, original_url).into() }
    }

    fn of(data: Data, original_url: String) -> Self {
        let content = data.content.clone().unwrap_or_default();
        let place_in_page = format!("{}#", data.final_url.as_deref().unwrap_or("").split('#').next().unwrap_or(""));
        let is_news = |url: &str| !url.starts_with(&place_in_page);
        let images = data.images.iter().flatten().filter_map(|(label, url)| Some((label.as_str(), url.as_str()?)));
        Self {
            links: summary(data.links.iter().flat_map(Links::pairs), MAX_LINKS, is_news),
            images: summary(images, MAX_IMAGES, |_| true),
            warning: data.warning,
            final_url: data.final_url.filter(|url| *url != data.url),
            truncated: data.truncated,
            title: data.title,
            verdict: data.verdict,
            published_time: data.published_time,
            next_cursor: data.next_cursor,
            outline: data.outline.filter(|outline| outline.len() > 1),
            original_url,
            content,
        }
    }
}

fn summary<'a>(
    items: impl Iterator<Item = (&'a str, &'a str)>,
    most: usize,
    is_wanted: impl Fn(&str) -> bool,
) -> Map<String, Value> {
    let mut seen = HashSet::new();
    let wanted = items.filter(|(label, url)| !label.is_empty() && url.len() <= LONGEST_URL && is_wanted(url));
    by_label(wanted.filter(|(_, url)| seen.insert(*url)).take(most).map(|(label, url)| (shortened(label, 60), url)))
}

impl From<Webpage> for Output {
    fn from(page: Webpage) -> Self {
        let mut text = format!("URL: {}\n", page.final_url.as_ref().unwrap_or(&page.original_url));
        for warning in page.warning.iter().flat_map(|warning| warning.lines()) {
            writeln!(text, "Warning: {warning}").ok();
        }
        write!(text, "\n{}", page.content).ok();
        if let Some(cursor) = &page.next_cursor {
            write!(text, "\n\nTruncated. Continue with cursor {cursor}, or use section or query.").ok();
        }
        if let Some(outline) = &page.outline {
            write!(text, "\n\nOutline:\n{}", outline.iter().map(OutlineEntry::to_line).collect::<Vec<_>>().join("\n"))
                .ok();
        }
        let unseen = |url: &Value| !page.content.contains(url.as_str().unwrap_or(""));
        for (heading, items) in [("Other links", &page.links), ("Other images", &page.images)] {
            for (index, (label, url)) in
                items.iter().filter(|(_, url)| heading == "Other links" || unseen(url)).enumerate()
            {
                let heading = if index == 0 { format!("\n\n{heading}:") } else { String::new() };
                write!(text, "{heading}\n- {label}: {}", url.as_str().unwrap_or("")).ok();
            }
        }
        Self { fields: json!(page), ..text.into() }
    }
}
