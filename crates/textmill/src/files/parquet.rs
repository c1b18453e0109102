//! Parquet files, in and out.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow_array::{ArrayRef, ListArray, RecordBatch};
use arrow_buffer::OffsetBuffer;
use arrow_schema::{DataType, Field, Schema, SchemaRef};
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader,
    ParquetRecordBatchReaderBuilder,
};
use parquet::arrow::{ArrowWriter, ProjectionMask};
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::schema::types::ColumnPath;

use super::Output;
use crate::error::require;
use crate::{Error, Result};

/// The mark, and the first byte of a page's header.
pub(crate) const START: &[u8] = b"PAR1\x15";
/// About this much is decoded at a time.
const READ_BYTES: u64 = 1 << 18;
/// A row group is held until it is whole. Its size fits the least memory budget and does not depend
/// on the budget, so neither does the file.
const GROUP_BYTES: usize = 4 << 20;

/// A file whose footer has been read.
pub(crate) struct ParquetFile {
    path: PathBuf,
    file: File,
    metadata: ArrowReaderMetadata,
}

impl ParquetFile {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(Error::io(path))?;
        let metadata =
            ArrowReaderMetadata::load(&file, ArrowReaderOptions::new()).map_err(damaged(path))?;
        Ok(Self { path: path.into(), file, metadata })
    }

    pub fn schema(&self) -> &SchemaRef {
        self.metadata.schema()
    }

    pub fn rows(&self) -> u64 {
        self.metadata.metadata().file_metadata().num_rows() as u64
    }

    /// Reads `columns` alone. Those strings that are `viewed` stay in their pages, uncopied.
    pub fn read(self, columns: &[usize], viewed: impl Fn(usize) -> bool) -> Result<Chunks> {
        let fields = self.schema().fields().iter().enumerate().map(|(at, field)| {
            let is_text = matches!(field.data_type(), DataType::Utf8 | DataType::LargeUtf8);
            match is_text && viewed(at) {
                true => Arc::new(Field::clone(field).with_data_type(DataType::Utf8View)),
                false => field.clone(),
            }
        });
        let options =
            ArrowReaderOptions::new().with_schema(Schema::new(Vec::from_iter(fields)).into());
        let (footer, leaves) = (self.metadata.metadata(), self.metadata.parquet_schema());
        let mask = ProjectionMask::roots(leaves, columns.iter().copied());
        let mut widest_row = 1;
        for group in footer.row_groups() {
            let mut bytes = 0u64;
            for (_, chunk) in
                group.columns().iter().enumerate().filter(|it| mask.leaf_included(it.0))
            {
                if matches!(chunk.compression(), Compression::BROTLI(_) | Compression::LZO) {
                    let message =
                        "Brotli and LZO are not read; save it with snappy, zstd, gzip or lz4";
                    return Err(Error::in_file(&self.path, message));
                }
                bytes = bytes.saturating_add(chunk.uncompressed_size() as u64);
            }
            widest_row = widest_row.max(bytes / group.num_rows().max(1) as u64);
        }
        let metadata =
            ArrowReaderMetadata::try_new(footer.clone(), options).unwrap_or(self.metadata);
        let batches = ParquetRecordBatchReaderBuilder::new_with_metadata(self.file, metadata)
            .with_projection(mask)
            .with_batch_size((READ_BYTES / widest_row).clamp(1, 4096) as usize)
            .build()
            .map_err(damaged(&self.path))?;
        let mut read = columns.to_vec();
        read.sort_unstable();
        read.dedup();
        let places = columns.iter().map(|column| read.partition_point(|it| it < column)).collect();
        Ok(Chunks { path: self.path, batches, places })
    }
}

/// Some rows at a time, as an array for each column that was asked for.
pub(crate) struct Chunks {
    path: PathBuf,
    batches: ParquetRecordBatchReader,
    /// A batch has each column once, in the order of the file.
    places: Vec<usize>,
}

impl Iterator for Chunks {
    type Item = Result<Vec<ArrayRef>>;

    fn next(&mut self) -> Option<Self::Item> {
        let batch = self.batches.next()?.map_err(damaged(&self.path));
        Some(batch.map(|batch| self.places.iter().map(|&at| batch.column(at).clone()).collect()))
    }
}

fn damaged<E: std::fmt::Display>(path: &Path) -> impl FnOnce(E) -> Error {
    move |cause| {
        Error::in_file(path, format!("this is not a whole Parquet file ({cause}); copy it again"))
    }
}

/// A table on its way out. Its first rows settle the types of its columns.
pub(crate) struct ParquetWriter<'a> {
    path: PathBuf,
    names: Vec<String>,
    waiting: Option<&'a mut (dyn Write + Send)>,
    started: Option<(SchemaRef, ArrowWriter<&'a mut (dyn Write + Send)>)>,
}

impl<'a> ParquetWriter<'a> {
    pub fn new(output: &'a mut Output, names: Vec<String>) -> Self {
        Self { path: output.path().into(), names, waiting: Some(output.writer()), started: None }
    }

    /// Adds rows: an array for each name.
    pub fn write(&mut self, columns: Vec<ArrayRef>) -> Result<()> {
        self.try_write(columns).map_err(|cause| self.failure(cause))
    }

    /// Ends the file. If it has no rows, its columns are `empty`.
    pub fn finish(mut self, empty: impl FnOnce() -> Result<Vec<ArrayRef>>) -> Result<()> {
        if self.started.is_none() {
            self.write(empty()?)?;
        }
        let closed = self.started.take().map(|(_, writer)| writer.close()).transpose();
        closed.map(drop).map_err(|cause| self.failure(cause))
    }

    fn try_write(&mut self, columns: Vec<ArrayRef>) -> Result<(), ParquetError> {
        if let Some(output) = self.waiting.take() {
            let field = |(name, column): (&String, &ArrayRef)| {
                Field::new(name, column.data_type().clone(), true)
            };
            let schema =
                Arc::new(Schema::new(Vec::from_iter(self.names.iter().zip(&columns).map(field))));
            let writer = ArrowWriter::try_new(output, schema.clone(), Some(properties(&schema)))?;
            self.started = Some((schema, writer));
        }
        let Some((schema, writer)) = &mut self.started else { return Ok(()) };
        writer.write(&RecordBatch::try_new(schema.clone(), columns)?)
    }

    fn failure(&self, cause: ParquetError) -> Error {
        match cause {
            ParquetError::External(cause) => match cause.downcast::<io::Error>() {
                Ok(cause) => Error::io(&self.path)(*cause),
                Err(other) => Error::in_file(&self.path, other),
            },
            other => Error::in_file(&self.path, other),
        }
    }
}

fn properties(schema: &Schema) -> WriterProperties {
    let mut properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_max_row_group_bytes(Some(GROUP_BYTES));
    for field in schema.fields() {
        let DataType::List(item) = field.data_type() else { continue };
        let path = ColumnPath::new(vec![field.name().clone(), "list".into(), item.name().clone()]);
        // No reader filters by a list's least item, and weights seldom repeat.
        properties = properties
            .set_column_statistics_enabled(path.clone(), EnabledStatistics::None)
            .set_column_dictionary_enabled(path, !item.data_type().is_floating());
    }
    properties.build()
}

/// Arrow counts the items of lists and the bytes of strings in 32 bits.
pub(crate) fn require_short(len: usize) -> Result<()> {
    require!(
        i32::try_from(len).is_ok(),
        "a row is too long for Parquet; split the text into more `documents`"
    );
    Ok(())
}

/// `items` cut into lists at `offsets`, which start with 0.
pub(crate) fn lists(items: ArrayRef, offsets: &[usize]) -> Result<ArrayRef> {
    require_short(items.len())?;
    let offsets = OffsetBuffer::new(offsets.iter().map(|&offset| offset as i32).collect());
    let item = Field::new("element", items.data_type().clone(), true);
    Ok(Arc::new(ListArray::new(item.into(), offsets, items, None)))
}
