//! One part of a text, ending at the best boundary that the bound allows.

use std::ops::Range;

use super::SizeLimit;
use super::structure::{HeadedBlock, Structure, Syntax, line_end, line_start};

/// A link longer than the bound is given whole, unless it is longer than this.
const LONGEST_UNBROKEN: usize = 2_048;
/// More white space than this is paged like text, so that no part has to look far ahead.
const LONGEST_GAP: usize = 4_096;

#[derive(Debug)]
pub struct Part {
    pub text: String,
    /// Where the next part starts, if this one was cut.
    pub next: Option<usize>,
}

/// The first part of `range`. Each part moves on by at least one character.
pub fn cut(text: &str, structure: &Structure, range: Range<usize>, bound: SizeLimit) -> Part {
    let mut room = bound.less(&render(text, structure, range.start..range.start, bound));
    loop {
        let reach = range.start + room.reach(&text[range.clone()]);
        let end = if reach == range.end { reach } else { boundary(text, structure, &range, reach, bound) };
        let mut part = render(text, structure, range.start..end, bound);
        if end > reach && structure.syntax == Syntax::Markdown && !bound.holds(&part) {
            // If an unbreakable piece fills the part, leave out the repeated table header or opening fence.
            part = text[range.start..end].trim_end().to_owned();
        }
        // A closing fence, or tokens that merge differently at the cut, can still tip a part over.
        if end > reach || bound.holds(&part) {
            let rest = &text[end..range.end];
            let is_done = rest.is_empty() || (structure.syntax == Syntax::Markdown && is_gap(rest));
            return Part { text: part, next: (!is_done).then_some(end) };
        }
        room.chars = Some(text[range.start..end].chars().count().saturating_sub(1));
    }
}

/// `range` as a text of its own, with the head and the fence of any code block or table that it cuts through.
pub(super) fn render(text: &str, structure: &Structure, range: Range<usize>, bound: SizeLimit) -> String {
    if structure.syntax != Syntax::Markdown {
        return text[range].to_owned();
    }
    // Do not repeat a table header or an opening fence that would fill half of every part.
    let is_small = |head: &str, fence: &str| bound.holds(head) && bound.holds(&[head, fence].concat().repeat(2));
    let headed =
        |at| structure.headed_block_at(at).filter(|headed| is_small(&text[headed.head.clone()], &headed.fence));
    let head = headed(range.start).map_or("", |headed| &text[headed.head.clone()]);
    match headed(range.end).filter(|headed| !headed.fence.is_empty() && range.end < text.len()) {
        Some(headed) => {
            format!("{head}{}{}", text[range.clone()].strip_suffix('\n').unwrap_or(&text[range]), headed.fence)
        }
        None => format!("{head}{}", text[range].trim_end()),
    }
}

fn is_gap(text: &str) -> bool {
    text.len() <= LONGEST_GAP && text.trim_start().is_empty()
}

fn boundary(text: &str, structure: &Structure, range: &Range<usize>, reach: usize, bound: SizeLimit) -> usize {
    let start = range.start;
    let block = structure.block_at(reach, text);
    if is_gap(&text[reach..block.end]) && reach > start && !structure.is_heading(&block) {
        return if structure.syntax == Syntax::Markdown { block.end.min(range.end) } else { reach };
    }
    // A heading belongs with what follows it.
    let mut between_blocks = block.start;
    while between_blocks > start && structure.is_heading(&structure.block_at(between_blocks - 1, text)) {
        between_blocks = structure.block_at(between_blocks - 1, text).start;
    }
    let fits_alone = || bound.holds(text[block.clone()].trim_end());
    let is_half_full = (between_blocks.saturating_sub(start)) * 2 > reach - start;
    if block.start > start && (is_half_full || fits_alone()) {
        return if between_blocks > start { between_blocks } else { block.start };
    }

    let floor = block.start.max(start);
    // A part that began with a nested item would read as indented code.
    let item = structure.items[..structure.items.partition_point(|item| *item <= reach)].last();
    if let Some(item) = item.filter(|item| **item > floor) {
        return *item;
    }
    // Looking back no further than the part's start keeps the paging of one huge line linear.
    let line_at = |at: usize| start + line_start(&text[start..], at.saturating_sub(start));
    let mut line = line_at(reach);
    // Do not end a part right after a header or an opening fence, or right before a closing fence.
    let headed = structure.headed_blocks.get(structure.headed_blocks.partition_point(|headed| headed.body.end < line));
    let is_better_whole = |headed: &HeadedBlock| {
        headed.head.start > floor && bound.less(&headed.fence).holds(&text[headed.head.start..headed.body.end])
    };
    match headed.filter(|headed| headed.head.start < line && line > start) {
        Some(headed) if line <= headed.head.end || is_better_whole(headed) => line = headed.head.start,
        Some(headed) if line == headed.body.end && !headed.fence.is_empty() => line = line_at(line - 1),
        _ => {}
    }
    if line > floor && structure.atom_around(line).is_none() {
        return line;
    }
    let line = line_at(reach);
    if floor > start && (structure.headed_block_at(reach).is_some() || bound.holds(&text[line..line_end(text, reach)]))
    {
        return floor;
    }
    within_line(text, structure, line..reach).filter(|end| *end > start).unwrap_or_else(|| {
        let atom = structure.atom_around(start + 1).filter(|atom| atom.len() <= LONGEST_UNBROKEN);
        atom.map_or(reach.max(text.ceil_char_boundary(start + 1)), |atom| atom.end.min(range.end))
    })
}

/// After a sentence, else after a word, else between characters; never inside a link or a combined character.
fn within_line(text: &str, structure: &Structure, span: Range<usize>) -> Option<usize> {
    let after_each = || text[span.clone()].char_indices().rev().map(|(at, it)| (span.start + at + it.len_utf8(), it));
    let joins = |it: char| {
        unicode_normalization::char::is_combining_mark(it) || matches!(it, '\u{200D}' | '\u{1F3FB}'..='\u{1F3FF}')
    };
    let free = || {
        after_each().filter(|(at, last)| {
            structure.atom_around(*at).is_none()
                && !matches!(last, '\\' | '\u{200D}')
                && !text[*at..].starts_with(joins)
        })
    };
    let late = || free().take_while(|(at, _)| (at - span.start) * 2 > span.len());
    let ends_sentence = |(at, last): &(usize, char)| {
        matches!(last, '。' | '！' | '？') || (*last == ' ' && text[..at - 1].ends_with(['.', '!', '?']))
    };
    let found = late()
        .find(ends_sentence)
        .or_else(|| free().take(200).find(|(_, last)| *last == ' '))
        .or_else(|| free().next());
    found.map(|(at, _)| at).or(Some(span.start))
}

/// The heading that a text begins with, if it has one.
pub fn title(text: &str, structure: &Structure, bound: SizeLimit) -> String {
    let heading = structure.headings.first().filter(|heading| heading.range.start == 0);
    heading.map(|heading| cut(text, structure, heading.range.clone(), bound).text).unwrap_or_default()
}
