//! Builds a sparse matrix from rows of ids.
//!
//! Sorting a row brings equal ids together, which tells how many values it has. Once all rows are
//! sorted, the matrix is allocated at its exact size and threads fill their own parts of it.

use bytemuck::Zeroable;
use textmill_kernels::{Level, Sorter, zeroed_large};

use super::weight::Weigher;
use super::{Matrix, ValueType, Values, Weighting};
use crate::buffers::UNKNOWN;
use crate::error::require;
use crate::{Ragged, Result, Run};

/// A batch of sorted rows, with unknown terms last in each.
pub(super) struct SortedRows {
    rows: Ragged,
    /// The number of distinct columns in each row.
    sizes: Vec<u32>,
}

impl SortedRows {
    /// With `sign_bits` 1, the lowest bit of an id is a sign.
    pub fn new(mut rows: Ragged, sign_bits: u32, run: &Run) -> Self {
        let (mut sorter, level) = (Sorter::default(), Level::current());
        let (mut sizes, mut unknown) = (Vec::with_capacity(rows.len()), 0);
        for ends in rows.offsets.windows(2) {
            let row = &mut rows.values[ends[0]..ends[1]];
            sorter.sort(level, row);
            let known = known(row);
            let changes = known.iter().zip(known.get(1..).unwrap_or_default());
            let changes: u32 = changes.map(|(a, b)| u32::from((a ^ b) >> sign_bits != 0)).sum();
            sizes.push(changes + u32::from(!known.is_empty()));
            unknown += (row.len() - known.len()) as u64;
        }
        run.note(|summary| {
            summary.tokens += rows.values.len() as u64;
            summary.unknown_tokens += unknown;
            summary.empty_documents += sizes.iter().filter(|&&size| size == 0).count() as u64;
        });
        Self { rows, sizes }
    }

    fn fill<T: Number>(
        &self,
        sign_bits: u32,
        weigher: &Weigher,
        mut indices: &mut [u32],
        mut values: &mut [T],
    ) {
        let (mut sums, mut weights) = (Vec::new(), Vec::new());
        for (row, &size) in self.rows.iter().zip(&self.sizes).filter(|(_, size)| **size > 0) {
            let columns = indices.split_off_mut(..size as usize).expect("the sizes were summed");
            // The running sum at the end of each run of equal columns, without a branch on them.
            sums.resize(columns.len() + 1, 0);
            let (run_sums, known) = (&mut sums[1..], known(row));
            let (mut at, mut sum, mut last) = (0, 0i64, known[0] >> sign_bits);
            for &id in known {
                let column = id >> sign_bits;
                at += usize::from(column != last);
                sum += 1 - 2 * i64::from(id & sign_bits);
                (columns[at], run_sums[at], last) = (column, sum, column);
            }
            weights.clear();
            weights.extend(sums.windows(2).map(|pair| (pair[1] - pair[0]) as f64));
            weigher.weigh(columns, &mut weights, row.len());
            let values = values.split_off_mut(..size as usize).expect("the sizes were summed");
            values
                .iter_mut()
                .zip(&weights)
                .for_each(|(value, &weight)| *value = T::from_f64(weight));
        }
    }
}

fn known(row: &[u32]) -> &[u32] {
    &row[..row.len() - row.iter().rev().take_while(|&&id| id == UNKNOWN).count()]
}

pub(super) fn assemble(
    batches: Vec<SortedRows>,
    columns: usize,
    sign_bits: u32,
    weigher: &Weigher,
    run: &Run,
) -> Result<Matrix> {
    let (mut indptr, mut total) = (vec![0], 0);
    indptr.extend(batches.iter().flat_map(|batch| &batch.sizes).map(|&size| {
        total += size as usize;
        total
    }));
    let mut indices = zeroed_large(total);
    let job = Assembly { batches, sign_bits, weigher, indices: &mut indices, run };
    let values = match weigher.weighting.dtype {
        Some(ValueType::Int32) => Values::Int32(job.fill()?),
        Some(ValueType::Int64) => Values::Int64(job.fill()?),
        Some(ValueType::Float32) => Values::Float32(job.fill()?),
        Some(ValueType::Float64) | None => Values::Float64(job.fill()?),
    };
    Ok(Matrix { columns, indptr, indices, values })
}

struct Assembly<'a, 'r> {
    batches: Vec<SortedRows>,
    sign_bits: u32,
    weigher: &'a Weigher<'a>,
    indices: &'a mut [u32],
    run: &'a Run<'r>,
}

impl Assembly<'_, '_> {
    fn fill<T: Number>(self) -> Result<Vec<T>> {
        let Self { batches, sign_bits, weigher, mut indices, run } = self;
        let mut all = zeroed_large(indices.len());
        let mut values = &mut all[..];
        let parts = batches.into_iter().map(|batch| {
            let size = batch.sizes.iter().map(|&size| size as usize).sum();
            let parts = indices.split_off_mut(..size).zip(values.split_off_mut(..size));
            (batch, parts.expect("the sizes were summed"))
        });
        let fill = |(batch, (indices, values)): (SortedRows, _)| {
            batch.fill::<T>(sign_bits, weigher, indices, values);
            Ok(())
        };
        run.map("weighting", parts, fill, Ok)?;
        Ok(all)
    }
}

impl Weighting {
    /// Turns the counts of a CSR matrix into weights, in place. `idf` has a value for each column.
    ///
    /// # Errors
    /// If the options need the documents' lengths, which counts do not tell, or the arrays disagree.
    pub fn apply(
        mut self,
        idf: Option<&[f64]>,
        indptr: &[usize],
        indices: &[u32],
        mut values: &mut [f64],
        run: &Run,
    ) -> Result<()> {
        self.resolve()?;
        require!(
            self.weight != super::Weight::Bm25 && self.tf != super::Tf::Length,
            "these weights need the documents"
        );
        require!(
            indptr.is_sorted()
                && indptr.first() == Some(&0)
                && indptr.last() <= Some(&indices.len().min(values.len()))
                && idf.is_none_or(|idf| indices
                    .iter()
                    .max()
                    .is_none_or(|&last| (last as usize) < idf.len())),
            "the arrays of this sparse matrix do not agree"
        );
        let weigher = Weigher { weighting: &self, idf, average_length: 0.0 };
        let parts = (0..indptr.len() - 1).step_by(1024).map(|first| {
            let ends = &indptr[first..indptr.len().min(first + 1025)];
            (
                ends,
                values
                    .split_off_mut(..ends[ends.len() - 1] - ends[0])
                    .expect("the sizes were checked"),
            )
        });
        let weigh = |(ends, values): (&[usize], &mut [f64])| {
            for row in ends.windows(2) {
                weigher.weigh(
                    &indices[row[0]..row[1]],
                    &mut values[row[0] - ends[0]..row[1] - ends[0]],
                    0,
                );
            }
            Ok(())
        };
        run.map("weighting", parts, weigh, Ok)
    }
}

trait Number: Zeroable + Send {
    fn from_f64(value: f64) -> Self;
}

macro_rules! numbers {
    ($($type:ty),+) => {$(
        impl Number for $type {
            fn from_f64(value: f64) -> Self {
                value as Self
            }
        }
    )+};
}

numbers!(i32, i64, f32, f64);
