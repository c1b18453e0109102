//! A file for each verb.

mod decode;
mod encode;
mod inspect;
mod tokenize;
mod vectorize;
mod vocab;

use clap::{Args, Subcommand};
use textmill::Result;

use crate::job::Job;

#[derive(Subcommand)]
pub enum Verb {
    /// Split documents into tokens.
    #[command(
        after_help = "Example:\n  textmill tokenize novel.txt --keep-punctuation -o tokens.jsonl"
    )]
    Tokenize(tokenize::Tokenize),

    /// Count tokens or n-grams, and list them in id order.
    #[command(after_help = "Example:\n  textmill vocab novel.txt --min-count 5 -o vocab.json")]
    Vocab(vocab::Vocab),

    /// Turn documents into sequences of ids.
    #[command(
        after_help = "Example:\n  textmill encode novel.txt --length 64 -o ids.npy --save encoder.tm"
    )]
    Encode(encode::Encode),

    /// Turn ids back into text.
    #[command(after_help = "Example:\n  textmill decode ids.npy --model encoder.tm")]
    Decode(decode::Decode),

    /// Turn documents into a sparse matrix of counts, TF-IDF or BM25.
    #[command(
        after_help = "Example:\n  textmill vectorize reviews.csv --column text --ngram-range 1,2 -o X.npz"
    )]
    Vectorize(vectorize::Vectorize),

    /// Check a .tm file, and show what it holds.
    #[command(after_help = "Example:\n  textmill inspect encoder.tm")]
    Inspect(inspect::Inspect),
}

impl Verb {
    pub fn run(self, job: &Job) -> Result<()> {
        match self {
            Self::Tokenize(verb) => verb.run(job),
            Self::Vocab(verb) => verb.run(job),
            Self::Encode(verb) => verb.run(job),
            Self::Decode(verb) => verb.run(),
            Self::Vectorize(verb) => verb.run(job),
            Self::Inspect(verb) => verb.run(),
        }
    }
}

/// For [`Job::refuse_beside_model`], where the model settles every option.
#[derive(Args)]
struct NoOptions {}
