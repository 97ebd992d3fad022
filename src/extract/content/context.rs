//! Features for the second round: the first round's scores of a block's neighbours, containers and similar blocks.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt};

use super::features::{distance, ratio};
use super::row::CONTEXT_FEATURES;
use super::segments::{Segments, Within};

const CONFIDENT: f32 = 0.7;

/// The last columns of each block, from the first round's `scores`.
pub fn context_features(segments: &Segments, scores: &[f32]) -> impl Iterator<Item = [f32; CONTEXT_FEATURES]> {
    let blocks = &segments.blocks;
    let words = segments.totals(|_, block| block.words as f32);
    let expected = segments.totals(|index, block| scores[index] * block.words as f32);
    let fit = |range: &Range<usize>| ratio(2.0 * expected.over(range), words.over(range) + expected.all());
    let best =
        segments.groups.iter().map(|group| &group.blocks).max_by(|a, b| fit(a).total_cmp(&fit(b))).unwrap_or(&(0..0));
    let best_fit = fit(best);

    let mut paths: HashMap<u32, (f32, f32)> = HashMap::new();
    for (block, score) in blocks.iter().zip(scores) {
        let (sum, weight) = paths.entry(block.path).or_default();
        *sum += score * block.words as f32;
        *weight += block.words as f32;
    }
    let mut parts: HashMap<u32, (f32, f32)> = HashMap::new();
    for (block, score) in blocks.iter().zip(scores) {
        let (sum, count) = parts.entry(block.part).or_default();
        (*sum, *count) = (*sum + score, *count + 1.0);
    }
    let title = segments.title.unwrap_or(0);
    let highest = blocks.iter().zip(scores).filter(|(it, _)| it.words >= 8).fold(0.0, |best, (_, it)| it.max(best));
    let indexes = |test: &dyn Fn(usize) -> bool| (0..blocks.len()).filter(|index| test(*index)).collect::<Vec<_>>();
    let written = indexes(&|index| blocks[index].words > 0);
    let confident = indexes(&|index| scores[index] > CONFIDENT && blocks[index].words >= 8);
    let headings = indexes(&|index| blocks[index].is_within(Within::Heading));
    let beside = |list: &[usize], index: usize, step: isize| {
        let from = if step < 0 {
            list.partition_point(|it| *it < index) as isize
        } else {
            list.partition_point(|it| *it <= index) as isize - 1
        };
        list.get(usize::try_from(from + step).ok()?).copied()
    };

    blocks.iter().enumerate().map(move |(index, block)| {
        let mean = |range: &Range<usize>| ratio(expected.over(range), words.over(range));
        let score_at = |step| beside(&written, index, step).map_or(-1.0, |other| scores[other]);
        let gap = |step| {
            beside(&confident, index, step).map_or(1e6, |other| words.over(&(other.min(index) + 1..other.max(index))))
        };
        let section_start = if block.is_within(Within::Heading) { Some(index) } else { beside(&headings, index, -1) };
        let section = section_start.unwrap_or(0)..beside(&headings, index, 1).unwrap_or(blocks.len());
        let mut around = segments.around(block).map(|group| &segments.groups[group].blocks);
        let levels: [&Range<usize>; 4] = std::array::from_fn(|_| around.next().unwrap_or(&(0..usize::MAX)));
        let (path_sum, path_weight) = paths[&block.path];
        let group = &segments.groups[block.group];
        let region = &segments.groups[group.region].blocks;
        let record = group.record.map(|id| &segments.groups[id]);
        let run = record.and_then(|record| record.parent).map(|id| &segments.groups[id].blocks);
        [
            scores[index],
            score_at(-1),
            score_at(1),
            score_at(-2),
            score_at(2),
            mean(&(index.saturating_sub(8)..index)),
            mean(&(index + 1..index + 9)),
            gap(-1),
            gap(1),
            mean(&section),
            section_start.map_or(-1.0, |heading| scores[heading]),
            mean(levels[0]),
            mean(levels[1]),
            mean(levels[2]),
            mean(levels[3]),
            ratio(expected.over(levels[0]), expected.all()),
            ratio(expected.over(levels[1]), expected.all()),
            ratio(expected.over(levels[2]), expected.all()),
            ratio(expected.over(levels[3]), expected.all()),
            ratio(path_sum, path_weight),
            ratio(path_sum, expected.all()),
            ratio(expected.over(&(0..index)), expected.all()),
            expected.over(&(index + 1..usize::MAX)),
            distance(index, best),
            best_fit,
            mean(best),
            expected.all(),
            ratio(expected.all(), words.all()),
            mean(region),
            ratio(expected.over(region), expected.all()),
            record.map_or(-1.0, |record| mean(&record.blocks)),
            run.map_or(-1.0, mean),
            run.map_or(-1.0, |run| ratio(expected.over(run), expected.all())),
            parts[&block.part].0 / parts[&block.part].1,
            ratio(scores[index], highest),
            mean(&(title.min(index)..title.max(index))),
        ]
    })
}
