//! A corpus's ids end to end, for those who read them many times and in any order.

use crate::Result;
use crate::buffers::UNKNOWN;
use crate::files::tape::Tape;

/// Set on the first id of each document. Ids are below 2³⁰.
pub(crate) const FIRST: u32 = 1 << 31;

pub(crate) struct IdStore {
    pub tape: Tape<u32>,
    /// Whether any document has two ids.
    pub has_neighbours: bool,
}

/// Rows as an [`IdStore`] takes them. As in word2vec and GloVe, an unknown word leaves no gap.
pub(crate) fn marked<'a>(rows: impl Iterator<Item = &'a [u32]>) -> Vec<u32> {
    let mut ids = Vec::new();
    for row in rows {
        let (start, mut end) = (ids.len(), ids.len());
        ids.resize(start + row.len(), 0);
        for &id in row {
            ids[end] = id;
            end += usize::from(id != UNKNOWN);
        }
        ids.truncate(end);
        ids.get_mut(start).into_iter().for_each(|first| *first |= FIRST);
    }
    ids
}

impl IdStore {
    /// It holds at most `limit` bytes in memory.
    pub fn new(limit: usize) -> Self {
        Self { tape: Tape::new(limit), has_neighbours: false }
    }

    pub fn len(&self) -> usize {
        self.tape.len()
    }

    /// Adds what [`marked`] made.
    pub fn push(&mut self, ids: &[u32]) -> Result<()> {
        self.has_neighbours = self.has_neighbours || ids.iter().any(|id| id & FIRST == 0);
        self.tape.push(ids)
    }
}
