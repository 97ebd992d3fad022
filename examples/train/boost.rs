//! Gradient boosting with logistic loss, in the complete trees that the extractor evaluates without branches.

use fastrand::Rng;
use lectern::extract::content::{DEPTH, Forest, Row, Tree};

use crate::labels::Label;

const BINS: usize = 48;
const LEARNING_RATE: f32 = 0.07;
const SMOOTHING: f32 = 20.0;
const LIGHTEST_LEAF: f32 = 4.0;
const ROW_SHARE: f32 = 0.25;
const FEATURE_SHARE: f32 = 0.35;
const LEAVES: usize = 1 << DEPTH;

/// One feature of every example, as the number of thresholds that it exceeds.
struct Column {
    thresholds: Vec<f32>,
    bins: Vec<u8>,
}

impl Column {
    fn of(examples: &[(&Row, &Label)], feature: usize) -> Self {
        let mut sample: Vec<f32> = examples.iter().step_by(7).map(|(row, _)| row.0[feature]).collect();
        sample.sort_unstable_by(f32::total_cmp);
        let mut thresholds: Vec<f32> = (0..BINS - 1).map(|bin| sample[bin * sample.len() / (BINS - 1)]).collect();
        thresholds.dedup();
        let bins =
            examples.iter().map(|(row, _)| thresholds.partition_point(|it| row.0[feature] > *it) as u8).collect();
        Self { thresholds, bins }
    }
}

/// The gradient and the curvature of the loss, summed over examples.
type Slope = [f32; 2];

fn add(sum: &mut Slope, slope: Slope) {
    *sum = [sum[0] + slope[0], sum[1] + slope[1]];
}

pub fn fit(examples: &[(&Row, &Label)], features: usize, trees: usize) -> Forest {
    let columns: Vec<Column> = (0..features).map(|feature| Column::of(examples, feature)).collect();
    let mut random = Rng::with_seed(7);
    let mut sums = vec![0.0_f32; examples.len()];
    let mean_weight = examples.iter().map(|(_, label)| label.weight).sum::<f32>() / examples.len() as f32;
    let mut forest = Forest::default();
    for _ in 0..trees {
        // Heavy examples are drawn more often, and count for less each time.
        let mut drawn: Vec<(usize, Slope)> = Vec::new();
        for (index, (_, label)) in examples.iter().enumerate() {
            let chance = (ROW_SHARE * label.weight / mean_weight).min(0.7);
            if random.f32() < chance {
                let (score, weight) = (1.0 / (1.0 + (-sums[index]).exp()), label.weight / chance);
                drawn.push((index, [(score - label.share) * weight, score * (1.0 - score) * weight]));
            }
        }
        let mut tree = Tree { splits: [(0, f32::INFINITY); LEAVES], leaves: [0.0; LEAVES] };
        let mut cuts = [(0, u8::MAX); LEAVES];
        let mut nodes = vec![1_u8; examples.len()];
        for level in 0..DEPTH {
            let places: Vec<u8> = drawn.iter().map(|(index, _)| nodes[*index] - (1 << level)).collect();
            let mut gains = vec![0.0; 1 << level];
            for (feature, column) in columns.iter().enumerate().filter(|_| random.f32() < FEATURE_SHARE) {
                let mut histograms = vec![[[0.0; 2]; BINS]; 1 << level];
                for ((index, slope), place) in drawn.iter().zip(&places) {
                    add(&mut histograms[usize::from(*place)][usize::from(column.bins[*index])], *slope);
                }
                for (place, histogram) in histograms.iter().enumerate() {
                    if let Some((gain, bin)) = best_split(histogram).filter(|(gain, _)| *gain > gains[place]) {
                        gains[place] = gain;
                        cuts[(1 << level) + place] = (feature, bin as u8);
                        tree.splits[(1 << level) + place] = (feature as u32, column.thresholds[bin]);
                    }
                }
            }
            for (index, node) in nodes.iter_mut().enumerate() {
                let (feature, bin) = cuts[usize::from(*node)];
                *node = 2 * *node + u8::from(columns[feature].bins[index] > bin);
            }
        }
        let mut leaves = [[0.0; 2]; LEAVES];
        drawn.iter().for_each(|(index, slope)| add(&mut leaves[usize::from(nodes[*index]) - LEAVES], *slope));
        tree.leaves = leaves.map(|[gradient, curvature]| -LEARNING_RATE * gradient / (curvature + SMOOTHING));
        sums.iter_mut().zip(&nodes).for_each(|(sum, node)| *sum += tree.leaves[usize::from(*node) - LEAVES]);
        forest.0.push(tree);
    }
    forest
}

/// The gain of the best split, and the last bin on its left.
fn best_split(histogram: &[Slope; BINS]) -> Option<(f32, usize)> {
    let worth = |[gradient, curvature]: Slope| gradient * gradient / (curvature + SMOOTHING);
    let (mut whole, mut left) = ([0.0; 2], [0.0; 2]);
    histogram.iter().for_each(|slope| add(&mut whole, *slope));
    let splits = histogram.iter().enumerate().filter_map(|(bin, slope)| {
        add(&mut left, *slope);
        let right = [whole[0] - left[0], whole[1] - left[1]];
        (left[1].min(right[1]) >= LIGHTEST_LEAF).then(|| (worth(left) + worth(right) - worth(whole), bin))
    });
    splits.max_by(|a, b| a.0.total_cmp(&b.0))
}
