//! Id sequences as files.

use std::iter::repeat_n;
use std::path::Path;

use super::{Encoder, Side};
use crate::buffers::RowsMut;
use crate::files::format_of;
use crate::files::npy::{Array, write_npz};
use crate::files::text::push_row;
use crate::{Corpus, Output, Ragged, Result, Run};

/// How id sequences are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SequenceFormat {
    /// A document a line, parted by spaces.
    Text,
    /// A rectangle of tab-separated ids. Without a length, rows are padded to the longest.
    Tsv,
    /// The same rectangle as a NumPy array.
    Npy,
    /// `ids`, `lengths` and `mask`; or without a length `values`, `offsets` and `lengths`.
    Npz,
}

impl SequenceFormat {
    /// The format that `path`'s extension names.
    ///
    /// # Errors
    /// If it names none of them.
    pub fn for_path(path: &Path) -> Result<Self> {
        format_of(
            path,
            &[("txt", Self::Text), ("tsv", Self::Tsv), ("npy", Self::Npy), ("npz", Self::Npz)],
        )
    }

    fn gap(self) -> u8 {
        if self == Self::Tsv { b'\t' } else { b' ' }
    }
}

impl Encoder {
    /// Writes the ids of `corpus`. Text is streamed; arrays are built in memory first.
    ///
    /// # Errors
    /// If reading, padding or writing fails.
    pub fn write<'a>(
        &self,
        corpus: impl Into<Corpus<'a>>,
        format: SequenceFormat,
        output: &mut Output,
        run: &Run,
    ) -> Result<()> {
        let (layout, corpus) = (self.layout(), corpus.into());
        let needs_longest = layout.length.is_none() && !layout.flat;
        if format == SequenceFormat::Text || format == SequenceFormat::Tsv && !needs_longest {
            return self.write_text(corpus, format.gap(), output, run);
        }
        let rows = self.transform(corpus, run)?;
        let count = rows.len();
        let lengths = layout.dtype.cast(rows.iter().map(|row| row.len() as u32).collect());
        if layout.flat || format == SequenceFormat::Npz && needs_longest {
            let (shape, offsets) = ([rows.values().len()], offsets(&rows));
            let values = layout.dtype.cast(rows.values);
            return match format {
                SequenceFormat::Npy => output.with_writer(|out| values.array(&shape).write(out)),
                _ => write_npz(
                    output,
                    &[
                        ("values", values.array(&shape)),
                        ("offsets", Array::flat(&offsets)),
                        ("lengths", lengths.array(&[count])),
                    ],
                ),
            };
        }

        let padded = self.pad(&rows)?;
        let shape = [count, padded.width];
        drop(rows);
        match format {
            SequenceFormat::Npy => {
                output.with_writer(|out| layout.dtype.cast(padded.ids).array(&shape).write(out))
            }
            SequenceFormat::Npz => {
                let (mask, ids) = (padded.mask(), layout.dtype.cast(padded.ids));
                let mask =
                    Array { descr: "|b1", shape: shape.into(), bytes: bytemuck::cast_slice(&mask) };
                write_npz(
                    output,
                    &[
                        ("ids", ids.array(&shape)),
                        ("lengths", lengths.array(&[count])),
                        ("mask", mask),
                    ],
                )
            }
            _ => write_table(&padded.ids, shape, format.gap(), output, run),
        }
    }

    /// Writes [`Encoder::one_hot`]: in text an id a line, and in `.npz` as `one_hot` beside `lengths`.
    ///
    /// # Errors
    /// If reading or writing fails, or the array is too large.
    pub fn write_one_hot<'a>(
        &self,
        corpus: impl Into<Corpus<'a>>,
        format: SequenceFormat,
        output: &mut Output,
        run: &Run,
    ) -> Result<()> {
        let rows = self.transform(corpus, run)?;
        let (shape, cells) = self.one_hot(&rows)?;
        let (array, size) = (Array::new(&cells, &shape), self.vocab().len());
        match format {
            SequenceFormat::Npy => output.with_writer(|out| array.write(out)),
            SequenceFormat::Npz => {
                let lengths =
                    self.layout().dtype.cast(rows.iter().map(|row| row.len() as u32).collect());
                write_npz(output, &[("one_hot", array), ("lengths", lengths.array(&[rows.len()]))])
            }
            _ => write_table(&cells, [cells.len() / size, size], format.gap(), output, run),
        }
    }

    fn write_text(&self, corpus: Corpus, gap: u8, output: &mut Output, run: &Run) -> Result<()> {
        let layout = self.layout();
        let pad = if layout.length.is_some() { self.pad_id()? } else { 0 };
        let render = |rows: RowsMut| {
            let (rows, mut text) = (self.finish(rows, run), Vec::new());
            if layout.flat {
                push_row(&mut text, rows.values().iter().copied(), gap);
                text.pop();
                return Ok(text);
            }
            for row in rows.iter() {
                let missing = layout.length.map_or(0, |length| length - row.len());
                let before = if layout.padding == Side::Left { missing } else { 0 };
                let ids = repeat_n(pad, before)
                    .chain(row.iter().copied())
                    .chain(repeat_n(pad, missing - before));
                push_row(&mut text, ids, gap);
            }
            Ok(text)
        };
        let mut is_line_open = false;
        self.lexicon.stream(corpus, run, render, |text| {
            if layout.flat && !text.is_empty() && std::mem::replace(&mut is_line_open, true) {
                output.write(&[gap])?;
            }
            output.write(&text)
        })?;
        output.write(if layout.flat { b"\n" } else { b"" })
    }
}

fn offsets(rows: &Ragged) -> Vec<i64> {
    rows.offsets().iter().map(|&offset| offset as i64).collect()
}

fn write_table<T: Copy + Into<u32> + Sync>(
    cells: &[T],
    [rows, width]: [usize; 2],
    gap: u8,
    output: &mut Output,
    run: &Run,
) -> Result<()> {
    let step = (1 << 16) / width.max(1) + 1;
    let render = |first: usize| {
        let mut text = Vec::new();
        for row in first..rows.min(first + step) {
            push_row(&mut text, cells[row * width..][..width].iter().map(|&cell| cell.into()), gap);
        }
        Ok(text)
    };
    run.map("writing", (0..rows).step_by(step), render, |text| output.write(&text))
}
