//! The passages of a text that best match some words, by BM25, in page order.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::cut::{cut, render};
use super::structure::Structure;
use super::terms::{Counts, Matcher, Variant};
use super::{SizeLimit, tokens};
use crate::text::pattern;

const DEFAULT_TOKENS: usize = 2_000;
/// A topic longer than this many characters is ranked in pieces, so that one cannot fill the answer.
const PASSAGE_CHARS: usize = 280;
/// An example is of little use in pieces.
const CODE_CHARS: usize = 700;
const SATURATION: f32 = 1.2;
const LENGTH_BIAS: f32 = 0.5;
/// Below 1 to damp rare words: in a question they are often just the asker's wording.
const RARITY_POWER: f32 = 0.8;
/// What a passage gains from matches in the one before and the one after it, in its heading and in its label.
const NEIGHBOUR_WEIGHT: f32 = 0.1;
const HEADING_WEIGHT: f32 = 0.3;
const LABEL_WEIGHT: f32 = 0.7;
/// A topic's first passage introduces it, so its score moves this far towards the topic's best, and gets a bonus.
const LEAD_PULL: f32 = 0.8;
const LEAD_WEIGHT: f32 = 1.25;
/// Passages that score less than this share of the best are left out even if there is room.
const WEAKEST: f32 = 0.2;
const MAX_TRIED: usize = 200;
const LONGEST_LABEL: usize = 1_000;

pub struct Excerpts {
    pub text: String,
    pub has_gaps: bool,
}

/// What stands under one heading, or under one label such as a function's signature.
struct Topic {
    heading: Option<usize>,
    label: Range<usize>,
    body: Range<usize>,
}

struct Passage<'a> {
    topic: &'a Topic,
    range: Range<usize>,
    length: usize,
    counts: Counts,
}

/// `None` if no word of `question` is in `range`.
pub fn query(
    text: &str,
    structure: &Structure,
    range: Range<usize>,
    question: &str,
    bound: SizeLimit,
) -> Option<Excerpts> {
    let bound = if bound.is_set() { bound } else { SizeLimit { tokens: Some(DEFAULT_TOKENS), chars: None } };
    let mut matcher = Matcher::new(question);
    let topics = topics(text, structure, range.clone());
    // Under a tight bound, a passage of the usual size would be cut before its match.
    let largest = [bound.chars.map(|chars| chars / 2), bound.tokens].into_iter().flatten().fold(CODE_CHARS, usize::min);
    let passages: Vec<Passage> =
        topics.iter().flat_map(|topic| split(text, structure, topic, largest.max(40), &mut matcher)).collect();
    let scores = score(text, structure, &passages, &mut matcher);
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
        let Passage { topic, range, counts, .. } = &passages[best];
        let heading = topic.heading.map(|heading| &structure.headings[heading].range);
        let own = (!counts.is_empty()).then_some(range);
        let shown =
            [own, Some(&topic.label), heading, Some(range)].into_iter().flatten().find(|range| !range.is_empty())?;
        return Some(Excerpts { text: cut(text, structure, shown.clone(), bound).text, has_gaps: true });
    }
    Some(assemble(&chosen))
}

fn topics(text: &str, structure: &Structure, range: Range<usize>) -> Vec<Topic> {
    let mut topics: Vec<Topic> = Vec::new();
    let mut start = range.start;
    while start < range.end {
        let block = structure.block_at(start, text);
        let (end, own) = (block.end.min(range.end), text[block.clone()].trim_end());
        let heading = structure.headings.partition_point(|heading| heading.range.start < end).checked_sub(1);
        let is_label = own.len() < LONGEST_LABEL && pattern!(r"^(?:\*\*.*\*\*|__.*__|`[^`]*`)$").is_match(own);
        match topics.last_mut() {
            _ if structure.is_heading(&block) => topics.push(Topic { heading, label: end..end, body: end..end }),
            Some(topic) if !is_label => topic.body.end = end,
            Some(topic) if topic.body.is_empty() && end - topic.label.start < LONGEST_LABEL => {
                (topic.label.end, topic.body) = (end, end..end)
            }
            _ if is_label => topics.push(Topic { heading, label: start..end, body: end..end }),
            _ => topics.push(Topic { heading, label: start..start, body: start..end }),
        }
        start = end;
    }
    topics
}

/// At least one passage, so that a bare heading can be found.
fn split<'a>(
    text: &str,
    structure: &Structure,
    topic: &'a Topic,
    largest: usize,
    matcher: &mut Matcher,
) -> Vec<Passage<'a>> {
    let mut passages = Vec::new();
    let (mut next, end) = (Some(topic.body.start), topic.body.end);
    while let Some(start) = next {
        let size = if text[start..].starts_with("```") { largest } else { largest.min(PASSAGE_CHARS) };
        // Link targets are long, and are not what a passage says.
        let window = &text[start..text.floor_char_boundary(end.min(start + 2 * size))];
        let targets: usize = pattern!(r"\]\([^\s)]*").find_iter(window).map(|target| target.len()).sum();
        next = cut(text, structure, start..end, SizeLimit { chars: Some(size + targets / 2), tokens: None }).next;
        next = next.map(|at| end_of_row(text, structure, at, largest)).filter(|at| *at < end);
        let range = start..next.unwrap_or(end);
        let (counts, length) = matcher.count(&text[range.clone()]);
        passages.push(Passage { topic, range, length, counts });
    }
    passages
}

/// Moves a cut out of a table's row or a line of code, if that ends within `most` characters.
fn end_of_row(text: &str, structure: &Structure, at: usize, most: usize) -> usize {
    let is_inside = structure.headed_block_at(at).is_some() && !text[..at].ends_with('\n');
    let newline = text[at..].char_indices().take(most).take_while(|_| is_inside).find(|(_, it)| *it == '\n');
    newline.map_or(at, |(offset, _)| at + offset + 1)
}

fn score(text: &str, structure: &Structure, passages: &[Passage], matcher: &mut Matcher) -> Vec<f32> {
    let total = passages.len() as f32;
    let mean_length = (passages.iter().map(|passage| passage.length).sum::<usize>() as f32 / total).max(1.0);
    let mut holding = vec![0.0; matcher.variants.len()];
    passages.iter().flat_map(|passage| passage.counts.keys()).for_each(|variant| holding[*variant] += 1.0);
    let rarities: Vec<f32> = holding
        .iter()
        .map(|holding| (1.0 + (total - holding + 0.5) / (holding + 0.5)).ln().powf(RARITY_POWER))
        .collect();
    let headings: Vec<Counts> = structure.headings.iter().map(|heading| matcher.count(&heading.text).0).collect();

    let mut scores = Vec::new();
    for siblings in passages.chunk_by(|a, b| std::ptr::eq(a.topic, b.topic)) {
        let (topic, lead) = (siblings[0].topic, scores.len());
        let label = matcher.count(&text[topic.label.clone()]).0;
        for (index, passage) in siblings.iter().enumerate() {
            let near = [index.wrapping_sub(1), index + 1].into_iter().filter_map(|at| siblings.get(at));
            let context = near
                .map(|near| (&near.counts, NEIGHBOUR_WEIGHT))
                .chain(topic.heading.map(|heading| (&headings[heading], HEADING_WEIGHT)))
                .chain([(&label, LABEL_WEIGHT)]);
            let mut counts = passage.counts.clone();
            for (other, weight) in context {
                other.keys().for_each(|variant| *counts.entry(*variant).or_default() += weight);
            }
            let damping = SATURATION * (1.0 - LENGTH_BIAS + LENGTH_BIAS * passage.length as f32 / mean_length);
            let mut by_term = BTreeMap::new();
            for (variant, count) in counts {
                let Variant { term, weight, plain } = matcher.variants[variant];
                let best: &mut f32 = by_term.entry(term).or_default();
                *best = best.max(weight * rarities[variant].min(rarities[plain]) * count / (count + damping));
            }
            scores.push(by_term.values().sum::<f32>());
        }
        let best = scores[lead..].iter().copied().fold(0.0, f32::max);
        if !topic.label.is_empty() {
            scores[lead] = LEAD_WEIGHT * (scores[lead] + LEAD_PULL * (best - scores[lead]));
        }
    }
    scores
}

/// The chosen passages, each under its heading and label, with a mark wherever something was skipped.
fn assemble<'a>(
    text: &str,
    structure: &Structure,
    within: &Range<usize>,
    chosen: impl Iterator<Item = &'a Passage<'a>>,
) -> Excerpts {
    let title = structure.headings.first().filter(|heading| heading.range.start == within.start);
    let mut spans: Vec<Range<usize>> = title.map(|title| title.range.clone()).into_iter().collect();
    for passage in chosen {
        let heading = passage.topic.heading.map(|heading| structure.headings[heading].range.clone());
        let own = heading.into_iter().chain([passage.topic.label.clone(), passage.range.clone()]);
        for span in own.filter(|span| span.start >= within.start && !span.is_empty()) {
            match spans.last_mut() {
                Some(last) if span.start <= last.end || text[last.end..span.start].trim().is_empty() => {
                    last.end = last.end.max(span.end)
                }
                _ => spans.push(span),
            }
        }
    }
    let mut found = Excerpts { text: String::new(), has_gaps: false };
    let mut parts = Vec::new();
    let mut shown_until = within.start;
    for span in spans.into_iter().chain(std::iter::once(within.end..within.end)) {
        let skipped = &text[shown_until..span.start];
        if !skipped.trim().is_empty() {
            found.has_gaps = true;
            parts.push(format!("[… about {} tokens skipped]", roughly_tokens(skipped)));
        }
        shown_until = span.end;
        parts.extend(
            (!span.is_empty()).then(|| render(text, structure, span, SizeLimit::default()).trim_end().to_owned()),
        );
    }
    found.text = parts.join("\n\n");
    found
}

/// Estimated from a sample, since a gap can be most of a book.
fn roughly_tokens(text: &str) -> usize {
    let sample = &text[..text.floor_char_boundary(400)];
    let estimate = tokens(sample) * text.len() / sample.len().max(1);
    let step = 10_usize.pow(estimate.max(10).ilog10() - 1);
    estimate.div_ceil(step) * step
}
