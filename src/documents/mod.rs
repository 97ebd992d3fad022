//! Everything that is not a web page: PDF, Office files, tables, feeds and text.
//!
//! Pure: bytes in, a [`Document`] out. Content that cannot be read is an error or a warning, never a silent gap.

mod delimited;
mod document;
mod error;
mod feed;
mod grid;
mod html;
mod identify;
mod office;
mod pages;
mod pdf;
#[cfg(test)]
mod tests;
mod xml;

use std::panic::catch_unwind;

pub use document::{Body, Document, Kind};
pub use error::DocumentError;
pub use identify::identify;

use self::error::Result;
use crate::text::decode;

/// Reads a file of a known kind. `page` counts from 1 and selects one PDF page, slide or sheet.
pub fn convert(bytes: &[u8], kind: Kind, charset: Option<&str>, page: Option<usize>) -> Result<Document> {
    if bytes.is_empty() {
        return Err(DocumentError::Empty);
    }
    // Third-party parsers may panic on untrusted bytes.
    let mut document = catch_unwind(|| read(bytes, kind, charset, page))
        .unwrap_or_else(|_| Err(DocumentError::damaged("its structure made the parser fail")))?;
    let (Body::Html(body) | Body::Verbatim(body)) = &document.body;
    if body.trim().is_empty() {
        return Err(DocumentError::Empty);
    }
    if page.is_some() && document.pages.is_none() {
        document.warnings.push("This format has no pages, so the whole document was read.".into());
    }
    Ok(document)
}

fn read(bytes: &[u8], kind: Kind, charset: Option<&str>, page: Option<usize>) -> Result<Document> {
    match kind {
        Kind::Html => Ok(Document::new(Body::Html(decode(bytes, charset).into_owned()))),
        Kind::Text => Ok(Document::new(Body::Verbatim(decode(bytes, charset).into_owned()))),
        Kind::Csv => delimited::read(&decode(bytes, charset)),
        Kind::Xml => {
            let source = xml::decode(bytes, charset);
            if feed::is_feed(&source) { feed::read(&source) } else { Ok(Document::new(Body::Verbatim(source))) }
        }
        Kind::Pdf => pdf::read(bytes, page),
        Kind::Docx => office::docx::read(bytes),
        Kind::Pptx => office::pptx::read(bytes, page),
        Kind::Xlsx => office::xlsx::read(bytes, page),
    }
}
