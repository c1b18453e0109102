//! Sums and updates of the rows that a document's terms pick from a table.

use fearless_simd::{dispatch, f32x16, prelude::*};

use crate::{Level, prefetch};

/// How many rows ahead to fetch.
const AHEAD: usize = 16;

/// Sets `sums` to the sum of these rows of `table`, whose rows are as long as `sums`.
pub fn sum_rows(level: Level, table: &[f32], rows: &[u32], sums: &mut [f32]) {
    let width = sums.len();
    dispatch!(level.simd, simd => {
        for (first, sums) in (0..).step_by(16).zip(sums.chunks_mut(16)) {
            // Two sums, so that one addition need not wait for the other.
            let (mut sum, mut other) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 0.0));
            for (at, &row) in rows.iter().enumerate() {
                let coming = rows[(at + AHEAD).min(rows.len() - 1)] as usize * width + first;
                prefetch(table, coming);
                prefetch(table, coming + 15);
                // Lanes past the end of the row hold its neighbours, and are dropped.
                let rest = &table[row as usize * width + first..];
                let values = rest.first_chunk().copied().unwrap_or_else(|| padded(rest));
                (sum, other) = (other + f32x16::load_array(simd, values), sum);
            }
            sums.copy_from_slice(&(sum + other).to_array()[..sums.len()]);
        }
    });
}

#[cold]
fn padded(values: &[f32]) -> [f32; 16] {
    std::array::from_fn(|at| values.get(at).copied().unwrap_or(0.0))
}

/// Adds `steps`, times the square of the row's scale, to each of these rows of `table`.
pub fn add_to_rows(level: Level, table: &mut [f32], rows: &[u32], scales: &[f32], steps: &[f32]) {
    let (width, (whole, rest)) = (steps.len(), steps.as_chunks::<16>());
    dispatch!(level.simd, simd => {
        for &row in rows {
            let square = scales[row as usize] * scales[row as usize];
            let (lines, tail) = table[row as usize * width..][..width].as_chunks_mut::<16>();
            for (line, step) in lines.iter_mut().zip(whole) {
                let step = f32x16::load_array_ref(simd, step) * square;
                *line = (f32x16::load_array_ref(simd, line) + step).to_array();
            }
            tail.iter_mut().zip(rest).for_each(|(value, step)| *value += step * square);
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lanes::testing::rows;

    #[test]
    fn rows_are_summed_and_updated_alike_at_every_level_and_width() {
        for width in [1, 2, 15, 16, 17, 48, 100] {
            let (plain, steps, scales) =
                (rows(4, width, 1), rows(1, width, 2).concat(), [1.0, 9.0, 2.0, 0.5]);
            let results = Vec::from_iter(Level::available().into_iter().map(|level| {
                let (mut table, mut sums) = (plain.concat(), vec![9.0; width]);
                add_to_rows(level, &mut table, &[2, 3], &scales, &steps);
                sum_rows(level, &table, &[0, 2, 3], &mut sums);
                assert_eq!(table[width..2 * width], plain[1]);
                sums
            }));
            for (at, sum) in results[0].iter().enumerate() {
                let expected = plain[0][at] + plain[2][at] + plain[3][at] + 4.25 * steps[at];
                assert!((sum - expected).abs() < 1e-5);
            }
            assert!(results.iter().all(|sums| *sums == results[0]));
        }
    }
}
