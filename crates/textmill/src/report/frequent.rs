//! The commonest things of a stream, in a fixed amount of memory.
//!
//! Each bucket of a table runs Space-Saving (Metwally, Agrawal and El Abbadi, 2005): a newcomer takes
//! the place of the rarest, whose count is the most that it can have missed. What is common comes
//! early and never leaves, so its count is exact.
//!
//! The table holds only hashes. A thing joins the leaders as it is met, when its text is at hand.

use bytemuck::Zeroable;
use textmill_kernels::{prefetch, random_access_table};

use crate::random::below;

const BUCKETS: usize = 1 << 17;
const SLOTS: usize = 4;
pub(super) const TABLE_BYTES: usize = BUCKETS * size_of::<Bucket>();

/// Finds up to `MOST` things that come more than once. Of equal counts, the first to get there stays.
pub(super) struct Frequent<T, const MOST: usize> {
    buckets: Vec<Bucket>,
    /// The commonest first.
    pub leaders: Vec<Leader<T>>,
    /// The count that a new leader must pass.
    floor: u32,
}

pub(super) struct Leader<T> {
    pub hash: u64,
    /// It came at least this often.
    pub count: u32,
    pub detail: T,
}

impl<T, const MOST: usize> Default for Frequent<T, MOST> {
    fn default() -> Self {
        let buckets = random_access_table(BUCKETS, Bucket::zeroed());
        Self { buckets, leaders: Vec::new(), floor: 1 }
    }
}

impl<T, const MOST: usize> Frequent<T, MOST> {
    #[inline]
    pub fn prefetch(&self, hash: u64) {
        prefetch(&self.buckets, below(hash, BUCKETS));
    }

    #[inline]
    pub fn add(&mut self, hash: u64, detail: impl FnOnce() -> T) {
        let count = self.buckets[below(hash, BUCKETS)].count(hash);
        if count <= self.floor {
            return;
        }
        let leaders = &mut self.leaders;
        let mut at = leaders.iter().position(|it| it.hash == hash).unwrap_or_else(|| {
            leaders.truncate(MOST - 1);
            leaders.push(Leader { hash, count, detail: detail() });
            leaders.len() - 1
        });
        leaders[at].count = leaders[at].count.max(count);
        while at > 0 && leaders[at - 1].count < count {
            leaders.swap(at - 1, at);
            at -= 1;
        }
        self.floor = leaders.get(MOST - 1).map_or(1, |last| last.count);
    }

    /// The most often that it can have come.
    pub fn ceiling(&self, hash: u64) -> u32 {
        let bucket = &self.buckets[below(hash, BUCKETS)];
        bucket.ceilings[bucket.slot(hash)]
    }
}

/// One cache line.
#[derive(Clone, Copy, Zeroable)]
#[repr(align(64))]
struct Bucket {
    hashes: [u64; SLOTS],
    ceilings: [u32; SLOTS],
    seen: [u32; SLOTS],
}

impl Bucket {
    /// The slot that holds `hash`, or else the one with the lowest ceiling. It takes no branch.
    #[inline]
    fn slot(&self, hash: u64) -> usize {
        let rank = |slot: usize| {
            let is_other = u64::from(self.hashes[slot] != hash);
            is_other << 40 | u64::from(self.ceilings[slot]) << 8 | slot as u64
        };
        (0..SLOTS).map(rank).fold(u64::MAX, u64::min) as usize % SLOTS
    }

    /// Returns how often `hash` has been seen since it came in.
    #[inline]
    fn count(&mut self, hash: u64) -> u32 {
        let slot = self.slot(hash);
        let before = std::hint::select_unpredictable(self.hashes[slot] == hash, self.seen[slot], 0);
        self.seen[slot] = before.saturating_add(1);
        self.ceilings[slot] = self.ceilings[slot].saturating_add(1);
        self.hashes[slot] = hash;
        self.seen[slot]
    }
}
