//! Keeps text from being read as Markdown, with no more backslashes than that takes.

use crate::text::pattern;

#[derive(Clone, Copy, Default)]
pub struct Context {
    /// Inside a link's label, or where `[1]` could name a link.
    pub brackets: bool,
    /// The paragraph has a second tilde for one to pair with.
    pub tildes: bool,
}

/// Escapes what could open or close inline markup. What lies beyond the ends of `text` is taken to be the worst.
pub fn inline(text: &str, context: Context, out: &mut String) {
    let mut copied = 0;
    for (at, character) in text.match_indices(['*', '_', '`', '[', ']', '<', '&', '\\', '~']) {
        let (before, rest) = (text[..at].chars().next_back(), &text[at + 1..]);
        let after = rest.chars().next();
        let both = |test: fn(char) -> bool| before.is_some_and(test) && after.is_some_and(test);
        let needed = match character {
            "*" => !both(|it| it == ' '),
            "_" => !both(|it| it == ' ') && !both(char::is_alphanumeric),
            "[" => context.brackets || after == Some('^'),
            "]" => context.brackets || matches!(after, Some('(' | ':')),
            "<" => after.is_none() || pattern!(r"^(?:[A-Za-z/!?]|[^\s<>@]{1,64}@)").is_match(rest),
            "&" => pattern!("^#?[A-Za-z0-9]{1,32};").is_match(rest),
            "\\" => after.is_none_or(|it| it.is_ascii_punctuation()),
            "~" => context.tildes && !both(|it| it == ' '),
            _ => true,
        };
        if needed {
            out.push_str(&text[copied..at]);
            out.push('\\');
            copied = at;
        }
    }
    out.push_str(&text[copied..]);
}

pub fn label(text: &str) -> String {
    let mut out = String::new();
    inline(text, Context { brackets: true, tildes: true }, &mut out);
    out
}

/// Where a backslash must go so that a line of text opens no heading, list, quote, rule or table.
pub fn block_marker(line: &str) -> Option<usize> {
    if !line.starts_with(|it: char| it.is_ascii_digit() || "#>-+*_=|:".contains(it)) {
        return None;
    }
    let numbered = pattern!(r"^[0-9]{1,9}[.)](?: |$)").find(line).map(|it| it.as_str().trim_end().len() - 1);
    numbered.or(pattern!(r"^(?:#{1,6}(?: |$)|>|[-+*](?: |$)|=+ *$|[|: ]*-[-|: ]*$|[_ ]+$)").is_match(line).then_some(0))
}

/// The text of a heading, whose closing `#` would otherwise be dropped.
pub fn heading(text: &str) -> String {
    let stem = text.trim_end_matches('#');
    if stem.len() < text.len() && (stem.is_empty() || stem.ends_with(' ')) {
        return format!("{stem}\\{}", &text[stem.len()..]);
    }
    text.to_owned()
}

/// A link destination that holds no space and no loose parenthesis.
pub fn destination(url: &str) -> String {
    let depth = url.chars().try_fold(0_u8, |depth, character| match character {
        '(' => (depth < 2).then_some(depth + 1),
        ')' => depth.checked_sub(1),
        _ => Some(depth),
    });
    let mut out = String::with_capacity(url.len());
    for character in url.chars() {
        match character {
            '(' | ')' if depth == Some(0) => out.push(character),
            '(' | ')' | '<' | '>' | '\\' | '|' | '`' | '\0'..=' ' => out += &format!("%{:02X}", character as u32),
            _ => out.push(character),
        }
    }
    out
}

/// A run of backticks longer than any in `code`.
pub fn fence(code: &str, shortest: usize) -> String {
    let longest = code.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(shortest.max(longest + 1))
}

pub fn code_span(code: &str) -> String {
    let fence = fence(code, 1);
    let pad = if code.starts_with('`') || code.ends_with('`') { " " } else { "" };
    format!("{fence}{pad}{code}{pad}{fence}")
}
