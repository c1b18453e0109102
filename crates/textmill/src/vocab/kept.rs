//! The ids of a corpus, kept so that it is read only once.

use std::sync::Arc;

use crate::buffers::RowsMut;
use crate::{Documents, Ragged, Result, Run};

/// What a fitted model is applied to: documents, or the ids that it kept while it was fitted.
pub struct Corpus<'a>(pub(super) Source<'a>);

pub(super) enum Source<'a> {
    Documents(Documents<'a>),
    /// With the identity of the lexicon that kept them.
    Kept(Kept, Arc<()>),
}

impl<'a, D: Into<Documents<'a>>> From<D> for Corpus<'a> {
    fn from(documents: D) -> Self {
        Self(Source::Documents(documents.into()))
    }
}

/// Each document's terms, as the thread that read it numbered them. They lie in one buffer, which
/// is renumbered in place and becomes the result: fresh memory costs as much as tokenizing does.
#[derive(Default)]
pub(super) struct Kept {
    rows: Ragged,
    /// Each batch's thread and number of rows.
    batches: Vec<(usize, usize)>,
    /// For each thread, the id of each of its numbers. Empty where the numbers are the ids.
    pub ids: Vec<Vec<u32>>,
}

impl Kept {
    pub fn push(&mut self, thread: usize, rows: &Ragged) {
        self.rows.append(rows);
        self.batches.push((thread, rows.len()));
    }

    /// Gives each batch of ids to `work` on some thread, and the results to `sink` in order.
    /// Returns all rows as `work` left them.
    pub fn replay<T: Send>(
        mut self,
        run: &Run,
        work: impl Fn(RowsMut) -> Result<T> + Sync,
        sink: impl FnMut(T) -> Result<()>,
    ) -> Result<Ragged> {
        let renumber = |(rows, &(thread, _)): (RowsMut, &(usize, usize))| {
            if let Some(ids) = self.ids.get(thread) {
                rows.values.iter_mut().for_each(|number| *number = ids[*number as usize]);
            }
            work(rows)
        };
        let batches = self.rows.batches(self.batches.iter().map(|&(_, size)| size));
        run.map("encoding", batches.zip(&self.batches), renumber, sink)?;
        Ok(self.rows)
    }
}
