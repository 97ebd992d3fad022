//! Positioned text. Lengths are in points, and y grows down the page.

use super::unicode::{is_unspaced, logical_order};
use crate::documents::html::escape;

/// Control codes, which page text never holds, bracket raised text: 10⁶ must not read as 106.
pub const RAISE: char = '\u{1}';
pub const LOWER: char = '\u{2}';

/// Text on one baseline with no wide gap in it, or a whole ruled table.
#[derive(Default)]
pub struct Fragment {
    /// In visual order.
    pub text: String,
    pub left: f64,
    pub right: f64,
    pub baseline: f64,
    pub size: f64,
    /// The position in the order of drawing.
    pub sequence: usize,
    pub spaces: Vec<Space>,
    pub fonts: Vec<usize>,
    pub is_bold: bool,
    pub is_monospace: bool,
    pub table_html: Option<String>,
}

/// A space in a fragment: where it is in the text, and the gap on the page.
pub struct Space {
    pub index: usize,
    pub left: f64,
    pub right: f64,
}

impl Fragment {
    pub fn width(&self) -> f64 {
        self.right - self.left
    }

    /// The text in pieces, cut at the spaces that prove to lie between two tightly set cells.
    pub fn pieces(&self, is_boundary: impl Fn(&Space) -> bool) -> Vec<Self> {
        let end = Space { index: self.text.len(), left: self.right, right: self.right };
        let (mut start, mut left) = (0, self.left);
        let piece = |space: &Space| {
            let text = self.text[start..space.index].to_owned();
            let piece =
                Self { text, left, right: space.left, spaces: vec![], fonts: vec![], table_html: None, ..*self };
            (start, left) = (space.index + 1, space.right);
            piece
        };
        self.spaces.iter().filter(|space| is_boundary(space)).chain([&end]).map(piece).collect()
    }
}

/// The fragments on one baseline, from left to right. Never empty.
pub struct Line(pub Vec<Fragment>);

/// Groups fragments into lines, from the top down.
pub fn lines(mut fragments: Vec<Fragment>) -> Vec<Line> {
    fragments.sort_by(|a, b| a.baseline.total_cmp(&b.baseline));
    let mut lines: Vec<Line> = Vec::new();
    for fragment in fragments {
        match lines.last_mut() {
            Some(Line(line)) if share_line(&line[0], &fragment) => line.push(fragment),
            _ => lines.push(Line(vec![fragment])),
        }
    }
    for Line(line) in &mut lines {
        line.sort_by(|a, b| a.left.total_cmp(&b.left));
        // Shadows and imitation bold draw the same text twice.
        line.dedup_by(|a, b| a.text == b.text && a.left - b.left < a.size * 0.15);
    }
    lines
}

fn share_line(upper: &Fragment, lower: &Fragment) -> bool {
    lower.baseline - upper.baseline < 0.6 * upper.size.min(lower.size)
        && upper.table_html.is_none()
        && lower.table_html.is_none()
}

impl Line {
    /// The fragment that sets the line's size and position. It is never a bullet or a footnote mark.
    pub fn main(&self) -> &Fragment {
        self.0.iter().max_by_key(|fragment| fragment.text.len()).unwrap_or(&self.0[0])
    }

    pub fn left(&self) -> f64 {
        self.0[0].left
    }

    pub fn right(&self) -> f64 {
        self.0.iter().fold(self.left(), |right, fragment| right.max(fragment.right))
    }

    pub fn is_monospace(&self) -> bool {
        self.0.iter().all(|fragment| fragment.is_monospace)
    }

    pub fn text(&self) -> String {
        let mut text = self.0[0].text.clone();
        for (before, fragment) in self.0.iter().zip(&self.0[1..]) {
            if !(-0.3..0.12).contains(&((fragment.left - before.right) / fragment.size)) {
                text.push(' ');
            }
            text += &fragment.text;
        }
        logical_order(text)
    }
}

/// Continues `text` with its next line. `is_compound` says whether a word is hyphenated even when it is not broken.
pub fn join(text: &mut String, next: &str, is_compound: impl Fn(&str) -> bool) {
    let last_word = text.rsplit(|c: char| c.is_whitespace() || is_unspaced(c)).next().unwrap_or_default();
    let stem = last_word.strip_suffix(['-', '\u{2010}']).filter(|stem| stem.ends_with(char::is_alphanumeric));
    if let Some(stem) = stem {
        let stem = stem.trim_start_matches(|c: char| !c.is_alphanumeric());
        let rest = next.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        let is_broken_word = stem.chars().all(char::is_alphabetic) && rest.starts_with(char::is_lowercase);
        if is_broken_word && !is_compound(&format!("{stem}-{rest}")) {
            text.pop();
        }
    } else if !(text.is_empty()
        || continues_url(last_word, next)
        || text.ends_with(is_unspaced) && next.starts_with(is_unspaced))
    {
        text.push(' ');
    }
    text.push_str(next);
}

/// A long address is broken after a dot or a slash.
fn continues_url(last_word: &str, next: &str) -> bool {
    let next_word = next.split(' ').next().unwrap_or_default();
    let is_path = next_word.contains('/') && !next_word.contains("://");
    last_word.contains("://") && last_word.ends_with(['.', '/']) && is_path
}

pub fn to_html(text: &str) -> String {
    escape(text).replace(RAISE, "<sup>").replace(LOWER, "</sup>")
}
