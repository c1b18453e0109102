//! Search by the cosine of averaged word vectors.

use std::sync::Arc;

use super::{HitOptions, Hits};
use crate::files::container::{Container, Writer};
use crate::{Averaging, Documents, Result, Run, Tokenizer, Vectors, Vocab};

pub(super) struct VectorIndex {
    /// All of them, since a query may have words that no document has.
    pub words: Arc<Vectors>,
    documents: Vectors,
}

impl VectorIndex {
    pub fn fit(words: Arc<Vectors>, documents: Documents, run: &Run) -> Result<Self> {
        let means = words.document_vectors(documents, Averaging::Mean, run)?;
        Ok(Self::new(words, means.values))
    }

    fn new(words: Arc<Vectors>, means: Vec<f32>) -> Self {
        // Documents are found by row, and need no keys.
        let keys = std::iter::repeat_n("", means.len() / words.vector_size()).collect();
        let documents =
            Vectors::from_parts(Vocab::uncounted(keys).into(), words.vector_size(), means, None);
        Self { words, documents }
    }

    pub fn search(&self, queries: Documents, options: &HitOptions, run: &Run) -> Result<Vec<Hits>> {
        let means = self.words.document_vectors(queries, Averaging::Mean, run)?;
        self.answer(&means.values, false, options, run)
    }

    pub fn scores(&self, query: Documents, run: &Run) -> Result<Vec<f32>> {
        Ok(self
            .documents
            .cosines(&self.words.document_vectors(query, Averaging::Mean, run)?.values))
    }

    pub fn nearest(&self, options: &HitOptions, run: &Run) -> Result<Vec<Hits>> {
        self.answer(self.documents.values(), true, options, run)
    }

    /// A text with no known word has no direction: it finds nothing, and is never found.
    fn answer(
        &self,
        queries: &[f32],
        are_own: bool,
        options: &HitOptions,
        run: &Run,
    ) -> Result<Vec<Hits>> {
        let least = options.min_score.unwrap_or(f32::MIN);
        self.documents.nearest_rows(queries, are_own, options.topn, least, run)
    }

    pub fn store<'a>(&'a self, file: &mut Writer<'a>) {
        self.words.store(file);
        file.matrix("document_vectors", self.documents.values(), self.words.vector_size());
    }

    pub fn restore(
        tokenizer: Option<Tokenizer>,
        documents: usize,
        file: &Container,
    ) -> Result<Self> {
        let words = Vectors::restore(tokenizer, file)?;
        let means = file.array("document_vectors", Some(documents * words.vector_size()))?;
        Ok(Self::new(words.into(), means))
    }
}
