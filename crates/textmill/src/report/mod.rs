//! Documents and models in; one HTML page about them out.
//!
//! Each part gathers its figures into a struct. The page holds them as JSON, and its scripts only
//! lay them out.

mod census;
mod classes;
mod duplicates;
mod frequent;
mod grams;
mod layout;
mod lengths;
mod page;
mod sample;
mod steps;
mod unknown;
mod vocabulary;
mod word_map;

use serde::Serialize;

pub use page::ReportFormat;

use self::census::Census;
use self::classes::Classes;
use self::word_map::WordMap;
use crate::error::require;
use crate::options::options;
use crate::{Documents, Examples, Model, Result, Run, Tokenizer};

/// The entries in a list of the commonest tokens or n-grams.
const LISTED: usize = 20;
/// The examples that are given of anything else.
const EXAMPLES: usize = 10;
const MOST_WORDS: usize = 100_000;

options! {
    /// What a [`Report`] shows.
    pub struct ReportOptions {
        /// The page's heading.
        [arg(long, value_name = "TEXT")]
        title: Option<String> = None,

        /// For word vectors, how many of the first, commonest words are on the map and can be
        /// searched for.
        [arg(long, default_value = "5000", value_name = "N")]
        words: usize = 5000,
    }
}

/// The documents that a [`Report`] is about.
pub enum ReportInput<'a> {
    /// There are none: it is about a model alone.
    None,
    /// Documents.
    Documents(Documents<'a>),
    /// Documents with labels, on which a classifier is scored.
    Examples(Examples<'a>),
}

/// What to know of a corpus, word vectors or a classifier. It serializes as its figures.
///
/// ```
/// use textmill::{Report, ReportInput, Run};
///
/// let input = ReportInput::Documents((&["The red fox.", "the RED fox", "?"]).into());
/// let report = Report::new(input, None, None, &Default::default(), &Run::new())?;
///
/// assert_eq!(serde_json::json!(report)["corpus"]["duplicates"]["documents"], 1);
/// assert!(report.html().starts_with("<!doctype html>"));
/// # Ok::<(), textmill::Error>(())
/// ```
#[derive(Serialize)]
pub struct Report {
    title: Option<String>,
    /// The same code point is drawn differently in Japanese and in Chinese.
    language: Option<String>,
    hints: Vec<String>,
    corpus: Option<Census>,
    vectors: Option<WordMap>,
    classifier: Option<Classes>,
}

impl Report {
    /// Reads the documents once. They are split by the model's tokenizer, or else by `tokenizer`,
    /// or else by the default one.
    ///
    /// # Errors
    /// If reading fails, an option is not valid, there is nothing to report on, there are labels
    /// but no classifier, or both a tokenizer and a model that has its own.
    pub fn new(
        input: ReportInput,
        tokenizer: Option<&Tokenizer>,
        model: Option<&Model>,
        options: &ReportOptions,
        run: &Run,
    ) -> Result<Self> {
        require!(
            (1..=MOST_WORDS).contains(&options.words),
            "`words` must be from 1 to {MOST_WORDS}"
        );
        let own = model.and_then(Model::tokenizer);
        require!(
            own.is_none() || tokenizer.is_none(),
            "this `model` splits text in its own way; leave out `tokenizer`"
        );
        let tokenizer = own.or(tokenizer).cloned().unwrap_or_default();
        let (classifier, vectors) = match model {
            Some(Model::Classifier(classifier)) => (Some(&**classifier), None),
            Some(Model::Vectors(vectors)) => (None, Some(&**vectors)),
            _ => (None, None),
        };

        let (corpus, scores) = match (input, classifier) {
            (ReportInput::None, _) => (None, None),
            (ReportInput::Documents(documents), _) => {
                (Census::take(&tokenizer, model, documents, None, run)?.0, None)
            }
            (ReportInput::Examples(examples), Some(classifier)) => {
                let ((census, guesses), labels) = examples.read_all(|documents| {
                    Census::take(&tokenizer, model, documents, Some(classifier), run)
                })?;
                labels.require_any(labels.ids.len(), run)?;
                (census, Some(classifier.score(guesses, &labels, run)?))
            }
            (ReportInput::Examples(_), None) => {
                let message = "labels are for scoring a classifier; give one as the `model`";
                return Err(crate::Error::Invalid(message.into()));
            }
        };
        require!(
            corpus.is_some() || classifier.is_some() || vectors.is_some(),
            "there are no documents; only word vectors and classifiers have a report without them"
        );

        let mut hints = Vec::new();
        run.note(|summary| hints.clone_from(&summary.hints));
        Ok(Self {
            title: options.title.clone(),
            language: tokenizer.options().language.clone(),
            hints,
            corpus,
            vectors: vectors.map(|it| WordMap::new(it, options.words, run)).transpose()?,
            classifier: classifier.map(|it| Classes::new(it, scores, run)).transpose()?,
        })
    }
}

/// A token or an n-gram, and how often it occurs.
#[derive(Serialize)]
struct Counted {
    text: String,
    count: u64,
}

impl Counted {
    /// The `most` commonest. Equal counts go by bytes.
    fn commonest<'a>(all: impl Iterator<Item = (&'a str, u64)>, most: usize) -> Vec<Self> {
        let mut all = Vec::from_iter(all.map(|(text, count)| (std::cmp::Reverse(count), text)));
        if most < all.len() {
            all.select_nth_unstable(most);
            all.truncate(most);
        }
        all.sort_unstable();
        all.into_iter()
            .map(|(count, text)| Self { text: shortened(text), count: count.0 })
            .collect()
    }
}

/// As much of a text as the page shows.
fn shortened(text: &str) -> String {
    match text.char_indices().nth(120) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}
