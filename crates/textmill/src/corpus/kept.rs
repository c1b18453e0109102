//! Columns that are carried from the input to the output.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use arrow_array::{Array, ArrayRef, new_empty_array};
use arrow_schema::DataType;
use serde_json::Value;

use super::Documents;
use crate::error::{excerpt, require};
use crate::files::cells::{Cell, array_of, type_of, value_of};
use crate::{Error, Result};

/// The kept cells of some consecutive documents.
#[derive(Debug)]
pub(crate) enum Piece {
    /// From a text file, row after row.
    Values(Vec<Value>),
    Columns(Vec<ArrayRef>),
}

/// The cells that go with some documents, for the writer of their rows.
/// [`Reader::keeping`](crate::Reader::keeping) gives them. By default there are none.
#[derive(Default)]
pub struct KeptColumns {
    names: Vec<String>,
    waiting: Arc<Mutex<VecDeque<Piece>>>,
    /// A second reading of the files, which the cells are drawn from.
    source: Option<Documents<'static>>,
    /// The columns' types, once the first rows have settled them.
    types: Vec<DataType>,
}

impl KeptColumns {
    /// Draws the cells from `source` when they are needed.
    pub(super) fn drawn_from(source: Documents<'static>, names: &[String]) -> Self {
        Self { names: names.into(), source: Some(source), ..Self::default() }
    }

    /// Holds the cells of `documents` from when they are read until they are needed.
    pub(super) fn taken_from<'a>(
        documents: Documents<'a>,
        names: &[String],
    ) -> (Documents<'a>, Self) {
        let kept = Self { names: names.into(), ..Self::default() };
        let waiting = kept.waiting.clone();
        (documents.tap(move |batch| lock(&waiting).extend(batch.kept.drain(..))), kept)
    }

    /// Checks that an output has a place for the columns, if there are any.
    ///
    /// # Errors
    /// Unless it `is_table`, and its rows are documents and not sentences.
    pub fn require_table(&self, is_table: bool, has_sentences: bool) -> Result<()> {
        require!(
            self.names.is_empty() || is_table,
            "`keep` needs an `output` that ends in .parquet"
        );
        require!(
            self.names.is_empty() || !has_sentences,
            "`keep` is for whole documents, not for `sentences`"
        );
        Ok(())
    }

    /// The names of these columns and then the writer's `own`, which get `prefix` where they clash.
    pub(crate) fn names_before(&self, own: &[impl AsRef<str>], prefix: &str) -> Vec<String> {
        let own = own.iter().map(|name| {
            let mut name = name.as_ref().to_owned();
            while self.names.iter().any(|kept| kept.eq_ignore_ascii_case(&name)) {
                name.insert_str(0, prefix);
            }
            name
        });
        self.names.iter().cloned().chain(own).collect()
    }

    /// The cells of the next documents, row after row.
    pub(crate) fn next_values(&mut self, rows: usize) -> Result<Vec<Value>> {
        let mut values = Vec::new();
        for piece in self.next_pieces(rows)? {
            match piece {
                Piece::Values(mut own) => values.append(&mut own),
                Piece::Columns(columns) => {
                    for row in 0..columns[0].len() {
                        for (column, name) in columns.iter().zip(&self.names) {
                            values.push(value_of(Cell::at(column, row)).map_err(|fault| {
                                Error::Invalid(format!(
                                    "to `keep` {}, write .parquet: {fault}",
                                    excerpt(name)
                                ))
                            })?);
                        }
                    }
                }
            }
        }
        Ok(values)
    }

    /// The cells of the next documents as arrays, and then the writer's `own`.
    pub(crate) fn next_arrays(&mut self, rows: usize, own: Vec<ArrayRef>) -> Result<Vec<ArrayRef>> {
        let (pieces, width) = (self.next_pieces(rows)?, self.names.len());
        if self.types.is_empty() {
            let kind = |column| match pieces.first() {
                Some(Piece::Values(values)) => type_of(&column_of(values, column, width)),
                Some(Piece::Columns(columns)) => columns[column].data_type().clone(),
                None => DataType::Utf8,
            };
            self.types = (0..width).map(kind).collect();
        }
        let array = |(column, kind): (usize, &DataType)| {
            let parts = pieces.iter().map(|piece| piece.array(column, width, kind));
            let whole = parts.collect::<Option<Vec<_>>>().and_then(|parts| match &parts[..] {
                [] => Some(new_empty_array(kind)),
                _ => {
                    arrow_select::concat::concat(&Vec::from_iter(parts.iter().map(|it| &**it))).ok()
                }
            });
            whole.ok_or_else(|| {
                Error::Invalid(format!(
                    "the `keep` column {} starts as {kind} and then has another type; give it one \
                     type throughout",
                    excerpt(&self.names[column])
                ))
            })
        };
        self.types.iter().enumerate().map(array).chain(own.into_iter().map(Ok)).collect()
    }

    fn next_pieces(&mut self, mut rows: usize) -> Result<Vec<Piece>> {
        let (mut waiting, width, mut pieces) = (lock(&self.waiting), self.names.len(), Vec::new());
        while rows > 0 && width > 0 {
            let Some(mut piece) = waiting.pop_front() else {
                let changed = || Error::Invalid("an input changed while it was read".into());
                waiting.extend(
                    self.source.as_mut().and_then(Iterator::next).ok_or_else(changed)??.kept,
                );
                continue;
            };
            if piece.rows(width) > rows {
                waiting.push_front(piece.split_off(rows, width));
            }
            rows -= piece.rows(width);
            pieces.push(piece);
        }
        Ok(pieces)
    }
}

impl Piece {
    fn rows(&self, width: usize) -> usize {
        match self {
            Self::Values(values) => values.len() / width,
            Self::Columns(columns) => columns[0].len(),
        }
    }

    fn split_off(&mut self, rows: usize, width: usize) -> Self {
        match self {
            Self::Values(values) => Self::Values(values.split_off(rows * width)),
            Self::Columns(columns) => {
                let rest = columns.iter().map(|it| it.slice(rows, it.len() - rows)).collect();
                columns.iter_mut().for_each(|column| *column = column.slice(0, rows));
                Self::Columns(rest)
            }
        }
    }

    /// `None` if the cells do not fit `kind`.
    fn array(&self, column: usize, width: usize, kind: &DataType) -> Option<ArrayRef> {
        match self {
            Self::Values(values) => array_of(&column_of(values, column, width), kind),
            Self::Columns(columns) if columns[column].data_type() == kind => {
                Some(columns[column].clone())
            }
            Self::Columns(columns) => {
                let values =
                    (0..self.rows(width)).map(|row| value_of(Cell::at(&columns[column], row)));
                array_of(&values.collect::<Result<Vec<_>, _>>().ok()?, kind)
            }
        }
    }
}

fn column_of(values: &[Value], column: usize, width: usize) -> Vec<Value> {
    values.iter().skip(column).step_by(width).cloned().collect()
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
