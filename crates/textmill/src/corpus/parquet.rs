//! Documents in the columns of a Parquet file.

use std::path::{Path, PathBuf};

use arrow_array::ArrayRef;

use super::arrow::{as_text, is_list, push_cell};
use super::extras::{Columns, Extras};
use super::kept::Piece;
use super::labels::from_json;
use super::table::push_joined;
use super::{Batch, ReadOptions};
use crate::files::cells::{Cell, value_of};
use crate::files::parquet::{Chunks, ParquetFile};
use crate::{Error, Result};

pub(super) struct Parquet {
    path: PathBuf,
    chunks: Chunks,
    /// The text's columns, then those that are kept, then the label's.
    chunk: Vec<ArrayRef>,
    row: usize,
    texts: usize,
    kept: usize,
    rows_read: u64,
    rows: u64,
    pub holds_tokens: bool,
}

impl Parquet {
    pub fn open(path: &Path, options: &ReadOptions, extras: &Extras) -> Result<Self> {
        let file = ParquetFile::open(path)?;
        let (fields, rows) = (file.schema().fields().clone(), file.rows());
        if fields.is_empty() {
            return Err(Error::in_file(path, "this table has no columns"));
        }
        let names = Vec::from_iter(fields.iter().map(|field| field.name()));
        let Columns { text, label, kept } = extras
            .choose(&names, options, true)
            .map_err(|message| Error::in_file(path, message))?;
        let holds_tokens = text.iter().any(|&column| is_list(fields[column].data_type()));
        if holds_tokens && text.len() > 1 {
            let message = "a list of tokens cannot be joined to other columns; give one `column`";
            return Err(Error::in_file(path, message));
        }
        let columns = [&text, &kept, label.as_slice()].concat();
        let chunks = file.read(&columns, |column| !kept.contains(&column))?;
        Ok(Self {
            path: path.into(),
            chunks,
            chunk: Vec::new(),
            row: 0,
            texts: text.len(),
            kept: kept.len(),
            rows_read: 0,
            rows,
            holds_tokens,
        })
    }

    /// The share of the file that has been read.
    pub fn fraction(&self) -> f64 {
        self.rows_read as f64 / self.rows.max(1) as f64
    }

    /// Adds some rows' documents. False at the end of the file.
    pub fn read(&mut self, longest: usize, batch: &mut Batch) -> Result<bool> {
        if self.chunk.first().is_none_or(|column| self.row == column.len()) {
            self.chunk.clear();
            let Some(chunk) = self.chunks.next() else { return Ok(false) };
            (self.chunk, self.row) = (chunk?, 0);
        }
        let first = self.row;
        while self.row < self.chunk[0].len() && !batch.is_full() {
            self.rows_read += 1;
            self.push(longest, batch).map_err(|message| {
                Error::in_file(&self.path, format!("row {}: {message}", self.rows_read))
            })?;
            self.row += 1;
        }
        let kept = self.chunk[self.texts..][..self.kept].iter();
        let kept = Vec::from_iter(kept.map(|column| column.slice(first, self.row - first)));
        batch.kept.extend((self.kept > 0).then_some(Piece::Columns(kept)));
        Ok(true)
    }

    fn push(&self, longest: usize, batch: &mut Batch) -> Result<(), String> {
        let cell = |column: usize| Cell::at(&self.chunk[column], self.row);
        if self.holds_tokens {
            push_cell(batch, cell(0)).map_err(|fault| format!("the `column` {fault}"))?;
        } else {
            let texts: Result<Vec<_>, _> = (0..self.texts).map(|it| as_text(cell(it))).collect();
            let texts = texts.map_err(|fault| format!("{fault}; name another `column`"))?;
            if texts.iter().any(|text| text.len() > longest) {
                return Err(super::lines::too_long("text", longest, "split it"));
            }
            push_joined(batch, texts.into_iter());
        }
        if self.chunk.len() > self.texts + self.kept {
            batch.labels.push(from_json(value_of(cell(self.chunk.len() - 1))?)?);
        }
        Ok(())
    }
}
