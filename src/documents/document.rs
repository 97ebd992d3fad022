//! The kinds of file, and what reading one gives.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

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
    pub(super) fn new(body: Body) -> Self {
        Self { title: None, published: None, pages: None, metadata: BTreeMap::new(), warnings: Vec::new(), body }
    }
}
