//! Documents, a batch at a time.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::Value;

use super::Label;
use super::kept::Piece;
use crate::error::require;
use crate::{Result, Run, Strings};

/// A batch and what is made from it should fit a core's own cache.
const BATCH_BYTES: usize = 1 << 18;
/// Offsets within a document, and within the n-grams joined from it, are 32 bits wide.
pub(super) const LONGEST_DOCUMENT: usize = 1 << 31;
/// Documents are numbered in 32 bits while they are counted.
const MOST_DOCUMENTS: u64 = 4_000_000_000;

/// Some consecutive documents: all of them texts, or all of them lists of ready tokens.
#[derive(Debug)]
pub struct Batch {
    pub(crate) strings: Strings,
    /// For ready tokens, the number of strings up to the end of each document.
    pub(crate) token_ends: Option<Vec<usize>>,
    /// The number of documents before these.
    pub(crate) first_document: u64,
    /// The share of the input that has been read with this batch.
    pub(crate) fraction: Option<f64>,
    pub(crate) skipped_rows: u64,
    pub(crate) hints: Vec<String>,
    /// Each document's label, if labels are read.
    pub(super) labels: Vec<Option<Label>>,
    /// The cells that are carried through.
    pub(super) kept: Vec<Piece>,
}

impl Batch {
    /// An empty batch for texts.
    pub fn of_texts() -> Self {
        let strings = Strings::default();
        let hints = Vec::new();
        Self {
            strings,
            token_ends: None,
            first_document: 0,
            fraction: None,
            skipped_rows: 0,
            hints,
            labels: Vec::new(),
            kept: Vec::new(),
        }
    }

    /// An empty batch for documents that are already split. Their tokens are neither cleaned nor
    /// folded, but stop words, lemmas, stems and phrases apply.
    pub fn of_tokens() -> Self {
        Self { token_ends: Some(Vec::new()), ..Self::of_texts() }
    }

    /// Adds a text or, in a batch of tokens, the next token of the current document.
    pub fn push(&mut self, string: &str) {
        // Past the size of a few short texts, one allocation is better than many doublings.
        if self.strings.text().len() > BATCH_BYTES / 64 {
            self.strings.reserve_total(BATCH_BYTES + BATCH_BYTES / 8);
        }
        self.strings.push(string);
    }

    /// In a batch of tokens, ends the current document.
    pub fn end_tokens(&mut self) {
        if let Some(ends) = &mut self.token_ends {
            ends.push(self.strings.len());
        }
    }

    /// Makes an empty batch one of tokens or of texts. False if it holds the other kind.
    pub(super) fn turn_to(&mut self, tokens: bool) -> bool {
        if self.holds_tokens() != tokens && self.is_empty() {
            self.token_ends = tokens.then(Vec::new);
        }
        self.holds_tokens() == tokens
    }

    /// Adds the cells that go with the last document.
    pub(super) fn keep(&mut self, cells: impl ExactSizeIterator<Item = Value>) {
        match self.kept.last_mut() {
            Some(Piece::Values(values)) => values.extend(cells),
            _ if cells.len() == 0 => {}
            _ => self.kept.push(Piece::Values(cells.collect())),
        }
    }

    /// Whether this batch was made by [`Batch::of_tokens`].
    pub fn holds_tokens(&self) -> bool {
        self.token_ends.is_some()
    }

    /// Whether the batch has reached the size at which it should be handed on.
    pub fn is_full(&self) -> bool {
        self.strings.text().len() + 8 * self.len() >= BATCH_BYTES
    }

    /// The number of documents.
    pub fn len(&self) -> usize {
        self.token_ends.as_ref().map_or(self.strings.len(), Vec::len)
    }

    /// Whether there are no documents.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The texts, or all the tokens.
    pub fn strings(&self) -> &Strings {
        &self.strings
    }

    /// What the reader of these documents wants the user to know.
    pub fn hints(&self) -> &[String] {
        &self.hints
    }

    /// A document's text, or its tokens.
    pub fn parts(&self, document: usize) -> impl Iterator<Item = &str> {
        let places = match &self.token_ends {
            Some(ends) => document.checked_sub(1).map_or(0, |above| ends[above])..ends[document],
            None => document..document + 1,
        };
        places.map(|at| &self.strings[at])
    }

    /// The same documents, without their labels, cells and hints.
    pub(crate) fn bare_copy(&self) -> Self {
        let (strings, token_ends) = (self.strings.clone(), self.token_ends.clone());
        Self { strings, token_ends, fraction: self.fraction, ..Self::of_texts() }
    }

    /// Drops the documents that are not wanted.
    pub(super) fn retain(&mut self, is_wanted: impl Fn(usize) -> bool) {
        let mut rest = if self.holds_tokens() { Self::of_tokens() } else { Self::of_texts() };
        for document in (0..self.len()).filter(|&document| is_wanted(document)) {
            self.parts(document).for_each(|part| rest.push(part));
            rest.end_tokens();
        }
        (self.strings, self.token_ends) = (rest.strings, rest.token_ends);
    }
}

/// A stream of documents. Slices of strings and [`Reader`](crate::Reader)s convert into it.
///
/// ```
/// let documents = textmill::Documents::from_texts((0..3).map(|number| format!("text {number}")));
/// let (_, rows) = textmill::Tokenizer::default().tokenize_batch(documents, &textmill::Run::new())?;
/// assert_eq!(rows.len(), 3);
/// # Ok::<(), textmill::Error>(())
/// ```
pub struct Documents<'a> {
    batches: Box<dyn Iterator<Item = Result<Batch>> + Send + 'a>,
    total: Option<usize>,
    longest: Option<Longest>,
}

/// The most bytes of one document. The job that reads them tells the reader, which was made first.
#[derive(Clone)]
pub(super) struct Longest(Arc<AtomicUsize>);

impl Default for Longest {
    fn default() -> Self {
        Self(Arc::new(LONGEST_DOCUMENT.into()))
    }
}

impl Longest {
    pub fn get(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }
}

impl<'a> Documents<'a> {
    /// Documents from any source of batches. `total`, their number, serves only to show progress.
    pub fn from_batches(
        batches: impl Iterator<Item = Result<Batch>> + Send + 'a,
        total: Option<usize>,
    ) -> Self {
        Self { batches: Box::new(batches), total, longest: None }
    }

    pub(super) fn limited_by(self, longest: Longest) -> Self {
        Self { longest: Some(longest), ..self }
    }

    /// Makes a reader of files refuse a document that `run` has no room for, before it is loaded.
    pub(crate) fn limit_to(&self, run: &Run) {
        if let Some(Longest(bytes)) = &self.longest {
            bytes.fetch_min(run.longest_document(), Ordering::Relaxed);
        }
    }

    /// One document for each text.
    pub fn from_texts(texts: impl IntoIterator<Item: AsRef<str>, IntoIter: Send + 'a>) -> Self {
        let mut texts = texts.into_iter().fuse();
        let total = texts.size_hint().1;
        let batches = std::iter::from_fn(move || {
            let mut batch = Batch::of_texts();
            while !batch.is_full()
                && let Some(text) = texts.next()
            {
                batch.push(text.as_ref());
            }
            (!batch.is_empty()).then_some(Ok(batch))
        });
        Self::from_batches(batches, total)
    }

    /// Shows each batch to `visit` on its way.
    pub(crate) fn tap<'t>(self, mut visit: impl FnMut(&mut Batch) + Send + 't) -> Documents<'t>
    where
        'a: 't,
    {
        let batches = self.batches.map(move |mut batch| {
            batch.iter_mut().for_each(&mut visit);
            batch
        });
        Documents { batches: Box::new(batches), total: self.total, longest: self.longest }
    }

    /// Calls `notify` once every batch has been read without an error.
    pub(super) fn at_end<'t>(self, mut notify: impl FnMut() + Send + 't) -> Documents<'t>
    where
        'a: 't,
    {
        let (mut batches, mut has_failed) = (self.batches, false);
        let watched = std::iter::from_fn(move || {
            let batch = batches.next();
            has_failed |= matches!(batch, Some(Err(_)));
            if batch.is_none() && !has_failed {
                notify();
            }
            batch
        });
        Documents { batches: Box::new(watched), total: self.total, longest: self.longest }
    }

    /// Whether the documents hold more than `bytes` bytes of text. It reads that far ahead.
    pub(crate) fn exceed(&mut self, bytes: usize, run: &Run) -> Result<bool> {
        self.limit_to(run);
        let (mut ahead, mut found) = (Vec::new(), 0);
        while found <= bytes
            && let Some(batch) = self.batches.next().transpose()?
        {
            found += batch.strings.text().len();
            ahead.push(Ok(batch));
        }
        let rest = std::mem::replace(&mut self.batches, Box::new(std::iter::empty()));
        self.batches = Box::new(ahead.into_iter().chain(rest));
        Ok(found > bytes)
    }

    /// Numbers the batches, holds them to the limits, and tells `run` of them.
    pub(crate) fn read<'r>(self, run: &'r Run) -> impl Iterator<Item = Result<Batch>> + 'r
    where
        'a: 'r,
    {
        self.limit_to(run);
        let (mut documents, total) = (0, self.total);
        self.batches.map(move |batch| {
            let mut batch = batch?;
            batch.first_document = documents;
            documents += batch.len() as u64;
            require!(
                documents <= MOST_DOCUMENTS,
                "one call takes at most {MOST_DOCUMENTS} documents"
            );
            require!(
                batch.strings.text().len() <= LONGEST_DOCUMENT,
                "document {documents} is longer than 2 GiB; split it, as `documents` line does"
            );
            run.admit(batch.strings.text().len())?;
            let fraction = batch.fraction.or(total.map(|total| documents as f64 / total as f64));
            run.report_reading(documents, fraction);
            run.note(|summary| {
                summary.documents += batch.len() as u64;
                summary.skipped_rows += batch.skipped_rows;
                batch.hints.drain(..).for_each(|hint| summary.hint(hint));
            });
            Ok(batch)
        })
    }
}

impl Iterator for Documents<'_> {
    type Item = Result<Batch>;

    fn next(&mut self) -> Option<Result<Batch>> {
        self.batches.next()
    }
}

impl<'a, S: AsRef<str> + Sync> From<&'a [S]> for Documents<'a> {
    fn from(texts: &'a [S]) -> Self {
        Self::from_texts(texts)
    }
}

impl<'a, S: AsRef<str> + Sync, const N: usize> From<&'a [S; N]> for Documents<'a> {
    fn from(texts: &'a [S; N]) -> Self {
        Self::from_texts(texts)
    }
}

impl<'a, S: AsRef<str> + Sync> From<&'a Vec<S>> for Documents<'a> {
    fn from(texts: &'a Vec<S>) -> Self {
        Self::from_texts(texts)
    }
}
