//! Documents in plain text.

use super::{Batch, DocumentUnit, Lines, ReadOptions};
use crate::Result;

/// Where documents end.
pub(super) enum Plain {
    Unit(DocumentUnit),
    Separator(String),
}

impl Plain {
    pub fn new(options: &ReadOptions, is_in_folder: bool) -> Self {
        let usual = if is_in_folder { DocumentUnit::File } else { DocumentUnit::Line };
        match &options.separator {
            Some(line) => Self::Separator(line.trim_end().into()),
            None => Self::Unit(options.documents.unwrap_or(usual)),
        }
    }

    /// Adds the next document, if there is one. False at the end of the file.
    pub fn read(&self, lines: &mut Lines, batch: &mut Batch) -> Result<bool> {
        if let Self::Unit(DocumentUnit::Line) = self {
            let is_first = lines.number() == 0;
            let Some(line) = lines.next_line()? else { return Ok(false) };
            batch.push(line);
            if is_first && line.contains('\r') && lines.sample(1)?.0.is_empty() {
                let message =
                    "its lines end in a bare CR, so it is one document; save it with LF or CRLF";
                batch.hints.push(format!("{}: {message}", lines.path().display()));
            }
            return Ok(true);
        }

        let mut document = String::new();
        let is_ended = loop {
            let Some(line) = lines.next_line()? else { break false };
            match self {
                Self::Separator(separator) if line.trim_end() == separator => break true,
                Self::Unit(DocumentUnit::Paragraph) if line.trim_end().is_empty() => {
                    if !document.is_empty() {
                        break true;
                    }
                }
                _ => document.extend([line, "\n"]),
            }
        };
        document.pop();
        if is_ended || !document.trim().is_empty() || matches!(self, Self::Unit(DocumentUnit::File))
        {
            batch.push(&document);
        }
        Ok(is_ended)
    }
}
