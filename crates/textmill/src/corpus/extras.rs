//! What is read beside the text: a label, and columns that are carried through.

use memchr::memmem;

use super::header::choose_columns;
use super::{Label, ReadOptions};
use crate::error::excerpt;

/// fastText's mark of a label in a line of text.
const MARK: &str = "__label__";

#[derive(Clone, Debug, Default)]
pub(super) struct Extras {
    pub wants_labels: bool,
    /// The labels' column, if it was named.
    pub label: Option<String>,
    pub keep: Vec<String>,
    /// Plain text loses its `__label__` words.
    pub strips_marks: bool,
    /// Documents from a pipe are handed on as soon as reading would wait.
    pub is_live: bool,
}

/// The positions of a table's columns.
pub(super) struct Columns {
    pub text: Vec<usize>,
    pub label: Option<usize>,
    pub kept: Vec<usize>,
}

impl Extras {
    pub fn asks_for_table(&self) -> bool {
        self.label.is_some() || !self.keep.is_empty()
    }

    /// All columns that a table must have.
    pub fn wanted(&self, options: &ReadOptions) -> Vec<String> {
        options.column.iter().chain(&self.keep).cloned().chain(self.label_column()).collect()
    }

    /// Finds the columns among `names`, or returns a message that lists what there is.
    pub fn choose(
        &self,
        names: &[impl AsRef<str>],
        options: &ReadOptions,
        are_names: bool,
    ) -> Result<Columns, String> {
        let choose = |option, wanted: &[String]| choose_columns(names, option, wanted, are_names);
        let label = self.label_column().map(|name| {
            let found = choose("label", &[name]);
            if self.label.is_some() { found } else { found.or_else(|_| choose("label", &[])) }
        });
        let label = label.transpose()?.map(|found| found[0]);
        let text = match label {
            Some(label) if options.column.is_empty() && names.len() == 2 => vec![1 - label],
            _ => choose("column", &options.column)?,
        };
        if label.is_some_and(|label| text.contains(&label)) {
            return Err("the labels would be part of the text; `label` and `column` must name \
                        different columns"
                .into());
        }
        let kept = if self.keep.is_empty() { Vec::new() } else { choose("keep", &self.keep)? };
        Ok(Columns { text, label, kept })
    }

    fn label_column(&self) -> Option<String> {
        self.wants_labels.then(|| self.label.clone().unwrap_or("label".into()))
    }

    /// A document of plain text without its `__label__` words, and the label that they give.
    /// `None` if it has no such word.
    pub fn split_marks(&self, text: &str) -> Result<Option<(String, Option<Label>)>, String> {
        if !self.strips_marks {
            return Ok(None);
        }
        let (mut rest, mut from, mut label) = (String::new(), 0, None);
        for start in memmem::find_iter(text.as_bytes(), MARK) {
            if start < from || text[..start].ends_with(|it: char| !it.is_whitespace()) {
                continue;
            }
            rest += &text[from..start];
            from = text[start..].find(char::is_whitespace).map_or(text.len(), |len| start + len);
            let name = &text[start + MARK.len()..from];
            if let Some(other) = label.replace(name).filter(|&it| it != name && self.wants_labels) {
                return Err(format!(
                    "this document has the labels {} and {}; give it one, or set `documents` to \
                     line if each line is a document",
                    excerpt(other),
                    excerpt(name)
                ));
            }
        }
        Ok(label.map(|label| (rest + &text[from..], Label::parse(label))))
    }
}
