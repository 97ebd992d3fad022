//! One paragraph: runs of text with their marks and links.

mod printer;
mod run;

pub use run::{EMPHASIS, Kind, LINE_BREAK, STRONG, STRUCK};

use self::printer::print;
use self::run::Run;
use super::escape::{self, Context};
use super::style::Style;

/// Collects runs and collapses white space as a browser does.
#[derive(Default)]
pub struct Paragraph {
    runs: Vec<Run>,
    gap: Gap,
}

/// What lies between the last run and the next, weakest first.
#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Gap {
    #[default]
    None,
    /// Two styled elements touch. Their margins are unknown, so the words on each side decide whether a space is due.
    Seam,
    /// The edge of a box: a space, unless it would split a price.
    Box,
    Space,
}

impl Gap {
    fn shows(self, before: &str, after: &str) -> bool {
        let is_currency = |it: char| "$€£¥₹".contains(it);
        let is_digit = |it: char| it.is_ascii_digit();
        match self {
            Self::None => false,
            Self::Seam => {
                let ends_word = before.ends_with(|it: char| it.is_lowercase() || is_digit(it) || ":%)".contains(it));
                (ends_word && after.starts_with(|it: char| it.is_uppercase() || "$£".contains(it)))
                    || (before.ends_with(char::is_lowercase) && after.starts_with(is_digit))
            }
            Self::Box => {
                let is_fraction = after.strip_prefix(['.', ',']).is_some_and(|it| it.chars().all(is_digit));
                let is_sign = before.strip_suffix(is_currency).is_some_and(|it| !it.trim_end().ends_with(is_digit));
                !((is_sign && after.starts_with(is_digit)) || (before.ends_with(is_digit) && is_fraction))
            }
            Self::Space => true,
        }
    }
}

impl Paragraph {
    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    pub fn space(&mut self) {
        self.gap = Gap::Space;
    }

    pub fn gap(&mut self, gap: Gap) {
        if gap > self.gap {
            self.gap = gap;
        }
    }

    /// The last few words, unless a space has ended them.
    pub fn tail(&self) -> &str {
        let text = self.runs.last().filter(|_| self.gap != Gap::Space).map_or("", |run| &run.text);
        &text[text.floor_char_boundary(text.len().saturating_sub(24))..]
    }

    /// Makes what comes next touch the last word.
    pub fn join(&mut self) {
        self.gap = Gap::None;
    }

    pub fn ends_with_break(&self) -> bool {
        self.runs.last().is_some_and(|run| run.kind == Kind::Break)
    }

    pub fn line_break(&mut self) {
        if !self.is_empty() && !self.ends_with_break() {
            self.runs.push(Run { text: String::new(), kind: Kind::Break, marks: 0, link: None });
        }
    }

    pub fn text(&mut self, text: &str, kind: Kind, marks: u8, link: Option<usize>) {
        for (index, word) in text.split(|it: char| it.is_whitespace() && it != '\u{3000}').enumerate() {
            if index > 0 {
                self.space();
            }
            let word = word.trim_matches(|it| it == '\u{3000}');
            if !word.is_empty() {
                self.push(word, kind, marks, link);
            }
        }
    }

    pub fn push(&mut self, text: &str, kind: Kind, marks: u8, link: Option<usize>) {
        let gap = std::mem::take(&mut self.gap);
        if let Some(last) = self.runs.last().filter(|last| last.kind != Kind::Break && gap.shows(&last.text, text)) {
            // A space gets only the marks that both its neighbours have, since `** bold**` would not parse.
            let link = link.filter(|_| last.link == link);
            let in_code = kind == Kind::Code && last.kind == kind && last.marks == marks && last.link == link;
            self.append(" ", if in_code { kind } else { Kind::Text }, last.marks & marks, link);
        }
        self.append(text, kind, marks, link);
    }

    /// Keeps what comes next out of the current code span.
    pub fn end_code(&mut self) {
        if self.gap != Gap::None && self.runs.last().is_some_and(|last| last.kind == Kind::Code) {
            self.runs.push(Run { text: String::new(), kind: Kind::Text, ..self.runs[self.runs.len() - 1] });
        }
    }

    /// Takes back the space before something that was left out.
    fn trim_end(&mut self) {
        if let Some(last) = self.runs.last_mut().filter(|last| last.kind == Kind::Text) {
            last.text.truncate(last.text.trim_end().len());
        }
        self.runs.pop_if(|last| last.kind == Kind::Text && last.text.is_empty());
    }

    fn append(&mut self, text: &str, kind: Kind, marks: u8, link: Option<usize>) {
        match self.runs.last_mut() {
            Some(last) if (last.kind, last.marks, last.link) == (kind, marks, link) => last.text.push_str(text),
            _ => self.runs.push(Run { text: text.to_owned(), kind, marks, link }),
        }
    }

    /// Empties the paragraph into Markdown. `link` turns a link element's id and its label into markup.
    pub fn finish(
        &mut self,
        style: &Style,
        shares_line: bool,
        mut link: impl FnMut(usize, &str) -> Option<String>,
    ) -> String {
        let mut runs = std::mem::take(self).runs;
        runs.retain(|run| run.kind == Kind::Break || !run.text.is_empty());
        runs.pop_if(|run| run.kind == Kind::Break);
        // Even in a code span, `]:` would turn a link that opens the paragraph into a definition.
        let first_label = runs.iter_mut().take_while(|run| run.link.is_some());
        first_label
            .filter(|run| run.kind == Kind::Code && run.text.contains("]:"))
            .for_each(|run| run.kind = Kind::Text);
        let mut context = if shares_line { Context::WORST } else { Context::of(&sketch(&runs)) };
        context.brackets = style.references.is_some();

        let mut linked = Paragraph::default();
        for group in runs.chunk_by(|a, b| a.link == b.link) {
            let shared = group.iter().fold(u8::MAX, |marks, run| marks & run.marks);
            let markup = group[0].link.and_then(|id| {
                let mut context = context;
                context.brackets = true;
                link(id, &print(group, shared, Some(']'), style, context))
            });
            match markup {
                Some(markup) if markup.is_empty() => linked.trim_end(),
                Some(markup) => linked.append(&markup, Kind::Markup, shared, None),
                None => group.iter().for_each(|run| linked.append(&run.text, run.kind, run.marks, None)),
            }
        }
        let mut text = print(&linked.runs, 0, None, style, context);
        if !style.plain
            && linked.runs.first().is_some_and(|run| run.kind == Kind::Text)
            && escape::looks_like_definition(&text)
        {
            text.insert(0, '\\');
        }
        text
    }
}

/// The text with every delimiter that could be written in it, to tell which of its own characters need escaping.
fn sketch(runs: &[Run]) -> String {
    let mut sketch = String::new();
    for run in runs {
        let is_marked = |marks| run.marks & marks != 0;
        sketch.push_str(if is_marked(STRONG | EMPHASIS) { "*x*._x_" } else { "" });
        sketch.push_str(if is_marked(STRUCK) { "~x~" } else { "" });
        sketch.push_str(if run.link.is_some() { "[" } else { "" });
        sketch.extend([if run.kind == Kind::Code { "``" } else { "" }, ".", &run.text, "."]);
    }
    sketch
}
