//! Writes runs with the delimiters that a Markdown parser will read back as their marks.

use super::run::{EMPHASIS, Kind, LINE_BREAK, Run, STRONG, STRUCK};
use crate::markdown::escape::{self, Context};
use crate::markdown::style::Style;

/// `open` and `after` are as for [`Printer::runs`].
pub fn print(runs: &[Run], open: u8, after: Option<char>, style: &Style, context: Context) -> String {
    let mut printer = Printer { style, context, out: String::new() };
    printer.runs(runs, open, after);
    printer.out
}

struct Printer<'a> {
    style: &'a Style,
    context: Context,
    out: String,
}

impl Printer<'_> {
    /// Writes runs that are already inside the `open` marks. `after` is the character that will follow them.
    fn runs(&mut self, mut runs: &[Run], open: u8, after: Option<char>) {
        while let Some(first) = runs.first() {
            let reach = |mark: u8| runs.iter().take_while(|run| run.marks & mark != 0).count();
            let pending = [EMPHASIS, STRONG, STRUCK]
                .into_iter()
                .filter(|mark| !self.style.plain && first.marks & !open & mark != 0);
            let Some(mark) = pending.max_by_key(|mark| reach(*mark)) else {
                self.run(first);
                runs = &runs[1..];
                continue;
            };
            let (inside, rest) = runs.split_at(reach(mark));
            let next = rest.first().map_or(after, |run| match run.kind {
                Kind::Break => None,
                Kind::Code => Some('`'),
                _ => run.text.chars().next(),
            });
            let mut inner = Printer { out: String::new(), ..*self };
            inner.runs(inside, open | mark, Some('*'));
            let is_text = inside.iter().all(|run| run.kind == Kind::Text && run.marks & !open == mark);
            if !self.wrap(&inner.out, mark, is_text, next) {
                self.runs(inside, open | mark, next);
            }
            runs = rest;
        }
    }

    fn run(&mut self, run: &Run) {
        match run.kind {
            Kind::Break => self.out.push_str(if self.style.plain { "\n" } else { LINE_BREAK }),
            _ if self.style.plain => self.out.push_str(&run.text),
            Kind::Text => self.push_text(&run.text),
            Kind::Code => {
                if self.out.ends_with('`') {
                    self.out.push(' ');
                }
                self.out.push_str(&escape::code_span(&run.text));
            }
            Kind::Markup => self.push_markup(&run.text),
        }
    }

    fn push_text(&mut self, text: &str) {
        if text.starts_with('(') && self.out.ends_with(']') {
            self.out.push('\\');
        }
        escape::inline(text, self.context, &mut self.out);
    }

    fn push_markup(&mut self, markup: &str) {
        if markup.starts_with('[') && self.out.ends_with('!') {
            self.out.insert(self.out.len() - 1, '\\');
        }
        if markup.starts_with('(') && self.out.ends_with(']') {
            self.out.push('\\');
        }
        self.out.push_str(markup);
    }

    /// Puts delimiters around `inner` where CommonMark's flanking rules let them work. Returns whether they do.
    fn wrap(&mut self, inner: &str, mark: u8, is_text: bool, next: Option<char>) -> bool {
        // A space can be at the edge of one mark where another begins or ends.
        let core = inner.trim_matches(' ');
        if core.len() < inner.len() {
            let (start, trailing) = (self.out.len(), inner.ends_with(' '));
            self.out.push_str(if inner.starts_with(' ') { " " } else { "" });
            let wrapped = !core.is_empty() && self.wrap(core, mark, is_text, if trailing { Some(' ') } else { next });
            self.out.push_str(if trailing { " " } else { "" });
            self.out.truncate(if wrapped { self.out.len() } else { start });
            return wrapped;
        }
        let is_word = |it: Option<char>| it.is_some_and(|it| !it.is_whitespace() && !is_punctuation(it));
        let starts_word = is_word(self.out.chars().next_back());
        let blocked_start = starts_word && !inner.starts_with(char::is_alphanumeric);
        let blocked_end = is_word(next) && !inner.ends_with(char::is_alphanumeric);
        if mark == STRUCK {
            // Strikethrough changes the meaning, so it is never left out. An old price must also not run into the new
            // one.
            let touches = |it: Option<char>| it.is_some_and(|it| !it.is_whitespace() && !".,;:)]*_".contains(it));
            let before = if blocked_start || self.out.ends_with('~') { " " } else { "" };
            let is_price = inner.contains(|it: char| it.is_ascii_digit());
            let after = if blocked_end || (is_price && touches(next)) { " " } else { "" };
            self.out.extend([before, "~~", inner, "~~", after]);
            return true;
        }
        let is_edge = |it: char| !it.is_alphanumeric();
        let from = if blocked_start { inner.len() - inner.trim_start_matches(is_edge).len() } else { 0 };
        let to = if blocked_end { inner.trim_end_matches(is_edge).len() } else { inner.len() };
        let wanted = if mark == STRONG { self.style.strong } else { self.style.emphasis };
        let sign = if starts_word || is_word(next) { '*' } else { wanted };
        let collides = self.out.ends_with(['*', '_']) || inner.starts_with(sign) || inner.ends_with(sign);
        let has_word = inner.contains(char::is_alphanumeric);
        if from >= to
            || collides
            || inner[..from].ends_with('\\')
            || !has_word
            || ((blocked_start || blocked_end) && !is_text)
        {
            return false;
        }
        self.push_markup(&inner[..from]);
        let delimiter = sign.to_string().repeat(if mark == STRONG { 2 } else { 1 });
        self.out.extend([&delimiter, &inner[from..to], &delimiter, &inner[to..]]);
        true
    }
}

fn is_punctuation(character: char) -> bool {
    character.is_ascii_punctuation() || "–—‘’“”…«»、。，：；！？「」『』（）،؛؟".contains(character)
}
