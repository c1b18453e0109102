//! What a job read and what it lost.

use std::fmt;

/// What a job read and what it lost.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// Documents read.
    pub documents: u64,
    /// Documents that came out empty.
    pub empty_documents: u64,
    /// Tokens or n-grams found.
    pub tokens: u64,
    /// Tokens or n-grams that are not in the vocabulary.
    pub unknown_tokens: u64,
    /// Sequences that were cut to `length`.
    pub truncated: u64,
    /// Wholly empty rows of tables, which are not documents.
    pub skipped_rows: u64,
    /// Rows that were left out because they have no label.
    pub unlabelled_rows: u64,
    /// With `sentences`, the number of each row's document, from 0.
    pub row_documents: Vec<u32>,
    /// In training, the mean loss of each epoch.
    pub losses: Vec<f64>,
    /// Signs that the result may not be what was meant, each with a remedy.
    pub hints: Vec<String>,
}

impl Summary {
    /// A folder of a million odd files should not give a million hints.
    const MOST_HINTS: usize = 5;

    pub(crate) fn hint(&mut self, hint: String) {
        if self.hints.len() < Self::MOST_HINTS && !self.hints.contains(&hint) {
            self.hints.push(hint);
        }
    }

    /// Counts the tokens of documents that have these lengths.
    pub(crate) fn count_rows(&mut self, lengths: impl Iterator<Item = usize>) {
        for length in lengths {
            self.tokens += length as u64;
            self.empty_documents += u64::from(length == 0);
        }
    }

    pub(super) fn with_hints(mut self) -> Self {
        if self.documents >= 10 && self.tokens == 0 {
            self.hint(
                "every document came out empty; check `column`, `pattern` and `stop_words`".into(),
            );
        } else if self.tokens >= 1000 && self.unknown_tokens == self.tokens {
            self.hint("no token is in the vocabulary; was it made for this language?".into());
        }
        self
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counted =
            |count: u64, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        write!(f, "{}, {}", counted(self.documents, "document"), counted(self.tokens, "token"))?;
        for (count, noun) in [
            (self.row_documents.len() as u64, "sentence"),
            (self.empty_documents, "empty document"),
            (self.unknown_tokens, "unknown token"),
            (self.truncated, "truncated sequence"),
            (self.skipped_rows, "skipped empty row"),
            (self.unlabelled_rows, "skipped unlabelled row"),
        ] {
            if count > 0 {
                write!(f, "; {}", counted(count, noun))?;
            }
        }
        for (epoch, loss) in self.losses.iter().enumerate() {
            write!(f, "{}{loss:.4}", if epoch == 0 { "\nmean loss by epoch: " } else { " " })?;
        }
        Ok(())
    }
}
