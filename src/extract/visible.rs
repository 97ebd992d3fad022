//! The passes that leave only what a person sees.

use url::Url;

use super::metadata::{self, Metadata};
use super::selectors::remove_selected;
use super::{ExtractError, Options, Removed, clutter, furniture, hidden, overlays};
use crate::dom::Dom;
use crate::markdown::Notes;

/// A page with only what a person sees left in it.
pub struct VisiblePage<'a> {
    pub dom: &'a Dom,
    pub base: Url,
    pub metadata: Metadata,
    pub(super) notes: Notes,
    pub(super) removed: Removed,
    pub(super) had_consent_banner: bool,
    pub(super) has_password_field: bool,
}

impl<'a> VisiblePage<'a> {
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
