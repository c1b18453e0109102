//! Counts terms by their numbers.

use textmill_kernels::{prefetch, will_append};

use crate::Ragged;

/// What one thread knows of one term.
#[derive(Clone, Copy)]
pub(super) struct Stat {
    pub count: u64,
    pub documents: u32,
    last_document: u32,
}

/// A [`Stat`] for each term number.
#[derive(Default)]
pub(super) struct Tally {
    pub stats: Vec<Stat>,
    /// For each batch, the first number that was new in it, and its first document.
    batches: Vec<(u32, u32)>,
}

impl Tally {
    /// Counts `rows`, of which the first is document `first_document`. Numbers from `terms` up are
    /// passed over.
    pub fn add(&mut self, rows: &Ragged, first_document: u64, terms: usize) {
        let new = terms - self.stats.len();
        if new > 0 {
            self.batches.push((self.stats.len() as u32, first_document as u32));
            will_append(&mut self.stats, new);
            self.stats.resize(terms, Stat { count: 0, documents: 0, last_document: u32::MAX });
        }
        let (stats, ids) = (&mut self.stats[..], rows.values());
        for (document, ends) in (first_document as u32..).zip(rows.offsets().windows(2)) {
            for (at, &id) in (ends[0] + 32..).zip(&ids[ends[0]..ends[1]]) {
                if let Some(&later) = ids.get(at) {
                    prefetch(stats, later as usize);
                }
                let Some(stat) = stats.get_mut(id as usize) else { continue };
                stat.count += 1;
                stat.documents += u32::from(stat.last_document != document);
                stat.last_document = document;
            }
        }
    }

    /// Where this thread first met a term. The least over all threads orders terms by first
    /// appearance: the thread that has a term's first batch numbers that batch's new terms in order.
    pub fn first(&self, id: u32) -> u64 {
        let batch = self.batches.partition_point(|&(first_new, _)| first_new <= id) - 1;
        u64::from(self.batches[batch].1) << 32 | u64::from(id)
    }
}
