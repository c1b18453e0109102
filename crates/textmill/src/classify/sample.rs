//! The rows that models learn from.

use textmill_kernels::{append, prefetch};

use super::table::sizes;
use super::{ClassifierMethod, ClassifierOptions};
use crate::{Corpus, Frequency, Ragged, Result, Run, Vectorizer};

/// Each document's distinct terms.
#[derive(Default)]
pub(super) struct Rows {
    pub terms: Ragged,
    /// Their values, for naive Bayes. The other methods ask only whether a term is there.
    values: Vec<f64>,
}

impl Rows {
    pub fn read(
        vectorizer: &Vectorizer,
        corpus: Corpus,
        method: ClassifierMethod,
        run: &Run,
    ) -> Result<Self> {
        let add = |batch: &mut Self, terms: &[u32], values: &[f64]| {
            batch.terms.values.extend_from_slice(terms);
            batch.terms.end_row();
            if method == ClassifierMethod::NaiveBayes {
                batch.values.extend_from_slice(values);
            }
            Ok(())
        };
        let mut all = Self::default();
        vectorizer.stream(corpus, run, add, |batch| {
            all.terms.append(&batch.terms);
            append(&mut all.values, &batch.values);
            run.require_room(all.bytes(), "training", "take fewer documents")
        })?;
        Ok(all)
    }

    pub fn bytes(&self) -> usize {
        self.terms.bytes() + size_of_val(&self.values[..])
    }

    /// A row's values, if they were kept.
    pub fn values(&self, row: u32) -> &[f64] {
        let ends = &self.terms.offsets[row as usize..];
        self.values.get(ends[0]..ends[1]).unwrap_or_default()
    }
}

/// A row that has a label.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Example {
    pub row: u32,
    pub class: u32,
}

/// All that a step of training needs of an example, in one place.
#[derive(Clone, Copy)]
pub(super) struct Lesson<'a> {
    pub terms: &'a [u32],
    /// The sum of the terms' scales, and that of their squares.
    pub sizes: [f32; 2],
    pub class: u32,
    /// Its place among the examples.
    pub number: u32,
}

/// Starts to load what the next lessons need: terms, and then their rows of `table`.
#[inline]
pub(super) fn look_ahead(coming: &[Lesson], table: &[f32], width: usize) {
    if let [_, next, _, _, later, ..] = coming {
        (0..later.terms.len().min(512)).step_by(16).for_each(|at| prefetch(later.terms, at));
        next.terms.iter().rev().take(24).for_each(|&term| prefetch(table, term as usize * width));
    }
}

/// What one fit learns from: all examples, or those outside a fold.
pub(super) struct Sample<'a> {
    pub rows: &'a Rows,
    /// In the order of their classes.
    pub examples: Vec<Example>,
    /// The number of examples in each class.
    pub sizes: Vec<u64>,
    /// The size of the vocabulary.
    pub terms: usize,
    pub options: &'a ClassifierOptions,
}

impl<'a> Sample<'a> {
    pub fn new(
        rows: &'a Rows,
        mut examples: Vec<Example>,
        [classes, terms]: [usize; 2],
        options: &'a ClassifierOptions,
    ) -> Self {
        examples.sort_by_key(|example| example.class);
        let mut sizes = vec![0; classes];
        examples.iter().for_each(|example| sizes[example.class as usize] += 1);
        Self { rows, examples, sizes, terms, options }
    }

    pub fn terms_of(&self, example: Example) -> &'a [u32] {
        &self.rows.terms[example.row as usize]
    }

    /// The examples, ready to be taken in any order, given the terms' scales.
    pub fn lessons(&self, scales: &[f32]) -> Vec<Lesson<'a>> {
        let lesson = |(&example, number)| {
            let terms = self.terms_of(example);
            Lesson { terms, sizes: sizes(scales, terms), class: example.class, number }
        };
        self.examples.iter().zip(0..).map(lesson).collect()
    }

    /// How much a row of each class counts: 1, or so much that the classes are `balanced`.
    pub fn class_weights(&self, balanced: bool) -> Vec<f32> {
        let even = self.examples.len() as f32 / self.sizes.len() as f32;
        let weight = |&size: &u64| if balanced { even / size.max(1) as f32 } else { 1.0 };
        self.sizes.iter().map(weight).collect()
    }

    /// Each term's idf, times the fourth root of how unevenly it is spread over the classes: the
    /// divergence of its rates in them from equal rates. It is 0 for a term that the vocabulary of
    /// these examples alone would lack.
    pub fn scales(&self, run: &Run) -> Result<Vec<f32>> {
        /// What is added to each rate, so that one sighting proves little.
        const PRIOR: f32 = 2.0;
        /// Sums over the classes that have the term.
        #[derive(Clone, Copy, Default)]
        struct Spread {
            documents: u32,
            rate: f32,
            rate_log: f32,
        }
        let length = |examples: &[Example]| -> usize {
            examples.iter().map(|&example| self.terms_of(example).len()).sum()
        };
        let (total, prior_log) = (length(&self.examples) as f32, PRIOR * PRIOR.ln());
        let (mut counts, mut seen) = (vec![0u32; self.terms], vec![0; self.terms + 1]);
        let (mut spreads, mut classes) = (vec![Spread::default(); self.terms], 0.0);
        for class in self.examples.chunk_by(|a, b| a.class == b.class) {
            let mut distinct = 0;
            for (at, &example) in class.iter().enumerate() {
                run.check_now_and_then(at << 8, 1 << 8)?;
                for &term in self.terms_of(example) {
                    seen[distinct] = term;
                    distinct += usize::from(counts[term as usize] == 0);
                    counts[term as usize] += 1;
                }
            }
            let factor = total / length(class) as f32;
            for &term in &seen[..distinct] {
                let count = std::mem::take(&mut counts[term as usize]);
                let (spread, rate) = (&mut spreads[term as usize], count as f32 * factor);
                spread.documents += count;
                spread.rate += rate;
                spread.rate_log += (rate + PRIOR) * (rate + PRIOR).ln() - prior_log;
            }
            classes += 1.0;
        }

        let fewest = match self.options.min_df {
            Some(Frequency::Documents(count)) => count.max(1),
            _ => 1,
        };
        let documents = self.examples.len() as f32;
        let scale = |spread: &Spread| {
            if u64::from(spread.documents) < fewest {
                return 0.0;
            }
            let idf = 1.0 + ((documents + 1.0) / (spread.documents as f32 + 1.0)).ln();
            let rate = spread.rate + classes * PRIOR;
            let divergence = (spread.rate_log + classes * prior_log) / rate - (rate / classes).ln();
            idf * divergence.max(1e-5).sqrt().sqrt()
        };
        Ok(spreads.iter().map(scale).collect())
    }
}
