//! How good predictions are.

use std::collections::HashMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Classifier, MOST_CLASSES, best};
use crate::error::{excerpt, require};
use crate::{Examples, Label, Labels, Result, Run, as_field};

/// How good predictions are over all classes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overall {
    /// The share of documents whose class was predicted.
    pub accuracy: f64,
    /// The mean F1 of the classes that occur or were predicted.
    pub macro_f1: f64,
    /// The number of documents that were scored.
    pub documents: u64,
}

/// How well one class is predicted. A share of nothing is 0.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ClassScores {
    /// The class.
    pub label: Label,
    /// The share of its predictions that are right.
    pub precision: f64,
    /// The share of its documents that are found.
    pub recall: f64,
    /// The harmonic mean of the two.
    pub f1: f64,
    /// The number of its documents.
    pub support: u64,
}

/// How good predictions are. It displays as three tab-separated tables.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Scores {
    /// The scores over all classes.
    #[serde(flatten)]
    pub overall: Overall,
    /// The model's classes, and then any that only the documents have.
    pub classes: Vec<ClassScores>,
    /// For each true class, how often each class was predicted.
    pub confusion: Vec<Vec<u64>>,
}

impl Scores {
    /// From pairs of the true and the predicted class.
    pub(super) fn new(labels: &[Label], pairs: impl Iterator<Item = [usize; 2]>) -> Self {
        let mut confusion = Vec::from_iter(labels.iter().map(|_| vec![0; labels.len()]));
        let (mut supports, mut guesses) = (vec![0u64; labels.len()], vec![0; labels.len()]);
        for [truth, guess] in pairs {
            confusion[truth][guess] += 1;
            supports[truth] += 1;
            guesses[guess] += 1;
        }
        let share = |part: u64, whole: u64| part as f64 / whole.max(1) as f64;
        let score = |(at, label): (usize, &Label)| ClassScores {
            label: label.clone(),
            precision: share(confusion[at][at], guesses[at]),
            recall: share(confusion[at][at], supports[at]),
            f1: share(2 * confusion[at][at], guesses[at] + supports[at]),
            support: supports[at],
        };
        let classes = Vec::from_iter(labels.iter().enumerate().map(score));
        let present = supports.iter().zip(&guesses).filter(|&(a, b)| a + b > 0).count();
        let documents = supports.iter().sum();
        let overall = Overall {
            accuracy: share((0..labels.len()).map(|at| confusion[at][at]).sum(), documents),
            macro_f1: classes.iter().map(|class| class.f1).sum::<f64>() / present.max(1) as f64,
            documents,
        };
        Self { overall, classes, confusion }
    }
}

impl fmt::Display for Scores {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Overall { accuracy, macro_f1, documents } = self.overall;
        writeln!(f, "accuracy\t{accuracy:.4}\nmacro_f1\t{macro_f1:.4}\ndocuments\t{documents}")?;
        let names = Vec::from_iter(self.classes.iter().map(|it| as_field(&it.label.to_string())));
        writeln!(f, "\nlabel\tprecision\trecall\tf1\tsupport")?;
        for (name, ClassScores { precision, recall, f1, support, .. }) in
            names.iter().zip(&self.classes)
        {
            writeln!(f, "{name}\t{precision:.4}\t{recall:.4}\t{f1:.4}\t{support}")?;
        }
        writeln!(f, "\ntrue/predicted\t{}", names.join("\t"))?;
        for (name, counts) in names.iter().zip(&self.confusion) {
            f.write_str(name)?;
            counts.iter().try_for_each(|count| write!(f, "\t{count}"))?;
            writeln!(f)?;
        }
        Ok(())
    }
}

impl Classifier {
    /// Scores the predictions for the documents that have a label.
    ///
    /// # Errors
    /// If reading fails, or no document has a label.
    pub fn evaluate(&self, examples: Examples, run: &Run) -> Result<Scores> {
        let (guesses, labels) = examples.read_labelled(run, |documents| {
            self.collect(documents, run, |guesses, scores| guesses.push(best(scores)))
        })?;
        self.score(guesses, &labels, run)
    }

    /// Scores the classes that were predicted for documents with these labels.
    pub(crate) fn score(&self, guesses: Vec<usize>, labels: &Labels, run: &Run) -> Result<Scores> {
        let known: HashMap<_, _> = self.classes.iter().map(Label::key).zip(0..).collect();
        let mut classes = self.classes.clone();
        let places = Vec::from_iter(labels.classes.iter().map(|label| {
            let found = self.classes.binary_search(label).ok().or(known.get(&label.key()).copied());
            found.unwrap_or_else(|| {
                classes.push(label.clone());
                classes.len() - 1
            })
        }));
        let new = &classes[self.classes.len()..];
        require!(
            new.len() <= MOST_CLASSES,
            "the model knows none of {} labels; check `label`",
            new.len()
        );
        if let Some(first) = new.first() {
            let hint = format!(
                "the model has no class for {} of the labels, such as {}, so it gets their rows wrong",
                new.len(),
                excerpt(&first.to_string())
            );
            run.note(|summary| summary.hint(hint));
        }
        let pairs = labels.ids.iter().zip(guesses);
        Ok(Scores::new(
            &classes,
            pairs.filter_map(|(id, guess)| Some([places[(*id)? as usize], guess])),
        ))
    }
}
