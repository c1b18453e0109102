//! Draws wrong answers from one part of the vocabulary, in constant time by Walker's alias method.

use textmill_kernels::BATCH;

use super::Job;
use crate::random::{Random, below};

/// For each row, the greatest draw at which it stands for itself, and the row that it else gives.
pub(super) struct Negatives(Vec<(u32, u32)>);

impl Negatives {
    /// One for each part. A word is drawn in proportion to its count to the power 0.75.
    pub fn for_parts(job: &Job) -> Vec<Self> {
        // Square roots, unlike `powf`, round the same on every system.
        let weight = |&word: &u32| {
            (job.counts[word as usize] as f64).sqrt()
                * (job.counts[word as usize] as f64).sqrt().sqrt()
        };
        job.partition
            .words
            .iter()
            .map(|words| Self::new(words.iter().map(weight).collect()))
            .collect()
    }

    fn new(mut weights: Vec<f64>) -> Self {
        let mean = weights.iter().sum::<f64>() / weights.len() as f64;
        let mut table: Vec<_> = (0..weights.len() as u32).map(|row| (u32::MAX, row)).collect();
        let (mut light, mut heavy): (Vec<_>, Vec<_>) =
            (0..weights.len()).partition(|&row| weights[row] < mean);
        while let (Some(row), Some(&donor)) = (light.pop(), heavy.last()) {
            table[row] = ((weights[row] / mean * f64::from(u32::MAX)) as u32, donor as u32);
            weights[donor] -= mean - weights[row];
            if weights[donor] < mean {
                light.extend(heavy.pop());
            }
        }
        Self(table)
    }

    /// Replaces `rows` by `each` rows for each batch of `pairs` pairs.
    pub fn draw(&self, random: Random, pairs: usize, each: usize, rows: &mut Vec<u32>) {
        rows.clear();
        rows.extend((0..pairs.div_ceil(BATCH) * each).map(|at| {
            let bits = random.at(at);
            let row = below(bits, self.0.len());
            let (threshold, alias) = self.0[row];
            std::hint::select_unpredictable(bits as u32 <= threshold, row as u32, alias)
        }));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_are_drawn_by_their_weights() {
        let (weights, mut rows) = (vec![50.0, 1.0, 30.0, 4.0, 15.0], Vec::new());
        Negatives::new(weights.clone()).draw(Random::new(1), 1, 200_000, &mut rows);
        for (row, weight) in (0..).zip(weights) {
            let percent = rows.iter().filter(|&&drawn| drawn == row).count() as f64 / 2000.0;
            assert!((percent - weight).abs() < 0.3, "row {row}: {percent}%");
        }
    }
}
