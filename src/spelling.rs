//! Advice for a name that we do not know.

use crate::text::shortened;

/// Below this, two names have little more in common than their first letters.
const ALIKE: f64 = 0.8;
const MAX_LISTED: usize = 12;
/// What other services call our fields.
const SYNONYMS: &[(&str, &str)] = &[
    ("limit", "maxPages"),
    ("limit", "count"),
    ("depth", "maxDepth"),
    ("format", "respondWith"),
    ("formats", "respondWith"),
    ("headers", "customHeader"),
    ("cookies", "setCookies"),
    ("selector", "targetSelector"),
    ("element", "ref"),
];

pub fn nearest<'a>(name: &str, known: &[&'a str]) -> Option<&'a str> {
    let letters = |name: &str| shortened(name, 60).replace(['_', '-'], "").to_lowercase();
    let name = letters(name);
    let synonym =
        SYNONYMS.iter().filter(|(other, _)| *other == name).find_map(|(_, ours)| known.iter().find(|it| *it == ours));
    let scored = known.iter().map(|it| (strsim::jaro_winkler(&name, &letters(it)), it));
    synonym
        .or_else(|| scored.filter(|(score, _)| *score >= ALIKE).max_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1))
        .copied()
}

/// Says that there is no such field, and what to send instead.
pub fn unknown_field(name: &str, known: &[&str]) -> String {
    let advice = match nearest(name, known) {
        Some(nearest) => format!("Did you mean {nearest}?"),
        None if known.is_empty() => "Send no fields.".to_owned(),
        None if known.len() <= MAX_LISTED => format!("The fields are {}.", known.join(", ")),
        None => "See /openapi.yaml for the fields.".to_owned(),
    };
    format!("There is no field {:?}. {advice}", shortened(name, 60))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_near_miss_or_a_synonym_is_named_and_a_stranger_is_not() {
        let known = ["allowedDomains", "blockedDomains", "maxPages", "maxDepth", "locale"];
        let found = ["allowedDomain", "max_pages", "limit", "button"].map(|name| nearest(name, &known));
        assert_eq!(found, [Some("allowedDomains"), Some("maxPages"), Some("maxPages"), None]);
    }
}
