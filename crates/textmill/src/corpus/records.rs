//! The records of a delimited table.
//!
//! The `csv` crate drops empty lines and reads an unclosed quote to the end of the file. Both would
//! shift rows against their labels without a word, so this parser is strict.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memchr2};

use super::Quoting;

/// How a table is written.
#[derive(Clone, Copy)]
pub(super) struct Dialect {
    pub delimiter: u8,
    pub quoting: Quoting,
}

/// Where a field lies, without its enclosing quotes.
pub(super) struct Field {
    range: Range<usize>,
    pub is_quoted: bool,
}

impl Field {
    pub fn text<'a>(&self, record: &'a str) -> Cow<'a, str> {
        let text = &record[self.range.clone()];
        if self.is_quoted && memchr2(b'"', b'\r', text.as_bytes()).is_some() {
            let text = text.replace("\"\"", "\"");
            return if text.contains('\r') { text.replace("\r\n", "\n") } else { text }.into();
        }
        text.into()
    }

    pub fn is_blank(&self, record: &str) -> bool {
        record[self.range.clone()].trim_start().is_empty()
    }
}

/// What lies at the start of some text.
pub(super) enum Parsed {
    /// A record of this many bytes, with its line end.
    Record(usize),
    /// The start of a record.
    Incomplete,
    /// The quote at this offset does not enclose a whole field.
    BadQuote(usize),
}

impl Dialect {
    /// Finds the fields of the first record of `text`. `is_all` says that no text follows.
    pub fn parse(self, text: &str, is_all: bool, fields: &mut Vec<Field>) -> Parsed {
        let bytes = text.as_bytes();
        let skip_spaces = |from: usize| {
            from + bytes[from..]
                .iter()
                .take_while(|&&byte| byte == b' ' && byte != self.delimiter)
                .count()
        };
        fields.clear();
        let mut start = 0;
        loop {
            let quote = skip_spaces(start);
            let end;
            if self.quoting == Quoting::Double && bytes.get(quote) == Some(&b'"') {
                let Some(closing) = closing_quote(bytes, quote) else {
                    return if is_all { Parsed::BadQuote(quote) } else { Parsed::Incomplete };
                };
                fields.push(Field { range: quote + 1..closing, is_quoted: true });
                let after = skip_spaces(closing + 1);
                end = after + usize::from(matches!(bytes[after..], [b'\r'] | [b'\r', b'\n', ..]));
            } else {
                end = memchr2(self.delimiter, b'\n', &bytes[start..])
                    .map_or(bytes.len(), |at| start + at);
                let has_cr = bytes.get(end) == Some(&b'\n') && bytes[start..end].ends_with(b"\r");
                fields.push(Field { range: start..end - usize::from(has_cr), is_quoted: false });
            }
            match bytes.get(end) {
                None if is_all => return Parsed::Record(end),
                None => return Parsed::Incomplete,
                Some(b'\n') => return Parsed::Record(end + 1),
                Some(&byte) if byte == self.delimiter => start = end + 1,
                Some(_) => return Parsed::BadQuote(quote),
            }
        }
    }

    /// Up to `most` whole records from the start of `text`.
    pub fn survey(self, text: &str, is_all: bool, most: usize) -> Survey<'_> {
        let mut survey = Survey { rows: Vec::new(), has_bad_quote: false, has_bare_quote: false };
        let (mut start, mut fields) = (0, Vec::new());
        while start < text.len() && survey.rows.len() < most {
            let record = &text[start..];
            match self.parse(record, is_all, &mut fields) {
                Parsed::Record(len) => start += len,
                Parsed::Incomplete => break,
                Parsed::BadQuote(_) => return Survey { has_bad_quote: true, ..survey },
            }
            let is_bare = |field: &Field| !field.is_quoted && field.text(record).contains('"');
            survey.has_bare_quote |= fields.iter().any(is_bare);
            survey.rows.push(Row {
                cells: fields.iter().map(|field| field.text(record)).collect(),
                end: start,
            });
        }
        survey
    }
}

/// The fields of one line. `None` if a quote encloses no whole field.
pub(crate) fn split_line(line: &str, delimiter: u8, quoting: Quoting) -> Option<Vec<Cow<'_, str>>> {
    Some(Dialect { delimiter, quoting }.survey(line, true, 1).rows.pop()?.cells)
}

fn closing_quote(bytes: &[u8], opening: usize) -> Option<usize> {
    let mut from = opening + 1;
    loop {
        let quote = from + memchr(b'"', &bytes[from..])?;
        if bytes.get(quote + 1) != Some(&b'"') {
            return Some(quote);
        }
        from = quote + 2;
    }
}

/// Some records, read to learn how a table is laid out.
pub(super) struct Survey<'a> {
    pub rows: Vec<Row<'a>>,
    /// The records stop at a quote that encloses no whole field.
    pub has_bad_quote: bool,
    /// A field that is not enclosed holds a quote, which no program that quotes would write.
    pub has_bare_quote: bool,
}

pub(super) struct Row<'a> {
    pub cells: Vec<Cow<'a, str>>,
    /// The offset of the next row.
    pub end: usize,
}

impl Row<'_> {
    pub fn filled_cells(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.trim().is_empty()).count()
    }
}

impl Survey<'_> {
    /// Whether every row that is not blank has `width` fields.
    pub fn fits(&self, width: usize) -> bool {
        !self.has_bad_quote
            && self.rows.iter().all(|row| row.cells.len() == width || row.filled_cells() == 0)
    }
}
