//! A matrix of floats, and its files.

use std::ops::Range;

use crate::files::format_of;
use crate::files::npy::{Element, write_npy};
use crate::files::parquet::{ParquetWriter, lists};
use crate::files::tape::steps;
use crate::files::text::push_floats;
use crate::{Output, Result, Run, Values};

/// The values that are written at a time.
pub(super) const BLOCK_CELLS: usize = 1 << 16;

/// Rows of floats, end to end.
#[derive(Clone, Debug, PartialEq)]
pub struct Dense {
    /// The rows.
    pub values: Vec<f32>,
    /// The number of values in each.
    pub columns: usize,
}

impl Dense {
    /// Writes `.npy`, `.tsv`, `.parquet`, or text with a row a line, as the output's name says.
    ///
    /// # Errors
    /// If it names another format, or writing fails.
    pub fn write(&self, output: &mut Output, run: &Run) -> Result<()> {
        let (format, size) = (DenseFormat::of(output)?, self.columns);
        let blocks = steps(0..self.values.len() / size, BLOCK_CELLS / size).collect();
        let copy = |rows: Range<usize>| Ok(self.values[rows.start * size..rows.end * size].into());
        format.write(blocks, size, copy, output, run)
    }
}

#[derive(Clone, Copy)]
pub(super) enum DenseFormat {
    /// With this between the values.
    Text(u8),
    Npy,
    Parquet,
}

impl DenseFormat {
    pub fn of(output: &Output) -> Result<Self> {
        let text = [("txt", Self::Text(b' ')), ("tsv", Self::Text(b'\t'))];
        format_of(output.path(), &[text, [("npy", Self::Npy), ("parquet", Self::Parquet)]].concat())
    }

    /// Writes rows of `size` values, which `make` gives for each of the `blocks` on some thread.
    pub fn write(
        self,
        blocks: Vec<Range<usize>>,
        size: usize,
        make: impl Fn(Range<usize>) -> Result<Vec<f32>> + Sync,
        output: &mut Output,
        run: &Run,
    ) -> Result<()> {
        match self {
            Self::Text(gap) => {
                let render = |rows| {
                    let mut text = Vec::new();
                    make(rows)?.chunks(size).for_each(|row| push_floats(&mut text, row, gap));
                    Ok(text)
                };
                run.map("writing", blocks, render, |text| output.write(&text))
            }
            Self::Npy => {
                let shape = [blocks.last().map_or(0, |rows| rows.end), size];
                write_npy(output, f32::DESCR, &shape, |sink| {
                    run.map("writing", blocks, make, |values| sink(bytemuck::cast_slice(&values)))
                })
            }
            Self::Parquet => {
                let arrays = |values: Vec<f32>| {
                    let offsets = Vec::from_iter((0..=values.len()).step_by(size));
                    Ok(vec![lists(Values::Float32(values).into_arrow(), &offsets)?])
                };
                let mut table = ParquetWriter::new(output, vec!["vector".into()]);
                run.map("writing", blocks, make, |values| table.write(arrays(values)?))?;
                table.finish(|| arrays(Vec::new()))
            }
        }
    }
}
