//! Tokens with their places, made step by step and without a cache.

use std::borrow::Cow;
use std::ops::Range;

use super::japanese::fields;
use super::segmenter::{Word, Workspace};
use super::{Rules, Tokenizer};
use crate::Result;
use crate::clean::{Kind, Origins};
use crate::error::require;

/// A token and its place in the source.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Token {
    /// The token.
    pub text: String,
    /// The bytes of the source that it was made from.
    pub bytes: Range<usize>,
    /// The same in code points, as Python counts.
    pub chars: Range<usize>,
    /// From [`Tokenizer::tokenize_with_features`], what the Japanese dictionary says of it. A phrase
    /// has its last word's.
    pub features: Vec<String>,
}

/// A token, its bytes in the cleaned text, and its entry in the dictionary.
struct Found {
    text: String,
    range: Range<usize>,
    entry: u32,
}

impl Tokenizer {
    /// The tokens of one text, each with its place in it.
    ///
    /// # Errors
    /// If the phrases are not yet learned, a Japanese dictionary is missing or damaged, or the
    /// tokens are those of a subword model.
    pub fn tokenize_with_offsets(&self, text: &str) -> Result<Vec<Token>> {
        self.locate(text, |_| Ok(Vec::new()))
    }

    /// The tokens of one Japanese text, each with its place and its features.
    ///
    /// # Errors
    /// As [`Tokenizer::tokenize_with_offsets`], or if the tokens are not Japanese words.
    pub fn tokenize_with_features(&self, text: &str) -> Result<Vec<Token>> {
        let japanese = self.japanese().ok_or_else(|| {
            crate::Error::Invalid("`features` need the `language` ja, and the `unit` word".into())
        })?;
        self.locate(text, |entry| {
            Ok(fields(japanese.features(entry)?).map(Cow::into_owned).collect())
        })
    }

    fn locate(
        &self,
        text: &str,
        features: impl Fn(u32) -> Result<Vec<String>>,
    ) -> Result<Vec<Token>> {
        self.require_fitted()?;
        require!(self.subword_model().is_none(), "a model in `subwords` gives no `offsets`");
        let mut steps = Vec::new();
        let prepared = self.prepare(text, Some(&mut steps));
        // The last start and the last end, each in bytes and in code points.
        let (mut tokens, mut known) = (Vec::new(), [(0, 0); 2]);
        let mut count = |side: usize, at: usize| {
            let (bytes, chars) = known[side];
            let between = text[bytes.min(at)..bytes.max(at)].chars().count();
            known[side] = (at, if at < bytes { chars - between } else { chars + between });
            known[side].1
        };
        for row in self.rows(&prepared) {
            for Found { text: token, range, entry } in self.join(self.find(&prepared[row.clone()])?)
            {
                let range = row.start + range.start..row.start + range.end;
                let bytes = steps.iter().rfold(range, |range, step| step.source_of(range));
                let chars = count(0, bytes.start)..count(1, bytes.end);
                tokens.push(Token { text: token, bytes, chars, features: features(entry)? });
            }
        }
        Ok(tokens)
    }

    fn find(&self, text: &str) -> Result<Vec<Found>> {
        let (mut found, mut base) = (Vec::new(), 0);
        if let Some(segmenter) = self.segmenter() {
            let mut add = |&word: &Word| {
                self.tokens_of_word(segmenter, &text[word.range()], word.entry, &mut |token| {
                    found.push(Found {
                        text: token.into(),
                        range: word.range(),
                        entry: word.entry,
                    });
                    Ok(())
                })
            };
            segmenter.segment(text, &mut Workspace::default(), &mut |it| {
                it.iter().try_for_each(&mut add)
            })?;
            return Ok(found);
        }
        for (part, placeholder) in self.0.cleaner.parts(text) {
            let (folded, origins) = match &self.0.rules {
                Rules::Own(fold, _) => fold.apply_with_origins(part),
                Rules::Python(rules) => {
                    let folded = rules.fold(part).into_owned();
                    let origins = Origins::of_whole(part, &folded);
                    (folded, origins)
                }
            };
            self.split(&folded, &mut |range| {
                let word = &folded[range.clone()];
                let Some(token) = self.0.filter.apply(word) else { return Ok(()) };
                let pieces = self.0.pieces.as_ref().map(|list| list.split(&token));
                for (piece, place) in pieces.unwrap_or_else(|| vec![(&token, 0..token.len())]) {
                    // The pieces of a stem or a lemma each point to the whole word.
                    let place = if token == word { place } else { 0..word.len() };
                    let Range { start, end } =
                        origins.source_of(range.start + place.start..range.start + place.end);
                    let range = base + start..base + end;
                    found.push(Found { text: piece.into(), range, entry: 0 });
                }
                Ok(())
            })?;
            base += part.len() + Kind::MARK_LEN;
            let range = base - Kind::MARK_LEN..base;
            found.extend(placeholder.map(|text| Found { text: text.into(), range, entry: 0 }));
        }
        Ok(found)
    }

    fn join(&self, mut found: Vec<Found>) -> Vec<Found> {
        let Some(phrases) = &self.0.phrases else { return found };
        let words: Vec<_> = found.iter().map(|it| phrases.word(&it.text)).collect();
        let join = |(Range { start, end }, phrase): (Range<usize>, Option<u32>)| Found {
            text: match phrase {
                Some(phrase) => phrases.joined[phrase as usize].into(),
                None => std::mem::take(&mut found[start].text),
            },
            range: found[start].range.start..found[end - 1].range.end,
            entry: found[end - 1].entry,
        };
        phrases.join(&words).map(join).collect()
    }

    /// The tokens that an entry of a word list stands for, stop words included, unless splitting
    /// would lose some of a single word. It needs no dictionary.
    pub(crate) fn tokens_of_entry(&self, entry: &str) -> Option<Vec<String>> {
        if self.0.pieces.as_ref().is_some_and(|list| list.split(entry) == [(entry, 0..entry.len())])
        {
            return Some(vec![entry.into()]);
        }
        let (mut found, mut folded_len) = (Vec::new(), 0);
        let mut add = |token: &str| found.push(Found { text: token.into(), range: 0..0, entry: 0 });
        let has_placeholder = entry.split(' ').any(|word| self.0.cleaner.is_placeholder(word));
        let mut kept_len = 0;
        for part in entry.split(|c| c == ' ' && has_placeholder) {
            if self.0.cleaner.is_placeholder(part) {
                add(part);
                continue;
            }
            let part = self.0.cleaner.respell(part);
            let folded = self.fold(&part);
            let mut emit = |range: Range<usize>| {
                kept_len += range.len();
                add(&self.0.filter.reduce(&folded[range]));
                Ok(())
            };
            self.split(&folded, &mut emit).ok()?;
            folded_len += folded.trim().len();
        }
        // `C++` must not count each `c`.
        let is_whole = kept_len >= folded_len || found.len() > 1;
        is_whole.then(|| self.join(found).into_iter().map(|it| it.text).collect())
    }
}
