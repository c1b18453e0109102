//! Scans a score for each document, to which columns of 8-bit weights are added.

use fearless_simd::{dispatch, f32x16, i32x16, prelude::*};

use crate::Level;
use crate::lanes::Line;

/// The weights of 64 documents, in steps.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct Steps(pub [u8; 64]);

/// Sets `sums` to zero, and calls `visit` for each document whose total is `floor` or more: its sum,
/// plus its steps in each column times that column's factor, which is not negative. `visit` gets the
/// document's number, its sum and its total, and returns the floor from then on.
pub fn drain_above(
    level: Level,
    sums: &mut [[Line; 4]],
    columns: &[(&[Steps], f32)],
    mut floor: f32,
    mut visit: impl FnMut(usize, f32, f32) -> f32,
) {
    let ceiling: f32 = columns.iter().map(|(_, factor)| 255.0 * factor).sum();
    dispatch!(level.simd, simd => {
        for (group, lines) in sums.iter_mut().enumerate() {
            let mut totals = [0, 1, 2, 3].map(|part| f32x16::load_array_ref(simd, &lines[part].0));
            if greatest(totals).simd_ge(floor - ceiling).any_true() {
                for &(column, factor) in columns {
                    for (total, steps) in totals.iter_mut().zip(column[group].0.as_chunks::<16>().0) {
                        let steps = i32x16::from_fn(simd, |lane| steps[lane].into());
                        *total = steps.to_float::<f32x16<_>>().mul_add(factor, *total);
                    }
                }
                if greatest(totals).simd_ge(floor).any_true() {
                    let mut found = 0;
                    for (part, totals) in totals.iter().enumerate() {
                        found |= totals.simd_ge(floor).to_bitmask() << (16 * part);
                    }
                    let totals = totals.map(|totals| totals.to_array());
                    while found != 0 {
                        let at = found.trailing_zeros() as usize;
                        floor = visit(64 * group + at, lines[at / 16].0[at % 16], totals[at / 16][at % 16]);
                        found &= found - 1;
                    }
                }
            }
            *lines = [Line::default(); 4];
        }
    });
}

#[inline(always)]
fn greatest<S: Simd>([a, b, c, d]: [f32x16<S>; 4]) -> f32x16<S> {
    a.max(b).max(c.max(d))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn totals_from_the_floor_up_are_visited_at_every_level() {
        let steps = [0, 1, 2].map(|group| Steps(std::array::from_fn(|at| (at * 4 + group) as u8)));
        for level in Level::available() {
            let (mut sums, mut seen) = ([[Line::default(); 4]; 3], Vec::new());
            (sums[0][1].0[1], sums[1][0].0[0], sums[2][3].0[0]) = (100.0, 50.0, 900.0);
            drain_above(
                level,
                &mut sums,
                &[(&steps, 0.25), (&steps, 0.25)],
                126.0,
                |at, sum, total| {
                    seen.push((at, sum, total));
                    200.0
                },
            );
            assert_eq!(seen, [(17, 100.0, 134.0), (63, 0.0, 126.0), (176, 900.0, 997.0)]);
            assert_eq!(sums, [[Line::default(); 4]; 3]);
        }
    }
}
