//! Documents in plain text.

use super::extras::Extras;
use super::lines::too_long;
use super::{Batch, DocumentUnit, Label, Lines, ReadOptions};
use crate::Result;

pub(super) struct Plain {
    end: End,
    /// The label of a document that has no `__label__` word.
    folder: Option<Label>,
}

/// Where documents end.
enum End {
    Unit(DocumentUnit),
    Separator(String),
}

impl Plain {
    /// Unless the options say otherwise, a document is a line or, with `is_whole`, the file.
    pub fn new(options: &ReadOptions, is_whole: bool, folder: Option<Label>) -> Self {
        let usual = if is_whole { DocumentUnit::File } else { DocumentUnit::Line };
        let end = match &options.separator {
            Some(line) => End::Separator(line.trim_end().into()),
            None => End::Unit(options.documents.unwrap_or(usual)),
        };
        Self { end, folder }
    }

    /// Adds the next document, if there is one. False at the end of the file.
    pub fn read(&self, lines: &mut Lines, extras: &Extras, batch: &mut Batch) -> Result<bool> {
        if let End::Unit(DocumentUnit::Line) = self.end {
            let is_first = lines.number() == 0;
            let Some(line) = lines.next_line()? else { return Ok(false) };
            let has_cr = is_first && line.contains('\r');
            self.push(line, extras, batch).map_err(|message| lines.fault(message))?;
            if has_cr && lines.sample(1)?.0.is_empty() {
                let message =
                    "it mixes bare CRs with an LF, so it is one document; save it with one kind";
                batch.hints.push(format!("{}: {message}", lines.path().display()));
            }
            return Ok(true);
        }

        let mut document = String::new();
        let is_ended = loop {
            let Some(line) = lines.next_line()? else { break false };
            match &self.end {
                End::Separator(separator) if line.trim_end() == separator => break true,
                End::Unit(DocumentUnit::Paragraph) if line.trim_end().is_empty() => {
                    if !document.is_empty() {
                        break true;
                    }
                }
                _ => document.extend([line, "\n"]),
            }
            lines.release();
            if document.len() > lines.longest {
                let message = too_long("document", lines.longest, "set `documents` to line");
                return Err(lines.fault(message));
            }
        };
        document.pop();
        if is_ended
            || !document.trim().is_empty()
            || matches!(self.end, End::Unit(DocumentUnit::File))
        {
            self.push(&document, extras, batch).map_err(|message| lines.fault(message))?;
        }
        Ok(is_ended)
    }

    fn push(&self, text: &str, extras: &Extras, batch: &mut Batch) -> Result<(), String> {
        let (rest, label) = extras.split_marks(text)?.unzip();
        batch.push(rest.as_deref().unwrap_or(text));
        if extras.wants_labels {
            batch.labels.push(label.unwrap_or_else(|| self.folder.clone()));
        }
        Ok(())
    }
}
