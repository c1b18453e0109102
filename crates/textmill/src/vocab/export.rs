//! Vocabularies as text and JSON, out and in.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use super::{Vocab, Vocabulary};
use crate::corpus::{Lines, split_line};
use crate::error::{excerpt, require};
use crate::files::text::{parse_field, push_field, push_integer, push_json};
use crate::files::{extension, format_of};
use crate::options::choice;
use crate::{Error, Output, Quoting, Result};

choice! {
    /// Which way an exported vocabulary maps.
    pub enum Direction {
        /// Lines of token and id, or a JSON object.
        TokenToId,
        /// Lines of id and token, or a JSON array.
        IdToToken,
    }
}

/// How a vocabulary is written, always in id order. In text, fields are parted by tabs, and a
/// token's backslashes, tabs and line ends are escaped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VocabFormat {
    /// A token a line.
    Tokens,
    /// Token and count.
    Counts,
    /// Token, count and document count.
    DocumentCounts,
    /// Token and id, one way or the other.
    Text(Direction),
    /// Token and id as JSON.
    Json(Direction),
}

impl VocabFormat {
    /// JSON for a `.json` path, and else text: a map if there is a `direction`, or else `plain`.
    ///
    /// # Errors
    /// If the extension is another, or if document counts are asked of a map.
    pub fn for_path(path: &Path, direction: Option<Direction>, plain: Self) -> Result<Self> {
        let is_json = format_of(path, &[("tsv", false), ("txt", false), ("json", true)])?;
        let format = match direction {
            Some(direction) if is_json => Self::Json(direction),
            None if is_json && plain == Self::Tokens => Self::Json(Direction::IdToToken),
            None if is_json => Self::Json(Direction::TokenToId),
            Some(direction) => Self::Text(direction),
            None => plain,
        };
        require!(
            plain != Self::DocumentCounts || format == plain,
            "`document_counts` is for text without `direction`"
        );
        Ok(format)
    }
}

impl Vocab {
    /// Writes the vocabulary.
    ///
    /// # Errors
    /// If writing fails.
    pub fn write(&self, format: VocabFormat, output: &mut Output) -> Result<()> {
        let [open, between, close]: [&[u8]; 3] = match format {
            VocabFormat::Json(Direction::TokenToId) => [b"{\n", b",\n", b"\n}\n"],
            VocabFormat::Json(Direction::IdToToken) => [b"[\n", b",\n", b"\n]\n"],
            _ => [b"", b"\n", b"\n"],
        };
        let mut line = open.to_vec();
        for (id, token) in self.tokens.iter().enumerate() {
            if format == VocabFormat::Text(Direction::IdToToken) {
                push_integer(&mut line, id);
                line.push(b'\t');
            }
            match format {
                VocabFormat::Json(_) => push_json(&mut line, token),
                _ => push_field(&mut line, token),
            }
            let (gap, numbers): (&[u8], &[u64]) = match format {
                VocabFormat::Counts => (b"\t", &[self.counts[id]]),
                VocabFormat::DocumentCounts => {
                    (b"\t", &[self.counts[id], self.document_counts[id]])
                }
                VocabFormat::Text(Direction::TokenToId) => (b"\t", &[id as u64]),
                VocabFormat::Json(Direction::TokenToId) => (b": ", &[id as u64]),
                _ => (b"", &[]),
            };
            for &number in numbers {
                line.extend_from_slice(gap);
                push_integer(&mut line, number);
            }
            line.extend_from_slice(if id + 1 < self.len() { between } else { close });
            output.write(&line)?;
            line.clear();
        }
        match format {
            VocabFormat::Json(_) if self.is_empty() => output.write(&[open, close].concat()),
            _ => Ok(()),
        }
    }
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "expected a list of tokens, or a map from token to id or from id to token"
)]
enum Json {
    Plain(Vocabulary),
    IdToToken(BTreeMap<String, String>),
}

impl Vocabulary {
    /// Reads any of the [`VocabFormat`]s. Text is taken in the order of its lines, and may have
    /// been saved again by a spreadsheet.
    ///
    /// # Errors
    /// If the file cannot be read, or a `.json` file holds no vocabulary.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let mut lines = Lines::open(path)?;
        lines.look_ahead(usize::MAX)?;
        let text = lines.ahead().0;
        if extension(path) == "json" {
            return match serde_json::from_str(text).map_err(|cause| Error::in_file(path, cause))? {
                Json::Plain(vocabulary) => Ok(vocabulary),
                Json::IdToToken(tokens) => {
                    let ids: Result<_, _> = tokens
                        .into_iter()
                        .map(|(id, token)| id.parse().map(|id| (token, id)))
                        .collect();
                    ids.map(Self::Ids).map_err(|cause| {
                        Error::in_file(path, format!("a key is not an id: {cause}"))
                    })
                }
            };
        }
        let lines = Vec::from_iter((1..).zip(text.lines()).filter(|(_, line)| !line.is_empty()));
        let rows = match Table::find(&lines) {
            Some(table) => table.rows(path)?,
            None => {
                let split =
                    |line| <[_; 2]>::from(str::split_once(line, '\t').unwrap_or((line, "")));
                lines.iter().map(|(_, line)| split(line).map(Cow::from)).collect()
            }
        };
        let starts_with_ids = (0..).zip(&rows).all(|(id, row)| row[0].trim().parse() == Ok(id))
            && rows.iter().any(|row| row[1].contains(|c: char| !c.is_ascii_digit()));
        Ok(Self::List(
            rows.iter().map(|row| parse_field(&row[usize::from(starts_with_ids)])).collect(),
        ))
    }
}

/// Tokens beside their counts or ids: each line's number, its text and its cells.
struct Table<'a>(Vec<(u64, &'a str, Vec<Cow<'a, str>>)>);

impl<'a> Table<'a> {
    /// `None` for a plain list.
    fn find(lines: &[(u64, &'a str)]) -> Option<Self> {
        use Quoting::{Double, None};
        let dialects = [(b'\t', None), (b'\t', Double), (b';', Double), (b',', Double)];
        dialects.into_iter().find_map(|(delimiter, quoting)| {
            let cells = |line| split_line(line, delimiter, quoting).unwrap_or_default();
            let mut sample = Vec::from_iter(lines.iter().take(1000).map(|(_, line)| cells(line)));
            sample.retain(|cells| !is_blank(cells));
            // In a list of numbers, a comma parts no cells.
            let is_table = 2 * sample.iter().filter(|cells| is_entry(cells)).count()
                >= sample.len()
                && (sample.iter().filter(|cells| is_entry(cells)))
                    .any(|cells| delimiter == b'\t' || !cells[..2].iter().all(|it| is_number(it)));
            is_table
                .then(|| Self(lines.iter().map(|&(at, line)| (at, line, cells(line))).collect()))
        })
    }

    /// The first two cells of each entry. A header, and a title above it, are left out.
    fn rows(self, path: &Path) -> Result<Vec<[Cow<'a, str>; 2]>> {
        let mut rows = self.0;
        rows.retain(|(.., cells)| !is_blank(cells));
        let first = rows.iter().position(|(.., cells)| is_entry(cells)).unwrap_or(0);
        let has_header = rows[..first].last().is_some_and(|(.., cells)| is_header(cells));
        let entry = |(number, line, cells): (u64, &str, Vec<Cow<'a, str>>)| {
            if !is_entry(&cells) {
                let message = format!(
                    "{} lacks the number that the other lines have; add one, or remove the line",
                    excerpt(line)
                );
                return Err(Error::at_line(path, number, message));
            }
            let mut cells = cells.into_iter();
            Ok([(); 2].map(|()| cells.next().unwrap_or_default()))
        };
        rows.into_iter().skip(if has_header { first } else { 0 }).map(entry).collect()
    }
}

fn is_blank(cells: &[Cow<str>]) -> bool {
    !cells.is_empty() && cells.iter().all(|cell| cell.trim().is_empty())
}

/// An entry whose number is damaged must not pass for a header, since every id would shift.
fn is_header(cells: &[Cow<str>]) -> bool {
    const NAMES: [&str; 8] = ["count", "freq", "id", "index", "rank", "term", "token", "word"];
    cells.get(1).is_some_and(|cell| NAMES.iter().any(|name| cell.to_lowercase().contains(name)))
}

fn is_entry(cells: &[Cow<str>]) -> bool {
    matches!(cells, [first, second, ..] if is_number(second) || first.trim().parse::<u64>().is_ok())
}

fn is_number(cell: &str) -> bool {
    cell.trim().parse().is_ok_and(f64::is_finite)
}
