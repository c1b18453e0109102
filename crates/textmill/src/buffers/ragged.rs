//! Rows of different lengths in one buffer.

use std::ops::{Index, Range};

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
        textmill_kernels::append(&mut self.values, &other.values);
        self.offsets.extend(other.offsets[1..].iter().map(|end| base + end));
    }

    pub(crate) fn as_mut(&mut self) -> RowsMut<'_> {
        RowsMut { values: &mut self.values, offsets: &self.offsets }
    }

    /// Cuts the rows into batches of these numbers of rows, for different threads.
    pub(crate) fn batches(
        &mut self,
        sizes: impl ExactSizeIterator<Item = usize>,
    ) -> impl ExactSizeIterator<Item = RowsMut<'_>> {
        let (mut values, mut rest) = (&mut self.values[..], &self.offsets[..]);
        sizes.map(move |size| {
            let offsets = &rest[..=size];
            rest = &rest[size..];
            let values = values.split_off_mut(..offsets[size] - offsets[0]);
            RowsMut { values: values.expect("the offsets lie within the values"), offsets }
        })
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.values[..]) + size_of_val(&self.offsets[..])
    }

    pub(crate) fn longest(&self) -> usize {
        self.iter().map(<[u32]>::len).max().unwrap_or(0)
    }
}

/// Consecutive rows of a [`Ragged`], whose values may be changed.
pub(crate) struct RowsMut<'a> {
    pub values: &'a mut [u32],
    /// Offsets in the whole, so the first stands for the start of `values`.
    offsets: &'a [usize],
}

impl<'a> RowsMut<'a> {
    /// Where each row lies in `values`.
    pub fn ranges(&self) -> impl ExactSizeIterator<Item = Range<usize>> + use<'a> {
        let base = self.offsets[0];
        self.offsets.windows(2).map(move |ends| ends[0] - base..ends[1] - base)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        self.ranges().map(|range| &self.values[range])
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
