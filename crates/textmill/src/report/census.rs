//! The one pass over a corpus.
//!
//! Threads tokenize, and number tokens privately. Their batches are then counted in order, under
//! ids that go by first appearance, so nothing here depends on the threads.

use serde::Serialize;

use super::duplicates::{DuplicateFinder, Duplicates, Empties};
use super::frequent::TABLE_BYTES;
use super::grams::{Gram, GramCounter};
use super::lengths::{LengthCounter, Lengths};
use super::sample::Sample;
use super::steps::Steps;
use super::unknown::Unknown;
use super::vocabulary::Frequencies;
use crate::error::require;
use crate::tokenize::{Resolve, Scanner};
use crate::{
    Batch, Classifier, Documents, Interner, Model, Ragged, Result, Run, Strings, Tokenizer,
};

/// What a corpus is like.
#[derive(Serialize)]
pub(super) struct Census {
    /// With `sentences`, each one counts as a document.
    documents: u64,
    are_sentences: bool,
    tokens: u64,
    lengths: Lengths,
    vocabulary: Frequencies,
    bigrams: Vec<Gram>,
    trigrams: Vec<Gram>,
    steps: Steps,
    empty: Empties,
    duplicates: Duplicates,
    unknown: Option<Unknown>,
}

impl Census {
    /// `None` if there are no documents. Also returns the class that `classifier` gives each.
    pub fn take(
        tokenizer: &Tokenizer,
        model: Option<&Model>,
        documents: Documents,
        classifier: Option<&Classifier>,
        run: &Run,
    ) -> Result<(Option<Self>, Vec<usize>)> {
        let (tokenizer, documents) = tokenizer.fit_and_keep(documents, run)?;
        let (mut sample, mut counts) = (Sample::default(), Counters::default());
        run.map_with(
            tokenizer.read(documents.tap(|batch| sample.offer(batch)), run),
            |thread| Worker { thread, ..Worker::default() },
            |worker, batch| worker.scan(&tokenizer, classifier, batch, run),
            |scanned| counts.add(scanned, run),
        )?;
        if counts.documents == 0 {
            return Ok((None, Vec::new()));
        }

        let (tokens, occurrences) = (&counts.tokens, &counts.occurrences);
        let separator = tokenizer.separator();
        let census = Self {
            documents: counts.documents,
            are_sentences: tokenizer.options().sentences,
            tokens: occurrences.iter().sum(),
            lengths: counts.lengths.finish(),
            vocabulary: Frequencies::new(tokens, occurrences),
            bigrams: counts.bigrams.finish(tokens, separator),
            trigrams: counts.trigrams.finish(tokens, separator),
            steps: Steps::new(&tokenizer, sample, run)?,
            empty: counts.empty,
            duplicates: counts.duplicates.finish(),
            unknown: model.and_then(|model| Unknown::new(model, tokens, occurrences)),
        };
        let unknown_tokens = census.unknown.as_ref().map_or(0, |unknown| unknown.tokens);
        run.note(|summary| summary.unknown_tokens += unknown_tokens);
        Ok((Some(census), counts.guesses))
    }
}

#[derive(Default)]
struct Worker {
    thread: usize,
    scanner: Scanner,
    tokens: Interner,
}

/// A batch with its rows, in one thread's numbers.
struct Scanned {
    batch: Batch,
    thread: usize,
    rows: Ragged,
    /// The tokens that this thread had not met before, in the order of their numbers.
    new_tokens: Strings,
    guesses: Vec<usize>,
}

impl Worker {
    fn scan(
        &mut self,
        tokenizer: &Tokenizer,
        classifier: Option<&Classifier>,
        batch: Batch,
        run: &Run,
    ) -> Result<Scanned> {
        let (known, mut rows) = (self.tokens.len(), Ragged::default());
        Resolve::interning(&mut self.tokens, |resolve| {
            self.scanner.scan(tokenizer, &batch, run, resolve, &mut rows)
        })?;
        let new_tokens = self.tokens.strings_from(known);

        let predict = |classifier: &Classifier| {
            let documents = Documents::from_batches([Ok(batch.bare_copy())].into_iter(), None);
            // A run of its own, or the summary would count these documents twice.
            classifier.predict(documents, &Run::new().with_threads(1))
        };
        let guesses = classifier.map(predict).transpose()?.unwrap_or_default();
        Ok(Scanned { batch, thread: self.thread, rows, new_tokens, guesses })
    }
}

#[derive(Default)]
struct Counters {
    documents: u64,
    /// For each thread, the id of each of its numbers.
    ids: Vec<Vec<u32>>,
    index: Interner,
    tokens: Strings,
    occurrences: Vec<u64>,
    lengths: LengthCounter,
    bigrams: GramCounter<2>,
    trigrams: GramCounter<3>,
    empty: Empties,
    duplicates: DuplicateFinder,
    guesses: Vec<usize>,
}

impl Counters {
    fn add(&mut self, scanned: Scanned, run: &Run) -> Result<()> {
        let Scanned { batch, thread, mut rows, new_tokens, guesses } = scanned;
        self.ids.resize_with(self.ids.len().max(thread + 1), Vec::new);
        let ids = &mut self.ids[thread];
        for (id, token) in self.index.intern_strings(&new_tokens).into_iter().zip(new_tokens.iter())
        {
            if id as usize == self.tokens.len() {
                self.tokens.push(token);
                self.occurrences.push(0);
            }
            ids.push(id);
        }
        let limit = Interner::LIMIT;
        require!(self.tokens.len() <= limit, "there are over {limit} distinct tokens");
        for number in &mut rows.values {
            *number = ids[*number as usize];
            self.occurrences[*number as usize] += 1;
        }

        for (at, row) in rows.iter().enumerate() {
            self.lengths.add(row.len());
            if row.is_empty() {
                self.empty.add(&batch, at);
            }
        }
        self.duplicates.add(&rows, &batch);
        self.bigrams.add(&rows, run)?;
        self.trigrams.add(&rows, run)?;
        self.documents += rows.len() as u64;
        self.guesses.extend(guesses);
        run.note(|summary| summary.count_rows(rows.iter().map(<[u32]>::len)));
        run.require_room(self.bytes(), "a report on this corpus", "give a part of it")
    }

    /// About what the pass holds. Each thread's own table is at most as large as the index.
    fn bytes(&self) -> usize {
        let tokens = self.tokens.text().len() + 32 * self.tokens.len();
        let tables = (1 + self.ids.len()) * self.index.bytes() + 3 * TABLE_BYTES;
        tokens + tables + self.duplicates.bytes() + size_of_val(&self.guesses[..])
    }
}
