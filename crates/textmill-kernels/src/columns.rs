//! Scans of a score for each document, sixteen documents to a line.

use fearless_simd::{dispatch, f32x16, prelude::*};

use crate::{Level, Line};

/// Sets lines to zero from `from` on, up to and with the first that has a value of `least` or more.
/// Returns that line's place and what it held.
pub fn next_above(
    level: Level,
    lines: &mut [Line],
    from: usize,
    least: f32,
) -> Option<(usize, Line)> {
    dispatch!(level.simd, simd => {
        for (at, line) in (from..).zip(&mut lines[from..]) {
            let values = f32x16::load_array(simd, std::mem::take(line).0);
            if values.simd_ge(least).any_true() {
                return Some((at, Line(values.to_array())));
            }
        }
        None
    })
}

/// `line` plus line `at` of each column times its factor, added in order.
pub fn add_columns(level: Level, line: Line, columns: &[(&[Line], f32)], at: usize) -> Line {
    dispatch!(level.simd, simd => {
        let mut sums = f32x16::load_array(simd, line.0);
        for &(column, factor) in columns {
            sums += f32x16::load_array_ref(simd, &column[at].0) * factor;
        }
        Line(sums.to_array())
    })
}
