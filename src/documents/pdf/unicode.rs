//! From the shapes on a page back to the characters that were typed.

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
    let mut characters: Vec<char> = text.chars().collect();
    if text.matches(is_right_to_left).count() >= text.matches(is_left_to_right).count() {
        characters.retain(|c| !c.is_control());
        characters.reverse();
        reverse_runs(&mut characters, is_left_to_right, is_right_to_left);
    } else {
        reverse_runs(&mut characters, is_right_to_left, |c| is_left_to_right(c) || c.is_control());
    }
    characters.into_iter().collect()
}

fn reverse_runs(characters: &mut [char], belongs: impl Fn(char) -> bool, ends_run: impl Fn(char) -> bool) {
    for run in characters.split_mut(|&c| ends_run(c)) {
        if let Some((first, last)) = run.iter().position(|&c| belongs(c)).zip(run.iter().rposition(|&c| belongs(c))) {
            run[first..=last].reverse();
        }
    }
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
}
