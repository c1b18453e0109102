//! From tokens to terms: the tokens themselves, or n-grams of tokens or characters.
//!
//! An n-gram is a span of its document's tokens written out end to end. So the table that numbers
//! words numbers n-grams too, and hashing and fixed vocabularies see the same bytes.

use icu_segmenter::GraphemeClusterSegmenter;

use super::{Analyzer, Ids, Role, VocabOptions};
use crate::buffers::Span;
use crate::error::require;
use crate::tokenize::{Scanner, TokenScanner};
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
}

/// Where terms get their numbers.
pub(super) enum Numbering<'a> {
    /// A thread's own table, which takes in new terms.
    Growing(&'a mut Interner),
    Fixed(&'a Ids),
}

impl Numbering<'_> {
    fn one(&mut self, term: &[u8]) -> u32 {
        match self {
            Self::Growing(table) => table.intern(term),
            Self::Fixed(Ids::Vocab(vocab)) => vocab.find(term),
            Self::Fixed(Ids::Hashed(hashing)) => hashing.id(term),
        }
    }

    fn all(&mut self, text: &[u8], spans: &[Span], ids: &mut Vec<u32>) {
        match self {
            Self::Growing(table) => table.intern_all(text, spans, ids),
            Self::Fixed(Ids::Vocab(vocab)) => vocab.find_all(text, spans, ids),
            Self::Fixed(Ids::Hashed(hashing)) => {
                ids.extend(
                    spans
                        .iter()
                        .map(|&[start, end]| hashing.id(&text[start as usize..end as usize])),
                );
            }
        }
    }
}

/// One thread's scratch space. Its caches tie it to one [`TermRules`] and one [`Numbering`].
#[derive(Default)]
pub(super) struct Scratch {
    scanner: Scanner,
    token_scanner: TokenScanner,
    grams: Grams,
    rows: Ragged,
    /// Whether any document had a token, even if it had no term.
    pub has_seen_tokens: bool,
}

/// N-grams that wait for their numbers.
#[derive(Default)]
struct Grams {
    text: Vec<u8>,
    /// Where each unit of the current stretch starts, and where one more would.
    starts: Vec<u32>,
    spans: Vec<Span>,
}

impl Grams {
    fn mark_start(&mut self) {
        self.starts.push(self.text.len() as u32);
    }

    /// Lists the n-grams that start at the first `count` units, by position and then by length.
    fn add(&mut self, count: usize, rules: &TermRules, gap: u32) {
        for first in 0..count {
            let ends =
                self.starts.iter().take(first + rules.longest + 1).skip(first + rules.shortest);
            self.spans.extend(ends.map(|end| [self.starts[first], end - gap]));
        }
    }

    fn flush(&mut self, numbering: &mut Numbering, ids: &mut Vec<u32>) {
        // Lets the last spans be loaded as whole keys.
        self.text.extend([0; 16]);
        textmill_kernels::reserve_large(ids, self.spans.len());
        numbering.all(&self.text, &self.spans, ids);
        self.text.clear();
        self.spans.clear();
    }
}

impl TermRules {
    pub fn new(tokenizer: &Tokenizer, options: &VocabOptions) -> Result<Self> {
        let (mut tokenizer, (shortest, longest)) = (tokenizer.clone(), options.ngram_range);
        let TokenizerOptions { unit, stop_words, .. } = tokenizer.options();
        if options.analyzer == Analyzer::Char && *unit != Unit::Char {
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
        Ok(Self { tokenizer, shortest, longest, is_within_words, marks: [None, None] })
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
    ) -> Result<&'a Ragged> {
        let Scratch { scanner, token_scanner, grams, rows, has_seen_tokens } = scratch;
        if self.is_within_words || self.longest == 1 {
            // These terms depend on one token alone, so the scanner's cache holds their numbers.
            let mut resolve = |token: &str, ids: &mut Vec<u32>| match self.is_within_words {
                true => self.number_within(token, grams, &mut numbering, ids),
                false => ids.push(numbering.one(token.as_bytes())),
            };
            scanner.scan(&self.tokenizer, batch, run, &mut resolve, rows)?;
            return Ok(rows);
        }

        let (words, tokens) =
            token_scanner.scan(&self.tokenizer, batch, run, |token| token.into())?;
        *has_seen_tokens |= !tokens.values().is_empty();
        let gap = self.tokenizer.separator().len();
        rows.clear();
        for row in tokens.iter() {
            for from in (0..row.len().max(1)).step_by(WINDOW) {
                let is_last = from + WINDOW >= row.len();
                let to = row.len().min(from + WINDOW + self.longest - 1);
                let begin = self.marks[0].as_ref().filter(|_| from == 0);
                let end = self.marks[1].as_ref().filter(|_| to == row.len());

                grams.starts.clear();
                let mut write = |unit: &dyn Fn(&mut Vec<u8>)| {
                    grams.mark_start();
                    unit(&mut grams.text);
                    grams.text.push(b' ');
                    grams.text.truncate(grams.text.len() + gap - 1);
                };
                begin.inspect(|mark| write(&|text| text.extend(mark.bytes())));
                row[from..to].iter().for_each(|&id| write(&|text| words.copy_to(id, text)));
                end.inspect(|mark| write(&|text| text.extend(mark.bytes())));
                grams.mark_start();

                let (listed, own) =
                    (grams.spans.len(), if is_last { row.len() - from } else { WINDOW });
                grams.add(usize::from(begin.is_some()) + own, self, gap as u32);
                // A mark alone is a special token, not a term.
                if begin.is_some() && self.shortest == 1 {
                    grams.spans.remove(listed);
                }
                if grams.spans.len() >= WINDOW {
                    grams.flush(&mut numbering, &mut rows.values);
                }
                if !is_last {
                    run.check()?;
                }
            }
            rows.offsets.push(rows.values.len() + grams.spans.len());
        }
        grams.flush(&mut numbering, &mut rows.values);
        Ok(rows)
    }

    /// Character n-grams of a padded token. One that is too short for any is a term as it is.
    fn number_within(
        &self,
        token: &str,
        grams: &mut Grams,
        numbering: &mut Numbering,
        ids: &mut Vec<u32>,
    ) {
        grams.text.extend_from_slice(&[b" ", token.as_bytes(), b" "].concat());
        grams.starts.clear();
        grams.starts.push(0);
        if token.is_ascii() || self.tokenizer.is_like_python() {
            grams.starts.extend(
                token.char_indices().map(|(at, _)| at as u32 + 1).chain([token.len() as u32 + 1]),
            );
        } else {
            grams
                .starts
                .extend(GraphemeClusterSegmenter::new().segment_str(token).map(|at| at as u32 + 1));
        }
        grams.mark_start();
        grams.add(grams.starts.len() - 1, self, 0);
        if grams.spans.is_empty() {
            grams.spans.push([0, grams.text.len() as u32]);
        }
        for span in grams.spans.drain(..) {
            ids.push(numbering.one(&grams.text[span[0] as usize..span[1] as usize]));
        }
        grams.text.clear();
    }

    /// The term that the text `entry` would be, if it would be one.
    pub(super) fn normalised(&self, entry: &str) -> Option<String> {
        if self.tokenizer.is_like_python()
            || self.marks.iter().flatten().any(|mark| entry.contains(mark))
        {
            return Some(entry.into());
        }
        let (folded, mut tokens) = (self.tokenizer.fold(entry), Vec::new());
        if self.is_within_words {
            return Some(folded.into());
        }
        let mut collect = |range| {
            tokens.push(&folded[range]);
            Ok(())
        };
        self.tokenizer.split(&folded, &mut collect).ok()?;
        let term = tokens.join(self.tokenizer.separator());
        // `C++` must not count each `c`.
        let is_whole = term == folded.trim() || term == folded || tokens.len() > 1;
        (is_whole && (self.shortest..=self.longest).contains(&tokens.len())).then_some(term)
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
