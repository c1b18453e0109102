//! Counts terms by their numbers.

use textmill_kernels::{prefetch, reserve_large};

use crate::Ragged;

/// What one thread knows of one term.
#[derive(Clone, Copy)]
pub(super) struct Stat {
    pub count: u64,
    /// The number of the first document that holds the term, above its place in that document.
    pub first: u64,
    pub documents: u32,
    last_document: u32,
}

/// A [`Stat`] for each term number.
#[derive(Default)]
pub(super) struct Tally(pub Vec<Stat>);

impl Tally {
    /// Counts `rows`, of which the first is document `first_document`. Numbers from `terms` up are
    /// passed over.
    pub fn add(&mut self, rows: &Ragged, first_document: u64, terms: usize) {
        let unseen = Stat { count: 0, first: u64::MAX, documents: 0, last_document: u32::MAX };
        let new = terms - self.0.len();
        reserve_large(&mut self.0, new);
        self.0.resize(terms, unseen);

        let (stats, ids) = (&mut self.0[..], rows.values());
        for (document, ends) in (first_document..).zip(rows.offsets().windows(2)) {
            for at in ends[0]..ends[1] {
                if let Some(&later) = ids.get(at + 24) {
                    prefetch(stats, later as usize);
                }
                let Some(stat) = stats.get_mut(ids[at] as usize) else { continue };
                stat.count += 1;
                stat.first = stat.first.min((document << 32) + (at - ends[0]) as u64);
                stat.documents += u32::from(stat.last_document != document as u32);
                stat.last_document = document as u32;
            }
        }
    }
}
