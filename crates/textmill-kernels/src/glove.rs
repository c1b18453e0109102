//! GloVe's update, for sixteen co-occurrences at a time.
//!
//! AdaGrad keeps one sum of squares for each row, not for each of its values. That halves the memory
//! and takes the square roots out of the inner loop.

use fearless_simd::{dispatch, f32x16, prelude::*, u32x16};

use crate::lanes::{Tables, exp2, ln, sum_each};
use crate::{Level, Line};

const BATCH: usize = 16;

/// How often two words were seen together.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Cooccurrence {
    /// The words' rows in their tables.
    pub rows: [u32; 2],
    /// The weighted count, above 0.
    pub count: f32,
}

/// What GloVe keeps beside each row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RowState {
    bias: f32,
    /// AdaGrad's sums of squares.
    bias_squares: f32,
    row_squares: f32,
}

impl Default for RowState {
    fn default() -> Self {
        Self { bias: 0.0, bias_squares: 1.0, row_squares: 1.0 }
    }
}

/// The settings of GloVe's update.
pub struct Glove {
    /// The lines in a row.
    pub width: usize,
    /// The values in a row.
    pub size: usize,
    /// Counts below this weigh (count / `x_max`) to the power 0.75, and the others 1.
    pub x_max: f32,
    /// The learning rate.
    pub rate: f32,
}

impl Glove {
    /// Updates both sides, and returns the sum of half the weighted squared errors.
    pub fn train(
        &self,
        level: Level,
        records: &[Cooccurrence],
        first: (&mut [Line], &mut [RowState]),
        second: (&mut [Line], &mut [RowState]),
    ) -> f64 {
        let tables = Tables::new([first.0, second.0], self.width);
        let mut states = [first.1, second.1];
        dispatch!(level.simd, simd => {
            let (mut loss, (whole, rest)) = (0.0, records.as_chunks());
            for (at, batch) in whole.iter().enumerate() {
                loss += self.step(simd, batch, BATCH, whole.get(at + 1).unwrap_or(batch), tables, &mut states);
            }
            if let Some(&filler) = rest.first() {
                let batch = std::array::from_fn(|at| *rest.get(at).unwrap_or(&filler));
                loss += self.step(simd, &batch, rest.len(), &batch, tables, &mut states);
            }
            loss
        })
    }

    #[inline(always)]
    fn step<S: Simd>(
        &self,
        simd: S,
        batch: &[Cooccurrence; BATCH],
        len: usize,
        coming: &[Cooccurrence; BATCH],
        tables: Tables,
        states: &mut [&mut [RowState]; 2],
    ) -> f64 {
        let zero = f32x16::splat(simd, 0.0);
        let (mut products, mut squares) = ([zero; BATCH], [[zero; BATCH]; 2]);
        let (mut counts, mut known) = ([0.0; BATCH], [[[0.0; BATCH]; 3]; 2]);
        for (at, record) in batch.iter().enumerate() {
            let (mut product, mut square) = (zero, [zero; 2]);
            let (first, second) = (tables.row(0, record.rows[0]), tables.row(1, record.rows[1]));
            for column in tables.columns() {
                let (a, b) = (first.load(simd, column), second.load(simd, column));
                (product, square) =
                    (a.mul_add(b, product), [a.mul_add(a, square[0]), b.mul_add(b, square[1])]);
            }
            (products[at], counts[at]) = (product, record.count);
            for side in 0..2 {
                let RowState { bias, bias_squares, row_squares } =
                    states[side][record.rows[side] as usize];
                squares[side][at] = square[side];
                (known[side][0][at], known[side][1][at], known[side][2][at]) =
                    (bias, bias_squares, row_squares);
            }
        }

        let logarithm = ln(simd, f32x16::load_array(simd, counts));
        let weight = exp2(
            simd,
            ((logarithm - self.x_max.ln()) * (0.75 * std::f32::consts::LOG2_E)).clamp(-100.0, 0.0),
        );
        let weight =
            u32x16::from_fn(simd, |lane| lane as u32).simd_lt(len as u32).select(weight, zero);
        let error = sum_each(&products)
            + f32x16::load_array(simd, known[0][0])
            + f32x16::load_array(simd, known[1][0])
            - logarithm;
        let (gradient, mut steps) = (weight * error, [[0.0; BATCH]; 2]);
        for side in 0..2 {
            let scaled = gradient * self.rate;
            let row_growth =
                scaled * scaled * sum_each(&squares[1 - side]) * (1.0 / self.size as f32);
            let bias_growth = gradient * gradient;
            steps[side] = (-scaled
                / (f32x16::load_array(simd, known[side][2]) + row_growth).sqrt())
            .to_array();
            let bias_step =
                gradient / (f32x16::load_array(simd, known[side][1]) + bias_growth).sqrt();
            for (at, record) in batch.iter().enumerate() {
                let state = &mut states[side][record.rows[side] as usize];
                state.bias -= bias_step[at];
                state.bias_squares += bias_growth[at];
                state.row_squares += row_growth[at];
            }
        }

        for (at, (record, coming)) in batch.iter().zip(coming).enumerate() {
            let (first, second) = (tables.row(0, record.rows[0]), tables.row(1, record.rows[1]));
            let (coming, own) = (
                [tables.row(0, coming.rows[0]), tables.row(1, coming.rows[1])],
                [steps[0][at], steps[1][at]],
            );
            for column in tables.columns() {
                let (a, b) = (first.load(simd, column), second.load(simd, column));
                first.store(column, b.mul_add(own[0], a));
                second.store(column, a.mul_add(own[1], b));
                coming.iter().for_each(|row| row.prefetch(column));
            }
        }
        0.5 * f64::from((gradient * error).iter().sum::<f32>())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lanes::testing::{assert_close, dot, lines, rows};

    fn reference(
        glove: &Glove,
        records: &[Cooccurrence],
        tables: &mut [Vec<Vec<f32>>; 2],
        states: &mut [Vec<RowState>; 2],
    ) -> f64 {
        let mut loss = 0.0;
        for batch in records.chunks(BATCH) {
            let (old_tables, old_states) = (tables.clone(), states.clone());
            for record in batch {
                let at = record.rows.map(|row| row as usize);
                let (old, known) = (
                    [0, 1].map(|side| &old_tables[side][at[side]]),
                    [0, 1].map(|side| old_states[side][at[side]]),
                );
                let error = dot(old[0], old[1]) + known[0].bias + known[1].bias - record.count.ln();
                let gradient = (record.count / glove.x_max).powf(0.75).min(1.0) * error;
                loss += 0.5 * f64::from(gradient * error);
                let now = [0, 1].map(|side| tables[side][at[side]].clone());
                for side in 0..2 {
                    let growth = (gradient * glove.rate).powi(2)
                        * dot(old[1 - side], old[1 - side])
                        / glove.size as f32;
                    let step = gradient * glove.rate / (known[side].row_squares + growth).sqrt();
                    tables[side][at[side]]
                        .iter_mut()
                        .zip(&now[1 - side])
                        .for_each(|(it, other)| *it -= step * other);
                    let state = &mut states[side][at[side]];
                    state.bias -=
                        gradient / (known[side].bias_squares + gradient * gradient).sqrt();
                    state.bias_squares += gradient * gradient;
                    state.row_squares += growth;
                }
            }
        }
        loss
    }

    #[test]
    fn equals_the_reference_at_every_level_and_awkward_size() {
        for (size, count) in [(1, 1), (15, 16), (17, 17), (100, 50), (300, 33)] {
            let record = |at: u32| Cooccurrence {
                rows: [at % 9, at * at % 7],
                count: 0.07 * 1.3f32.powi(at as i32 * 7 % 40),
            };
            let records: Vec<_> = (0..count).map(record).collect();
            let glove = Glove { width: usize::div_ceil(size, 16), size, x_max: 10.0, rate: 0.02 };
            let (mut tables, fresh) =
                ([rows(9, size, 1), rows(9, size, 2)], vec![RowState::default(); 9]);
            let start = tables.each_ref().map(|table| lines(table));
            let loss =
                reference(&glove, &records, &mut tables, &mut [fresh.clone(), fresh.clone()]);

            let mut with_fma = Vec::new();
            for level in Level::available() {
                let [mut first, mut second] = start.clone();
                let found = glove.train(
                    level,
                    &records,
                    (&mut first, &mut fresh.clone()),
                    (&mut second, &mut fresh.clone()),
                );
                assert!((found / loss - 1.0).abs() < 1e-4);
                assert_close(&first, &tables[0]);
                assert_close(&second, &tables[1]);
                with_fma.extend(level.name().starts_with("avx").then_some((first, second)));
            }
            assert!(with_fma.windows(2).all(|pair| pair[0] == pair[1]));
        }
    }
}
