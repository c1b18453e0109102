//! The way from documents to rows of ids, and how it is fitted.

use std::sync::Arc;

use super::merge::{Counts, check_size, merge};
use super::select::select;
use super::tally::Tally;
use super::terms::{Numbering, Scratch};
use super::{Hashing, Role, Specials, TermRules, Vocab, VocabOptions};
use crate::buffers::UNKNOWN;
use crate::error::require;
use crate::work::Spare;
use crate::{Batch, Documents, Interner, Ragged, Result, Run, Strings, Tokenizer};

/// Where ids come from.
pub(crate) enum Ids {
    Vocab(Arc<Vocab>),
    Hashed(Hashing),
}

/// Term rules and ids: the part that an encoder and a vectorizer have in common.
pub(crate) struct Lexicon {
    pub rules: TermRules,
    pub ids: Ids,
    spare: Spare<Scratch>,
    /// Tells this lexicon's kept ids from another's.
    identity: Arc<()>,
}

/// What a fitted model is applied to: documents, or the ids that it kept while it was fitted.
pub struct Corpus<'a>(Source<'a>);

enum Source<'a> {
    Documents(Documents<'a>),
    Kept(Kept, Arc<()>),
}

impl<'a, D: Into<Documents<'a>>> From<D> for Corpus<'a> {
    fn from(documents: D) -> Self {
        Self(Source::Documents(documents.into()))
    }
}

/// Batches of numbers, each with the thread that gave them, and each thread's way to the ids.
#[derive(Default)]
struct Kept {
    batches: Vec<(usize, Ragged)>,
    /// Empty where the numbers are the ids.
    ids: Vec<Vec<u32>>,
}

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
    documents: u64,
    empty_documents: u64,
    terms: u64,
    kept: Kept,
}

impl Pass {
    fn of(rows: &Ragged, thread: usize, keeps_ids: bool) -> Self {
        Self {
            documents: rows.len() as u64,
            empty_documents: rows.iter().filter(|row| row.is_empty()).count() as u64,
            terms: rows.values().len() as u64,
            kept: Kept {
                batches: Vec::from_iter(keeps_ids.then(|| (thread, rows.clone()))),
                ids: Vec::new(),
            },
        }
    }

    fn add(&mut self, other: Self) -> Result<()> {
        self.documents += other.documents;
        self.empty_documents += other.empty_documents;
        self.terms += other.terms;
        self.kept.batches.extend(other.kept.batches);
        Ok(())
    }
}

impl Lexicon {
    pub fn new(rules: TermRules, ids: Ids) -> Self {
        Self { rules, ids, spare: Spare::default(), identity: Arc::default() }
    }

    pub fn vocab(&self) -> Option<&Arc<Vocab>> {
        match &self.ids {
            Ids::Vocab(vocab) => Some(vocab),
            Ids::Hashed(_) => None,
        }
    }

    /// The number of ids or columns.
    pub fn size(&self) -> usize {
        match &self.ids {
            Ids::Vocab(vocab) => vocab.len(),
            Ids::Hashed(hashing) => hashing.columns as usize,
        }
    }

    pub fn fit(mut rules: TermRules, fit: Fit, documents: Documents, run: &Run) -> Result<Fitted> {
        let fixed = fit.options.vocabulary.as_ref();
        let specials =
            fit.specials.resolve(&fixed.map(|fixed| fixed.entries()).unwrap_or_default())?;
        rules.mark_with(specials.iter().map(String::as_str), &fit.specials.needed);

        let mut hashed_document_counts = Vec::new();
        let (mut lexicon, pass) = if let Some(hashing) = fit.hashing {
            let lexicon = Self::new(rules, Ids::Hashed(hashing));
            let (tally, pass) = lexicon.count_known(documents, fit.keeps_ids, run)?;
            hashed_document_counts.extend(tally.0.iter().map(|stat| u64::from(stat.documents)));
            (lexicon, pass)
        } else if let Some(fixed) = fixed {
            let vocab = Vocab::fixed(fixed, &specials, &rules, run)?;
            let mut lexicon = Self::new(rules, Ids::Vocab(vocab.into()));
            let (tally, pass) = lexicon.count_known(documents, fit.keeps_ids, run)?;
            let vocab = lexicon.vocab_mut().expect("the vocabulary was just made");
            (vocab.counts, vocab.document_counts) =
                tally.0.iter().map(|it| (it.count, u64::from(it.documents))).unzip();
            (lexicon, pass)
        } else {
            let (counts, mut pass, has_seen_tokens) = count(&rules, documents, fit.keeps_ids, run)?;
            if counts.terms.is_empty() {
                return Err(rules.no_terms(pass.documents, has_seen_tokens));
            }
            let (vocab, ids) = select(counts, &fit, &specials, pass.documents, run)?;
            pass.kept.ids.iter_mut().flatten().for_each(|place| *place = ids[*place as usize]);
            (Self::new(rules, Ids::Vocab(vocab.into())), pass)
        };

        let unknown_terms = lexicon.vocab_mut().map_or(0, |vocab| {
            let unknown_terms = pass.terms - vocab.counts.iter().sum::<u64>();
            vocab.special(Role::Unknown).inspect(|&id| vocab.counts[id as usize] = unknown_terms);
            unknown_terms
        });
        // Kept ids are summed up when they are used.
        if !fit.keeps_ids {
            run.note(|summary| {
                summary.tokens += pass.terms;
                summary.unknown_tokens += unknown_terms;
                summary.empty_documents += pass.empty_documents;
            });
        }
        let kept = Corpus(Source::Kept(pass.kept, lexicon.identity.clone()));
        Ok(Fitted {
            lexicon,
            documents: pass.documents,
            terms: pass.terms,
            hashed_document_counts,
            kept,
        })
    }

    /// Gives each batch of ids, with [`UNKNOWN`] for unknown terms, to `work` on some thread, and the
    /// results to `sink` in order.
    pub fn map_rows<T: Send>(
        &self,
        corpus: Corpus,
        run: &Run,
        work: impl Fn(Ragged) -> Result<T> + Sync,
        sink: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        match corpus.0 {
            Source::Documents(documents) => {
                let number = |scratch: &mut Box<Scratch>, batch: Batch| {
                    work(
                        self.rules
                            .number(scratch, Numbering::Fixed(&self.ids), &batch, run)?
                            .clone(),
                    )
                };
                let mut scratches =
                    run.map_with(documents.read(run), |_| self.spare.take(), number, sink)?;
                scratches.pop().into_iter().for_each(|scratch| self.spare.put(scratch));
                Ok(())
            }
            Source::Kept(kept, owner) => {
                require!(
                    Arc::ptr_eq(&owner, &self.identity),
                    "these ids were kept by another model"
                );
                kept.replay(run, work, sink)
            }
        }
    }

    fn count_known(
        &self,
        documents: Documents,
        keeps_ids: bool,
        run: &Run,
    ) -> Result<(Tally, Pass)> {
        let (mut tally, mut pass) = (Tally::default(), Pass::default());
        tally.add(&Ragged::default(), 0, self.size());
        self.map_rows(documents.into(), run, Ok, |rows| {
            tally.add(&rows, pass.documents, self.size());
            pass.add(Pass::of(&rows, 0, keeps_ids))
        })?;
        Ok((tally, pass))
    }

    fn vocab_mut(&mut self) -> Option<&mut Vocab> {
        match &mut self.ids {
            Ids::Vocab(vocab) => Arc::get_mut(vocab),
            Ids::Hashed(_) => None,
        }
    }
}

impl Kept {
    fn replay<T: Send>(
        self,
        run: &Run,
        work: impl Fn(Ragged) -> Result<T> + Sync,
        sink: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let renumber = |(thread, mut rows): (usize, Ragged)| {
            if let Some(ids) = self.ids.get(thread) {
                rows.values.iter_mut().for_each(|number| {
                    *number = ids.get(*number as usize).copied().unwrap_or(UNKNOWN)
                });
            }
            work(rows)
        };
        run.map("encoding", self.batches, renumber, sink)
    }
}

/// Counts every term. The kept numbers lead to places in the counts. The flag says whether there
/// was any token at all.
fn count(
    rules: &TermRules,
    documents: Documents,
    keeps_ids: bool,
    run: &Run,
) -> Result<(Counts, Pass, bool)> {
    let start = |thread| (thread, Scratch::default(), Interner::default(), Tally::default());
    let work = |(thread, scratch, table, tally): &mut (usize, Scratch, Interner, Tally),
                batch: Batch| {
        let rows = rules.number(scratch, Numbering::Growing(table), &batch, run)?;
        check_size(table.len())?;
        tally.add(rows, batch.first_document, table.len());
        Ok(Pass::of(rows, *thread, keeps_ids))
    };
    let mut pass = Pass::default();
    let threads = run.map_with(documents.read(run), start, work, |found| pass.add(found))?;
    let has_seen_tokens = threads.iter().any(|(_, scratch, ..)| scratch.has_seen_tokens);
    let parts =
        threads.into_iter().map(|(_, _, table, tally)| (table.into_words(), tally)).collect();
    let (counts, places) = merge(parts, run)?;
    if keeps_ids {
        pass.kept.ids = places;
    }
    Ok((counts, pass, has_seen_tokens))
}

impl Tokenizer {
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
        let rules = TermRules::new(self, &VocabOptions::default())?;
        let (counts, pass, _) = count(&rules, documents.into(), true, run)?;
        let mut all = Ragged::default();
        pass.kept.replay(run, Ok, |rows| {
            all.append(&rows);
            Ok(())
        })?;
        run.note(|summary| summary.count_rows(all.iter().map(<[u32]>::len)));
        Ok((counts.terms, all))
    }
}
