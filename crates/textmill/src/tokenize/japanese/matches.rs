//! The words, known and guessed, that may start at a place.

use std::ops::Range;

use textmill_kernels::prefetch;

use super::dictionary::{Class, Dictionary};
use crate::buffers::double_array::Walk;

/// A run of characters of one kind is tried as a word up to this length.
const LONGEST_RUN: usize = 25;
/// The words that start within this many bytes are looked up together.
const BLOCK: usize = 768;
const NONE: u32 = u32::MAX;

/// Some consecutive entries of one lexicon, for the text up to `end`.
#[derive(Clone, Copy)]
pub(super) struct Match {
    pub end: u32,
    pub lexicon: u32,
    pub first: u32,
    pub count: u32,
    /// The match that was found before this one at the same place.
    earlier: u32,
}

/// One thread's scratch space, for one line at a time.
#[derive(Default)]
pub(super) struct Matches {
    block: Range<usize>,
    /// For each byte of the block, the last match that starts there.
    latest: Vec<u32>,
    all: Vec<Match>,
    walks: Vec<Walk>,
    found: Vec<Walk>,
}

impl Matches {
    pub fn forget(&mut self) {
        self.block = 0..0;
    }

    /// The matches at `start`, in the order in which MeCab connects them: the last found first.
    #[inline]
    pub fn at(
        &mut self,
        dictionary: &Dictionary,
        text: &str,
        start: usize,
    ) -> impl Iterator<Item = Match> {
        if !self.block.contains(&start) {
            self.look_up(dictionary, text, start);
        }
        let mut next = self.guess(dictionary, text, start, self.latest[start - self.block.start]);
        std::iter::from_fn(move || {
            self.all.get(next as usize).copied().inspect(|it| next = it.earlier)
        })
    }

    fn look_up(&mut self, dictionary: &Dictionary, text: &str, start: usize) {
        self.block = start..text.ceil_char_boundary(start + BLOCK);
        self.latest.clear();
        self.latest.resize(self.block.len(), NONE);
        self.all.clear();
        let known = &dictionary.lexicons[..dictionary.lexicons.len() - 1];
        for (lexicon, (_, words)) in (0..).zip(known) {
            words.trie().find_all(text, self.block.clone(), &mut self.walks, &mut self.found);
            let packed = words.entries();
            for walk in self.found.drain(..) {
                let entries = walk.entries();
                prefetch(packed, entries.start);
                prefetch(packed, entries.end.wrapping_sub(1));
                let latest = &mut self.latest[walk.start as usize - start];
                let earlier = std::mem::replace(latest, self.all.len() as u32);
                let (first, count) = (entries.start as u32, entries.len() as u32);
                self.all.push(Match { end: walk.end, lexicon, first, count, earlier });
            }
        }
    }

    /// Adds unknown words after the match `known`, and returns the last.
    #[inline]
    fn guess(&mut self, dictionary: &Dictionary, text: &str, start: usize, known: u32) -> u32 {
        let chars = text[start..].char_indices();
        let mut chars =
            chars.map(|(at, c)| (dictionary.class(c), (start + at + c.len_utf8()) as u32));
        let first = chars.next().filter(|(class, _)| known == NONE || class.always_tries());
        let Some((class, first_end)) = first else { return known };
        let entries = &dictionary.unknown_entries[class.main_kind()];
        let (lexicon, mut last) = (dictionary.lexicons.len() as u32 - 1, known);
        let mut add = |last: &mut u32, end| {
            let earlier = std::mem::replace(last, self.all.len() as u32);
            let (first, count) = (entries.start as u32, entries.len() as u32);
            self.all.push(Match { end, lexicon, first, count, earlier });
        };
        let mut run_end = None;
        if class.groups() {
            let mut before = class;
            let continues =
                |&(next, _): &(Class, _)| std::mem::replace(&mut before, next).shares_kind(next);
            let run = chars.clone().take_while(continues).take(LONGEST_RUN);
            let (len, end) = run.fold((1, first_end), |(len, _), (_, end)| (len + 1, end));
            run_end = (len <= LONGEST_RUN).then_some(end);
            run_end.inspect(|&end| add(&mut last, end));
        }
        let longer = chars.take_while(|&(next, _)| class.shares_kind(next)).map(|(_, end)| end);
        let ends = [first_end].into_iter().chain(longer).take(class.longest());
        ends.take_while(|&end| Some(end) != run_end).for_each(|end| add(&mut last, end));
        if last == NONE {
            add(&mut last, first_end);
        }
        last
    }
}
