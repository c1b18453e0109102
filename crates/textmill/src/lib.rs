//! Raw text in, the numbers that models eat out.
//!
//! ```
//! use textmill::{Run, Tokenizer, Vectorizer, VectorizerOptions};
//!
//! let documents = ["The red fox.", "A red hen!"];
//! let (tokenizer, run) = (Tokenizer::default(), Run::new());
//! let options = VectorizerOptions::default();
//! let (vectorizer, matrix) = Vectorizer::fit_transform(&tokenizer, options, &documents, &run)?;
//!
//! assert_eq!((matrix.rows(), matrix.columns), (2, 5));
//! assert_eq!(vectorizer.vocab().unwrap().token(0), Some("red"));
//! # Ok::<(), textmill::Error>(())
//! ```
//!
//! | Job | Type |
//! |---|---|
//! | Read documents from files | [`Reader`] |
//! | Text to tokens | [`Tokenizer`] |
//! | Learn or load subwords | [`Subwords`] |
//! | Token counts and ids | [`Vocab`] |
//! | Id sequences | [`Encoder`] |
//! | Bag of words, TF-IDF, BM25 | [`Vectorizer`] |
//! | Skip-gram pairs | [`Encoder::pairs`] |
//! | Train and use word vectors | [`Vectors`] |
//! | Classify | [`Classifier`] |
//! | Find documents | [`Index`] |
//! | See a corpus or a model on one page | [`Report`] |
//! | Save and load | [`Model`] |
//! | Threads, progress, cancelling, what was lost | [`Run`] |

#![forbid(unsafe_code)]

mod buffers;
mod classify;
mod clean;
mod corpus;
mod embed;
mod encode;
mod error;
mod files;
mod learn;
mod model;
mod options;
mod random;
mod report;
mod search;
mod tokenize;
mod update;
mod vectors;
mod vocab;
mod work;

pub use buffers::{Interner, Ragged, Strings};
pub use classify::{
    ClassScores, ClassWeight, Classifier, ClassifierMethod, ClassifierOptions, Overall,
    PredictOptions, Scores,
};
pub use clean::Normalize;
pub use corpus::{
    Batch, DocumentUnit, Documents, Examples, InputFormat, KeptColumns, Label, Labels, Quoting,
    ReadOptions, Reader,
};
pub use embed::{EmbedOptions, Method};
pub use encode::{
    Encoder, EncoderOptions, IdType, Idf, Layout, Matrix, MatrixFormat, Norm, Padded, PairFormat,
    PairOptions, Pairs, SequenceFormat, Side, SpooledMatrix, Tf, ValueType, Values, Vectorizer,
    VectorizerOptions, Weight, Weighting,
};
pub use error::{Error, Result};
pub use files::Output;
pub use files::text::as_field;
pub use learn::{Alphabet, SubwordMethod, SubwordOptions};
pub use model::Model;
pub use report::{Report, ReportFormat, ReportInput, ReportOptions};
pub use search::{HitOptions, Hits, Index, IndexMethod, IndexOptions};
pub use tokenize::{
    Phrase, PhraseScoring, Preset, PythonAccents, PythonChars, PythonRules, PythonUnit, Source,
    Subwords, Token, TokenFormat, Tokenizer, TokenizerOptions, Unit, search_python_packages,
    stop_words,
};
pub use vectors::{
    Averaging, Dense, Evaluation, Objective, Query, SearchOptions, Section, Term, Training,
    VectorFormat, Vectors,
};
pub use vocab::{
    Analyzer, Corpus, Counts, Direction, Frequency, Order, TermCount, Ties, Vocab, VocabFormat,
    VocabOptions, Vocabulary,
};
pub use work::{Progress, Run, Summary, parse_memory};
