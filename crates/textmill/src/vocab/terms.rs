//! From tokens to terms: the tokens themselves, or n-grams of tokens or characters.
//!
//! An n-gram is a span of its document's tokens written out end to end. So the table that numbers
//! words numbers n-grams too, and hashing and fixed vocabularies see the same bytes.

use icu_segmenter::GraphemeClusterSegmenter;

use super::{Analyzer, Ids, Role, VocabOptions};
use crate::buffers::{Span, Terms, Words};
use crate::error::require;
use crate::tokenize::{Resolve, Scanner, SubwordModel, TokenScanner};
use crate::{Batch, Error, Interner, Ragged, Result, Run, Tokenizer, TokenizerOptions, Unit};

/// The tokens that are written out at once.
const WINDOW: usize = 1024;

/// What the terms of a document are.
pub(crate) struct TermRules {
    pub tokenizer: Tokenizer,
    shortest: usize,
    longest: usize,
    is_within_words: bool,
    /// What stands before and after each document in its n-grams of two or more.
    marks: [Option<String>; 2],
    /// The tokenizer's subword model, if it has one, numbers the terms itself.
    pub keeps_model_ids: bool,
}

/// Where terms get their numbers.
pub(super) enum Numbering<'a> {
    /// A thread's own table, which takes in new terms.
    Growing(&'a mut Interner),
    Fixed(&'a Ids),
}

impl Numbering<'_> {
    fn number(&mut self, terms: &Terms, ids: &mut Vec<u32>) {
        match self {
            Self::Growing(table) => table.intern_all(&terms.text, &terms.spans, ids),
            Self::Fixed(Ids::Vocab(vocab)) => vocab.find_all(terms, ids),
            Self::Fixed(Ids::Hashed(hashing)) => ids.extend(terms.iter().map(|it| hashing.id(it))),
        }
    }
}

/// One thread's scratch space. Its caches tie it to one [`TermRules`] and one [`Numbering`].
#[derive(Default)]
pub(super) struct Scratch {
    scanner: Scanner,
    token_scanner: TokenScanner,
    grams: Terms,
    starts: Vec<u32>,
    rows: Ragged,
    /// Whether any document had a token, even if it had no term.
    pub has_seen_tokens: bool,
}

impl TermRules {
    pub fn new(tokenizer: &Tokenizer, options: &VocabOptions) -> Result<Self> {
        let (mut tokenizer, (shortest, longest)) = (tokenizer.clone(), options.ngram_range);
        let TokenizerOptions { unit, stop_words, .. } = tokenizer.options();
        if options.analyzer == Analyzer::Char && *unit != Unit::Char {
            require!(
                tokenizer.options().subwords.is_none(),
                "the `analyzer` char reads every character, so it takes no `subwords`"
            );
            require!(
                *unit == Unit::Word && stop_words.is_none() && !tokenizer.is_like_python(),
                "the `analyzer` char reads every character, so it takes no `unit`, `pattern` or \
                 `stop_words`; char_wb does"
            );
            tokenizer = Tokenizer::new(TokenizerOptions {
                unit: Unit::Char,
                ..tokenizer.options().clone()
            })?;
        }
        let is_within_words = options.analyzer == Analyzer::CharWb;
        Ok(Self { shortest, longest, is_within_words, ..Self::for_tokens(&tokenizer) })
    }

    /// The terms are the tokens themselves.
    pub fn for_tokens(tokenizer: &Tokenizer) -> Self {
        Self {
            tokenizer: tokenizer.clone(),
            shortest: 1,
            longest: 1,
            is_within_words: false,
            marks: [None, None],
            keeps_model_ids: false,
        }
    }

    /// The subword model whose ids the terms have.
    pub fn model_with_ids(&self) -> Option<&SubwordModel> {
        self.tokenizer.subword_model().filter(|_| self.keeps_model_ids)
    }

    /// Takes the boundary marks from `specials`, for those of them that are among `roles`.
    pub fn mark_with<'a>(&mut self, specials: impl Iterator<Item = &'a str>, roles: &[Role]) {
        for token in specials {
            let role = Role::of(token).filter(|role| roles.contains(role));
            if let Some(side) = [Role::Begin, Role::End].iter().position(|&mark| Some(mark) == role)
            {
                self.marks[side].get_or_insert(token.into());
            }
        }
    }

    /// The numbers of each document's terms.
    pub(super) fn number<'a>(
        &self,
        scratch: &'a mut Scratch,
        mut numbering: Numbering,
        batch: &Batch,
        run: &Run,
    ) -> Result<&'a mut Ragged> {
        let Scratch { scanner, token_scanner, grams, starts, rows, has_seen_tokens } = scratch;
        if self.is_within_words || self.longest == 1 {
            // These terms depend on one token alone, so the scanner's cache holds their numbers.
            let keeps_model_ids = self.model_with_ids().is_some();
            let resolve = Resolve {
                spell: &|token, terms| match self.is_within_words {
                    true => self.add_grams_within(token, terms),
                    false => terms.push(token.as_bytes()),
                },
                number: &mut |terms, ids| match (&numbering, keeps_model_ids) {
                    (Numbering::Fixed(Ids::Vocab(vocab)), true) => vocab.find_pieces(terms, ids),
                    _ => numbering.number(terms, ids),
                },
                keeps_model_ids,
            };
            scanner.scan(&self.tokenizer, batch, run, resolve, rows)?;
            return Ok(rows);
        }

        let (words, tokens) = token_scanner.scan(&self.tokenizer, batch, run, |it| it.into())?;
        *has_seen_tokens |= !tokens.values().is_empty();
        rows.clear();
        for row in tokens.iter() {
            for from in (0..row.len().max(1)).step_by(WINDOW) {
                self.add_window(row, from, words, starts, grams);
                if grams.len() >= WINDOW {
                    grams.drain(|grams| numbering.number(grams, &mut rows.values));
                }
                if from > 0 {
                    run.check()?;
                }
            }
            rows.offsets.push(rows.values.len() + grams.len());
        }
        grams.drain(|grams| numbering.number(grams, &mut rows.values));
        Ok(rows)
    }

    /// Adds the n-grams that start in the [`WINDOW`] tokens at `row[from..]`.
    fn add_window(
        &self,
        row: &[u32],
        from: usize,
        words: &Words,
        starts: &mut Vec<u32>,
        grams: &mut Terms,
    ) {
        let to = row.len().min(from + WINDOW + self.longest - 1);
        let begin = self.marks[0].as_ref().filter(|_| from == 0);
        let end = self.marks[1].as_ref().filter(|_| to == row.len());
        let separator = self.tokenizer.separator();
        let add_mark = |mark: Option<&String>, starts: &mut Vec<u32>, grams: &mut Terms| {
            if let Some(mark) = mark {
                starts.push(grams.end());
                grams.text.extend(mark.bytes().chain(separator.bytes()));
            }
        };
        starts.clear();
        add_mark(begin, starts, grams);
        words.join(&row[from..to], !separator.is_empty(), &mut grams.text, starts);
        add_mark(end, starts, grams);
        starts.push(grams.end());

        let (listed, count) =
            (grams.len(), usize::from(begin.is_some()) + WINDOW.min(row.len() - from));
        self.add_grams(starts, count, separator.len() as u32, &mut grams.spans);
        // A mark alone is a special token, not a term.
        if begin.is_some() && self.shortest == 1 {
            grams.spans.remove(listed);
        }
    }

    /// Adds the character n-grams of a padded token. One that is too short for any is a term whole.
    fn add_grams_within(&self, token: &str, grams: &mut Terms) {
        let (start, listed) = (grams.end(), grams.len());
        let place = |at: usize| start + 1 + at as u32;
        let mut starts = Vec::with_capacity(token.len() + 3);
        starts.push(start);
        if token.is_ascii() || self.tokenizer.is_like_python() {
            starts.extend(token.char_indices().map(|(at, _)| at).chain([token.len()]).map(place));
        } else {
            starts.extend(GraphemeClusterSegmenter::new().segment_str(token).map(place));
        }
        [" ", token, " "].iter().for_each(|part| grams.text.extend_from_slice(part.as_bytes()));
        starts.push(grams.end());
        self.add_grams(&starts, starts.len() - 1, 0, &mut grams.spans);
        if grams.len() == listed {
            grams.spans.push([start, grams.end()]);
        }
    }

    /// Lists the n-grams that begin at the first `count` units, by position and then by length.
    /// `starts` has the start of each unit and of one more; `gap` bytes lie between units.
    fn add_grams(&self, starts: &[u32], count: usize, gap: u32, spans: &mut Vec<Span>) {
        // Nearly every position has n-grams of all lengths, and those fill a regular grid.
        let (regular, lengths) = (
            count.min(starts.len().saturating_sub(self.longest)),
            self.longest - self.shortest + 1,
        );
        let listed = spans.len();
        spans.resize(listed + regular * lengths, [0, 0]);
        for (column, length) in (self.shortest..=self.longest).enumerate().filter(|_| regular > 0) {
            let places = spans[listed..].chunks_exact_mut(lengths);
            for ((place, &start), &end) in places.zip(starts).zip(&starts[length..]) {
                place[column] = [start, end - gap];
            }
        }
        for first in regular..count {
            let ends = starts.iter().skip(first + self.shortest);
            spans.extend(ends.map(|end| [starts[first], end - gap]));
        }
    }

    /// The term that the text `entry` would be, if it would be one.
    pub fn normalised(&self, entry: &str) -> Option<String> {
        if self.tokenizer.is_like_python()
            || self.marks.iter().flatten().any(|mark| entry.contains(mark))
        {
            return Some(entry.into());
        }
        if self.is_within_words {
            return Some(self.tokenizer.fold(entry).into());
        }
        let tokens = self.tokenizer.tokens_of_entry(entry)?;
        let is_a_term = (self.shortest..=self.longest).contains(&tokens.len());
        is_a_term.then(|| tokens.join(self.tokenizer.separator()))
    }

    /// Why there was no term in `documents` documents.
    pub(super) fn no_terms(&self, documents: u64, has_seen_tokens: bool) -> Error {
        let unit =
            if self.tokenizer.options().unit == Unit::Char { "characters" } else { "tokens" };
        Error::NoTerms(if documents == 0 {
            "there are no documents".into()
        } else if has_seen_tokens {
            format!("every text is shorter than {} {unit}; lower `ngram_range`", self.shortest)
        } else if self.tokenizer.options().stop_words.is_some() {
            "no text holds a token that is not among the `stop_words`".into()
        } else {
            "no text holds a token; check the input, `unit` and `pattern`".into()
        })
    }
}
