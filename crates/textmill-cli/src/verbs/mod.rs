//! A file for each verb.

mod completions;
mod convert;
mod decode;
mod embed;
mod encode;
mod evaluate;
mod inspect;
mod merge;
mod pairs;
mod predict;
mod report;
mod search;
mod similar;
mod subwords;
mod tokenize;
mod train;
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

    /// Write skip-gram pairs, for training in another framework.
    #[command(
        after_help = "Example:\n  textmill pairs novel.txt --min-count 5 --window 5 -o pairs.npy"
    )]
    Pairs(pairs::Pairs),

    /// Learn BPE, WordPiece or Unigram subwords, and write a tokenizer.json.
    #[command(
        after_help = "Example:\n  textmill subwords novel.txt --method bpe --size 8000 -o tokenizer.json"
    )]
    Subwords(subwords::Subwords),

    /// Train word vectors, or with a model, give each document a vector.
    #[command(after_help = "Example:\n  textmill embed novel.txt --method skipgram -o vectors.tm")]
    Embed(embed::Embed),

    /// Find the nearest words.
    #[command(after_help = "Example:\n  textmill similar vectors.tm king woman --negative man")]
    Similar(similar::Similar),

    /// Train a classifier on labelled documents, and score it on some that are held out.
    #[command(
        after_help = "Example:\n  textmill train reviews.csv --column text --label stars -o model.tm"
    )]
    Train(train::Train),

    /// Give each document a label and its probability.
    #[command(
        after_help = "Example:\n  textmill predict new.csv --column text --model model.tm --keep id"
    )]
    Predict(predict::Predict),

    /// Find the documents that best match a query, or each other.
    #[command(
        after_help = "Example:\n  textmill search reviews.csv --column text --query 'clever plot' --save index.tm"
    )]
    Search(search::Search),

    /// Score a classifier on labelled documents, or word vectors on analogies and rated word pairs.
    #[command(
        after_help = "Examples:\n  textmill evaluate model.tm test.csv --column text --label stars\n  textmill evaluate vectors.tm questions-words.txt wordsim353.tsv"
    )]
    Evaluate(evaluate::Evaluate),

    /// Write word vectors in another format.
    #[command(after_help = "Example:\n  textmill convert glove.6B.50d.txt -o glove.tm")]
    Convert(convert::Convert),

    /// Join models that were fitted on parts of a corpus.
    #[command(
        after_help = "Example:\n  textmill merge january.tm february.tm --keep-ids -o both.tm"
    )]
    Merge(merge::Merge),

    /// Check a .tm file, and show what it holds.
    #[command(after_help = "Example:\n  textmill inspect encoder.tm")]
    Inspect(inspect::Inspect),

    /// Write one HTML page about a corpus, word vectors or a classifier.
    #[command(
        after_help = "Examples:\n  textmill report reviews.csv --column text -o report.html\n  textmill report vectors.tm -o map.html\n  textmill report model.tm test.csv --column text --label stars -o scores.html"
    )]
    Report(report::Report),

    /// Write a script that completes verbs and flags in a shell.
    #[command(after_help = "Example:\n  source <(textmill completions bash)")]
    Completions(completions::Completions),
}

impl Verb {
    pub fn run(self, job: &Job) -> Result<()> {
        match self {
            Self::Tokenize(verb) => verb.run(job),
            Self::Vocab(verb) => verb.run(job),
            Self::Encode(verb) => verb.run(job),
            Self::Decode(verb) => verb.run(),
            Self::Vectorize(verb) => verb.run(job),
            Self::Pairs(verb) => verb.run(job),
            Self::Subwords(verb) => verb.run(job),
            Self::Embed(verb) => verb.run(job),
            Self::Similar(verb) => verb.run(job),
            Self::Train(verb) => verb.run(job),
            Self::Predict(verb) => verb.run(job),
            Self::Search(verb) => verb.run(job),
            Self::Evaluate(verb) => verb.run(job),
            Self::Convert(verb) => verb.run(job),
            Self::Merge(verb) => verb.run(job),
            Self::Inspect(verb) => verb.run(),
            Self::Report(verb) => verb.run(job),
            Self::Completions(verb) => verb.run(),
        }
    }
}

/// For [`Job::refuse_beside_model`], where the model settles every option.
#[derive(Args)]
struct NoOptions {}
