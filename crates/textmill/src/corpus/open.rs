//! Finds a file's format, and hands it to the parser for that.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::path::Path;
use std::sync::Arc;

use super::extras::Extras;
use super::json_lines::JsonLines;
use super::parquet::Parquet;
use super::plain::Plain;
use super::reader::Input;
use super::table::Table;
use super::{Batch, InputFormat, Lines, ReadOptions, strays};
use crate::files::compression::{Compression, decompressed, read_error};
use crate::files::{extension, parquet};
use crate::{Error, Result};

pub(super) enum OpenFile {
    Text {
        /// Shared with `lines`, to tell how far it has read.
        file: Option<Arc<File>>,
        lines: Box<Lines>,
        parser: Parser,
    },
    Parquet(Box<Parquet>),
}

pub(super) enum Parser {
    Plain(Plain),
    Table(Table),
    JsonLines(JsonLines),
    Empty,
}

impl OpenFile {
    /// `None` for a binary file in a folder. Documents may have up to `longest` bytes.
    pub fn open(
        input: &Input,
        options: &ReadOptions,
        extras: &Extras,
        longest: usize,
        batch: &mut Batch,
    ) -> Result<Option<Self>> {
        let is_stdin = input.path == Path::new("-");
        let path = if is_stdin { Path::new("standard input") } else { &input.path };
        let file = (!is_stdin).then(|| File::open(path).map(Arc::new)).transpose();
        let file = file.map_err(Error::io(path))?;
        let source = file.clone().map_or_else(|| decompressed(io::stdin()), decompressed);
        let (mut source, mut start) = (source.map_err(Error::io(path))?, Vec::new());
        if !input.is_pipe {
            let mut ahead = source.by_ref().take(strays::START_BYTES);
            ahead.read_to_end(&mut start).map_err(read_error(path))?;
        }

        let named = options.format.or_else(|| named_format(path));
        if named == Some(InputFormat::Parquet) || start.starts_with(parquet::START) {
            if input.is_pipe {
                return Err(Error::in_file(path, "Parquet is read from its end; name a file"));
            }
            refuse_text_options(path, options)?;
            return Ok(Some(Self::Parquet(Parquet::open(path, options, extras)?.into())));
        }
        if input.is_in_folder && strays::is_binary(&start) {
            return Ok(None);
        }
        let source = Box::new(Cursor::new(start).chain(source));
        let mut lines = Box::new(Lines::new(path, source, options.resolved_encoding()?));
        (lines.is_live, lines.longest) = (extras.is_live && input.is_pipe, longest);

        let format = match named {
            Some(format) => format,
            None if !options.asks_for_table() && !extras.asks_for_table() => InputFormat::Text,
            None if starts_with_brace(&mut lines)? => InputFormat::Jsonl,
            None => InputFormat::Tsv,
        };
        if format != InputFormat::Text && options.format.is_none() {
            refuse_text_options(path, options)?;
        }
        let parser = match format {
            InputFormat::Text if extras.asks_for_table() => {
                let message = "plain text has no columns; leave out `label` and `keep`";
                return Err(Error::in_file(path, message));
            }
            InputFormat::Text => {
                // Scripts and tags span lines.
                let is_page = matches!(&*extension(&Compression::of(path).1), "html" | "htm");
                let is_whole = input.is_in_folder || is_page;
                Parser::Plain(Plain::new(options, is_whole, input.folder.clone()))
            }
            InputFormat::Jsonl => Parser::JsonLines(JsonLines::open(&mut lines, options, extras)?),
            _ => {
                let delimiter = if format == InputFormat::Csv { b',' } else { b'\t' };
                let table = Table::open(&mut lines, delimiter, options, extras, batch)?;
                table.map_or(Parser::Empty, Parser::Table)
            }
        };
        Ok(Some(Self::Text { file, lines, parser }))
    }

    /// Whether `batch` should be handed on before anything more is read into it.
    pub fn ends(&self, batch: &mut Batch) -> bool {
        match self {
            Self::Text { lines, .. } => {
                !batch.turn_to(false) || lines.is_live && !batch.is_empty() && lines.would_wait()
            }
            Self::Parquet(parquet) => !batch.turn_to(parquet.holds_tokens),
        }
    }

    /// Adds what comes next to `batch`. False at the end of the file.
    pub fn read(&mut self, extras: &Extras, longest: usize, batch: &mut Batch) -> Result<bool> {
        let (lines, parser) = match self {
            Self::Text { lines, parser, .. } => (lines, parser),
            Self::Parquet(parquet) => return parquet.read(longest, batch),
        };
        lines.longest = longest;
        let has_more = match parser {
            Parser::Plain(plain) => plain.read(lines, extras, batch)?,
            Parser::Table(table) => table.read(lines, batch)?,
            Parser::JsonLines(json) => json.read(lines, batch)?,
            Parser::Empty => false,
        };
        lines.release();
        Ok(has_more)
    }

    /// How many of the file's `bytes` have been read.
    pub fn position(&self, bytes: u64) -> u64 {
        match self {
            Self::Text { file, .. } => {
                file.as_deref().and_then(|mut file| file.stream_position().ok()).unwrap_or(0)
            }
            Self::Parquet(parquet) => (parquet.fraction() * bytes as f64) as u64,
        }
    }
}

fn named_format(path: &Path) -> Option<InputFormat> {
    match extension(&Compression::of(path).1).as_str() {
        "csv" => Some(InputFormat::Csv),
        "tsv" | "tab" => Some(InputFormat::Tsv),
        "jsonl" | "ndjson" | "json" => Some(InputFormat::Jsonl),
        "parquet" | "pq" => Some(InputFormat::Parquet),
        _ => None,
    }
}

fn starts_with_brace(lines: &mut Lines) -> Result<bool> {
    let is_enough = lines.is_live && !lines.arrived()?.0.trim_start().is_empty();
    Ok(if is_enough { lines.ahead().0 } else { lines.sample(64)?.0 }.trim_start().starts_with('{'))
}

fn refuse_text_options(path: &Path, options: &ReadOptions) -> Result<()> {
    let message = "each row of a table is a document; leave out `documents` and `separator`, or \
                   set `format` to text";
    if options.asks_for_text() { Err(Error::in_file(path, message)) } else { Ok(()) }
}
