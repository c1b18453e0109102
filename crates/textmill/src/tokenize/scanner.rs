//! The fast path from a batch of documents to rows of numbers.
//!
//! Text is cut into keys at bytes where the tokenizer is sure to break. A key stands for any number
//! of tokens: `don't` for one, `end.Start` for two, a stop word for none. Only a key that the cache
//! has not seen goes through the tokenizer, so Unicode costs time by the vocabulary, not the corpus.

use std::borrow::Cow;

use textmill_kernels::{BREAK, Keys, Level};

use super::Tokenizer;
use crate::buffers::{Span, Terms, Words};
use crate::error::require;
use crate::{Batch, Interner, Ragged, Result, Run};

/// The text that is scanned at once. It stays in the first cache with its spans.
const WINDOW: usize = 1 << 13;
/// A cache or token table that has grown past this starts again.
const CACHE_BYTES: usize = 48 << 20;

/// How tokens become numbers. A token must always give the same ones.
pub(crate) struct Resolve<'a> {
    /// Lists the terms that a token stands for.
    pub spell: &'a dyn Fn(&str, &mut Terms),
    /// Appends a number for each term.
    pub number: &'a mut dyn FnMut(&Terms, &mut Vec<u32>),
}

/// One thread's scratch space and cache. It must stay with one tokenizer and one [`Resolve`].
#[derive(Default)]
pub(crate) struct Scanner {
    window: Vec<u8>,
    /// Where documents end in the window.
    ends: Vec<u32>,
    keys: Keys,
    spans: Vec<Span>,
    cache: Cache,
}

impl Scanner {
    /// Replaces `rows` by the numbers of each document's tokens.
    pub fn scan(
        &mut self,
        tokenizer: &Tokenizer,
        batch: &Batch,
        run: &Run,
        resolve: Resolve,
        rows: &mut Ragged,
    ) -> Result<()> {
        rows.clear();
        if self.cache.holds_tokens != batch.holds_tokens() {
            self.cache = Cache { holds_tokens: batch.holds_tokens(), ..Cache::default() };
        }
        let mut job = Job { tokenizer, run, resolve, rows };
        if let Some(ends) = &batch.token_ends {
            let offsets = batch.strings.offsets();
            self.spans.clear();
            self.spans.extend(offsets.windows(2).map(|ends| [ends[0] as u32, ends[1] as u32]));
            return self.cache.expand(
                batch.strings.text().as_bytes(),
                &self.spans,
                ends.iter().copied(),
                &mut job,
            );
        }

        let rules = tokenizer.0.key_rules;
        let cuts = |&byte: &u8| rules.map_or(byte == b' ', |rules| rules.always_cuts(byte));
        for document in batch.strings.iter() {
            let document = tokenizer.prepare(document, None);
            let mut rest = document.as_bytes();
            while let Some(beyond) = rest.get(WINDOW..).and_then(|tail| tail.iter().position(cuts))
            {
                let (piece, tail) = rest.split_at(WINDOW + beyond);
                self.window.extend_from_slice(piece);
                self.flush(&mut job)?;
                run.check()?;
                rest = tail;
            }
            self.window.extend_from_slice(rest);
            self.ends.push(self.window.len() as u32);
            self.window.push(BREAK);
            if self.window.len() >= WINDOW {
                self.flush(&mut job)?;
            }
        }
        self.flush(&mut job)
    }

    fn flush(&mut self, job: &mut Job) -> Result<()> {
        let spans = match &job.tokenizer.0.key_rules {
            Some(rules) => self.keys.find(Level::current(), rules, &mut self.window),
            None => cut_before_spaces(&self.window, &mut self.spans),
        };
        let mut taken = 0;
        let ends = self.ends.drain(..).map(|end| {
            taken += spans[taken..].partition_point(|span| span[0] < end);
            taken
        });
        let outcome = self.cache.expand(&self.window, spans, ends, job);
        self.window.clear();
        outcome
    }
}

fn cut_before_spaces<'a>(text: &[u8], spans: &'a mut Vec<Span>) -> &'a [Span] {
    spans.clear();
    let mut start = 0;
    for cut in memchr::memchr2_iter(b' ', BREAK, text).chain([text.len()]) {
        if start < cut {
            spans.push([start as u32, cut as u32]);
        }
        start = cut + usize::from(text.get(cut) == Some(&BREAK));
    }
    spans
}

struct Job<'a, 'b, 'c> {
    tokenizer: &'a Tokenizer,
    run: &'a Run<'b>,
    resolve: Resolve<'c>,
    rows: &'a mut Ragged,
}

/// What each key stands for.
#[derive(Default)]
struct Cache {
    /// The keys are ready tokens, which are neither folded nor split.
    holds_tokens: bool,
    keys: Interner,
    meanings: Vec<Meaning>,
    lists: Vec<u32>,
    key_ids: Vec<u32>,
    terms: Terms,
    numbers: Vec<u32>,
}

/// No number, the number `value`, or the `len` numbers at `lists[value..]`.
#[derive(Clone, Copy)]
struct Meaning {
    value: u32,
    len: u32,
}

impl Cache {
    /// Appends the numbers of the keys to the rows. `ends` counts the keys up to each row's end.
    fn expand(
        &mut self,
        text: &[u8],
        spans: &[Span],
        ends: impl Iterator<Item = usize>,
        job: &mut Job,
    ) -> Result<()> {
        if self.keys.bytes() + size_of_val(&self.lists[..]) > CACHE_BYTES {
            *self = Self { holds_tokens: self.holds_tokens, ..Self::default() };
        }
        self.key_ids.clear();
        self.keys.intern_all(text, spans, &mut self.key_ids);
        if self.meanings.len() < self.keys.len() {
            self.learn(job)?;
        }

        let Ragged { values, offsets } = &mut *job.rows;
        let (mut len, mut taken) = (values.len(), 0);
        for end in ends {
            len = self.write(&self.key_ids[taken..end], values, len);
            offsets.push(len);
            taken = end;
        }
        len = self.write(&self.key_ids[taken..], values, len);
        values.truncate(len);
        Ok(())
    }

    /// Writes from `values[len]` on, perhaps with rubbish after the end, which it returns.
    fn write(&self, keys: &[u32], values: &mut Vec<u32>, mut len: usize) -> usize {
        let make_room = |values: &mut Vec<u32>, needed: usize| {
            if values.len() < needed {
                values.resize(needed + 1024, 0);
            }
        };
        make_room(values, len + keys.len());
        let (meanings, mut room) = (&self.meanings[..], &mut values[..]);
        for (at, &key) in keys.iter().enumerate() {
            let Meaning { value, len: count } = meanings[key as usize];
            if count <= 1 {
                room[len] = value;
            } else {
                make_room(values, len + count as usize + keys.len() - at);
                room = &mut values[..];
                room[len..][..count as usize]
                    .copy_from_slice(&self.lists[value as usize..][..count as usize]);
            }
            len += count as usize;
        }
        len
    }

    /// Works out the meanings of the new keys. Their terms are numbered together, which is faster.
    fn learn(&mut self, Job { tokenizer, run, resolve, .. }: &mut Job) -> Result<()> {
        let (known, mut tokens) = (self.meanings.len(), 0u16);
        self.numbers.clear();
        for key in known..self.keys.len() {
            let key = simdutf8::basic::from_utf8(self.keys.words().get(key as u32));
            let key = key.expect("keys are cut at ASCII bytes");
            let before = self.numbers.len() + self.terms.len();
            let mut add = |token: &str| {
                if !tokenizer.is_stop_word(token) {
                    (resolve.spell)(token, &mut self.terms);
                }
                // Text without spaces makes keys of any length.
                tokens = tokens.wrapping_add(1);
                if tokens % 1024 == 0 {
                    self.terms.drain(|terms| (resolve.number)(terms, &mut self.numbers));
                    run.check()?;
                }
                Ok(())
            };
            if self.holds_tokens {
                add(key)?;
            } else {
                let folded = tokenizer.fold(key);
                tokenizer.split(&folded, &mut |range| add(&folded[range]))?;
            }
            let after = self.numbers.len() + self.terms.len();
            require!(after < 1 << 31, "a text without spaces has over 2 billion terms; split it");
            self.meanings.push(Meaning { value: 0, len: (after - before) as u32 });
        }
        self.terms.drain(|terms| (resolve.number)(terms, &mut self.numbers));

        let mut numbers = &self.numbers[..];
        for meaning in &mut self.meanings[known..] {
            match numbers.split_off(..meaning.len as usize).expect("each term has a number") {
                &[number] => meaning.value = number,
                list => {
                    meaning.value = self.lists.len() as u32;
                    self.lists.extend_from_slice(list);
                }
            }
        }
        Ok(())
    }
}

/// A [`Scanner`] for those who need the tokens' text.
#[derive(Default)]
pub(crate) struct TokenScanner {
    scanner: Scanner,
    tokens: Interner,
    rows: Ragged,
}

impl TokenScanner {
    /// Each document as indices into a list of tokens, each as `spell` writes it.
    pub fn scan(
        &mut self,
        tokenizer: &Tokenizer,
        batch: &Batch,
        run: &Run,
        spell: impl for<'t> Fn(&'t str) -> Cow<'t, str>,
    ) -> Result<(&Words, &Ragged)> {
        if self.tokens.bytes() > CACHE_BYTES {
            *self = Self::default();
        }
        let resolve = Resolve {
            spell: &|token, terms| terms.push(spell(token).as_bytes()),
            number: &mut |terms, ids| self.tokens.intern_all(&terms.text, &terms.spans, ids),
        };
        self.scanner.scan(tokenizer, batch, run, resolve, &mut self.rows)?;
        Ok((self.tokens.words(), &self.rows))
    }
}
