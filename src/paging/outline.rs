//! The headings of a text, and the section that each one names.

use std::ops::Range;

use schemars::JsonSchema;
use serde::Serialize;

use super::structure::Structure;
use super::tokens;
use crate::text::{hex, pattern, shortened, words};

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct OutlineEntry {
    /// Pass it as `section`. It names this version of the page only.
    pub id: String,
    pub level: usize,
    pub heading: String,
    /// The size of the section with its subsections.
    pub tokens: usize,
}

#[derive(Debug, Clone, thiserror::Error)]
pub enum SectionError {
    #[error(
        "The page has changed since section id {0} was given, or other output options were used. Request the outline again."
    )]
    Changed(String),
    #[error("No section is called {0:?}. Choose one from the outline, or search with a query.")]
    Unknown(String),
}

impl Structure {
    fn version(&self) -> String {
        hex(&self.digest[..3])
    }

    pub fn outline(&self, text: &str) -> Vec<OutlineEntry> {
        let starts: Vec<usize> = self.headings.iter().map(|heading| heading.range.start).chain([text.len()]).collect();
        let mut before = vec![0];
        for pair in starts.windows(2) {
            before.push(before[before.len() - 1] + tokens(&text[pair[0]..pair[1]]));
        }
        let version = self.version();
        let entries = self.headings.iter().enumerate().map(|(index, heading)| OutlineEntry {
            id: format!("s{}-{version}", index + 1),
            level: heading.level,
            heading: shortened(&heading.text, 120).into_owned(),
            tokens: before[starts.partition_point(|start| *start < heading.end)] - before[index],
        });
        entries.collect()
    }

    /// The section with this id or heading. Failing an exact heading, the shortest one that holds these words.
    pub fn section(&self, name: &str) -> Result<Range<usize>, SectionError> {
        let heading = match pattern!(r"^s(\d+)-([0-9a-f]{6})$").captures(name.trim()) {
            Some(id) if id[2] != self.version() => return Err(SectionError::Changed(name.to_owned())),
            Some(id) => id[1].parse::<usize>().ok().and_then(|number| self.headings.get(number.checked_sub(1)?)),
            None => {
                let spaced =
                    |text: &str| words(text).fold(" ".to_owned(), |all, word| all + &word.to_lowercase() + " ");
                let wanted = spaced(name);
                let exact = self.headings.iter().find(|heading| heading.text == name.trim());
                let holding = self.headings.iter().filter(|it| {
                    wanted != " "
                        && (spaced(&it.text).contains(&wanted) || (!name.is_ascii() && it.text.contains(name)))
                });
                exact.or_else(|| holding.min_by_key(|heading| heading.text.len()))
            }
        };
        heading
            .map(|heading| heading.range.start..heading.end)
            .ok_or_else(|| SectionError::Unknown(shortened(name, 80).into_owned()))
    }
}

impl OutlineEntry {
    pub fn to_line(&self) -> String {
        format!("{} {} ({}, {} tokens)", "#".repeat(self.level), self.heading, self.id, self.tokens)
    }
}
