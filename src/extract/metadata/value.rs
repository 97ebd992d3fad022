//! Makes a metadata value fit to hand on.

use crate::text::{one_line, shortened, without_invisible};

const LONGEST_VALUE: usize = 1_000;

/// One bounded line with no invisible characters; `None` if nothing is left.
pub fn clean(text: &str) -> Option<String> {
    let text = one_line(&without_invisible(text).unwrap_or(text.to_owned()));
    (!text.is_empty()).then(|| shortened(&text, LONGEST_VALUE).into_owned())
}
