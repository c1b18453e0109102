//! Text in, tokens out.
//!
//! A document is cleaned, folded and split; then each token is filtered, and phrases are joined.
//! A model of [`subwords`] does all but the cleaning itself.
//! [`plain`] takes those steps one by one. [`scanner`] gets the same tokens fast, by folding,
//! splitting and filtering each distinct key only once.

mod advice;
mod build;
mod cache;
mod chinese;
mod japanese;
mod language;
mod long;
mod options;
mod pattern;
mod phrases;
mod plain;
mod python;
mod scanner;
mod segmenter;
mod stored;
mod stream;
mod subwords;
mod words;
mod write;
mod write_parquet;

use std::borrow::Cow;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use icu_segmenter::GraphemeClusterSegmenter;
use regex::Regex;
use textmill_kernels::KeyRules;

pub(crate) use cache::Resolve;
use japanese::Japanese;
pub use japanese::search_python_packages;
pub use language::stop_words;
use language::{Elisions, Filter};
pub use options::{Phrase, PhraseScoring, Preset, Source, TokenizerOptions, Unit};
pub(crate) use phrases::Phrases;
pub use plain::Token;
pub use python::{PythonAccents, PythonChars, PythonRules, PythonUnit};
pub(crate) use scanner::{Scanner, TokenScanner};
use segmenter::Segmenter;
pub use subwords::Subwords;
pub(crate) use subwords::{
    CONTINUATION, Pieces, Recipe, Splitting, SubwordModel, Trie, byte_spellings,
};
use subwords::{Giving, PieceList};
pub use write::TokenFormat;

use crate::clean::{Cleaner, Fold, Origins, is_wordlike};
use crate::error::require;
use crate::work::Spare;
use crate::{Batch, Documents, Error, Result, Run, Strings};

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
    cleaner: Cleaner,
    rules: Rules,
    /// `None` where the scanner cuts before each space, or a dictionary or a model finds the keys.
    key_rules: Option<KeyRules>,
    filter: Filter,
    phrases: Option<Phrases>,
    pieces: Option<PieceList>,
    spare: Spare<TokenScanner>,
}

enum Rules {
    Own(Fold, Split),
    Python(PythonRules),
}

enum Split {
    Words(Option<Elisions>),
    Graphemes,
    Whitespace,
    Pattern(Regex),
    /// This splits before folding, because the dictionary goes by case and width.
    Dictionary(Segmenter),
    /// This folds for itself.
    Model(Arc<SubwordModel>, Giving),
}

/// Takes the next token.
type Emit<'a> = &'a mut dyn FnMut(&str) -> Result<()>;

impl Default for Tokenizer {
    fn default() -> Self {
        Self::new(TokenizerOptions::default()).expect("the default options are valid")
    }
}

impl Tokenizer {
    /// A tokenizer with these options.
    ///
    /// # Errors
    /// If an option is not valid, or its file or dictionary cannot be read.
    pub fn new(options: TokenizerOptions) -> Result<Self> {
        Self::build(options, None)
    }

    /// A tokenizer with other options and the same Japanese dictionaries.
    pub(crate) fn with_options(&self, options: TokenizerOptions) -> Result<Self> {
        Self::build(options, self.japanese().map(|japanese| japanese.fingerprints().clone()))
    }

    /// The tokenizer of `textmill.sklearn`. It takes stop words as written, and cannot be saved.
    pub fn like_python(rules: PythonRules, stop_list: &[String]) -> Self {
        let unit =
            if matches!(rules.unit, PythonUnit::CodePoints) { Unit::Char } else { Unit::Word };
        Self(Arc::new(Parts {
            options: TokenizerOptions { unit, ..Default::default() },
            cleaner: Cleaner::default(),
            key_rules: rules.key_rules(),
            rules: Rules::Python(rules),
            filter: Filter::of_stop_words(stop_list.iter()),
            phrases: None,
            pieces: None,
            spare: Spare::default(),
        }))
    }

    /// The options, resolved: they hold the contents of lists, and the phrases that were learned.
    pub fn options(&self) -> &TokenizerOptions {
        &self.0.options
    }

    /// False while it has phrases to learn. See [`Tokenizer::fit`].
    pub fn is_fitted(&self) -> bool {
        self.0.options.phrases != Source::Flag(true)
    }

    /// Tells a loaded tokenizer, and the model that it belongs to, where its Japanese dictionaries
    /// now are.
    ///
    /// # Errors
    /// If one of `paths` is not among its own dictionaries, or one of those is not found.
    pub fn find_dictionaries(&self, paths: &[PathBuf]) -> Result<()> {
        let unused = || Error::Invalid("this model uses no Japanese `dictionary`".into());
        self.japanese().ok_or_else(unused)?.find_dictionary(paths).map(drop)
    }

    /// The text as it is before it is folded and split: without markup, and with its replacements
    /// and placeholders.
    pub fn clean<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.spell_placeholders(self.prepare(text, None))
    }

    fn spell_placeholders<'a>(&self, text: Cow<'a, str>) -> Cow<'a, str> {
        let cleaner = &self.0.cleaner;
        if !cleaner.has_placeholders() {
            return text;
        }
        cleaner.parts(&text).flat_map(|(part, next)| [part, next.unwrap_or_default()]).collect()
    }

    /// The tokens of one text.
    ///
    /// # Errors
    /// If the text is longer than 2 GiB, the phrases are not yet learned, or a Japanese dictionary
    /// is missing or damaged.
    pub fn tokenize(&self, text: &str) -> Result<Strings> {
        self.tokenize_in(text, &Run::new())
    }

    /// [`Tokenizer::tokenize`] for a text so long that `run` should be able to stop it.
    ///
    /// # Errors
    /// As [`Tokenizer::tokenize`], or if the run is stopped.
    pub fn tokenize_in(&self, text: &str, run: &Run) -> Result<Strings> {
        let mut tokens = Strings::with_capacity(text.len());
        let mut scanner = self.0.spare.take();
        for rows in self.read_rows(Documents::from_texts([text]), run) {
            let (words, ids) = scanner.scan(self, &rows?.0, run, |token| token.into())?;
            for &id in ids.values() {
                tokens.push(str::from_utf8(words.get(id)).expect("tokens are text"));
            }
        }
        self.0.spare.put(scanner);
        Ok(tokens)
    }

    /// What stands between the tokens of an n-gram or a decoded text.
    pub(crate) fn separator(&self) -> &'static str {
        if self.0.options.unit == Unit::Char { "" } else { " " }
    }

    pub(crate) fn is_like_python(&self) -> bool {
        matches!(self.0.rules, Rules::Python(_))
    }

    pub(crate) fn is_placeholder(&self, token: &str) -> bool {
        self.0.cleaner.is_placeholder(token)
    }

    fn require_fitted(&self) -> Result<()> {
        require!(
            self.is_fitted(),
            "this tokenizer has not yet learned its `phrases`; fit it first"
        );
        Ok(())
    }

    /// The first byte of cleaned text that no key runs into, unless a dictionary or a model finds them.
    fn first_cut(&self, text: &[u8]) -> Option<usize> {
        match self.0.key_rules {
            Some(rules) => text.iter().position(|&byte| rules.always_cuts(byte)),
            None => memchr::memchr(b' ', text),
        }
    }

    fn segmenter(&self) -> Option<&Segmenter> {
        match &self.0.rules {
            Rules::Own(_, Split::Dictionary(segmenter)) => Some(segmenter),
            _ => None,
        }
    }

    pub(crate) fn subword_model(&self) -> Option<&SubwordModel> {
        self.model_giving().map(|(model, _)| model)
    }

    fn model_giving(&self) -> Option<(&SubwordModel, Giving)> {
        match &self.0.rules {
            Rules::Own(_, Split::Model(model, giving)) => Some((model, *giving)),
            _ => None,
        }
    }

    /// The pieces of a plain list of `subwords`, normalised like the text.
    pub(crate) fn listed_pieces(&self) -> Option<&[String]> {
        self.0.pieces.as_ref().map(|list| &list.pieces[..])
    }

    fn japanese(&self) -> Option<&Japanese> {
        match self.segmenter()? {
            Segmenter::Japanese(japanese) => Some(japanese),
            Segmenter::Chinese(_) => None,
        }
    }

    /// The changes that need the whole document. `origins` gains an entry for each.
    fn prepare<'a>(&self, document: &'a str, origins: Option<&mut Vec<Origins>>) -> Cow<'a, str> {
        let Rules::Python(rules) = &self.0.rules else {
            return self.0.cleaner.apply(document, origins);
        };
        let prepared = rules.prepare(document);
        origins.into_iter().for_each(|all| all.push(Origins::of_whole(document, &prepared)));
        prepared
    }

    /// The tokens of a stretch of cleaned text.
    #[inline]
    fn tokens_of_text(&self, text: &str, emit: Emit) -> Result<()> {
        for (part, placeholder) in self.0.cleaner.parts(text) {
            let folded = self.fold(part);
            self.split(&folded, &mut |range| self.filter(&folded[range], emit))?;
            placeholder.map_or(Ok(()), &mut *emit)?;
        }
        Ok(())
    }

    /// The token, if any, for a word that a dictionary found.
    fn tokens_of_word(
        &self,
        segmenter: &Segmenter,
        word: &str,
        entry: u32,
        emit: Emit,
    ) -> Result<()> {
        if let Some((_, Some(placeholder))) = self.0.cleaner.parts(word).next() {
            return emit(placeholder);
        }
        let is_kept = match self.0.options.keep_punctuation {
            // MeCab skips spaces itself, while jieba makes words of them.
            true => self.japanese().is_some() || !word.trim_ascii().is_empty(),
            false => is_wordlike(word),
        };
        // A stop list may name a word as it stands, or by its base form.
        if !is_kept || self.0.filter.is_stop_word(&self.fold(word)) {
            return Ok(());
        }
        segmenter.form(word, entry)?.map_or(Ok(()), |form| self.filter(&self.fold(&form), emit))
    }

    #[inline]
    fn filter(&self, token: &str, emit: Emit) -> Result<()> {
        let Some(token) = self.0.filter.apply(token) else { return Ok(()) };
        let Some(list) = &self.0.pieces else { return emit(&token) };
        list.split(&token).into_iter().try_for_each(|(piece, _)| emit(piece))
    }

    pub(crate) fn fold<'a>(&self, text: &'a str) -> Cow<'a, str> {
        match &self.0.rules {
            Rules::Own(fold, _) => fold.apply(text),
            Rules::Python(rules) => rules.fold(text),
        }
    }

    /// Finds the tokens of folded text, stop words included.
    fn split(&self, text: &str, emit: &mut dyn FnMut(Range<usize>) -> Result<()>) -> Result<()> {
        match &self.0.rules {
            Rules::Own(_, Split::Words(elisions)) => {
                let keep_punctuation = self.0.options.keep_punctuation;
                let Some(elisions) = elisions else {
                    return words::split(text, keep_punctuation, emit);
                };
                words::split(text, keep_punctuation, &mut |word| elisions.split(text, word, emit))
            }
            Rules::Own(_, Split::Graphemes) => graphemes(text, emit),
            // Only the entries of word lists come here without their dictionary or model.
            Rules::Own(_, Split::Whitespace | Split::Dictionary(_) | Split::Model(..)) => {
                runs(text, |c| !c.is_whitespace()).try_for_each(emit)
            }
            Rules::Own(_, Split::Pattern(regex)) => regex
                .find_iter(text)
                .filter(|found| !found.is_empty())
                .try_for_each(|found| emit(found.range())),
            Rules::Python(rules) => rules.split(text, emit),
        }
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
