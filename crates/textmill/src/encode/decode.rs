//! Ids back to text.

use std::fmt::Display;
use std::path::Path;

use super::Encoder;
use crate::corpus::Lines;
use crate::error::excerpt;
use crate::files::cells::Cell;
use crate::files::extension;
use crate::files::npy_reader::{Archive, Integers};
use crate::files::parquet::ParquetFile;
use crate::{Analyzer, Error, Output, Result, Run, Strings};

/// The ids that are decoded at a time.
const PIECE: usize = 1 << 16;

impl Encoder {
    /// The terms of `ids`, joined as the tokenizer found them; n-grams are parted by ` | `, and
    /// a subword model joins its pieces itself. Padding and boundary marks are left out, unless
    /// `keep_special` is set.
    ///
    /// # Errors
    /// If an id is not in the vocabulary.
    pub fn decode<I: Copy + Display + TryInto<u32>>(
        &self,
        ids: &[I],
        keep_special: bool,
    ) -> Result<String> {
        let (tokens, mut shown) = (self.vocab().tokens(), Vec::with_capacity(ids.len()));
        let hidden = if keep_special { &[][..] } else { &self.marks.hidden };
        for &written in ids {
            let id = written.try_into().ok().filter(|&id| (id as usize) < tokens.len());
            let id = id.ok_or_else(|| self.no_such_id(written))?;
            if hidden.iter().all(|&hidden| hidden != id) {
                shown.push(id);
            }
        }
        match self.tokenizer().subword_model() {
            Some(model) => model.decode(&shown),
            None => Ok(tokens.join(&shown, self.term_separator())),
        }
    }

    /// [`Encoder::decode`] for many sequences, on all threads.
    ///
    /// # Errors
    /// If an id is not in the vocabulary, or the run is stopped.
    pub fn decode_batch<I: Copy + Display + TryInto<u32> + Sync>(
        &self,
        rows: &[&[I]],
        keep_special: bool,
        run: &Run,
    ) -> Result<Strings> {
        let ids: usize = rows.iter().map(|row| row.len() + 1).sum();
        let decode =
            |rows: &[&[I]]| rows.iter().map(|row| self.decode(row, keep_special)).collect();
        let (parts, mut all) =
            (rows.chunks(1 + rows.len() / (1 + ids / PIECE)), Strings::default());
        run.map("decoding", parts, decode, |texts| {
            all.append(&texts);
            Ok(())
        })?;
        Ok(all)
    }

    fn term_separator(&self) -> &'static str {
        let options = &self.options.vocab;
        let is_plain = options.ngram_range.1 == 1 && options.analyzer != Analyzer::CharWb;
        if is_plain { self.tokenizer().separator() } else { " | " }
    }

    /// Decodes a file that [`Encoder::write`] wrote, or standard input for `-`, to a text a line.
    /// Line ends within a text are escaped.
    ///
    /// # Errors
    /// If the file does not hold ids of this vocabulary, or if reading or writing fails.
    pub fn decode_file(&self, path: &Path, keep_special: bool, output: &mut Output) -> Result<()> {
        let mut decoder =
            Decoder { encoder: self, keep_special, path, rows: 0, piece: Vec::new(), output };
        match extension(path).as_str() {
            "npy" => decoder.rectangle(Integers::open(path)?),
            "npz" => decoder.archive(),
            "parquet" => decoder.parquet(),
            _ => decoder.text(),
        }
    }

    pub(super) fn no_such_id(&self, id: impl Display) -> Error {
        let size = self.vocab().len();
        Error::Invalid(format!(
            "the id {id} is outside this vocabulary of {size}; use the model that made the ids"
        ))
    }
}

/// Writes the text of a file's rows.
struct Decoder<'a> {
    encoder: &'a Encoder,
    keep_special: bool,
    path: &'a Path,
    rows: u64,
    piece: Vec<i64>,
    output: &'a mut Output,
}

impl Decoder<'_> {
    fn text(&mut self) -> Result<()> {
        let mut lines = Lines::open(self.path)?;
        while let Some(line) = lines.next_line()? {
            let fields = line.split([' ', '\t', ',', ';']).filter(|field| !field.is_empty());
            let parse = |field: &str| {
                field
                    .parse()
                    .map_err(|_| Error::Invalid(format!("{} is not an id", excerpt(field))))
            };
            self.write(fields.map(parse)).map_err(|error| match error {
                Error::Invalid(message) => lines.fault(message),
                other => other,
            })?;
        }
        Ok(())
    }

    fn rectangle(&mut self, mut ids: Integers) -> Result<()> {
        match ids.shape[..] {
            [rows, width] if width > 0 || rows <= 1 << 32 => {
                (0..rows).try_for_each(|_| self.row(ids.by_ref().take(width)))
            }
            _ => self.row(ids),
        }
    }

    fn archive(&mut self) -> Result<()> {
        let (mut first, mut second) = (Archive::open(self.path)?, Archive::open(self.path)?);
        if let Some(ids) = first.integers("ids")? {
            return self.rectangle(ids);
        }
        let neither = || {
            Error::in_file(
                self.path,
                "this archive holds neither ids, nor values with their offsets",
            )
        };
        let mut ids = first.integers("values")?.ok_or_else(neither)?;
        let (size, mut start) = (ids.shape.iter().product(), None);
        for end in second.integers("offsets")?.ok_or_else(neither)? {
            let end =
                usize::try_from(end?).ok().filter(|end| (start.unwrap_or(0)..=size).contains(end));
            let end = end.ok_or_else(neither)?;
            match start.replace(end) {
                Some(start) => self.row(ids.by_ref().take(end - start))?,
                None => ids.by_ref().take(end).try_for_each(|id| id.map(drop))?,
            }
        }
        Ok(())
    }

    fn parquet(&mut self) -> Result<()> {
        let file = ParquetFile::open(self.path)?;
        let no_ids =
            || Error::in_file(self.path, "this table has no column ids with lists of integers");
        // A kept column may have taken the name.
        let is_ids = |name: &str| name.trim_start_matches("encoded_") == "ids";
        let column = file.schema().fields().iter().rposition(|field| is_ids(field.name()));
        for chunk in file.read(&[column.ok_or_else(no_ids)?], |_| false)? {
            let lists = chunk?.remove(0);
            for row in 0..lists.len() {
                let ids = Cell::at(&lists, row).and_then(Cell::items).ok_or_else(no_ids)?;
                self.row(ids.map(|id| id.and_then(Cell::integer).ok_or_else(no_ids)))?;
            }
        }
        Ok(())
    }

    fn row(&mut self, ids: impl Iterator<Item = Result<i64>>) -> Result<()> {
        self.rows += 1;
        self.write(ids).map_err(|error| match error {
            Error::Invalid(cause) => {
                Error::in_file(self.path, format!("row {}: {cause}", self.rows - 1))
            }
            other => other,
        })
    }

    fn write(&mut self, mut ids: impl Iterator<Item = Result<i64>>) -> Result<()> {
        // What a subword reads as depends on those around it, so such a row is decoded whole.
        let most = self.encoder.tokenizer().subword_model().map_or(PIECE, |_| usize::MAX);
        let mut gap = "";
        loop {
            self.piece.clear();
            for id in ids.by_ref().take(most) {
                self.piece.push(id?);
            }
            let mut text = self.encoder.decode(&self.piece, self.keep_special)?;
            if memchr::memchr2(b'\n', b'\r', text.as_bytes()).is_some() {
                text = text.replace('\n', "\\n").replace('\r', "\\r");
            }
            if !text.is_empty() {
                self.output
                    .write(std::mem::replace(&mut gap, self.encoder.term_separator()).as_bytes())?;
                self.output.write(text.as_bytes())?;
            }
            if self.piece.len() < most {
                return self.output.write(b"\n");
            }
        }
    }
}
