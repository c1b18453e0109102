//! A trie that maps a word's bytes to its entries, laid out as in MeCab's dictionaries.
//!
//! A state is a number `b`. Byte `c` leads on through the unit at `b + c + 1`, and a word ends
//! through the unit at `b`, in each case only if that unit's check is `b`.

use std::hint::select_unpredictable;
use std::ops::Range;

/// A base and a check, little-endian.
pub(crate) type Unit = [u8; 8];

/// A word's value is its first entry times 256 plus its number of entries, in 31 bits.
pub(crate) const MOST_ENTRIES: usize = (1 << 23) - 1;
pub(crate) const MOST_READINGS: usize = 255;

#[derive(Clone, Copy)]
pub(crate) struct DoubleArray<'a>(pub &'a [Unit]);

/// A search that has got from `start` to `end`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Walk {
    pub start: u32,
    pub end: u32,
    state: u32,
}

impl Walk {
    /// For a walk that found a word, its entries.
    #[inline]
    pub fn entries(self) -> Range<usize> {
        entries(self.state)
    }
}

#[inline]
fn entries(value: u32) -> Range<usize> {
    let (first, count) = ((!value >> 8) as usize, (!value & 0xFF) as usize);
    first..first + count
}

impl DoubleArray<'_> {
    /// Appends to `found` the words of `text` that start in `starts`, the shortest first.
    ///
    /// All walks take their next character together and without branches, so that their cache
    /// misses overlap. `walks` is scratch space.
    pub fn find_all(
        self,
        text: &str,
        starts: Range<usize>,
        walks: &mut Vec<Walk>,
        found: &mut Vec<Walk>,
    ) {
        let Some(root) = self.0.first() else { return };
        let (state, first) = (u64::from_le_bytes(*root) as u32, starts.start);
        let places = text[starts].char_indices().map(|(at, _)| (first + at) as u32);
        walks.clear();
        walks.extend(places.map(|at| Walk { start: at, end: at, state }));
        let text = text.as_bytes();
        while !walks.is_empty() {
            let (mut alive, mut len) = (0, found.len());
            found.resize(len + walks.len(), Walk::default());
            for at in 0..walks.len() {
                let Walk { start, end, state } = walks[at];
                let step = |(state, is_alive): (u32, bool), &byte: &u8| {
                    let (next, exists) = self.follow(state, usize::from(byte) + 1);
                    (select_unpredictable(exists, next, 0), is_alive & exists)
                };
                let ((state, is_alive), width) = match &text[end as usize..] {
                    [a @ 0xE0..0xF0, b, c, ..] => (step(step(step((state, true), a), b), c), 3),
                    rest => {
                        let width = rest[0].leading_ones().max(1);
                        (rest[..width as usize].iter().fold((state, true), step), width)
                    }
                };
                let end = end + width;
                walks[alive] = Walk { start, end, state };
                alive += usize::from(is_alive & ((end as usize) < text.len()));
                let (value, ends_word) = self.follow(state, 0);
                found[len] = Walk { start, end, state: value };
                len += usize::from(is_alive & ends_word & ((value as i32) < 0));
            }
            walks.truncate(alive);
            found.truncate(len);
        }
    }

    /// Gives `found` the length and the entries of each word that `text` starts with.
    #[inline]
    pub fn find_prefixes(self, text: &[u8], mut found: impl FnMut(usize, Range<usize>)) {
        let Some(root) = self.0.first() else { return };
        let mut state = u64::from_le_bytes(*root) as u32;
        for (len, &byte) in (1..).zip(text) {
            let (next, true) = self.follow(state, usize::from(byte) + 1) else { return };
            state = next;
            if let (value @ 0x8000_0000.., true) = self.follow(state, 0) {
                found(len, entries(value));
            }
        }
    }

    /// The entries of exactly this word.
    pub fn get(self, word: &str) -> Option<Range<usize>> {
        let mut whole = None;
        self.find_prefixes(word.as_bytes(), |len, entries| {
            whole = (len == word.len()).then_some(entries);
        });
        whole
    }

    /// The next state or a word's value, and whether there is one.
    #[inline]
    fn follow(self, state: u32, code: usize) -> (u32, bool) {
        let unit = self.0.get(state as usize + code).map_or(0, |unit| u64::from_le_bytes(*unit));
        (unit as u32, (unit >> 32) as u32 == state)
    }
}

/// The trie for entries that have these words, which are sorted and not empty.
pub(crate) fn build(words: &[&[u8]]) -> Vec<Unit> {
    let mut builder = Builder::default();
    builder.grow(0);
    builder.is_taken[0] = true;
    let (mut children, mut pending) = (Vec::new(), vec![(0, 0..words.len(), 0)]);
    while let Some((parent, range, depth)) = pending.pop() {
        let code = |word: &[u8]| word.get(depth).map_or(0, |&byte| usize::from(byte) + 1);
        let mut start = range.start;
        children.clear();
        for group in words[range].chunk_by(|a, b| code(a) == code(b)) {
            children.push((code(group[0]), start..start + group.len()));
            start += group.len();
        }
        let state = builder.place(&children);
        builder.units[parent][..4].copy_from_slice(&(state as u32).to_le_bytes());
        for (code, range) in children.drain(..).rev() {
            let value = if code == 0 { !((range.start << 8 | range.len()) as u32) } else { 0 };
            builder.units[state + code] = ((state as u64) << 32 | u64::from(value)).to_le_bytes();
            if code > 0 {
                pending.push((state + code, range, depth + 1));
            }
        }
    }
    builder.units
}

#[derive(Default)]
struct Builder {
    units: Vec<Unit>,
    is_taken: Vec<bool>,
    is_state: Vec<bool>,
    /// No search starts before this.
    first_free: usize,
}

impl Builder {
    /// Searching no further back than this keeps the time linear, and leaves few holes.
    const REACH: usize = 24;

    /// Takes a state whose units for these codes are all free.
    fn place(&mut self, children: &[(usize, Range<usize>)]) -> usize {
        let lowest = children.first().map_or(0, |child| child.0);
        let mut state = self.first_free.saturating_sub(lowest).max(1);
        loop {
            self.grow(state);
            if children.iter().all(|child| !self.is_taken[state + child.0]) && !self.is_state[state]
            {
                break;
            }
            state += 1;
        }
        self.is_state[state] = true;
        children.iter().for_each(|child| self.is_taken[state + child.0] = true);
        if children.len() == 1 {
            self.first_free = self.first_free.max((state + lowest).saturating_sub(Self::REACH));
        }
        while self.is_taken.get(self.first_free) == Some(&true) {
            self.first_free += 1;
        }
        state
    }

    fn grow(&mut self, state: usize) {
        if self.units.len() < state + 257 {
            let len = state + 1024;
            self.units.resize(len, Unit::default());
            self.is_taken.resize(len, false);
            self.is_state.resize(len, false);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn finds_exactly_the_prefixes(
            mut words in prop::collection::vec("[abあい猫\0]{1,4}", 0..200),
            text in "[abあい猫\0]{0,6}",
        ) {
            words.sort();
            let units = build(&Vec::from_iter(words.iter().map(String::as_bytes)));
            let mut found = Vec::new();
            let first = 0..text.ceil_char_boundary(1);
            DoubleArray(&units).find_all(&text, first, &mut Vec::new(), &mut found);
            let found = found.iter().flat_map(|walk| walk.entries().map(|entry| (walk.end as usize, entry)));
            let prefixes = words.iter().enumerate().filter(|(_, word)| text.starts_with(*word));
            let expected = Vec::from_iter(prefixes.map(|(entry, word)| (word.len(), entry)));
            prop_assert_eq!(&Vec::from_iter(found), &expected);

            let mut found = Vec::new();
            DoubleArray(&units).find_prefixes(text.as_bytes(), |len, entries| found.extend(entries.map(|entry| (len, entry))));
            prop_assert_eq!(found, expected);
        }
    }
}
