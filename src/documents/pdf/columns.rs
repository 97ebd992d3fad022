//! Reading order. A page is cut along its gutters into regions, each read from the top down.
//!
//! A table has gutters too, and must not be cut. Columns differ in that they hold lines of prose, and in that
//! producers usually draw one whole column before the next.

use std::collections::BTreeMap;
use std::ops::Range;

use super::line::{Fragment, Line, lines};

const MAX_CUTS: usize = 4;
const GUTTERS_TRIED: usize = 8;
/// A line of prose is at least this many times as wide as its size, or has this many words.
const PROSE_WIDTH: f64 = 9.0;
const PROSE_WORDS: usize = 4;
const MIN_PROSE_LINES: usize = 3;

pub type Region = Vec<Line>;

pub fn reading_order(fragments: Vec<Fragment>) -> Vec<Region> {
    let mut regions = Vec::new();
    cut(lines(fragments), MAX_CUTS, &mut regions);
    regions
}

fn cut(mut region: Region, cuts_left: usize, regions: &mut Vec<Region>) {
    let Some((gutter, stretches)) = best_gutter(&region).filter(|_| cuts_left > 0) else {
        regions.extend((!region.is_empty()).then_some(region));
        return;
    };
    let mut parts = Vec::new();
    for stretch in stretches.into_iter().rev() {
        parts.push(region.split_off(stretch.end));
        let fragments = region.split_off(stretch.start).into_iter().flat_map(|line| line.0);
        let (left, right) = fragments.partition(|fragment| fragment.left < gutter);
        parts.extend([lines(right), lines(left)]);
    }
    parts.push(region);
    parts.into_iter().rev().for_each(|part| cut(part, cuts_left - 1, regions));
}

/// The gutter that puts the most text in columns, and the stretches of lines that it divides.
fn best_gutter(region: &[Line]) -> Option<(f64, Vec<Range<usize>>)> {
    let margin = region.iter().map(Line::left).reduce(f64::min)?;
    let mut starts: BTreeMap<i64, usize> = BTreeMap::new();
    for fragment in region.iter().flat_map(|line| &line.0) {
        if fragment.left - margin > PROSE_WIDTH * fragment.size / 2.0 {
            *starts.entry(fragment.left.floor() as i64).or_default() += 1;
        }
    }
    let mut starts: Vec<_> = starts.into_iter().filter(|(_, count)| *count > 1).collect();
    starts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));

    let candidates = starts.into_iter().take(GUTTERS_TRIED).map(|(start, _)| {
        let gutter = start as f64 - 2.0;
        let crosses = |line: &Line| line.0.iter().any(|fragment| fragment.left < gutter && fragment.right > gutter);
        let (mut score, mut stretches, mut position) = (0, Vec::new(), 0);
        for stretch in region.split(crosses) {
            for (range, evidence) in column_runs(stretch, gutter) {
                score += evidence * range.len();
                stretches.push(position + range.start..position + range.end);
            }
            position += stretch.len() + 1;
        }
        (score, -start, gutter, stretches)
    });
    let (score, _, gutter, stretches) = candidates.max_by_key(|candidate| (candidate.0, candidate.1))?;
    (score > 0).then_some((gutter, stretches))
}

/// The parts of an uncrossed stretch that are in columns, each with its evidence.
fn column_runs(stretch: &[Line], gutter: f64) -> Vec<(Range<usize>, usize)> {
    let judge = |range: Range<usize>| Some((range.clone(), evidence(&stretch[range], gutter))).filter(|run| run.1 > 0);
    let mut runs: Vec<_> =
        drawn_together(stretch).into_iter().filter(|range| range.len() >= MIN_PROSE_LINES).filter_map(judge).collect();
    if runs.is_empty() {
        return judge(0..stretch.len()).into_iter().collect();
    }
    // The left column may start higher, and the right one end lower.
    let mut taken = 0;
    for (range, _) in &mut runs {
        range.start = range.start.max(taken);
        range.start -= stretch[taken..range.start].iter().rev().take_while(|line| line.right() < gutter).count();
        range.end += stretch[range.end..].iter().take_while(|line| line.left() >= gutter).count();
        taken = range.end;
    }
    runs
}

/// Splits lines wherever all above was drawn before all below, which never happens within columns drawn in turn.
fn drawn_together(lines: &[Line]) -> Vec<Range<usize>> {
    let mut groups: Vec<(Range<usize>, usize)> = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let sequences = || line.0.iter().map(|fragment| fragment.sequence);
        let (mut start, first, mut last) = (index, sequences().min().unwrap_or(0), sequences().max().unwrap_or(0));
        while let Some((range, latest)) = groups.pop_if(|(_, latest)| *latest > first) {
            (start, last) = (range.start, last.max(latest));
        }
        groups.push((start..index + 1, last));
    }
    groups.into_iter().map(|(range, _)| range).collect()
}

/// How sure it is that the lines are two columns: 0 if they are not.
fn evidence(stretch: &[Line], gutter: f64) -> usize {
    let mut fragments: Vec<_> = stretch.iter().flat_map(|line| &line.0).collect();
    fragments.sort_by_key(|fragment| fragment.sequence);
    let (left, right): (Vec<&Fragment>, Vec<&Fragment>) = fragments.iter().partition(|found| found.left < gutter);
    let prose = |side: &[&Fragment]| side.iter().filter(|found| is_prose(found)).count();
    let (left_prose, right_prose) = (prose(&left), prose(&right));
    if left.is_empty() || right.is_empty() || left_prose.max(right_prose) < MIN_PROSE_LINES {
        return 0;
    }
    let crossings = |fragments: &[&Fragment]| {
        fragments.windows(2).filter(|pair| (pair[0].left < gutter) != (pair[1].left < gutter)).count()
    };
    let is_in_order = crossings(&fragments) <= 1 + left.len().min(right.len()) / 8;
    // The pieces of a wide formula cross the gutter freely.
    fragments.retain(|found| is_prose(found));
    let is_prose_in_order = left_prose.min(right_prose) > 1 && crossings(&fragments) == 1;
    let shared_lines = stretch.iter().filter(|line| line.left() < gutter && line.right() > gutter).count();
    let is_sidebar = left.len().min(right.len()) > 2 * shared_lines;
    let is_drawn_by_column = is_prose_in_order || is_in_order && (left_prose.min(right_prose) > 0 || is_sidebar);
    // Table cells tend to start with a capital or a digit, while lines of prose often start mid-sentence.
    let flows = |side: &[&Fragment]| {
        let mid_sentence =
            side.iter().filter(|found| !found.text.starts_with(|c: char| c.is_uppercase() || c.is_numeric()));
        prose(side) >= MIN_PROSE_LINES && prose(side) * 4 >= side.len() * 3 && mid_sentence.count() * 3 >= side.len()
    };
    let is_code = left.iter().all(|found| found.is_monospace);
    2 * usize::from(is_drawn_by_column) + usize::from(!is_code && flows(&left) && flows(&right))
}

fn is_prose(fragment: &Fragment) -> bool {
    fragment.width() > PROSE_WIDTH * fragment.size || fragment.text.split(' ').nth(PROSE_WORDS - 1).is_some()
}
