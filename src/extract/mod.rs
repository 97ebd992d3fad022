//! From a page to what a reader wants of it. Pure: any saved page reproduces a fault without a browser.

mod cause;
mod challenge;
mod clutter;
pub mod content;
mod continuation;
mod error;
mod furniture;
mod gaps;
mod hidden;
mod metadata;
mod options;
mod overlays;
mod panes;
mod paywall;
mod removed;
mod reveal;
mod screens;
mod selectors;
mod style;
mod summaries;
#[cfg(test)]
mod tests;
mod verdict;
mod visible;

use url::Url;

pub use content::Decision;
pub use error::ExtractError;
pub use metadata::{Metadata, Related};
pub use options::{Options, Scope};
pub use removed::Removed;
pub use summaries::{PageImage, PageLink};
pub use verdict::Verdict;
pub use visible::VisiblePage;

use self::content::Model;
use self::gaps::Gaps;
use self::selectors::{remove_selected, targets};
use crate::dom::{Dom, Node};
use crate::markdown::{self, Notes};
use crate::missing::Missing;

#[derive(Debug, Default)]
pub struct Extracted {
    pub content: String,
    pub metadata: Metadata,
    pub links: Vec<PageLink>,
    /// Label and target of the links that the content refers to by number.
    pub numbered_links: Vec<(String, String)>,
    pub images: Vec<PageImage>,
    pub removed: Removed,
    /// It does not take `missing` into account.
    pub verdict: Verdict,
    pub missing: Vec<Missing>,
    /// The page is a challenge for robots, not the page that was asked for.
    pub is_bot_wall: bool,
    /// It is `unavailable` because something broke, and not because there is no such page.
    pub is_error_screen: bool,
    pub decisions: Vec<Decision>,
}

pub fn extract(dom: &Dom, url: &Url, options: &Options) -> Result<Extracted, ExtractError> {
    extract_with(dom, url, options, Model::embedded())
}

pub fn extract_with(dom: &Dom, url: &Url, options: &Options, model: &Model) -> Result<Extracted, ExtractError> {
    let mut page = VisiblePage::of(dom, url, options)?;
    let verdict::Judgement { verdict, is_bot_wall, is_error_screen } = verdict::judge(&page);
    let roots = targets(dom, options)?;
    let links = summaries::links(&roots, &page.base);
    let all_images = summaries::images(&roots, &page.base);

    let gaps = Gaps::find(dom);
    let mut decisions = Vec::new();
    if options.scope == Scope::MainContent && options.target_selectors.is_empty() {
        let next_page = continuation::unlabelled(dom, url, &page.base);
        decisions = content::keep_main(&mut page, model, options.explain);
        let is_linked = |next: &Url| {
            dom.root().descendants().any(|it| {
                it.name() == "a"
                    && it.has_text()
                    && continuation::leads_on(it)
                    && it.attr("href").and_then(|href| markdown::address::link(href, &page.base)).as_ref() == Some(next)
            })
        };
        page.notes.next_page = next_page.filter(|next| !is_linked(next));
    }
    let missing = gaps.missing_from(&roots);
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
        missing,
        is_bot_wall,
        is_error_screen,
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
