//! Finds a table's delimiter, its header and the columns that were asked for.

use super::extras::{Columns, Extras};
use super::records::{Dialect, Row};
use super::{Quoting, ReadOptions};
use crate::error::excerpt;

/// The rows that are looked at. A title must end within them.
const SURVEYED_ROWS: usize = 100;

/// How a table starts.
pub(super) struct Header {
    pub delimiter: u8,
    pub width: usize,
    pub columns: Columns,
    /// The offset of the first row of data.
    pub data_start: usize,
    pub hint: Option<String>,
}

/// A table's first rows, read with one delimiter.
struct Reading<'a> {
    delimiter: u8,
    rows: Vec<Row<'a>>,
    /// The index of the header or first row of data, after any title.
    first: usize,
}

impl<'a> Reading<'a> {
    /// `None` if there is no row.
    fn new(
        sample: &'a str,
        is_all: bool,
        delimiter: u8,
        options: &ReadOptions,
        wanted: &[String],
    ) -> Option<Self> {
        let survey = |quoting| Dialect { delimiter, quoting }.survey(sample, is_all, SURVEYED_ROWS);
        let mut found = survey(options.quoting.unwrap_or(Quoting::Double));
        if found.has_bad_quote && (delimiter == b'\t' || found.rows.is_empty()) {
            found = survey(Quoting::None);
        }
        let rows = found.rows;
        let filled = || (0..rows.len()).filter(|&at| rows[at].filled_cells() > 0);
        let top = filled().next().or((!rows.is_empty()).then_some(0))?;
        let first = if options.header == Some(false) {
            top
        } else if wanted.iter().any(|column| column.parse::<usize>().is_err()) {
            let names_all = |&at: &usize| {
                wanted.iter().all(|name| find_column(&rows[at].cells, name).is_some())
            };
            filled().find(names_all).unwrap_or_else(|| after_title(&rows, top))
        } else {
            after_title(&rows, top)
        };
        Some(Self { delimiter, rows, first })
    }

    fn head(&self) -> &Row<'a> {
        &self.rows[self.first]
    }

    fn body(&self) -> impl Iterator<Item = &Row<'a>> {
        self.rows[self.first + 1..].iter().filter(|row| row.filled_cells() > 0)
    }

    /// Of several readings, the one with the greatest merit is right.
    fn merit(&self, wanted: &[String]) -> impl Ord + use<> {
        let cells = &self.head().cells;
        let is_regular = self.body().all(|row| row.cells.len() == cells.len());
        let has_columns = wanted.iter().all(|name| find_column(cells, name).is_some());
        (has_columns, cells.len() > 1 && is_regular, cells.len() > 1)
    }
}

/// Skips rows with text in their first cell alone, if a table of several columns follows.
fn after_title(rows: &[Row], top: usize) -> usize {
    let is_title = |row: &Row| row.cells[1..].iter().all(|cell| cell.trim().is_empty());
    let Some(first) = rows.iter().position(|row| !is_title(row)) else { return top };
    let mut table = rows[first..].iter().filter(|row| row.filled_cells() > 0);
    let is_table =
        table.clone().count() > 1 && table.all(|row| row.cells.len() == rows[first].cells.len());
    if is_table { first } else { top }
}

impl Header {
    /// `None` for a file with no rows. Tries `delimiters`, of which the first is the likeliest.
    /// The error holds an offset and a message.
    pub fn find(
        sample: &str,
        is_all: bool,
        delimiters: &[u8],
        options: &ReadOptions,
        extras: &Extras,
    ) -> Result<Option<Self>, (usize, String)> {
        let wanted = extras.wanted(options);
        let readings = delimiters
            .iter()
            .rev()
            .filter_map(|&it| Reading::new(sample, is_all, it, options, &wanted));
        let Some(reading) = readings.max_by_key(|reading| reading.merit(&wanted)) else {
            return Ok(None);
        };
        let head = reading.head();
        let head_start = reading.first.checked_sub(1).map_or(0, |above| reading.rows[above].end);
        let fault = |message: String| (head_start, message);

        let columns =
            extras.choose(&head.cells, options, options.header != Some(false)).map_err(fault)?;
        let is_named = wanted.iter().any(|name| find_name(&head.cells, name).is_some());
        let mut hint = None;
        let (is_text, has_label) =
            (reads_like_text(head, &columns.text), repeats_a_label(&reading, &columns.text));
        let has_number = head.cells.iter().any(|it| it.trim().parse().is_ok_and(f64::is_finite));
        let has_header = match options.header {
            Some(stated) => stated,
            None if is_named || !(is_text || has_label || has_number) => true,
            None if is_text && has_label => false,
            None => {
                return Err(fault(format!(
                    "this row ({}) could be data or the names of the columns; say which with \
                     `no_header` or `header`",
                    list(&head.cells)
                )));
            }
        };
        if reading.rows[..reading.first].iter().any(|row| row.filled_cells() > 0) {
            hint = Some(format!(
                "the text above {} was taken for a title and left out",
                list(&head.cells)
            ));
        } else if options.header.is_none() && !has_header {
            hint =
                Some("the first row was read as data; `header` or `no_header` settles it".into());
        }
        // Without a header, blank lines at the top are rows like any other.
        let data_start = if has_header {
            head.end
        } else if options.header.is_some() {
            0
        } else {
            head_start
        };
        Ok(Some(Self {
            delimiter: reading.delimiter,
            width: head.cells.len(),
            columns,
            data_start,
            hint,
        }))
    }
}

fn reads_like_text(head: &Row, columns: &[usize]) -> bool {
    let is_sentence = |cell: &str| cell.split_whitespace().count() > 2 || cell.chars().count() > 40;
    columns.iter().any(|&column| is_sentence(&head.cells[column]))
}

/// Whether another cell of the first row comes again further down, as labels do and names do not.
fn repeats_a_label(reading: &Reading, columns: &[usize]) -> bool {
    let head = &reading.head().cells;
    let mut others =
        (0..head.len()).filter(|at| !columns.contains(at) && !head[*at].trim().is_empty());
    others.any(|at| {
        reading.body().any(|row| row.cells != *head && row.cells.get(at) == Some(&head[at]))
    })
}

/// The positions among `names` of the columns that `option` wants, or a message that lists what
/// there is.
pub(super) fn choose_columns(
    names: &[impl AsRef<str>],
    option: &str,
    wanted: &[String],
    are_names: bool,
) -> Result<Vec<usize>, String> {
    let width = names.len();
    let listing = match are_names {
        true => format!("the columns are {}", list(names)),
        false => format!("the columns are 1 to {width}, and start {}", list(names)),
    };
    if wanted.is_empty() && width > 1 {
        let content = if option == "label" { "labels" } else { "text" };
        return Err(format!("{listing}; say which holds the {content} with `{option}`"));
    }
    if wanted.is_empty() {
        return Ok(vec![0]);
    }
    let choose = |name: &String| {
        let found = if are_names { find_column(names, name) } else { find_number(width, name) };
        let found =
            found.ok_or_else(|| format!("there is no `{option}` {}; {listing}", excerpt(name)))?;
        let twins = names.iter().filter(|other| other.as_ref() == names[found].as_ref()).count();
        if twins > 1 && name.parse::<usize>().is_err() {
            return Err(format!(
                "{twins} columns are called {}; give `{option}` a number",
                excerpt(name)
            ));
        }
        Ok(found)
    };
    wanted.iter().map(choose).collect()
}

/// A number that is in range means that position, even if another column has it as its name.
fn find_column(names: &[impl AsRef<str>], wanted: &str) -> Option<usize> {
    find_number(names.len(), wanted).or_else(|| find_name(names, wanted))
}

fn find_number(width: usize, wanted: &str) -> Option<usize> {
    wanted.parse::<usize>().ok()?.checked_sub(1).filter(|&at| at < width)
}

fn find_name(names: &[impl AsRef<str>], wanted: &str) -> Option<usize> {
    if find_number(names.len(), wanted).is_some() {
        return None;
    }
    let loose = |name: &str| name.trim().to_lowercase();
    let exact = names.iter().position(|name| name.as_ref() == wanted);
    exact.or_else(|| names.iter().position(|name| loose(name.as_ref()) == loose(wanted)))
}

fn list(cells: &[impl AsRef<str>]) -> String {
    let mut shown: Vec<_> = cells.iter().take(50).map(|cell| excerpt(cell.as_ref())).collect();
    if cells.len() > shown.len() {
        shown.push("...".into());
    }
    shown.join(", ")
}
