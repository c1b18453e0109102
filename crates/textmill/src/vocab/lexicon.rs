//! The way from documents to rows of ids.

use std::borrow::Cow;
use std::sync::Arc;

use super::kept::{Kept, Source};
use super::terms::{Numbering, Scratch};
use super::{Corpus, Counts, Hashing, TermRules, Vocab};
use crate::buffers::RowsMut;
use crate::error::require;
use crate::work::Spare;
use crate::{Batch, Documents, Ragged, Result, Run};

/// Where ids come from.
pub(crate) enum Ids {
    Vocab(Arc<Vocab>),
    Hashed(Hashing),
}

/// Term rules and ids: the part that an encoder and a vectorizer have in common.
pub(crate) struct Lexicon {
    pub rules: TermRules,
    pub ids: Ids,
    /// Of all terms, if the options asked to keep them.
    pub counts: Option<Counts>,
    spare: Spare<Scratch>,
    /// Tells this lexicon's kept ids from another's.
    identity: Arc<()>,
}

impl Lexicon {
    pub fn new(rules: TermRules, ids: Ids) -> Self {
        Self { rules, ids, counts: None, spare: Spare::default(), identity: Arc::default() }
    }

    pub fn vocab(&self) -> Option<&Arc<Vocab>> {
        match &self.ids {
            Ids::Vocab(vocab) => Some(vocab),
            Ids::Hashed(_) => None,
        }
    }

    pub(super) fn vocab_mut(&mut self) -> Option<&mut Vocab> {
        match &mut self.ids {
            Ids::Vocab(vocab) => Arc::get_mut(vocab),
            Ids::Hashed(_) => None,
        }
    }

    /// The counts that were kept, or else those that the vocabulary tells. `totals` are the numbers
    /// of documents and of terms, where they are known.
    pub fn all_counts(&self, has_fixed_ids: bool, totals: [u64; 2]) -> Cow<'_, Counts> {
        let Some(vocab) = self.vocab().filter(|_| self.counts.is_none()) else {
            return self.counts.as_ref().map_or_else(Cow::default, Cow::Borrowed);
        };
        let (counts, document_counts) = (vocab.counts(), vocab.document_counts());
        let documents = document_counts.iter().copied().fold(totals[0], u64::max);
        let totals =
            [documents, totals[1].max(counts.iter().fold(0, |sum, &it| it.saturating_add(sum)))];
        Cow::Owned(match has_fixed_ids {
            true => Counts::of_ids(counts, document_counts, totals),
            false => Counts::of_vocab(vocab, totals),
        })
    }

    /// The number of ids or columns.
    pub fn size(&self) -> usize {
        match &self.ids {
            Ids::Vocab(vocab) => vocab.len(),
            Ids::Hashed(hashing) => hashing.columns as usize,
        }
    }

    /// Gives each batch of ids, with `UNKNOWN` for unknown terms, to `work` on some thread, and the
    /// results to `sink` in order.
    pub fn stream<T: Send>(
        &self,
        corpus: Corpus,
        run: &Run,
        work: impl Fn(RowsMut) -> Result<T> + Sync,
        sink: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        match corpus.0 {
            Source::Documents(documents) => {
                self.read(documents, run, |rows| work(rows.as_mut()), sink)
            }
            Source::Kept(kept, owner) => self.claim(*kept, &owner)?.replay(run, work, sink),
        }
    }

    /// Like [`Self::stream`], but returns all rows as `work` left them, and its result for each batch.
    pub fn collect<T: Send>(
        &self,
        corpus: Corpus,
        run: &Run,
        work: impl Fn(RowsMut) -> T + Sync,
    ) -> Result<(Ragged, Vec<T>)> {
        let documents = match corpus.0 {
            Source::Documents(documents) => documents,
            Source::Kept(kept, owner) => return self.claim(*kept, &owner)?.collect(run, work),
        };
        let (mut all, mut results) = (Ragged::default(), Vec::new());
        let work = |rows: &mut Ragged| Ok((work(rows.as_mut()), rows.clone()));
        self.read(documents, run, work, |(result, rows)| {
            results.push(result);
            all.append(&rows);
            admit_result(all.bytes(), run)
        })?;
        Ok((all, results))
    }

    pub(super) fn read<T: Send>(
        &self,
        documents: Documents,
        run: &Run,
        work: impl Fn(&mut Ragged) -> Result<T> + Sync,
        sink: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let number = |scratch: &mut Box<Scratch>, batch: Batch| {
            work(self.rules.number(scratch, Numbering::Fixed(&self.ids), &batch, run)?)
        };
        let batches = self.rules.tokenizer.read(documents, run);
        let scratches = run.map_with(batches, |_| self.spare.take(), number, sink)?;
        scratches.into_iter().take(1).for_each(|scratch| self.spare.put(scratch));
        Ok(())
    }

    pub(super) fn corpus_of(&self, kept: Kept) -> Corpus<'static> {
        Corpus(Source::Kept(kept.into(), self.identity.clone()))
    }

    fn claim(&self, kept: Kept, owner: &Arc<()>) -> Result<Kept> {
        require!(Arc::ptr_eq(owner, &self.identity), "these ids were kept by another model");
        Ok(kept)
    }
}

/// Fails unless a result of this size fits the memory budget.
pub(crate) fn admit_result(bytes: usize, run: &Run) -> Result<()> {
    let remedy =
        "take fewer documents at a time; the command's tokenize, encode and vectorize stream";
    run.require_room(bytes, "the result", remedy)
}
