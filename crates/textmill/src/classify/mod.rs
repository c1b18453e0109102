//! Labelled documents in; a model, its predictions and its scores out.

mod bayes;
mod calibrate;
mod embedding;
mod explain;
mod fit;
mod linear;
mod merge;
mod options;
mod sample;
mod scores;
mod split;
mod table;
mod write;

use std::sync::Arc;

pub use options::{ClassWeight, ClassifierMethod, ClassifierOptions};
pub use scores::{ClassScores, Overall, Scores};
pub use write::PredictOptions;

use self::bayes::Bayes;
use self::embedding::Embedding;
use self::linear::Linear;
use self::merge::Unpruned;
use crate::files::container::{Container, Writer};
use crate::{Documents, Label, Result, Run, Tokenizer, Vectorizer, Vocab};

const MOST_CLASSES: usize = 10_000;

/// Tells the class of a document.
///
/// ```
/// use textmill::{Classifier, Examples, Run, Tokenizer};
///
/// let texts = ["a fine film", "fine acting", "a dull film", "dull acting"];
/// let (examples, run) = (Examples::new(&texts, ["good", "good", "bad", "bad"]), Run::new());
/// let model = Classifier::fit(&Tokenizer::default(), Default::default(), examples, None, &run)?;
///
/// let class = model.predict(&["Fine!"], &run)?[0];
/// assert_eq!(model.classes()[class].to_string(), "good");
/// # Ok::<(), textmill::Error>(())
/// ```
pub struct Classifier {
    options: ClassifierOptions,
    vectorizer: Vectorizer,
    classes: Vec<Label>,
    head: Head,
    held_out: Option<Overall>,
    unpruned: Option<Unpruned>,
}

/// Turns a document's terms into a score for each class, whose softmax is the probabilities.
enum Head {
    Linear(Linear),
    Bayes(Bayes),
    Embedding(Embedding),
}

impl Head {
    fn scores(&self, terms: &[u32], values: &[f64], scores: &mut [f64]) {
        match self {
            Self::Linear(linear) => linear.scores(terms, scores),
            Self::Bayes(bayes) => bayes.scores(terms, values, scores),
            Self::Embedding(embedding) => embedding.scores(terms, scores),
        }
    }
}

impl Classifier {
    /// Each document's likeliest class, as a place in [`Classifier::classes`].
    ///
    /// # Errors
    /// If reading fails.
    pub fn predict<'a>(
        &self,
        documents: impl Into<Documents<'a>>,
        run: &Run,
    ) -> Result<Vec<usize>> {
        self.collect(documents.into(), run, |classes, scores| classes.push(best(scores)))
    }

    /// For each document, the probability of each class.
    ///
    /// # Errors
    /// If reading fails.
    pub fn probabilities<'a>(
        &self,
        documents: impl Into<Documents<'a>>,
        run: &Run,
    ) -> Result<Vec<f64>> {
        self.collect(documents.into(), run, |all, scores| {
            softmax(scores);
            all.extend_from_slice(scores);
        })
    }

    /// For each document, its `topn` likeliest classes, or all if they are fewer, with their
    /// probabilities.
    ///
    /// # Errors
    /// If reading fails.
    pub fn predict_top<'a>(
        &self,
        documents: impl Into<Documents<'a>>,
        topn: usize,
        run: &Run,
    ) -> Result<Vec<Vec<(usize, f64)>>> {
        self.collect(documents.into(), run, |all, scores| all.push(likeliest(scores, topn)))
    }

    /// The labels in order.
    pub fn classes(&self) -> &[Label] {
        &self.classes
    }

    /// How good a model that was trained in the same way is on the rows that it did not see.
    /// `None` if no row could be held out.
    pub fn held_out(&self) -> Option<Overall> {
        self.held_out
    }

    /// The options, with every default resolved.
    pub fn options(&self) -> &ClassifierOptions {
        &self.options
    }

    /// The tokenizer.
    pub fn tokenizer(&self) -> &Tokenizer {
        self.vectorizer.tokenizer()
    }

    /// The terms.
    pub fn vocab(&self) -> &Arc<Vocab> {
        self.vectorizer.vocab().expect("a classifier does not hash")
    }

    /// All that `add` makes of each document's scores.
    fn collect<T: Send>(
        &self,
        documents: Documents,
        run: &Run,
        add: impl Fn(&mut Vec<T>, &mut [f64]) + Sync,
    ) -> Result<Vec<T>> {
        let mut all = Vec::new();
        self.stream(
            documents,
            run,
            |results, _, _, scores| add(results, scores),
            |results| {
                all.extend(results);
                Ok(())
            },
        )?;
        Ok(all)
    }

    /// Gives `sink` what `add` makes of the terms, values and scores of each batch's documents.
    fn stream<T: Send>(
        &self,
        documents: Documents,
        run: &Run,
        add: impl Fn(&mut Vec<T>, &[u32], &[f64], &mut [f64]) + Sync,
        mut sink: impl FnMut(Vec<T>) -> Result<()>,
    ) -> Result<()> {
        let visit = |(results, scores): &mut (Vec<T>, Vec<f64>), terms: &[u32], values: &[f64]| {
            scores.resize(self.classes.len(), 0.0);
            self.head.scores(terms, values, scores);
            add(results, terms, values, scores);
            Ok(())
        };
        self.vectorizer.stream(documents, run, visit, |(results, _)| sink(results))
    }

    pub(crate) fn store<'a>(&'a self, file: &mut Writer<'a>) {
        file.set("options", &self.options);
        file.set("documents", self.vectorizer.documents());
        file.set("classes", &self.classes);
        file.set("held_out", self.held_out);
        self.vocab().store(file);
        self.unpruned.iter().for_each(|unpruned| unpruned.store(self.classes.len(), file));
        match &self.head {
            Head::Linear(linear) => linear.store(file),
            Head::Bayes(bayes) => bayes.store(file),
            Head::Embedding(embedding) => embedding.store(file),
        }
    }

    pub(crate) fn restore(tokenizer: &Tokenizer, file: &Container) -> Result<Self> {
        let (options, classes): (ClassifierOptions, Vec<Label>) =
            (file.get("options")?, file.get("classes")?);
        let (vocab, documents) = (Vocab::restore(file)?, file.get("documents")?);
        let shape = [classes.len(), vocab.len()];
        if !(1..=MOST_CLASSES).contains(&classes.len()) {
            return Err(file.damaged("its sizes are out of range"));
        }
        let vectorizer = (options.validate(None))
            .and_then(|()| {
                Vectorizer::with_counts(tokenizer, options.vectorizer(), vocab.into(), documents)
            })
            .map_err(|cause| file.damaged(cause))?;
        let head = match options.method {
            ClassifierMethod::Linear => Head::Linear(Linear::restore(file, shape)?),
            ClassifierMethod::NaiveBayes => Head::Bayes(Bayes::restore(file, shape, &options)?),
            ClassifierMethod::Embedding => {
                Head::Embedding(Embedding::restore(file, shape, &options)?)
            }
        };
        let (held_out, unpruned) = (file.get("held_out")?, Unpruned::restore(classes.len(), file)?);
        Ok(Self { options, vectorizer, classes, head, held_out, unpruned })
    }
}

/// The first class with the highest score.
fn best(scores: &[f64]) -> usize {
    (1..scores.len()).fold(0, |best, at| if scores[at] > scores[best] { at } else { best })
}

/// The `topn` classes with the highest scores, and their probabilities.
fn likeliest(scores: &mut [f64], topn: usize) -> Vec<(usize, f64)> {
    let mut found = highest(scores.iter().copied().enumerate().collect(), topn);
    softmax(scores);
    found.iter_mut().for_each(|(class, chance)| *chance = scores[*class]);
    found
}

/// The `topn` entries with the highest values, best first. Of equal values, the lower key wins.
fn highest<K: Ord>(mut entries: Vec<(K, f64)>, topn: usize) -> Vec<(K, f64)> {
    // Adding 0 makes -0 positive.
    let order =
        |a: &(K, f64), b: &(K, f64)| (b.1 + 0.0).total_cmp(&(a.1 + 0.0)).then(a.0.cmp(&b.0));
    if topn < entries.len() {
        entries.select_nth_unstable_by(topn, order);
        entries.truncate(topn);
        entries.shrink_to_fit();
    }
    entries.sort_unstable_by(order);
    entries
}

fn softmax(scores: &mut [f64]) {
    let top = scores[best(scores)];
    scores.iter_mut().for_each(|score| *score = (*score - top).exp());
    let total: f64 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
}
