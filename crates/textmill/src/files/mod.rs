//! File formats and ways of writing that more than one stage needs.

pub(crate) mod cells;
pub(crate) mod compression;
pub(crate) mod container;
pub(crate) mod npy;
pub(crate) mod npy_reader;
mod output;
pub(crate) mod parquet;
pub(crate) mod sheet;
pub(crate) mod spill;
pub(crate) mod tape;
pub(crate) mod text;

use std::path::Path;

pub use output::Output;

use crate::{Error, Result};

/// A file's extension in lower case, or nothing.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// The format that `path`'s extension names among `known`. The first is for a path without one.
pub(crate) fn format_of<F: Copy>(path: &Path, known: &[(&str, F)]) -> Result<F> {
    let extension = extension(path);
    let found = known.iter().find(|(name, _)| extension.is_empty() || *name == extension);
    found.map(|&(_, format)| format).ok_or_else(|| {
        let names: Vec<_> = known.iter().map(|(name, _)| format!(".{name}")).collect();
        Error::in_file(
            path,
            format!("this format cannot be written here; use {}", names.join(", ")),
        )
    })
}
