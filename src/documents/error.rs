//! Why a file could not be read.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

pub type Result<T, E = DocumentError> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum DocumentError {
    #[error("Unsupported file type: {0}. Convert it to PDF, DOCX, PPTX, XLSX, CSV, HTML or text.")]
    Unsupported(String),
    #[error("The file is encrypted. Save a copy without the password and read that.")]
    Encrypted,
    #[error("The PDF has no text layer where it was read: it is scanned or drawn as images. Run OCR on it first.")]
    Scanned,
    #[error("The PDF's fonts do not say which characters they draw. Run OCR on it, or export it again.")]
    UnreadableFonts,
    #[error("The file is damaged or truncated: {0}. Download or export it again.")]
    Damaged(String),
    #[error("The file is too large: {0}. Split it into smaller files.")]
    TooLarge(String),
    #[error("The document, or the page asked for, is empty. Check that it is the one you meant.")]
    Empty,
    #[error("There is no page {page}. Ask for a page from 1 to {pages}.")]
    NoSuchPage { page: usize, pages: usize },
}

impl DocumentError {
    pub(super) fn damaged(cause: impl Display) -> Self {
        Self::Damaged(cause.to_string())
    }

    /// Fails if there are more than `limit` of `what`.
    pub(super) fn check_limit(count: usize, limit: usize, what: &str) -> Result<(), Self> {
        if count > limit { Err(Self::TooLarge(format!("it has more than {limit} {what}"))) } else { Ok(()) }
    }
}
