//! Sixteen floats at a time, at every level, so that sums are taken in one order everywhere.

use std::cell::Cell;
use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x16, i32x16, prelude::*};

/// One cache line of a row of floats. A row is padded with zeros to a whole number of lines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Line(pub [f32; 16]);

/// Two tables of rows of one width. They are cells, because one batch may hold a row twice.
#[derive(Clone, Copy)]
pub(crate) struct Tables<'a> {
    lines: [&'a [Cell<Line>]; 2],
    rows: [usize; 2],
    width: usize,
}

/// A row of [`Tables`], in one register: loops over many rows have none to spare for lengths.
#[derive(Clone, Copy)]
pub(crate) struct Row<'a>(*const Cell<Line>, PhantomData<&'a Cell<Line>>);

/// A line of the rows of the [`Tables`] that gave it. No kernel has two of those at once.
#[derive(Clone, Copy)]
pub(crate) struct Column(usize);

impl<'a> Tables<'a> {
    pub fn new(tables: [&'a mut [Line]; 2], width: usize) -> Self {
        let lines = tables.map(|lines| Cell::from_mut(lines).as_slice_of_cells());
        Self { lines, rows: lines.map(|lines| lines.len() / width), width }
    }

    #[inline(always)]
    pub fn row(self, side: usize, row: u32) -> Row<'a> {
        assert!((row as usize) < self.rows[side]);
        Row(self.lines[side].as_ptr().wrapping_add(row as usize * self.width), PhantomData)
    }

    #[inline(always)]
    pub fn columns(self) -> impl Iterator<Item = Column> {
        // With a loop that is sure to run, the compiler need not also handle none.
        (0..self.width.max(1)).map(Column)
    }
}

impl<'a> Row<'a> {
    #[inline(always)]
    fn line(self, column: Column) -> &'a Cell<Line> {
        // SAFETY: `Tables::row` checked that the whole row exists, and the column is within a row.
        unsafe { &*self.0.add(column.0) }
    }

    #[inline(always)]
    pub fn load<S: Simd>(self, simd: S, column: Column) -> f32x16<S> {
        f32x16::load_array(simd, self.line(column).get().0)
    }

    #[inline(always)]
    pub fn store<S: Simd>(self, column: Column, value: f32x16<S>) {
        self.line(column).set(Line(value.to_array()));
    }

    #[inline(always)]
    pub fn prefetch(self, column: Column) {
        crate::prefetch(std::slice::from_ref(self.line(column)), 0);
    }
}

/// Lane `i` of the result is the sum of `vectors[i]`.
#[inline(always)]
pub(crate) fn sum_each<S: Simd>(vectors: &[f32x16<S>; 16]) -> f32x16<S> {
    #[inline(always)]
    fn fold<S: Simd>(a: f32x16<S>, b: f32x16<S>) -> f32x16<S> {
        a.unzip_low(b) + a.unzip_high(b)
    }
    let [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p] = *vectors;
    let first = fold(fold(fold(a, b), fold(c, d)), fold(fold(e, f), fold(g, h)));
    fold(first, fold(fold(fold(i, j), fold(k, l)), fold(fold(m, n), fold(o, p))))
}

/// 2 to the power of `x`, for `x` within ±126, to about 3 parts in a million.
#[inline(always)]
pub(crate) fn exp2<S: Simd>(simd: S, x: f32x16<S>) -> f32x16<S> {
    let whole = x.round_ties_even();
    let (rest, mut series) =
        ((x - whole) * std::f32::consts::LN_2, f32x16::splat(simd, 1.0 / 120.0));
    for coefficient in [1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        series = series.mul_add(rest, coefficient);
    }
    series * ((whole.to_int::<i32x16<S>>() + 127) << 23).bitcast::<f32x16<S>>()
}

/// A positive, normal `x` as a mantissa from 1 to 2 and a power of two.
#[inline(always)]
pub(crate) fn split_exponent<S: Simd>(x: f32x16<S>) -> (f32x16<S>, i32x16<S>) {
    let bits: i32x16<S> = x.bitcast();
    ((bits & 0x7F_FFFF | 0x3F80_0000).bitcast(), (bits >> 23) - 127)
}

/// The natural logarithm of a positive, normal `x`, to about a millionth.
#[inline(always)]
pub(crate) fn ln<S: Simd>(simd: S, x: f32x16<S>) -> f32x16<S> {
    let (mantissa, exponent) = split_exponent(x);
    // ln m = 2 artanh((m - 1) / (m + 1))
    let (ratio, mut series) = ((mantissa - 1.0) / (mantissa + 1.0), f32x16::splat(simd, 2.0 / 9.0));
    for coefficient in [2.0 / 7.0, 2.0 / 5.0, 2.0 / 3.0, 2.0] {
        series = series.mul_add(ratio * ratio, coefficient);
    }
    exponent.to_float::<f32x16<S>>().mul_add(std::f32::consts::LN_2, series * ratio)
}

/// Whether the level has 32 registers of 16 floats. Others take smaller tiles, with equal results.
#[inline(always)]
pub(crate) fn is_wide<S: Simd>(_: S) -> bool {
    S::f32s::LEN >= 16
}

#[cfg(test)]
pub(crate) mod testing {
    use super::Line;

    /// Numbers that look random, from -0.5 to 0.5.
    pub fn noise(seed: u32) -> impl FnMut() -> f32 {
        let mut state = seed;
        move || {
            state = state.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
            (state >> 8) as f32 / (1 << 24) as f32 - 0.5
        }
    }

    pub fn rows(count: usize, size: usize, seed: u32) -> Vec<Vec<f32>> {
        let mut next = noise(seed);
        (0..count).map(|_| (0..size).map(|_| next()).collect()).collect()
    }

    pub fn lines(rows: &[Vec<f32>]) -> Vec<Line> {
        let line =
            |part: &[f32]| Line(std::array::from_fn(|at| part.get(at).copied().unwrap_or(0.0)));
        rows.iter().flat_map(|row| row.chunks(16).map(line)).collect()
    }

    pub fn dot(a: &[f32], b: &[f32]) -> f32 {
        a.iter().zip(b).map(|(a, b)| a * b).sum()
    }

    #[track_caller]
    pub fn assert_close(found: &[Line], expected: &[Vec<f32>]) {
        let expected = lines(expected);
        let [found, expected] = [found, &expected].map(bytemuck::cast_slice::<Line, f32>);
        assert_eq!(found.len(), expected.len());
        for (found, expected) in found.iter().zip(expected) {
            assert!((found - expected).abs() < 1e-4, "{found} is not {expected}");
        }
    }
}
