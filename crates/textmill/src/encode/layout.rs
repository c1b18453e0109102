//! The shape of id sequences.

use super::IdType;
use crate::error::require;
use crate::options::{choice, options};
use crate::{Ragged, Result};

/// The most cells of one dense array: 16 GiB of 32-bit ids.
const MOST_CELLS: usize = 1 << 32;

options! {
    /// The shape of id sequences. It can change without fitting again.
    pub struct Layout {
        /// Pad or cut every sequence to this many ids.
        [arg(long, value_name = "N")]
        length: Option<usize> = None,

        /// The side that is padded.
        [arg(long, default_value = "right", value_name = "SIDE")]
        padding: Side = Side::Right,

        /// The side that is cut. The boundary marks survive.
        [arg(long, default_value = "right", value_name = "SIDE")]
        truncating: Side = Side::Right,

        /// Join all documents into one sequence.
        [arg(long)]
        flat: bool = false,

        /// The type of the ids in arrays.
        [arg(long, default_value = "int32")]
        dtype: IdType = IdType::Int32,
    }
}

choice! {
    /// One end of a sequence.
    pub enum Side {
        /// The start.
        Left,
        /// The end.
        Right,
    }
}

impl Layout {
    const LONGEST: usize = 1 << 24;

    pub(super) fn validate(&self, marks: usize) -> Result<()> {
        let Some(length) = self.length else { return Ok(()) };
        require!(!self.flat, "`flat` sequences are neither padded nor cut; leave out `length`");
        let (shortest, longest) = (marks + 1, Self::LONGEST);
        require!(
            (shortest..=longest).contains(&length),
            "`length` must be from {shortest} to {longest}"
        );
        Ok(())
    }

    /// Cuts the row at `ids[start..]` to the length, sparing so many ids at each end.
    /// Returns whether it was too long.
    pub(super) fn truncate(&self, ids: &mut Vec<u32>, start: usize, spare: [usize; 2]) -> bool {
        let excess = (ids.len() - start).saturating_sub(self.length.unwrap_or(usize::MAX));
        if excess > 0 {
            let from = match self.truncating {
                Side::Left => start + spare[0],
                Side::Right => ids.len() - spare[1] - excess,
            };
            ids.drain(from..from + excess);
        }
        excess > 0
    }
}

/// Sequences in a rectangle.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Padded {
    /// The rows end to end.
    pub ids: Vec<u32>,
    /// The number of ids in each row, padding included.
    pub width: usize,
    /// The number of ids in each row that are not padding.
    pub lengths: Vec<u32>,
    padding: Side,
}

impl Padded {
    pub(super) fn new(rows: &Ragged, width: usize, pad: u32, padding: Side) -> Result<Self> {
        let ids = vec![pad; cells(rows.len(), width, "set a smaller `length`")?];
        let lengths = rows.iter().map(|row| row.len() as u32).collect();
        let mut padded = Self { ids, width, lengths, padding };
        for (number, row) in rows.iter().enumerate() {
            let place = padded.place(number);
            padded.ids[place].copy_from_slice(row);
        }
        Ok(padded)
    }

    /// True for each id that is not padding.
    pub fn mask(&self) -> Vec<bool> {
        let mut mask = vec![false; self.ids.len()];
        (0..self.lengths.len()).for_each(|row| mask[self.place(row)].fill(true));
        mask
    }

    /// Where a row's own ids lie.
    fn place(&self, row: usize) -> std::ops::Range<usize> {
        let length = self.lengths[row] as usize;
        let start =
            row * self.width + if self.padding == Side::Left { self.width - length } else { 0 };
        start..start + length
    }
}

/// The size of a dense array, unless that is past the limit.
pub(crate) fn cells(rows: usize, width: usize, remedy: &str) -> Result<usize> {
    let cells = rows.saturating_mul(width);
    require!(
        cells <= MOST_CELLS,
        "an array of {rows} × {width} is past the limit of {MOST_CELLS} cells; {remedy}"
    );
    Ok(cells)
}
