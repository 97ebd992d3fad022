//! Everything that is not a web page: PDF, Office files, tables, feeds and text.
//!
//! Pure: bytes in, a [`Document`] out. Content that cannot be read is an error or a warning, never a silent gap.

mod delimited;
mod error;
mod feed;
mod grid;
mod html;
mod identify;
mod office;
mod pdf;
#[cfg(test)]
mod tests;
mod xml;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::panic::catch_unwind;

use serde::{Deserialize, Serialize};

pub use error::DocumentError;
pub use identify::identify;

use crate::text::decode;

type Result<T, E = DocumentError> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Html,
    /// Plain text, Markdown, source code and JSON.
    Text,
    Csv,
    /// Feeds and any other XML.
    Xml,
    Pdf,
    Docx,
    Pptx,
    Xlsx,
}

impl Kind {
    /// Whether the format is compressed, so that a small file can take much time and memory.
    pub fn is_binary(self) -> bool {
        matches!(self, Self::Pdf | Self::Docx | Self::Pptx | Self::Xlsx)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Document {
    pub title: Option<String>,
    /// ISO 8601 where the source's date could be parsed.
    pub published: Option<String>,
    /// Pages, slides or visible sheets in the whole file.
    pub pages: Option<usize>,
    pub metadata: BTreeMap<String, String>,
    /// What the body lacks, and why.
    pub warnings: Vec<String>,
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Body {
    /// Simple semantic HTML, all of it content.
    Html(String),
    /// Text to hand on untouched.
    Verbatim(String),
}

impl Document {
    fn new(body: Body) -> Self {
        Self { title: None, published: None, pages: None, metadata: BTreeMap::new(), warnings: Vec::new(), body }
    }
}

/// Reads a file of a known kind. `page` counts from 1 and selects one PDF page, slide or sheet.
pub fn convert(bytes: &[u8], kind: Kind, charset: Option<&str>, page: Option<usize>) -> Result<Document> {
    if bytes.is_empty() {
        return Err(DocumentError::Empty);
    }
    // The parsers are other people's code, and the bytes are anyone's.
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

/// The numbers of the pages to read.
fn select(page: Option<usize>, pages: usize) -> Result<RangeInclusive<usize>> {
    match page {
        None => Ok(1..=pages),
        Some(page) if (1..=pages).contains(&page) => Ok(page..=page),
        Some(page) => Err(DocumentError::NoSuchPage { page, pages }),
    }
}

/// `text` with the ascending numbers of the pages that it is about, as `2, 5-7`, if there are any.
fn page_warning(text: &str, numbers: &[usize]) -> Option<String> {
    let range = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    let ranges: Vec<_> = numbers.chunk_by(|a, b| a + 1 == *b).map(range).collect();
    (!ranges.is_empty()).then(|| format!("{text}: {}.", ranges.join(", ")))
}
