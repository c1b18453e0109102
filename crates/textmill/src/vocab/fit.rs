//! Fits a lexicon with one pass over the documents.

use std::sync::Arc;

use super::kept::Kept;
use super::merge::{Counts, check_size, merge};
use super::select::select;
use super::tally::Tally;
use super::terms::{Numbering, Scratch};
use super::{
    Corpus, Hashing, Ids, Lexicon, Order, Role, Specials, TermRules, Ties, Vocab, VocabOptions,
};
use crate::{Batch, Documents, Interner, Ragged, Result, Run, Strings, Tokenizer};

/// What to fit.
pub(crate) struct Fit<'a> {
    pub options: &'a VocabOptions,
    pub specials: Specials,
    pub hashing: Option<Hashing>,
    /// `max_features` goes by documents, not by occurrences.
    pub counts_once: bool,
    /// Keep the corpus's ids, so that it need not be read again.
    pub keeps_ids: bool,
}

pub(crate) struct Fitted {
    pub lexicon: Lexicon,
    pub documents: u64,
    /// All terms, known or not.
    pub terms: u64,
    /// With hashing, the number of documents in each column.
    pub hashed_document_counts: Vec<u64>,
    pub kept: Corpus<'static>,
}

/// What a pass over the documents found, apart from the counts.
#[derive(Default)]
struct Pass {
    keeps_ids: bool,
    documents: u64,
    empty_documents: u64,
    terms: u64,
    has_seen_tokens: bool,
    kept: Kept,
}

impl Fit<'_> {
    pub fn run(self, mut rules: TermRules, documents: Documents, run: &Run) -> Result<Fitted> {
        let (tokenizer, documents) = rules.tokenizer.fit_and_keep(documents, run)?;
        rules.tokenizer = tokenizer;
        let fixed = self.options.vocabulary.as_ref();
        let specials =
            self.specials.resolve(&fixed.map(|fixed| fixed.entries()).unwrap_or_default())?;
        rules.mark_with(specials.iter().map(String::as_str), &self.specials.needed);

        let mut pass = Pass { keeps_ids: self.keeps_ids, ..Pass::default() };
        let mut hashed_document_counts = Vec::new();
        let known = match fixed {
            Some(fixed) => Some(Vocab::fixed(fixed, &specials, &rules, run)?),
            None => rules.model_with_ids().map(Vocab::of_model),
        };
        let mut lexicon;
        if let Some(hashing) = self.hashing {
            lexicon = Lexicon::new(rules, Ids::Hashed(hashing));
            hashed_document_counts = pass.count_known(&lexicon, documents, run)?.1;
        } else if let Some(vocab) = known {
            lexicon = Lexicon::new(rules, Ids::Vocab(vocab.into()));
            let counts = pass.count_known(&lexicon, documents, run)?;
            let vocab = vocab_mut(&mut lexicon).expect("the vocabulary was just made");
            (vocab.counts, vocab.document_counts) = counts;
        } else {
            let wants_firsts =
                self.options.order == Order::First || self.options.ties == Some(Ties::First);
            let counts = pass.count_all(&rules, documents, wants_firsts, run)?;
            if counts.terms.is_empty() {
                return Err(rules.no_terms(pass.documents, pass.has_seen_tokens));
            }
            let (vocab, ids) = select(counts, &self, &specials, pass.documents, run)?;
            pass.kept.ids.iter_mut().flatten().for_each(|place| *place = ids[*place as usize]);
            lexicon = Lexicon::new(rules, Ids::Vocab(vocab.into()));
        }

        let unknown_terms = vocab_mut(&mut lexicon).map_or(0, |vocab| {
            let left_out = pass.terms - vocab.counts.iter().sum::<u64>();
            let Some(unknown) = vocab.special(Role::Unknown) else { return left_out };
            // A subword model gives this id itself.
            vocab.counts[unknown as usize] += left_out;
            vocab.counts[unknown as usize]
        });
        // Kept ids are summed up when they are used.
        if !self.keeps_ids {
            run.note(|summary| {
                summary.tokens += pass.terms;
                summary.unknown_tokens += unknown_terms;
                summary.empty_documents += pass.empty_documents;
            });
        }
        let Pass { documents, terms, kept, .. } = pass;
        Ok(Fitted {
            kept: lexicon.corpus_of(kept),
            lexicon,
            documents,
            terms,
            hashed_document_counts,
        })
    }
}

fn vocab_mut(lexicon: &mut Lexicon) -> Option<&mut Vocab> {
    match &mut lexicon.ids {
        Ids::Vocab(vocab) => Arc::get_mut(vocab),
        Ids::Hashed(_) => None,
    }
}

/// One thread's share of counting.
#[derive(Default)]
struct Counter {
    thread: usize,
    scratch: Scratch,
    table: Interner,
    tally: Tally,
}

impl Pass {
    /// Takes note of a batch. Unless ids are kept, its values may be missing.
    fn add(&mut self, thread: usize, rows: &Ragged) -> Result<()> {
        self.documents += rows.len() as u64;
        self.empty_documents +=
            rows.offsets.windows(2).filter(|ends| ends[0] == ends[1]).count() as u64;
        self.terms += rows.offsets[rows.len()] as u64;
        if self.keeps_ids {
            self.kept.push(thread, rows);
        }
        Ok(())
    }

    /// The counts and the document counts of the ids that `lexicon` already has.
    fn count_known(
        &mut self,
        lexicon: &Lexicon,
        documents: Documents,
        run: &Run,
    ) -> Result<(Vec<u64>, Vec<u64>)> {
        let mut tally = Tally::default();
        tally.add(&Ragged::default(), 0, lexicon.size());
        let sink = |rows: Ragged| {
            tally.add(&rows, self.documents, lexicon.size());
            self.add(0, &rows)
        };
        lexicon.read(documents, run, |rows| Ok(rows.clone()), sink)?;
        Ok(tally.stats.iter().map(|stat| (stat.count, u64::from(stat.documents))).unzip())
    }

    /// Counts every term. The kept numbers then lead to places in the counts.
    fn count_all(
        &mut self,
        rules: &TermRules,
        documents: Documents,
        wants_firsts: bool,
        run: &Run,
    ) -> Result<Counts> {
        let keeps_ids = self.keeps_ids;
        let count = |Counter { thread, scratch, table, tally }: &mut Counter, batch: Batch| {
            let rows = rules.number(scratch, Numbering::Growing(table), &batch, run)?;
            check_size(table.len())?;
            tally.add(rows, batch.first_document, table.len());
            let values = if keeps_ids { rows.values.clone() } else { Vec::new() };
            Ok((*thread, Ragged { values, offsets: rows.offsets.clone() }))
        };
        let start = |thread| Counter { thread, ..Counter::default() };
        let counters =
            run.map_with(rules.tokenizer.read(documents, run), start, count, |(thread, rows)| {
                self.add(thread, &rows)
            })?;
        self.has_seen_tokens = counters.iter().any(|counter| counter.scratch.has_seen_tokens);
        let parts = counters.into_iter().map(|it| (it.table.into_words(), it.tally)).collect();
        let (counts, places) = merge(parts, wants_firsts, run)?;
        if keeps_ids {
            self.kept.ids = places;
        }
        Ok(counts)
    }
}

impl Tokenizer {
    /// The distinct tokens of `documents` in the order of their bytes, and how often each occurs.
    pub(crate) fn count(&self, documents: Documents, run: &Run) -> Result<(Strings, Vec<u64>)> {
        let mut pass = Pass::default();
        let counts = pass.count_all(&TermRules::for_tokens(self), documents, false, run)?;
        run.note(|summary| {
            summary.tokens += pass.terms;
            summary.empty_documents += pass.empty_documents;
        });
        Ok((counts.terms, counts.counts))
    }

    /// The distinct tokens of `documents` in the order of their bytes, and each document as indices
    /// into them.
    ///
    /// # Errors
    /// If reading fails.
    pub fn tokenize_batch<'a>(
        &self,
        documents: impl Into<Documents<'a>>,
        run: &Run,
    ) -> Result<(Strings, Ragged)> {
        let rules = TermRules::for_tokens(self);
        let mut pass = Pass { keeps_ids: true, ..Pass::default() };
        let counts = pass.count_all(&rules, documents.into(), false, run)?;
        let rows = pass.kept.replay(run, |_| Ok(()), Ok)?;
        run.note(|summary| summary.count_rows(rows.iter().map(<[u32]>::len)));
        Ok((counts.terms, rows))
    }
}
