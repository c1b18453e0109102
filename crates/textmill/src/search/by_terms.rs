//! Search by shared terms: BM25 and TF-IDF.

use std::sync::Arc;

use super::lists::Lists;
use super::postings::{Postings, Sums};
use super::{HitOptions, Hits, IndexMethod, IndexOptions};
use crate::files::container::{Container, Writer};
use crate::work::Spare;
use crate::{Documents, Matrix, Result, Run, Tokenizer, Values, Vectorizer, Vocab};

/// The queries in one task of a thread.
const TASK: usize = 32;

pub(super) struct TermIndex {
    /// Weighs queries.
    vectorizer: Vectorizer,
    postings: Postings,
    spare: Spare<Sums>,
}

impl TermIndex {
    pub fn fit(
        tokenizer: &Tokenizer,
        options: &IndexOptions,
        documents: Documents,
        run: &Run,
    ) -> Result<Self> {
        let (fitted, matrix) =
            Vectorizer::fit_transform(tokenizer, options.for_documents(), documents, run)?;
        let (documents, terms) = (matrix.rows(), matrix.columns);
        // The lists by document and by term, and each document's opening words.
        let bytes = 16 * matrix.indices.len() + 100 * (documents + terms);
        run.require_room(bytes, "the index", "index fewer documents")?;
        let postings = Postings::new(lists(matrix).transposed(terms, run)?, documents);
        let vocab = fitted.vocab().expect("an index does not hash").clone();
        Self::new(fitted.tokenizer(), options, vocab, postings, documents)
    }

    fn new(
        tokenizer: &Tokenizer,
        options: &IndexOptions,
        vocab: Arc<Vocab>,
        postings: Postings,
        documents: usize,
    ) -> Result<Self> {
        let vectorizer =
            Vectorizer::with_counts(tokenizer, options.for_queries(), vocab, documents as u64)?;
        Ok(Self { vectorizer, postings, spare: Spare::default() })
    }

    pub fn tokenizer(&self) -> &Tokenizer {
        self.vectorizer.tokenizer()
    }

    pub fn vocab(&self) -> &Arc<Vocab> {
        self.vectorizer.vocab().expect("an index does not hash")
    }

    pub fn search(&self, queries: Documents, options: &HitOptions, run: &Run) -> Result<Vec<Hits>> {
        let queries = lists(self.vectorizer.transform(queries, run)?);
        self.answer(&self.postings, &queries, false, options, run)
    }

    pub fn scores(&self, query: Documents, run: &Run) -> Result<Vec<f32>> {
        Ok(self.postings.scores(lists(self.vectorizer.transform(query, run)?).get(0)))
    }

    pub fn nearest(
        &self,
        method: IndexMethod,
        options: &HitOptions,
        run: &Run,
    ) -> Result<Vec<Hits>> {
        let documents = self.vectorizer.documents() as usize;
        let mut rows = self.postings.lists.transposed(documents, run)?;
        if method == IndexMethod::Tfidf {
            return self.answer(&self.postings, &rows, true, options, run);
        }
        rows.normalise();
        let postings = Postings::new(rows.transposed(self.vocab().len(), run)?, documents);
        self.answer(&postings, &rows, true, options, run)
    }

    /// With `are_own`, the queries are the documents, and none finds itself.
    fn answer(
        &self,
        postings: &Postings,
        queries: &Lists,
        are_own: bool,
        options: &HitOptions,
        run: &Run,
    ) -> Result<Vec<Hits>> {
        let search = |sums: &mut Box<Sums>, first: usize| {
            let hits = |at| postings.search(queries.get(at), are_own.then_some(at), options, sums);
            Ok(Vec::from_iter((first..queries.len().min(first + TASK)).map(hits)))
        };
        let (tasks, mut found) = ((0..queries.len()).step_by(TASK).map(Ok), Vec::new());
        let sums = run.map_with(
            tasks,
            |_| self.spare.take(),
            search,
            |hits| {
                found.extend(hits);
                run.advance_by_count("searching", found.len(), Some(queries.len()));
                Ok(())
            },
        )?;
        sums.into_iter().take(1).for_each(|sums| self.spare.put(sums));
        Ok(found)
    }

    pub fn store<'a>(&'a self, file: &mut Writer<'a>) {
        self.vocab().store(file);
        self.postings.store(file);
    }

    pub fn restore(
        tokenizer: &Tokenizer,
        options: &IndexOptions,
        documents: usize,
        file: &Container,
    ) -> Result<Self> {
        let vocab = Vocab::restore(file)?;
        let postings = Postings::restore(file, vocab.document_counts(), documents)?;
        Self::new(tokenizer, options, vocab.into(), postings, documents)
            .map_err(|it| file.damaged(it))
    }
}

fn lists(matrix: Matrix) -> Lists {
    let Values::Float32(weights) = matrix.values else { unreachable!("the options say float32") };
    Lists { offsets: matrix.indptr, indices: matrix.indices, weights }
}
