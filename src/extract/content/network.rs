//! A network with one hidden layer. It errs on other pages than the trees do, so their mean is better than either.

use super::model::Row;

pub const HIDDEN: usize = 32;
pub type Layer = [f32; HIDDEN];

/// One feature's way into the hidden layer.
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
        value / (value.abs() + self.scale) - self.centre
    }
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
            for (sum, weight) in sums.iter_mut().zip(&input.weights) {
                *sum += weight * value;
            }
        }
        sums.map(|sum| sum.max(0.0))
    }

    pub fn combine(&self, hidden: &Layer) -> f32 {
        hidden.iter().zip(&self.output).map(|(unit, weight)| unit * weight).sum()
    }

    pub fn log_odds(&self, row: &Row) -> f32 {
        self.combine(&self.hidden(self.inputs.iter().zip(&row.0).map(|(input, value)| input.squash(*value))))
    }
}
