//! The few things with the highest counts so far.
//!
//! What is counted is known only by a key. A thing can join the leaders only as it is met, which is
//! when its text is at hand, so no other text need be kept.

pub(super) struct Leader<T> {
    pub key: u64,
    pub count: u32,
    pub detail: T,
}

/// Up to `MOST` things that were met more than once. Of equal counts, the first to get there stays.
pub(super) struct Leaders<T, const MOST: usize> {
    pub all: Vec<Leader<T>>,
    /// The count that a newcomer must pass.
    floor: u32,
}

impl<T, const MOST: usize> Default for Leaders<T, MOST> {
    fn default() -> Self {
        Self { all: Vec::new(), floor: 1 }
    }
}

impl<T, const MOST: usize> Leaders<T, MOST> {
    #[inline]
    pub fn offer(&mut self, key: u64, count: u32, detail: impl FnOnce() -> T) {
        if count <= self.floor {
            return;
        }
        let mut at = self.all.iter().position(|it| it.key == key).unwrap_or_else(|| {
            self.all.truncate(MOST - 1);
            self.all.push(Leader { key, count, detail: detail() });
            self.all.len() - 1
        });
        self.all[at].count = self.all[at].count.max(count);
        while at > 0 && self.all[at - 1].count < count {
            self.all.swap(at - 1, at);
            at -= 1;
        }
        self.floor = self.all.get(MOST - 1).map_or(1, |last| last.count);
    }
}
