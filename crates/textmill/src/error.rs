//! What can go wrong. Messages put option names in backticks, so a front end can respell them.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, with its cause and, where there is one, the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An option is out of range, or does not go with another option or with the data.
    #[error("{0}")]
    Invalid(String),

    /// A file holds something that cannot be read.
    #[error("{}{}: {message}", path.display(), line.map(|line| format!(", line {line}")).unwrap_or_default())]
    Content {
        /// The file.
        path: PathBuf,
        /// The line, counted from 1.
        line: Option<u64>,
        /// The cause and the remedy.
        message: String,
    },

    /// Reading or writing failed.
    #[error("{}: {source}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },

    /// Fitting found or left nothing to put in a vocabulary.
    #[error("the vocabulary is empty: {0}")]
    NoTerms(String),

    /// A word has no vector.
    #[error("{} has no vector{}", excerpt(word), did_you_mean(suggestions))]
    UnknownWord {
        /// The word.
        word: String,
        /// Keys that are spelled almost the same.
        suggestions: Vec<String>,
    },

    /// The run was stopped.
    #[error("cancelled")]
    Cancelled,

    /// The caller's own document source or watcher failed.
    #[error(transparent)]
    Caller(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { path: path.into(), source }
    }

    pub(crate) fn in_file(path: &Path, message: impl Display) -> Self {
        Self::Content { path: path.into(), line: None, message: message.to_string() }
    }

    pub(crate) fn at_line(path: &Path, line: u64, message: impl Display) -> Self {
        Self::Content { path: path.into(), line: Some(line), message: message.to_string() }
    }
}

/// Returns [`Error::Invalid`] unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        match $condition {
            true => {}
            false => return Err($crate::Error::Invalid(format!($($message)+))),
        }
    };
}
pub(crate) use require;

/// The start of a user's text, quoted and escaped for a one-line message.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

fn did_you_mean(suggestions: &[String]) -> String {
    let quoted: Vec<_> = suggestions.iter().map(|word| excerpt(word)).collect();
    if quoted.is_empty() {
        String::new()
    } else {
        format!("; did you mean {}?", quoted.join(" or "))
    }
}
