//! Finds every piece that a word holds.

use yada::DoubleArray;
use yada::builder::DoubleArrayBuilder;

use crate::{Error, Result};

/// Pieces with their ids. One that is empty or holds a NUL is never found.
pub(crate) struct Trie(Option<DoubleArray<Vec<u8>>>);

impl Trie {
    /// The most bytes in a piece: building takes a level of the stack for each.
    pub const LONGEST: usize = 1000;

    /// Of equal pieces, the lowest id stands.
    pub fn new<'a>(pieces: impl Iterator<Item = (&'a str, u32)>) -> Result<Self> {
        let mut pieces: Vec<_> =
            pieces.filter(|(piece, _)| !piece.is_empty() && !piece.contains('\0')).collect();
        pieces.sort_unstable();
        pieces.dedup_by_key(|(piece, _)| *piece);
        let build = || DoubleArrayBuilder::build(&pieces).and_then(DoubleArray::new);
        let array = (!pieces.is_empty()).then(build).transpose();
        array.map(Self).map_err(|cause| Error::Invalid(format!("too many pieces ({cause})")))
    }

    /// Gives `found` the start, end and id of each piece in `word`, by start and then by end.
    #[inline]
    pub fn find_all(&self, word: &str, mut found: impl FnMut(usize, usize, u32)) {
        let Some(array) = &self.0 else { return };
        let mut base = 0;
        for stretch in word.as_bytes().split(|&byte| byte == 0) {
            for at in (0..stretch.len()).filter(|at| word.is_char_boundary(base + at)) {
                for (id, len) in array.common_prefix_search(&stretch[at..]) {
                    found(base + at, base + at + len, id);
                }
            }
            base += stretch.len() + 1;
        }
    }
}
