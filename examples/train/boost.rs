//! Gradient boosting with logistic loss, in the complete trees that the extractor evaluates without branches.

use fastrand::Rng;
use lectern::extract::content::{DEPTH, Forest, Row, Tree, probability};

use crate::labels::Label;

const BINS: usize = 32;
/// About this many examples shape each tree.
const DRAWN: f32 = 20_000.0;
/// Each tree sees only some sites and some features, so that it cannot lean on any one.
const SITE_SHARE: f64 = 0.7;
const FEATURE_SHARE: f32 = 0.15;
const LEARNING_RATE: f32 = 0.06;
const SMOOTHING: f32 = 6.0;
const LIGHTEST_LEAF: f32 = 1.0;
const LEAVES: usize = 1 << DEPTH;

/// The gradient and the curvature of the loss, summed over examples.
type Slope = [f32; 2];
type Histogram = [Slope; BINS];

fn add(sum: &mut Slope, slope: Slope) {
    *sum = [sum[0] + slope[0], sum[1] + slope[1]];
}

pub fn fit(examples: &[(&Row, &Label)], features: usize, trees: usize) -> Forest {
    let thresholds: Vec<Vec<f32>> = (0..features).map(|feature| thresholds(examples, feature)).collect();
    // Each value as the number of its feature's thresholds that it exceeds.
    let mut bins = Vec::with_capacity(examples.len() * features);
    for (row, _) in examples {
        bins.extend(
            thresholds.iter().zip(row.0).map(|(cuts, value)| cuts.iter().filter(|it| value > **it).count() as u8),
        );
    }
    let mut random = Rng::with_seed(7);
    let mut sums = vec![0.0_f32; examples.len()];
    let mut forest = Forest::default();
    for _ in 0..trees {
        let chosen: Vec<usize> = (0..features).filter(|_| random.f32() < FEATURE_SHARE).collect();
        let drawn = draw(examples, &sums, &mut random);
        let mut grower = Grower { bins: &bins, features, chosen, cuts: [(0, u8::MAX); LEAVES], leaves: [0.0; LEAVES] };
        let histograms = grower.histograms(&drawn);
        grower.grow(1, &drawn, histograms);
        let Grower { cuts, leaves, .. } = grower;
        for (sum, row) in sums.iter_mut().zip(bins.chunks(features)) {
            let leaf = (0..DEPTH).fold(1, |node, _| 2 * node + usize::from(row[cuts[node].0] > cuts[node].1));
            *sum += leaves[leaf - LEAVES];
        }
        let split = |(feature, bin): (usize, u8)| {
            (feature as u32, thresholds[feature].get(usize::from(bin)).copied().unwrap_or(f32::INFINITY))
        };
        forest.0.push(Tree { splits: cuts.map(split), leaves });
    }
    forest
}

/// Quantiles of the feature, and of its distinct values: rare values can matter too.
fn thresholds(examples: &[(&Row, &Label)], feature: usize) -> Vec<f32> {
    let mut sample: Vec<f32> = examples.iter().step_by(23).map(|(row, _)| row.0[feature]).collect();
    sample.sort_unstable_by(f32::total_cmp);
    let quantiles = |values: &[f32], count: usize| (0..count).map(|at| values[at * values.len() / count]).collect();
    let mut cuts: Vec<f32> = quantiles(&sample, BINS * 2 / 3);
    cuts.dedup();
    sample.dedup();
    cuts.extend(quantiles(&sample, BINS - 1 - cuts.len()));
    cuts.sort_unstable_by(f32::total_cmp);
    cuts.dedup();
    cuts
}

/// Examples with more to teach are drawn more often, and count for less each time.
fn draw(examples: &[(&Row, &Label)], sums: &[f32], random: &mut Rng) -> Vec<(usize, Slope)> {
    let salt = random.u32(..) | 1;
    let slope = |((_, label), sum): (&(&Row, &Label), &f32)| {
        if f64::from(label.site.wrapping_mul(salt)) > SITE_SHARE * f64::from(u32::MAX) {
            return [0.0; 2];
        }
        let score = probability(*sum);
        [(score - label.share) * label.weight, score * (1.0 - score) * label.weight]
    };
    let slopes: Vec<Slope> = examples.iter().zip(sums).map(slope).collect();
    let importance = |slope: &Slope| slope[0].abs() + slope[1];
    let scale = DRAWN / slopes.iter().map(importance).sum::<f32>();
    let drawn = slopes.iter().enumerate().filter(|(_, slope)| slope[1] > 0.0).filter_map(|(index, slope)| {
        let chance = (scale * importance(slope)).min(1.0);
        (random.f32() < chance).then(|| (index, slope.map(|part| part / chance)))
    });
    drawn.collect()
}

struct Grower<'a> {
    bins: &'a [u8],
    features: usize,
    /// The features that this tree may split on.
    chosen: Vec<usize>,
    /// For each node, its feature and the last bin that goes left.
    cuts: [(usize, u8); LEAVES],
    leaves: [f32; LEAVES],
}

impl Grower<'_> {
    fn histograms(&self, drawn: &[(usize, Slope)]) -> Vec<Histogram> {
        let mut histograms = vec![[[0.0; 2]; BINS]; self.chosen.len()];
        for (index, slope) in drawn {
            let row = &self.bins[index * self.features..][..self.features];
            for (histogram, feature) in histograms.iter_mut().zip(&self.chosen) {
                add(&mut histogram[usize::from(row[*feature]) % BINS], *slope);
            }
        }
        histograms
    }

    fn grow(&mut self, node: usize, drawn: &[(usize, Slope)], mut histograms: Vec<Histogram>) {
        if node >= LEAVES {
            let mut whole = [0.0; 2];
            drawn.iter().for_each(|(_, slope)| add(&mut whole, *slope));
            self.leaves[node - LEAVES] = -LEARNING_RATE * whole[0] / (whole[1] + SMOOTHING);
            return;
        }
        let splits = histograms.iter().zip(&self.chosen).filter_map(|(it, feature)| Some((best_split(it)?, *feature)));
        if let Some(((_, bin), feature)) = splits.max_by(|a, b| a.0.0.total_cmp(&b.0.0)) {
            self.cuts[node] = (feature, bin as u8);
        }
        let (feature, bin) = self.cuts[node];
        let (left, right): (Vec<_>, Vec<_>) =
            drawn.iter().partition(|(index, _)| self.bins[index * self.features + feature] <= bin);
        // Only the smaller side is counted; the other is what remains.
        let is_left_smaller = left.len() < right.len();
        let is_last = 2 * node >= LEAVES;
        let smaller = self.histograms(if is_last {
            &[]
        } else if is_left_smaller {
            &left
        } else {
            &right
        });
        for (whole, part) in histograms.as_flattened_mut().iter_mut().zip(smaller.as_flattened()) {
            add(whole, part.map(|it| -it));
        }
        let (of_left, of_right) = if is_left_smaller { (smaller, histograms) } else { (histograms, smaller) };
        self.grow(2 * node, &left, of_left);
        self.grow(2 * node + 1, &right, of_right);
    }
}

/// The gain of the best split, and the last bin on its left.
fn best_split(histogram: &Histogram) -> Option<(f32, usize)> {
    let worth = |[gradient, curvature]: Slope| gradient * gradient / (curvature + SMOOTHING);
    let (mut whole, mut left) = ([0.0; 2], [0.0; 2]);
    histogram.iter().for_each(|slope| add(&mut whole, *slope));
    let splits = histogram.iter().enumerate().filter_map(|(bin, slope)| {
        add(&mut left, *slope);
        let right = [whole[0] - left[0], whole[1] - left[1]];
        (left[1].min(right[1]) >= LIGHTEST_LEAF).then(|| (worth(left) + worth(right) - worth(whole), bin))
    });
    splits.filter(|(gain, _)| *gain > 0.0).max_by(|a, b| a.0.total_cmp(&b.0))
}
