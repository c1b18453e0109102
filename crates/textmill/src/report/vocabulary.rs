//! How the tokens' counts fall off, and what a smaller vocabulary would cover.

use serde::Serialize;

use super::{Counted, LISTED};
use crate::Strings;

#[derive(Serialize)]
pub(super) struct Frequencies {
    size: usize,
    commonest: Vec<Counted>,
    /// At every rank at first, and then at even steps on a logarithmic axis.
    curve: Vec<Cut>,
    /// The smallest vocabularies that cover 90%, 95% and 99% of the tokens.
    by_coverage: Vec<(u64, Cut)>,
    /// Those that some values of `min_count` leave.
    by_min_count: Vec<(u64, Cut)>,
}

/// A vocabulary of the `size` commonest tokens.
#[derive(Serialize)]
struct Cut {
    size: usize,
    /// The count of its rarest token.
    count: u64,
    /// The sum of its counts.
    covered: u64,
}

impl Frequencies {
    pub fn new(tokens: &Strings, counts: &[u64]) -> Self {
        let mut ranked = counts.to_vec();
        ranked.sort_unstable_by(|a, b| b.cmp(a));
        let mut covered = vec![0];
        ranked.iter().for_each(|count| covered.push(covered[covered.len() - 1] + count));
        let (size, total) = (ranked.len(), covered[ranked.len()]);

        let cut = |size: usize| Cut {
            size,
            count: ranked[..size].last().map_or(0, |&it| it),
            covered: covered[size],
        };
        let next = |&rank: &usize| (rank < size).then(|| size.min(rank + 1 + rank / 32));
        let covering = |percent| cut(covered.partition_point(|sum| 100 * sum < percent * total));
        let left_by = |least| cut(ranked.partition_point(|&count| count >= least));
        Self {
            size,
            commonest: Counted::commonest(tokens.iter().zip(counts.iter().copied()), LISTED),
            curve: std::iter::successors(next(&0), next).map(cut).collect(),
            by_coverage: [90, 95, 99].map(|percent| (percent, covering(percent))).into(),
            by_min_count: [2, 5, 10].map(|least| (least, left_by(least))).into(),
        }
    }
}
