//! From a page to what a reader wants of it. Pure: any saved page reproduces a fault without a browser.

mod challenge;
mod clutter;
pub mod content;
mod furniture;
mod hidden;
mod metadata;
mod overlays;
mod panes;
mod reveal;
mod style;
mod summaries;
#[cfg(test)]
mod tests;
mod verdict;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use url::Url;

pub use content::Decision;
pub use metadata::{Metadata, Related};
pub use summaries::{PageImage, PageLink};
pub use verdict::Verdict;

use self::content::Model;
use crate::dom::{Dom, DomError, Node, SelectorList};
use crate::markdown::{self, Notes};

#[derive(Debug, Clone, thiserror::Error, PartialEq)]
pub enum ExtractError {
    #[error(transparent)]
    Dom(#[from] DomError),
    #[error("The page's style sheets are too costly to apply. Read it with X-Engine: browser.")]
    TooMuchStyle,
    #[error("No content matches the target selector {0}. Check it against X-Respond-With: html.")]
    NoMatch(String),
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Scope {
    #[default]
    MainContent,
    WholePage,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Options {
    pub scope: Scope,
    pub target_selectors: Vec<String>,
    pub remove_selectors: Vec<String>,
    pub keep_overlays: bool,
    pub skip_frames: bool,
    /// Record why each block was kept or dropped.
    pub explain: bool,
    pub style: markdown::Style,
    /// The title, where it is known from outside the markup.
    pub title: Option<String>,
}

impl Options {
    pub fn has_selectors(&self) -> bool {
        !self.target_selectors.is_empty() || !self.remove_selectors.is_empty()
    }
}

#[derive(Debug, Default)]
pub struct Extracted {
    pub content: String,
    pub metadata: Metadata,
    pub links: Vec<PageLink>,
    /// Label and target of the links that the content refers to by number.
    pub numbered_links: Vec<(String, String)>,
    pub images: Vec<PageImage>,
    pub removed: Removed,
    pub verdict: Verdict,
    /// The page is a challenge for robots, not the page that was asked for.
    pub is_bot_wall: bool,
    pub decisions: Vec<Decision>,
}

/// How many pieces of text were left out, by reason.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Removed(BTreeMap<&'static str, usize>);

impl Removed {
    fn take(&mut self, node: Node, reason: &'static str) {
        self.count(reason, usize::from(node.has_text()));
        node.remove();
    }

    fn count(&mut self, reason: &'static str, pieces: usize) {
        if pieces > 0 {
            *self.0.entry(reason).or_default() += pieces;
        }
    }
}

/// A page with only what a person sees left in it.
pub struct Visible<'a> {
    pub dom: &'a Dom,
    pub base: Url,
    pub metadata: Metadata,
    notes: Notes,
    removed: Removed,
    had_consent_banner: bool,
    has_password_field: bool,
}

impl<'a> Visible<'a> {
    /// The order matters: controls must still be there to show what they open, and hidden text must be gone before
    /// a heading can become the title.
    pub fn of(dom: &'a Dom, url: &Url, options: &Options) -> Result<Self, ExtractError> {
        let base = dom.base(url);
        let (mut notes, mut removed) = (Notes::default(), Removed::default());
        removed.count("invisibleUnicode", dom.cleaned_texts());
        remove_selected(dom, options);
        clutter::remove_unseen(dom, options, &mut removed);
        hidden::remove(dom, &mut notes, &mut removed)?;
        let has_password_field = dom.root().descendants().any(|node| node.attr("type") == Some("password"));
        let had_consent_banner = !options.keep_overlays && overlays::remove(dom, &mut removed);
        furniture::remove(dom);
        notes.find_footnotes(dom);
        let mut metadata = Metadata::read(dom, &base);
        if let Some(title) = &options.title {
            metadata.title = metadata::clean(title).unwrap_or_default();
        }
        Ok(Self { dom, base, metadata, notes, removed, had_consent_banner, has_password_field })
    }
}

pub fn extract(dom: &Dom, url: &Url, options: &Options) -> Result<Extracted, ExtractError> {
    extract_with(dom, url, options, Model::embedded())
}

pub fn extract_with(dom: &Dom, url: &Url, options: &Options, model: &Model) -> Result<Extracted, ExtractError> {
    let mut page = Visible::of(dom, url, options)?;
    let (verdict, is_bot_wall) = verdict::judge(&page);
    let roots = targets(dom, options)?;
    let links = summaries::links(&roots, &page.base);
    let all_images = summaries::images(&roots, &page.base);

    let mut decisions = Vec::new();
    if options.scope == Scope::MainContent && options.target_selectors.is_empty() {
        decisions = content::keep_main(&mut page, model, options.explain);
    }
    let title = if options.style.plain { "" } else { &page.metadata.title };
    if !title.is_empty() {
        metadata::title_heading(dom, title).into_iter().for_each(Node::remove);
    }
    let written = markdown::write(dom, &roots, title, &page.base, &options.style, &page.notes);
    Ok(Extracted {
        content: written.text,
        images: summaries::number_images(written.images, all_images),
        numbered_links: written.numbered_links,
        metadata: page.metadata,
        removed: page.removed,
        links,
        verdict,
        is_bot_wall,
        decisions,
    })
}

/// Removes only what a person cannot see.
pub fn remove_hidden(dom: &Dom) -> Result<(), ExtractError> {
    hidden::remove(dom, &mut Notes::default(), &mut Removed::default())
}

/// The page's markup after the caller's selectors, with nothing else taken out.
pub fn html(dom: &Dom, options: &Options) -> Result<String, ExtractError> {
    remove_selected(dom, options);
    Ok(targets(dom, options)?.into_iter().map(Node::to_html).collect::<Vec<_>>().join("\n"))
}

fn select<'a>(dom: &'a Dom, selectors: &[String]) -> Vec<Node<'a>> {
    selectors.iter().filter_map(|it| SelectorList::parse(it)).flat_map(|list| list.find_all(dom.root())).collect()
}

fn remove_selected(dom: &Dom, options: &Options) {
    select(dom, &options.remove_selectors).into_iter().for_each(Node::remove);
}

/// What the target selectors match, in their order and each part once; without any, the whole page.
fn targets<'a>(dom: &'a Dom, options: &Options) -> Result<Vec<Node<'a>>, ExtractError> {
    if options.target_selectors.is_empty() {
        return Ok(vec![dom.root()]);
    }
    let mut found = select(dom, &options.target_selectors);
    let mut pending: foldhash::HashSet<usize> = found.iter().map(|node| node.id()).collect();
    found.retain(|node| !node.ancestors().any(|outer| pending.contains(&outer.id())));
    found.retain(|node| pending.remove(&node.id()));
    if found.is_empty() { Err(ExtractError::NoMatch(options.target_selectors.join(", "))) } else { Ok(found) }
}
