//! What controls, walls and error screens say, in every language of `phrases.txt`.

use std::sync::{LazyLock, OnceLock};

use regex::Regex;

use crate::budget::checkpoint;
use crate::text::pattern;

const TABLE: &str = include_str!("phrases.txt");
/// White space, digits, punctuation and symbols. Rust and JavaScript read this pattern, and those of phrases, alike.
pub const SEPARATORS: &str = concat!(
    r"[\x00-\x40\x5B-\x60\x7B-\xBF\xD7\u060C\u061B\u061F\u0964\u2000-\u2BFF\u3000-\u3004\u3008-\u303F\u30FB",
    r"\uE000-\uF8FF\uFE0F\uFF00-\uFF20\u{1F000}-\u{1FAFF}]+"
);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Phrase {
    More,
    Next,
    Monthly,
    Yearly,
    Loading,
    NeedsScript,
    /// An answer to a request for consent, for or against.
    Accept,
    Privacy,
    CookieNotice,
    ConsentTitle,
    AdFree,
    RobotTitle,
    RobotCheck,
    Login,
    Subscribe,
    MembersOnly,
    NotFound,
    /// A crash or maintenance.
    Error,
}

/// The name of each phrase in the table, in the order of [`Phrase`].
#[rustfmt::skip]
const NAMES: [&str; Phrase::Error as usize + 1] = [
    "more", "next", "monthly", "yearly", "loading", "needs script", "accept", "privacy", "cookie notice",
    "consent title", "ad free", "robot title", "robot check", "login", "subscribe", "members only", "not found",
    "error",
];

/// Where in a text a phrase must stand.
#[derive(Clone, Copy)]
pub enum Place {
    Whole,
    Start,
    Anywhere,
}

impl Phrase {
    pub fn is(self, text: &str) -> bool {
        self.regex(Place::Whole).is_match(&normalise(text))
    }

    pub fn begins(self, text: &str) -> bool {
        self.regex(Place::Start).is_match(&normalise(text))
    }

    pub fn is_in(self, text: &str) -> bool {
        self.regex(Place::Anywhere).is_match(&normalise(text))
    }

    /// An article about walls and errors puts their phrases in quotation marks. A real one does not.
    pub fn is_said_in(self, text: &str) -> bool {
        let quotation = pattern!(
            r#""[^"]{1,200}"|[“„][^“”]{1,200}[“”]|«[^»]{1,200}»|「[^」]{1,200}」|(?:^| )[‘'][^.!?]{1,200}[’']"#
        );
        self.is_in(text) && self.is_in(&quotation.replace_all(text, " quotation "))
    }

    /// How many bytes of the text's words stand outside the phrase, if it has the phrase.
    pub fn rest_of(self, text: &str) -> Option<usize> {
        let text = normalise(text);
        self.regex(Place::Anywhere).find(&text).map(|found| text.len() - found.len())
    }

    /// A pattern for text that is in lower case, with one space for each run of [`SEPARATORS`] and none at its ends.
    pub fn source(self, place: Place) -> String {
        let [spaced, unspaced] = [true, false].map(|is_spaced| {
            let own = entries().filter(|entry| entry.name == NAMES[self as usize] && entry.is_spaced == is_spaced);
            let alternatives = own.map(|entry| entry.alternatives).collect::<Vec<_>>().join("|");
            alternatives.replace('(', "(?:").replace('~', "[^ ]*").replace('…', "(?: [^ ]+){0,2}")
        });
        match place {
            Place::Whole => format!("^(?:{spaced}|{unspaced})$"),
            Place::Start => format!("^(?:(?:{spaced})(?: |$)|{unspaced})"),
            Place::Anywhere => format!("(?:^| )(?:{spaced})(?: |$)|{unspaced}"),
        }
    }

    fn regex(self, place: Place) -> &'static Regex {
        static COMPILED: [[OnceLock<Regex>; 3]; NAMES.len()] = [const { [const { OnceLock::new() }; 3] }; NAMES.len()];
        checkpoint();
        let compile = || Regex::new(&self.source(place)).expect("the table's patterns are valid");
        COMPILED[self as usize][place as usize].get_or_init(compile)
    }
}

fn normalise(text: &str) -> String {
    // The Turkish capital İ leaves a dot of its own in lower case.
    let lower = text.to_lowercase().replace('\u{307}', "");
    static SPLITTER: LazyLock<Regex> = LazyLock::new(|| Regex::new(SEPARATORS).expect("the pattern is valid"));
    SPLITTER.split(&lower).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

struct Entry {
    name: &'static str,
    alternatives: &'static str,
    /// Its language puts spaces around the words of a phrase.
    is_spaced: bool,
}

fn entries() -> impl Iterator<Item = Entry> {
    TABLE.split("\n[").skip(1).flat_map(|section| {
        let is_spaced = section.lines().next().is_some_and(|head| !head.contains("unspaced"));
        let lines = section.lines().filter_map(|line| line.split_once(" = "));
        lines.map(move |(name, alternatives)| Entry { name, alternatives, is_spaced })
    })
}

#[cfg(test)]
mod tests {
    use super::Phrase::*;
    use super::*;

    #[test]
    fn every_language_has_every_phrase_in_normal_form() {
        let sections: Vec<&str> = TABLE.split("\n[").skip(1).collect();
        assert!(sections.len() >= 20);
        for (section, name) in sections.iter().flat_map(|section| NAMES.map(|name| (section, name))) {
            assert!(section.contains(&format!("\n{name} = ")), "[{} lacks {name}", &section[..3]);
        }
        for Entry { name, alternatives, .. } in entries() {
            let words = alternatives.replace(['(', ')', '|', '?', '~', '…', '[', ']', '^', '$'], " ");
            assert!(NAMES.contains(&name) && normalise(&words) == crate::text::one_line(&words), "{alternatives}");
        }
    }

    #[test]
    fn labels_match_whatever_their_case_counts_and_signs() {
        for label in
            ["Load more", "SHOW 20 MORE ▾", "Show all 45 reviews", "Mehr anzeigen", "もっと見る", "Показать ещё…"]
        {
            assert!(More.is(label), "{label}");
        }
        for label in ["Order more", "Show sign-out page", "Delete all", "More than a boat", "Mehr kaufen", ""] {
            assert!(!More.is(label), "{label}");
        }
        assert!(Next.is("İleri »") && Next.is("下一页") && !Next.is("Next step: pay"));
        assert!(Accept.begins("J’accepte tout") && !Accept.begins("Okapi"));
    }

    #[test]
    fn a_quoted_phrase_is_not_said() {
        assert!(RobotCheck.is_said_in("We're sorry. Please verify you're human."));
        assert!(!RobotCheck.is_said_in("Sites say “Please verify you're human” to everyone."));
    }
}
