//! How to tokenize.

use crate::Normalize;
use crate::options::{choice, options};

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

        /// Tokens to drop, normalised like the text. The command takes a file with one a line.
        [arg(long, value_name = "FILE", value_parser = |path: &str| crate::files::text::read_list(path.as_ref()))]
        stop_words: Option<WordList> = None,

        /// Another tool's habits.
        [arg(long)]
        preset: Option<Preset> = None,
    }
}

/// Under this name, clap takes the list for a single value.
type WordList = Vec<String>;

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
