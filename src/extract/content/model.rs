//! Two rounds of boosted trees, and the file that holds them. `examples/train` writes it.

use std::sync::LazyLock;

use super::context::{CONTEXT_FEATURES, context_features};
use super::features::{PAGE_FEATURES, page_features};
use super::layout::Layout;
use super::lexicon::{LEXICON_FEATURES, Lexicon, Terms};
use crate::extract::Visible;

pub const FEATURES: usize = PAGE_FEATURES + LEXICON_FEATURES + CONTEXT_FEATURES;
pub const DEPTH: usize = 6;
const LEAVES: usize = 1 << DEPTH;
/// Rows go down a tree together, so that the processor overlaps their loads.
const BATCH: usize = 16;

#[derive(Clone)]
pub struct Row(pub [f32; FEATURES]);

impl Row {
    pub fn starting_with(values: impl Iterator<Item = f32>) -> Self {
        let mut row = Self([0.0; FEATURES]);
        values.enumerate().for_each(|(index, value)| row.0[index] = value);
        row
    }
}

/// A complete tree: node `n` has children `2n` and `2n + 1`, and the root is 1.
#[derive(Clone)]
pub struct Tree {
    /// A row goes right where its feature is above the threshold.
    pub splits: [(u32, f32); LEAVES],
    pub leaves: [f32; LEAVES],
}

#[derive(Default)]
pub struct Forest(pub Vec<Tree>);

impl Forest {
    pub fn scores(&self, rows: &[Row]) -> Vec<f32> {
        let mut sums = vec![0.0_f32; rows.len()];
        for (rows, sums) in rows.chunks(BATCH).zip(sums.chunks_mut(BATCH)) {
            for tree in &self.0 {
                let mut nodes = [1; BATCH];
                for _ in 0..DEPTH {
                    for (node, row) in nodes.iter_mut().zip(rows) {
                        let (feature, threshold) = tree.splits[*node % LEAVES];
                        *node = 2 * *node + usize::from(row.0[feature as usize] > threshold);
                    }
                }
                sums.iter_mut().zip(nodes).for_each(|(sum, node)| *sum += tree.leaves[node % LEAVES]);
            }
        }
        sums.into_iter().map(|sum| 1.0 / (1.0 + (-sum).exp())).collect()
    }
}

#[derive(Default)]
pub struct Model {
    pub lexicon: Lexicon,
    pub first: Forest,
    pub second: Forest,
}

impl Model {
    pub fn embedded() -> &'static Self {
        static MODEL: LazyLock<Model> = LazyLock::new(|| {
            Model::from_bytes(include_bytes!("model.bin")).expect("the features have changed: run `make train`")
        });
        &MODEL
    }

    /// For each block, the probability that it is content.
    pub fn scores(&self, page: &Visible, layout: &Layout) -> Vec<f32> {
        let mut rows = page_features(page, layout);
        Lexicon::fill(&mut rows, layout, &Terms::of(page.dom, layout), |term| self.lexicon.0.get(&term).copied());
        let first = self.first.scores(&rows);
        context_features(&mut rows, layout, &first);
        self.second.scores(&rows)
    }

    /// Little-endian 32-bit words: the number of features, then the lexicon and each forest after its length.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut terms: Vec<_> = self.lexicon.0.iter().map(|(term, value)| [*term, value.to_bits()]).collect();
        terms.sort_unstable();
        let mut words = vec![FEATURES as u32, terms.len() as u32];
        words.extend(terms.concat());
        for forest in [&self.first, &self.second] {
            words.push(forest.0.len() as u32);
            for tree in &forest.0 {
                words.extend(tree.splits.iter().flat_map(|(feature, threshold)| [*feature, threshold.to_bits()]));
                words.extend(tree.leaves.map(f32::to_bits));
            }
        }
        words.into_iter().flat_map(u32::to_le_bytes).collect()
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let mut words = bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word));
        let mut next = || words.next();
        next().filter(|features| *features as usize == FEATURES)?;
        let lexicon = Lexicon((0..next()?).map(|_| Some((next()?, f32::from_bits(next()?)))).collect::<Option<_>>()?);
        let mut forest = || {
            let trees = (0..next()?).map(|_| {
                let splits: Vec<_> =
                    (0..LEAVES).map(|_| Some((next()?, f32::from_bits(next()?)))).collect::<Option<_>>()?;
                let leaves: Vec<_> = (0..LEAVES).map(|_| next().map(f32::from_bits)).collect::<Option<_>>()?;
                Some(Tree { splits: splits.try_into().ok()?, leaves: leaves.try_into().ok()? })
            });
            trees.collect::<Option<_>>().map(Forest)
        };
        Some(Self { lexicon, first: forest()?, second: forest()? })
    }
}
