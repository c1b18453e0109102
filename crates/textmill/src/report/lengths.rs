//! How many tokens the documents have.

use foldhash::HashMap;
use serde::Serialize;

const MOST_BINS: usize = 60;

/// A percentile is the least length that so many of the documents do not pass.
#[derive(Serialize)]
pub(super) struct Lengths {
    shortest: usize,
    median: usize,
    p95: usize,
    p99: usize,
    longest: usize,
    /// Bin `i` counts the documents with from `i * bin_width` to under `(i + 1) * bin_width` tokens.
    bin_width: usize,
    bins: Vec<u64>,
    /// The documents that are longer still. They would squeeze the others into one bin.
    beyond_bins: u64,
}

/// The number of documents of each length.
#[derive(Default)]
pub(super) struct LengthCounter(HashMap<usize, u64>);

impl LengthCounter {
    pub fn add(&mut self, length: usize) {
        *self.0.entry(length).or_default() += 1;
    }

    pub fn finish(&self) -> Lengths {
        let mut counts = Vec::from_iter(self.0.iter().map(|(&length, &count)| (length, count)));
        counts.sort_unstable();
        let documents: u64 = self.0.values().sum();
        let [shortest, median, p95, p99, longest] = [0, 50, 95, 99, 100].map(|percent| {
            let mut covered = 0;
            let enough = counts.iter().find(|(_, count)| {
                covered += count;
                100 * covered >= percent * documents
            });
            enough.map_or(0, |&(length, _)| length)
        });

        let last = longest.min(p99 + p99 / 4);
        let bin_width = last / MOST_BINS + 1;
        let (mut bins, mut beyond_bins) = (vec![0; last / bin_width + 1], 0);
        for (length, count) in counts {
            *bins.get_mut(length / bin_width).unwrap_or(&mut beyond_bins) += count;
        }
        Lengths { shortest, median, p95, p99, longest, bin_width, bins, beyond_bins }
    }
}
