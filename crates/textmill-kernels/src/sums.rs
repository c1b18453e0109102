//! Sums of rows: CBOW's contexts, and the gradients that go back to their words.

use fearless_simd::{dispatch, f32x16, prelude::*};

use crate::{Level, Line, prefetch};

/// How many rows ahead to fetch.
const AHEAD: usize = 24;

/// Lists of rows to sum.
pub struct RowSums<'a> {
    /// The lines in a row.
    pub width: usize,
    /// The rows of all lists, end to end. Lines past the width are ignored.
    pub rows: &'a [&'a [Line]],
    /// The lists.
    pub lists: &'a [List],
}

/// One list of [`RowSums`].
#[derive(Clone, Copy)]
pub struct List {
    /// Where its rows end.
    pub end: u32,
    /// The row of the table that it is for.
    pub to: u32,
    /// What its sum is multiplied by.
    pub factor: f32,
}

impl RowSums<'_> {
    /// Sets each list's row of `table` to the list's sum.
    pub fn write_to(&self, level: Level, table: &mut [Line]) {
        dispatch!(level.simd, simd => self.run::<_, true>(simd, table));
    }

    /// Adds each list's sum to its row of `table`.
    pub fn add_to(&self, level: Level, table: &mut [Line]) {
        dispatch!(level.simd, simd => self.run::<_, false>(simd, table));
    }

    #[inline(always)]
    fn run<S: Simd, const REPLACES: bool>(&self, simd: S, table: &mut [Line]) {
        for first in (0..self.width).step_by(8) {
            match self.width - first {
                1 => self.sum::<S, REPLACES, 1>(simd, first, table),
                2 => self.sum::<S, REPLACES, 2>(simd, first, table),
                3 => self.sum::<S, REPLACES, 3>(simd, first, table),
                4 => self.sum::<S, REPLACES, 4>(simd, first, table),
                5 => self.sum::<S, REPLACES, 5>(simd, first, table),
                6 => self.sum::<S, REPLACES, 6>(simd, first, table),
                7 => self.sum::<S, REPLACES, 7>(simd, first, table),
                _ => self.sum::<S, REPLACES, 8>(simd, first, table),
            }
        }
    }

    /// Does `LINES` lines from `first` on, which stay in registers.
    #[inline(always)]
    fn sum<S: Simd, const REPLACES: bool, const LINES: usize>(
        &self,
        simd: S,
        first: usize,
        table: &mut [Line],
    ) {
        let mut start = 0;
        for (number, &List { end, to, factor }) in self.lists.iter().enumerate() {
            let (mut sums, rows) = ([f32x16::splat(simd, 0.0); LINES], start..end as usize);
            for at in rows.clone() {
                let (row, coming) = (
                    &self.rows[at][first..first + LINES],
                    self.rows[(at + AHEAD).min(self.rows.len() - 1)],
                );
                for line in 0..LINES {
                    sums[line] += f32x16::load_array_ref(simd, &row[line].0);
                    prefetch(coming, first + line);
                }
            }
            let coming =
                self.lists.get(number + 6).map_or(0, |list| list.to as usize * self.width + first);
            (0..LINES).for_each(|line| prefetch(table, coming + line));
            for (line, sum) in
                table[to as usize * self.width + first..][..LINES].iter_mut().zip(sums)
            {
                let old = if REPLACES {
                    f32x16::splat(simd, 0.0)
                } else {
                    f32x16::load_array_ref(simd, &line.0)
                };
                line.0 = sum.mul_add(factor, old).to_array();
            }
            start = rows.end;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lanes::testing::{assert_close, lines, rows};

    #[test]
    fn rows_are_averaged_and_added_at_every_level_and_size() {
        let list = |end, to, factor| List { end, to, factor };
        for size in (1..300).step_by(13) {
            let (plain, width) = (rows(3, size, 3), usize::div_ceil(size, 16));
            let mix = |weights: [f32; 3]| {
                Vec::from_iter(
                    (0..size).map(|at| (0..3).map(|row| weights[row] * plain[row][at]).sum()),
                )
            };
            let source = lines(&plain);
            let rows = [0, 1, 1, 2, 2].map(|row| &source[row * width..][..width]);
            for level in Level::available() {
                let mut table = vec![Line([9.0; 16]); 2 * width];
                RowSums { width, rows: &rows, lists: &[list(4, 0, 0.25), list(5, 1, 1.0)] }
                    .write_to(level, &mut table);
                assert_close(&table, &[mix([0.25, 0.5, 0.25]), mix([0.0, 0.0, 1.0])]);
                RowSums {
                    width,
                    rows: &rows,
                    lists: &[list(2, 1, 1.0), list(3, 1, 1.0), list(5, 0, 1.0)],
                }
                .add_to(level, &mut table);
                assert_close(&table, &[mix([0.25, 0.5, 2.25]), mix([1.0, 2.0, 1.0])]);
            }
        }
    }
}
