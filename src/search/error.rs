//! Why a search gave no results.

use crate::failure::{Failure, Fault};

#[derive(Debug, thiserror::Error)]
pub enum SearchError {
    #[error("Search is not set up. Start Lectern with --search-url (LECTERN_SEARCH_URL) naming a SearXNG instance.")]
    NoProvider,
    #[error("SearXNG refuses to answer in JSON. Add json to search.formats in its settings.yml.")]
    JsonIsOff,
    #[error("The search provider failed: {0} Check --search-url, or try again later.")]
    Provider(String),
    #[error(
        "The search provider redirected to another address, which is not followed. Give --search-url its final address."
    )]
    Redirected,
    #[error("The search provider's engines did not answer: {0}. Try again later, or turn on more in its settings.yml.")]
    EnginesDown(String),
    #[error("No results for {0:?}. Try fewer or other words.")]
    NoResults(String),
    #[error(
        "No results for {words:?}, though some engines did not answer: {engines}. Try other words, or again later."
    )]
    NoResultsFromSome { words: String, engines: String },
}

impl From<SearchError> for Failure {
    fn from(error: SearchError) -> Self {
        let fault = match error {
            SearchError::NoProvider | SearchError::JsonIsOff => Fault::NotConfigured,
            SearchError::Provider(_) | SearchError::Redirected | SearchError::EnginesDown(_) => Fault::Unavailable,
            SearchError::NoResults(_) | SearchError::NoResultsFromSome { .. } => Fault::Unreadable,
        };
        fault.because(error.to_string())
    }
}
