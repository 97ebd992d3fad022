//! Tells addresses that go on for ever from long runs of real pages.
//!
//! Addresses alone cannot: `/issues/1…9000` looks like a calendar. So a family of addresses is given up only once
//! its pages prove hollow, which is to say the same as an earlier page but for numbers and the names of dates.

use std::collections::{HashMap, HashSet};

use url::{Position, Url};

use crate::text::{pattern, sha256};

const MAX_HOLLOW_DATES: usize = 24;
/// Hollow pages in a row, each found on the one before.
const MAX_HOLLOW_RUN: usize = 50;
const MAX_YEARS_AHEAD: i64 = 3;
const SECONDS_A_YEAR: i64 = 31_556_952;
const MAX_SEGMENTS: usize = 24;
const MAX_REPEATS_OF_A_SEGMENT: usize = 3;
/// Filters and orderings multiply; one or two parameters more often name a page.
const MANY_PARAMETERS: usize = 3;
const MAX_COMBINATIONS: usize = 200;

#[derive(Default)]
pub struct Traps {
    wordings: HashSet<String>,
    hollow_dates: HashMap<String, usize>,
    combinations: HashMap<String, usize>,
}

/// A digest of a text without its numbers, dates and link targets.
pub fn wording(text: &str) -> String {
    sha256(pattern!(r"\]\([^)]*\)").split(text).map(family).collect::<String>().as_bytes())
}

fn family(text: &str) -> String {
    let is_variable = |word: &str| {
        let named = pattern!(
            r"(?ix)^(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:tember)?
                |oct(?:ober)?|nov(?:ember)?|dec(?:ember)?|(?:mon|tues|wednes|thurs|fri|satur|sun)day)$"
        );
        word.is_empty() || (word.starts_with(|it| "JFMASONDTWjfmasondtw".contains(it)) && named.is_match(word))
    };
    text.split(|it: char| !it.is_alphabetic()).filter(|word| !is_variable(word)).collect()
}

fn year_in(url: &Url) -> Option<i64> {
    let dated = pattern!(
        r"(?i)(?-u:\b)((?:19|2[01])[0-9]{2})[-/](?:0?[1-9]|1[0-2])(?-u:\b)|(?:year=|calendar/)([0-9]{4})(?-u:\b)"
    );
    let found = dated.captures(&url[Position::BeforePath..])?;
    found.get(1).or(found.get(2))?.as_str().parse().ok()
}

/// What the addresses of one calendar have in common.
fn calendar_of(url: &Url) -> Option<String> {
    let address = &url[Position::BeforePath..];
    let is_named = pattern!(r"(?i)(?:calendar|[/?&](?:year|month|week|day|date)[=/]).*[0-9]").is_match(address);
    (is_named || year_in(url).is_some()).then(|| family(address))
}

impl Traps {
    /// Notes a page, and returns the length of the run of hollow pages that ends with it.
    pub fn learn(&mut self, url: &Url, wording: &str, run_before: usize) -> usize {
        if self.wordings.insert(wording.to_owned()) {
            return 0;
        }
        if let Some(calendar) = calendar_of(url) {
            *self.hollow_dates.entry(calendar).or_default() += 1;
        }
        run_before + 1
    }

    /// Asked once for each address, when its turn has come.
    pub fn catches(&mut self, url: &Url, hollow_run: usize) -> bool {
        let this_year = 1970 + jiff::Timestamp::now().as_second() / SECONDS_A_YEAR;
        let segments: Vec<_> = url.path().split('/').filter(|segment| !segment.is_empty()).collect();
        let repeats = |segment| segments.iter().filter(|other| *other == segment).count() > MAX_REPEATS_OF_A_SEGMENT;
        let hollow_dates = calendar_of(url).and_then(|calendar| self.hollow_dates.get(&calendar));
        hollow_run >= MAX_HOLLOW_RUN
            || hollow_dates.is_some_and(|count| *count >= MAX_HOLLOW_DATES)
            || year_in(url).is_some_and(|year| year > this_year + MAX_YEARS_AHEAD)
            || segments.len() > MAX_SEGMENTS
            || segments.iter().any(repeats)
            || self.is_one_combination_too_many(url)
    }

    fn is_one_combination_too_many(&mut self, url: &Url) -> bool {
        url.query_pairs().count() >= MANY_PARAMETERS && {
            let count = self.combinations.entry(url.path().to_owned()).or_default();
            *count += 1;
            *count > MAX_COMBINATIONS
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many pages of a chain are read, of at most 500.
    fn length(path: fn(usize) -> String, text: fn(usize) -> String) -> usize {
        let (mut traps, mut run) = (Traps::default(), 0);
        let is_read = |number: &usize| {
            let url = Url::parse(&format!("https://a.test{}", path(*number))).unwrap();
            let is_caught = traps.catches(&url, run);
            run = traps.learn(&url, &wording(&text(*number)), run);
            !is_caught
        };
        (0..500).take_while(is_read).count()
    }

    fn hollow(number: usize) -> String {
        format!("No events in {} {number}. [Next](/x{number})", ["May", "June"][number % 2])
    }

    fn real(number: usize) -> String {
        "word ".repeat(number)
    }

    #[test]
    fn endless_families_are_left() {
        assert_eq!(length(|it| format!("/events/{}/{}", 2020 - it / 12, it % 12 + 1), hollow), 25);
        assert_eq!(length(|it| format!("/list?page={it}"), hollow), 51);
        assert_eq!(length(|it| format!("/events?year={}", 2190 + it), real), 0);
        assert_eq!(length(|it| "/a/b".repeat(it), real), 4);
        assert_eq!(length(|it| format!("/shop?size=1&colour=2&sort={it}"), real), 200);
    }

    #[test]
    fn long_runs_of_real_pages_are_followed() {
        assert_eq!(length(|it| format!("/chapter/{}", 2000 + it), real), 500);
        assert_eq!(length(|it| format!("/diary/2001/01/{it}"), real), 500);
    }
}
