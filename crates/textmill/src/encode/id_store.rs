//! A corpus's ids end to end, for those who read them many times and in any order.

use std::ops::Range;

use crate::Result;
use crate::buffers::UNKNOWN;
use crate::files::spill::Spill;

/// Set on the first id of each document. Ids are below 2³⁰.
pub(crate) const FIRST: u32 = 1 << 31;

/// The ids are all in memory, or once they pass a limit, all on disk.
pub(crate) struct IdStore {
    held: Vec<u32>,
    spill: Spill,
    len: usize,
    limit: usize,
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
    pub fn new(limit: usize) -> Self {
        Self { held: Vec::new(), spill: Spill::default(), len: 0, limit, has_neighbours: false }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Adds what [`marked`] made.
    pub fn push(&mut self, ids: &[u32]) -> Result<()> {
        self.has_neighbours = self.has_neighbours || ids.iter().any(|id| id & FIRST == 0);
        self.len += ids.len();
        if self.len * size_of::<u32>() <= self.limit {
            textmill_kernels::append(&mut self.held, ids);
            return Ok(());
        }
        self.spill.append(&std::mem::take(&mut self.held))?;
        self.spill.append(ids).map(drop)
    }

    /// The ids in `range`, by way of `buffer` if they are on disk.
    #[inline]
    pub fn get<'a>(&'a self, range: Range<usize>, buffer: &'a mut Vec<u32>) -> Result<&'a [u32]> {
        match self.held.get(range.clone()) {
            Some(ids) => Ok(ids),
            None => self.spill.read((range.start * size_of::<u32>()) as u64, range.len(), buffer),
        }
    }

    pub fn prefetch(&self, range: Range<usize>) {
        range.step_by(16).for_each(|at| textmill_kernels::prefetch(&self.held, at));
    }
}
