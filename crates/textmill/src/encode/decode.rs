//! Ids back to text.

use std::fmt::Display;
use std::path::Path;

use super::Encoder;
use crate::corpus::Lines;
use crate::error::excerpt;
use crate::files::extension;
use crate::files::npy::Integers;
use crate::{Analyzer, Error, Output, Result};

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
        let (vocab, options) = (self.vocab(), &self.options.vocab);
        let mut shown = Vec::with_capacity(ids.len());
        for &written in ids {
            let id = written.try_into().ok().filter(|&id| (id as usize) < vocab.len());
            let id = id.ok_or_else(|| self.no_such_id(written))?;
            shown.extend((keep_special || !self.marks.hidden.contains(&id)).then_some(id));
        }
        if let Some(model) = self.tokenizer().subword_model() {
            return model.decode(&shown);
        }
        let is_plain = options.ngram_range.1 == 1 && options.analyzer != Analyzer::CharWb;
        let terms: Vec<_> = shown.iter().map(|&id| &vocab.tokens()[id as usize]).collect();
        Ok(terms.join(if is_plain { self.tokenizer().separator() } else { " | " }))
    }

    /// Decodes a file that [`Encoder::write`] wrote, or standard input for `-`, to a text a line.
    /// Line ends within a text are escaped.
    ///
    /// # Errors
    /// If the file does not hold ids of this vocabulary, or if reading or writing fails.
    pub fn decode_file(&self, path: &Path, keep_special: bool, output: &mut Output) -> Result<()> {
        let mut write = |text: String| {
            output.write((text.replace('\n', "\\n").replace('\r', "\\r") + "\n").as_bytes())
        };
        if matches!(extension(path).as_str(), "npy" | "npz") {
            let (ids, offsets) = read_arrays(path)?;
            for (row, ends) in offsets.windows(2).enumerate() {
                let text = self.decode(&ids[ends[0]..ends[1]], keep_special);
                write(text.map_err(|cause| Error::in_file(path, format!("row {row}: {cause}")))?)?;
            }
            return Ok(());
        }
        let mut lines = Lines::open(path)?;
        while let Some(line) = lines.next_line()? {
            let fields = line.split([' ', '\t', ',', ';']).filter(|field| !field.is_empty());
            let parse = |field: &str| {
                field.parse::<i64>().map_err(|_| format!("{} is not an id", excerpt(field)))
            };
            let ids: Result<Vec<_>, _> = fields.map(parse).collect();
            let ids = ids.map_err(|message| lines.fault(message))?;
            write(self.decode(&ids, keep_special).map_err(|cause| lines.fault(cause))?)?;
        }
        Ok(())
    }

    pub(super) fn no_such_id(&self, id: impl Display) -> Error {
        let size = self.vocab().len();
        Error::Invalid(format!(
            "the id {id} is outside this vocabulary of {size}; use the model that made the ids"
        ))
    }
}

/// The ids of a `.npy` or `.npz` file, and where each row starts and ends.
fn read_arrays(path: &Path) -> Result<(Vec<i64>, Vec<usize>)> {
    let file = std::fs::read(path).map_err(Error::io(path))?;
    let member = |name| Integers::from_npz(path, &file, name);
    let padded = if extension(path) == "npy" {
        Some(Integers::from_npy(path, &file)?)
    } else {
        member("ids")?
    };
    if let Some(Integers { shape, values }) = padded {
        let offsets = match shape[..] {
            [rows, width] if width > 0 || rows <= 1 << 32 => {
                (0..=rows).map(|row| row * width).collect()
            }
            _ => vec![0, values.len()],
        };
        return Ok((values, offsets));
    }
    let ragged = member("values")?.zip(member("offsets")?).and_then(|(ids, offsets)| {
        let offsets: Vec<usize> =
            offsets.values.into_iter().map(|at| at.try_into().ok()).collect::<Option<_>>()?;
        (offsets.is_sorted() && offsets.last() <= Some(&ids.values.len()))
            .then_some((ids.values, offsets))
    });
    ragged.ok_or_else(|| {
        Error::in_file(path, "this archive holds neither ids, nor values with their offsets")
    })
}
