//! Keeps text from being read as Markdown, with no more backslashes than that takes.

use crate::text::pattern;

/// Which delimiters could pair up within the paragraph. The others need no escaping.
#[derive(Clone, Copy)]
pub struct Context {
    /// Inside a link's label, or where `[1]` could name a link.
    pub brackets: bool,
    stars: bool,
    underscores: bool,
    tildes: bool,
    backticks: bool,
    tags: bool,
    links: bool,
}

impl Context {
    pub const WORST: Self =
        Self { brackets: true, stars: true, underscores: true, tildes: true, backticks: true, tags: true, links: true };

    /// `sketch` is the paragraph's text with the delimiters that may be written around its parts.
    pub fn of(sketch: &str) -> Self {
        Self {
            brackets: false,
            stars: could_pair(sketch, '*'),
            underscores: could_pair(sketch, '_'),
            tildes: could_pair(sketch, '~') || sketch.contains("~~~"),
            backticks: sketch.matches('`').nth(1).is_some(),
            tags: sketch.contains('>'),
            links: sketch.contains('['),
        }
    }
}

/// Whether a run of `sign` that could open comes before one that could close.
fn could_pair(text: &str, sign: char) -> bool {
    let mut is_open = false;
    let mut from = 0;
    while let Some(start) = text[from..].find(sign).map(|at| from + at) {
        let rest = text[start..].trim_start_matches(sign);
        let (before, after) = (text[..start].chars().next_back(), rest.chars().next());
        let faces = |inner: Option<char>, outer: Option<char>| {
            inner.is_some_and(|it| it != ' ') && !(sign == '_' && outer.is_some_and(char::is_alphanumeric))
        };
        if is_open && faces(before, after) {
            return true;
        }
        is_open |= faces(after, before);
        from = text.len() - rest.len();
    }
    false
}

/// Escapes what could open or close inline markup. What lies beyond the ends of `text` is taken to be the worst.
pub fn inline(text: &str, context: Context, out: &mut String) {
    let mut copied = 0;
    for (at, character) in text.match_indices(['*', '_', '`', '[', ']', '<', '&', '\\', '~']) {
        let (before, rest) = (text[..at].chars().next_back(), &text[at + 1..]);
        let after = rest.chars().next();
        let both = |test: fn(char) -> bool| before.is_some_and(test) && after.is_some_and(test);
        let needed = match character {
            "*" => context.stars && !both(|it| it == ' '),
            "_" => context.underscores && !both(|it| it == ' ') && !is_inside_word(&text[..at], rest),
            "[" => context.brackets || after == Some('^') || pattern!(r"^[^\[\]]*\]\(").is_match(rest),
            "]" => context.brackets || (context.links && after == Some('(')),
            "<" => context.tags && pattern!(r"^(?:[A-Za-z/!?]|[^\s<>@]{1,64}@|[A-Za-z0-9.+@_-]{0,64}$)").is_match(rest),
            "&" => pattern!("^#?[A-Za-z0-9]{1,32};").is_match(rest),
            "\\" => after.is_none_or(|it| it.is_ascii_punctuation()),
            "~" => context.tildes && !(both(|it| it == ' ') && at > 1 && rest.len() > 1),
            _ => context.backticks,
        };
        if needed {
            out.push_str(&text[copied..at]);
            out.push('\\');
            copied = at;
        }
    }
    out.push_str(&text[copied..]);
}

/// Whether an underscore, or the pair that it is part of, has a letter on each side.
fn is_inside_word(before: &str, after: &str) -> bool {
    let (before, after) = match before.strip_suffix('_') {
        Some(before) => (before, after),
        None => (before, after.strip_prefix('_').unwrap_or(after)),
    };
    before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric)
}

pub fn label(text: &str) -> String {
    let mut out = String::new();
    inline(text, Context::WORST, &mut out);
    out
}

/// Whether a paragraph opens with `[name]:`, as the definition of a link does.
pub fn looks_like_definition(paragraph: &str) -> bool {
    paragraph.starts_with('[') && pattern!(r"^\[(?:\\.|[^\]\\])*\]:").is_match(paragraph)
}

/// Where a backslash must go so that a line of text opens no heading, list, quote, rule or table.
pub fn block_marker(line: &str) -> Option<usize> {
    if !line.starts_with(|it: char| it.is_ascii_digit() || "#>-+*_=|:<[".contains(it)) {
        return None;
    }
    if line.starts_with('[') {
        return pattern!(r"^\[\^[^\]]*\]:").find(line).map(|it| it.end() - 1);
    }
    let numbered = pattern!(r"^[0-9]{1,9}[.)](?: |$)").find(line).map(|it| it.as_str().trim_end().len() - 1);
    numbered.or(pattern!(r"^(?:#{1,6}(?: |$)|>|[-+*](?: |$)|=+ *$|[|: ]*-[-|: ]*$|(?:_ *){3,}$|[* ]+$|<[A-Za-z/!?])")
        .is_match(line)
        .then_some(0))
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
    // A parser would decode what looks like an entity.
    if out.contains(';') { pattern!("&#?[A-Za-z0-9]+;").replace_all(&out, "\\$0").into_owned() } else { out }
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
