//! Documents in Arrow arrays.

use std::borrow::Cow;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use arrow_schema::DataType;

use super::{Batch, Documents};
use crate::error::{excerpt, require};
use crate::files::cells::{Cell, text_of};
use crate::{Error, Result};

impl<'a> Documents<'a> {
    /// Documents from the chunks of an Arrow column of strings or of lists of tokens, or from those
    /// of a table that has one such column. A null is an empty document. `total`, the number of
    /// rows, serves only to show progress. A chunk of another type gives [`Error::Invalid`].
    pub fn from_arrow(
        chunks: impl Iterator<Item = Result<ArrayRef>> + Send + 'a,
        total: Option<usize>,
    ) -> Self {
        let mut column = Column { chunks: chunks.fuse(), chunk: None, row: 0, documents: 0 };
        Self::from_batches(std::iter::from_fn(move || column.next_batch().transpose()), total)
    }
}

struct Column<I> {
    chunks: I,
    chunk: Option<ArrayRef>,
    row: usize,
    documents: usize,
}

impl<I: Iterator<Item = Result<ArrayRef>>> Column<I> {
    fn next_batch(&mut self) -> Result<Option<Batch>> {
        let mut batch = Batch::of_texts();
        while !batch.is_full() {
            let Some(chunk) = self.chunk.as_deref().filter(|chunk| self.row < chunk.len()) else {
                self.chunk = None;
                let Some(chunk) = self.chunks.next() else { break };
                (self.chunk, self.row) = (Some(only_column(chunk?)?), 0);
                continue;
            };
            if !batch.turn_to(is_list(chunk.data_type())) {
                break;
            }
            push_cell(&mut batch, Cell::at(chunk, self.row)).map_err(|fault| {
                Error::Invalid(format!("the document at index {} {fault}", self.documents))
            })?;
            (self.row, self.documents) = (self.row + 1, self.documents + 1);
        }
        Ok((!batch.is_empty()).then_some(batch))
    }
}

fn only_column(chunk: ArrayRef) -> Result<ArrayRef> {
    let Some(table) = chunk.as_struct_opt().filter(|it| it.null_count() == 0) else {
        return Ok(chunk);
    };
    let names = || Vec::from_iter(table.column_names().into_iter().map(excerpt)).join(", ");
    require!(
        table.num_columns() == 1,
        "the documents are a table with the columns {}; give one of them",
        names()
    );
    Ok(table.column(0).clone())
}

pub(super) fn is_list(kind: &DataType) -> bool {
    matches!(kind, DataType::List(_) | DataType::LargeList(_) | DataType::FixedSizeList(..))
}

/// Adds a string or a list of tokens. The error says what the cell is instead.
pub(super) fn push_cell(batch: &mut Batch, cell: Option<Cell>) -> Result<(), String> {
    // Arrays come from other programs, which need not have checked their strings.
    let push = |batch: &mut Batch, cell: Cell, verb: &str| {
        let text = cell.text().ok_or_else(|| {
            format!(
                "{verb} a value of type {}, but a document is a string or a list of strings; cast it",
                cell.kind()
            )
        })?;
        let checked = simdutf8::basic::from_utf8(text.as_bytes());
        checked.map(|text| batch.push(text)).map_err(|_| "is not UTF-8 text; decode it".to_owned())
    };
    if !batch.holds_tokens() {
        match cell {
            Some(cell) => push(batch, cell, "is")?,
            None => batch.push(""),
        }
        return Ok(());
    }
    for token in cell.and_then(Cell::items).into_iter().flatten() {
        push(batch, token.ok_or("holds a null among its tokens; drop it")?, "holds")?;
    }
    batch.end_tokens();
    Ok(())
}

/// A cell as a CSV file would hold it.
pub(super) fn as_text(cell: Option<Cell<'_>>) -> Result<Cow<'_, str>, String> {
    let Some(cell) = cell else { return Ok("".into()) };
    if let Some(text) = cell.text() {
        return Ok(text.into());
    }
    let value = cell.value()?;
    if value.is_array() || value.is_object() {
        return Err(format!("a cell of the type {} is not text", cell.kind()));
    }
    Ok(if value.is_null() { "".into() } else { text_of(&value).into() })
}
