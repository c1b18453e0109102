//! Tokens as files.

use std::borrow::Cow;
use std::path::Path;

use super::{TokenScanner, Tokenizer, texts};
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
                ],
            )
        } else {
            format_of(path, &[("txt", Self::Text), ("jsonl", Self::JsonLines)])
        }
    }
}

impl Tokenizer {
    /// Streams the tokens of `documents` to `output`. Offsets count code points.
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
        let render = |scanner: &mut TokenScanner, batch: Batch| match format {
            TokenFormat::Text | TokenFormat::JsonLines => self.render(scanner, &batch, format, run),
            _ => self.render_offsets(&batch, format, run),
        };
        let batches = documents.into().read(run);
        run.map_with(batches, |_| TokenScanner::default(), render, |text| output.write(&text))
            .map(drop)
    }

    fn render(
        &self,
        scanner: &mut TokenScanner,
        batch: &Batch,
        format: TokenFormat,
        run: &Run,
    ) -> Result<Vec<u8>> {
        let is_json = format == TokenFormat::JsonLines;
        let (tokens, rows) =
            scanner.scan(self, batch, run, if is_json { as_json } else { as_one_word })?;
        let mut text = Vec::with_capacity(batch.strings.text().len() + 64);
        for row in rows.iter() {
            text.extend(is_json.then_some(b'['));
            for &id in row {
                tokens.copy_to(id, &mut text);
                text.push(if is_json { b',' } else { b' ' });
            }
            text.truncate(text.len() - usize::from(!row.is_empty()));
            text.extend(is_json.then_some(b']'));
            text.push(b'\n');
        }
        run.note(|summary| summary.count_rows(rows.iter().map(<[u32]>::len)));
        Ok(text)
    }

    fn render_offsets(&self, batch: &Batch, format: TokenFormat, run: &Run) -> Result<Vec<u8>> {
        let (mut text, mut lengths) = (Vec::new(), Vec::new());
        for (number, document) in (batch.first_document..).zip(texts(batch)?) {
            let tokens = self.tokenize_with_offsets(document);
            lengths.push(tokens.len());
            if format == TokenFormat::OffsetJsonLines {
                let triples: Vec<_> =
                    tokens.iter().map(|it| (&it.text, it.chars.start, it.chars.end)).collect();
                push_json(&mut text, &triples);
                text.push(b'\n');
                continue;
            }
            for token in tokens {
                for field in [number, token.chars.start as u64, token.chars.end as u64] {
                    push_integer(&mut text, field);
                    text.push(b'\t');
                }
                push_field(&mut text, &token.text);
                text.push(b'\n');
            }
        }
        run.note(|summary| summary.count_rows(lengths.into_iter()));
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
