//! Rows of different lengths in one buffer.

use std::ops::Index;

/// Rows of different lengths: row `i` is `values[offsets[i]..offsets[i + 1]]`.
///
/// ```
/// let rows: textmill::Ragged = [[1, 2].as_slice(), &[], &[3]].into_iter().collect();
/// assert_eq!(rows.offsets(), [0, 2, 2, 3]);
/// assert_eq!(rows[2], [3]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ragged {
    pub(crate) values: Vec<u32>,
    pub(crate) offsets: Vec<usize>,
}

impl Default for Ragged {
    fn default() -> Self {
        Self { values: Vec::new(), offsets: vec![0] }
    }
}

impl Ragged {
    /// The number of rows.
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// All rows, end to end.
    pub fn values(&self) -> &[u32] {
        &self.values
    }

    /// Where each row starts, and then where the last one ends.
    pub fn offsets(&self) -> &[usize] {
        &self.offsets
    }

    /// The values and the offsets.
    pub fn into_parts(self) -> (Vec<u32>, Vec<usize>) {
        (self.values, self.offsets)
    }

    /// The rows in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        self.offsets.windows(2).map(|ends| &self.values[ends[0]..ends[1]])
    }

    /// Makes a row of the values pushed since the last one.
    pub(crate) fn end_row(&mut self) {
        self.offsets.push(self.values.len());
    }

    pub(crate) fn clear(&mut self) {
        self.values.clear();
        self.offsets.truncate(1);
    }

    pub(crate) fn append(&mut self, other: &Self) {
        let base = self.values.len();
        textmill_kernels::reserve_large(&mut self.values, other.values.len());
        self.values.extend_from_slice(&other.values);
        self.offsets.extend(other.offsets[1..].iter().map(|end| base + end));
    }

    pub(crate) fn longest(&self) -> usize {
        self.iter().map(<[u32]>::len).max().unwrap_or(0)
    }
}

impl Index<usize> for Ragged {
    type Output = [u32];

    fn index(&self, row: usize) -> &[u32] {
        &self.values[self.offsets[row]..self.offsets[row + 1]]
    }
}

impl<R: AsRef<[u32]>> FromIterator<R> for Ragged {
    fn from_iter<I: IntoIterator<Item = R>>(rows: I) -> Self {
        let mut ragged = Self::default();
        for row in rows {
            ragged.values.extend_from_slice(row.as_ref());
            ragged.end_row();
        }
        ragged
    }
}
