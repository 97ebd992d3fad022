//! A network with one hidden layer. It errs on other pages than the trees do, so their mean is better than either.

use std::borrow::Borrow;

use super::row::{FEATURES, Row};

pub const HIDDEN: usize = 32;
pub type Layer = [f32; HIDDEN];

/// How one feature is normalised, and its weights in the hidden layer.
#[derive(Clone)]
pub struct Input {
    /// The size of a usual value.
    pub scale: f32,
    pub centre: f32,
    pub weights: Layer,
}

impl Input {
    /// Counts and shares alike come out between -1 and 1, before centring.
    pub fn squash(&self, value: f32) -> f32 {
        soft_sign(value, self.scale) - self.centre
    }

    fn add(&self, value: f32, sums: &mut Layer) {
        sums.iter_mut().zip(&self.weights).for_each(|(sum, weight)| *sum += weight * value);
    }
}

fn soft_sign(value: f32, scale: f32) -> f32 {
    value / (value.abs() + scale)
}

#[derive(Clone, Default)]
pub struct Network {
    pub inputs: Vec<Input>,
    pub biases: Layer,
    pub output: Layer,
}

impl Network {
    pub fn hidden(&self, squashed: impl Iterator<Item = f32>) -> Layer {
        let mut sums = self.biases;
        for (input, value) in self.inputs.iter().zip(squashed) {
            input.add(value, &mut sums);
        }
        sums.map(|sum| sum.max(0.0))
    }

    pub fn combine(&self, hidden: &Layer) -> f32 {
        hidden.iter().zip(&self.output).map(|(unit, weight)| unit * weight).sum()
    }

    /// Half of the features are zero, so start from the sums for an all-zero row and add only the others.
    pub fn log_odds(&self, rows: &[impl Borrow<Row>]) -> Vec<f32> {
        let mut at_zero = self.biases;
        self.inputs.iter().for_each(|input| input.add(input.squash(0.0), &mut at_zero));
        let scales: Vec<f32> = self.inputs.iter().map(|input| input.scale).collect();
        let (mut values, mut present) = ([0.0; FEATURES], [0; FEATURES]);
        let log_odds = |row: &Row| {
            for ((value, raw), scale) in values.iter_mut().zip(&row.0).zip(&scales) {
                *value = soft_sign(*raw, *scale);
            }
            let mut count = 0;
            for (feature, value) in values[..scales.len()].iter().enumerate() {
                present[count] = feature;
                count += usize::from(*value != 0.0);
            }
            let mut sums = at_zero;
            present[..count].iter().for_each(|feature| self.inputs[*feature].add(values[*feature], &mut sums));
            self.combine(&sums.map(|sum| sum.max(0.0)))
        };
        rows.iter().map(Borrow::borrow).map(log_odds).collect()
    }
}
