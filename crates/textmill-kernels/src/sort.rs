//! Sorts the ids of one document with a bitonic network, which has no branch to mispredict.

use fearless_simd::{dispatch, prelude::*};

use crate::Level;

/// Past this length the network's n log² n comparisons lose to quicksort.
const LONGEST: usize = 1 << 15;

/// Scratch space for sorting.
#[derive(Default)]
pub struct Sorter {
    padded: Vec<u32>,
}

impl Sorter {
    /// Sorts `values` in ascending order.
    pub fn sort(&mut self, level: Level, values: &mut [u32]) {
        if values.len() > LONGEST && sort_by_counting(values) {
            return;
        }
        if !(4..=LONGEST).contains(&values.len()) {
            return values.sort_unstable();
        }
        self.padded.clear();
        self.padded.extend_from_slice(values);
        self.padded.resize(values.len().next_multiple_of(16), u32::MAX);
        dispatch!(level.simd, simd => network(simd, &mut self.padded));
        values.copy_from_slice(&self.padded[..values.len()]);
    }
}

/// False if the values lie too far apart. `u32::MAX`, which marks unknown terms, does not count.
fn sort_by_counting(values: &mut [u32]) -> bool {
    let place = |value: u32| value.wrapping_add(1) as usize;
    let places = 1 + values.iter().map(|&value| place(value)).max().unwrap_or(0);
    if places > 4 * values.len() || u32::try_from(values.len()).is_err() {
        return false;
    }
    let mut counts = vec![0u32; places];
    values.iter().for_each(|&value| counts[place(value)] += 1);
    let mut end = 0;
    for (value, &count) in (0..).zip(&counts[1..]) {
        values[end..][..count as usize].fill(value);
        end += count as usize;
    }
    values[end..].fill(u32::MAX);
    true
}

/// Every comparison puts the smaller value first, so the vectors that would round the length up to
/// a power of two can be taken as infinite and left out.
#[inline(always)]
fn network<S: Simd>(simd: S, values: &mut [u32]) {
    let lanes = S::u32s::LEN;
    for lane_values in values.chunks_exact_mut(lanes) {
        sort_lanes::<S>(simd, S::u32s::from_slice(simd, lane_values)).store_slice(lane_values);
    }
    let mut run = lanes;
    while run < values.len() {
        for pair in values.chunks_mut(2 * run).filter(|pair| pair.len() > run) {
            let (low, high) = pair.split_at_mut(run);
            for (low, high) in low.rchunks_exact_mut(lanes).zip(high.chunks_exact_mut(lanes)) {
                // The high half stays mirrored within each vector, which leaves it bitonic.
                order(simd, S::u32s::from_slice(simd, high).reverse(), low, high);
            }
            let mut gap = run / 2;
            while gap >= lanes {
                for part in pair.chunks_mut(2 * gap).filter(|part| part.len() > gap) {
                    let (low, high) = part.split_at_mut(gap);
                    for (low, high) in low.chunks_exact_mut(lanes).zip(high.chunks_exact_mut(lanes))
                    {
                        order(simd, S::u32s::from_slice(simd, high), low, high);
                    }
                }
                gap /= 2;
            }
            for lane_values in pair.chunks_exact_mut(lanes) {
                let vector = S::u32s::from_slice(simd, lane_values);
                merge_lanes::<S>(simd, vector, lanes / 2).store_slice(lane_values);
            }
        }
        run *= 2;
    }
}

#[inline(always)]
fn order<S: Simd>(simd: S, other: S::u32s, low: &mut [u32], high: &mut [u32]) {
    let vector = S::u32s::from_slice(simd, low);
    vector.min(other).store_slice(low);
    vector.max(other).store_slice(high);
}

#[inline(always)]
fn sort_lanes<S: Simd>(simd: S, mut vector: S::u32s) -> S::u32s {
    vector = exchange::<S, 1>(simd, vector);
    vector = merge_lanes::<S>(simd, exchange::<S, 3>(simd, vector), 1);
    if S::u32s::LEN >= 8 {
        vector = merge_lanes::<S>(simd, exchange::<S, 7>(simd, vector), 2);
    }
    if S::u32s::LEN >= 16 {
        vector = merge_lanes::<S>(simd, exchange::<S, 15>(simd, vector), 4);
    }
    vector
}

/// Sorts each bitonic group of `2 * gap` lanes.
#[inline(always)]
fn merge_lanes<S: Simd>(simd: S, mut vector: S::u32s, gap: usize) -> S::u32s {
    if gap >= 8 {
        vector = exchange::<S, 8>(simd, vector);
    }
    if gap >= 4 {
        vector = exchange::<S, 4>(simd, vector);
    }
    if gap >= 2 {
        vector = exchange::<S, 2>(simd, vector);
    }
    exchange::<S, 1>(simd, vector)
}

/// Orders each lane against lane `lane ^ FLIP`.
#[inline(always)]
fn exchange<S: Simd, const FLIP: usize>(simd: S, vector: S::u32s) -> S::u32s {
    let partners = S::u8s::from_fn(simd, |byte| (byte ^ (4 * FLIP)) as u8);
    let other = vector.swizzle_dyn(partners.bitcast::<<S::u32s as Bytes>::Bytes>());
    let is_first = S::u32s::from_fn(simd, |lane| u32::from(lane < lane ^ FLIP)).simd_eq(1);
    is_first.select(vector.min(other), vector.max(other))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equals_the_standard_sort_at_every_level_and_awkward_length() {
        let mut state = 1u32;
        for len in (0..300).chain([1023, 1024, 1025, 5000, LONGEST, LONGEST + 1]) {
            for (mask, shift) in [(7, 0), (7, 7), (u32::MAX, 0)] {
                let values: Vec<u32> = (0..len)
                    .map(|_| {
                        state = state.wrapping_mul(747_796_405).wrapping_add(1);
                        (!(state.rotate_left(13) & mask)).wrapping_add(shift)
                    })
                    .collect();
                let mut expected = values.clone();
                expected.sort();
                for level in Level::available() {
                    let mut sorted = values.clone();
                    Sorter::default().sort(level, &mut sorted);
                    assert_eq!(sorted, expected, "{level:?}, {len} values");
                }
            }
        }
    }
}
