//! How to tokenize.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::options::{choice, options};
use crate::{Normalize, Subwords};

options! {
    /// How text becomes tokens.
    pub struct TokenizerOptions {
        /// What a token is.
        [arg(long, default_value = "word")]
        unit: Unit = Unit::Word,

        /// A regular expression whose matches are the tokens. It sees the text after case and
        /// accents are dealt with, and implies the unit pattern.
        [arg(long, value_name = "REGEX", allow_hyphen_values = true)]
        pattern: Option<String> = None,

        /// Lower case is the default; without it, case is kept.
        [arg(long = "no-lowercase", action = clap::ArgAction::SetFalse)]
        lowercase: bool = true,

        /// The Unicode normal form.
        [arg(long, default_value = "nfc", value_name = "FORM")]
        normalize: Normalize = Normalize::Nfc,

        /// Remove accents, but not marks that make another letter.
        [arg(long)]
        strip_accents: bool = false,

        /// With the unit word, also keep punctuation, symbols and emoji as tokens.
        [arg(long)]
        keep_punctuation: bool = false,

        /// Split into subwords: by a tokenizer.json or a BERT vocab.txt, which brings its own
        /// normalisation and ids, or by a plain list of pieces, longest first.
        [arg(long, value_name = "FILE", value_parser = |path: &str| Subwords::read(path))]
        subwords: Option<Subwords> = None,

        /// Another tool's habits.
        [arg(long)]
        preset: Option<Preset> = None,

        /// Remove tags, scripts, styles and comments, and decode entities.
        [arg(long, help_heading = "Cleaning")]
        strip_html: bool = false,

        /// Remove the markup of Japanese novels: ruby, notes, and Aozora Bunko's legend and
        /// closing block.
        [arg(long, help_heading = "Cleaning")]
        strip_ruby: bool = false,

        /// Replace the matches of a regular expression. $1 in the new text is the first group.
        [arg(long, value_name = "REGEX=>TEXT", value_parser = parse_replacement, allow_hyphen_values = true, help_heading = "Cleaning")]
        replace: Vec<(String, String)> = Vec::new(),

        /// What becomes of URLs: keep, drop, or a placeholder of your choice.
        [arg(long, default_value = "keep", value_name = "HOW", help_heading = "Cleaning")]
        urls: String = "keep".into(),

        /// What becomes of e-mail addresses: keep, drop, or a placeholder.
        [arg(long, default_value = "keep", value_name = "HOW", help_heading = "Cleaning")]
        emails: String = "keep".into(),

        /// What becomes of numbers: keep, drop, or a placeholder such as N.
        [arg(long, default_value = "keep", value_name = "HOW", help_heading = "Cleaning")]
        numbers: String = "keep".into(),

        /// Give a row for each sentence, and not for each document.
        [arg(long, help_heading = "Cleaning")]
        sentences: bool = false,

        /// The text's language as an ISO 639-1 code, such as en, fr, ja or zh.
        [arg(long, value_name = "CODE", help_heading = "Language")]
        language: Option<String> = None,

        /// Drop the language's stop words, or those of a list with one a line. They are normalised
        /// like the text.
        [arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "true", value_parser = parse_source::<WordList>, help_heading = "Language")]
        stop_words: Option<Source<WordList>> = None,

        /// Cut words to their Snowball stems.
        [arg(long, help_heading = "Language")]
        stem: bool = false,

        /// Give lemmas: the language's own, or from a table with a form and its lemma on each line.
        [arg(long, value_name = "FILE", num_args = 0..=1, default_value = "false", hide_default_value = true, default_missing_value = "true", value_parser = parse_source::<LemmaTable>, help_heading = "Language")]
        lemmatize: Source<LemmaTable> = Source::Flag(false),

        /// For Japanese, the folder of a compiled MeCab dictionary, or a user dictionary, compiled
        /// or in CSV. For Chinese, a user dictionary of jieba's. It may be repeated.
        [arg(long, value_name = "PATH", help_heading = "Language")]
        dictionary: Vec<PathBuf> = Vec::new(),

        /// More words for Japanese or Chinese. The command takes a file with one a line.
        [arg(long, value_name = "FILE", value_parser = |path: &str| crate::files::text::read_list(path.as_ref()), help_heading = "Language")]
        user_words: Option<WordList> = None,

        /// For Japanese, keep only this part of speech, such as 名詞 or 名詞,固有名詞. It may be
        /// repeated.
        [arg(long, value_name = "NAME", help_heading = "Language")]
        keep_pos: Vec<String> = Vec::new(),

        /// For Japanese, drop this part of speech. It may be repeated.
        [arg(long, value_name = "NAME", help_heading = "Language")]
        drop_pos: Vec<String> = Vec::new(),

        /// Join collocations into tokens such as new_york: learned from the documents, or from a
        /// list with one a line.
        [arg(long, value_name = "FILE", num_args = 0..=1, default_value = "false", hide_default_value = true, default_missing_value = "true", value_parser = parse_source::<PhraseList>, help_heading = "Phrases")]
        phrases: Source<PhraseList> = Source::Flag(false),

        /// How a pair of neighbours is scored.
        [arg(long, default_value = "count", value_name = "SCORE", help_heading = "Phrases")]
        phrase_scoring: PhraseScoring = PhraseScoring::Count,

        /// The score that a pair must pass. By default 10 for count and 0.5 for npmi.
        [arg(long, value_name = "X", allow_negative_numbers = true, help_heading = "Phrases")]
        phrase_threshold: Option<f64> = None,

        /// How often a pair must occur.
        [arg(long, default_value = "5", value_name = "N", help_heading = "Phrases")]
        phrase_min_count: u64 = 5,

        /// How often to look for pairs. Each pass can join the phrases of the last.
        [arg(long, default_value = "1", value_name = "N", help_heading = "Phrases")]
        phrase_passes: usize = 1,
    }
}

// Under these names, clap takes a list for a single value.
type WordList = Vec<String>;
type LemmaTable = BTreeMap<String, String>;
type PhraseList = Vec<Phrase>;

/// Where a list or table comes from. A tokenizer holds, and a model saves, the contents.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "it takes true, false, the path of a file, or the entries themselves"
)]
pub enum Source<T> {
    /// The built-in or learned one, or none.
    Flag(bool),
    /// A file.
    File(PathBuf),
    /// The contents.
    Given(T),
}

impl<T> Source<T> {
    pub(crate) fn is_on(&self) -> bool {
        !matches!(self, Self::Flag(false))
    }

    /// The contents, if this holds them.
    pub fn given(&self) -> Option<&T> {
        match self {
            Self::Given(contents) => Some(contents),
            _ => None,
        }
    }
}

impl<T> From<T> for Source<T> {
    fn from(contents: T) -> Self {
        Self::Given(contents)
    }
}

/// Words that become one token.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Phrase {
    /// Text, which is tokenized like any other.
    Text(String),
    /// Finished tokens.
    Tokens(Vec<String>),
}

#[cfg(feature = "clap")]
fn parse_source<T>(text: &str) -> crate::Result<Source<T>> {
    Ok(text.parse().map_or_else(|_| Source::File(text.into()), Source::Flag))
}

#[cfg(feature = "clap")]
fn parse_replacement(text: &str) -> Result<(String, String), &'static str> {
    let (pattern, with) =
        text.rsplit_once("=>").ok_or("put => between the pattern and the new text")?;
    Ok((pattern.into(), with.into()))
}

choice! {
    /// What a token is.
    pub enum Unit {
        /// A word, in any script.
        Word,
        /// A character as a reader sees it. Spaces and punctuation count.
        Char,
        /// Whatever lies between white space.
        Whitespace,
        /// A match of the pattern.
        Pattern,
    }
}

choice! {
    /// Another tool's habits.
    pub enum Preset {
        /// Dive into Deep Learning: only A to Z are letters, the unknown token is 0, and ties go
        /// by first appearance.
        D2l,
    }
}

choice! {
    /// How a pair of neighbours is scored as a phrase.
    pub enum PhraseScoring {
        /// word2vec's score, as gensim computes it.
        Count,
        /// Normalised pointwise mutual information, from -1 to 1.
        Npmi,
    }
}
