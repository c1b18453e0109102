//! Tokens in; counts and then ids out.
//!
//! Every fit is count ([`tally`]), merge ([`merge`]) and finish ([`select`]). Each thread numbers
//! terms as it meets them, and those numbers never reach an output.

mod counts;
mod export;
mod fit;
mod fixed;
mod hashing;
mod kept;
mod lexicon;
mod merge;
mod options;
mod pass;
mod select;
mod sorted;
mod special;
mod spilled;
mod tally;
mod terms;

use std::sync::OnceLock;

pub use counts::{Counts, TermCount};
pub use export::{Direction, VocabFormat};
pub(crate) use fit::{Evidence, Fit};
pub(crate) use hashing::Hashing;
pub use kept::Corpus;
pub(crate) use lexicon::{Ids, Lexicon, admit_result};
#[cfg(feature = "clap")]
pub(crate) use options::parse_range;
pub use options::{Analyzer, Frequency, Order, Ties, VocabOptions, Vocabulary};
#[cfg(feature = "clap")]
pub(crate) use special::parse_token_list;
pub(crate) use special::{Role, Specials, TokenList};
pub(crate) use terms::TermRules;

use crate::buffers::{Terms, UNKNOWN};
use crate::files::container::{Container, Writer};
use crate::{Interner, Result, Strings};

/// Terms with their ids and counts.
///
/// ```
/// use textmill::{Encoder, Run, Tokenizer};
///
/// let encoder = Encoder::fit(&Tokenizer::default(), Default::default(), &["a b b"], &Run::new())?;
/// let vocab = encoder.vocab();
/// assert!(vocab.tokens().iter().eq(["<pad>", "<unk>", "b", "a"]));
/// assert_eq!((vocab.get("z"), vocab.id("z"), vocab.counts()[2]), (None, Some(1), 2));
/// # Ok::<(), textmill::Error>(())
/// ```
#[derive(Default)]
pub struct Vocab {
    tokens: Strings,
    counts: Vec<u64>,
    document_counts: Vec<u64>,
    special_ids: Vec<u32>,
    /// The normalised spellings of a fixed vocabulary, and the ids that they stand for.
    aliases: Strings,
    alias_ids: Vec<u32>,
    /// The tokens and then the aliases. Fitting and loading do not need it.
    index: OnceLock<Interner>,
}

impl Vocab {
    /// Distinct tokens that were never counted.
    pub(crate) fn uncounted(tokens: Strings) -> Self {
        Self {
            counts: vec![0; tokens.len()],
            document_counts: vec![0; tokens.len()],
            tokens,
            ..Self::default()
        }
    }

    /// The first `limit` terms of a vocabulary that has only terms.
    pub(crate) fn first(&self, limit: usize) -> Self {
        let tokens: Strings = self.tokens.iter().take(limit).collect();
        let [counts, document_counts] =
            [&self.counts, &self.document_counts].map(|all| all[..tokens.len()].to_vec());
        Self { tokens, counts, document_counts, ..Self::default() }
    }

    /// The number of ids, special tokens included.
    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    /// Whether there are no ids.
    pub fn is_empty(&self) -> bool {
        self.tokens.is_empty()
    }

    /// The terms in id order.
    pub fn tokens(&self) -> &Strings {
        &self.tokens
    }

    /// How often each term occurred. The count of `<unk>` is that of all terms left out.
    pub fn counts(&self) -> &[u64] {
        &self.counts
    }

    /// How many documents held each term; 0 for special tokens.
    pub fn document_counts(&self) -> &[u64] {
        &self.document_counts
    }

    /// The term with this id.
    pub fn token(&self, id: u32) -> Option<&str> {
        ((id as usize) < self.len()).then(|| &self.tokens[id as usize])
    }

    /// The special tokens in id order.
    pub fn special_tokens(&self) -> impl Iterator<Item = &str> {
        self.special_ids.iter().map(|&id| &self.tokens[id as usize])
    }

    /// The id of a term or special token, if it has one.
    pub fn get(&self, token: &str) -> Option<u32> {
        let special = self.special_ids.iter().find(|&&id| self.tokens[id as usize] == *token);
        special.copied().or_else(|| Some(self.unalias(self.index().get(token.as_bytes())?)))
    }

    /// The id of a term, or else that of `<unk>`, if there is one.
    pub fn id(&self, token: &str) -> Option<u32> {
        self.get(token).or_else(|| self.special(Role::Unknown))
    }

    pub(crate) fn special(&self, role: Role) -> Option<u32> {
        self.special_ids
            .iter()
            .copied()
            .find(|&id| Role::of(&self.tokens[id as usize]) == Some(role))
    }

    /// Appends the id of each term, or `UNKNOWN`. Text never finds a special token.
    fn find_all(&self, terms: &Terms, ids: &mut Vec<u32>) {
        let start = ids.len();
        self.index().get_all(&terms.text, &terms.spans, ids);
        if !self.aliases.is_empty() {
            ids[start..].iter_mut().for_each(|id| *id = self.unalias(*id));
        }
    }

    /// [`Self::find_all`] for a subword model's pieces, among which are its special tokens.
    fn find_pieces(&self, terms: &Terms, ids: &mut Vec<u32>) {
        let find = |term| self.get(str::from_utf8(term).ok()?);
        ids.extend(terms.iter().map(|term| find(term).unwrap_or(UNKNOWN)));
    }

    fn unalias(&self, entry: u32) -> u32 {
        let alias = (entry as usize).checked_sub(self.len()).and_then(|at| self.alias_ids.get(at));
        alias.copied().unwrap_or(entry)
    }

    fn index(&self) -> &Interner {
        self.index.get_or_init(|| {
            let mut index = Interner::with_capacity(self.len() + self.aliases.len());
            let mut next = 0;
            for &special in &self.special_ids {
                index.intern_some(&self.tokens, next..special as usize);
                // No text holds this byte.
                index.intern(&[&[0xFF], &special.to_le_bytes()[..]].concat());
                next = special as usize + 1;
            }
            index.intern_some(&self.tokens, next..self.len());
            index.intern_strings(&self.aliases);
            index
        })
    }

    pub(crate) fn store<'a>(&'a self, file: &mut Writer<'a>) {
        file.strings("vocab.tokens", &self.tokens);
        if self.counts.iter().any(|&count| count > 0) {
            file.array("vocab.counts", &self.counts);
            file.array("vocab.document_counts", &self.document_counts);
        }
        file.array("vocab.special_ids", &self.special_ids);
        file.strings("vocab.aliases", &self.aliases);
        file.array("vocab.alias_ids", &self.alias_ids);
    }

    pub(crate) fn restore(file: &Container) -> Result<Self> {
        let (tokens, aliases) = (file.strings("vocab.tokens")?, file.strings("vocab.aliases")?);
        let counts = |name| {
            if file.has_array(name) {
                file.array(name, Some(tokens.len()))
            } else {
                Ok(vec![0; tokens.len()])
            }
        };
        let vocab = Self {
            counts: counts("vocab.counts")?,
            document_counts: counts("vocab.document_counts")?,
            special_ids: file.array("vocab.special_ids", None)?,
            alias_ids: file.array("vocab.alias_ids", Some(aliases.len()))?,
            tokens,
            aliases,
            index: OnceLock::new(),
        };
        let is_sound = vocab.special_ids.is_sorted_by(|a, b| a < b)
            && vocab
                .special_ids
                .iter()
                .chain(&vocab.alias_ids)
                .all(|&id| (id as usize) < vocab.len());
        if is_sound { Ok(vocab) } else { Err(file.damaged("it has ids outside its vocabulary")) }
    }
}
