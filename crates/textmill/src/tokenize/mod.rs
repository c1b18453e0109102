//! Text in, tokens out.
//!
//! This file holds the plain definition: prepare a document, fold it, split it, drop stop words.
//! [`scanner`] gets the same tokens fast, by applying that definition once to each distinct key.

mod options;
mod pattern;
mod python;
mod scanner;
mod words;
mod write;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use icu_segmenter::GraphemeClusterSegmenter;
use regex::Regex;
use textmill_kernels::KeyRules;

pub use options::{Preset, TokenizerOptions, Unit};
pub use python::{PythonAccents, PythonChars, PythonRules, PythonUnit};
pub(crate) use scanner::{Resolve, Scanner, TokenScanner};
pub use write::TokenFormat;

use crate::clean::{Fold, Origins, letters_only};
use crate::error::require;
use crate::work::Spare;
use crate::{Batch, Interner, Result, Run, Strings};

/// Splits text into tokens. Clones share everything, and are cheap.
///
/// ```
/// let tokens = textmill::Tokenizer::default().tokenize("Doesn’t «ÉTÉ» end.Start")?;
/// assert!(tokens.iter().eq(["doesn't", "été", "end", "start"]));
/// # Ok::<(), textmill::Error>(())
/// ```
#[derive(Clone)]
pub struct Tokenizer(Arc<Parts>);

struct Parts {
    options: TokenizerOptions,
    rules: Rules,
    /// `None` where the scanner cuts before each space.
    key_rules: Option<KeyRules>,
    stop_words: Interner,
    spare: Spare<TokenScanner>,
}

enum Rules {
    Own(Fold, Split),
    Python(PythonRules),
}

enum Split {
    Words,
    Graphemes,
    Whitespace,
    Pattern(Regex),
}

/// A token and its place in the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    /// The token.
    pub text: String,
    /// The bytes of the source that it was made from.
    pub bytes: Range<usize>,
    /// The same in code points, as Python counts.
    pub chars: Range<usize>,
}

impl Default for Tokenizer {
    fn default() -> Self {
        Self::new(TokenizerOptions::default()).expect("the default options are valid")
    }
}

impl Tokenizer {
    /// A tokenizer with these options.
    ///
    /// # Errors
    /// If the pattern is not valid, or does not go with the unit.
    pub fn new(mut options: TokenizerOptions) -> Result<Self> {
        if options.pattern.is_some() && options.unit == Unit::Word {
            options.unit = Unit::Pattern;
        }
        let TokenizerOptions { unit, lowercase, normalize, strip_accents, .. } = options;
        require!(
            options.pattern.is_some() == (unit == Unit::Pattern),
            "`pattern` and the `unit` pattern go together; give both or neither"
        );
        let (split, key_rules) = match (unit, &options.pattern) {
            (_, Some(pattern)) => {
                let (regex, key_rules) = pattern::compile(pattern, lowercase)?;
                (Split::Pattern(regex), Some(key_rules))
            }
            (Unit::Char, _) => (Split::Graphemes, None),
            (Unit::Whitespace, _) => (Split::Whitespace, Some(whitespace_rules(lowercase))),
            _ => (Split::Words, Some(words::key_rules(options.keep_punctuation, lowercase))),
        };
        let fold = Fold { tidy: unit == Unit::Word, normalize, lowercase, strip_accents };
        let mut stop_words = Interner::default();
        for word in options.stop_words.iter().flatten() {
            stop_words.intern(word.as_bytes());
            stop_words.intern(fold.apply(word).as_bytes());
        }
        let rules = Rules::Own(fold, split);
        Ok(Self(Arc::new(Parts { options, rules, key_rules, stop_words, spare: Spare::default() })))
    }

    /// The tokenizer of `textmill.sklearn`. It takes stop words as written, and cannot be saved.
    pub fn like_python(rules: PythonRules, stop_list: &[String]) -> Self {
        let unit =
            if matches!(rules.unit, PythonUnit::CodePoints) { Unit::Char } else { Unit::Word };
        let options = TokenizerOptions { unit, ..Default::default() };
        let mut stop_words = Interner::default();
        for word in stop_list {
            stop_words.intern(word.as_bytes());
        }
        let (key_rules, rules) = (rules.key_rules(), Rules::Python(rules));
        Self(Arc::new(Parts { options, rules, key_rules, stop_words, spare: Spare::default() }))
    }

    /// The options, with the unit resolved.
    pub fn options(&self) -> &TokenizerOptions {
        &self.0.options
    }

    /// The tokens of one text.
    ///
    /// # Errors
    /// If the text is longer than 2 GiB.
    pub fn tokenize(&self, text: &str) -> Result<Strings> {
        self.tokenize_in(text, &Run::new())
    }

    /// [`Tokenizer::tokenize`] for a text so long that `run` should be able to stop it.
    ///
    /// # Errors
    /// If the text is longer than 2 GiB, or the run is stopped.
    pub fn tokenize_in(&self, text: &str, run: &Run) -> Result<Strings> {
        let mut tokens = Strings::with_capacity(text.len());
        let mut scanner = self.0.spare.take();
        for batch in crate::Documents::from_texts([text]).read(run) {
            let (words, ids) = scanner.scan(self, &batch?, run, |token| token.into())?;
            for &id in ids.values() {
                tokens.push(str::from_utf8(words.get(id)).expect("tokens are text"));
            }
        }
        self.0.spare.put(scanner);
        Ok(tokens)
    }

    /// The tokens of one text, each with its place in it.
    pub fn tokenize_with_offsets(&self, text: &str) -> Vec<Token> {
        let mut preparation = Origins::default();
        let prepared = self.prepare(text, Some(&mut preparation));
        let (folded, folding) = match &self.0.rules {
            Rules::Own(fold, _) => fold.apply_with_origins(&prepared),
            // Python's rules record no origins, so each token can only point to the whole text.
            Rules::Python(rules) => {
                let folded = rules.fold(&prepared).into_owned();
                preparation.record(0..text.len(), 0..folded.len());
                (folded, Origins::default())
            }
        };
        let (mut tokens, mut known) = (Vec::new(), (0, 0));
        let mut emit = |range: Range<usize>| {
            let bytes = preparation.source_of(folding.source_of(range.clone()));
            known = (bytes.start, known.1 + text[known.0..bytes.start].chars().count());
            let chars = known.1..known.1 + text[bytes.clone()].chars().count();
            tokens.push(Token { text: folded[range].into(), bytes, chars });
            Ok(())
        };
        self.split(&folded, &mut emit).expect("collecting cannot fail");
        tokens.retain(|token| !self.is_stop_word(&token.text));
        tokens
    }

    /// What stands between the tokens of an n-gram or a decoded text.
    pub(crate) fn separator(&self) -> &'static str {
        if self.0.options.unit == Unit::Char { "" } else { " " }
    }

    pub(crate) fn is_like_python(&self) -> bool {
        matches!(self.0.rules, Rules::Python(_))
    }

    /// The changes that need the whole document.
    fn prepare<'a>(&self, document: &'a str, origins: Option<&mut Origins>) -> Cow<'a, str> {
        match (&self.0.rules, self.0.options.preset) {
            (Rules::Python(rules), _) => rules.prepare(document),
            (_, Some(Preset::D2l)) => letters_only(document, origins).into(),
            (_, None) => document.into(),
        }
    }

    pub(crate) fn fold<'a>(&self, text: &'a str) -> Cow<'a, str> {
        match &self.0.rules {
            Rules::Own(fold, _) => fold.apply(text),
            Rules::Python(rules) => rules.fold(text),
        }
    }

    /// Finds the tokens of folded text, stop words included.
    pub(crate) fn split(
        &self,
        text: &str,
        emit: &mut dyn FnMut(Range<usize>) -> Result<()>,
    ) -> Result<()> {
        match &self.0.rules {
            Rules::Own(_, Split::Words) => {
                words::split(text, self.0.options.keep_punctuation, emit)
            }
            Rules::Own(_, Split::Graphemes) => graphemes(text, emit),
            Rules::Own(_, Split::Whitespace) => {
                runs(text, |c| !c.is_whitespace()).try_for_each(emit)
            }
            Rules::Own(_, Split::Pattern(regex)) => regex
                .find_iter(text)
                .filter(|found| !found.is_empty())
                .try_for_each(|found| emit(found.range())),
            Rules::Python(rules) => rules.split(text, emit),
        }
    }

    fn is_stop_word(&self, token: &str) -> bool {
        self.0.stop_words.len() > 0 && self.0.stop_words.get(token.as_bytes()).is_some()
    }
}

/// The documents of a batch of texts.
fn texts(batch: &Batch) -> Result<impl Iterator<Item = &str>> {
    require!(!batch.holds_tokens(), "offsets need texts, but these documents are lists of tokens");
    Ok(batch.strings.iter())
}

fn whitespace_rules(lowercase: bool) -> KeyRules {
    KeyRules::new(|byte| !char::from(byte).is_whitespace(), |_| false, lowercase)
}

/// The longest stretches of characters that `is_inside` accepts.
fn runs(text: &str, is_inside: impl Fn(char) -> bool) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + text[end..].find(&is_inside)?;
        end = text[start..].find(|c| !is_inside(c)).map_or(text.len(), |len| start + len);
        Some(start..end)
    })
}

/// A space always starts a new grapheme here, even after a sign that prefixes Arabic numbers.
fn graphemes(text: &str, emit: &mut dyn FnMut(Range<usize>) -> Result<()>) -> Result<()> {
    let mut start = 0;
    for cut in memchr::memchr_iter(b' ', text.as_bytes()).chain([text.len()]) {
        let base = start;
        for end in GraphemeClusterSegmenter::new().segment_str(&text[base..cut]).skip(1) {
            emit(start..base + end)?;
            start = base + end;
        }
    }
    Ok(())
}
