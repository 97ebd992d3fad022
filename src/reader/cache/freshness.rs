//! How long a cached page may be served, and how long it is kept.

use std::time::Duration;

use crate::reader::page::Page;

const FRESH_FOR: Duration = Duration::from_secs(3_600);
/// An outline and then three sections should cost a public site one load, whatever it says of a page's age.
const LEAST_FRESH_IN_PUBLIC: Duration = Duration::from_secs(60);
/// A stale page is worth keeping if the target can say that it still stands.
const REVALIDATED_FOR: Duration = Duration::from_secs(24 * 3_600);
/// How long the copy behind a cursor outlives its last use.
pub const COPY_LIFE: Duration = Duration::from_secs(600);

/// How much longer a page is kept.
pub fn life_of(page: &Page) -> Duration {
    let whole = if page.validators.is_some() { REVALIDATED_FOR } else { FRESH_FOR };
    whole.saturating_sub(page.age())
}

/// A caller's `tolerance` takes the place of what the target has said.
pub fn is_fresh(page: &Page, tolerance: Option<Duration>) -> bool {
    page.age() < tolerance.unwrap_or_else(|| fresh_for(page.cache_policy.max_age(), page.is_public)).min(FRESH_FOR)
}

fn fresh_for(max_age: Option<Duration>, is_public: bool) -> Duration {
    max_age.unwrap_or(FRESH_FOR).max(if is_public { LEAST_FRESH_IN_PUBLIC } else { Duration::ZERO })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_public_page_is_fresh_for_longer_than_it_says() {
        let cases = [(Some(0), true), (Some(0), false), (Some(5), false), (Some(300), true), (None, false)];
        let seconds =
            cases.map(|(max_age, is_public)| fresh_for(max_age.map(Duration::from_secs), is_public).as_secs());
        assert_eq!(seconds, [60, 0, 5, 300, 3_600]);
    }
}
