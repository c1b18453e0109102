//! Columns without a vocabulary.

/// Sends a term to the column that scikit-learn's `HashingVectorizer` does.
#[derive(Clone, Copy)]
pub(crate) struct Hashing {
    pub columns: u32,
    /// An id is then twice the column, plus 1 if the term counts as -1.
    pub is_signed: bool,
}

impl Hashing {
    pub(super) fn id(self, term: &[u8]) -> u32 {
        let hash = mur3::murmurhash3_x86_32(term, 0) as i32;
        let column = hash.unsigned_abs() % self.columns;
        if self.is_signed { column << 1 | u32::from(hash < 0) } else { column }
    }
}
