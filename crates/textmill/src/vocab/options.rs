//! What to count, and what to keep.

use std::collections::BTreeMap;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::options::{choice, options};
use crate::{Preset, Result, Tokenizer};

options! {
    /// Which terms get an id, and in what order. A term is a token or an n-gram.
    pub struct VocabOptions {
        /// The shortest and the longest n-gram, such as 1,2.
        [arg(long, default_value = "1,1", value_name = "MIN,MAX", value_parser = parse_range)]
        ngram_range: (usize, usize) = (1, 1),

        /// What n-grams are made of.
        [arg(long, default_value = "word")]
        analyzer: Analyzer = Analyzer::Word,

        /// Drop terms that occur fewer times than this.
        [arg(long, default_value = "1", value_name = "N")]
        min_count: u64 = 1,

        /// Drop terms that are in fewer documents than this: a number, or a share such as 0.01.
        [arg(long, default_value = "1", value_name = "N|SHARE")]
        min_df: Frequency = Frequency::Documents(1),

        /// Drop terms that are in more documents than this: a number, or a share such as 0.9.
        [arg(long, default_value = "1.0", value_name = "N|SHARE")]
        max_df: Frequency = Frequency::Share(1.0),

        /// Keep only this many of the commonest terms. Special tokens come on top.
        [arg(long, value_name = "N")]
        max_features: Option<usize> = None,

        /// The order of the ids.
        [arg(long, default_value = "count")]
        order: Order = Order::Count,

        /// The order of terms with equal counts. By default bytes, unless the preset says otherwise.
        [arg(long)]
        ties: Option<Ties> = None,

        /// A fixed vocabulary, matched as written and as normalised. The command takes a file: a
        /// token a line, or JSON.
        [arg(long, value_name = "FILE", value_parser = |path: &str| Vocabulary::read(path))]
        vocabulary: Option<Vocabulary> = None,

        /// Keep the counts of pruned terms too, so that the model can be merged.
        [arg(long)]
        keep_counts: bool = false,
    }
}

choice! {
    /// What n-grams are made of.
    pub enum Analyzer {
        /// The tokenizer's tokens.
        Word,
        /// Characters, across words: the same as the unit char.
        Char,
        /// Characters within each token, with a space before and after it.
        #[serde(rename = "char_wb")]
        #[cfg_attr(feature = "clap", value(name = "char_wb", alias = "char-wb"))]
        CharWb,
    }
}

choice! {
    /// The order of the ids.
    pub enum Order {
        /// The commonest first.
        Count,
        /// By first appearance.
        First,
        /// By UTF-8 bytes.
        Bytes,
    }
}

choice! {
    /// The order of terms with equal counts.
    pub enum Ties {
        /// By UTF-8 bytes.
        Bytes,
        /// By first appearance.
        First,
    }
}

/// A limit on the number of documents that hold a term.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a number of documents, or a share from 0.0 to 1.0")]
pub enum Frequency {
    /// This many documents.
    Documents(u64),
    /// This share of all documents.
    Share(f64),
}

impl Frequency {
    pub(super) fn of(self, documents: u64) -> f64 {
        match self {
            Self::Documents(count) => count as f64,
            Self::Share(share) => share * documents as f64,
        }
    }
}

impl FromStr for Frequency {
    type Err = std::num::ParseFloatError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self::Documents).or_else(|_| text.parse().map(Self::Share))
    }
}

/// A vocabulary that the user gives.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a list of tokens, or a mapping from token to id")]
pub enum Vocabulary {
    /// Tokens in order. Special tokens go before them, unless the list holds its own.
    List(Vec<String>),
    /// Tokens with their ids, which never change. Special tokens take the ids that are free.
    Ids(BTreeMap<String, u32>),
}

#[cfg(feature = "clap")]
pub(crate) fn parse_range(text: &str) -> Result<(usize, usize), std::num::ParseIntError> {
    let (shortest, longest) = text.split_once([',', '-']).unwrap_or((text, text));
    Ok((shortest.trim().parse()?, longest.trim().parse()?))
}

impl VocabOptions {
    /// The longest n-gram.
    pub const LONGEST_NGRAM: usize = 32;

    /// Checks the options, and fills in those that depend on the preset.
    pub(crate) fn resolve(&mut self, tokenizer: &Tokenizer) -> Result<()> {
        let ((shortest, longest), limit) = (self.ngram_range, Self::LONGEST_NGRAM);
        require!(
            1 <= shortest && shortest <= longest && longest <= limit,
            "`ngram_range` takes the shortest and then the longest n-gram, from 1 to {limit}"
        );
        for (name, frequency) in [("min_df", self.min_df), ("max_df", self.max_df)] {
            require!(
                !matches!(frequency, Frequency::Share(share) if !(0.0..=1.0).contains(&share)),
                "`{name}` takes a whole number of documents, or a share from 0.0 to 1.0"
            );
        }
        require!(self.max_features != Some(0), "`max_features` must be at least 1");
        require!(
            self.vocabulary.is_none() || !self.selects(),
            "a fixed `vocabulary` is taken whole and in its own order; leave out `min_count`, \
             `min_df`, `max_df`, `max_features` and `order`"
        );
        let is_d2l = tokenizer.options().preset == Some(Preset::D2l);
        self.ties.get_or_insert(if is_d2l { Ties::First } else { Ties::Bytes });
        Ok(())
    }

    /// Whether every token is a term, and no option says which get an id.
    pub(crate) fn takes_tokens_as_they_come(&self) -> bool {
        *self == Self { ties: self.ties, keep_counts: self.keep_counts, ..Self::default() }
    }

    /// Whether any option prunes or orders terms.
    pub(crate) fn selects(&self) -> bool {
        self.prunes() || self.order != Order::Count
    }

    pub(crate) fn prunes(&self) -> bool {
        let plain = Self::default();
        (self.min_count, self.min_df, self.max_df, self.max_features)
            != (plain.min_count, plain.min_df, plain.max_df, plain.max_features)
    }

    /// Whether the ids depend on which terms came first.
    pub(super) fn goes_by_first(&self) -> bool {
        self.order == Order::First || self.ties == Some(Ties::First)
    }

    /// Whether a vocabulary alone tells all that was counted for it.
    pub(crate) fn loses_nothing(&self) -> bool {
        !self.prunes() && (self.order == Order::First || !self.goes_by_first())
    }
}
