//! The hash table behind every word cache, count and vocabulary.
//!
//! A general table takes one key at a time, and each lookup waits for memory. This one takes a
//! block of keys through short loops (pack and hash, read slots, compare), so that the waits
//! overlap. Only a key that is new, long or far from its slot goes through an ordinary probe.

use std::hash::{BuildHasher, Hasher};
use std::ops::Range;

use foldhash::fast::RandomState;
use textmill_kernels::{prefetch, random_access_table, will_append};

use super::{Strings, UNKNOWN};

/// The start and end of a word in some text.
pub(crate) type Span = [u32; 2];

/// The longest word that fits in a [`Key`].
const SHORT: usize = 15;
/// The length byte of a key whose word lies in the arena.
const LONG: u8 = 0xFF;
/// Keys in one pass: enough to hide the latency of memory, and few enough for the first cache.
const BLOCK: usize = 256;

/// A short word, zeros, and its length; or a long word's arena offset, its length and [`LONG`].
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(align(16))]
struct Key([u8; 16]);

impl Key {
    /// Packs the first `len` bytes of `text`; those after them are read only for speed. A long
    /// word gets the length 16, which no stored key has.
    #[inline(always)]
    fn pack(text: &[u8], start: usize, len: usize) -> Self {
        const MASKS: [u128; 17] = {
            let (mut masks, mut len) = ([0; 17], 0);
            while len < 16 {
                masks[len] = (1 << (8 * len)) - 1;
                len += 1;
            }
            masks
        };
        let whole = text.get(start..start + 16).and_then(|bytes| bytes.try_into().ok());
        let (bytes, len) = (whole.unwrap_or_else(|| padded(&text[start..])), len.min(16));
        Self((u128::from_le_bytes(bytes) & MASKS[len] | (len as u128) << 120).to_le_bytes())
    }

    #[inline(always)]
    fn halves(self) -> (u64, u64) {
        let bits = u128::from_le_bytes(self.0);
        (bits as u64, (bits >> 64) as u64)
    }
}

#[cold]
fn padded(text: &[u8]) -> [u8; 16] {
    let mut bytes = [0; 16];
    bytes[..text.len()].copy_from_slice(text);
    bytes
}

/// The words of an [`Interner`] by id, without the means to search them.
#[derive(Clone, Default)]
pub(crate) struct Words {
    keys: Vec<Key>,
    arena: Vec<u8>,
}

impl Words {
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    #[inline]
    pub fn get(&self, id: u32) -> &[u8] {
        let key = &self.keys[id as usize];
        if key.0[15] != LONG {
            return &key.0[..usize::from(key.0[15])];
        }
        let (start, len) = key.halves();
        &self.arena[start as usize..][..len as u32 as usize]
    }

    /// Appends a word. A short one is copied whole with its key, which needs no call or loop.
    #[inline]
    pub fn copy_to(&self, id: u32, out: &mut Vec<u8>) {
        let key = &self.keys[id as usize];
        if key.0[15] == LONG {
            return out.extend_from_slice(self.get(id));
        }
        let end = out.len() + usize::from(key.0[15]);
        out.extend_from_slice(&key.0);
        out.truncate(end);
    }

    /// Appends words, each with a space after it if `is_spaced`, and lists where each starts.
    pub fn join(&self, ids: &[u32], is_spaced: bool, out: &mut Vec<u8>, starts: &mut Vec<u32>) {
        let mut end = out.len();
        out.resize(end + 16 * ids.len(), 0);
        starts.extend(ids.iter().map(|&id| {
            let (start, key) = (end, &self.keys[id as usize]);
            if key.0[15] == LONG {
                let word = self.get(id);
                end += word.len();
                out.resize(out.len() + word.len(), 0);
                out[start..end].copy_from_slice(word);
            } else {
                out[start..start + 16].copy_from_slice(&key.0);
                end += usize::from(key.0[15]);
            }
            out[end] = b' ';
            end += usize::from(is_spaced);
            start as u32
        }));
        out.truncate(end);
    }

    /// A number that orders words as their bytes do: the first 15 bytes, then the length up to 16.
    /// It is equal only for equal words, or for long words that start alike.
    #[inline]
    pub fn rank(&self, id: u32) -> u128 {
        let mut bytes = self.keys[id as usize].0;
        if bytes[15] == LONG {
            bytes[..SHORT].copy_from_slice(&self.get(id)[..SHORT]);
            bytes[15] = 16;
        }
        u128::from_be_bytes(bytes)
    }

    #[inline]
    pub fn prefetch(&self, id: u32) {
        prefetch(&self.keys, id as usize);
    }

    fn push(&mut self, word: &[u8], mut key: Key) {
        const STRIDE: usize = 1 << 13;
        if word.len() > SHORT {
            let place = self.arena.len() as u128 | (word.len() as u128) << 64;
            key = Key((place | u128::from(LONG) << 120).to_le_bytes());
            self.arena.extend_from_slice(word);
        }
        if self.keys.len() % STRIDE == STRIDE - 1 {
            will_append(&mut self.keys, STRIDE);
        }
        self.keys.push(key);
    }
}

/// Gives each distinct byte string a number, counting from 0 in order of first appearance.
#[derive(Clone)]
pub struct Interner {
    /// 0, or a word's 32-bit hash above its id plus 1. The hash's top bits choose the slot.
    slots: Vec<u64>,
    shift: u32,
    words: Words,
    /// Random, so that no text can be written to collide. No result depends on them.
    seeds: [u64; 2],
    long_hasher: RandomState,
}

impl Default for Interner {
    fn default() -> Self {
        Self::with_capacity(0)
    }
}

impl Interner {
    /// The most words that one table holds; callers check between batches.
    pub(crate) const LIMIT: usize = 1 << 30;

    pub(crate) fn with_capacity(words: usize) -> Self {
        let slots = (2 * words).next_power_of_two().max(64);
        let long_hasher = RandomState::default();
        Self {
            slots: random_access_table(slots, 0),
            shift: 32 - slots.ilog2(),
            words: Words::default(),
            seeds: [1u8, 2].map(|salt| long_hasher.hash_one(salt)),
            long_hasher,
        }
    }

    /// The id of `word`, which is added if it is new.
    pub fn intern(&mut self, word: &[u8]) -> u32 {
        let (key, hash) = self.prepare(word);
        self.find_or_add(word, key, hash)
    }

    pub(crate) fn get(&self, word: &[u8]) -> Option<u32> {
        let (key, hash) = self.prepare(word);
        self.probe(word, key, hash).ok()
    }

    /// Appends the id of each span of `text` to `ids`, adding new words in the order they come.
    pub(crate) fn intern_all(&mut self, text: &[u8], spans: &[Span], ids: &mut Vec<u32>) {
        let mut pass = Pass::new();
        for spans in spans.chunks(BLOCK) {
            for at in 0..self.guess(text, spans, &mut pass) {
                let at = usize::from(pass.misses[at]);
                pass.ids[at] =
                    self.find_or_add(cut(text, spans[at]), pass.keys[at], pass.hashes[at]);
            }
            ids.extend_from_slice(&pass.ids[..spans.len()]);
        }
    }

    /// The id of each string, adding new ones in the order they come.
    pub fn intern_strings(&mut self, strings: &Strings) -> Vec<u32> {
        self.intern_some(strings, 0..strings.len())
    }

    pub(crate) fn intern_some(&mut self, strings: &Strings, indices: Range<usize>) -> Vec<u32> {
        let (mut spans, mut ids) = (Vec::new(), Vec::with_capacity(indices.len()));
        for first in indices.clone().step_by(BLOCK) {
            let offsets = &strings.offsets()[first..=indices.end.min(first + BLOCK)];
            spans.clear();
            spans.extend(
                offsets.windows(2).map(|ends| [0, 1].map(|at| (ends[at] - offsets[0]) as u32)),
            );
            self.intern_all(&strings.text().as_bytes()[offsets[0]..], &spans, &mut ids);
        }
        ids
    }

    /// Appends the id of each span of `text` to `ids`, or [`UNKNOWN`].
    pub(crate) fn get_all(&self, text: &[u8], spans: &[Span], ids: &mut Vec<u32>) {
        let mut pass = Pass::new();
        for spans in spans.chunks(BLOCK) {
            for at in 0..self.guess(text, spans, &mut pass) {
                let at = usize::from(pass.misses[at]);
                let found = self.probe(cut(text, spans[at]), pass.keys[at], pass.hashes[at]);
                pass.ids[at] = found.unwrap_or(UNKNOWN);
            }
            ids.extend_from_slice(&pass.ids[..spans.len()]);
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.words.len()
    }

    /// About how much memory the table takes.
    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.slots[..]) + size_of_val(&self.words.keys[..]) + self.words.arena.len()
    }

    pub(crate) fn words(&self) -> &Words {
        &self.words
    }

    /// The words from the id `first` on, which must be text.
    pub(crate) fn strings_from(&self, first: usize) -> Strings {
        let word = |id| str::from_utf8(self.words.get(id as u32)).expect("these words are text");
        (first..self.len()).map(word).collect()
    }

    pub(crate) fn into_words(self) -> Words {
        self.words
    }

    #[inline]
    fn prepare(&self, word: &[u8]) -> (Key, u32) {
        let key = Key::pack(word, 0, word.len());
        (key, if word.len() > SHORT { self.hash_long(word) } else { hash_short(key, self.seeds) })
    }

    #[inline]
    fn hash_long(&self, word: &[u8]) -> u32 {
        let mut hasher = self.long_hasher.build_hasher();
        hasher.write(word);
        spread(hasher.finish())
    }

    /// Finds the short words that lie in or next to their own slot, without a branch that depends
    /// on the words. Lists the rest in `pass.misses`, and returns their number.
    fn guess(&self, text: &[u8], spans: &[Span], pass: &mut Pass) -> usize {
        let count = spans.len().min(BLOCK);
        let (slots, keys, seeds, shift) =
            (&self.slots[..], &self.words.keys[..], self.seeds, self.shift);
        for (at, &[start, end]) in spans[..count].iter().enumerate() {
            let key = Key::pack(text, start as usize, (end - start) as usize);
            let hash = hash_short(key, seeds);
            (pass.keys[at], pass.hashes[at]) = (key, hash);
            prefetch(slots, (hash >> shift) as usize);
        }
        for (id, &hash) in pass.ids.iter_mut().zip(&pass.hashes[..count]) {
            *id = likely_id(slots, shift, hash);
            prefetch(keys, *id as usize);
        }
        let (mut misses, mut longs) = (0, [0u8; BLOCK]);
        for at in 0..count {
            pass.misses[misses % BLOCK] = at as u8;
            misses += usize::from(keys.get(pass.ids[at] as usize) != Some(&pass.keys[at]));
        }

        // Long words are still probed one by one, but all that they need is fetched here.
        let mut long_count = 0;
        for &at in &pass.misses[..misses] {
            longs[long_count % BLOCK] = at;
            long_count += usize::from(usize::from(pass.keys[usize::from(at)].0[15]) > SHORT);
        }
        let longs = longs[..long_count].iter().map(|&at| usize::from(at));
        for at in longs.clone() {
            pass.hashes[at] = self.hash_long(cut(text, spans[at]));
            prefetch(slots, (pass.hashes[at] >> shift) as usize);
        }
        for at in longs.clone() {
            pass.ids[at] = likely_id(slots, shift, pass.hashes[at]);
            prefetch(keys, pass.ids[at] as usize);
        }
        for key in longs.filter_map(|at| keys.get(pass.ids[at] as usize)) {
            prefetch(&self.words.arena, key.halves().0 as u32 as usize);
        }
        misses
    }

    /// The id of the word, or the empty slot where it belongs.
    #[inline(always)]
    fn probe(&self, word: &[u8], key: Key, hash: u32) -> Result<u32, usize> {
        let mut at = (hash >> self.shift) as usize;
        loop {
            let slot = self.slots[at];
            if slot == 0 {
                return Err(at);
            }
            let id = slot as u32 - 1;
            if (slot >> 32) as u32 == hash
                && (self.words.keys[id as usize] == key || self.words.get(id) == word)
            {
                return Ok(id);
            }
            at = (at + 1) & (self.slots.len() - 1);
        }
    }

    #[inline(always)]
    fn find_or_add(&mut self, word: &[u8], key: Key, hash: u32) -> u32 {
        self.probe(word, key, hash).unwrap_or_else(|at| {
            self.words.push(word, key);
            let len = self.words.len();
            self.slots[at] = u64::from(hash) << 32 | len as u64;
            if 2 * len > self.slots.len() && self.shift > 0 {
                self.grow();
            }
            len as u32 - 1
        })
    }

    /// Slots are in order of hash, so this reads and writes memory in sequence.
    #[cold]
    fn grow(&mut self) {
        let doublings = if self.slots.len() < 1 << 17 { 2 } else { 1 };
        let mut slots: Vec<u64> = random_access_table(self.slots.len() << doublings, 0);
        self.shift -= doublings;
        for &slot in self.slots.iter().filter(|&&slot| slot != 0) {
            let mut at = (slot >> 32 >> self.shift) as usize;
            while slots[at] != 0 {
                at = (at + 1) & (slots.len() - 1);
            }
            slots[at] = slot;
        }
        self.slots = slots;
    }
}

/// What is known about each key of a block.
struct Pass {
    keys: [Key; BLOCK],
    hashes: [u32; BLOCK],
    ids: [u32; BLOCK],
    misses: [u8; BLOCK],
}

impl Pass {
    fn new() -> Self {
        Self {
            keys: [Key([0; 16]); BLOCK],
            hashes: [0; BLOCK],
            ids: [0; BLOCK],
            misses: [0; BLOCK],
        }
    }
}

#[inline(always)]
fn hash_short(key: Key, seeds: [u64; 2]) -> u32 {
    let (low, high) = key.halves();
    let product = u128::from(low ^ seeds[0]) * u128::from(high ^ seeds[1]);
    spread(product as u64 ^ (product >> 64) as u64)
}

/// Linear probing needs top bits that depend on all the others.
#[inline(always)]
fn spread(hash: u64) -> u32 {
    (hash.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32
}

/// The id in the slot of `hash` or the one after it, or else 0. The caller checks it.
#[inline(always)]
fn likely_id(slots: &[u64], shift: u32, hash: u32) -> u32 {
    let home = (hash >> shift) as usize;
    let Some(pair) = slots.get(home..home + 2) else { return 0 };
    (pair[usize::from((pair[0] >> 32) as u32 != hash)] as u32).saturating_sub(1)
}

#[inline(always)]
fn cut(text: &[u8], [start, end]: Span) -> &[u8] {
    &text[start as usize..end as usize]
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..Default::default() })]

        #[test]
        fn agrees_with_a_hash_map(
            text in vec(prop::sample::select(vec![0, 0, 0, 0, 0, 0, 1, 0xFE, 0xFF]), 40..200),
            cuts in vec((0..200u32, 0..24u32), 0..1500),
        ) {
            let end = text.len() as u32;
            let spans: Vec<Span> = cuts.iter().map(|&(at, len)| [at % end, end.min(at % end + len)]).collect();
            let (known, others) = spans.split_at(spans.len() / 2);
            let mut map = HashMap::new();
            let mut expected = Vec::new();
            for &span in known {
                let next = map.len() as u32;
                expected.push(*map.entry(cut(&text, span)).or_insert(next));
            }
            expected.extend(others.iter().map(|&span| map.get(cut(&text, span)).unwrap_or(&UNKNOWN)));

            let (mut table, mut ids) = (Interner::default(), Vec::new());
            table.intern_all(&text, known, &mut ids);
            table.get_all(&text, others, &mut ids);
            prop_assert_eq!(ids, expected);
            let words = table.words();
            for id in 1..words.len() as u32 {
                let (ranks, bytes) = (words.rank(id - 1).cmp(&words.rank(id)), words.get(id - 1).cmp(words.get(id)));
                prop_assert!(ranks == bytes || ranks.is_eq() && words.get(id).len() > SHORT);
            }
        }
    }
}
