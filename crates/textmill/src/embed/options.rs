//! How word vectors are trained.

use crate::Result;
use crate::encode::check_window;
use crate::error::require;
use crate::options::{choice, options};

options! {
    /// How word vectors are trained. What is not set is chosen for the method and the corpus.
    pub struct EmbedOptions {
        /// The way to train.
        [arg(long, default_value = "skipgram")]
        method: Method = Method::Skipgram,

        /// The number of values in each vector.
        [arg(long, default_value = "100", value_name = "N")]
        vector_size: usize = 100,

        /// The most words on each side that count as a word's context.
        [arg(long, value_name = "N")]
        window: Option<usize> = None,

        /// Drop words that occur fewer times than this.
        [arg(long, default_value = "5", value_name = "N")]
        min_count: u64 = 5,

        /// Keep only this many of the commonest words.
        [arg(long, value_name = "N")]
        max_features: Option<usize> = None,

        /// The passes over the corpus. By default word2vec makes more over a small one.
        [arg(long, value_name = "N")]
        epochs: Option<usize> = None,

        /// For word2vec, the words drawn as wrong answers for each right one.
        [arg(long, value_name = "N")]
        negative: Option<usize> = None,

        /// Thin out words that make up more than this share of the corpus. 0 keeps them all.
        [arg(long, value_name = "SHARE")]
        sample: Option<f64> = None,

        /// The learning rate at the start.
        [arg(long, alias = "alpha", value_name = "RATE")]
        learning_rate: Option<f32> = None,

        /// For GloVe, the count from which a pair of words has its full weight.
        [arg(long, value_name = "COUNT")]
        x_max: Option<f32> = None,

        /// The parts that the vocabulary is split into: the most threads that can train. It changes
        /// the result, as the number of threads does not.
        [arg(long, value_name = "N")]
        parts: Option<usize> = None,

        /// The seed of the random choices.
        [arg(long, default_value = "1", value_name = "N")]
        seed: u64 = 1,
    }
}

choice! {
    /// A way to train word vectors.
    pub enum Method {
        /// word2vec: a word predicts each word near it.
        Skipgram,
        /// word2vec: the mean of the words near a word predicts it.
        Cbow,
        /// Dot products are fitted to the logarithms of co-occurrence counts.
        Glove,
    }
}

/// [`EmbedOptions`] with every choice made.
pub(super) struct Plan {
    pub size: usize,
    pub window: usize,
    pub epochs: usize,
    pub negative: usize,
    pub rate: f32,
    pub x_max: f32,
}

impl EmbedOptions {
    pub(super) fn validate(&self) -> Result<()> {
        require!(
            self.learning_rate.is_none_or(|rate| rate <= 100.0),
            "`learning_rate` must be at most 100; leave it out for the default"
        );
        check_window(self.window.unwrap_or(1), self.sample.unwrap_or(0.0))?;
        for (name, value, most) in [
            ("vector_size", Some(self.vector_size), 4096),
            ("epochs", self.epochs, 100_000),
            ("negative", self.negative, 100),
            ("parts", self.parts, 128),
        ] {
            require!(
                value.is_none_or(|value| (1..=most).contains(&value)),
                "`{name}` must be from 1 to {most}"
            );
        }
        for (name, value) in [("learning_rate", self.learning_rate), ("x_max", self.x_max)] {
            require!(
                value.is_none_or(|value| value.is_normal() && value > 0.0),
                "`{name}` must be above 0"
            );
        }
        let is_glove = self.method == Method::Glove;
        require!(
            self.negative.is_none() || !is_glove,
            "`negative` is for word2vec, not for the `method` glove"
        );
        require!(self.x_max.is_none() || is_glove, "`x_max` is for the `method` glove");
        Ok(())
    }

    /// Chooses what was not set, but for the parts, for a corpus of this many tokens.
    pub(super) fn resolve(&mut self, tokens: usize) -> Plan {
        let (is_glove, tokens) = (self.method == Method::Glove, tokens.max(1) as f64);
        // word2vec needs more passes over a small corpus, and less thinning. GloVe would overfit.
        let epochs = if is_glove {
            12
        } else {
            (5.0 * (17e6 / tokens).cbrt().clamp(1.0, 8.0)).round() as usize
        };
        self.sample.get_or_insert(if is_glove { 0.0 } else { (100.0 / tokens).clamp(1e-4, 1e-3) });
        let rate = match self.method {
            Method::Skipgram => 0.045,
            Method::Cbow => 0.06,
            Method::Glove => 0.15,
        };
        Plan {
            size: self.vector_size,
            window: *self.window.get_or_insert(if is_glove { 15 } else { 5 }),
            epochs: *self.epochs.get_or_insert(epochs),
            negative: if is_glove { 0 } else { *self.negative.get_or_insert(5) },
            rate: *self.learning_rate.get_or_insert(rate),
            x_max: if is_glove { *self.x_max.get_or_insert(10.0) } else { 0.0 },
        }
    }
}
