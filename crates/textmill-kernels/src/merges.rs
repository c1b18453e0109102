//! Applies byte-pair merges to many short words at once.
//!
//! Merging one word is a chain of table lookups and of branches that cannot be predicted. Here all
//! words of a block take their next merge together and without branches, so their waits overlap.

use std::hint::select_unpredictable;

use fearless_simd::{dispatch, prelude::*, u32x16};

use crate::{Level, prefetch};

const PLACES: usize = 16;
/// The words that go in step. Their states fit the first cache.
const BLOCK: usize = 128;
/// A slot holds two ids and a rank in 64 bits.
const ID_BITS: u32 = 20;
const RANK_BITS: u32 = 24;
/// The rank of a pair that does not merge.
const NEVER: u32 = (1 << RANK_BITS) - 1;
/// Stands beyond each end of a word.
const NO_ID: u32 = (1 << ID_BITS) - 1;
const EMPTY: u64 = u64::MAX;

/// A word of 1 to 16 bytes.
#[derive(Clone, Copy)]
pub struct ShortWord {
    bytes: [u8; PLACES],
    len: u8,
}

impl ShortWord {
    /// `None` if `word` is empty or too long.
    #[inline]
    pub fn new(word: &[u8]) -> Option<Self> {
        let mut bytes = [0; PLACES];
        bytes.get_mut(..word.len()).filter(|it| !it.is_empty())?.copy_from_slice(word);
        Some(Self { bytes, len: word.len() as u8 })
    }
}

/// The merges of a byte-level BPE model.
pub struct Merges {
    byte_ids: [u32; 256],
    /// The rank of each two bytes.
    byte_ranks: Vec<u32>,
    /// A cuckoo table: a pair is in one of two slots, so finding it needs no loop.
    slots: Vec<u64>,
    /// The id that each rank gives.
    products: Vec<u32>,
}

/// A word on its way. A symbol stays in the place of its first byte.
#[derive(Clone, Copy, Default)]
struct State {
    /// For each symbol, the rank of its pair with the next, above its place.
    pairs: [u32; PLACES],
    symbols: [u32; PLACES],
}

/// A pair that a merge has made, and whose rank is yet to be found.
#[derive(Clone, Copy, Default)]
struct Fresh {
    place: usize,
    pair: u64,
}

impl Merges {
    /// `merges` are in the order of their ranks, each a left id, a right id and the id that they
    /// give. No pair may come twice. `None` if there are too many ids or merges.
    pub fn new(byte_ids: [u32; 256], merges: &[[u32; 3]]) -> Option<Self> {
        let highest = merges.as_flattened().iter().chain(&byte_ids).max()?;
        if *highest >= NO_ID || merges.len() >= NEVER as usize {
            return None;
        }
        let least = (5 * merges.len() / 2).next_power_of_two().max(64);
        let slots = (0..3).find_map(|doublings| fill(least << doublings, merges))?;
        let mut bytes = vec![None; *highest as usize + 1];
        (0..=u8::MAX).zip(byte_ids).for_each(|(byte, id)| bytes[id as usize] = Some(byte));
        let mut byte_ranks = vec![NEVER; 1 << 16];
        for (rank, &[left, right, _]) in (0..).zip(merges) {
            if let (Some(left), Some(right)) = (bytes[left as usize], bytes[right as usize]) {
                byte_ranks[usize::from(u16::from_be_bytes([left, right]))] = rank;
            }
        }
        let products = merges.iter().map(|merge| merge[2]).collect();
        Some(Self { byte_ids, byte_ranks, slots, products })
    }

    /// Gives `emit` the ids of each word. The pair of the lowest rank merges first, and of equal
    /// pairs the leftmost.
    pub fn apply(&self, level: Level, words: &[ShortWord], mut emit: impl FnMut(&[u32])) {
        let mut states = vec![State::default(); words.len().min(BLOCK)];
        // A bit for each place that has a symbol.
        let mut alive = [0u32; BLOCK];
        for words in words.chunks(BLOCK) {
            dispatch!(level.simd, simd => self.merge(simd, words, &mut states, &mut alive));
            for (state, &(mut places)) in states.iter().zip(&alive[..words.len()]) {
                let (mut ids, count) = ([0; PLACES], places.count_ones() as usize);
                // Most words end with a few symbols, and a fixed count needs no branch.
                for id in &mut ids[..if count <= 4 { 4 } else { PLACES }] {
                    *id = state.symbols[places.trailing_zeros() as usize % PLACES];
                    places &= places.wrapping_sub(1);
                }
                emit(&ids[..count]);
            }
        }
    }

    #[inline(always)]
    fn merge<S: Simd>(
        &self,
        simd: S,
        words: &[ShortWord],
        states: &mut [State],
        alive: &mut [u32; BLOCK],
    ) {
        // Each word that may still merge, and its best pair.
        let mut active = [(0, 0); BLOCK];
        for (at, (word, state)) in words.iter().zip(&mut *states).enumerate() {
            self.start(word, state);
            (alive[at], active[at].0) = ((1 << word.len) - 1, at);
        }
        let (mut count, mut fresh) = (words.len(), [[Fresh::default(); 2]; BLOCK]);
        while count > 0 {
            for at in 0..std::mem::take(&mut count) {
                let word = active[at].0;
                let best = u32x16::load_array_ref(simd, &states[word].pairs).reduce_min();
                active[count % BLOCK] = (word, best);
                count += usize::from(best >> 4 != NEVER);
            }
            for (&(word, best), fresh) in active[..count].iter().zip(&mut fresh) {
                *fresh = self.step(best, &mut states[word], &mut alive[word % BLOCK]);
            }
            for (&(word, _), fresh) in active[..count].iter().zip(&fresh) {
                for &Fresh { place, pair } in fresh {
                    states[word].pairs[place % PLACES] = self.rank(pair) << 4 | place as u32;
                }
            }
        }
    }

    #[inline(always)]
    fn start(&self, word: &ShortWord, state: &mut State) {
        let ranks: &[u32; 1 << 16] = self.byte_ranks.first_chunk().expect("all pairs have a rank");
        for place in 0..PLACES {
            let pair = [word.bytes[place], word.bytes[(place + 1) % PLACES]];
            let has_next = place + 1 < usize::from(word.len);
            let rank = ranks[usize::from(u16::from_be_bytes(pair))];
            state.pairs[place] = select_unpredictable(has_next, rank, NEVER) << 4 | place as u32;
            state.symbols[place] = self.byte_ids[usize::from(pair[0])];
        }
    }

    /// Merges the `best` pair. Returns the two pairs that this makes, whose slots start to load.
    #[inline(always)]
    fn step(&self, best: u32, State { pairs, symbols }: &mut State, alive: &mut u32) -> [Fresh; 2] {
        let (place, merged) = (best as usize % PLACES, self.products[(best >> 4) as usize]);
        let (earlier, later) = (*alive & ((1 << place) - 1), *alive & (!1 << place));
        let (right, beyond) = (later.trailing_zeros() as usize % PLACES, later & (later - 1));
        let (previous, next) = ((earlier | 1).ilog2() as usize, beyond.trailing_zeros() as usize);
        let before = select_unpredictable(earlier == 0, NO_ID, symbols[previous % PLACES]);
        let after = select_unpredictable(beyond == 0, NO_ID, symbols[next % PLACES]);
        (symbols[place], pairs[right]) = (merged, NEVER << 4);
        *alive ^= 1 << right;
        // With no symbol before, both pairs are for the same place, and the second stands.
        [(previous, pair(before, merged)), (place, pair(merged, after))].map(|(place, pair)| {
            homes(pair, self.slots.len()).iter().for_each(|&at| prefetch(&self.slots, at));
            Fresh { place, pair }
        })
    }

    #[inline(always)]
    fn rank(&self, pair: u64) -> u32 {
        let [first, second] = homes(pair, self.slots.len()).map(|at| self.slots[at]);
        let slot = select_unpredictable(first >> RANK_BITS == pair, first, second);
        select_unpredictable(slot >> RANK_BITS == pair, slot as u32 & NEVER, NEVER)
    }
}

#[inline(always)]
fn pair(left: u32, right: u32) -> u64 {
    u64::from(left) << ID_BITS | u64::from(right)
}

#[inline(always)]
fn homes(pair: u64, slots: usize) -> [usize; 2] {
    let product = u128::from(pair ^ 0x243F_6A88_85A3_08D3) * 0x9E37_79B9_7F4A_7C15;
    let hash = product as u64 ^ (product >> 64) as u64;
    [hash as usize & (slots - 1), (hash >> 32) as usize & (slots - 1)]
}

/// `None` if some pairs keep pushing each other out.
fn fill(size: usize, merges: &[[u32; 3]]) -> Option<Vec<u64>> {
    let mut slots = vec![EMPTY; size];
    for (rank, &[left, right, _]) in (0..).zip(merges) {
        let mut homeless = pair(left, right) << RANK_BITS | rank;
        let mut at = usize::MAX;
        (0..500).find(|_| {
            let [first, second] = homes(homeless >> RANK_BITS, size);
            at = if at == first { second } else { first };
            homeless = std::mem::replace(&mut slots[at], homeless);
            homeless == EMPTY
        })?;
    }
    Some(slots)
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn one_merge_at_a_time(word: &[u8], merges: &[[u32; 3]]) -> Vec<u32> {
        let mut ids = Vec::from_iter(word.iter().map(|&byte| u32::from(byte)));
        while let Some((at, merge)) = merges
            .iter()
            .find_map(|merge| Some((ids.windows(2).position(|pair| *pair == merge[..2])?, merge)))
        {
            ids.splice(at..at + 2, [merge[2]]);
        }
        ids
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 100, ..Default::default() })]

        #[test]
        fn equals_one_merge_at_a_time(
            mut merges in vec([0..9u32, 0..9u32, 3..9u32], 0..70),
            words in vec(vec(0..3u8, 1..=PLACES), 0..300),
        ) {
            let mut seen = std::collections::HashSet::new();
            merges.retain(|merge| seen.insert([merge[0], merge[1]]));
            let expected = Vec::from_iter(words.iter().map(|word| one_merge_at_a_time(word, &merges)));
            let table = Merges::new(std::array::from_fn(|byte| byte as u32), &merges).unwrap();
            let words = Vec::from_iter(words.iter().map(|word| ShortWord::new(word).unwrap()));
            for level in Level::available() {
                let mut found = Vec::new();
                table.apply(level, &words, |ids| found.push(ids.to_vec()));
                prop_assert_eq!(&found, &expected);
            }
        }
    }
}
