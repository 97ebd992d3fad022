//! Page numbers: which to read, and how a warning lists them.

use std::ops::RangeInclusive;

use super::error::{DocumentError, Result};

/// The numbers of the pages to read.
pub fn select(page: Option<usize>, pages: usize) -> Result<RangeInclusive<usize>> {
    match page {
        None => Ok(1..=pages),
        Some(page) if (1..=pages).contains(&page) => Ok(page..=page),
        Some(page) => Err(DocumentError::NoSuchPage { page, pages }),
    }
}

/// `text` with the ascending numbers of the pages that it is about, as `2, 5-7`, if there are any.
pub fn page_warning(text: &str, numbers: &[usize]) -> Option<String> {
    let range = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    let ranges: Vec<_> = numbers.chunk_by(|a, b| a + 1 == *b).map(range).collect();
    (!ranges.is_empty()).then(|| format!("{text}: {}.", ranges.join(", ")))
}
