//! Japanese words, as MeCab finds them with the same dictionary.

mod cache;
mod compile;
mod dictionary;
mod features;
mod lattice;
mod lexicon;
mod locate;
mod matches;

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::OnceLock;

use dictionary::Dictionary;
pub(super) use features::fields;
use features::{Grammar, has_part_of_speech};
pub(super) use lattice::Lattice;
pub use locate::search_python_packages;
pub(super) use locate::{Fingerprint, Fingerprints};

use super::segmenter::{Emit, Word};
use crate::error::{excerpt, require};
use crate::{Result, Source, TokenizerOptions};

pub(super) struct Japanese {
    /// A saved model opens it only when it first has text to split.
    dictionary: OnceLock<Dictionary>,
    /// The system dictionary and then the user dictionaries.
    fingerprints: Fingerprints,
    /// Where they were when the model was made.
    paths: Vec<PathBuf>,
    user_words: Vec<String>,
    has_placeholders: bool,
    drops_function_words: bool,
    gives_base_forms: bool,
    keep_pos: Vec<String>,
    drop_pos: Vec<String>,
}

impl Japanese {
    /// `saved` is what a model recorded of its dictionaries.
    pub fn new(
        options: &TokenizerOptions,
        user_words: Vec<String>,
        has_placeholders: bool,
        saved: Option<Fingerprints>,
    ) -> Result<Self> {
        for name in options.keep_pos.iter().chain(&options.drop_pos) {
            require!(
                !name.is_ascii(),
                "{} is no part of speech; `keep_pos` and `drop_pos` take the dictionary's own names, \
                 such as 名詞, 動詞, 形容詞 or 名詞,固有名詞",
                excerpt(name)
            );
        }
        let mut japanese = Self {
            dictionary: OnceLock::new(),
            fingerprints: saved.unwrap_or_default(),
            paths: options.dictionary.clone(),
            user_words,
            has_placeholders,
            drops_function_words: options.stop_words == Some(Source::Flag(true)),
            gives_base_forms: options.lemmatize == Source::Flag(true),
            keep_pos: options.keep_pos.clone(),
            drop_pos: options.drop_pos.clone(),
        };
        if japanese.fingerprints.is_empty() {
            let paths = locate::choose(&japanese.paths)?;
            japanese.dictionary = japanese.open(&paths)?.into();
            japanese.fingerprints =
                paths.iter().map(|it| Fingerprint::of(it)).collect::<Result<_>>()?;
        }
        Ok(japanese)
    }

    pub fn fingerprints(&self) -> &Fingerprints {
        &self.fingerprints
    }

    /// Opens the dictionaries, of which `given` must be some.
    pub fn find_dictionary(&self, given: &[PathBuf]) -> Result<&Dictionary> {
        let found = self.open(&locate::find_again(&self.fingerprints, given, &self.paths)?)?;
        Ok(self.dictionary.get_or_init(|| found))
    }

    fn open(&self, paths: &[PathBuf]) -> Result<Dictionary> {
        Dictionary::open(&paths[0], &paths[1..], &self.user_words, self.has_placeholders)
    }

    fn dictionary(&self) -> Result<&Dictionary> {
        self.dictionary.get().map_or_else(|| self.find_dictionary(&[]), Ok)
    }

    pub fn segment(
        &self,
        text: &str,
        lattice: &mut Lattice,
        words: &mut Vec<Word>,
        emit: Emit,
    ) -> Result<()> {
        let (dictionary, mut start) = (self.dictionary()?, 0);
        for end in memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]) {
            lattice.segment(dictionary, &text[..end], start, words, emit)?;
            start = end + 1;
        }
        Ok(())
    }

    pub fn reads_entries(&self) -> bool {
        self.drops_function_words
            || self.gives_base_forms
            || !self.keep_pos.is_empty()
            || !self.drop_pos.is_empty()
    }

    /// An entry's features, as the dictionary has them: a line of CSV.
    pub fn features(&self, entry: u32) -> Result<&str> {
        self.dictionary()?.features(entry)
    }

    pub fn form<'a>(&'a self, surface: &'a str, entry: u32) -> Result<Option<Cow<'a, str>>> {
        let (features, grammar): (_, Grammar) = (self.features(entry)?, self.dictionary()?.grammar);
        let is_among = |names: &[String]| names.iter().any(|it| has_part_of_speech(features, it));
        if !self.keep_pos.is_empty() && !is_among(&self.keep_pos)
            || is_among(&self.drop_pos)
            || self.drops_function_words && grammar.is_function_word(features)
        {
            return Ok(None);
        }
        let base = self.gives_base_forms.then(|| grammar.base_form(features)).flatten();
        Ok(Some(base.unwrap_or(surface.into())))
    }
}
