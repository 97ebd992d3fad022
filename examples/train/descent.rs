//! Fits the network by stochastic gradient descent, with Adam's step sizes.

use fastrand::Rng;
use lectern::extract::content::{HIDDEN, Input, Layer, Network, Row, probability};

use crate::labels::Label;

const BATCH: usize = 64;
const STEPS: usize = 5_000;
const WARM_UP_STEPS: f32 = 200.0;
const LEARNING_RATE: f32 = 0.003;
const WEIGHT_DECAY: f32 = 0.1;
const DROPOUT: f32 = 0.25;

pub fn fit(examples: &[(&Row, &Label)], features: usize) -> Network {
    let mut random = Rng::with_seed(7);
    let inputs = (0..features).map(|feature| input(examples, feature, &mut random)).collect();
    let mut network = Network { inputs, biases: [0.1; HIDDEN], output: noise(&mut random) };
    let running_weights = examples.iter().scan(0.0, |sum, (_, label)| {
        *sum += f64::from(label.weight);
        Some(*sum)
    });
    let running_weights: Vec<f64> = running_weights.collect();
    // A row for each input's weights, then one for the biases and one for the output.
    let mut moments = vec![[[0.0; HIDDEN]; 2]; features + 2];
    for step in 0..STEPS {
        let mut gradients = vec![[0.0; HIDDEN]; features + 2];
        for _ in 0..BATCH {
            let drawn = random.f64() * running_weights[examples.len() - 1];
            let (row, label) = examples[running_weights.partition_point(|sum| *sum < drawn)];
            // Features drop out at random, or the network would recognise pages by them.
            let squash = |(input, value): (&Input, &f32)| {
                f32::from(random.f32() >= DROPOUT) * input.squash(*value) / (1.0 - DROPOUT)
            };
            let values: Vec<f32> = network.inputs.iter().zip(&row.0).map(squash).collect();
            let hidden = network.hidden(values.iter().copied());
            let error = probability(network.combine(&hidden)) - label.share;
            let blame: Layer = std::array::from_fn(|unit| f32::from(hidden[unit] > 0.0) * error * network.output[unit]);
            for (gradient, value) in gradients.iter_mut().zip(values.iter().chain(&[1.0])) {
                add_scaled(gradient, &blame, *value);
            }
            add_scaled(&mut gradients[features + 1], &hidden, error);
        }
        let rate = LEARNING_RATE * (1.0 - step as f32 / STEPS as f32).min(step as f32 / WARM_UP_STEPS);
        let layers =
            network.inputs.iter_mut().map(|it| &mut it.weights).chain([&mut network.biases, &mut network.output]);
        for ((layer, gradient), [means, squares]) in layers.zip(&gradients).zip(&mut moments) {
            for unit in 0..HIDDEN {
                // The small constants keep unused weights' moments out of the slow subnormal range.
                means[unit] = 0.9 * means[unit] + 0.1 * gradient[unit] + 1e-12;
                squares[unit] = 0.99 * squares[unit] + 0.01 * gradient[unit] * gradient[unit] + 1e-6;
                layer[unit] -= rate * (means[unit] / squares[unit].sqrt() + WEIGHT_DECAY * layer[unit]);
            }
        }
    }
    network
}

fn input(examples: &[(&Row, &Label)], feature: usize, random: &mut Rng) -> Input {
    let sample: Vec<f32> = examples.iter().step_by(23).map(|(row, _)| row.0[feature]).collect();
    let mut sizes: Vec<f32> = sample.iter().map(|value| value.abs()).filter(|size| *size > 0.0).collect();
    sizes.sort_unstable_by(f32::total_cmp);
    let scale = sizes.get(sizes.len() * 2 / 3).copied().unwrap_or(1.0);
    let input = Input { scale, centre: 0.0, weights: noise(random) };
    Input { centre: sample.iter().map(|value| input.squash(*value)).sum::<f32>() / sample.len() as f32, ..input }
}

fn noise(random: &mut Rng) -> Layer {
    std::array::from_fn(|_| 0.2 * (random.f32() - 0.5))
}

fn add_scaled(sums: &mut Layer, values: &Layer, factor: f32) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value * factor);
}
