//! Dot products: exact ones, and fast estimates with a known error from an 8-bit copy.

use fearless_simd::{dispatch, f32x16, i16x32, i32x16, prelude::*};

use crate::Level;
use crate::lanes::is_wide;

/// The rows of a [`Slab`].
pub const SLAB: usize = 256;

/// The dot product of two rows of equal length. It is the same at every level.
pub fn dot(level: Level, a: &[f32], b: &[f32]) -> f32 {
    dispatch!(level.simd, simd => dot_with(simd, a, b))
}

#[inline(always)]
fn dot_with<S: Simd>(simd: S, a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks(), b.as_chunks());
    let mut sums = f32x16::splat(simd, 0.0);
    for (a, b) in a.iter().zip(b) {
        sums += f32x16::load_array_ref(simd, a) * f32x16::load_array_ref(simd, b);
    }
    for _ in 0..4 {
        sums = sums.unzip_low(sums) + sums.unzip_high(sums);
    }
    a_rest.iter().zip(b_rest).fold(sums[0], |sum, (a, b)| sum + a * b)
}

/// A unit vector in 16 bits, two values to an integer.
pub struct Probe {
    pairs: Vec<i32>,
    /// The most that this rounding, and that of `f32`, can add to the error of a [`Slab`].
    pub error: f32,
}

impl Probe {
    /// With rows of up to 65,536 values, no sum passes 31 bits.
    const SCALE: f32 = 32_000.0;

    /// `unit` has a length of 1 or 0.
    pub fn new(unit: &[f32]) -> Self {
        let round = |value: Option<&f32>| (value.unwrap_or(&0.0) * Self::SCALE).round() as i16;
        let pack = |pair: &[f32]| {
            i32::from(round(pair.first()) as u16) | i32::from(round(pair.get(1))) << 16
        };
        let size = unit.len() as f32;
        Self {
            pairs: unit.chunks(2).map(pack).collect(),
            error: size.sqrt() / Self::SCALE + (size + 32.0) * f32::EPSILON,
        }
    }
}

/// The directions of up to [`SLAB`] rows in 8 bits.
pub struct Slab {
    /// For each 64 rows and each pair of columns, the rows' pairs side by side.
    values: Vec<[[i8; 32]; 4]>,
    scales: [f32; SLAB],
    /// For each row, the most that an estimate can be off, beside [`Probe::error`].
    pub errors: [f32; SLAB],
}

impl Slab {
    /// Takes up to [`SLAB`] rows of `size` values.
    pub fn new(level: Level, rows: &[f32], size: usize) -> Self {
        let pairs = size.div_ceil(2);
        let mut slab = Self {
            values: vec![[[0; 32]; 4]; pairs * SLAB / 64],
            scales: [0.0; SLAB],
            errors: [0.0; SLAB],
        };
        let (mut rounded, mut lost) = (vec![0i8; 2 * pairs], vec![0.0; size]);
        dispatch!(level.simd, simd => {
            for (at, row) in rows.chunks_exact(size).enumerate() {
                let largest = f32::from_bits(row.iter().map(|value| value.abs().to_bits()).max().unwrap_or(0));
                let length = dot_with(simd, row, row).sqrt();
                if !(length > 0.0 && length.is_finite()) {
                    continue;
                }
                let factor = 127.0 / largest;
                for ((value, rounded), lost) in row.iter().zip(&mut rounded).zip(&mut lost) {
                    // Adding 1.5 × 2²³ rounds a float and leaves the integer in its low bits.
                    let shifted = value * factor + 12_582_912.0;
                    (*rounded, *lost) = (shifted.to_bits() as i8, value * factor - (shifted - 12_582_912.0));
                }
                let unit = 1.0 / (factor * length);
                (slab.scales[at], slab.errors[at]) = (unit / Probe::SCALE, dot_with(simd, &lost, &lost).sqrt() * unit);
                for (pair, place) in rounded.as_chunks::<2>().0.iter().zip(&mut slab.values[at / 64 * pairs..]) {
                    place.as_flattened_mut().as_chunks_mut().0[at % 64] = *pair;
                }
            }
        });
        slab
    }

    /// Sets `cosines[p][r]` to an estimate of the cosine of probe `p` and row `r`.
    pub fn estimate(&self, level: Level, probes: &[Probe], cosines: &mut [[f32; SLAB]]) {
        dispatch!(level.simd, simd => {
            let tiled = probes.len() / 4 * 4;
            for (probes, cosines) in probes[..tiled].as_chunks::<4>().0.iter().zip(cosines.as_chunks_mut().0) {
                // Narrower registers hold the sums of fewer rows.
                match is_wide(simd) {
                    true => self.estimate_tile::<_, 4, 4>(simd, probes, cosines),
                    false => self.estimate_tile::<_, 4, 1>(simd, probes, cosines),
                }
            }
            for (probe, cosines) in probes[tiled..].iter().zip(&mut cosines[tiled..]) {
                self.estimate_tile::<_, 1, 4>(simd, std::array::from_ref(probe), std::array::from_mut(cosines));
            }
        });
    }

    /// `TILE` probes against `PARTS` times 16 rows at a time.
    #[inline(always)]
    fn estimate_tile<S: Simd, const TILE: usize, const PARTS: usize>(
        &self,
        simd: S,
        probes: &[Probe; TILE],
        cosines: &mut [[f32; SLAB]; TILE],
    ) {
        let pairs = probes[0].pairs.len();
        let probes = probes.each_ref().map(|probe| &probe.pairs[..pairs]);
        for first in (0..SLAB).step_by(16 * PARTS) {
            let mut sums = [[i32x16::splat(simd, 0); PARTS]; TILE];
            for (pair, values) in self.values[first / 64 * pairs..][..pairs].iter().enumerate() {
                for (part, values) in values[first % 64 / 16..][..PARTS].iter().enumerate() {
                    let wide = i16x32::from_fn(simd, |lane| values[lane].into());
                    for (sums, probe) in sums.iter_mut().zip(probes) {
                        sums[part] += simd.pairwise_dot_product_i16x32(
                            wide,
                            i32x16::splat(simd, probe[pair]).bitcast(),
                        );
                    }
                }
            }
            for (sums, cosines) in sums.iter().zip(&mut *cosines) {
                for (part, sum) in sums.iter().enumerate() {
                    let place = first + 16 * part..first + 16 * part + 16;
                    (sum.to_float::<f32x16<S>>()
                        * f32x16::from_slice(simd, &self.scales[place.clone()]))
                    .store_slice(&mut cosines[place]);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lanes::testing::{self, rows};

    #[test]
    fn estimates_keep_their_bounds_at_every_level_and_awkward_size() {
        let unit = |row: &Vec<f32>| {
            Vec::from_iter(row.iter().map(|it| it / testing::dot(row, row).sqrt().max(1e-30)))
        };
        for (size, count) in [(1, 1), (2, 63), (17, 65), (100, SLAB), (301, 200), (2049, 2)] {
            let mut table = rows(count, size, 1);
            table[count / 2].fill(0.0);
            table[0].fill(-3.0);
            let queries: Vec<_> = rows(4, size, 2).iter().chain([&table[0]]).map(unit).collect();
            let probes: Vec<_> = queries.iter().map(|query| Probe::new(query)).collect();
            let mut exact_by_level = Vec::new();
            for level in Level::available() {
                let (slab, mut cosines) =
                    (Slab::new(level, &table.concat(), size), [[9.0; SLAB]; 5]);
                slab.estimate(level, &probes, &mut cosines);
                for ((query, probe), cosines) in queries.iter().zip(&probes).zip(cosines) {
                    for (at, row) in table.iter().map(unit).enumerate() {
                        let exact = dot(level, query, &row);
                        assert!((exact - testing::dot(query, &row)).abs() < 1e-3);
                        assert!(
                            (cosines[at] - exact).abs() <= slab.errors[at] + probe.error
                                && slab.errors[at] < 0.01
                        );
                    }
                }
                exact_by_level.push(dot(level, &queries[0], &queries[1]));
            }
            assert!(exact_by_level.windows(2).all(|pair| pair[0] == pair[1]));
        }
    }
}
