//! Two rounds of scoring, and the file that holds them. `examples/train` writes it.

use std::borrow::Borrow;
use std::sync::LazyLock;

use super::context::context_features;
use super::features::page_features;
use super::forest::{Forest, Tree};
use super::lexicon::Lexicon;
use super::network::{Input, Network};
use super::row::{FEATURES, Row};
use super::segments::Segments;
use crate::extract::VisiblePage;

/// A row is many times the size of its block's markup. So those of a page with more blocks are made again for the
/// second round, and not kept.
const ROWS_AT_ONCE: usize = 8_192;
/// A block that the first round scores no higher than this, as most links of a menu, is spared the second.
const SETTLED: f32 = 0.01;
/// In log odds. Below this the trees, which cost twice as much as the network, hardly ever change what becomes of a block.
const SETTLED_BY_NETWORK: f32 = -7.0;

pub fn probability(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}

#[derive(Default)]
pub struct Round {
    pub forest: Forest,
    pub network: Network,
}

impl Round {
    pub fn scores(&self, rows: &[impl Borrow<Row>]) -> Vec<f32> {
        let mut log_odds = self.network.log_odds(rows);
        let is_open = |it: f32| it > SETTLED_BY_NETWORK;
        let open: Vec<&Row> =
            rows.iter().zip(&log_odds).filter(|(_, it)| is_open(**it)).map(|(row, _)| row.borrow()).collect();
        for (sum, by_trees) in log_odds.iter_mut().filter(|it| is_open(**it)).zip(self.forest.log_odds(&open)) {
            *sum = sum.midpoint(by_trees);
        }
        log_odds.into_iter().map(probability).collect()
    }

    fn write(&self, words: &mut Vec<u32>) {
        let Self { forest, network } = self;
        words.push(forest.0.len() as u32);
        for tree in &forest.0 {
            words.extend(tree.splits.iter().flat_map(|(feature, threshold)| [*feature, threshold.to_bits()]));
            words.extend(tree.leaves.map(f32::to_bits));
        }
        words.push(network.inputs.len() as u32);
        let inputs =
            network.inputs.iter().flat_map(|input| [input.scale, input.centre].into_iter().chain(input.weights));
        words.extend(inputs.chain(network.biases).chain(network.output).map(f32::to_bits));
    }

    fn read(words: &mut Decoder) -> Option<Self> {
        let tree = |words: &mut Decoder| {
            Some(Tree {
                splits: words.array(|it| Some((it.integer()?, it.float()?)))?,
                leaves: words.array(Decoder::float)?,
            })
        };
        let input = |words: &mut Decoder| {
            Some(Input { scale: words.float()?, centre: words.float()?, weights: words.array(Decoder::float)? })
        };
        let (forest, inputs) = (Forest(words.list(tree)?), words.list(input)?);
        let network = Network { inputs, biases: words.array(Decoder::float)?, output: words.array(Decoder::float)? };
        Some(Self { forest, network })
    }
}

#[derive(Default)]
pub struct Model {
    pub lexicon: Lexicon,
    pub first: Round,
    pub second: Round,
}

impl Model {
    pub fn embedded() -> &'static Self {
        static MODEL: LazyLock<Model> = LazyLock::new(|| {
            Model::from_bytes(include_bytes!("model.bin")).expect("the features have changed: run `make train`")
        });
        &MODEL
    }

    /// For each block, the probability that it is content.
    pub fn scores(&self, page: &VisiblePage, segments: &Segments) -> Vec<f32> {
        let (count, lookup) = (segments.blocks.len(), |term| self.lexicon.0.get(&term).copied());
        let mut batch = Vec::with_capacity(count.min(ROWS_AT_ONCE));
        let mut each_batch = |score: &mut dyn FnMut(&mut [Row])| {
            if batch.len() == count {
                return score(&mut batch);
            }
            let parts = page_features(page, segments).zip(Lexicon::features(segments, lookup, lookup));
            let mut rows = parts.map(|(row, lexicon)| row.with_lexicon(lexicon));
            for _ in 0..count.div_ceil(ROWS_AT_ONCE) {
                batch.clear();
                batch.extend(rows.by_ref().take(ROWS_AT_ONCE));
                score(&mut batch);
            }
        };
        let (mut first, mut second) = (Vec::with_capacity(count), Vec::with_capacity(count));
        each_batch(&mut |rows| first.extend(self.first.scores(rows)));
        let mut context = context_features(segments, &first);
        each_batch(&mut |rows| {
            rows.iter_mut().zip(&mut context).for_each(|(row, values)| row.set_context(values));
            let earlier = &first[second.len()..][..rows.len()];
            let open: Vec<&Row> =
                rows.iter().zip(earlier).filter(|(_, it)| **it > SETTLED).map(|(row, _)| row).collect();
            let mut scores = self.second.scores(&open).into_iter();
            second.extend(earlier.iter().map(|it| if *it > SETTLED { scores.next().unwrap_or(*it) } else { *it }));
        });
        second
    }

    /// Little-endian 32-bit words: the number of features, then the lexicon and both rounds. A list follows its length.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut terms: Vec<_> = self.lexicon.0.iter().map(|(term, value)| [*term, value.to_bits()]).collect();
        terms.sort_unstable();
        let mut words = vec![FEATURES as u32, terms.len() as u32];
        words.extend(terms.concat());
        self.first.write(&mut words);
        self.second.write(&mut words);
        words.into_iter().flat_map(u32::to_le_bytes).collect()
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let words = &mut Decoder(bytes.as_chunks().0);
        words.integer().filter(|features| *features as usize == FEATURES)?;
        let lexicon = Lexicon(words.list(|it| Some((it.integer()?, it.float()?)))?.into_iter().collect());
        Some(Self { lexicon, first: Round::read(words)?, second: Round::read(words)? })
    }
}

struct Decoder<'a>(&'a [[u8; 4]]);

impl Decoder<'_> {
    fn integer(&mut self) -> Option<u32> {
        self.0.split_off_first().map(|word| u32::from_le_bytes(*word))
    }

    fn float(&mut self) -> Option<f32> {
        self.integer().map(f32::from_bits)
    }

    fn list<T>(&mut self, read: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.integer()?).map(|_| read(self)).collect()
    }

    fn array<T, const N: usize>(&mut self, read: impl Fn(&mut Self) -> Option<T>) -> Option<[T; N]> {
        (0..N).map(|_| read(self)).collect::<Option<Vec<_>>>()?.try_into().ok()
    }
}
