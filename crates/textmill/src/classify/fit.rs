//! Trains a classifier: one reading of the corpus, then the held-out fits beside the final one.

use std::collections::HashMap;

use super::bayes::Bayes;
use super::calibrate::Calibration;
use super::embedding::{Embedding, Initial};
use super::linear::{self, Linear};
use super::options::LARGE_CORPUS;
use super::sample::{Example, Rows, Sample};
use super::{
    Classifier, ClassifierMethod, ClassifierOptions, Head, MOST_CLASSES, Scores, best, split,
};
use crate::error::{excerpt, require};
use crate::{Examples, Label, Labels, Result, Run, Tokenizer, Vectorizer, Vectors};

/// The most weights in a model and its held-out ones together: 8 GiB of them.
const MOST_WEIGHTS: u64 = 1 << 31;

impl Classifier {
    /// Trains on the documents that have a label, which are read once. The method embedding can
    /// start from `initial` vectors.
    ///
    /// # Errors
    /// If an option is not valid, reading fails, there are no labels or no terms, or the model
    /// would be past its limits.
    pub fn fit(
        tokenizer: &Tokenizer,
        options: ClassifierOptions,
        examples: Examples,
        initial: Option<&Vectors>,
        run: &Run,
    ) -> Result<Self> {
        options.validate(initial)?;
        options.vectorizer().vocab.resolve(tokenizer)?;
        if !(options.keep_counts && options.prunes()) {
            return Self::fit_part(tokenizer, options, examples, initial, run);
        }
        let whole = ClassifierOptions { folds: 0, ..options.without_pruning() };
        let whole = Self::fit_part(tokenizer, whole, examples, initial, run)?;
        let ClassifierOptions { min_df, max_features, folds, .. } = options;
        let min_df = min_df.or(whole.options.min_df);
        let options = ClassifierOptions {
            min_df,
            max_features,
            folds,
            keep_counts: true,
            ..whole.options.clone()
        };
        Self::merge(&[&whole], &options, false, run)
    }

    pub(super) fn fit_part(
        tokenizer: &Tokenizer,
        mut options: ClassifierOptions,
        examples: Examples,
        initial: Option<&Vectors>,
        run: &Run,
    ) -> Result<Self> {
        require!(
            !tokenizer.options().sentences,
            "a label is for a whole document; leave out `sentences`"
        );
        let ((vectorizer, rows), Labels { classes, ids }) =
            examples.read_labelled(run, |mut documents| {
                options.resolve_terms(documents.exceed(LARGE_CORPUS, run)?);
                let (vectorizer, corpus) =
                    Vectorizer::fit_with(tokenizer, options.vectorizer(), documents, true, run)?;
                let rows = Rows::read(&vectorizer, corpus, options.method, run)?;
                Ok((vectorizer, rows))
            })?;
        let labelled =
            ids.iter().zip(0..).filter_map(|(id, row)| Some(Example { row, class: (*id)? }));
        let examples = Vec::from_iter(labelled);
        let shape = [classes.len(), vectorizer.columns()];
        options.resolve_model(examples.len(), classes.len(), initial);
        options.validate(initial)?;
        doubts(&classes, examples.len())
            .into_iter()
            // A part of a corpus may well have a single class.
            .filter(|_| !options.keep_counts)
            .for_each(|it| run.note(|summary| summary.hint(it)));

        let folds = split::held_out(&rows.terms, &examples, options.folds, options.seed);
        check_size(&options, shape, 1 + folds.len(), rows.bytes(), run)?;
        let without = |fold: &[usize]| {
            let rest = (0..examples.len()).filter(|at| fold.binary_search(at).is_err());
            Sample::new(&rows, rest.map(|at| examples[at]).collect(), shape, &options)
        };
        let samples = Vec::from_iter([&Vec::new()].into_iter().chain(&folds).map(|it| without(it)));
        let initial = initial.map(|vectors| align(vectors, &vectorizer, run));
        let mut heads = train(&samples, initial.as_ref(), run)?;
        let mut head = heads.remove(0);

        let held = Vec::from_iter(folds.iter().flatten().map(|&at| examples[at]));
        let mut scores = score(&rows, &held, &folds, &heads, classes.len(), run)?;
        let mut calibration = |usual_slope| {
            let calibration = Calibration::fit(&scores, &held, &samples[0], usual_slope);
            scores.chunks_mut(classes.len()).for_each(|scores| calibration.apply(scores));
            calibration
        };
        match &mut head {
            Head::Linear(linear) => linear.calibrate(&calibration(4.0)),
            Head::Embedding(embedding) => embedding.calibrate(&calibration(1.0)),
            Head::Bayes(_) => {}
        }
        let pairs = held.iter().zip(scores.chunks(classes.len()));
        let pairs = pairs.map(|(example, scores)| [example.class as usize, best(scores)]);
        let held_out = (!held.is_empty()).then(|| Scores::new(&classes, pairs).overall);
        Ok(Self { options, vectorizer, classes, head, held_out, unpruned: None })
    }
}

/// A model for each sample.
fn train(samples: &[Sample], initial: Option<&Initial>, run: &Run) -> Result<Vec<Head>> {
    match samples[0].options.method {
        ClassifierMethod::Linear => {
            Ok(Linear::train(samples, run)?.into_iter().map(Head::Linear).collect())
        }
        ClassifierMethod::NaiveBayes => {
            run.collect("training", samples, |sample| Bayes::train(sample, run).map(Head::Bayes))
        }
        ClassifierMethod::Embedding => {
            let trained =
                run.collect("training", samples, |it| Embedding::train(it, initial, run))?;
            run.note(|summary| summary.losses.clone_from(&trained[0].1));
            Ok(trained.into_iter().map(|(model, _)| Head::Embedding(model)).collect())
        }
    }
}

/// The scores of the `held` examples, each by the model that did not see its fold.
fn score(
    rows: &Rows,
    held: &[Example],
    folds: &[Vec<usize>],
    heads: &[Head],
    classes: usize,
    run: &Run,
) -> Result<Vec<f64>> {
    let judges = folds.iter().zip(heads).flat_map(|(fold, head)| fold.iter().map(move |_| head));
    let (tasks, mut scores) =
        (Vec::from_iter(held.iter().zip(judges)), vec![0.0; held.len() * classes]);
    let score = |(tasks, scores): (&[(&Example, &Head)], &mut [f64])| {
        for ((example, head), scores) in tasks.iter().zip(scores.chunks_mut(classes)) {
            head.scores(&rows.terms[example.row as usize], rows.values(example.row), scores);
        }
        Ok(())
    };
    run.map("scoring", tasks.chunks(512).zip(scores.chunks_mut(512 * classes)), score, Ok)?;
    Ok(scores)
}

fn align<'a>(vectors: &'a Vectors, vectorizer: &Vectorizer, run: &Run) -> Initial<'a> {
    let vocab = vectorizer.vocab().expect("a classifier does not hash");
    let initial = Initial { vectors, rows: vectors.rows_for(vocab, vectorizer.tokenizer()) };
    if initial.found().next().is_none() {
        let hint = "no term has one of the `initial` vectors; were they made for this language?";
        run.note(|summary| summary.hint(hint.into()));
    }
    initial
}

fn check_size(
    options: &ClassifierOptions,
    [classes, terms]: [usize; 2],
    models: usize,
    row_bytes: usize,
    run: &Run,
) -> Result<()> {
    require!(
        classes <= MOST_CLASSES,
        "there are {classes} different labels, and the limit is {MOST_CLASSES}; check `label`"
    );
    let width = match options.method {
        ClassifierMethod::Linear => linear::width(classes),
        // Counts and logarithms, in double precision.
        ClassifierMethod::NaiveBayes => 4 * classes,
        ClassifierMethod::Embedding => options.vector_size.unwrap_or(1),
    };
    let most = MOST_WEIGHTS / (width * models) as u64;
    require!(
        terms as u64 <= most,
        "training with {terms} terms and {classes} classes would take over 8 GiB; set \
         `max_features` to {most} or less"
    );
    let bytes = row_bytes + terms * (4 * (width + 2) * models + 100);
    run.require_room(bytes, "training", "set `max_features`, or take fewer documents")
}

/// Signs that the labels are not what was meant.
fn doubts(classes: &[Label], rows: usize) -> Vec<String> {
    let shown = |label: &Label| excerpt(&label.to_string());
    let mut hints = Vec::new();
    if let [only] = classes {
        hints.push(format!("every label is {}, so nothing else will be predicted", shown(only)));
    }
    if rows > 20 && 2 * classes.len() > rows {
        hints.push(format!("{rows} rows have {} different labels; check `label`", classes.len()));
    }
    if let Some(gap) = classes.iter().find(|label| label.is_gap()) {
        hints.push(format!("{} is taken for a class; leave a missing label empty", shown(gap)));
    }
    let mut spellings = HashMap::new();
    hints.extend(classes.iter().find_map(|label| {
        let other = spellings.insert(label.to_string().trim().to_lowercase(), label)?;
        Some(format!(
            "{} and {} are two classes; to join them, spell them alike",
            shown(other),
            shown(label)
        ))
    }));
    hints
}
