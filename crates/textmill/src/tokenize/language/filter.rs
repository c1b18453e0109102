//! Stop words, lemmas and stems, in that order.

use std::borrow::Cow;
use std::sync::Arc;

use frostem::Stemmer;

use super::lemmas::Lemmas;
use super::{lacking, stemmer};
use crate::clean::{Cleaner, Fold, strip_accents};
use crate::{Interner, Result, Source, TokenizerOptions, Unit};

/// What becomes of a token that is folded and split off.
#[derive(Default)]
pub(in crate::tokenize) struct Filter {
    stop_words: Interner,
    lemmas: Option<Arc<Lemmas>>,
    /// `Mice` gives `Mouse`, although the table has no capitals.
    keeps_capitals: bool,
    stemmer: Option<Stemmer>,
    strips_accents: bool,
}

impl Filter {
    pub fn of_stop_words(words: impl Iterator<Item = impl AsRef<str>>) -> Self {
        let mut filter = Self::default();
        for word in words {
            filter.stop_words.intern(word.as_ref().as_bytes());
        }
        filter
    }

    /// Stemmers and tables go by accents, so this takes their removal over from `fold`.
    pub fn new(options: &TokenizerOptions, cleaner: &Cleaner, fold: &mut Fold) -> Result<Self> {
        let language = options.language.as_deref();
        let spell = |fold: Fold, word: &str| fold.apply(&cleaner.respell(word)).into_owned();
        let stop_words = options.stop_words.iter().flat_map(Source::given).flatten();
        let mut filter =
            Self::of_stop_words(stop_words.flat_map(|it| [it.clone(), spell(*fold, it)]));
        if (options.stem || options.lemmatize.is_on()) && options.unit != Unit::Pattern {
            filter.strips_accents = std::mem::take(&mut fold.strip_accents);
        }
        if options.stem {
            let has = |code: &str| stemmer(code).is_some();
            let algorithm = language.and_then(stemmer);
            filter.stemmer =
                Some(Stemmer::new(algorithm.ok_or_else(|| lacking("stem", language, has, ""))?));
        }
        filter.keeps_capitals = !options.lowercase;
        filter.lemmas = match (&options.lemmatize, language) {
            (Source::Given(table), _) => {
                // An entry that is spelled as the text will be comes before those that fold to it.
                let pairs = table
                    .iter()
                    .map(|(form, lemma)| (form, spell(*fold, form), spell(*fold, lemma)));
                let (exact, folded): (Vec<_>, _) =
                    pairs.partition(|(form, spelled, _)| *form == spelled);
                let pairs = exact.into_iter().chain(folded).map(|(_, form, lemma)| (form, lemma));
                Some(Lemmas::new(pairs.filter(|(_, lemma)| !lemma.is_empty())).into())
            }
            (Source::Flag(true), Some("en")) => Some(Lemmas::english()),
            (Source::Flag(true), Some("ja")) if options.unit == Unit::Word => None,
            (Source::Flag(true), _) => {
                let has = |code: &str| ["en", "ja"].contains(&code);
                return Err(lacking("lemmatize", language, has, "; or give a table of your own"));
            }
            _ => None,
        };
        Ok(filter)
    }

    /// `None` for a stop word.
    #[inline]
    pub fn apply<'a>(&'a self, token: &'a str) -> Option<Cow<'a, str>> {
        (!self.is_stop_word(token)).then(|| self.reduce(token))
    }

    pub fn is_stop_word(&self, token: &str) -> bool {
        self.stop_words.len() > 0
            && self.stop_words.get(self.unaccented(token.into()).as_bytes()).is_some()
    }

    /// The lemma and stem.
    #[inline]
    pub fn reduce<'a>(&'a self, token: &'a str) -> Cow<'a, str> {
        let mut token = self.lemmas.as_ref().map_or(token.into(), |it| self.lemma(it, token));
        if let Some(stemmer) = &self.stemmer
            && let Cow::Owned(stem) = stemmer.stem(&token)
            && !stem.is_empty()
        {
            token = stem.into();
        }
        self.unaccented(token)
    }

    fn lemma<'a>(&self, lemmas: &'a Lemmas, token: &'a str) -> Cow<'a, str> {
        if let Some(lemma) = lemmas.get(token) {
            return lemma.into();
        }
        let mut rest = token.chars();
        let is_capitalised = self.keeps_capitals
            && rest.next().is_some_and(char::is_uppercase)
            && !rest.any(char::is_uppercase);
        let lemma = is_capitalised.then(|| lemmas.get(&token.to_lowercase())).flatten();
        lemma.map_or(token.into(), |lemma| capitalised(lemma).into())
    }

    fn unaccented<'a>(&self, token: Cow<'a, str>) -> Cow<'a, str> {
        if self.strips_accents && !token.is_ascii() {
            strip_accents(&token).into_owned().into()
        } else {
            token
        }
    }
}

pub(in crate::tokenize) fn capitalised(word: &str) -> String {
    let mut chars = word.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}
