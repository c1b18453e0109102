//! How documents are indexed and found.

use crate::error::require;
use crate::options::{choice, options};
use crate::{
    Analyzer, Result, Tokenizer, ValueType, VectorizerOptions, Vectors, VocabOptions, Weight,
    Weighting,
};

options! {
    /// How an [`Index`](super::Index) compares documents.
    pub struct IndexOptions {
        /// The score.
        [arg(long, default_value = "bm25")]
        method: IndexMethod = IndexMethod::Bm25,

        /// The shortest and the longest n-gram, such as 1,2.
        [arg(long, default_value = "1,1", value_name = "MIN,MAX", value_parser = crate::vocab::parse_range)]
        ngram_range: (usize, usize) = (1, 1),

        /// What n-grams are made of.
        [arg(long, default_value = "word")]
        analyzer: Analyzer = Analyzer::Word,

        /// For bm25, how slowly repeats of a term stop adding weight.
        [arg(long, default_value = "1.5")]
        k1: f64 = 1.5,

        /// For bm25, how much long documents are held back, from 0 to 1.
        [arg(long, default_value = "0.75")]
        b: f64 = 0.75,
    }
}

choice! {
    /// How a query and a document are compared.
    pub enum IndexMethod {
        /// Lucene's BM25.
        Bm25,
        /// The cosine of TF-IDF rows.
        Tfidf,
        /// The cosine of averaged word vectors.
        Vectors,
    }
}

options! {
    /// Which documents are returned.
    pub struct HitOptions {
        /// The most hits for each query.
        [arg(long, default_value = "10", value_name = "N")]
        topn: usize = 10,

        /// Leave out hits that score less than this.
        [arg(long, value_name = "SCORE", allow_negative_numbers = true)]
        min_score: Option<f32> = None,
    }
}

impl IndexOptions {
    pub(super) fn validate(&self, tokenizer: &Tokenizer, vectors: Option<&Vectors>) -> Result<()> {
        require!(
            !tokenizer.options().sentences,
            "a hit is a whole document; leave out `sentences`"
        );
        require!(
            !vectors.and_then(Vectors::training).is_some_and(|it| it.tokenizer.options().sentences),
            "these `vectors` split documents into sentences; convert them to .bin, which has no tokenizer"
        );
        let has_vectors = vectors.is_some();
        let plain = Self { method: self.method, ..Self::default() };
        require!(
            has_vectors == (self.method == IndexMethod::Vectors),
            "the `method` vectors and word `vectors` go together; give both or neither"
        );
        require!(
            (self.k1, self.b) == (plain.k1, plain.b) || self.method == IndexMethod::Bm25,
            "`k1` and `b` are for the `method` bm25"
        );
        require!(
            !has_vectors || *self == plain && tokenizer.options() == Tokenizer::default().options(),
            "word `vectors` bring their own tokens; leave out `ngram_range`, `analyzer` and the \
             tokenizer's options"
        );
        Ok(())
    }

    /// How documents are weighted.
    pub(super) fn for_documents(&self) -> VectorizerOptions {
        let weight = if self.method == IndexMethod::Bm25 { Weight::Bm25 } else { Weight::Tfidf };
        self.with(Weighting { weight, k1: self.k1, b: self.b, ..Default::default() })
    }

    /// How queries are weighted, so that a score is a dot product.
    pub(super) fn for_queries(&self) -> VectorizerOptions {
        let weight = if self.method == IndexMethod::Bm25 { Weight::Count } else { Weight::Tfidf };
        self.with(Weighting { weight, ..Default::default() })
    }

    fn with(&self, mut weighting: Weighting) -> VectorizerOptions {
        weighting.dtype = Some(ValueType::Float32);
        let (ngram_range, analyzer) = (self.ngram_range, self.analyzer);
        let vocab = VocabOptions { ngram_range, analyzer, ..Default::default() };
        VectorizerOptions { vocab, weighting, ..Default::default() }
    }
}
