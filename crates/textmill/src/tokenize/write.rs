//! Tokens as files.

use std::borrow::Cow;
use std::path::Path;

use serde_json::json;

use super::{Token, TokenScanner, Tokenizer, texts};
use crate::files::format_of;
use crate::files::text::{push_field, push_integer, push_json};
use crate::{Batch, Documents, Output, Result, Run};

/// How tokens are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenFormat {
    /// A document a line, parted by spaces. A space in a token is `▁`; tabs and line ends are escaped.
    Text,
    /// A JSON array of tokens a line.
    JsonLines,
    /// A token a line: its document's number from 0, its start, its end and the token.
    OffsetTable,
    /// A JSON array of `[token, start, end]` a line.
    OffsetJsonLines,
    /// [`TokenFormat::OffsetTable`], and then a Japanese token's features, parted by commas.
    FeatureTable,
    /// A JSON array of `[token, start, end, features]` a line.
    FeatureJsonLines,
    /// A table with lists in `tokens`.
    Parquet,
    /// [`TokenFormat::Parquet`], and lists in `starts` and `ends`.
    OffsetParquet,
    /// [`TokenFormat::OffsetParquet`], and lists of lists in `features`.
    FeatureParquet,
}

impl TokenFormat {
    /// The format that `path`'s extension names.
    ///
    /// # Errors
    /// If it names none of them.
    pub fn for_path(path: &Path, offsets: bool) -> Result<Self> {
        if offsets {
            format_of(
                path,
                &[
                    ("tsv", Self::OffsetTable),
                    ("txt", Self::OffsetTable),
                    ("jsonl", Self::OffsetJsonLines),
                    ("parquet", Self::OffsetParquet),
                ],
            )
        } else {
            format_of(
                path,
                &[("txt", Self::Text), ("jsonl", Self::JsonLines), ("parquet", Self::Parquet)],
            )
        }
    }

    /// The same kind of file with offsets and features.
    pub fn with_features(self) -> Self {
        match self {
            Self::Parquet | Self::OffsetParquet | Self::FeatureParquet => Self::FeatureParquet,
            _ if self.is_json() => Self::FeatureJsonLines,
            _ => Self::FeatureTable,
        }
    }

    fn is_json(self) -> bool {
        matches!(self, Self::JsonLines | Self::OffsetJsonLines | Self::FeatureJsonLines)
    }
}

impl Tokenizer {
    /// Streams the tokens of `documents` to `output`. Offsets count code points.
    ///
    /// With `sentences`, a line of text starts with its document's number and a tab, and a line of
    /// JSON is an object with `document` and `tokens`, which are also Parquet's columns. Offsets are
    /// given by document.
    ///
    /// # Errors
    /// If reading or writing fails.
    pub fn write<'a>(
        &self,
        documents: impl Into<Documents<'a>>,
        format: TokenFormat,
        output: &mut Output,
        run: &Run,
    ) -> Result<()> {
        let (documents, has_features) = (documents.into(), format == format.with_features());
        if format == TokenFormat::Parquet {
            return self.write_parquet(documents, output, run);
        }
        if format.with_features() == TokenFormat::FeatureParquet {
            return self.write_located_parquet(documents, has_features, output, run);
        }
        let sink = |text: Vec<u8>| output.write(&text);
        if let TokenFormat::Text | TokenFormat::JsonLines = format {
            let render = |scanner: &mut _, rows| self.render(scanner, rows, format, run);
            run.map_with(self.read_rows(documents, run), |_| TokenScanner::default(), render, sink)
                .map(drop)
        } else {
            let render = |(): &mut _, batch| self.render_offsets(&batch, format, run);
            run.map_with(self.read_whole(documents, run), |_| (), render, sink).map(drop)
        }
    }

    fn render(
        &self,
        scanner: &mut TokenScanner,
        (batch, documents): (Batch, Vec<u32>),
        format: TokenFormat,
        run: &Run,
    ) -> Result<Vec<u8>> {
        let is_json = format.is_json();
        let (tokens, rows) =
            scanner.scan(self, &batch, run, if is_json { as_json } else { as_one_word })?;
        let mut text = Vec::with_capacity(batch.strings.text().len() + 64);
        for (number, row) in rows.iter().enumerate() {
            let document = documents.get(number);
            if let Some(&document) = document {
                text.extend(if is_json { "{\"document\":" } else { "" }.bytes());
                push_integer(&mut text, document);
                text.extend(if is_json { ",\"tokens\":" } else { "\t" }.bytes());
            }
            text.extend(is_json.then_some(b'['));
            for &id in row {
                tokens.copy_to(id, &mut text);
                text.push(if is_json { b',' } else { b' ' });
            }
            text.truncate(text.len() - usize::from(!row.is_empty()));
            text.extend(is_json.then_some(b']'));
            text.extend((is_json && document.is_some()).then_some(b'}'));
            text.push(b'\n');
        }
        run.note(|summary| summary.count_rows(rows.iter().map(<[u32]>::len)));
        Ok(text)
    }

    /// Gives `visit` each document's number and its tokens with their offsets.
    pub(super) fn locate_batch(
        &self,
        batch: &Batch,
        has_features: bool,
        run: &Run,
        mut visit: impl FnMut(u64, Vec<Token>),
    ) -> Result<()> {
        let tokenize =
            if has_features { Self::tokenize_with_features } else { Self::tokenize_with_offsets };
        let mut lengths = Vec::new();
        for (number, document) in (batch.first_document..).zip(texts(batch)?) {
            let tokens = tokenize(self, document)?;
            lengths.push(tokens.len());
            visit(number, tokens);
        }
        run.note(|summary| summary.count_rows(lengths.into_iter()));
        Ok(())
    }

    fn render_offsets(&self, batch: &Batch, format: TokenFormat, run: &Run) -> Result<Vec<u8>> {
        let (mut text, has_features) = (Vec::new(), format == format.with_features());
        self.locate_batch(batch, has_features, run, |number, tokens| {
            if format.is_json() {
                let item = |Token { text, chars, features, .. }: &Token| match has_features {
                    true => json!([text, chars.start, chars.end, features]),
                    false => json!([text, chars.start, chars.end]),
                };
                push_json(&mut text, &Vec::from_iter(tokens.iter().map(item)));
                text.push(b'\n');
                return;
            }
            for token in tokens {
                for field in [number, token.chars.start as u64, token.chars.end as u64] {
                    push_integer(&mut text, field);
                    text.push(b'\t');
                }
                push_field(&mut text, &token.text);
                if has_features {
                    text.push(b'\t');
                    push_field(&mut text, &token.features.join(","));
                }
                text.push(b'\n');
            }
        })?;
        Ok(text)
    }
}

fn as_json(token: &str) -> Cow<'_, str> {
    serde_json::Value::from(token).to_string().into()
}

fn as_one_word(token: &str) -> Cow<'_, str> {
    if !token.contains([' ', '\t', '\n', '\r']) {
        return token.into();
    }
    token.replace(' ', "▁").replace('\t', "\\t").replace('\n', "\\n").replace('\r', "\\r").into()
}
