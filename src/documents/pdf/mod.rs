//! PDF. hayro says which glyph is drawn where; the passes here recover the structure that a reader sees.

mod blocks;
mod canvas;
mod columns;
mod fonts;
mod furniture;
mod line;
mod markers;
mod metadata;
mod ruled_tables;
mod spaced_tables;
mod typesetter;
mod typography;
mod unicode;

use std::ops::RangeInclusive;

use hayro_interpret::InterpreterCache;
use hayro_interpret::hayro_syntax::{LoadPdfError, Pdf};

use self::canvas::DrawnPage;
use self::fonts::Fonts;
use self::typography::Typography;
use super::html::Blocks;
use super::pages::{page_warning, select};
use super::{Body, Document, DocumentError, Result};

const MAX_PAGES: usize = 20_000;
const MAX_GLYPHS: usize = 50_000_000;

pub fn read(bytes: &[u8], page: Option<usize>) -> Result<Document> {
    if is_cut_short(bytes) {
        return Err(DocumentError::damaged("the end of the PDF is missing"));
    }
    let pdf = Pdf::new(bytes.to_vec()).map_err(|error| match error {
        LoadPdfError::Decryption(_) => DocumentError::Encrypted,
        LoadPdfError::Invalid => DocumentError::damaged("the PDF's pages cannot be found"),
    })?;
    let count = pdf.pages().len();
    let wanted = select(page, count)?;
    DocumentError::check_limit(wanted.clone().count(), MAX_PAGES, "pages")?;

    // Running headers show only by comparison with the pages nearby.
    let first = wanted.start().saturating_sub(furniture::REACH).max(1);
    let mut pages = draw(&pdf, first..=count.min(wanted.end() + furniture::REACH))?;
    let typography = Typography::of(&pages);
    pages.iter_mut().flat_map(|page| &mut page.layers).for_each(ruled_tables::gather);
    furniture::remove(&mut pages, typography.body_size);
    pages.retain(|page| wanted.contains(&page.number));

    if pages.iter().all(|page| page.layers.is_empty()) {
        return Err(why_no_text(&pages));
    }
    let warnings = warnings(&pages);
    let mut blocks = Blocks::default();
    for page in pages.into_iter().filter(|page| !page.layers.is_empty()) {
        if count > 1 {
            blocks.marker("page", page.number);
        }
        let regions = page.layers.into_iter().flat_map(|layer| columns::reading_order(layer.fragments));
        blocks::write_page(regions, &typography, &mut blocks);
    }
    let mut document = Document { pages: Some(count), warnings, ..Document::new(Body::Html(blocks.finish())) };
    metadata::describe(pdf.metadata(), &mut document);
    Ok(document)
}

/// Detects truncation, which the parser would silently accept. Junk after the end of the file is allowed.
fn is_cut_short(bytes: &[u8]) -> bool {
    let last_keyword = bytes.windows(4).rev().find(|word| matches!(*word, b"%EOF" | b" obj"));
    last_keyword != Some(b"%EOF")
}

fn draw(pdf: &Pdf, numbers: RangeInclusive<usize>) -> Result<Vec<DrawnPage>> {
    let cache = InterpreterCache::new();
    let mut fonts = Fonts::default();
    let mut pages = Vec::new();
    let mut glyphs = 0;
    for number in numbers {
        let page = canvas::draw(&pdf.pages()[number - 1], number, &cache, &mut fonts)?;
        glyphs += page.glyphs;
        DocumentError::check_limit(glyphs, MAX_GLYPHS, "characters")?;
        pages.push(page);
    }
    fonts.style(pages.iter_mut().flat_map(|page| &mut page.layers).flat_map(|layer| &mut layer.fragments));
    Ok(pages)
}

fn why_no_text(pages: &[DrawnPage]) -> DocumentError {
    if pages.iter().any(DrawnPage::is_garbled) {
        DocumentError::UnreadableFonts
    } else if pages.iter().any(|page| page.is_damaged) {
        DocumentError::damaged("the content of its pages cannot be decoded")
    } else if pages.iter().any(|page| page.has_graphics) {
        DocumentError::Scanned
    } else {
        DocumentError::Empty
    }
}

fn warnings(pages: &[DrawnPage]) -> Vec<String> {
    let warning = |text: &str, applies: fn(&DrawnPage) -> bool| {
        let numbers: Vec<_> = pages.iter().filter(|page| applies(page)).map(|page| page.number).collect();
        page_warning(text, &numbers)
    };
    let warnings = [
        warning("Content is missing from pages that are scans or pictures and need OCR", DrawnPage::is_picture),
        warning("Content is missing from pages whose fonts do not name their characters", DrawnPage::is_garbled),
        warning("Content is missing from damaged pages", |page| page.is_damaged),
        warning("Old bitmap fonts were read by guess, so letters may be wrong, on pages", |page| page.is_guessed),
        warning("Invisible text was left out on pages", |page| page.has_hidden_text),
        warning("The text comes from the file's own OCR, and may have errors, on pages", |page| page.is_ocr),
    ];
    warnings.into_iter().flatten().collect()
}
