//! A vector for each document.

use super::{Dense, Vectors};
use crate::encode::cells;
use crate::options::choice;
use crate::{
    Documents, Matrix, Result, Run, Tokenizer, ValueType, Values, Vectorizer, VectorizerOptions,
    Vocabulary, Weight, Weighting,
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
        let counts = self.counter()?.transform(documents.into(), run)?;
        let Matrix { indptr, indices, values: Values::Float32(times), .. } = &counts else {
            unreachable!("it counts in float32")
        };
        let idf = (weight == Averaging::Idf).then(|| match &self.training {
            Some(training) => {
                Weighting::default().idf(self.vocab.document_counts(), training.documents)
            }
            None => {
                let mut document_counts = vec![0; self.vocab.len()];
                indices.iter().for_each(|&word| document_counts[word as usize] += 1);
                Weighting::default().idf(&document_counts, counts.rows() as u64)
            }
        });

        let mut all = vec![0.0; cells(counts.rows(), self.size, "take the documents in batches")?];
        let average = |(batch, means): (usize, &mut [f32])| {
            for (ends, mean) in indptr[batch * 256..].windows(2).zip(means.chunks_mut(self.size)) {
                let weight = |at: usize| {
                    times[at] * idf.as_ref().map_or(1.0, |idf| idf[indices[at] as usize] as f32)
                };
                let total: f32 = (ends[0]..ends[1]).map(weight).sum();
                for (at, &word) in (ends[0]..).zip(&indices[ends[0]..ends[1]]) {
                    let share = weight(at) / total;
                    mean.iter_mut()
                        .zip(self.row(word))
                        .for_each(|(sum, value)| *sum += share * value);
                }
            }
            Ok(())
        };
        run.map("averaging", all.chunks_mut(256 * self.size).enumerate(), average, Ok)?;
        Ok(Dense { values: all, columns: self.size })
    }

    fn counter(&self) -> Result<&Vectorizer> {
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
