//! Why a classifier decides as it does.
//!
//! A term's weight for a class is what it adds to that class's score, less what it adds to the mean
//! of the others'. With two classes, that is what it adds to the logarithm of the odds.

use super::{Classifier, Head, best, highest};
use crate::error::excerpt;
use crate::{Documents, Error, Label, Result, Run};

/// Terms with their weights, the heaviest first.
type Weights<'a> = Vec<(&'a str, f64)>;

impl Classifier {
    /// The place of a label in [`Classifier::classes`].
    ///
    /// # Errors
    /// If it is none of them.
    pub fn class_of(&self, label: &Label) -> Result<usize> {
        let alike = || self.classes.iter().position(|class| class.key() == label.key());
        self.classes.binary_search(label).ok().or_else(alike).ok_or_else(|| {
            let shown = |label: &Label| excerpt(&label.to_string());
            let some = Vec::from_iter(self.classes.iter().take(20).map(shown));
            Error::Invalid(format!(
                "there is no class {}; there are {}",
                shown(label),
                some.join(", ")
            ))
        })
    }

    /// The `topn` terms that weigh most for a class, given by its place, each in a document of
    /// its own.
    pub fn top_terms(&self, class: usize, topn: usize) -> Weights<'_> {
        let all = (0..self.vocab().len() as u32).map(|term| (term, 1.0));
        self.heaviest(class, all, None, topn)
    }

    /// The `topn` terms of each document that weigh most for `class`, or else for the class that is
    /// predicted.
    ///
    /// # Errors
    /// If reading fails.
    pub fn explain<'a>(
        &self,
        documents: impl Into<Documents<'a>>,
        class: Option<usize>,
        topn: usize,
        run: &Run,
    ) -> Result<Vec<Weights<'_>>> {
        let mut all = Vec::new();
        let add = |found: &mut Vec<_>, terms: &[u32], values: &[f64], scores: &mut [f64]| {
            found.push(self.reasons(class.unwrap_or_else(|| best(scores)), terms, values, topn));
        };
        self.stream(documents.into(), run, add, |found| {
            all.extend(found);
            Ok(())
        })?;
        Ok(all)
    }

    pub(super) fn reasons(
        &self,
        class: usize,
        terms: &[u32],
        values: &[f64],
        topn: usize,
    ) -> Weights<'_> {
        self.heaviest(class, terms.iter().copied().zip(values.iter().copied()), Some(terms), topn)
    }

    fn heaviest(
        &self,
        class: usize,
        values: impl Iterator<Item = (u32, f64)>,
        document: Option<&[u32]>,
        topn: usize,
    ) -> Weights<'_> {
        let others = -1.0 / (self.classes.len() - 1).max(1) as f64;
        let mix = Vec::from_iter(
            (0..self.classes.len()).map(|at| if at == class { 1.0 } else { others }),
        );
        let effect: &dyn Fn(u32) -> f64 = match &self.head {
            Head::Linear(linear) => &linear.effects(&mix, document),
            Head::Bayes(bayes) => &bayes.effects(&mix),
            Head::Embedding(embedding) => &embedding.effects(&mix, document),
        };
        let weights = values.map(|(term, value)| (term, value * effect(term))).collect();
        let tokens = self.vocab().tokens();
        highest(weights, topn)
            .into_iter()
            .map(|(term, weight)| (&tokens[term as usize], weight))
            .collect()
    }
}
