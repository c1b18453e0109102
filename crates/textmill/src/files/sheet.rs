//! Results as a table: tab-separated, CSV or JSON Lines.

use std::io::Write;

use serde_json::Value;

use super::format_of;
use super::text::{push_field, push_integer, push_json};
use crate::{Label, Output, Result};

#[derive(Clone, Copy, PartialEq)]
enum Format {
    /// Tab-separated, with no header.
    Bare,
    Tsv,
    Csv,
    JsonLines,
}

pub(crate) enum Cell<'a> {
    Text(&'a str),
    Count(u64),
    /// Written with six decimals.
    Score(f64),
    Label(&'a Label),
    Value(&'a Value),
}

/// A table on its way out, in the format that the output's name says.
pub(crate) struct Sheet<'a> {
    output: &'a mut Output,
    format: Format,
    names: Vec<String>,
    line: Vec<u8>,
}

impl<'a> Sheet<'a> {
    pub fn start(output: &'a mut Output, names: Vec<String>) -> Result<Self> {
        use Format::{Bare, Csv, JsonLines, Tsv};
        let known = [("txt", Bare), ("tsv", Tsv), ("csv", Csv), ("jsonl", JsonLines)];
        let format = format_of(output.path(), &known)?;
        let mut sheet = Self { output, format, names: names.clone(), line: Vec::new() };
        if matches!(format, Tsv | Csv) {
            sheet.write(names.iter().map(|name| Cell::Text(name)))?;
        }
        Ok(sheet)
    }

    /// Writes a row, which has a cell for each name.
    pub fn write<'c>(&mut self, cells: impl IntoIterator<Item = Cell<'c>>) -> Result<()> {
        let Self { output, format, names, line } = self;
        let is_json = *format == Format::JsonLines;
        line.clear();
        line.extend(is_json.then_some(b'{'));
        for (cell, name) in cells.into_iter().zip(&*names) {
            if is_json {
                push_json(line, name);
                line.push(b':');
            }
            format.push(line, cell);
            line.push(if is_json || *format == Format::Csv { b',' } else { b'\t' });
        }
        line.pop();
        line.extend(is_json.then_some(b'}'));
        line.push(b'\n');
        output.write(line)
    }

    /// Sends on what has been written, for a reader that is waiting.
    pub fn flush(&mut self) -> Result<()> {
        self.output.with_writer(|writer| writer.flush())
    }
}

impl Format {
    fn push(self, line: &mut Vec<u8>, cell: Cell) {
        match (self, cell) {
            (_, Cell::Count(count)) => push_integer(line, count),
            (_, Cell::Score(score)) => write!(line, "{score:.6}").expect("this writes to memory"),
            (Self::JsonLines, Cell::Text(text)) => push_json(line, text),
            (Self::JsonLines, Cell::Label(label)) => push_json(line, label),
            (Self::JsonLines, Cell::Value(value)) => push_json(line, value),
            (Self::Csv, Cell::Text(text)) => push_csv(line, text),
            (_, Cell::Text(text)) => push_field(line, text),
            (_, Cell::Value(Value::Null)) => {}
            (_, Cell::Label(Label::Text(text)) | Cell::Value(Value::String(text))) => {
                self.push(line, Cell::Text(text));
            }
            (_, Cell::Label(label)) => self.push(line, Cell::Text(&label.to_string())),
            (_, Cell::Value(value)) => self.push(line, Cell::Text(&value.to_string())),
        }
    }
}

/// Text that a spreadsheet would run as a formula gets an apostrophe before it.
fn push_csv(line: &mut Vec<u8>, text: &str) {
    let is_formula = (text.trim_start().starts_with(['=', '+', '-', '@'])
        || text.starts_with(['\t', '\r']))
        && !text.parse().is_ok_and(f64::is_finite);
    // Some spreadsheets part cells at semicolons or tabs.
    let quote = text.contains([',', '"', '\n', '\r', ';', '\t']).then_some(b'"');
    line.extend(quote.into_iter().chain(is_formula.then_some(b'\'')));
    line.extend(text.replace('"', "\"\"").bytes().chain(quote));
}
