//! Id sequences as files.

use std::iter::repeat_n;
use std::path::Path;

use super::{Encoder, IdType, Layout, Padded, Side, cells};
use crate::buffers::RowsMut;
use crate::error::require;
use crate::files::format_of;
use crate::files::npy::{Element, Npz, Sink, write_npy};
use crate::files::parquet::{ParquetWriter, lists};
use crate::files::tape::{RowTape, steps};
use crate::files::text::push_row;
use crate::{Corpus, KeptColumns, Output, Ragged, Result, Run};

/// The ids of a rectangle that are made at a time.
const BLOCK_CELLS: usize = 1 << 16;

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
    /// A table with lists in `ids`. With a length they are padded, and `length` counts the rest.
    Parquet,
}

impl SequenceFormat {
    /// The format that `path`'s extension names.
    ///
    /// # Errors
    /// If it names none of them.
    pub fn for_path(path: &Path) -> Result<Self> {
        format_of(
            path,
            &[
                ("txt", Self::Text),
                ("tsv", Self::Tsv),
                ("npy", Self::Npy),
                ("npz", Self::Npz),
                ("parquet", Self::Parquet),
            ],
        )
    }

    fn gap(self) -> u8 {
        if self == Self::Tsv { b'\t' } else { b' ' }
    }
}

impl Encoder {
    /// Writes the ids of `corpus`, within the memory budget.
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
        self.write_keeping(corpus, format, KeptColumns::default(), output, run)
    }

    /// [`Encoder::write`] with columns of the input, which only Parquet holds.
    ///
    /// # Errors
    /// As [`Encoder::write`], or if there are columns that cannot be kept.
    pub fn write_keeping<'a>(
        &self,
        corpus: impl Into<Corpus<'a>>,
        format: SequenceFormat,
        kept: KeptColumns,
        output: &mut Output,
        run: &Run,
    ) -> Result<()> {
        use SequenceFormat::{Npy, Npz as Archive, Parquet, Text, Tsv};
        kept.require_table(format == Parquet, self.tokenizer().options().sentences)?;
        let (layout, corpus) = (self.layout(), corpus.into());
        let (dtype, needs_longest) = (layout.dtype, layout.length.is_none() && !layout.flat);
        if format == Parquet {
            return self.write_parquet(corpus, kept, output, run);
        }
        if format == Text || format == Tsv && !needs_longest {
            return self.write_text(corpus, format.gap(), output, run);
        }
        let rows = self.spool(corpus, run)?;
        if layout.flat || format == Archive && needs_longest {
            let values = |sink: Sink| rows.values.replay(run, |ids| sink(&dtype.bytes(ids)));
            if format == Npy {
                return write_npy(output, dtype.descr(), &[rows.values.len()], values);
            }
            let mut npz = Npz::start(output);
            npz.add("values", dtype.descr(), &[rows.values.len()], values)?;
            npz.add("offsets", IdType::Int64.descr(), &[rows.len() + 1], |sink| {
                rows.offsets.replay(run, |ends| sink(IdType::Int64.offsets(ends).array(&[]).bytes))
            })?;
            return self.add_lengths(&mut npz, &rows).and_then(|()| npz.finish());
        }

        let shape = [rows.len(), layout.length.unwrap_or(rows.longest)];
        cells(shape[0], shape[1], "set a smaller `length`")?;
        let each = |render: &(dyn Fn(Padded) -> Vec<u8> + Sync), sink: Sink| {
            let work = |block| Ok(render(self.pad_to(&rows.load(block)?.0, shape[1])?));
            run.map("writing", rows.blocks(BLOCK_CELLS / shape[1].max(1)), work, |it| sink(&it))
        };
        let ids = |sink: Sink| each(&|padded| dtype.bytes(&padded.ids).into(), sink);
        match format {
            Npy => write_npy(output, dtype.descr(), &shape, ids),
            Archive => {
                let mut npz = Npz::start(output);
                npz.add("ids", dtype.descr(), &shape, ids)?;
                self.add_lengths(&mut npz, &rows)?;
                let mask = |padded: Padded| padded.mask().into_iter().map(u8::from).collect();
                npz.add("mask", "|b1", &shape, |sink| each(&mask, sink))?;
                npz.finish()
            }
            _ => {
                let render = |padded: Padded| {
                    as_table(&padded.ids, [padded.lengths.len(), padded.width], format.gap())
                };
                each(&render, &mut |text| output.write(text))
            }
        }
    }

    /// Writes [`Encoder::one_hot`]: in text an id a line, and in `.npz` as `one_hot` beside `lengths`.
    ///
    /// # Errors
    /// If reading or writing fails, the array is too large, or the format is Parquet.
    pub fn write_one_hot<'a>(
        &self,
        corpus: impl Into<Corpus<'a>>,
        format: SequenceFormat,
        output: &mut Output,
        run: &Run,
    ) -> Result<()> {
        require!(format != SequenceFormat::Parquet, "write `one_hot` arrays as .npy, .npz or text");
        let (rows, size) = (self.spool(corpus.into(), run)?, self.vocab().len());
        let length = self.layout().length;
        let shape = length.map_or(vec![rows.values.len(), size], |it| vec![rows.len(), it, size]);
        cells(shape[..shape.len() - 1].iter().product(), size, "use ids, or set `max_features`")?;
        let is_array = matches!(format, SequenceFormat::Npy | SequenceFormat::Npz);
        let render = |ids: &[u32]| {
            let mut one_hot = vec![0u8; ids.len() * size];
            one_hot.chunks_mut(size).zip(ids).for_each(|(row, &id)| row[id as usize] = 1);
            Ok(if is_array { one_hot } else { as_table(&one_hot, [ids.len(), size], format.gap()) })
        };
        let body = |sink: Sink| {
            for block in rows.blocks(BLOCK_CELLS / length.unwrap_or(1)) {
                let block = rows.load(block)?.0;
                let ids = if length.is_some() { self.pad(&block)?.ids } else { block.values };
                run.map("writing", ids.chunks(4 * BLOCK_CELLS / size + 1), render, |it| sink(&it))?;
            }
            Ok(())
        };
        match format {
            SequenceFormat::Npy => write_npy(output, u8::DESCR, &shape, body),
            SequenceFormat::Npz => {
                let mut npz = Npz::start(output);
                npz.add("one_hot", u8::DESCR, &shape, body)?;
                self.add_lengths(&mut npz, &rows).and_then(|()| npz.finish())
            }
            _ => body(&mut |text| output.write(text)),
        }
    }

    fn spool(&self, corpus: Corpus, run: &Run) -> Result<RowTape> {
        // Ids that are in memory are renumbered in place, which spares a copy.
        let is_small = corpus.held_bytes().is_some_and(|bytes| bytes <= run.room() / 8);
        if is_small && self.marks.spared == [0, 0] && self.layout().length.is_none() {
            return RowTape::holding(self.transform(corpus, run)?);
        }
        let mut tape = RowTape::new(run.room() / 8)?;
        let sink = |rows: Ragged| tape.push(&rows.values, &rows.offsets);
        self.lexicon.stream(corpus, run, |rows| Ok(self.finish(rows, run)), sink).map(|()| tape)
    }

    fn add_lengths(&self, npz: &mut Npz, rows: &RowTape) -> Result<()> {
        let (dtype, mut buffer) = (self.layout().dtype, Vec::new());
        npz.add("lengths", dtype.descr(), &[rows.len()], |sink| {
            steps(0..rows.len(), BLOCK_CELLS).try_for_each(|block| {
                let ends = rows.offsets.get(block.start..block.end + 1, &mut buffer)?.windows(2);
                sink(&dtype.bytes(&Vec::from_iter(ends.map(|ends| (ends[1] - ends[0]) as u32))))
            })
        })
    }

    fn write_parquet(
        &self,
        corpus: Corpus,
        mut kept: KeptColumns,
        output: &mut Output,
        run: &Run,
    ) -> Result<()> {
        let &Layout { length, dtype, flat, .. } = self.layout();
        require!(!flat, "Parquet has a row for each document; write `flat` ids as .npy");
        let own = &["ids", "length"][..1 + usize::from(length.is_some())];
        let mut table = ParquetWriter::new(output, kept.names_before(own, "encoded_"));
        let mut arrays = |rows: Ragged| {
            let (count, array) = (rows.len(), |ids| dtype.cast(ids).into_arrow());
            let Some(width) = length else {
                return kept.next_arrays(count, vec![lists(array(rows.values), &rows.offsets)?]);
            };
            let Padded { ids, lengths, .. } = self.pad_to(&rows, width)?;
            let offsets = Vec::from_iter((0..=count).map(|row| row * width));
            kept.next_arrays(count, vec![lists(array(ids), &offsets)?, array(lengths)])
        };
        let sink = |rows: Ragged| match length {
            None => table.write(arrays(rows)?),
            Some(width) => steps(0..rows.len(), BLOCK_CELLS / width)
                .try_for_each(|block| table.write(arrays(block.map(|row| &rows[row]).collect())?)),
        };
        self.lexicon.stream(corpus, run, |rows| Ok(self.finish(rows, run)), sink)?;
        table.finish(|| arrays(Ragged::default()))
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

fn as_table<T: Copy + Into<u32>>(cells: &[T], [rows, width]: [usize; 2], gap: u8) -> Vec<u8> {
    let mut text = Vec::new();
    for row in 0..rows {
        push_row(&mut text, cells[row * width..][..width].iter().map(|&cell| cell.into()), gap);
    }
    text
}
