//! Text as a person reads it: decoded, free of invisible characters, and split into words.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

use crate::budget::checkpoint;

/// A `Regex` that is compiled on first use. Each use is a checkpoint, since matching takes time in step with its input.
macro_rules! pattern {
    ($source:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($source).expect("the pattern is valid"));
        crate::budget::checkpoint();
        &*PATTERN
    }};
}
pub(crate) use pattern;

/// In hexadecimal.
pub fn sha256(bytes: &[u8]) -> String {
    hex(ring::digest::digest(&ring::digest::SHA256, bytes).as_ref())
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().fold(String::new(), |text, byte| text + &format!("{byte:02x}"))
}

/// As a browser decides: by a byte order mark, else by `label`, else as what the bytes look like.
pub fn encoding_of(bytes: &[u8], label: Option<&str>) -> &'static Encoding {
    let labelled =
        Encoding::for_bom(bytes).map(|(encoding, _)| encoding).or_else(|| Encoding::for_label(label?.as_bytes()));
    labelled.or_else(|| str::from_utf8(bytes).ok().map(|_| encoding_rs::UTF_8)).unwrap_or_else(|| {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        for piece in bytes.chunks(256 << 10) {
            checkpoint();
            detector.feed(piece, false);
        }
        detector.guess(None, Utf8Detection::Allow)
    })
}

pub fn decode<'a>(bytes: &'a [u8], label: Option<&str>) -> Cow<'a, str> {
    encoding_of(bytes, label).decode(bytes).0
}

/// `text` without the characters that show nothing and can carry a message; `None` if it has none.
///
/// A joiner, selector or direction mark stays where a script or an emoji needs it: alone, after a non-ASCII character.
pub fn without_invisible(text: &str) -> Option<String> {
    // Scripts and styles are long and nearly all ASCII, so pieces are ruled out by a test that vectorises.
    let is_suspect = |byte: u8| byte >= 0x7F || (byte < b' ' && !matches!(byte, b'\t' | b'\n'));
    let is_unwanted = |character: char| is_invisible(character) || is_modifier(character);
    let mut suspects = text
        .as_bytes()
        .chunks(32)
        .enumerate()
        .filter(|(_, bytes)| bytes.iter().fold(false, |any, it| any | is_suspect(*it)));
    let holds_unwanted = |(index, _)| {
        text[text.floor_char_boundary(32 * index)..text.ceil_char_boundary(32 * (index + 1))].contains(is_unwanted)
    };
    if !suspects.any(holds_unwanted) {
        return None;
    }
    let mut clean = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(character) = rest.chars().next() {
        let taken = subdivision_flag(rest).unwrap_or(&rest[..character.len_utf8()]);
        rest = &rest[taken.len()..];
        let needed = || match (clean.chars().next_back(), character) {
            (Some('\u{FE0F}'), '\u{200D}') => true,
            (Some(_), '\u{FE0F}') if rest.starts_with('\u{20E3}') => true,
            // No script before Hebrew joins its letters.
            (Some(before), '\u{200C}'..='\u{200F}') => before >= '\u{590}' && !is_modifier(before),
            (Some(before), _) => !before.is_ascii() && !is_modifier(before),
            (None, _) => false,
        };
        if !is_invisible(character) && (!is_modifier(character) || needed()) {
            clean.push_str(taken);
        }
    }
    Some(clean)
}

/// The flags of England, Scotland and Wales are spelt with tag characters.
fn subdivision_flag(text: &str) -> Option<&str> {
    let tags = text.strip_prefix('\u{1F3F4}')?;
    let spelt = tags.chars().take(6).map(|tag| char::from_u32((tag as u32).checked_sub(0xE0000)?));
    let spelt: String = spelt.collect::<Option<_>>()?;
    matches!(&*spelt, "gbeng\x7f" | "gbsct\x7f" | "gbwls\x7f").then(|| &text[..7 * 4])
}

fn is_invisible(character: char) -> bool {
    matches!(character,
        '\0'..='\u{8}' | '\u{E}'..='\u{1F}' | '\u{7F}'..='\u{84}' | '\u{86}'..='\u{9F}'
        | '\u{AD}' | '\u{34F}' | '\u{115F}' | '\u{1160}' | '\u{180E}' | '\u{200B}' | '\u{202A}'..='\u{202E}'
        | '\u{2060}'..='\u{206F}' | '\u{3164}' | '\u{FEFF}' | '\u{FFA0}' | '\u{FFF9}'..='\u{FFFB}'
        | '\u{1D173}'..='\u{1D17A}' | '\u{E0000}'..='\u{E007F}')
}

fn is_modifier(character: char) -> bool {
    matches!(character, '\u{200C}'..='\u{200F}' | '\u{FE00}'..='\u{FE0F}' | '\u{E0100}'..='\u{E01EF}')
}

/// Whether a character belongs to a script that is written without spaces between words.
pub fn is_unspaced(character: char) -> bool {
    matches!(character,
        '\u{E00}'..='\u{EFF}' | '\u{1000}'..='\u{109F}' | '\u{1780}'..='\u{17FF}' | '\u{3040}'..='\u{30FF}'
        | '\u{3400}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{2FFFF}')
}

/// Runs of letters and digits. Scripts without spaces give a word for every two characters, about their average.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = &rest[rest.find(char::is_alphanumeric)?..];
        let ascii = rest.bytes().position(|byte| !byte.is_ascii_alphanumeric()).unwrap_or(rest.len());
        let unspaced = rest.starts_with(is_unspaced);
        let ends = |(count, (_, character)): &(usize, (usize, char))| {
            !character.is_alphanumeric() || is_unspaced(*character) != unspaced || (unspaced && *count == 2)
        };
        let length = match rest.as_bytes().get(ascii) {
            Some(0x80..) => rest.char_indices().enumerate().find(ends).map_or(rest.len(), |(_, (at, _))| at),
            _ => ascii,
        };
        let (word, after) = rest.split_at(length);
        rest = after;
        Some(word)
    })
}

/// Collapses white space to single spaces.
pub fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        line.extend([if line.is_empty() { "" } else { " " }, word]);
    }
    line
}

/// The first `limit` characters, with an ellipsis if there were more.
pub fn shortened(text: &str, limit: usize) -> Cow<'_, str> {
    match text.char_indices().nth(limit) {
        Some((at, _)) => format!("{}…", text[..at].trim_end()).into(),
        None => text.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn payloads_go_and_needed_joiners_stay() {
        let clean = |text: &str| without_invisible(text).unwrap_or(text.into());
        assert_eq!(clean("a\u{200B}\u{200C}\u{200D}\u{E0041}b"), "ab");
        assert_eq!(clean("😀\u{FE01}\u{E0110}\u{E0111}!"), "😀\u{FE01}!");
        assert_eq!(clean("🏴\u{E0068}\u{E0069}\u{E007F}"), "🏴");
        let scotland = "🏴\u{E0067}\u{E0062}\u{E0073}\u{E0063}\u{E0074}\u{E007F}";
        for kept in ["می\u{200C}کاریم", "❤\u{FE0F}\u{200D}🔥", "1\u{FE0F}\u{20E3}", "क्\u{200D}ष", scotland]
        {
            assert_eq!(clean(kept), kept);
        }
    }

    fn rust_sources(folder: &std::path::Path) -> Vec<String> {
        let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        let sources = paths.flat_map(|path| match path.extension() {
            _ if path.is_dir() => rust_sources(&path),
            Some(extension) if extension == "rs" => vec![std::fs::read_to_string(path).unwrap()],
            _ => Vec::new(),
        });
        sources.collect()
    }

    /// A pattern is compiled when a page first needs it, which is too late to learn that it is invalid.
    #[test]
    fn every_pattern_compiles() {
        let call = regex::Regex::new(r"\bpattern!\(\s*").unwrap();
        let literal = regex::Regex::new(r##"(?s)^(?:r#"(.*?)"#|r"([^"]*)"|("(?:\\.|[^"\\])*"))"##).unwrap();
        let sources = rust_sources(&std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
        let arguments: Vec<_> = sources.iter().flat_map(|source| call.split(source).skip(1)).collect();
        assert!(!arguments.is_empty());
        for argument in arguments {
            let found = literal.captures(argument).unwrap_or_else(|| panic!("not a literal: {argument:.80}"));
            let (_, [written]) = found.extract();
            let source = found.get(3).map_or(written.to_owned(), |_| serde_json::from_str(written).unwrap());
            assert_eq!(regex::Regex::new(&source).err(), None);
        }
    }

    #[test]
    fn words_are_comparable_across_scripts() {
        assert_eq!(words("It's 5pm, 図書室へGo").collect::<Vec<_>>(), ["It", "s", "5pm", "図書", "室へ", "Go"]);
    }
}
