//! Joins glyphs into fragments of text, finding the spaces that a PDF leaves unwritten.

use std::collections::BTreeMap;

use hayro_interpret::kurbo::{Affine, Point, Rect};

use super::line::{Fragment, LOWER, RAISE, Space};
use super::unicode;

/// Gaps, as shares of the font size: the least between words, between cells, and between columns.
const WORD_GAP: f64 = 0.13;
pub const CELL_GAP: f64 = 0.22;
const COLUMN_GAP: f64 = 0.85;
/// Justification spreads Chinese and Japanese characters by up to this much.
const CJK_GAP: f64 = 0.4;
pub const MAX_PAGE_GLYPHS: usize = 1_000_000;

pub fn upright(degrees: u16) -> Affine {
    Affine::rotate(-f64::from(degrees).to_radians())
}

/// The text that runs in one direction, turned upright.
#[derive(Default)]
pub struct Layer {
    pub degrees: u16,
    pub fragments: Vec<Fragment>,
    /// Horizontal and vertical lines.
    pub rules: Vec<Rect>,
}

impl Layer {
    /// Turns a dot into a bullet if it stands just before some text. Browsers draw bullets as shapes.
    pub fn attach_bullet(&mut self, dot: Point) {
        let follows = |fragment: &&mut Fragment| {
            let (across, down) = (fragment.left - dot.x, fragment.baseline - dot.y);
            (0.4..1.6).contains(&(across / fragment.size)) && (0.15..0.55).contains(&(down / fragment.size))
        };
        if let Some(fragment) = self.fragments.iter_mut().find(follows) {
            fragment.text.insert_str(0, "• ");
            fragment.spaces.clear();
            fragment.left = dot.x;
        }
    }
}

/// One glyph, in the frame of its layer.
pub struct PlacedGlyph {
    pub origin: Point,
    pub width: f64,
    pub size: f64,
    pub font: usize,
}

#[derive(Default)]
pub struct Typesetter {
    layers: BTreeMap<u16, Vec<Fragment>>,
    degrees: u16,
    current: Option<Fragment>,
    is_raised: bool,
    after_space: bool,
    /// Spaces drawn as glyphs, less those that were only gaps.
    space_balance: isize,
    pub glyphs: usize,
    pub unnamed_glyphs: usize,
    pub guessed_glyphs: usize,
}

impl Typesetter {
    pub fn add(&mut self, mark: &PlacedGlyph, text: &str) {
        if text.chars().all(char::is_whitespace) {
            self.after_space = true;
            self.space_balance += 1;
            return;
        }
        self.glyphs += 1;
        if self.glyphs > MAX_PAGE_GLYPHS {
            return;
        }
        let Point { x, y } = mark.origin;
        // Where spaces are drawn, a gap without one is between cells, however narrow it is.
        let expects_space = self.space_balance > 0 && !self.after_space && !text.starts_with(unicode::is_unspaced);
        let widest_gap = if expects_space { CELL_GAP } else { COLUMN_GAP };
        let continues = |fragment: &Fragment| {
            let em = fragment.size.max(mark.size);
            (y - fragment.baseline).abs() < 0.55 * em && (-0.7..widest_gap).contains(&((x - fragment.right) / em))
        };
        let is_gap = |fragment: &Fragment| (WORD_GAP..COLUMN_GAP).contains(&((x - fragment.right) / mark.size));
        self.space_balance -= isize::from(!self.after_space && self.current.as_ref().is_some_and(is_gap));
        if !self.current.as_ref().is_some_and(continues) {
            self.end_fragment();
        }
        let (size, sequence) = (mark.size, self.glyphs);
        let start = || Fragment { left: x, right: x, baseline: y, size, sequence, ..Fragment::default() };
        let fragment = self.current.get_or_insert_with(start);

        // The fragment began with a footnote mark or a small letter, and this is its real size.
        if size > fragment.size * 1.1 && fragment.text.len() < 8 && !self.is_raised {
            if y - fragment.baseline > 0.2 * size {
                fragment.text = format!("{RAISE}{}{LOWER}", fragment.text.replace([RAISE, LOWER], ""));
                fragment.spaces.clear();
            }
            (fragment.size, fragment.baseline) = (size, y);
        }
        let is_raised = size < fragment.size * 0.9 && fragment.baseline - y > 0.25 * fragment.size;
        let gap = x - fragment.right;
        let is_cjk = || text.starts_with(unicode::is_unspaced) && fragment.text.ends_with(unicode::is_unspaced);
        // An accent is centred over its letter, so it starts late.
        let word_gap = if text.starts_with(unicode::is_accent) { CELL_GAP } else { WORD_GAP };
        let is_spaced =
            gap > word_gap * size && (gap > CJK_GAP * size || !is_cjk()) || self.after_space && gap > 0.03 * size;
        fragment.text.extend((self.is_raised && !is_raised).then_some(LOWER));
        if is_spaced && !fragment.text.is_empty() {
            // Raised text stays in one piece, so that its brackets do.
            let space = Space { index: fragment.text.len(), left: fragment.right, right: x };
            fragment.spaces.extend((!(is_raised && self.is_raised)).then_some(space));
            fragment.text.push(' ');
        }
        fragment.text.extend((is_raised && !self.is_raised).then_some(RAISE));
        if text.starts_with(unicode::is_right_to_left) {
            // The line will be reversed, and a ligature's letters must come out in order.
            let mut letters = String::new();
            text.chars().for_each(|character| unicode::push(&mut letters, character));
            fragment.text.extend(letters.chars().rev());
        } else {
            text.chars().for_each(|character| unicode::push(&mut fragment.text, character));
        }
        fragment.right = fragment.right.max(x + mark.width);
        if !fragment.fonts.contains(&mark.font) {
            fragment.fonts.push(mark.font);
        }
        (self.is_raised, self.after_space) = (is_raised, false);
    }

    /// Sets the direction of the glyphs to come.
    pub fn turn_to(&mut self, degrees: u16) {
        if degrees != self.degrees {
            self.end_fragment();
            self.degrees = degrees;
        }
    }

    fn end_fragment(&mut self) {
        if let Some(mut fragment) = self.current.take().filter(|fragment| !fragment.text.is_empty()) {
            fragment.text.extend(self.is_raised.then_some(LOWER));
            self.layers.entry(self.degrees).or_default().push(fragment);
        }
        self.is_raised = false;
    }

    pub fn finish(mut self, rules: &[Rect]) -> Vec<Layer> {
        self.end_fragment();
        let layer = |(degrees, fragments)| {
            let turned =
                rules.iter().filter(|_| degrees % 90 == 0).map(|rule| upright(degrees).transform_rect_bbox(*rule));
            Layer { degrees, fragments, rules: turned.collect() }
        };
        self.layers.into_iter().map(layer).collect()
    }
}
