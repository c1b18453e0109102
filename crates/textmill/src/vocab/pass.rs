//! One pass over the documents, which counts their terms.

use std::sync::atomic::{AtomicUsize, Ordering};

use textmill_kernels::release_free_memory;

use super::kept::Kept;
use super::merge::{Part, check_size, merge};
use super::select::Sieve;
use super::spilled::{Spilled, merge_spilled};
use super::tally::Tally;
use super::terms::{Numbering, Scratch};
use super::{Counts, Lexicon, TermRules};
use crate::files::spill::Shelved;
use crate::{Batch, Documents, Interner, Ragged, Result, Run, Strings, Tokenizer};

/// What a pass over the documents found, apart from the counts.
#[derive(Default)]
pub(super) struct Pass {
    pub keeps_ids: bool,
    pub documents: u64,
    pub empty_documents: u64,
    pub terms: u64,
    pub has_seen_tokens: bool,
    pub kept: Kept,
}

/// One thread's share of counting.
#[derive(Default)]
struct Counter {
    /// Which of all threads' tables this is.
    number: usize,
    scratch: Scratch,
    table: Interner,
    tally: Tally,
}

impl Counter {
    /// About the most that the table takes while it is merged and its terms are put in order.
    fn peak_bytes(&self) -> usize {
        2 * self.table.bytes() + 40 * self.table.len()
    }

    fn into_part(self) -> Part {
        (self.table.into_words(), self.tally)
    }
}

impl Pass {
    /// Takes note of a batch. Unless ids are kept, its values may be missing.
    fn add(&mut self, table: usize, rows: &Ragged, run: &Run) -> Result<()> {
        self.documents += rows.len() as u64;
        self.empty_documents +=
            rows.offsets.windows(2).filter(|ends| ends[0] == ends[1]).count() as u64;
        self.terms += rows.offsets[rows.len()] as u64;
        if self.keeps_ids { self.kept.push(table, rows, run) } else { Ok(()) }
    }

    /// The counts and the document counts of the ids that `lexicon` already has.
    pub fn count_known(
        &mut self,
        lexicon: &Lexicon,
        documents: Documents,
        run: &Run,
    ) -> Result<(Vec<u64>, Vec<u64>)> {
        run.require_room(48 * lexicon.size(), "counting these columns", "use fewer")?;
        let mut tally = Tally::default();
        tally.add(&Ragged::default(), 0, lexicon.size());
        let sink = |rows: Ragged| {
            tally.add(&rows, self.documents, lexicon.size());
            self.add(0, &rows, run)
        };
        lexicon.read(documents, run, |rows| Ok(rows.clone()), sink)?;
        Ok(tally.stats.iter().map(|stat| (stat.count, u64::from(stat.documents))).unzip())
    }

    /// Counts every term. The kept numbers then lead to places in the counts.
    ///
    /// If the terms outgrow memory, only those are returned that pass the `sieve` for this number of
    /// documents.
    pub fn count_all<'s>(
        &mut self,
        rules: &TermRules,
        documents: Documents,
        wants_firsts: bool,
        sieve: impl FnOnce(u64) -> Result<Option<Sieve<'s>>>,
        run: &Run,
    ) -> Result<Counts> {
        let (keeps_ids, shelf, tables) =
            (self.keeps_ids, self.kept.shelf.clone(), AtomicUsize::new(0));
        let start =
            |_| Counter { number: tables.fetch_add(1, Ordering::Relaxed), ..Counter::default() };
        let spill = |full: Counter| {
            Ok((full.number, Spilled::new(full.into_part(), wants_firsts, &shelf)?))
        };
        let count = |counter: &mut Counter, batch: Batch| {
            let is_full = counter.table.len() > 0
                && counter.peak_bytes() > run.room() / 4 * 3 / run.threads();
            let has_seen_tokens = counter.scratch.has_seen_tokens;
            let spilled =
                is_full.then(|| spill(std::mem::replace(counter, start(0)))).transpose()?;
            let Counter { number, scratch, table, tally } = counter;
            scratch.has_seen_tokens = has_seen_tokens;
            let rows = rules.number(scratch, Numbering::Growing(table), &batch, run)?;
            check_size(table.len())?;
            tally.add(rows, batch.first_document, table.len());
            let values = if keeps_ids { std::mem::take(&mut rows.values) } else { Vec::new() };
            rows.values.reserve(values.len().min(1 << 20));
            Ok((*number, Ragged { values, offsets: rows.offsets.clone() }, spilled))
        };
        let mut spilled = Vec::new();
        let sink = |(table, rows, full): (_, _, Option<_>)| {
            if let Some(full) = full {
                spilled.push(full);
                self.kept.spill()?;
                release_free_memory();
            }
            self.add(table, &rows, run)
        };
        let mut counters =
            run.map_with(rules.tokenizer.read(documents, run), start, count, sink)?;
        self.has_seen_tokens = counters.iter().any(|counter| counter.scratch.has_seen_tokens);

        let counts;
        if spilled.is_empty() {
            counters.sort_by_key(|counter| counter.number);
            let parts = counters.into_iter().map(Counter::into_part).collect();
            let places;
            (counts, places) = merge(parts, wants_firsts, run)?;
            self.kept.places =
                places.into_iter().filter(|_| keeps_ids).map(Shelved::Memory).collect();
        } else {
            spilled.extend(run.collect("merging", counters, spill)?);
            spilled.sort_by_key(|(number, _)| *number);
            release_free_memory();
            let tables = Vec::from_iter(spilled.into_iter().map(|(_, table)| table));
            let sieve = sieve(self.documents)?;
            (counts, self.kept.places) =
                merge_spilled(&tables, &shelf, sieve.as_ref(), keeps_ids, run)?;
        }
        Ok(Counts { documents: self.documents, occurrences: self.terms, ..counts })
    }

    /// Tells the summary of the terms, for a pass whose ids are not used later.
    pub fn report(&self, unknown_terms: u64, run: &Run) {
        run.note(|summary| {
            summary.tokens += self.terms;
            summary.unknown_tokens += unknown_terms;
            summary.empty_documents += self.empty_documents;
        });
    }
}

impl TermRules {
    /// The unpruned counts of the terms of `documents`.
    pub(crate) fn count(&self, documents: Documents, run: &Run) -> Result<Counts> {
        let mut pass = Pass::default();
        let counts = pass.count_all(self, documents, false, |_| Ok(None), run)?;
        pass.report(0, run);
        Ok(counts)
    }
}

impl Tokenizer {
    /// The distinct tokens of `documents` in the order of their bytes, and each document as indices
    /// into them.
    ///
    /// # Errors
    /// If reading fails, or the result would not fit the memory budget.
    pub fn tokenize_batch<'a>(
        &self,
        documents: impl Into<Documents<'a>>,
        run: &Run,
    ) -> Result<(Strings, Ragged)> {
        let (rules, mut pass) =
            (TermRules::for_tokens(self), Pass { keeps_ids: true, ..Pass::default() });
        let counts = pass.count_all(&rules, documents.into(), false, |_| Ok(None), run)?;
        pass.report(0, run);
        Ok((counts.terms, pass.kept.collect(run, |_| ())?.0))
    }
}
