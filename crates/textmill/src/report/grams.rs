//! The commonest n-grams, in a table of fixed size.
//!
//! Distinct n-grams grow with the corpus, so each bucket of the table runs Space-Saving (Metwally,
//! Agrawal and El Abbadi, 2005): a newcomer takes the place of the rarest, whose count is the most
//! that it can have missed. A common n-gram comes early and never leaves, so its count is exact.

use bytemuck::Zeroable;
use serde::Serialize;
use textmill_kernels::{prefetch, random_access_table};

use super::leaders::{Leader, Leaders};
use super::{LISTED, shortened};
use crate::random::{Random, below};
use crate::{Ragged, Result, Run, Strings};

const BUCKETS: usize = 1 << 17;
pub(super) const TABLE_BYTES: usize = BUCKETS * size_of::<Bucket>();
const SLOTS: usize = 4;
/// The n-grams whose buckets are fetched together.
const BLOCK: usize = 64;

#[derive(Serialize)]
pub(super) struct Gram {
    text: String,
    /// The true count is from `count` to `at_most`, and nearly always they are equal.
    count: u32,
    at_most: u32,
}

/// One cache line.
#[derive(Clone, Copy, Zeroable)]
#[repr(align(64))]
struct Bucket {
    keys: [u64; SLOTS],
    ceilings: [u32; SLOTS],
    seen: [u32; SLOTS],
}

impl Bucket {
    /// The slot that holds `key`, or else the one with the lowest ceiling. It takes no branch.
    #[inline]
    fn slot(&self, key: u64) -> usize {
        let rank = |slot: usize| {
            let is_other = u64::from(self.keys[slot] != key);
            is_other << 40 | u64::from(self.ceilings[slot]) << 8 | slot as u64
        };
        (0..SLOTS).map(rank).fold(u64::MAX, u64::min) as usize % SLOTS
    }

    /// Returns how often `key` has been seen since it came in.
    #[inline]
    fn count(&mut self, key: u64) -> u32 {
        let slot = self.slot(key);
        self.seen[slot] = (self.seen[slot] * u32::from(self.keys[slot] == key)).saturating_add(1);
        self.ceilings[slot] = self.ceilings[slot].saturating_add(1);
        self.keys[slot] = key;
        self.seen[slot]
    }
}

/// Counts runs of `N` tokens within documents.
pub(super) struct GramCounter<const N: usize> {
    buckets: Vec<Bucket>,
    leaders: Leaders<[u32; N], LISTED>,
}

impl<const N: usize> Default for GramCounter<N> {
    fn default() -> Self {
        Self {
            buckets: random_access_table(BUCKETS, Bucket::zeroed()),
            leaders: Leaders::default(),
        }
    }
}

impl<const N: usize> GramCounter<N> {
    pub fn add(&mut self, rows: &Ragged, run: &Run) -> Result<()> {
        let (mut block, mut met) = (Vec::with_capacity(BLOCK), 0);
        for row in rows.iter() {
            for gram in row.array_windows::<N>() {
                let first_two = u64::from(gram[0]) << 32 | u64::from(gram[1]);
                let key = Random::new(first_two).at(gram.get(2).map_or(0, |&id| id as usize));
                prefetch(&self.buckets, below(key, BUCKETS));
                block.push((key, gram));
                if block.len() == BLOCK {
                    self.count(&mut block);
                    met += BLOCK;
                    run.check_now_and_then(met, BLOCK)?;
                }
            }
        }
        self.count(&mut block);
        Ok(())
    }

    fn count(&mut self, block: &mut Vec<(u64, &[u32; N])>) {
        for (key, gram) in block.drain(..) {
            let seen = self.buckets[below(key, BUCKETS)].count(key);
            self.leaders.offer(key, seen, || *gram);
        }
    }

    /// Those that occur more than once, the commonest first.
    pub fn finish(&self, tokens: &Strings, separator: &str) -> Vec<Gram> {
        let gram = |&Leader { key, count, detail: ids }: &Leader<[u32; N]>| {
            let bucket = &self.buckets[below(key, BUCKETS)];
            let text = shortened(&ids.map(|id| &tokens[id as usize]).join(separator));
            Gram { text, count, at_most: bucket.ceilings[bucket.slot(key)] }
        };
        let mut grams = Vec::from_iter(self.leaders.all.iter().map(gram));
        grams.sort_by(|a, b| b.count.cmp(&a.count).then_with(|| a.text.cmp(&b.text)));
        grams
    }
}
