//! Splits the vocabulary into parts that threads can own.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{EmbedOptions, Method};
use crate::Result;
use crate::error::require;

/// The bits of a code that hold a word's row within its part. Those above hold the part.
const ROW_BITS: u32 = 25;

pub(super) struct Partition {
    /// Each word's part and row.
    pub codes: Vec<u32>,
    /// Each part's words, by row.
    pub words: Vec<Vec<u32>>,
    /// The commonest word's share of the tokens that survive subsampling.
    pub top_share: f64,
}

#[inline]
pub(super) fn code(part: usize, row: usize) -> u32 {
    (part << ROW_BITS | row) as u32
}

#[inline]
pub(super) fn part(code: u32) -> usize {
    (code >> ROW_BITS) as usize
}

#[inline]
pub(super) fn row(code: u32) -> u32 {
    code & ((1 << ROW_BITS) - 1)
}

impl Partition {
    /// Parts of equal numbers of tokens, or for GloVe of words. Records their number in `options`.
    pub fn new(counts: &[u64], keep_chances: &[f64], options: &mut EmbedOptions) -> Result<Self> {
        require!(
            counts.len() <= 1 << ROW_BITS,
            "there are over 33 million words; raise `min_count`, or set `max_features`"
        );
        let is_glove = options.method == Method::Glove;
        let mass = |(&count, chance): (&u64, &f64)| {
            if is_glove { 1 } else { (1024.0 * count as f64 * chance) as u64 + 1 }
        };
        let masses: Vec<u64> = counts.iter().zip(keep_chances).map(mass).collect();
        let top_share = masses[0] as f64 / masses.iter().sum::<u64>() as f64;

        // Negatives come from the part of the right answer, so no word may fill much of one.
        let sound = ((1.0 / (3.0 * top_share)) as usize).max(1);
        // GloVe's blocks are fastest when both of their parts fit a core's cache.
        let usual = if is_glove {
            (counts.len() / 1000).clamp(8, 128).min(sound)
        } else {
            1 << sound.min(16).ilog2()
        };
        let parts = *options.parts.get_or_insert(usual);
        require!(
            parts <= sound,
            "this corpus takes at most {sound} `parts`; lower that, or `sample`"
        );

        let mut lightest: BinaryHeap<_> = (0..parts).map(|part| Reverse((0, part))).collect();
        let mut words = vec![Vec::new(); parts];
        let place = |(word, mass)| {
            let mut top = lightest.peek_mut().expect("there is a part");
            let Reverse((total, part)) = &mut *top;
            *total += mass;
            words[*part].push(word);
            code(*part, words[*part].len() - 1)
        };
        let codes = (0..).zip(masses).map(place).collect();
        Ok(Self { codes, words, top_share })
    }

    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// Turns word ids into codes.
    pub fn encode(&self, words: &mut [u32]) {
        words.iter_mut().for_each(|word| *word = self.codes[*word as usize]);
    }
}
