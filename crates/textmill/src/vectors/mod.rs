//! Word vectors in; neighbours, scores and files out.

mod align;
mod best;
mod dense;
mod documents;
mod evaluate;
mod query;
mod read;
mod search;
mod stored;
mod write;

use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

pub(crate) use best::Best;
pub use dense::Dense;
pub use documents::Averaging;
pub use evaluate::{Evaluation, Section};
pub use query::{Objective, Query, SearchOptions, Term};
use textmill_kernels::{Level, MappedFile, Slab, dot};
pub use write::VectorFormat;

use crate::error::{excerpt, require};
use crate::vocab::TermRules;
use crate::{EmbedOptions, Error, Interner, Result, Strings, Tokenizer, Vectorizer, Vocab};

/// The most values in a vector.
const LONGEST: usize = 1 << 16;

/// Words and their vectors, commonest first.
///
/// ```
/// use textmill::{Query, Run, Vectors};
///
/// let keys = ["cat", "dog", "car"].into_iter().collect();
/// let vectors = Vectors::new(keys, vec![1.0, 0.1, 0.9, 0.2, 0.0, 1.0])?;
/// let query = Query { positive: vec!["cat".into()], negative: Vec::new() };
/// let nearest = vectors.most_similar(&[query], &Default::default(), &Run::new())?;
/// assert_eq!(vectors.vocab().token(nearest[0][0].0), Some("dog"));
/// # Ok::<(), textmill::Error>(())
/// ```
pub struct Vectors {
    vocab: Arc<Vocab>,
    size: usize,
    values: Storage,
    training: Option<Training>,
    /// The 8-bit copy that searches scan. One query alone does not pay for it.
    slabs: OnceLock<Vec<Slab>>,
    was_searched: AtomicBool,
    /// Counts these words in documents.
    counter: OnceLock<Vectorizer>,
}

enum Storage {
    Owned(Vec<f32>),
    /// The bytes of the file that are aligned floats.
    Mapped(Arc<MappedFile>, Range<usize>),
}

/// How vectors were trained.
#[derive(Clone)]
pub struct Training {
    /// What made the words. Queries pass through it too.
    pub tokenizer: Tokenizer,
    /// The options, with every default resolved.
    pub options: EmbedOptions,
    /// The number of documents.
    pub documents: u64,
    /// The mean loss of each epoch.
    pub losses: Vec<f64>,
}

impl Vectors {
    /// Vectors from their keys and their rows, end to end. They are queried as written.
    ///
    /// # Errors
    /// If the sizes do not agree, a key is there twice, or a value is not finite.
    pub fn new(keys: Strings, values: Vec<f32>) -> Result<Self> {
        let size = values.len().checked_div(keys.len()).unwrap_or(0);
        require!(
            (1..=LONGEST).contains(&size) && size * keys.len() == values.len(),
            "each key needs one row, of 1 to {LONGEST} values"
        );
        let twin =
            (0..).zip(Interner::default().intern_strings(&keys)).position(|(row, id)| row != id);
        require!(twin.is_none(), "the key {} is there twice", excerpt(&keys[twin.unwrap_or(0)]));
        let odd = values.iter().position(|value| !value.is_finite());
        require!(
            odd.is_none(),
            "the vector of {} holds NaN or infinity",
            excerpt(&keys[odd.unwrap_or(0) / size])
        );
        Ok(Self::from_parts(Vocab::uncounted(keys).into(), size, values, None))
    }

    pub(crate) fn from_parts(
        vocab: Arc<Vocab>,
        size: usize,
        values: Vec<f32>,
        training: Option<Training>,
    ) -> Self {
        let (slabs, counter, was_searched) = Default::default();
        Self { vocab, size, values: Storage::Owned(values), training, slabs, was_searched, counter }
    }

    /// The keys. Trained vectors have their counts too.
    pub fn vocab(&self) -> &Arc<Vocab> {
        &self.vocab
    }

    /// The number of values in each vector.
    pub fn vector_size(&self) -> usize {
        self.size
    }

    /// All vectors, end to end.
    pub fn values(&self) -> &[f32] {
        match &self.values {
            Storage::Owned(values) => values,
            Storage::Mapped(file, range) => bytemuck::cast_slice(&file.bytes()[range.clone()]),
        }
    }

    /// How the vectors were trained, unless they were imported.
    pub fn training(&self) -> Option<&Training> {
        self.training.as_ref()
    }

    /// The row of a word: as it is written, or else as the model's own tokenizer spells it.
    pub fn find(&self, word: &str) -> Option<u32> {
        self.vocab.get(word).or_else(|| self.vocab.get(&self.normalised(word)?))
    }

    /// The vector of a word.
    ///
    /// # Errors
    /// If it has none. The message suggests close spellings.
    pub fn get(&self, word: &str) -> Result<&[f32]> {
        Ok(self.row(self.require(word)?))
    }

    /// The cosine of two words' vectors.
    ///
    /// # Errors
    /// If either has none.
    pub fn similarity(&self, a: &str, b: &str) -> Result<f32> {
        Ok(cosine(&unit(self.get(a)?), self.get(b)?))
    }

    /// The word that is least like the mean of all.
    ///
    /// # Errors
    /// If a word has no vector, or there are fewer than three.
    pub fn doesnt_match<'a>(&self, words: &[&'a str]) -> Result<&'a str> {
        require!(words.len() > 2, "the odd one out needs three words or more");
        let units: Vec<_> =
            words.iter().map(|word| self.get(word).map(unit)).collect::<Result<_>>()?;
        let sum: Vec<f32> =
            (0..self.size).map(|at| units.iter().map(|unit| unit[at]).sum()).collect();
        let scores = units.iter().map(|unit| cosine(unit, &sum)).zip(words);
        Ok(scores.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are words").1)
    }

    pub(crate) fn row(&self, row: u32) -> &[f32] {
        &self.values()[row as usize * self.size..][..self.size]
    }

    fn require(&self, word: &str) -> Result<u32> {
        self.find(word).ok_or_else(|| Error::UnknownWord {
            word: word.into(),
            suggestions: self.suggest(word),
        })
    }

    fn normalised(&self, word: &str) -> Option<String> {
        TermRules::for_tokens(&self.training.as_ref()?.tokenizer).normalised(word)
    }

    /// Up to three keys within a few edits of `word`: the closest, and among those the commonest.
    fn suggest(&self, word: &str) -> Vec<String> {
        let word = word.to_lowercase();
        let most = if word.len() > 64 { 0 } else { 1 + usize::from(word.chars().count() > 4) };
        let mut close = Vec::new();
        for key in self.vocab.tokens().iter().filter(|key| {
            key.chars().count().abs_diff(word.chars().count()) <= most && key.len() <= 80
        }) {
            close.extend(
                Some((strsim::osa_distance(&key.to_lowercase(), &word), key))
                    .filter(|(edits, _)| *edits <= most),
            );
        }
        close.sort_by_key(|&(edits, _)| edits);
        close.into_iter().take(3).map(|(_, key)| key.into()).collect()
    }
}

/// `vector` at length 1, or zeros.
pub(crate) fn unit(vector: &[f32]) -> Vec<f32> {
    let length = vector.iter().map(|&value| f64::from(value).powi(2)).sum::<f64>().sqrt();
    vector
        .iter()
        .map(|&value| if length > 0.0 { (f64::from(value) / length) as f32 } else { 0.0 })
        .collect()
}

/// 0 for a row with no direction.
fn cosine(unit: &[f32], row: &[f32]) -> f32 {
    let level = Level::current();
    let cosine = dot(level, unit, row) / dot(level, row, row).sqrt();
    if cosine.is_finite() { cosine } else { 0.0 }
}
