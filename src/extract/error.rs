//! Why a page could not be extracted.

use crate::dom::DomError;

#[derive(Debug, Clone, thiserror::Error, PartialEq)]
pub enum ExtractError {
    #[error(transparent)]
    Dom(#[from] DomError),
    #[error("The page's style sheets are too costly to apply. Have it rendered.")]
    TooMuchStyle,
    #[error("No content matches the target selector {0}. Check it against the page.")]
    NoMatch(String),
}
