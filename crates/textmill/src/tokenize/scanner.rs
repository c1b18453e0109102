//! The fast path from a batch of documents to rows of numbers.
//!
//! Text is cut into keys at bytes where the tokenizer is sure to break. A key stands for any number
//! of tokens: `don't` for one, `end.Start` for two, a stop word for none. Only a key that the cache
//! has not seen goes through the tokenizer, so Unicode costs time by the vocabulary, not the corpus.

use std::borrow::Cow;

use textmill_kernels::{BREAK, Keys, Level};

use super::cache::{Cache, Job, KeyKind, Resolve};
use super::segmenter::{Segmenter, Workspace};
use super::subwords::{Giving, KeyCutter, SubwordModel};
use super::{Phrases, Tokenizer, long};
use crate::buffers::{Span, UNKNOWN, Words};
use crate::error::require;
use crate::{Batch, Interner, Ragged, Result, Run, Strings};

/// The text that is scanned at once. It stays in the first cache with its spans.
const WINDOW: usize = 1 << 13;

/// One thread's scratch space and caches. It must stay with one tokenizer and one [`Resolve`].
#[derive(Default)]
pub(crate) struct Scanner {
    words: WordScanner,
    joiner: Joiner,
}

impl Scanner {
    /// Replaces `rows` by the numbers of each document's tokens. The batch comes from
    /// [`Tokenizer::read`].
    pub fn scan(
        &mut self,
        tokenizer: &Tokenizer,
        batch: &Batch,
        run: &Run,
        resolve: Resolve,
        rows: &mut Ragged,
    ) -> Result<()> {
        rows.clear();
        let mut job = Job { tokenizer, run, resolve, rows };
        match tokenizer.0.phrases.as_ref().filter(|phrases| !phrases.joined.is_empty()) {
            Some(phrases) => self.joiner.scan(&mut self.words, phrases, batch, &mut job),
            None => self.words.scan(batch, &mut job),
        }
    }
}

/// Finds tokens, but joins no phrases.
#[derive(Default)]
pub(super) struct WordScanner {
    window: Vec<u8>,
    /// Where documents end in the window.
    ends: Vec<u32>,
    keys: Keys,
    spans: Vec<Span>,
    workspace: Workspace,
    cache: Cache,
    cutter: KeyCutter,
    /// For a subword model, to which one word in ten is two or three pieces.
    model_cache: Cache<3>,
}

impl WordScanner {
    fn scan(&mut self, batch: &Batch, job: &mut Job) -> Result<()> {
        let tokenizer = job.tokenizer;
        self.spans.clear();
        if let Some(ends) = &batch.token_ends {
            require!(
                !matches!(tokenizer.model_giving(), Some((_, Giving::Words))),
                "subwords are learned from texts, but these documents are lists of tokens"
            );
            let offsets = batch.strings.offsets();
            self.spans.extend(offsets.windows(2).map(|ends| [ends[0] as u32, ends[1] as u32]));
            let keys = (batch.strings.text().as_bytes(), &self.spans[..]);
            return self.cache.expand(KeyKind::Token, keys, ends.iter().copied(), job);
        }
        if let Some(model) = tokenizer.subword_model() {
            return self.scan_for_model(model, &batch.strings, job);
        }
        for document in batch.strings.iter() {
            let document = prepared(tokenizer, document);
            require_within_limit(&document)?;
            if long::is_worth_sharing(&document, job.run) {
                self.flush(job)?;
                long::scan(&document, job)?;
            } else {
                self.add(&document, job)?;
            }
            self.ends.push(self.window.len() as u32);
            self.window.push(BREAK);
            if self.window.len() >= WINDOW {
                self.flush(job)?;
            }
        }
        self.flush(job)
    }

    /// Appends the numbers of one cleaned text, on this thread alone.
    pub fn scan_cleaned(&mut self, text: &str, job: &mut Job) -> Result<()> {
        match job.tokenizer.subword_model() {
            Some(model) => self.add_for_model(model, &Strings::from_iter([text]), job),
            None => self.add(text, job).and_then(|()| self.flush(job)),
        }
    }

    fn scan_for_model(
        &mut self,
        model: &SubwordModel,
        texts: &Strings,
        job: &mut Job,
    ) -> Result<()> {
        let tokenizer = job.tokenizer;
        let clean = |text| tokenizer.spell_placeholders(prepared(tokenizer, text));
        let cleaned = (!tokenizer.0.cleaner.is_empty()).then(|| texts.iter().map(clean).collect());
        let texts = cleaned.as_ref().unwrap_or(texts);
        require_within_limit(texts.text())?;
        if !long::is_worth_sharing(texts.text(), job.run) {
            return self.add_for_model(model, texts, job);
        }
        texts.iter().try_for_each(|text| match long::is_worth_sharing(text, job.run) {
            true => long::scan(text, job).map(|()| job.rows.end_row()),
            false => self.scan_cleaned(text, job),
        })
    }

    /// The keys are spans of the texts themselves. The new ones go to the model together, which
    /// keeps its tables in the processor's cache.
    fn add_for_model(
        &mut self,
        model: &SubwordModel,
        texts: &Strings,
        job: &mut Job,
    ) -> Result<()> {
        self.model_cache.prepare_for(KeyKind::Text, job.run);
        let Cache { keys, key_ids, .. } = &mut self.model_cache;
        let ends = self.cutter.cut(model, texts, |spans| {
            keys.intern_all(texts.text().as_bytes(), spans, key_ids);
            job.run.check_now_and_then(key_ids.len(), spans.len())
        })?;
        self.model_cache.expand_listed(ends.iter().copied(), job)
    }

    #[inline]
    fn add(&mut self, text: &str, job: &mut Job) -> Result<()> {
        match job.tokenizer.segmenter() {
            Some(segmenter) => self.add_words(segmenter, text, job),
            None => self.add_text(text.as_bytes(), job),
        }
    }

    fn add_text(&mut self, mut rest: &[u8], job: &mut Job) -> Result<()> {
        while let Some(beyond) = rest.get(WINDOW..).and_then(|tail| job.tokenizer.first_cut(tail)) {
            let (piece, tail) = rest.split_at(WINDOW + beyond);
            self.window.extend_from_slice(piece);
            self.flush(job)?;
            job.run.check()?;
            rest = tail;
        }
        self.window.extend_from_slice(rest);
        Ok(())
    }

    fn add_words(&mut self, segmenter: &Segmenter, text: &str, job: &mut Job) -> Result<()> {
        let (mut workspace, reads_entries) =
            (std::mem::take(&mut self.workspace), segmenter.reads_entries());
        segmenter.segment(text, &mut workspace, &mut |words| {
            for word in words {
                let start = self.window.len() as u32;
                self.window.extend_from_slice(&text.as_bytes()[word.range()]);
                if reads_entries {
                    self.window.extend(word.entry.to_le_bytes());
                }
                self.spans.push([start, self.window.len() as u32]);
            }
            if self.window.len() >= WINDOW {
                self.flush(job)?;
                job.run.check()?;
            }
            Ok(())
        })?;
        self.workspace = workspace;
        Ok(())
    }

    fn flush(&mut self, job: &mut Job) -> Result<()> {
        let (kind, spans) = match &job.tokenizer.0.key_rules {
            Some(rules) => {
                (KeyKind::Text, self.keys.find(Level::current(), rules, &mut self.window))
            }
            None if job.tokenizer.segmenter().is_some() => (KeyKind::Word, &self.spans[..]),
            None => (KeyKind::Text, cut_before_spaces(&self.window, &mut self.spans)),
        };
        let mut taken = 0;
        let ends = self.ends.drain(..).map(|end| {
            taken += spans[taken..].partition_point(|span| span[0] < end);
            taken
        });
        let outcome = self.cache.expand(kind, (&self.window, spans), ends, job);
        self.window.clear();
        self.spans.clear();
        outcome
    }
}

/// Sentences were cleaned before they were split.
fn prepared<'a>(tokenizer: &Tokenizer, document: &'a str) -> Cow<'a, str> {
    if tokenizer.0.options.sentences { document.into() } else { tokenizer.prepare(document, None) }
}

/// Places in a document are 32 bits wide, and replacements can make it longer than it came.
fn require_within_limit(document: &str) -> Result<()> {
    require!(document.len() <= 1 << 31, "a document is over 2 GiB after `replace`; split it");
    Ok(())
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

/// Joins phrases in rows of tokens, and numbers what results.
#[derive(Default)]
struct Joiner {
    /// The words of the phrases come first, so their ids are those of the tree.
    tokens: Interner,
    rows: Ragged,
    /// The key in the cache for each phrase and then each token, once it has stood in a row.
    keys: Vec<u32>,
    ends: Vec<usize>,
    cache: Cache,
}

impl Joiner {
    fn scan(
        &mut self,
        words: &mut WordScanner,
        phrases: &Phrases,
        batch: &Batch,
        job: &mut Job,
    ) -> Result<()> {
        if self.tokens.len() == 0
            || job.run.overfills_cache(32 * (self.tokens.len() - phrases.words.len()))
        {
            (*self, *words) = Default::default();
            self.tokens.intern_strings(&phrases.words);
        }
        self.rows.clear();
        Resolve::interning(&mut self.tokens, |resolve| {
            words.scan(batch, &mut Job { resolve, rows: &mut self.rows, ..*job })
        })?;

        if self.cache.prepare_for(KeyKind::Finished, job.run) {
            self.keys.clear();
        }
        self.keys.resize(phrases.joined.len() + self.tokens.len(), UNKNOWN);
        for row in self.rows.iter() {
            for (range, phrase) in phrases.join(row) {
                let token = row[range.start];
                let key = &mut self.keys
                    [phrase.map_or(phrases.joined.len() + token as usize, |it| it as usize)];
                if *key == UNKNOWN {
                    let joined = phrase.map(|phrase| phrases.joined[phrase as usize].as_bytes());
                    *key = self.cache.keys.intern(joined.unwrap_or(self.tokens.words().get(token)));
                }
                self.cache.key_ids.push(*key);
            }
            self.ends.push(self.cache.key_ids.len());
        }
        self.cache.expand_listed(self.ends.drain(..), job)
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
        if run.overfills_cache(self.tokens.bytes()) {
            *self = Self::default();
        }
        let resolve = Resolve {
            spell: &|token, terms| terms.push(spell(token).as_bytes()),
            number: &mut |terms, ids| self.tokens.intern_all(&terms.text, &terms.spans, ids),
            keeps_model_ids: false,
        };
        self.scanner.scan(tokenizer, batch, run, resolve, &mut self.rows)?;
        Ok((self.tokens.words(), &self.rows))
    }
}
