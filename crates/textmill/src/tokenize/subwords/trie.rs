//! Finds every piece that a word holds.

use crate::Result;
use crate::buffers::double_array::{self, DoubleArray, MOST_ENTRIES, Unit};
use crate::error::require;

/// Pieces with their ids. One that is empty is never found.
pub(crate) struct Trie {
    units: Vec<Unit>,
    /// For each piece in the order of their bytes.
    ids: Vec<u32>,
}

impl Trie {
    /// The most bytes in a piece: a search takes time by the length of the longest.
    pub const LONGEST: usize = 1000;

    /// Of equal pieces, the lowest id stands.
    pub fn new<'a>(pieces: impl Iterator<Item = (&'a str, u32)>) -> Result<Self> {
        let filled = pieces.filter(|(piece, _)| !piece.is_empty());
        let mut pieces = Vec::from_iter(filled.map(|(piece, id)| (piece.as_bytes(), id)));
        pieces.sort_unstable();
        pieces.dedup_by_key(|(piece, _)| *piece);
        require!(pieces.len() <= MOST_ENTRIES, "there are over {MOST_ENTRIES} pieces");
        let (pieces, ids): (Vec<_>, _) = pieces.into_iter().unzip();
        Ok(Self { units: double_array::build(&pieces), ids })
    }

    /// Gives `found` the start, end and id of each piece in `word`, by start and then by end.
    #[inline]
    pub fn find_all(&self, word: &str, mut found: impl FnMut(usize, usize, u32)) {
        for (start, _) in word.char_indices() {
            DoubleArray(&self.units).find_prefixes(&word.as_bytes()[start..], |len, entries| {
                found(start, start + len, self.ids[entries.start]);
            });
        }
    }
}
