//! Remembers what each key stands for.

use textmill_kernels::prefetch;

use super::Tokenizer;
use super::subwords::{Giving, ModelScratch};
use crate::buffers::{Span, Terms};
use crate::error::require;
use crate::{Interner, Ragged, Result, Run};

/// How many keys ahead their meanings are fetched.
const AHEAD: usize = 24;
/// The new keys that go to a subword model together.
const MODEL_KEYS: usize = 1 << 10;

/// How tokens become numbers. A token must always give the same ones.
pub(crate) struct Resolve<'a> {
    /// Lists the terms that a token stands for.
    pub spell: &'a dyn Fn(&str, &mut Terms),
    /// Appends a number for each term.
    pub number: &'a mut dyn FnMut(&Terms, &mut Vec<u32>),
    /// The numbers are the ids of the tokenizer's subword model, so text needs neither function.
    pub keeps_model_ids: bool,
}

impl Resolve<'_> {
    /// Gives `scan` the way to number tokens by their ids in `tokens`.
    pub fn interning<T>(tokens: &mut Interner, scan: impl FnOnce(Resolve) -> T) -> T {
        scan(Resolve {
            spell: &|token, terms| terms.push(token.as_bytes()),
            number: &mut |terms, ids| tokens.intern_all(&terms.text, &terms.spans, ids),
            keeps_model_ids: false,
        })
    }
}

pub(super) struct Job<'a, 'b, 'c> {
    pub tokenizer: &'a Tokenizer,
    pub run: &'a Run<'b>,
    pub resolve: Resolve<'c>,
    pub rows: &'a mut Ragged,
}

/// What the keys of a cache are.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum KeyKind {
    /// Stretches of cleaned text.
    #[default]
    Text,
    /// Words that a dictionary found, each followed by its entry if that matters.
    Word,
    /// The user's own tokens, which are only filtered.
    Token,
    /// Finished tokens.
    Finished,
}

/// What each key stands for. Up to `N` numbers are written without a branch.
#[derive(Default)]
pub(super) struct Cache<const N: usize = 1> {
    kind: KeyKind,
    pub keys: Interner,
    meanings: Vec<Meaning<N>>,
    lists: Vec<u32>,
    pub key_ids: Vec<u32>,
    terms: Terms,
    numbers: Vec<u32>,
    model: ModelScratch,
    /// What a subword model made of the next few keys.
    pieces: Ragged,
}

/// `len` numbers: in `first` if they fit, and otherwise at `lists[first[0]..]`.
#[derive(Clone, Copy)]
struct Meaning<const N: usize> {
    first: [u32; N],
    len: u32,
}

impl<const N: usize> Cache<N> {
    pub fn of_finished_tokens() -> Self {
        Self { kind: KeyKind::Finished, ..Self::default() }
    }

    /// Starts again if the cache is for other keys or is full. Returns whether it did.
    pub fn prepare_for(&mut self, kind: KeyKind, run: &Run) -> bool {
        let is_stale = self.kind != kind
            || run.overfills_cache(self.keys.bytes() + size_of_val(&self.lists[..]));
        if is_stale {
            *self = Self { kind, ..Self::default() };
        }
        self.key_ids.clear();
        is_stale
    }

    /// Appends the numbers of the keys to the rows. `ends` counts the keys up to each row's end.
    pub fn expand(
        &mut self,
        kind: KeyKind,
        (text, spans): (&[u8], &[Span]),
        ends: impl Iterator<Item = usize>,
        job: &mut Job,
    ) -> Result<()> {
        self.prepare_for(kind, job.run);
        self.keys.intern_all(text, spans, &mut self.key_ids);
        self.expand_listed(ends, job)
    }

    /// [`Self::expand`] for the keys in `key_ids`.
    pub fn expand_listed(
        &mut self,
        ends: impl Iterator<Item = usize>,
        job: &mut Job,
    ) -> Result<()> {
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
        make_room(values, len + N * keys.len());
        let (meanings, mut room) = (&self.meanings[..], &mut values[..]);
        for (at, &key) in keys.iter().enumerate() {
            if N > 1
                && let Some(&later) = keys.get(at + AHEAD)
            {
                prefetch(meanings, later as usize);
            }
            let Meaning { first, len: count } = meanings[key as usize];
            let count = count as usize;
            if count <= N {
                room[len..len + N].copy_from_slice(&first);
            } else {
                make_room(values, len + count + N * (keys.len() - at));
                room = &mut values[..];
                room[len..][..count].copy_from_slice(&self.lists[first[0] as usize..][..count]);
            }
            len += count;
        }
        len
    }

    /// Works out the meanings of the new keys. Their terms are numbered together, which is faster.
    fn learn(&mut self, Job { tokenizer, run, resolve, .. }: &mut Job) -> Result<()> {
        let (known, mut tokens) = (self.meanings.len(), 0u16);
        self.numbers.clear();
        let (words, count) = (self.keys.words(), self.keys.len());
        for id in known..count {
            let key = words.get(id as u32);
            let before = self.numbers.len() + self.terms.len();
            let keeps_model_ids = resolve.keeps_model_ids;
            let mut add = |token: &str| {
                (resolve.spell)(token, &mut self.terms);
                // Text without spaces makes keys of any length.
                tokens = tokens.wrapping_add(1);
                if tokens % 1024 == 0 {
                    self.terms.drain(|terms| (resolve.number)(terms, &mut self.numbers));
                    run.check()?;
                }
                Ok(())
            };
            match (self.kind, tokenizer.segmenter()) {
                (KeyKind::Word, Some(segmenter)) => {
                    let parts = key.split_last_chunk().filter(|_| segmenter.reads_entries());
                    let (word, entry) = parts.unwrap_or((key, &[0; 4]));
                    tokenizer.tokens_of_word(
                        segmenter,
                        text(word),
                        u32::from_le_bytes(*entry),
                        &mut add,
                    )
                }
                (KeyKind::Token, _) if !tokenizer.is_placeholder(text(key)) => {
                    tokenizer.filter(text(key), &mut add)
                }
                (KeyKind::Token | KeyKind::Finished, _) => add(text(key)),
                _ => match tokenizer.model_giving() {
                    None => tokenizer.tokens_of_text(text(key), &mut add),
                    Some((model, Giving::Words)) => {
                        model.words(text(key), &mut self.model, &mut add)
                    }
                    Some((model, Giving::Pieces)) => {
                        let row = (id - known) % MODEL_KEYS;
                        if row == 0 {
                            let keys = (id..count).take(MODEL_KEYS);
                            let keys = keys.map(|id| text(words.get(id as u32)));
                            model.encode_all(keys, &mut self.model, &mut self.pieces)?;
                            run.check()?;
                        }
                        let mut ids = self.pieces[row].iter();
                        if keeps_model_ids {
                            self.numbers.extend(ids);
                            Ok(())
                        } else {
                            ids.try_for_each(|&id| add(&model.pieces()[id as usize]))
                        }
                    }
                },
            }?;
            let after = self.numbers.len() + self.terms.len();
            require!(after < 1 << 31, "a text without spaces has over 2 billion terms; split it");
            self.meanings.push(Meaning { first: [0; N], len: (after - before) as u32 });
        }
        self.terms.drain(|terms| (resolve.number)(terms, &mut self.numbers));

        let mut numbers = &self.numbers[..];
        for meaning in &mut self.meanings[known..] {
            let list = numbers.split_off(..meaning.len as usize).expect("each term has a number");
            if list.len() <= N {
                meaning.first.iter_mut().zip(list).for_each(|(place, &number)| *place = number);
            } else {
                meaning.first[0] = self.lists.len() as u32;
                self.lists.extend_from_slice(list);
            }
        }
        Ok(())
    }
}

fn text(key: &[u8]) -> &str {
    simdutf8::basic::from_utf8(key).expect("keys are cut between characters")
}
