//! The double array of MeCab's dictionaries, which maps a word's bytes to its entries.
//!
//! A state is a number `b`. Byte `c` leads on through the unit at `b + c + 1`, and a word ends
//! through the unit at `b`, in each case only if that unit's check is `b`.

use std::ops::Range;

/// A base and a check, little-endian.
pub(super) type Unit = [u8; 8];

/// A word's value is its first entry times 256 plus its number of entries, in 31 bits.
pub(super) const MOST_ENTRIES: usize = (1 << 23) - 1;
pub(super) const MOST_READINGS: usize = 255;

#[derive(Clone, Copy)]
pub(super) struct Trie<'a>(pub &'a [Unit]);

impl Trie<'_> {
    /// Calls `found` with the length and the entries of each word that `text` starts with.
    #[inline]
    pub fn for_each_prefix(self, text: &[u8], mut found: impl FnMut(usize, Range<usize>)) {
        let Some(root) = self.0.first() else { return };
        let mut state = u64::from_le_bytes(*root) as u32;
        for (at, &byte) in text.iter().enumerate() {
            let Some(next) = self.follow(state, usize::from(byte) + 1) else { return };
            state = next;
            let is_boundary = text.get(at + 1).is_none_or(|&next| next as i8 >= -0x40);
            if is_boundary && let Some(value) = self.follow(state, 0).filter(|&it| (it as i32) < 0) {
                let (first, count) = ((!value >> 8) as usize, (!value & 0xFF) as usize);
                found(at + 1, first..first + count);
            }
        }
    }

    /// The entries of exactly this word.
    pub fn get(self, word: &[u8]) -> Option<Range<usize>> {
        let mut entries = None;
        self.for_each_prefix(word, |len, found| entries = (len == word.len()).then_some(found));
        entries
    }

    #[inline]
    fn follow(self, state: u32, code: usize) -> Option<u32> {
        let unit = u64::from_le_bytes(*self.0.get(state as usize + code)?);
        ((unit >> 32) as u32 == state).then_some(unit as u32)
    }
}

/// The trie for entries that have these words, which are sorted and not empty.
pub(super) fn build(words: &[&[u8]]) -> Vec<Unit> {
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
            if children.iter().all(|child| !self.is_taken[state + child.0]) && !self.is_state[state] {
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
            Trie(&units).for_each_prefix(text.as_bytes(), |len, entries| {
                found.extend(entries.map(|entry| (len, entry)));
            });
            let prefixes = words.iter().enumerate().filter(|(_, word)| text.starts_with(*word));
            prop_assert_eq!(found, Vec::from_iter(prefixes.map(|(entry, word)| (word.len(), entry))));
        }
    }
}
