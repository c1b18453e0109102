//! How a classifier is trained.

use crate::error::require;
use crate::options::{choice, options};
use crate::{
    Analyzer, Frequency, Result, VectorizerOptions, Vectors, VocabOptions, Weight, Weighting,
};

options! {
    /// How a [`Classifier`](super::Classifier) is trained. What is not set is chosen for the method
    /// and the corpus.
    pub struct ClassifierOptions {
        /// The kind of model.
        [arg(long, default_value = "linear")]
        method: ClassifierMethod = ClassifierMethod::Linear,

        /// The shortest and the longest n-gram. By default 1,2, or 1,1 for naive-bayes.
        [arg(long, value_name = "MIN,MAX", value_parser = crate::vocab::parse_range)]
        ngram_range: Option<(usize, usize)> = None,

        /// What n-grams are made of.
        [arg(long, default_value = "word")]
        analyzer: Analyzer = Analyzer::Word,

        /// Drop terms that are in fewer documents than this: a number, or a share such as 0.01. By
        /// default 2 for over 2 MiB of text, except with naive-bayes, and else 1.
        [arg(long, value_name = "N|SHARE")]
        min_df: Option<Frequency> = None,

        /// Keep only this many of the commonest terms.
        [arg(long, value_name = "N")]
        max_features: Option<usize> = None,

        /// For naive-bayes, keep the counts of pruned terms too, so that the model can be merged.
        [arg(long)]
        keep_counts: bool = false,

        /// How much each class counts.
        [arg(long)]
        class_weight: Option<ClassWeight> = None,

        /// For linear, the cost of a mistake in training: less gives a smoother model. By default
        /// 0.5.
        [arg(long, value_name = "C")]
        cost: Option<f32> = None,

        /// For naive-bayes, the values of the terms: count, which is the default, binary or tfidf.
        [arg(long, hide_possible_values = true)]
        weight: Option<Weight> = None,

        /// For naive-bayes, what is added to each count. By default 1.
        [arg(long)]
        alpha: Option<f64> = None,

        /// For embedding, the number of values in each vector. By default 16, or one for each class
        /// up to 128, or that of the initial vectors.
        [arg(long, value_name = "N")]
        vector_size: Option<usize> = None,

        /// For embedding, the units of a hidden layer. By default there is none.
        [arg(long, value_name = "N")]
        hidden_size: Option<usize> = None,

        /// For embedding, the passes over the corpus. By default more for a small one.
        [arg(long, value_name = "N")]
        epochs: Option<usize> = None,

        /// For embedding, the learning rate at the start. By default higher for more classes.
        [arg(long, value_name = "RATE")]
        learning_rate: Option<f32> = None,

        /// Hold out one of this many parts to score the model, and of a small corpus each in turn.
        /// With 0 nothing is scored, and probabilities are not calibrated.
        [arg(long, default_value = "5", value_name = "N")]
        folds: usize = 5,

        /// The seed of the random choices.
        [arg(long, default_value = "1", value_name = "N")]
        seed: u64 = 1,
    }
}

choice! {
    /// A kind of classifier.
    pub enum ClassifierMethod {
        /// A linear support vector machine, with calibrated probabilities.
        Linear,
        /// Multinomial naive Bayes.
        NaiveBayes,
        /// Averaged term vectors, an optional hidden layer and a softmax.
        Embedding,
    }
}

choice! {
    /// How much each class counts.
    pub enum ClassWeight {
        /// All classes the same, however few rows they have. Rare ones are then predicted more often.
        Balanced,
    }
}

/// Past this much text, the terms of a single document are most of the model and add little to it.
pub(super) const LARGE_CORPUS: usize = 2 << 20;

impl ClassifierOptions {
    pub(super) fn validate(&self, initial: Option<&Vectors>) -> Result<()> {
        use ClassifierMethod::{Embedding, Linear, NaiveBayes};
        for (name, is_set, method) in [
            ("cost", self.cost.is_some(), Linear),
            ("weight", self.weight.is_some(), NaiveBayes),
            ("alpha", self.alpha.is_some(), NaiveBayes),
            ("vector_size", self.vector_size.is_some(), Embedding),
            ("hidden_size", self.hidden_size.is_some(), Embedding),
            ("epochs", self.epochs.is_some(), Embedding),
            ("learning_rate", self.learning_rate.is_some(), Embedding),
            ("initial", initial.is_some(), Embedding),
        ] {
            require!(
                !is_set || self.method == method,
                "`{name}` is for the `method` {}",
                serde_json::json!(method).as_str().unwrap_or_default()
            );
        }
        for (name, value, least, most) in [
            ("cost", self.cost.map(f64::from), 0.999e-6, 1e6),
            ("alpha", self.alpha, 0.0, 1e6),
            ("learning_rate", self.learning_rate.map(f64::from), 0.999e-6, 100.0),
            ("vector_size", self.vector_size.map(|it| it as f64), 1.0, 4096.0),
            ("hidden_size", self.hidden_size.map(|it| it as f64), 0.0, 4096.0),
            ("epochs", self.epochs.map(|it| it as f64), 1.0, 1e5),
        ] {
            require!(
                value.is_none_or(|value| (least..=most).contains(&value)),
                "`{name}` must be from {} to {most}",
                (least * 1e6).round() / 1e6
            );
        }
        if self.keep_counts {
            self.require_counting()?;
        }
        require!(matches!(self.folds, 0 | 2..=100), "`folds` must be 0, or from 2 to 100");
        require!(self.weight != Some(Weight::Bm25), "`weight` must be count, binary or tfidf");
        let size = initial.map(Vectors::vector_size);
        require!(
            size.is_none() || self.vector_size.is_none() || size == self.vector_size,
            "the `initial` vectors have {} values; leave out `vector_size`",
            size.unwrap_or(0)
        );
        Ok(())
    }

    /// Chooses what was not set and is needed to read the corpus.
    pub(super) fn resolve_terms(&mut self, is_large: bool) {
        let is_bayes = self.method == ClassifierMethod::NaiveBayes;
        self.ngram_range.get_or_insert(if is_bayes { (1, 1) } else { (1, 2) });
        self.min_df.get_or_insert(Frequency::Documents(1 + u64::from(is_large && !is_bayes)));
        if is_bayes {
            self.weight.get_or_insert(Weight::Count);
        }
    }

    /// Chooses the rest, for this many rows and classes.
    pub(super) fn resolve_model(&mut self, rows: usize, classes: usize, initial: Option<&Vectors>) {
        match self.method {
            ClassifierMethod::Linear => _ = self.cost.get_or_insert(0.5),
            ClassifierMethod::NaiveBayes => _ = self.alpha.get_or_insert(1.0),
            ClassifierMethod::Embedding => {
                let size = classes.min(128).next_multiple_of(16);
                self.vector_size.get_or_insert(initial.map_or(size, Vectors::vector_size));
                self.epochs.get_or_insert((20_000 / rows.max(1)).clamp(5, 100));
                // With more classes, each one's weights learn from fewer of the rows.
                let rate = match self.hidden_size.get_or_insert(0) {
                    0 => classes.min(25) as f32 / 100.0,
                    _ => classes.min(10) as f32 / 200.0,
                };
                self.learning_rate.get_or_insert(rate);
            }
        }
    }

    /// How documents become rows.
    pub(super) fn vectorizer(&self) -> VectorizerOptions {
        let plain = VocabOptions::default();
        let vocab = VocabOptions {
            ngram_range: self.ngram_range.unwrap_or(plain.ngram_range),
            analyzer: self.analyzer,
            min_df: self.min_df.unwrap_or(plain.min_df),
            max_features: self.max_features,
            keep_counts: self.keep_counts,
            ..plain
        };
        let weight = self.weight.unwrap_or(Weight::Binary);
        let weighting = Weighting { weight, ..Default::default() };
        VectorizerOptions { vocab, weighting, ..Default::default() }
    }
}
