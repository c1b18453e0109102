//! Writes vectors for other tools.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Vectors;
use crate::error::excerpt;
use crate::files::compression::Compression;
use crate::files::text::push_floats;
use crate::files::{extension, format_of};
use crate::{Error, Model, Output, Result, Run, VocabFormat};

/// How vectors are written. Only `.tm` keeps the tokenizer, the counts and the losses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VectorFormat {
    /// `.tm`.
    Model,
    /// `.vec` or `.txt`: word2vec's and fastText's text, with a header.
    Text,
    /// `.glove`, or a name that ends in `glove.txt`: the same without the header.
    Glove,
    /// `.bin`: word2vec's binary.
    Binary,
    /// `.tsv`: values alone for the TensorBoard projector, with the keys in `.metadata.tsv` beside it.
    Projector,
}

impl VectorFormat {
    /// The format that `path` names. The text formats and `.bin` may end in `.gz` or `.zst`.
    ///
    /// # Errors
    /// If it names none of them.
    pub fn for_path(path: &Path) -> Result<Self> {
        let (compression, plain) = Compression::of(path);
        let known = [
            ("vec", Self::Text),
            ("txt", Self::Text),
            ("glove", Self::Glove),
            ("bin", Self::Binary),
            ("tm", Self::Model),
            ("tsv", Self::Projector),
        ];
        let format = format_of(&plain, &known[..if compression.is_some() { 4 } else { 6 }])?;
        let is_glove = extension(&plain) == "txt"
            && plain.to_string_lossy().to_lowercase().ends_with("glove.txt");
        Ok(if is_glove { Self::Glove } else { format })
    }

    /// The second file that this format needs beside `path`.
    pub fn companion(self, path: &Path) -> Option<PathBuf> {
        (self == Self::Projector).then(|| path.with_extension("metadata.tsv"))
    }
}

impl Vectors {
    /// Writes the vectors in the format that `path` names, whole or not at all.
    ///
    /// # Errors
    /// As [`VectorFormat::for_path`] and [`Vectors::write`].
    pub fn save(self: &Arc<Self>, path: impl AsRef<Path>, run: &Run) -> Result<()> {
        let format = VectorFormat::for_path(path.as_ref())?;
        let mut companion = format.companion(path.as_ref()).map(Output::create).transpose()?;
        let mut output = Output::create(path)?;
        self.write(format, &mut output, companion.as_mut(), run)?;
        [output].into_iter().chain(companion).try_for_each(Output::finish)
    }

    /// Writes the vectors, compressed if the output's name says so, and the keys to `companion`.
    ///
    /// # Errors
    /// If writing fails, or a key could not be read back from this format.
    pub fn write(
        self: &Arc<Self>,
        format: VectorFormat,
        output: &mut Output,
        companion: Option<&mut Output>,
        run: &Run,
    ) -> Result<()> {
        let keys = self.vocab.tokens();
        if format == VectorFormat::Model {
            return Model::Vectors(self.clone()).write(output);
        }
        let is_unsafe =
            |key: &&str| key.is_empty() || key.bytes().any(|byte| byte.is_ascii_whitespace());
        if let Some(key) = keys.iter().find(is_unsafe).filter(|_| format != VectorFormat::Projector)
        {
            let message = format!(
                "the key {} is empty or holds white space, which parts keys from values here; save as .tm",
                excerpt(key)
            );
            return Err(Error::in_file(output.path(), message));
        }
        companion.map(|companion| self.vocab.write(VocabFormat::Tokens, companion)).transpose()?;

        let (compression, step) = (Compression::of(output.path()).0, (1 << 16) / self.size + 1);
        let render = |first: usize| {
            let mut bytes = Vec::new();
            if first == 0 && matches!(format, VectorFormat::Text | VectorFormat::Binary) {
                bytes.extend(format!("{} {}\n", keys.len(), self.size).bytes());
            }
            (first..keys.len().min(first + step))
                .for_each(|row| self.render(row, format, &mut bytes));
            Ok(compression.map(|it| it.compress(&bytes)).unwrap_or(bytes))
        };
        run.map("writing", (0..keys.len()).step_by(step), render, |bytes| output.write(&bytes))
    }

    fn render(&self, row: usize, format: VectorFormat, bytes: &mut Vec<u8>) {
        let gap = if format == VectorFormat::Projector { b'\t' } else { b' ' };
        if format != VectorFormat::Projector {
            bytes.extend(self.vocab.tokens()[row].bytes().chain([gap]));
        }
        if format != VectorFormat::Binary {
            return push_floats(bytes, self.row(row as u32), gap);
        }
        bytes.extend_from_slice(bytemuck::cast_slice(self.row(row as u32)));
        bytes.push(b'\n');
    }
}
