//! Parts of a long text: cuts that can be continued, an outline, sections, a query and chunks. Pure.

mod chunks;
mod counted;
mod cut;
mod outline;
mod query;
mod structure;
mod terms;

pub use chunks::{Chunking, chunks};
pub use cut::{cut, title};
pub use outline::{OutlineEntry, SectionError};
pub use query::query;
pub use structure::{Structure, Syntax};

/// Longer runs are counted in pieces, since the tokenizer's time grows faster than a run's length.
const LONGEST_RUN: usize = 4_096;
/// In bytes.
const LONGEST_TOKEN: usize = 128;

/// Tokens in `cl100k_base`.
pub fn tokens(text: &str) -> usize {
    pieces(text).map(|(_, tokens)| tokens).sum()
}

/// The length in bytes and in tokens of each piece that the tokenizer takes on its own.
fn pieces(text: &str) -> impl Iterator<Item = (usize, usize)> {
    let tokenizer = bpe_openai::cl100k_base();
    let mut rest = text;
    let pieces = std::iter::from_fn(move || {
        let piece = plain_word(rest).or_else(|| tokenizer.split(rest).next())?;
        rest = &rest[piece.len()..];
        Some(piece)
    });
    let runs = pieces.flat_map(|piece| piece.as_bytes().chunks(LONGEST_RUN));
    runs.map(|run| {
        crate::budget::checkpoint();
        (run.len(), counted::remembering(run, |run| tokenizer.bpe.count(run)))
    })
}

/// Most pieces are a space and some ASCII letters, and finding those needs no pattern.
fn plain_word(text: &str) -> Option<&str> {
    let letters = text.as_bytes().strip_prefix(b" ")?;
    let length = letters.iter().position(|byte| !byte.is_ascii_alphabetic())?;
    (length > 0 && letters[length].is_ascii()).then(|| &text[..=length])
}

/// How many bytes at the start of a piece that is too long take no more than `most` tokens.
fn start_within(piece: &[u8], most: usize) -> usize {
    let (mut fits, mut is_over) = (0, piece.len());
    while fits + 1 < is_over {
        let middle = fits.midpoint(is_over);
        if bpe_openai::cl100k_base().bpe.count(&piece[..middle]) <= most {
            fits = middle;
        } else {
            is_over = middle;
        }
    }
    fits
}

/// The most that one answer may hold.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct SizeLimit {
    pub chars: Option<usize>,
    pub tokens: Option<usize>,
}

impl SizeLimit {
    pub fn is_set(self) -> bool {
        self != Self::default()
    }

    /// How many bytes at the start of `text` are within the bound.
    fn reach(self, text: &str) -> usize {
        let by_chars = self.chars.and_then(|chars| text.char_indices().nth(chars)).map_or(text.len(), |(at, _)| at);
        let Some(mut left) = self.tokens else { return by_chars };
        // The tokenizer would scan to the end of a run, however far beyond the bound that is.
        let window = text.floor_char_boundary(by_chars.min(left.saturating_mul(LONGEST_TOKEN)));
        let mut reach = 0;
        for (length, tokens) in pieces(&text[..window]) {
            if tokens > left {
                return text.floor_char_boundary(reach + start_within(&text.as_bytes()[reach..reach + length], left));
            }
            (reach, left) = (reach + length, left - tokens);
        }
        window
    }

    pub fn holds(self, text: &str) -> bool {
        self.reach(text) == text.len()
    }

    /// What is left after `text`.
    fn less(self, text: &str) -> Self {
        Self {
            chars: self.chars.map(|chars| chars.saturating_sub(text.chars().count())),
            tokens: self.tokens.map(|most| most.saturating_sub(tokens(text))),
        }
    }
}

#[cfg(test)]
mod tests;
