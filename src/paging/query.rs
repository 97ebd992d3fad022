//! The passages of a text that best match some words, by BM25, in page order.

use std::collections::BTreeSet;
use std::ops::Range;

use foldhash::HashMap;
use rust_stemmers::{Algorithm, Stemmer};

use super::cut::{cut, render};
use super::structure::Structure;
use super::{Bound, tokens};
use crate::text::{is_unspaced, pattern};

const DEFAULT_TOKENS: usize = 2_000;
/// A section longer than this many characters is ranked in pieces, so that one cannot fill the answer.
const PASSAGE_CHARS: usize = 700;
const SATURATION: f32 = 1.2;
const LENGTH_BIAS: f32 = 0.6;
/// What a passage gains from matches in the one before and the one after it, and in its headings.
const NEIGHBOUR_WEIGHT: f32 = 0.2;
const HEADING_WEIGHT: f32 = 0.5;
/// Passages that score less than this share of the best are left out even if there is room.
const WEAKEST: f32 = 0.2;
const MAX_TERMS: usize = 64;
const MAX_TRIED: usize = 200;
/// Questions are full of these, and in a manual they are rare enough to look telling.
const QUESTION_WORDS: &str = "a an and are be can could do does for from how i if in is it me my of on or should that the there this to \
    way we what when where which who why will with would you your";

pub struct Found {
    pub text: String,
    pub has_gaps: bool,
}

struct Passage {
    range: Range<usize>,
    /// The heading that it stands under.
    heading: Option<usize>,
    length: usize,
    counts: Vec<f32>,
}

/// `None` if no word of `question` is in `range`.
pub fn query(text: &str, structure: &Structure, range: Range<usize>, question: &str, bound: Bound) -> Option<Found> {
    let bound = if bound.is_set() { bound } else { Bound { tokens: Some(DEFAULT_TOKENS), chars: None } };
    let mut matcher = Matcher::new(question);
    let passages = split(text, structure, range.clone(), &mut matcher);
    let scores = score(&passages, structure, &mut matcher);
    let mut ranked: Vec<usize> = (0..passages.len()).filter(|index| scores[*index] > 0.0).collect();
    ranked.sort_by(|a, b| scores[*b].total_cmp(&scores[*a]));
    let best = *ranked.first()?;

    let assemble =
        |chosen: &BTreeSet<usize>| assemble(text, structure, &range, chosen.iter().map(|index| &passages[*index]));
    let mut chosen = BTreeSet::new();
    let mut room = bound;
    for index in ranked.iter().copied().take(MAX_TRIED).filter(|index| scores[*index] >= WEAKEST * scores[best]) {
        if room.holds(&text[passages[index].range.clone()]) {
            chosen.insert(index);
            let answer = assemble(&chosen).text;
            if bound.holds(&answer) {
                room = bound.less(&answer);
            } else {
                chosen.remove(&index);
            }
        }
    }
    if !chosen.contains(&best) {
        return Some(Found { text: cut(text, structure, passages[best].range.clone(), bound).text, has_gaps: true });
    }
    Some(assemble(&chosen))
}

fn split(text: &str, structure: &Structure, range: Range<usize>, matcher: &mut Matcher) -> Vec<Passage> {
    let mut passages = Vec::new();
    let mut start = range.start;
    while start < range.end {
        let next_heading = structure.headings.partition_point(|heading| heading.range.start <= start);
        let section_end =
            structure.headings.get(next_heading).map_or(range.end, |next| next.range.start.min(range.end));
        let heading = next_heading.checked_sub(1);
        let body_start = heading
            .map_or(start, |it| structure.block_at(structure.headings[it].range.start, text).end.max(start))
            .min(section_end);
        // Link targets are long, and are not what a passage says.
        let window = &text[body_start..text.floor_char_boundary(section_end.min(body_start + 2 * PASSAGE_CHARS))];
        let targets: usize = pattern!(r"\]\([^\s)]*").find_iter(window).map(|target| target.len()).sum();
        let bound = Bound { chars: Some(PASSAGE_CHARS + targets / 2), tokens: None };
        let end = cut(text, structure, body_start..section_end, bound).next.unwrap_or(section_end);
        let (counts, length) = matcher.count(&text[start..end]);
        passages.push(Passage { range: start..end, heading, length, counts });
        start = end;
    }
    passages
}

fn score(passages: &[Passage], structure: &Structure, matcher: &mut Matcher) -> Vec<f32> {
    let total = passages.len() as f32;
    let mean_length = passages.iter().map(|passage| passage.length).sum::<usize>() as f32 / total;
    let rarity = |term: usize| {
        let holding = passages.iter().filter(|passage| passage.counts[term] > 0.0).count() as f32;
        (1.0 + (total - holding + 0.5) / (holding + 0.5)).ln()
    };
    let rarities: Vec<f32> = (0..matcher.terms.len()).map(rarity).collect();
    let headings: Vec<Vec<f32>> = structure.headings.iter().map(|heading| matcher.count(&heading.text).0).collect();
    let score = |(index, passage): (usize, &Passage)| {
        let near = [index.wrapping_sub(1), index + 1]
            .map(|at| passages.get(at).filter(|near| near.heading == passage.heading));
        let damping = SATURATION * (1.0 - LENGTH_BIAS + LENGTH_BIAS * passage.length as f32 / mean_length.max(1.0));
        let by_term = rarities.iter().enumerate().map(|(term, rarity)| {
            let count = passage.counts[term]
                + NEIGHBOUR_WEIGHT * near.iter().flatten().map(|near| near.counts[term].min(1.0)).sum::<f32>()
                + HEADING_WEIGHT * passage.heading.map_or(0.0, |heading| headings[heading][term]);
            rarity * count * (SATURATION + 1.0) / (count + damping)
        });
        by_term.sum::<f32>()
    };
    passages.iter().enumerate().map(score).collect()
}

/// The chosen passages, each under its heading, with a mark wherever something was skipped.
fn assemble<'a>(
    text: &str,
    structure: &Structure,
    within: &Range<usize>,
    chosen: impl Iterator<Item = &'a Passage>,
) -> Found {
    let title = structure.headings.first().filter(|heading| heading.range.start == within.start);
    let mut spans: Vec<Range<usize>> = title.map(|title| title.range.clone()).into_iter().collect();
    for passage in chosen {
        let heading = passage.heading.map(|heading| structure.headings[heading].range.clone());
        for span in heading.into_iter().filter(|it| it.start >= within.start).chain([passage.range.clone()]) {
            match spans.last_mut() {
                Some(last) if span.start <= last.end || text[last.end..span.start].trim().is_empty() => {
                    last.end = last.end.max(span.end)
                }
                _ => spans.push(span),
            }
        }
    }
    let mut found = Found { text: String::new(), has_gaps: false };
    let mut parts = Vec::new();
    let mut shown_until = within.start;
    for span in spans.into_iter().chain([within.end..within.end]) {
        let skipped = &text[shown_until..span.start];
        if !skipped.trim().is_empty() {
            found.has_gaps = true;
            parts.push(format!("[… about {} tokens skipped]", roughly_tokens(skipped)));
        }
        shown_until = span.end;
        parts.extend((!span.is_empty()).then(|| render(text, structure, span, Bound::default()).trim_end().to_owned()));
    }
    found.text = parts.join("\n\n");
    found
}

/// From a sample, since a gap can be most of a book.
fn roughly_tokens(text: &str) -> usize {
    let sample = &text[..text.floor_char_boundary(400)];
    let estimate = tokens(sample) * text.len() / sample.len().max(1);
    let step = 10_usize.pow(estimate.max(10).ilog10() - 1);
    estimate.div_ceil(step) * step
}

/// Counts the question's terms in a text.
struct Matcher {
    stemmer: Stemmer,
    terms: Vec<String>,
    /// The term that each word met so far stands for, since stemming is the slow part.
    known: HashMap<String, Option<usize>>,
}

impl Matcher {
    fn new(question: &str) -> Self {
        let stemmer = Stemmer::create(Algorithm::English);
        let mut words = Vec::new();
        each_word(question, |word| words.push(word.to_lowercase()));
        let is_telling = |word: &String| !QUESTION_WORDS.split(' ').any(|common| common == word);
        if words.iter().any(is_telling) {
            words.retain(is_telling);
        }
        let terms: BTreeSet<String> =
            words.iter().take(MAX_TERMS).map(|word| stemmer.stem(word).into_owned()).collect();
        Self { stemmer, terms: terms.into_iter().collect(), known: HashMap::default() }
    }

    /// The count of each term, and of all words.
    fn count(&mut self, text: &str) -> (Vec<f32>, usize) {
        let (mut counts, mut length) = (vec![0.0; self.terms.len()], 0);
        each_word(&pattern!(r"\]\([^\s)]*").replace_all(text, "]"), |word| {
            length += 1;
            let term = self.known.get(word).copied().unwrap_or_else(|| {
                let stem = self.stemmer.stem(&word.to_lowercase()).into_owned();
                *self.known.entry(word.to_owned()).or_insert(self.terms.binary_search(&stem).ok())
            });
            term.into_iter().for_each(|term| counts[term] += 1.0);
        });
        (counts, length)
    }
}

/// Words, the humps of camel case, and for scripts without spaces each character and each pair.
fn each_word(text: &str, mut visit: impl FnMut(&str)) {
    for run in text.split(|it: char| !it.is_alphanumeric()).filter(|run| !run.is_empty()) {
        for word in run.split(is_unspaced).filter(|word| !word.is_empty()) {
            visit(word);
            if word.as_bytes().windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()) {
                pattern!("[A-Z]?[a-z]+").find_iter(word).for_each(|hump| visit(hump.as_str()));
            }
        }
        let mut previous = None;
        for (at, character) in run.char_indices().filter(|_| !run.is_ascii()) {
            let end = at + character.len_utf8();
            if is_unspaced(character) {
                [Some(at), previous].into_iter().flatten().for_each(|start| visit(&run[start..end]));
            }
            previous = is_unspaced(character).then_some(at);
        }
    }
}
