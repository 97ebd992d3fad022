//! Keeps a caller's words from being read as SearXNG's commands, for which it has no escape.

use crate::text::pattern;

/// SearXNG takes a word as a command by how it begins: `:fr` is a language, `<3` a timeout, `!wp` an engine and `!!w`
/// a redirect. In quotes, such a word goes to the engines.
pub fn as_text(words: &str) -> String {
    let mut in_phrase = false;
    // Python also splits at these control characters.
    let words = words.split(|it: char| it.is_whitespace() || matches!(it, '\x1C'..='\x1F')).filter(|it| !it.is_empty());
    let words = words.map(|word| {
        let text = match pattern!(r"^(?:[!?].|:\w|<\p{N}+$)").is_match(word) {
            false => word.to_owned(),
            true if !in_phrase && !word.contains('"') => format!("\"{word}\""),
            // Another quote would end the caller's phrase. A sign that stands alone is no command.
            true => {
                let rest = word.trim_start_matches(['!', '?', ':', '<']);
                let signs = word[..word.len() - rest.len()].chars().flat_map(|sign| [sign, ' ']);
                (signs.collect::<String>() + rest).trim_end().to_owned()
            }
        };
        in_phrase ^= word.matches('"').count() % 2 == 1;
        text
    });
    words.collect::<Vec<_>>().join(" ")
}

/// SearXNG answers a query such as `random color` itself, by its first word, and then asks no engine.
pub fn without_keyword(text: &str) -> Option<String> {
    let (first, rest) = text.split_once(' ').filter(|(first, _)| first.chars().all(char::is_alphabetic))?;
    Some(format!("\"{first}\" {rest}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_would_be_a_command_is_changed() {
        for (words, text) in [
            ("css :has selector", r#"css ":has" selector"#),
            ("laptops <500 dollars", r#"laptops "<500" dollars"#),
            ("!!a\u{A0}!!\u{1F}!wp", r#""!!a" "!!" "!wp""#),
            (r#""use !!a or :not" :is"#, r#""use ! ! a or : not" ":is""#),
            ("a < b : <div> ::before site:a.com why? !", "a < b : <div> ::before site:a.com why? !"),
        ] {
            assert_eq!(as_text(words), text);
        }
    }
}
