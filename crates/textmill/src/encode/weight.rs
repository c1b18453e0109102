//! From counts to weights. `docs/vectorize.md` has the formulas.

use super::ValueType;
use crate::Result;
use crate::error::require;
use crate::options::{choice, options};

options! {
    /// How counts become the values of a matrix.
    pub struct Weighting {
        /// The kind of value.
        [arg(long, default_value = "tfidf")]
        weight: Weight = Weight::Tfidf,

        /// The term frequency, for count and tfidf.
        [arg(long, default_value = "raw")]
        tf: Tf = Tf::Raw,

        /// The inverse document frequency, for tfidf.
        [arg(long, default_value = "smooth")]
        idf: Idf = Idf::Smooth,

        /// How each row is scaled.
        [arg(long, default_value = "auto")]
        norm: Norm = Norm::Auto,

        /// For bm25, how slowly repeats of a term stop adding weight.
        [arg(long, default_value = "1.5")]
        k1: f64 = 1.5,

        /// For bm25, how much long documents are held back, from 0 to 1.
        [arg(long, default_value = "0.75")]
        b: f64 = 0.75,

        /// The type of the values. By default int64 for whole numbers, and else float64.
        [arg(long)]
        dtype: Option<ValueType> = None,
    }
}

choice! {
    /// The kind of value.
    pub enum Weight {
        /// The term frequency.
        Count,
        /// 1 for each term that is there.
        Binary,
        /// The term frequency times the inverse document frequency.
        Tfidf,
        /// Lucene's BM25.
        Bm25,
    }
}

choice! {
    /// The term frequency.
    pub enum Tf {
        /// The count.
        Raw,
        /// The count divided by the document's number of terms.
        Length,
        /// 1 + ln count.
        Log,
        /// 1.
        Binary,
    }
}

choice! {
    /// The inverse document frequency of a term that is in df of N documents.
    pub enum Idf {
        /// 1 + ln((N + 1) / (df + 1)).
        Smooth,
        /// ln(N / df).
        Textbook,
        /// 1 + ln(N / df), which is scikit-learn's without smoothing.
        Unsmoothed,
    }
}

choice! {
    /// How each row is scaled.
    pub enum Norm {
        /// l2 for tfidf, and else none.
        Auto,
        /// Absolute values sum to 1.
        L1,
        /// Squares sum to 1.
        L2,
        /// Not at all.
        None,
    }
}

impl Weighting {
    /// Checks the options, and fills in the norm and the type.
    pub(super) fn resolve(&mut self) -> Result<()> {
        let plain = Self::default();
        let (is_tfidf, is_bm25) = (self.weight == Weight::Tfidf, self.weight == Weight::Bm25);
        require!(
            self.tf == plain.tf || is_tfidf || self.weight == Weight::Count,
            "`tf` is for the `weight` count or tfidf"
        );
        require!(self.idf == plain.idf || is_tfidf, "`idf` is for the `weight` tfidf");
        require!(
            (self.k1, self.b) == (plain.k1, plain.b) || is_bm25,
            "`k1` and `b` are for the `weight` bm25"
        );
        require!(
            (0.0..=1e6).contains(&self.k1) && (0.0..=1.0).contains(&self.b),
            "`k1` must be from 0 to a million, and `b` from 0 to 1"
        );
        if self.norm == Norm::Auto {
            self.norm = if is_tfidf { Norm::L2 } else { Norm::None };
        }
        let is_whole =
            !self.uses_idf() && matches!(self.tf, Tf::Raw | Tf::Binary) && self.norm == Norm::None;
        let dtype =
            *self.dtype.get_or_insert(if is_whole { ValueType::Int64 } else { ValueType::Float64 });
        require!(
            is_whole || matches!(dtype, ValueType::Float32 | ValueType::Float64),
            "these weights are not whole numbers; set `dtype` to float32 or float64"
        );
        Ok(())
    }

    pub(super) fn uses_idf(&self) -> bool {
        matches!(self.weight, Weight::Tfidf | Weight::Bm25)
    }

    pub(super) fn is_binary(&self) -> bool {
        self.weight == Weight::Binary || self.tf == Tf::Binary
    }

    /// The idf of each term. Where the formula would divide by a df of 0, it is 0.
    pub(crate) fn idf(&self, document_counts: &[u64], documents: u64) -> Vec<f64> {
        let total = documents as f64;
        let formula = |count: u64| match (self.weight, self.idf, count as f64) {
            (Weight::Bm25, _, df) => (1.0 + (total - df + 0.5) / (df + 0.5)).ln(),
            (_, Idf::Smooth, df) => ((total + 1.0) / (df + 1.0)).ln() + 1.0,
            (_, _, 0.0) => 0.0,
            (_, Idf::Textbook, df) => (total / df).ln(),
            (_, Idf::Unsmoothed, df) => (total / df).ln() + 1.0,
        };
        // Nearly all terms are rare.
        let rare: Vec<f64> = (0..64).map(formula).collect();
        let idf = |&df: &u64| rare.get(df as usize).copied().unwrap_or_else(|| formula(df));
        document_counts.iter().map(idf).collect()
    }
}

/// A [`Weighting`] with what it learned from a corpus.
pub(super) struct Weigher<'a> {
    pub weighting: &'a Weighting,
    pub idf: Option<&'a [f64]>,
    pub average_length: f64,
}

impl Weigher<'_> {
    /// Turns the counts of a document of `length` terms into its weights.
    pub fn weigh(&self, columns: &[u32], values: &mut [f64], length: usize) {
        let Weighting { weight, tf, norm, k1, b, .. } = *self.weighting;
        match (weight, tf) {
            (Weight::Binary, _) | (_, Tf::Binary) => values.fill(1.0),
            (Weight::Bm25, _) => {
                let damping = k1 * (1.0 - b + b * length as f64 / self.average_length);
                values.iter_mut().for_each(|count| *count /= *count + damping);
            }
            (_, Tf::Length) => values.iter_mut().for_each(|count| *count /= length as f64),
            (_, Tf::Log) => values
                .iter_mut()
                .filter(|count| **count != 1.0)
                .for_each(|count| *count = count.ln() + 1.0),
            (_, Tf::Raw) => {}
        }
        if let Some(idf) = self.idf {
            values
                .iter_mut()
                .zip(columns)
                .for_each(|(value, &column)| *value *= idf[column as usize]);
        }
        let size = match norm {
            Norm::L1 => values.iter().map(|value| value.abs()).sum(),
            Norm::L2 => values.iter().map(|value| value * value).sum::<f64>().sqrt(),
            Norm::Auto | Norm::None => return,
        };
        if size != 0.0 {
            values.iter_mut().for_each(|value| *value /= size);
        }
    }
}
