//! Documents in the columns of a CSV or TSV file.

use super::extras::{Columns, Extras};
use super::header::Header;
use super::line_ends::rows_end_in_cr;
use super::records::{Dialect, Field, Parsed};
use super::{Batch, Label, Lines, Quoting, ReadOptions};
use crate::Result;

/// How far to look ahead for the layout of a table.
const SAMPLE_BYTES: usize = 1 << 20;

const QUOTE_REMEDY: &str = "mend the row, or set `quoting` to none if quotes are part of the text";

const LONG_REMEDY: &str = "split it, or close a quote that was left open";

pub(super) struct Table {
    dialect: Dialect,
    /// False for a tab-separated file until its first quote shows what quotes mean in it.
    is_quoting_known: bool,
    width: usize,
    columns: Columns,
    fields: Vec<Field>,
}

impl Table {
    /// Reads up to the first row of data. `None` for a file with no rows.
    pub fn open(
        lines: &mut Lines,
        likely_delimiter: u8,
        options: &ReadOptions,
        extras: &Extras,
        batch: &mut Batch,
    ) -> Result<Option<Self>> {
        let mut delimiters = vec![likely_delimiter];
        delimiters.extend(b"\t;,".iter().filter(|&&other| other != likely_delimiter));
        let delimiters = options.delimiter_byte()?.map_or(delimiters, |stated| vec![stated]);

        // A first line that has all the names, or whose layout was stated, is enough for a pipe.
        let wanted = extras.wanted(options);
        let is_plain = !wanted.is_empty() && wanted.iter().all(|it| it.parse::<usize>().is_err())
            || options.header.is_some() && options.delimiter.is_some();
        let early = (lines.is_live && is_plain).then(|| lines.arrived()).transpose()?;
        let mut early = early.and_then(|(sample, is_all)| {
            Header::find(sample, is_all, &delimiters, options, extras).ok().flatten()
        });
        let mut bytes = SAMPLE_BYTES;
        let found = loop {
            if early.is_some() {
                break Ok(early.take());
            }
            if bytes == SAMPLE_BYTES && rows_end_in_cr(lines.sample(bytes)?.0) {
                lines.end_at_cr();
            }
            let (sample, is_all) = lines.sample(bytes)?;
            match Header::find(sample, is_all, &delimiters, options, extras) {
                Ok(None) if !is_all => {
                    lines.admit(bytes, "row", LONG_REMEDY)?;
                    bytes *= 2;
                }
                found => break found,
            }
        };
        let found = found.map_err(|(offset, message)| lines.fault_ahead(offset, message))?;
        let Some(Header { delimiter, width, columns, data_start, hint }) = found else {
            return Ok(None);
        };

        batch.hints.extend(hint.map(|hint| format!("{}: {hint}", lines.path().display())));
        lines.advance(data_start);
        let stated = options.quoting.or((delimiter != b'\t').then_some(Quoting::Double));
        let dialect = Dialect { delimiter, quoting: stated.unwrap_or(Quoting::None) };
        Ok(Some(Self {
            dialect,
            is_quoting_known: stated.is_some(),
            width,
            columns,
            fields: Vec::new(),
        }))
    }

    /// Adds the next row's document, or counts the row as skipped. False at the end of the file.
    pub fn read(&mut self, lines: &mut Lines, batch: &mut Batch) -> Result<bool> {
        let Some(len) = self.parse(lines)? else { return Ok(false) };
        let record = &lines.ahead().0[..len];
        if !self.is_quoting_known && record.contains('"') {
            self.dialect.quoting = self.learn_quoting(lines)?;
            self.is_quoting_known = true;
            return Ok(true);
        }

        if self.width > 1 && self.fields.iter().all(|field| field.is_blank(record)) {
            batch.skipped_rows += 1;
        } else if self.fields.len() != self.width {
            let message = format!(
                "this row has {} fields, but the table has {}; put quotes around text that holds \
                 {:?} or a line break, or check `delimiter` and `quoting`",
                self.fields.len(),
                self.width,
                char::from(self.dialect.delimiter),
            );
            return Err(lines.fault_ahead(0, message));
        } else {
            let cell = |&column: &usize| self.fields[column].text(record);
            push_joined(batch, self.columns.text.iter().map(cell));
            batch.labels.extend(self.columns.label.iter().map(|it| Label::parse(&cell(it))));
            batch.keep(self.columns.kept.iter().map(|it| cell(it).into()));
        }
        lines.advance(len);
        Ok(true)
    }

    /// Finds the next record's fields and returns its length.
    fn parse(&mut self, lines: &mut Lines) -> Result<Option<usize>> {
        loop {
            let (text, is_all) = lines.ahead();
            match self.dialect.parse(text, is_all, &mut self.fields) {
                Parsed::Record(0) => return Ok(None),
                Parsed::Record(len) => return Ok(Some(len)),
                Parsed::Incomplete if lines.is_live && text.len() < SAMPLE_BYTES => {
                    lines.look_ahead(text.len() + 1)?;
                }
                Parsed::Incomplete => {
                    lines.admit(text.len(), "row", LONG_REMEDY)?;
                    lines.look_ahead(lines.longest.min(2 * text.len()) + 1)?;
                }
                Parsed::BadQuote(offset) => {
                    let message = format!(
                        "a quote opens here but does not close at the end of a field; {QUOTE_REMEDY}"
                    );
                    return Err(lines.fault_ahead(offset, message));
                }
            }
        }
    }

    /// Some programs quote tab-separated fields and others never do. Reads on both ways to see.
    fn learn_quoting(&self, lines: &mut Lines) -> Result<Quoting> {
        let (sample, is_all) = lines.sample(SAMPLE_BYTES)?;
        let survey =
            |quoting| Dialect { quoting, ..self.dialect }.survey(sample, is_all, usize::MAX);
        let (quoted, literal) = (survey(Quoting::Double), survey(Quoting::None));
        if !quoted.fits(self.width) {
            return Ok(Quoting::None);
        }
        if !literal.fits(self.width) {
            return Ok(Quoting::Double);
        }
        if quoted.has_bare_quote {
            return Ok(Quoting::None);
        }
        let differs = quoted.rows.iter().zip(&literal.rows).position(|(a, b)| a.end != b.end);
        let Some(row) = differs else { return Ok(Quoting::Double) };
        let offset = row.checked_sub(1).map_or(0, |above| literal.rows[above].end);
        let message = "a quote here may join several lines into one row, or be part of the text; \
                       set `quoting` to double or none";
        Err(lines.fault_ahead(offset, message))
    }
}

/// Adds one document: the cells that are not empty, parted by spaces.
pub(super) fn push_joined<'a>(
    batch: &mut Batch,
    cells: impl Iterator<Item = std::borrow::Cow<'a, str>>,
) {
    let joined = cells.filter(|cell| !cell.is_empty()).reduce(|text, cell| text + " " + cell);
    batch.push(&joined.unwrap_or_default());
}
