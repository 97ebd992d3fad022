//! Chooses lines of a tree: a subtree, the matches of a search, or what has changed.

use foldhash::{HashMap, HashMapExt, HashSet};

use super::line::Line;

fn end_of(lines: &[Line], index: usize) -> usize {
    index + 1 + lines[index + 1..].iter().take_while(|line| line.depth > lines[index].depth).count()
}

/// The chosen lines, each under the lines that contain it.
fn in_context(lines: &[Line], is_chosen: impl Fn(usize) -> bool) -> Vec<Line> {
    let (mut kept, mut wanted_above) = (Vec::new(), 0);
    for (index, line) in lines.iter().enumerate().rev() {
        if is_chosen(index) || line.depth < wanted_above {
            wanted_above = line.depth;
            kept.push(line.clone());
        }
    }
    kept.reverse();
    kept
}

pub fn subtree(lines: &[Line], key: &str) -> Option<Vec<Line>> {
    let is_own = |line: &Line| line.key.as_deref() == Some(key);
    let (first, last) = (lines.iter().position(is_own)?, lines.iter().rposition(is_own)?);
    let own = &lines[first..end_of(lines, first).max(last + 1)];
    Some(own.iter().map(|line| Line { depth: line.depth.saturating_sub(own[0].depth), ..line.clone() }).collect())
}

/// The lines that hold `words` in any case, each with its neighbours and the first of what it contains.
pub fn find(lines: &[Line], words: &str) -> Vec<Line> {
    const AFTER: usize = 3;
    let (words, mut is_chosen) = (words.to_lowercase(), vec![false; lines.len()]);
    for (index, line) in lines.iter().enumerate().filter(|(_, line)| line.summary().to_lowercase().contains(&words)) {
        is_chosen[index] = true;
        // The button beside a matching row or card is usually what is wanted.
        let beside = lines
            .iter()
            .enumerate()
            .skip(index + 1)
            .take(AFTER)
            .take_while(|(_, it)| it.depth > line.depth || (it.depth == line.depth && line.is_text()));
        for (index, next) in beside {
            is_chosen[index] |= next.depth > line.depth || next.needs_ref;
            if next.needs_ref && next.depth == line.depth {
                break;
            }
        }
    }
    in_context(lines, |index| is_chosen[index])
}

/// The lines that are new, changed or moved, in context, and those that are gone.
pub fn changes<'a>(before: &'a [Line], after: &[Line]) -> (Vec<Line>, Vec<&'a Line>) {
    let mut positions: HashMap<_, Vec<usize>> = HashMap::with_capacity(before.len());
    before.iter().enumerate().rev().for_each(|(index, line)| positions.entry(line.identity()).or_default().push(index));
    let was_at: Vec<Option<usize>> = after.iter().map(|line| positions.get_mut(&line.identity())?.pop()).collect();
    let mut is_new: Vec<bool> = was_at.iter().map(Option::is_none).collect();

    // Everything between the first and the last line that is out of order has moved.
    let kept: Vec<(usize, usize)> =
        was_at.iter().enumerate().filter_map(|(index, was)| Some((index, (*was)?))).collect();
    let mut in_order: Vec<usize> = kept.iter().map(|(_, was)| *was).collect();
    in_order.sort_unstable();
    for ((index, was), expected) in kept.into_iter().zip(in_order) {
        let has_gained_focus = after[index].is_focused() && !before[was].is_focused();
        is_new[index] = was != expected || has_gained_focus;
    }

    let changed: HashSet<&Option<String>> =
        after.iter().zip(&is_new).filter(|(_, is_new)| **is_new).map(|(line, _)| &line.key).collect();
    let mut gone: Vec<usize> = positions
        .into_values()
        .flatten()
        .filter(|index| before[*index].key.is_some() && !changed.contains(&before[*index].key))
        .collect();
    gone.sort_unstable();
    (in_context(after, |index| is_new[index]), gone.into_iter().map(|index| &before[index]).collect())
}
