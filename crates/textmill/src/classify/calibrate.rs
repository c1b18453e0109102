//! From a model's raw scores to probabilities that come true as often as they say.

use super::sample::{Example, Sample};
use super::softmax;

/// The standard deviation of the offset of a class of the mean size, before any row is seen. Larger
/// and smaller classes get more room. It keeps a handful of rows from deciding much.
const OFFSET: f64 = 0.25;
/// More scores than these would take long and change little.
const MOST_SCORES: usize = 1 << 19;

/// The probabilities are the softmax of `slope` × score + offset.
pub(super) struct Calibration {
    pub slope: f64,
    pub offsets: Vec<f64>,
}

impl Calibration {
    /// The likeliest calibration of a model of `sample`, given the scores of its `held` examples
    /// and the slope that is `usual` for such a model.
    pub fn fit(scores: &[f64], held: &[Example], sample: &Sample, usual: f64) -> Self {
        let (classes, weights) =
            (sample.sizes.len(), sample.class_weights(sample.options.class_weight.is_some()));
        let even = sample.examples.len() as f64 / classes as f64;
        let room = |&size: &u64| OFFSET + 2.0 * (size as f64 / even).ln().abs();
        let rooms = Vec::from_iter(sample.sizes.iter().map(room));
        // The rows say nothing of a class that is never held out, so it takes no part.
        let mut bars = vec![f64::NEG_INFINITY; classes];
        held.iter().for_each(|example| bars[example.class as usize] = 0.0);
        let stride = scores.len().div_ceil(MOST_SCORES).max(1);
        let mut fitted = Self { slope: usual, offsets: vec![0.0; classes] };
        let mut chances = vec![0.0; classes];
        // Newton's method. Offsets are taken to bear on the slope, but not on each other; their
        // curvature is doubled, which bounds what that leaves out.
        for _ in 0..100 {
            let prior = |distance: f64, room: f64| [distance, 1.0, 0.0].map(|it| it / room.powi(2));
            // Each has its gradient, its curvature, and its curvature with the slope.
            let mut slope = prior(fitted.slope - usual, usual);
            let mut offsets = Vec::from_iter(
                fitted.offsets.iter().zip(&rooms).map(|(&it, &room)| prior(it, room)),
            );
            for (scores, example) in scores.chunks(classes).zip(held).step_by(stride) {
                let (truth, weight) =
                    (example.class as usize, f64::from(weights[example.class as usize]));
                chances
                    .iter_mut()
                    .zip(scores)
                    .zip(&bars)
                    .for_each(|((it, score), bar)| *it = score + bar);
                fitted.apply(&mut chances);
                softmax(&mut chances);
                let mean: f64 = chances.iter().zip(scores).map(|(chance, it)| chance * it).sum();
                slope[0] += weight * (mean - scores[truth]);
                offsets[truth][0] -= weight;
                for ((offset, chance), score) in offsets.iter_mut().zip(&chances).zip(scores) {
                    slope[1] += weight * chance * (score - mean).powi(2);
                    offset[0] += weight * chance;
                    offset[1] += weight * chance * 2.0 * (1.0 - chance);
                    offset[2] += weight * chance * (score - mean);
                }
            }
            for [gradient, curvature, shared] in &offsets {
                slope[0] -= shared * gradient / curvature;
                slope[1] -= shared * shared / curvature;
            }
            // A slope below 0 would turn the model round.
            let rise = (-slope[0] / slope[1]).clamp(-fitted.slope / 2.0, fitted.slope / 2.0);
            let rise = rise.max(0.01 - fitted.slope);
            let mut largest = rise.abs();
            fitted.slope += rise;
            for (offset, [gradient, curvature, shared]) in fitted.offsets.iter_mut().zip(offsets) {
                let step = ((gradient + shared * rise) / curvature).clamp(-1.0, 1.0);
                (*offset, largest) = (*offset - step, largest.max(step.abs()));
            }
            if largest < 5e-3 {
                break;
            }
        }
        let masses =
            sample.sizes.iter().zip(&weights).map(|(&size, &it)| size as f64 * f64::from(it));
        let total: f64 = masses.clone().sum();
        let shares = masses.zip(bars).map(|(mass, bar)| (bar < 0.0).then_some(mass / total));
        fitted.give_shares(&Vec::from_iter(shares), scores.chunks(classes).step_by(stride));
        fitted
    }

    /// Moves the offsets of the classes that have a share until that is their mean probability.
    fn give_shares<'a>(
        &mut self,
        shares: &[Option<f64>],
        rows: impl ExactSizeIterator<Item = &'a [f64]> + Clone,
    ) {
        let rounds = if rows.len() > 0 && shares.iter().any(Option::is_some) { 8 } else { 0 };
        for _ in 0..rounds {
            let mut means = vec![0.0; shares.len()];
            for mut chances in rows.clone().map(<[f64]>::to_vec) {
                self.apply(&mut chances);
                softmax(&mut chances);
                means
                    .iter_mut()
                    .zip(chances)
                    .for_each(|(mean, it)| *mean += it / rows.len() as f64);
            }
            for ((offset, share), mean) in self.offsets.iter_mut().zip(shares).zip(means) {
                *offset += share.map_or(0.0, |share| (share / mean).ln().clamp(-5.0, 5.0));
            }
        }
    }

    /// Calibrates one document's scores.
    pub fn apply(&self, scores: &mut [f64]) {
        scores
            .iter_mut()
            .zip(&self.offsets)
            .for_each(|(it, offset)| *it = self.slope * *it + offset);
    }

    /// Calibrates the last layer of a model, which has a bias for each class, or one for two.
    pub fn absorb(&self, weights: &mut [f32], biases: &mut [f32]) {
        weights.iter_mut().for_each(|weight| *weight *= self.slope as f32);
        let offsets = match self.offsets[..] {
            [first, second] if biases.len() == 1 => &vec![second - first],
            _ => &self.offsets,
        };
        for (bias, offset) in biases.iter_mut().zip(offsets) {
            *bias = (f64::from(*bias) * self.slope + offset) as f32;
        }
    }
}
