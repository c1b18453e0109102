//! Vocabularies as text and JSON, out and in.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use super::{Vocab, Vocabulary};
use crate::corpus::Lines;
use crate::error::require;
use crate::files::text::{parse_field, push_field, push_integer, push_json};
use crate::files::{extension, format_of};
use crate::options::choice;
use crate::{Error, Output, Result};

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
        Ok(())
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
    /// Reads any of the [`VocabFormat`]s. Text is taken in the order of its lines.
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
        let rows: Vec<_> = text
            .lines()
            .filter(|line| !line.is_empty())
            .map(|line| line.split_once('\t').unwrap_or((line, "")))
            .collect();
        let starts_with_ids = (0..).zip(&rows).all(|(id, row)| row.0.parse() == Ok(id))
            && rows.iter().any(|row| row.1.contains(|c: char| !c.is_ascii_digit() && c != '\t'));
        Ok(Self::List(
            rows.iter()
                .map(|row| parse_field(if starts_with_ids { row.1 } else { row.0 }))
                .collect(),
        ))
    }
}
