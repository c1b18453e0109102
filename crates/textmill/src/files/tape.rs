//! Arrays that grow to any size and are read back later.

use std::ops::Range;

use bytemuck::Pod;

use super::spill::Spill;
use crate::{Ragged, Result, Run};

/// The bytes that are read back at a time.
const PIECE_BYTES: usize = 1 << 18;
/// The values and rows that make a block.
const BLOCK: usize = 1 << 15;

/// An array that grows at its end: all in memory or, once it passes a limit, all on disk.
pub(crate) struct Tape<T> {
    held: Vec<T>,
    spill: Spill,
    len: usize,
    limit: usize,
}

impl<T: Pod> Tape<T> {
    /// It holds at most `limit` bytes in memory.
    pub fn new(limit: usize) -> Self {
        Self { held: Vec::new(), spill: Spill::default(), len: 0, limit }
    }

    /// Values that are in memory already, and stay there.
    pub fn holding(held: Vec<T>) -> Self {
        Self { len: held.len(), held, ..Self::new(usize::MAX) }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn push(&mut self, values: &[T]) -> Result<()> {
        self.len += values.len();
        if self.len * size_of::<T>() <= self.limit {
            textmill_kernels::append(&mut self.held, values);
            return Ok(());
        }
        self.spill.append(&std::mem::take(&mut self.held))?;
        self.spill.append(values).map(drop)
    }

    /// The values in `range`, by way of `buffer` if they are on disk.
    pub fn get<'a>(&'a self, range: Range<usize>, buffer: &'a mut Vec<T>) -> Result<&'a [T]> {
        match self.held.get(range.clone()) {
            Some(values) => Ok(values),
            None => self.spill.read((range.start * size_of::<T>()) as u64, range.len(), buffer),
        }
    }

    /// Starts to load the values in `range`, if they are in memory.
    pub fn prefetch(&self, range: Range<usize>) {
        range
            .step_by(64 / size_of::<T>())
            .for_each(|at| textmill_kernels::prefetch(&self.held, at));
    }

    /// Gives all values to `visit`, some at a time.
    pub fn replay(&self, run: &Run, mut visit: impl FnMut(&[T]) -> Result<()>) -> Result<()> {
        let mut buffer = Vec::new();
        steps(0..self.len, PIECE_BYTES / size_of::<T>()).try_for_each(|piece| {
            run.advance_by_count("writing", piece.start, Some(self.len));
            run.check()?;
            visit(self.get(piece, &mut buffer)?)
        })
    }
}

/// A [`Ragged`] on tapes.
pub(crate) struct RowTape {
    pub values: Tape<u32>,
    pub offsets: Tape<usize>,
    /// The length of the longest row.
    pub longest: usize,
    /// The first row of each block.
    starts: Vec<usize>,
    /// The values and rows in the last block.
    filled: usize,
}

impl RowTape {
    /// It holds at most `limit` bytes in memory.
    pub fn new(limit: usize) -> Result<Self> {
        let (values, mut offsets) = (Tape::new(limit / 4 * 3), Tape::new(limit / 4));
        offsets.push(&[0])?;
        Ok(Self { values, offsets, longest: 0, starts: Vec::new(), filled: BLOCK })
    }

    /// Rows that are in memory already, and stay there.
    pub fn holding(Ragged { values, offsets }: Ragged) -> Result<Self> {
        let mut tape = Self::new(usize::MAX)?;
        tape.push(&[], &offsets)?;
        Ok(Self { values: Tape::holding(values), ..tape })
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Adds the rows of `values` that `offsets` bound.
    pub fn push(&mut self, values: &[u32], offsets: &[usize]) -> Result<()> {
        for (row, ends) in (self.len()..).zip(offsets.windows(2)) {
            if self.filled >= BLOCK {
                self.starts.push(row);
                self.filled = 0;
            }
            self.filled += 1 + ends[1] - ends[0];
            self.longest = self.longest.max(ends[1] - ends[0]);
        }
        self.offsets
            .push(&Vec::from_iter(offsets[1..].iter().map(|end| self.values.len() + end)))?;
        self.values.push(values)
    }

    /// All rows, in runs that are small enough for a cache and have at most `most` rows.
    pub fn blocks(&self, most: usize) -> Vec<Range<usize>> {
        let ends = self.starts.iter().copied().skip(1).chain([self.len()]);
        self.starts.iter().zip(ends).flat_map(|(&start, end)| steps(start..end, most)).collect()
    }

    /// Some rows, and where they lie among the values.
    pub fn load(&self, rows: Range<usize>) -> Result<(Ragged, Range<usize>)> {
        let mut offsets = self.offsets.get(rows.start..rows.end + 1, &mut Vec::new())?.to_vec();
        let place = offsets[0]..offsets[rows.len()];
        offsets.iter_mut().for_each(|offset| *offset -= place.start);
        let values = self.values.get(place.clone(), &mut Vec::new())?.to_vec();
        Ok((Ragged { values, offsets }, place))
    }
}

/// `range` in pieces of `step`, or of 1 if that is 0.
pub(crate) fn steps(
    range: Range<usize>,
    step: usize,
) -> impl ExactSizeIterator<Item = Range<usize>> {
    let (end, step) = (range.end, step.max(1));
    range.step_by(step).map(move |start| start..end.min(start.saturating_add(step)))
}
