//! Running text: short pages, technical documents, and the rest of a text whose beginning was chosen.

use foldhash::{HashMap, HashMapExt};

use super::chooser::{Chooser, DOUBT, SMALL_PAGE, is_button, is_link};
use crate::extract::content::names::{Role, Roles};
use crate::extract::content::segments::{Block, Kind, Within};
use crate::text::pattern;

/// A page with no more words than this, outside its menus, is kept whole: a mistake would cost more than it saves.
const SHORT_PAGE: f32 = 250.0;
/// A container with this share of its words kept counts as the content, so its doubtful blocks are kept too.
const MOSTLY: f32 = 0.8;
/// Comments, reviews, author boxes, products and menus are not part of a document's own text.
const ADDITIONS: Roles = Roles::of(&[Role::Comment, Role::Post, Role::Review, Role::Author, Role::Product, Role::Menu]);

impl Chooser<'_> {
    pub(super) fn close_calls(&mut self) {
        let is_close = |index: &usize| {
            let block = &self.segments.blocks[*index];
            let is_framing = self.segments.title > Some(*index) || block.is_within(Within::Aside) || is_button(block);
            block.words > 0 && self.scores[*index] > 2.5 * DOUBT && !is_link(block) && !is_framing
        };
        if self.words.all() <= SMALL_PAGE {
            let additions: Vec<usize> = (0..self.segments.blocks.len()).filter(is_close).collect();
            self.keep_all(additions, "close call on a small page");
        }
    }

    pub(super) fn short_page(&mut self) {
        let blocks = &self.segments.blocks;
        let has_main = blocks.iter().any(|block| block.is_within(Within::Main) && block.words > 0);
        let is_body = |index: &usize| {
            let block = &blocks[*index];
            let in_content = block.is_within(Within::Main) || block.is_within(Within::Article);
            let is_loose = !has_main && !block.is_within(Within::Header) && !block.text.contains('©');
            (in_content || is_loose) && !self.is_furniture(*index) && !is_button(block)
        };
        let body: Vec<usize> = (0..blocks.len()).filter(is_body).collect();
        let size = |test: &dyn Fn(&Block) -> bool| {
            body.iter().map(|index| &blocks[*index]).filter(|it| test(it)).map(|it| it.words as f32).sum::<f32>()
        };
        if size(&|_| true) > SHORT_PAGE {
            return;
        }
        // Links are menus when they stand before the text or after it, unless they are all that the page has.
        let mut text = body.iter().copied().filter(|index| blocks[*index].words > 0 && !is_link(&blocks[*index]));
        let start = self.segments.title.or(text.clone().next()).unwrap_or(0);
        let is_index = size(&|block| is_link(block) && block.links == 1) > size(&|block| !is_link(block));
        let end = text.next_back().unwrap_or(0);
        let home = blocks.get(start).and_then(|block| self.segments.around(block).next());
        let home = home.map(|group| &self.segments.groups[group].blocks).filter(|home| home.len() < blocks.len());
        let last_chosen = self.choices.iter().rposition(|choice| choice.kept).unwrap_or(0);
        // On a page with large menus the model has enough evidence, so its choice stands.
        let is_busy = self.words.all() > 1.5 * SHORT_PAGE;
        for index in body {
            let block = &blocks[index];
            let is_at_home = block.is_within(Within::Main) || home.is_some_and(|home| home.contains(&index));
            let is_central = is_at_home || (start..last_chosen).contains(&index);
            let floor = if is_busy {
                2.0 * DOUBT
            } else if is_central {
                0.0
            } else {
                DOUBT / 2.0
            };
            let is_listed = block.links == 1 && (is_index || is_at_home);
            if !is_link(block) || (index >= start && (index < end || is_listed)) {
                self.keep_all((self.scores[index] >= floor).then_some(index), "short page");
            } else if block.links >= 3 && !is_at_home && block.kind == Kind::Text && end > 0 {
                self.set(index, false, "navigation");
            }
        }
    }

    /// In a manual, every line counts: keeps all of the container that holds the title and the chosen text.
    /// Returns whether the page is such a document.
    pub(super) fn document(&mut self) -> bool {
        let (blocks, kept) = (&self.segments.blocks, self.kept_words());
        let Some(first) = self.segments.title.or(self.choices.iter().position(|choice| choice.kept)) else {
            return false;
        };
        let mut around = self.segments.around(&blocks[first]).map(|group| &self.segments.groups[group].blocks);
        let Some(body) = around.find(|blocks| kept.over(blocks) >= 0.9 * kept.all()) else { return false };
        let is_own = |index: &usize| {
            !self.is_furniture(*index) && !self.roles[*index].has_any(ADDITIONS) && !is_button(&blocks[*index])
        };
        let own: Vec<usize> = body.clone().filter(is_own).collect();
        let count = |test: &dyn Fn(&Block) -> bool| own.iter().filter(|index| test(&blocks[**index])).count();
        let own_words: usize = own.iter().map(|index| blocks[*index].words).sum();
        let is_technical = count(&|block| block.touches & (1 << Within::Code as u32) != 0) * 10 >= own.len();
        let is_document = is_technical && own_words as f32 >= MOSTLY * self.words.over(body);
        if is_document {
            let is_contents =
                |index: &usize| blocks[*index].fragment_links > 0 && blocks[*index].is_within(Within::Main);
            let contents = (first..own.last().copied().unwrap_or(0)).filter(is_contents);
            self.keep_all(contents, "contents of a document");
            self.keep_all(own, "part of a document");
        }
        is_document
    }

    /// Documentation generators put nothing but the author's text in the main column, so all of it is kept.
    /// Returns whether the page says that it came from one.
    pub(super) fn manual(&mut self) -> bool {
        let generators = pattern!("(?i-u)^(?:docutils|sphinx|docbook|asciidoctor)");
        if !self.page.metadata.tags.get("generator").is_some_and(|name| generators.is_match(name)) {
            return false;
        }
        let blocks = &self.segments.blocks;
        let has_main = blocks.iter().any(|block| block.is_within(Within::Main));
        let is_in_column = |index: &usize| blocks[*index].is_within(Within::Main) || !has_main;
        let is_text = |index: &usize| {
            is_in_column(index) && !self.is_furniture(*index) && !blocks[*index].is_within(Within::Footer)
        };
        let last = (0..blocks.len()).rfind(is_text).unwrap_or(0);
        // Sidebars inside a document have the same names as site navigation. Only being inside `main` tells them apart.
        let belongs = |index: &usize| {
            let block = &blocks[*index];
            (is_text(index) || (block.is_within(Within::Main) && *index < last)) && !is_button(block)
        };
        let additions: Vec<usize> = (self.segments.title.unwrap_or(0)..blocks.len()).filter(belongs).collect();
        self.keep_all(additions, "part of a manual");
        true
    }

    /// Keeps paragraphs that have the same container and markup as the chosen ones, so that a text is not cut short.
    pub(super) fn continuation(&mut self) {
        let blocks = &self.segments.blocks;
        let mut chosen: HashMap<u32, usize> = HashMap::new();
        for (block, _) in blocks.iter().zip(&self.choices).filter(|(_, choice)| choice.kept) {
            *chosen.entry(block.path).or_default() += block.words;
        }
        let all: usize = chosen.values().sum();
        let continues = |index: &usize| {
            let block = &blocks[*index];
            chosen.get(&block.path).is_some_and(|words| words * 3 >= all)
                && self.scores[*index] > DOUBT / 2.0
                && !is_link(block)
                && !is_button(block)
                && !self.is_furniture(*index)
        };
        let additions: Vec<usize> = (0..blocks.len()).filter(continues).collect();
        self.keep_all(additions, "continues the text");
    }

    /// Inside a container that is nearly all content, keeps the rest of its running text, code and tables.
    pub(super) fn body_text(&mut self) {
        let kept = self.kept_words();
        let is_body = |group: usize| self.kept_share(&kept, &self.segments.groups[group].blocks) >= MOSTLY;
        let belongs = |index: &usize| {
            let (block, score) = (&self.segments.blocks[*index], self.scores[*index]);
            let mut around = self.segments.around(block);
            let (parent, grandparent) = (around.next().is_some_and(is_body), around.next().is_some_and(is_body));
            let is_between = kept.over(&(0..*index)) > 0.0 && kept.over(&(index + 1..usize::MAX)) > 0.0;
            let is_plain = block.link_words * 2 <= block.words && !is_button(block);
            let is_prose =
                matches!(self.owner(*index).name(), "p" | "li" | "dt" | "dd" | "figcaption" | "summary" | "blockquote");
            let belongs = match block.kind {
                Kind::Code => parent || grandparent || is_between || score > DOUBT,
                Kind::Table => ((parent || grandparent) && score > DOUBT) || (is_between && score > 2.0 * DOUBT),
                Kind::Text => {
                    let is_close_call = score > if is_plain { 2.0 } else { 3.0 } * DOUBT;
                    is_between && ((parent && is_prose && is_plain) || ((parent || grandparent) && is_close_call))
                }
            };
            belongs && block.words > 0 && !self.is_furniture(*index)
        };
        let additions: Vec<usize> = (0..self.segments.blocks.len()).filter(belongs).collect();
        self.keep_all(additions, "inside the content");
    }
}
