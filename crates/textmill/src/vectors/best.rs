//! The best of many scored rows.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

/// A greater hit is better. Of equal scores, the earlier row is.
#[derive(Clone, Copy, PartialEq)]
struct Hit {
    score: f32,
    row: u32,
}

impl Eq for Hit {}

impl Ord for Hit {
    fn cmp(&self, other: &Self) -> Ordering {
        self.score.total_cmp(&other.score).then(other.row.cmp(&self.row))
    }
}

impl PartialOrd for Hit {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The best hits so far.
pub(crate) struct Best {
    hits: BinaryHeap<Reverse<Hit>>,
    most: usize,
    /// A row that scores less has no chance.
    pub floor: f32,
}

impl Best {
    /// Keeps up to `most` rows that score `floor` or more.
    pub fn new(most: usize, floor: f32) -> Self {
        Self { hits: BinaryHeap::new(), most, floor: if most == 0 { f32::INFINITY } else { floor } }
    }

    #[inline]
    pub fn offer(&mut self, row: u32, score: f32) {
        if score >= self.floor {
            self.add(Hit { score, row });
        }
    }

    fn add(&mut self, hit: Hit) {
        if self.hits.len() < self.most {
            self.hits.push(Reverse(hit));
        } else if let Some(mut worst) = self.hits.peek_mut().filter(|worst| hit > worst.0) {
            *worst = Reverse(hit);
        }
        if let Some(worst) = self.hits.peek().filter(|_| self.hits.len() == self.most) {
            self.floor = worst.0.score;
        }
    }

    /// The rows and their scores, best first.
    pub fn finish(self) -> Vec<(u32, f32)> {
        self.hits.into_sorted_vec().into_iter().map(|Reverse(hit)| (hit.row, hit.score)).collect()
    }
}
