//! From the shapes on a page back to the characters that were typed.

use unicode_bidi::{Level, ParagraphBidiInfo};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::compose;

/// Appends a glyph's character, spelling out ligatures and other presentation forms.
pub fn push(text: &mut String, character: char) {
    match character {
        'a'..='z' | 'A'..='Z' | 'ı' => match text.chars().next_back().and_then(|accent| accented(character, accent)) {
            Some(composed) => {
                text.pop();
                text.push(composed);
            }
            None => text.push(character),
        },
        '\u{FB00}'..='\u{FDFF}' | '\u{FE70}'..='\u{FEFC}' | '\u{2F00}'..='\u{2FDF}' => text.extend(character.nfkc()),
        // A cedilla may also follow its letter.
        '¸' if text.ends_with(['c', 'C']) => {
            let letter = text.pop().and_then(|letter| accented(letter, character));
            text.extend(letter);
        }
        '\u{AD}' => text.push('-'),
        // Word's bullets, from the Symbol and Wingdings fonts.
        '\u{F0B7}' | '\u{F0A7}' | '\u{F0D8}' | '\u{F076}' | '\u{F0FC}' | '\u{7F}' => text.push('•'),
        _ if character.is_control() => {}
        _ => text.push(character),
    }
}

/// TeX draws an accent, then the letter under it.
fn accented(letter: char, accent: char) -> Option<char> {
    let mark = match accent {
        '´' => '\u{301}',
        'ˆ' => '\u{302}',
        '˜' => '\u{303}',
        '¨' => '\u{308}',
        '˚' => '\u{30A}',
        'ˇ' => '\u{30C}',
        '¸' => '\u{327}',
        _ => return None,
    };
    compose(if letter == 'ı' { 'i' } else { letter }, mark)
}

pub fn is_accent(character: char) -> bool {
    !character.is_ascii() && accented('a', character).is_some()
}

/// Whether the character's script puts no spaces between words.
pub fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{2E80}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{FF00}'..='\u{FFEF}')
}

pub fn is_right_to_left(character: char) -> bool {
    matches!(character, '\u{590}'..='\u{8FF}') && !character.is_numeric()
}

/// Reorders Hebrew and Arabic, which arrive from left to right. Numbers and Latin words within keep their order.
pub fn logical_order(text: String) -> String {
    if text.is_ascii() || !text.contains(is_right_to_left) {
        return text;
    }
    let is_left_to_right = |c: char| c.is_alphanumeric() && !is_right_to_left(c);
    // Control codes bracket raised text. They are dropped from a reversed line, and otherwise stay in place.
    if text.matches(is_right_to_left).count() >= text.matches(is_left_to_right).count() {
        return reorder(&text.replace(char::is_control, ""), Level::rtl());
    }
    let pieces = text.split(char::is_control).map(|piece| reorder(piece, Level::ltr()));
    pieces.zip(text.matches(char::is_control).chain([""])).map(|(piece, control)| piece + control).collect()
}

/// The Unicode algorithm goes from logical to visual order. Applied to visual order, it undoes itself for most lines.
fn reorder(text: &str, direction: Level) -> String {
    if text.is_empty() {
        return String::new();
    }
    ParagraphBidiInfo::new(text, Some(direction)).reorder_line(0..text.len()).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ligatures_and_accents_become_letters() {
        let mut text = String::new();
        "ﬁnal produc¸˜ao t´ıtulo".chars().for_each(|character| push(&mut text, character));
        assert_eq!(text, "final produção título");
    }

    #[test]
    fn hebrew_is_reversed_and_its_numbers_are_not() {
        assert_eq!(logical_order("םלוע 123 םולש".into()), "שלום 123 עולם");
    }

    #[test]
    fn numbers_keep_their_signs_and_their_order() {
        assert_eq!(logical_order("םלוכל 50% לש החנה".into()), "הנחה של 50% לכולם");
        assert_eq!(logical_order("היה 1995 ,1990 םינשב".into()), "בשנים 1990, 1995 היה");
    }

    #[test]
    fn raised_text_stays_in_place_in_a_left_to_right_line() {
        assert_eq!(logical_order("The word םולש\u{1}2\u{2}".into()), "The word שלום\u{1}2\u{2}");
    }
}
