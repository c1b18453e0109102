//! Builds a sparse matrix from rows of ids.
//!
//! Sorting a row brings equal ids together, which tells how many values it has. Once all rows are
//! sorted, the values are allocated at their exact size and threads fill their own parts. The ids
//! shrink in place to become the column indices.

use textmill_kernels::{Level, Sorter};

use super::weight::Weigher;
use super::{Matrix, ValueType, Values, Weighting};
use crate::buffers::{RowsMut, UNKNOWN};
use crate::error::require;
use crate::vocab::admit_result;
use crate::{Ragged, Result, Run};

/// Sorts each row, and returns its number of distinct columns.
/// With `sign_bits` 1, the lowest bit of an id is a sign.
pub(super) fn sort(rows: &mut RowsMut, sign_bits: u32, run: &Run) -> Vec<u32> {
    let (mut sorter, level, mut unknown) = (Sorter::default(), Level::current(), 0);
    let sizes = rows.ranges().map(|range| {
        let row = &mut rows.values[range];
        sorter.sort(level, row);
        let known = known(row);
        unknown += (row.len() - known.len()) as u64;
        let pairs = known.iter().zip(known.get(1..).unwrap_or_default());
        let changes: u32 = pairs.map(|(a, b)| u32::from((a ^ b) >> sign_bits != 0)).sum();
        changes + u32::from(!known.is_empty())
    });
    let sizes: Vec<_> = sizes.collect();
    run.note(|summary| {
        summary.tokens += rows.values.len() as u64;
        summary.unknown_tokens += unknown;
        summary.empty_documents += sizes.iter().filter(|&&size| size == 0).count() as u64;
    });
    sizes
}

/// Unknown terms sort last.
fn known(row: &[u32]) -> &[u32] {
    &row[..row.len() - row.iter().rev().take_while(|&&id| id == UNKNOWN).count()]
}

/// The matrix of sorted `rows`, given what [`sort`] returned for each batch of them.
pub(super) fn assemble(
    mut rows: Ragged,
    sizes: &[Vec<u32>],
    columns: usize,
    sign_bits: u32,
    weigher: &Weigher,
    run: &Run,
) -> Result<Matrix> {
    let (mut indptr, mut total) = (vec![0], 0);
    indptr.extend(sizes.iter().flatten().map(|&size| {
        total += size as usize;
        total
    }));
    let dtype = weigher.weighting.dtype.unwrap_or(ValueType::Float64);
    admit_result(rows.bytes() + size_of_val(&indptr[..]) + total * dtype.size(), run)?;
    let assembly = Assembly { sizes, total, sign_bits, weigher, run };
    let values = match dtype {
        ValueType::Int32 => Values::Int32(assembly.values(&mut rows)?),
        ValueType::Int64 => Values::Int64(assembly.values(&mut rows)?),
        ValueType::Float32 => Values::Float32(assembly.values(&mut rows)?),
        ValueType::Float64 => Values::Float64(assembly.values(&mut rows)?),
    };

    let (mut indices, offsets) = rows.into_parts();
    let mut first = 0;
    for batch in sizes {
        let size = indptr[first + batch.len()] - indptr[first];
        indices.copy_within(offsets[first]..offsets[first] + size, indptr[first]);
        first += batch.len();
        run.check()?;
    }
    indices.truncate(total);
    indices.shrink_to_fit();
    Ok(Matrix { columns, indptr, indices, values })
}

struct Assembly<'a, 'r> {
    sizes: &'a [Vec<u32>],
    total: usize,
    sign_bits: u32,
    weigher: &'a Weigher<'a>,
    run: &'a Run<'r>,
}

impl Assembly<'_, '_> {
    /// All values. Each batch of `rows` is left with its columns at its start.
    fn values<T: Number>(&self, rows: &mut Ragged) -> Result<Vec<T>> {
        let mut all = vec![T::from_f64(0.0); self.total];
        let mut rest = &mut all[..];
        let parts =
            rows.batches(self.sizes.iter().map(Vec::len)).zip(self.sizes).map(|(rows, sizes)| {
                let size = sizes.iter().map(|&size| size as usize).sum();
                (rows, rest.split_off_mut(..size).expect("the sizes were summed"))
            });
        let fill = |(rows, values)| {
            self.fill::<T>(rows, values);
            Ok(())
        };
        self.run.map("weighting", parts, fill, Ok)?;
        Ok(all)
    }

    fn fill<T: Number>(&self, rows: RowsMut, values: &mut [T]) {
        textmill_kernels::will_write(values);
        let (mut counter, mut filled) = (Counter::default(), 0);
        for range in rows.ranges() {
            let (columns, weights) =
                counter.weigh(&rows.values[range], self.sign_bits, self.weigher);
            let place = filled..filled + columns.len();
            rows.values[place.clone()].copy_from_slice(columns);
            values[place]
                .iter_mut()
                .zip(weights)
                .for_each(|(it, &weight)| *it = T::from_f64(weight));
            filled += columns.len();
        }
    }
}

/// Scratch space for turning sorted rows into columns and weights.
#[derive(Default)]
pub(super) struct Counter {
    columns: Vec<u32>,
    sums: Vec<i64>,
    weights: Vec<f64>,
}

impl Counter {
    /// The distinct columns of a sorted row, and their weights.
    pub fn weigh(&mut self, row: &[u32], sign_bits: u32, weigher: &Weigher) -> (&[u32], &[f64]) {
        let (Self { columns, sums, weights }, known) = (self, known(row));
        let (Some(first), Some(highest)) = (known.first(), known.last()) else { return (&[], &[]) };
        let most = known.len().min((highest - first) as usize + 1);
        if columns.len() < most {
            columns.resize(most, 0);
            sums.resize(most + 1, 0);
        }
        // The running sum at the end of each run of equal columns, without a branch on them.
        let (run_columns, run_sums) = (&mut columns[..most], &mut sums[1..=most]);
        let (mut at, mut sum, mut last) = (0, 0i64, first >> sign_bits);
        for &id in known {
            let column = id >> sign_bits;
            at += usize::from(column != last);
            sum += 1 - 2 * i64::from(id & sign_bits);
            (run_columns[at], run_sums[at], last) = (column, sum, column);
        }
        weights.clear();
        weights.extend(sums[..at + 2].windows(2).map(|pair| (pair[1] - pair[0]) as f64));
        weigher.weigh(&columns[..=at], weights, row.len());
        (&columns[..=at], weights)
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

trait Number: Copy + Send {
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
