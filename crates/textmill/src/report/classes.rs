//! What a classifier confuses, and what it goes by.

use std::cmp::Reverse;

use serde::Serialize;

use super::{EXAMPLES, shortened};
use crate::{ClassScores, Classifier, ClassifierMethod, Label, Overall, Result, Run, Scores};

/// A larger matrix cannot be read.
const MOST_SHOWN: usize = 50;

#[derive(Serialize)]
pub(super) struct Classes {
    method: ClassifierMethod,
    /// The model's classes, and any that only the documents have.
    count: usize,
    held_out: Option<Overall>,
    /// On the documents, if they have labels.
    scores: Option<Overall>,
    /// Of too many, those with the most documents, or else the first.
    classes: Vec<Class>,
}

#[derive(Serialize)]
struct Class {
    label: Label,
    terms: Vec<(String, f64)>,
    scores: Option<ClassScores>,
    /// How many of its documents were given each of the classes that are shown.
    confusion: Option<Vec<u64>>,
}

impl Classes {
    pub fn new(classifier: &Classifier, scores: Option<Scores>, run: &Run) -> Result<Self> {
        let (known, scores) = (classifier.classes(), scores.as_ref());
        let count = scores.map_or(known.len(), |scores| scores.classes.len());
        let mut shown = Vec::from_iter(0..count);
        shown.sort_by_key(|&at| Reverse(scores.map(|scores| scores.classes[at].support)));
        shown.truncate(MOST_SHOWN);
        shown.sort_unstable();

        let describe = |&at: &usize| {
            let terms = if at < known.len() { classifier.top_terms(at, EXAMPLES) } else { vec![] };
            Ok(Class {
                label: scores.map_or_else(|| &known[at], |it| &it.classes[at].label).clone(),
                terms: terms.into_iter().map(|(term, weight)| (shortened(term), weight)).collect(),
                scores: scores.map(|it| it.classes[at].clone()),
                confusion: scores.map(|it| shown.iter().map(|&to| it.confusion[at][to]).collect()),
            })
        };
        Ok(Self {
            method: classifier.options().method,
            count,
            held_out: classifier.held_out(),
            scores: scores.map(|scores| scores.overall),
            classes: run.collect("weighing terms", &shown, describe)?,
        })
    }
}
