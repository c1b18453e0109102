//! The way from documents to rows of ids.

use std::sync::Arc;

use super::kept::{Kept, Source};
use super::terms::{Numbering, Scratch};
use super::{Corpus, Hashing, TermRules, Vocab};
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
    spare: Spare<Scratch>,
    /// Tells this lexicon's kept ids from another's.
    identity: Arc<()>,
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
            Source::Kept(kept, owner) => {
                self.claim(kept, &owner)?.replay(run, work, sink).map(drop)
            }
        }
    }

    /// Like [`Self::stream`], but returns all rows as `work` left them, and its result for each batch.
    pub fn collect<T: Send>(
        &self,
        corpus: Corpus,
        run: &Run,
        work: impl Fn(RowsMut) -> T + Sync,
    ) -> Result<(Ragged, Vec<T>)> {
        let (mut all, mut results) = (Ragged::default(), Vec::new());
        match corpus.0 {
            Source::Documents(documents) => {
                let work = |rows: &mut Ragged| Ok((work(rows.as_mut()), rows.clone()));
                self.read(documents, run, work, |(result, rows)| {
                    results.push(result);
                    all.append(&rows);
                    Ok(())
                })?;
            }
            Source::Kept(kept, owner) => {
                let sink = |result| {
                    results.push(result);
                    Ok(())
                };
                all = self.claim(kept, &owner)?.replay(run, |rows| Ok(work(rows)), sink)?;
            }
        }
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
        Corpus(Source::Kept(kept, self.identity.clone()))
    }

    fn claim(&self, kept: Kept, owner: &Arc<()>) -> Result<Kept> {
        require!(Arc::ptr_eq(owner, &self.identity), "these ids were kept by another model");
        Ok(kept)
    }
}
