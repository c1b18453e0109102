//! Cuts UTF-8 text into keys, 64 bytes at a time.
//!
//! The scanner knows nothing of Unicode: it cuts only at ASCII bytes, and every other character
//! stays inside a key for the caller to look at. [`Keys`] leaves out what lies between words;
//! [`Cuts`] leaves out nothing, for tokenizers to which spaces and punctuation matter.

use std::ops::Range;

use fearless_simd::{dispatch, mask8x64, prelude::*, u8x16, u8x64};

use crate::Level;

/// A byte that UTF-8 never holds. It ends a key under any rules, so it can part documents.
pub const BREAK: u8 = 0xFF;

const BLOCK: usize = 64;

/// Which ASCII bytes belong to keys.
#[derive(Clone, Copy, Debug)]
pub struct KeyRules {
    inside: AsciiSet,
    between: AsciiSet,
    lowercase: bool,
}

impl KeyRules {
    /// Keys are runs of `inside` and non-ASCII bytes, joined by single `between` bytes.
    /// With `lowercase`, scanning also lowers A–Z in place.
    pub fn new(inside: impl Fn(u8) -> bool, between: impl Fn(u8) -> bool, lowercase: bool) -> Self {
        Self { inside: AsciiSet::new(inside), between: AsciiSet::new(between), lowercase }
    }

    /// Whether `byte` is outside every key, whatever surrounds it.
    pub fn always_cuts(&self, byte: u8) -> bool {
        byte.is_ascii() && !self.inside.contains(byte) && !self.between.contains(byte)
    }
}

/// Bit `byte >> 4` of entry `byte & 15` is set for each member, so two shuffles test a vector.
#[derive(Clone, Copy, Debug)]
struct AsciiSet([u8; 16]);

impl AsciiSet {
    fn new(is_member: impl Fn(u8) -> bool) -> Self {
        let mut rows = [0; 16];
        for byte in (0..128).filter(|&byte| is_member(byte)) {
            rows[usize::from(byte & 15)] |= 1 << (byte >> 4);
        }
        Self(rows)
    }

    fn contains(&self, byte: u8) -> bool {
        self.0[usize::from(byte & 15)] & (1 << (byte >> 4)) != 0
    }

    #[inline(always)]
    fn members<S: Simd>(&self, simd: S, bytes: u8x64<S>) -> mask8x64<S> {
        const COLUMNS: [u8; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0];
        (look_up(simd, self.0, bytes & 15) & look_up(simd, COLUMNS, bytes >> 4)).simd_ne(0)
    }
}

/// Scratch space for finding keys.
#[derive(Default)]
pub struct Keys {
    edges: Vec<u32>,
}

impl Keys {
    /// The start and end of each key in `text`, which is padded with [`BREAK`] on the way.
    ///
    /// # Panics
    /// If `text` is 4 GiB or longer.
    pub fn find(&mut self, level: Level, rules: &KeyRules, text: &mut Vec<u8>) -> &[[u32; 2]] {
        text.resize((text.len() + 1).next_multiple_of(BLOCK), BREAK);
        assert!(u32::try_from(text.len()).is_ok());
        let blocks = text.as_chunks_mut().0;
        let count = dispatch!(level.simd, simd => find_edges(simd, rules, blocks, &mut self.edges));
        self.edges[..count].as_chunks().0
    }
}

#[inline(always)]
fn find_edges<S: Simd>(
    simd: S,
    rules: &KeyRules,
    blocks: &mut [[u8; BLOCK]],
    edges: &mut Vec<u32>,
) -> usize {
    let mut count = 0;
    let (mut inside_before, mut key_before) = (0, 0);
    let mut next = classify(simd, rules, &mut blocks[0]);
    for index in 0..blocks.len() {
        let (inside, between) = next;
        next = match blocks.get_mut(index + 1) {
            Some(block) => classify(simd, rules, block),
            None => (0, 0),
        };
        let joins = between & (inside << 1 | inside_before) & (inside >> 1 | next.0 << 63);
        let key = inside | joins;
        let changes = key ^ (key << 1 | key_before);
        (inside_before, key_before) = (inside >> 63, key >> 63);

        if edges.len() < count + BLOCK {
            edges.resize(2 * count + BLOCK, 0);
        }
        write_positions(simd, changes, (index * BLOCK) as u32, &mut edges[count..count + BLOCK]);
        count += changes.count_ones() as usize;
    }
    count
}

/// The bit masks of the `inside` and the `between` bytes of a block.
#[inline(always)]
fn classify<S: Simd>(simd: S, rules: &KeyRules, block: &mut [u8; BLOCK]) -> (u64, u64) {
    let bytes = u8x64::load_array_ref(simd, block);
    if rules.lowercase {
        (bytes - b'A').simd_lt(26).select(bytes | 0x20, bytes).store_array(block);
    }
    let (inside, between) = (rules.inside.members(simd, bytes), rules.between.members(simd, bytes));
    let beyond_ascii = (bytes - 0x80).simd_lt(BREAK - 0x80);
    ((inside | beyond_ascii).to_bitmask(), between.to_bitmask())
}

/// Between which two bytes a text is cut.
#[derive(Clone, Copy, Debug)]
pub struct CutRules {
    ends_word: AsciiSet,
    precedes_word: AsciiSet,
    beyond_ascii: bool,
}

impl CutRules {
    /// Cuts before a space that follows a visible ASCII character or, with `beyond_ascii`, any
    /// character beyond ASCII. Also cuts between an ASCII letter or digit and an `ends_word` byte
    /// after it, or a `precedes_word` byte before it.
    pub fn new(
        ends_word: impl Fn(u8) -> bool,
        precedes_word: impl Fn(u8) -> bool,
        beyond_ascii: bool,
    ) -> Self {
        let (ends_word, precedes_word) = (AsciiSet::new(ends_word), AsciiSet::new(precedes_word));
        Self { ends_word, precedes_word, beyond_ascii }
    }
}

/// The places where a text is cut, as a bit for each byte and one for the end.
#[derive(Default)]
pub struct Cuts {
    bits: Vec<u64>,
    places: Vec<u32>,
}

impl Cuts {
    /// Starts on `text`, with the cuts of `rules` or with none.
    ///
    /// # Panics
    /// If `text` is 4 GiB or longer.
    pub fn find(&mut self, level: Level, rules: Option<&CutRules>, text: &[u8]) {
        assert!(u32::try_from(text.len() + BLOCK).is_ok());
        self.bits.clear();
        self.bits.resize(text.len() / BLOCK + 1, 0);
        if let Some(rules) = rules {
            dispatch!(level.simd, simd => find_cuts(simd, rules, text, &mut self.bits));
        }
    }

    /// Cuts before the byte `at`.
    pub fn add(&mut self, at: usize) {
        self.bits[at / BLOCK] |= 1 << (at % BLOCK);
    }

    /// Takes back the cuts before these bytes.
    pub fn remove(&mut self, bytes: Range<usize>) {
        bytes.for_each(|at| self.bits[at / BLOCK] &= !(1 << (at % BLOCK)));
    }

    /// The cuts in these blocks of 64 bytes, as far as the text goes.
    pub fn within(&mut self, level: Level, blocks: Range<usize>) -> &[u32] {
        let bits = &self.bits[blocks.start..blocks.end.min(self.bits.len())];
        if self.places.len() < bits.len() * BLOCK {
            self.places.resize(bits.len() * BLOCK, 0);
        }
        let places = &mut self.places[..];
        let count = dispatch!(level.simd, simd => list_cuts(simd, bits, blocks.start, places));
        &self.places[..count]
    }

    /// The number of blocks of 64 bytes.
    pub fn blocks(&self) -> usize {
        self.bits.len()
    }
}

#[inline(always)]
fn find_cuts<S: Simd>(simd: S, rules: &CutRules, text: &[u8], bits: &mut [u64]) {
    let ((blocks, rest), mut last) = (text.as_chunks(), [BREAK; BLOCK]);
    last[..rest.len()].copy_from_slice(rest);
    let beyond_ascii = if rules.beyond_ascii { u64::MAX } else { 0 };
    let mut before = [0; 3];
    for (block, cuts) in blocks.iter().chain([&last]).zip(bits) {
        let bytes = u8x64::load_array_ref(simd, block);
        let word = (((bytes | 0x20) - b'a').simd_lt(26) | (bytes - b'0').simd_lt(10)).to_bitmask();
        let solid = (bytes - b'!').simd_lt(0x7F - b'!').to_bitmask()
            | bytes.simd_gt(0x7F).to_bitmask() & beyond_ascii;
        let precedes = rules.precedes_word.members(simd, bytes).to_bitmask();
        *cuts = bytes.simd_eq(b' ').to_bitmask() & (solid << 1 | before[0])
            | rules.ends_word.members(simd, bytes).to_bitmask() & (word << 1 | before[1])
            | word & (precedes << 1 | before[2]);
        before = [solid >> 63, word >> 63, precedes >> 63];
    }
}

#[inline(always)]
fn list_cuts<S: Simd>(simd: S, bits: &[u64], first_block: usize, places: &mut [u32]) -> usize {
    let mut count = 0;
    for (block, &bits) in (first_block..).zip(bits) {
        write_positions(simd, bits, (block * BLOCK) as u32, &mut places[count..count + BLOCK]);
        count += bits.count_ones() as usize;
    }
    count
}

#[inline(always)]
fn look_up<S: Simd>(simd: S, table: [u8; 16], nibbles: u8x64<S>) -> u8x64<S> {
    u8x64::block_splat(u8x16::load_array(simd, table)).swizzle_dyn_within_blocks(nibbles)
}

/// Writes `base` plus the position of each set bit, then rubbish: a fixed amount of work is cheaper
/// than a loop whose end cannot be predicted.
#[inline(always)]
fn write_positions<S: Simd>(simd: S, mut bits: u64, base: u32, out: &mut [u32]) {
    #[cfg(target_arch = "x86_64")]
    if simd.level().as_avx512().is_some() {
        let all = u8x64::from_fn(simd, |lane| lane as u8);
        let set = all.compress(mask8x64::from_bitmask(simd, bits));
        for (edge, position) in out.iter_mut().zip(set.to_array()) {
            *edge = base + u32::from(position);
        }
        return;
    }
    let _ = simd;
    for group in out.as_chunks_mut::<8>().0 {
        for edge in group {
            *edge = base + bits.trailing_zeros();
            bits &= bits.wrapping_sub(1);
        }
        if bits == 0 {
            break;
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
        fn equals_a_byte_by_byte_scan(
            text in prop::collection::vec(any::<u8>(), 0..400),
            sets: (u128, u128),
            lowercase: bool,
        ) {
            let has = |set: u128, byte: u8| byte < 128 && set >> byte & 1 == 1;
            let inside = |at: usize| {
                text.get(at).is_some_and(|&byte| has(sets.0, byte) || (128..BREAK).contains(&byte))
            };
            let joins = |at: usize| has(sets.1, text[at]) && at > 0 && inside(at - 1) && inside(at + 1);
            let expected: Vec<_> = (0..text.len()).filter(|&at| inside(at) || joins(at)).collect();

            let rules = KeyRules::new(|byte| has(sets.0, byte), |byte| has(sets.1, byte), lowercase);
            for level in Level::available() {
                let (mut scanned, mut keys) = (text.clone(), Keys::default());
                let spans = keys.find(level, &rules, &mut scanned);
                let found: Vec<_> = spans.iter().flat_map(|&[a, b]| a as usize..b as usize).collect();
                prop_assert_eq!(&found, &expected);
                prop_assert!(spans.windows(2).all(|pair| pair[0][1] < pair[1][0]));
                let lowered = if lowercase { text.to_ascii_lowercase() } else { text.clone() };
                prop_assert_eq!(&scanned[..text.len()], lowered);
            }
        }

        #[test]
        fn cuts_equal_a_byte_by_byte_scan(
            text in prop::collection::vec(prop_oneof![Just(b' '), any::<u8>()], 0..400),
            sets: (u128, u128),
            beyond_ascii: bool,
        ) {
            let has = |set: u128, byte: u8| byte < 128 && set >> byte & 1 == 1;
            let is_cut = |a: u8, b: u8| {
                b == b' ' && (a.is_ascii_graphic() || beyond_ascii && a >= 128)
                    || a.is_ascii_alphanumeric() && has(sets.0, b)
                    || has(sets.1, a) && b.is_ascii_alphanumeric()
            };
            let expected = (1..text.len()).filter(|&at| is_cut(text[at - 1], text[at]));
            let expected: Vec<_> = expected.map(|at| at as u32).collect();

            let rules = CutRules::new(|byte| has(sets.0, byte), |byte| has(sets.1, byte), beyond_ascii);
            for level in Level::available() {
                let mut cuts = Cuts::default();
                cuts.find(level, Some(&rules), &text);
                let mut found = cuts.within(level, 0..1).to_vec();
                found.extend(cuts.within(level, 1..9));
                prop_assert_eq!(&found, &expected);
            }
        }
    }
}
