//! Lines that frame a text without being part of it.

use super::chooser::Chooser;
use crate::extract::content::segments::{Kind, Within};
use crate::extract::content::term::term;
use crate::text::words;

impl Chooser<'_> {
    /// Drops a plain copy of the title, which the output starts with anyway, and a closing copyright.
    pub(super) fn imprint(&mut self) {
        let blocks = &self.segments.blocks;
        let is_plain = |index: &usize| blocks[*index].kind == Kind::Text && !blocks[*index].is_within(Within::Heading);
        let is_title =
            |index: &usize| blocks[*index].terms.iter().copied().eq(words(&self.page.metadata.title).map(term));
        if let Some(title) = self.segments.title.filter(is_plain).filter(is_title).filter(|_| blocks.len() > 1) {
            self.set(title, false, "repeats the title");
        }
        let is_notice = |index: &usize| blocks[*index].words < 20 && blocks[*index].text.contains('©');
        let last = (1..blocks.len()).rfind(|index| self.choices[*index].kept);
        if let Some(last) = last.filter(is_plain).filter(is_notice).filter(|it| !blocks[*it].is_within(Within::Figure))
        {
            self.set(last, false, "copyright notice");
        }
    }
}
