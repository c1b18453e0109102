//! A sparse matrix that waits to be written, in memory or on disk.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::{ArrayRef, Int32Array};

use super::{IdType, Matrix, MatrixFormat, ValueType, Values};
use crate::error::require;
use crate::files::npy::{Element, Npz};
use crate::files::parquet::{ParquetWriter, lists};
use crate::files::tape::{RowTape, Tape};
use crate::files::text::{push_float, push_integer};
use crate::{KeptColumns, Label, Labels, Output, Ragged, Result, Run};

/// Some consecutive rows of a sparse matrix.
#[derive(Default)]
pub(crate) struct Block {
    pub indices: Ragged,
    /// In the matrix's type.
    pub values: Vec<u8>,
}

impl Block {
    pub fn push(&mut self, columns: &[u32], weights: &[f64], dtype: ValueType) {
        self.indices.values.extend_from_slice(columns);
        self.indices.end_row();
        dtype.push(weights, &mut self.values);
    }

    /// The rows as text. The first has the number `first`, from 0.
    pub fn render<'a>(
        &self,
        first: usize,
        format: MatrixFormat,
        dtype: ValueType,
        label: &dyn Fn(usize) -> &'a str,
    ) -> Vec<u8> {
        let (is_svmlight, values) = (format == MatrixFormat::Svmlight, dtype.values(&self.values));
        let mut text = Vec::with_capacity(24 * self.indices.values.len());
        for (row, ends) in (first..).zip(self.indices.offsets.windows(2)) {
            if is_svmlight {
                text.extend(label(row).bytes());
            }
            for at in ends[0]..ends[1] {
                if !is_svmlight {
                    push_integer(&mut text, row + 1);
                }
                text.push(b' ');
                push_integer(&mut text, self.indices.values[at] + 1);
                text.push(if is_svmlight { b':' } else { b' ' });
                match &values {
                    Values::Int32(values) => push_integer(&mut text, values[at]),
                    Values::Int64(values) => push_integer(&mut text, values[at]),
                    Values::Float32(values) => push_float(&mut text, values[at]),
                    Values::Float64(values) => push_float(&mut text, values[at]),
                }
                text.extend((!is_svmlight).then_some(b'\n'));
            }
            text.extend(is_svmlight.then_some(b'\n'));
        }
        text
    }

    /// The columns of a Parquet file, for a matrix that has `size` of its own.
    fn into_arrays(self, size: usize, dtype: ValueType) -> Result<Vec<ArrayRef>> {
        let sizes = Arc::new(Int32Array::from_value(size as i32, self.indices.len()));
        let (indices, offsets) = self.indices.into_parts();
        let indices = lists(IdType::Int32.cast(indices).into_arrow(), &offsets)?;
        Ok(vec![sizes, indices, lists(dtype.values(&self.values).into_arrow(), &offsets)?])
    }
}

/// Writes as Parquet the blocks that `produce` gives to its argument.
pub(super) fn write_parquet(
    (size, dtype): (usize, ValueType),
    mut kept: KeptColumns,
    output: &mut Output,
    produce: impl FnOnce(&mut dyn FnMut(Block) -> Result<()>) -> Result<()>,
) -> Result<()> {
    let names = kept.names_before(&["size", "indices", "values"], "vector_");
    let mut table = ParquetWriter::new(output, names);
    let mut arrays =
        |block: Block| kept.next_arrays(block.indices.len(), block.into_arrays(size, dtype)?);
    produce(&mut |block| table.write(arrays(block)?))?;
    table.finish(|| arrays(Block::default()))
}

/// A sparse matrix that stays within the memory budget, by way of temporary files.
/// [`Vectorizer::spool`](crate::Vectorizer::spool) makes it.
pub struct SpooledMatrix {
    pub(crate) indices: RowTape,
    values: Store,
    columns: usize,
    dtype: ValueType,
}

enum Store {
    Tape(Tape<u8>),
    /// The values of a matrix that was made in memory.
    Held(Values),
}

impl SpooledMatrix {
    /// The matrix of the blocks that `produce` gives to its argument.
    pub(super) fn of_blocks(
        (columns, dtype): (usize, ValueType),
        run: &Run,
        produce: impl FnOnce(&mut dyn FnMut(Block) -> Result<()>) -> Result<()>,
    ) -> Result<Self> {
        let (mut indices, mut values) =
            (RowTape::new(run.room() / 16)?, Tape::new(run.room() / 16));
        produce(&mut |block| {
            indices.push(&block.indices.values, &block.indices.offsets)?;
            values.push(&block.values)
        })?;
        Ok(Self { indices, values: Store::Tape(values), columns, dtype })
    }

    pub(super) fn holding(Matrix { columns, indptr, indices, values }: Matrix) -> Result<Self> {
        let indices = RowTape::holding(Ragged { values: indices, offsets: indptr })?;
        Ok(Self { indices, dtype: values.dtype(), values: Store::Held(values), columns })
    }

    pub(crate) fn load(&self, rows: Range<usize>) -> Result<Block> {
        let ((indices, place), size) = (self.indices.load(rows)?, self.dtype.size());
        let place = size * place.start..size * place.end;
        let values = match &self.values {
            Store::Tape(tape) => tape.get(place, &mut Vec::new())?.into(),
            Store::Held(values) => values.array(&[]).bytes[place].into(),
        };
        Ok(Block { indices, values })
    }

    /// Writes the matrix.
    ///
    /// # Errors
    /// If writing fails.
    pub fn write(&self, format: MatrixFormat, output: &mut Output, run: &Run) -> Result<()> {
        match format {
            MatrixFormat::Npz => return self.write_npz(output, run),
            MatrixFormat::Parquet => {
                let (shape, blocks) = ((self.columns, self.dtype), self.indices.blocks(usize::MAX));
                return write_parquet(shape, KeptColumns::default(), output, |sink| {
                    run.map("writing", blocks, |rows| self.load(rows), sink)
                });
            }
            MatrixFormat::MatrixMarket => {
                let is_whole = matches!(self.dtype, ValueType::Int32 | ValueType::Int64);
                let header = format!(
                    "%%MatrixMarket matrix coordinate {} general\n{} {} {}\n",
                    if is_whole { "integer" } else { "real" },
                    self.indices.len(),
                    self.columns,
                    self.indices.values.len()
                );
                output.write(header.as_bytes())?;
            }
            MatrixFormat::Svmlight => {}
        }
        self.write_text(format, &|_| "0", output, run)
    }

    /// Writes svmlight with each row's label. A label that is no number is written as its place
    /// among the classes, from 0.
    ///
    /// # Errors
    /// If a row has no label, or writing fails.
    pub fn write_labelled(&self, labels: &Labels, output: &mut Output, run: &Run) -> Result<()> {
        let gap =
            (0..self.indices.len()).find(|&row| labels.ids.get(row).is_none_or(Option::is_none));
        require!(
            gap.is_none(),
            "document {} has no label, and svmlight needs one for each; fill it in",
            gap.unwrap_or(0) + 1
        );
        labels.note_twins(run);
        let numbers = labels.classes.iter().zip(0..).map(|(label, place)| match label {
            Label::Integer(number) => number.to_string(),
            other => other.as_number().unwrap_or(place.into()).to_string(),
        });
        let numbers = Vec::from_iter(numbers);
        let label = |row: usize| &*numbers[labels.ids[row].unwrap_or(0) as usize];
        self.write_text(MatrixFormat::Svmlight, &label, output, run)
    }

    fn write_text<'a>(
        &self,
        format: MatrixFormat,
        label: &(dyn Fn(usize) -> &'a str + Sync),
        output: &mut Output,
        run: &Run,
    ) -> Result<()> {
        let render = |rows: Range<usize>| {
            Ok(self.load(rows.clone())?.render(rows.start, format, self.dtype, label))
        };
        run.map("writing", self.indices.blocks(usize::MAX), render, |text| output.write(&text))
    }

    fn write_npz(&self, output: &mut Output, run: &Run) -> Result<()> {
        let RowTape { values: indices, offsets, .. } = &self.indices;
        let (rows, size) = (self.indices.len(), indices.len());
        let index = IdType::for_scipy(rows, size);
        let mut npz = Npz::start(output);
        npz.add("indices", index.descr(), &[size], |sink| {
            indices.replay(run, |ids| sink(&index.bytes(ids)))
        })?;
        npz.add("indptr", index.descr(), &[rows + 1], |sink| {
            offsets.replay(run, |ends| sink(index.offsets(ends).array(&[]).bytes))
        })?;
        npz.add("format", "|S3", &[], |sink| sink(b"csr"))?;
        let shape = [rows as i64, self.columns as i64];
        npz.add("shape", i64::DESCR, &[2], |sink| sink(bytemuck::cast_slice(&shape)))?;
        npz.add("data", self.dtype.descr(), &[size], |sink| match &self.values {
            Store::Tape(tape) => tape.replay(run, sink),
            Store::Held(values) => sink(values.array(&[]).bytes),
        })?;
        npz.finish()
    }
}
