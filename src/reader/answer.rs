//! Takes the part of a view that was asked for, and reports everything that the caller should know about it.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::Map;

use super::cursor::Cursor;
use super::data::{Data, Links, by_label, pairs};
use super::options::{LinksSummary, OutputOptions};
use super::page::Page;
use super::view::{Form, View, ViewOptions};
use super::{ReadError, Target};
use crate::browser::Picture;
use crate::budget;
use crate::extract::{Extracted, Verdict};
use crate::markdown::{self, Images};
use crate::paging::{self, OutlineEntry, Structure, Syntax};
use crate::warning::Warning;

const PICTURE_TOKENS: usize = 765;
/// An outline that comes unasked, with a cut, keeps its upper levels within this many entries.
const OUTLINE_WITH_A_CUT: usize = 60;
/// Copying more than this is no longer quick enough for an async thread.
const QUICK_BYTES: usize = 256 << 10;
const QUICK_TO_COUNT: usize = 16 << 10;

/// The first is the main one, which cursors, sections and queries apply to.
pub struct Views(pub Vec<(Form, Arc<View>)>);

impl Views {
    pub fn wanted(options: &OutputOptions, page_number: Option<usize>) -> Vec<ViewOptions> {
        let formats = &options.formats;
        // A picture still needs a view, for its title and its verdict.
        let needs_markdown = formats.markdown || formats.outline || !(formats.text || formats.html);
        let forms = [(Form::Markdown, needs_markdown), (Form::Text, formats.text), (Form::Html, formats.html)];
        let wanted = forms.into_iter().filter(|(_, is_wanted)| *is_wanted);
        wanted.map(|(form, _)| ViewOptions { form, extract: options.extract.clone(), page_number }).collect()
    }

    /// Whether the answer is only a matter of copying.
    pub fn is_ready_for(&self, options: &OutputOptions) -> bool {
        let is_whole = !options.bound.is_set()
            && [&options.cursor, &options.section, &options.query].iter().all(|it| it.is_none());
        let is_quick =
            |view: &View| view.size() < QUICK_BYTES && (view.is_counted() || view.text().len() < QUICK_TO_COUNT);
        is_whole
            && options.chunking.is_none()
            && !options.formats.outline
            && self.0.iter().all(|(_, view)| is_quick(view))
    }
}

pub fn compose(
    page: &Page,
    target: Option<&Target>,
    views: &Views,
    options: &OutputOptions,
    cursor: Option<&Cursor>,
) -> Result<Data, ReadError> {
    let main = &views.0[0].1;
    let other = |texts: &[String]| texts.iter().cloned().map(Warning::Other).collect::<Vec<_>>();
    let mut data = describe(page, target, main, options);
    let of_verdict = Vec::from_iter(verdict_warning(data.verdict).filter(|_| !page.is_partial));
    // A wall says all there is to say.
    let is_wall = matches!(data.verdict, Verdict::Login | Verdict::Consent | Verdict::Unavailable);
    let of_gaps = main.extracted.missing.iter().filter(|_| !is_wall).cloned().map(Warning::Missing).collect();
    let warnings =
        [other(&options.warnings), of_verdict, page.warnings.clone(), of_gaps, other(&main.warnings)].concat();
    data.missing = warnings.iter().filter_map(|warning| warning.missing(options.interface)).collect();
    if !data.missing.is_empty() {
        data.verdict = Verdict::Partial;
    }
    let mut answer = Answer { data, warnings, options };
    for (index, (form, view)) in views.0.iter().enumerate() {
        let text = match form {
            Form::Markdown if !options.formats.markdown && !options.formats.outline => continue,
            Form::Markdown if !options.formats.markdown => answer.outline_text(page, view, cursor)?,
            _ if index == 0 => answer.part(page, view, cursor)?,
            _ => answer.start_of(view),
        };
        budget::count_output(text.len());
        if !options.skips_usage || options.token_budget.is_some() {
            answer.data.usage.tokens +=
                if text.len() == view.text().len() { view.tokens() } else { paging::tokens(&text) };
        }
        *match form {
            Form::Markdown => &mut answer.data.content,
            Form::Text => &mut answer.data.text,
            Form::Html => &mut answer.data.html,
        } = Some(text);
    }
    answer.finish(page, main)
}

struct Answer<'a> {
    data: Data,
    warnings: Vec<Warning>,
    options: &'a OutputOptions,
}

impl Answer<'_> {
    fn part(&mut self, page: &Page, view: &View, cursor: Option<&Cursor>) -> Result<String, ReadError> {
        let (text, options) = (view.text(), self.options);
        if cursor.is_none() && options.section.is_none() && options.query.is_none() && !options.bound.is_set() {
            return Ok(text.to_owned());
        }
        let section = options.section.as_ref().filter(|_| cursor.is_none()).map(|name| view.structure().section(name));
        let range = section.transpose()?.unwrap_or(0..text.len());
        let Some(question) = &options.query else { return self.cut(page, text, view.structure(), range, cursor) };
        let found = paging::query(text, view.structure(), range.clone(), question, options.bound);
        if options.is_query_a_hint && (found.is_none() || options.bound.holds(text)) {
            return Ok(self.start_of(view));
        }
        self.data.truncated = found.as_ref().is_none_or(|found| found.has_gaps);
        if found.is_none() {
            self.warnings.push(Warning::QueryUnmatched);
            self.data.outline = Some(upper_levels(view.outline()));
        } else if self.data.truncated {
            self.warnings.push(Warning::QueryMatchesOnly);
        }
        Ok(found.map_or_else(|| paging::title(text, view.structure(), options.bound), |found| found.text))
    }

    fn cut(
        &mut self,
        page: &Page,
        text: &str,
        structure: &Structure,
        range: std::ops::Range<usize>,
        cursor: Option<&Cursor>,
    ) -> Result<String, ReadError> {
        let range = match cursor {
            Some(cursor) if cursor.digest != structure.digest || text.get(cursor.rest.clone()).is_none() => {
                return Err(ReadError::StaleCursor);
            }
            Some(cursor) => cursor.rest.clone(),
            None => range,
        };
        let part = paging::cut(text, structure, range.clone(), self.options.bound);
        if let Some(next) = part.next {
            let cursor = Cursor { page: page.id, digest: structure.digest, rest: next..range.end }.to_string();
            self.warnings.push(Warning::Truncated { percent: 100 * next / text.len(), cursor: cursor.clone() });
            (self.data.truncated, self.data.next_cursor) = (true, Some(cursor));
        }
        Ok(part.text)
    }

    fn outline_text(&mut self, page: &Page, view: &View, cursor: Option<&Cursor>) -> Result<String, ReadError> {
        let text = view.outline().iter().map(OutlineEntry::to_line).collect::<Vec<_>>().join("\n");
        if text.is_empty() {
            self.warnings.push(Warning::NoHeadings);
        }
        self.cut(page, &text, &Structure::of(&text, Syntax::Plain), 0..text.len(), cursor)
    }

    /// A second format in the same answer is cut too, but only the first can be continued.
    fn start_of(&mut self, view: &View) -> String {
        let part = paging::cut(view.text(), view.structure(), 0..view.text().len(), self.options.bound);
        self.data.truncated |= part.next.is_some();
        part.text
    }

    fn finish(self, page: &Page, main: &View) -> Result<Data, ReadError> {
        let Self { mut data, mut warnings, options } = self;
        if options.formats.outline {
            data.outline = Some(main.outline().to_vec());
        } else if data.next_cursor.is_some() && options.cursor.is_none() && main.syntax != Syntax::Plain {
            data.outline = Some(upper_levels(main.outline()));
        }
        if let Some((chunking, content)) = options.chunking.zip(data.content.as_ref()) {
            data.chunks = Some(paging::chunks(content, &Structure::of(content, Syntax::Markdown), chunking));
        }
        if options.formats.picture {
            let Some(screenshot) = &page.screenshot else {
                return Err(ReadError::option(
                    "respondWith",
                    "Only web pages can be pictured. Ask for this document's content instead.",
                ));
            };
            let as_url = |picture: &Picture| format!("data:image/png;base64,{}", picture.base64);
            (data.screenshot_url, data.pageshot_url) = (Some(as_url(screenshot)), page.pageshot.as_ref().map(as_url));
            data.usage.tokens += PICTURE_TOKENS;
        }
        let summaries = data.links.iter().flat_map(Links::pairs).chain(data.images.iter().flat_map(pairs));
        budget::count_output(summaries.map(|(label, url)| label.len() + url.len()).sum());
        if let Some(budget) = options.token_budget.filter(|budget| data.usage.tokens > *budget) {
            return Err(ReadError::OverBudget { needed: data.usage.tokens, budget });
        }
        warnings.dedup();
        warnings.iter().filter_map(|warning| warning.text(options.interface)).for_each(|text| data.warn(&text));
        Ok(data)
    }
}

fn upper_levels(outline: &[OutlineEntry]) -> Vec<OutlineEntry> {
    let down_to = |level: usize| outline.iter().filter(move |entry| entry.level <= level);
    let deepest = (2..=6).rfind(|level| down_to(*level).count() <= OUTLINE_WITH_A_CUT).unwrap_or(2);
    down_to(deepest).take(2 * OUTLINE_WITH_A_CUT).cloned().collect()
}

fn verdict_warning(verdict: Verdict) -> Option<Warning> {
    match verdict {
        Verdict::Ok => None,
        Verdict::Partial => Some(Warning::Placeholders),
        Verdict::Login => Some(Warning::LoginWall),
        Verdict::Consent => Some(Warning::ConsentWall),
        Verdict::Unavailable => Some(Warning::Unavailable),
        Verdict::Empty => Some(Warning::Empty),
    }
}

fn describe(page: &Page, target: Option<&Target>, view: &View, options: &OutputOptions) -> Data {
    let Extracted { metadata, removed, verdict, decisions, .. } = &view.extracted;
    let with_fragment = |url: &url::Url| {
        let mut url = url.clone();
        if url.fragment().is_none() {
            url.set_fragment(target.and_then(|target| target.url.fragment()));
        }
        String::from(url)
    };
    let reported = if options.reports_final_url { &page.final_url } else { &page.url };
    let blob = || format!("blob:{}", crate::text::sha256(page.body.bytes()));
    let fetched_at = jiff::Timestamp::try_from(page.fetched_at).ok();
    Data {
        title: metadata.title.clone(),
        description: metadata.description.clone(),
        url: reported.as_ref().map_or_else(blob, with_fragment),
        author: metadata.author.clone(),
        published_time: metadata.published.clone().or(page.last_modified.clone()),
        num_pages: view.pages,
        images: options.images_summary.then(|| images(&view.extracted, options)),
        links: links(&view.extracted, options),
        metadata: (!metadata.tags.is_empty()).then(|| metadata.tags.clone()),
        external: (!metadata.related.is_empty()).then(|| metadata.related.clone()),
        final_url: page.final_url.as_ref().map(with_fragment),
        http_status: page.status.map(|status| status.as_u16()),
        http_status_text: page.status.and_then(|status| status.canonical_reason()),
        fetched_at: fetched_at.map(|time| format!("{time:.3}")),
        engine: Some(page.engine()),
        verdict: if page.is_partial { Verdict::Partial } else { *verdict },
        removed: removed.clone(),
        blocks: options.extract.explain.then(|| decisions.clone()),
        ..Data::default()
    }
}

fn images(extracted: &Extracted, options: &OutputOptions) -> Map<String, serde_json::Value> {
    let entries = extracted.images.iter().filter(|_| options.extract.style.images != Images::None).map(|image| {
        let numbers = image.numbers.iter().map(usize::to_string).collect::<Vec<_>>().join(",");
        let separator = if image.alt.is_empty() { "" } else { ": " };
        (format!("Image {numbers}{separator}{}", image.alt), image.url.clone().into())
    });
    entries.collect()
}

fn links(extracted: &Extracted, options: &OutputOptions) -> Option<Links> {
    if options.extract.style.links == markdown::Links::Numbered {
        let numbered = extracted
            .numbered_links
            .iter()
            .zip(1..)
            .map(|((_, url), number)| (format!("{number}"), url.clone().into()));
        return Some(Links::Distinct(numbered.collect()));
    }
    let links = extracted.links.iter();
    match options.links_summary {
        LinksSummary::None => None,
        LinksSummary::All => Some(Links::All(links.map(|link| [link.label.clone(), link.url.clone()]).collect())),
        LinksSummary::Dropped => {
            let targets = crate::text::pattern!(r"\]\(((?:\\.|[^()\s\\])+)\)").captures_iter(&extracted.content);
            let kept: HashSet<&str> = targets.filter_map(|found| Some(found.get(1)?.as_str())).collect();
            let dropped = links.filter(|link| !kept.contains(&*markdown::escape::destination(&link.url)));
            Some(Links::All(dropped.map(|link| [link.label.clone(), link.url.clone()]).collect()))
        }
        LinksSummary::Distinct => {
            let mut seen = HashSet::new();
            let distinct = links.filter(|link| !link.label.is_empty() && seen.insert(&link.url));
            Some(Links::Distinct(by_label(distinct.map(|link| (&*link.label, &*link.url)))))
        }
    }
}
