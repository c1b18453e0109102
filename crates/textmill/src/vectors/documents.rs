//! A vector for each document.

use std::ops::Range;

use super::dense::{BLOCK_CELLS, DenseFormat};
use super::{Dense, Vectors};
use crate::encode::cells;
use crate::options::choice;
use crate::vocab::admit_result;
use crate::{
    Documents, Output, Result, Run, SpooledMatrix, Tokenizer, ValueType, Vectorizer,
    VectorizerOptions, Vocabulary, Weight, Weighting,
};

choice! {
    /// How the vectors of a document's words are averaged.
    pub enum Averaging {
        /// Each token counts the same.
        Mean,
        /// Each token counts by its smooth idf: that of the training corpus, or for imported vectors
        /// that of the documents at hand.
        Idf,
    }
}

impl Vectors {
    /// The average vector of each document's known words; zeros where it has none.
    /// Imported vectors use the default tokenizer, whose words match keys as in
    /// [`Vectors::matrix_for`].
    ///
    /// # Errors
    /// If reading fails, or the result would pass 2³² cells.
    pub fn document_vectors<'a>(
        &self,
        documents: impl Into<Documents<'a>>,
        weight: Averaging,
        run: &Run,
    ) -> Result<Dense> {
        let counts = self.count(documents.into(), weight, run)?;
        let size = cells(counts.matrix.indices.len(), self.size, "take the documents in batches")?;
        admit_result(size * size_of::<f32>(), run)?;
        let mut all = vec![0.0; size];
        let mut rest = &mut all[..];
        let parts = counts.blocks().into_iter().map(|rows| {
            (rest.split_off_mut(..rows.len() * self.size).expect("the rows were counted"), rows)
        });
        run.map("averaging", parts, |(means, rows)| counts.average(rows, means), Ok)?;
        Ok(Dense { values: all, columns: self.size })
    }

    /// Writes [`Vectors::document_vectors`] as [`Dense::write`] does, within the memory budget.
    ///
    /// # Errors
    /// If the output names no such format, or reading or writing fails.
    pub fn write_document_vectors<'a>(
        &self,
        documents: impl Into<Documents<'a>>,
        weight: Averaging,
        output: &mut Output,
        run: &Run,
    ) -> Result<()> {
        let (format, counts) =
            (DenseFormat::of(output)?, self.count(documents.into(), weight, run)?);
        let average = |rows: Range<usize>| {
            let mut means = vec![0.0; rows.len() * self.size];
            counts.average(rows, &mut means).map(|()| means)
        };
        format.write(counts.blocks(), self.size, average, output, run)
    }

    fn count(&self, documents: Documents, weight: Averaging, run: &Run) -> Result<WordCounts<'_>> {
        let matrix = self.counter()?.spool(documents, run)?;
        let idf = match &self.training {
            _ if weight == Averaging::Mean => None,
            Some(training) => {
                Some(Weighting::default().idf(self.vocab.document_counts(), training.documents))
            }
            None => {
                let mut document_counts = vec![0; self.vocab.len()];
                matrix.indices.values.replay(run, |words| {
                    words.iter().for_each(|&word| document_counts[word as usize] += 1);
                    Ok(())
                })?;
                Some(Weighting::default().idf(&document_counts, matrix.indices.len() as u64))
            }
        };
        Ok(WordCounts { vectors: self, matrix, idf })
    }

    pub(crate) fn counter(&self) -> Result<&Vectorizer> {
        if let Some(counter) = self.counter.get() {
            return Ok(counter);
        }
        let weighting = Weighting {
            weight: Weight::Count,
            dtype: Some(ValueType::Float32),
            ..Default::default()
        };
        let mut options = VectorizerOptions { weighting, ..Default::default() };
        let counter = match &self.training {
            Some(training) => {
                Vectorizer::with_vocab(&training.tokenizer, options, self.vocab.clone())?
            }
            None => {
                options.vocab.vocabulary = Some(Vocabulary::from(&*self.vocab));
                // Its own run, because keys that no text can match are no news here.
                Vectorizer::fit(&Tokenizer::default(), options, &[""; 0], &Run::new())?
            }
        };
        Ok(self.counter.get_or_init(|| counter))
    }
}

/// How often each document has each word.
struct WordCounts<'a> {
    vectors: &'a Vectors,
    matrix: SpooledMatrix,
    idf: Option<Vec<f64>>,
}

impl WordCounts<'_> {
    fn blocks(&self) -> Vec<Range<usize>> {
        self.matrix.indices.blocks(BLOCK_CELLS / self.vectors.size)
    }

    /// Adds the vectors of some documents to `means`.
    fn average(&self, rows: Range<usize>, means: &mut [f32]) -> Result<()> {
        let block = self.matrix.load(rows)?;
        let (words, times) =
            (block.indices.values(), bytemuck::pod_collect_to_vec::<_, f32>(&block.values));
        let weight = |at: usize| {
            times[at] * self.idf.as_ref().map_or(1.0, |idf| idf[words[at] as usize] as f32)
        };
        for (ends, mean) in
            block.indices.offsets().windows(2).zip(means.chunks_mut(self.vectors.size))
        {
            let total: f32 = (ends[0]..ends[1]).map(weight).sum();
            for (at, &word) in (ends[0]..).zip(&words[ends[0]..ends[1]]) {
                let share = weight(at) / total;
                mean.iter_mut()
                    .zip(self.vectors.row(word))
                    .for_each(|(sum, it)| *sum += share * it);
            }
        }
        Ok(())
    }
}
