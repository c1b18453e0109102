//! The context of each word, after common words are thinned out.
//!
//! Whether a token stays and how far its window reaches depend on its position alone. So any stretch
//! of the corpus can be worked out by itself, and windows cross its edges as if it had none.

use std::ops::Range;

use textmill_kernels::prefetch;

use crate::Ragged;
use crate::error::require;
use crate::random::{Random, below};

/// The most words on each side of a word.
const WIDEST: usize = 1000;
/// Windows up to this size take a faster path.
const SHORT: usize = 8;

pub(crate) fn check_window(window: usize, sample: f64) -> crate::Result<()> {
    require!((1..=WIDEST).contains(&window), "`window` must be from 1 to {WIDEST}");
    require!(
        (0.0..1.0).contains(&sample),
        "`sample` must be 0, to keep every word, or a share below 1, such as 0.001"
    );
    Ok(())
}

/// The chance that each word stays: word2vec's (√(f / sample) + 1) × sample / f for a share f.
pub(crate) fn keep_chances(counts: &[u64], sample: f64) -> Vec<f64> {
    let threshold = sample * counts.iter().sum::<u64>() as f64;
    let chance = |count: f64| ((count / threshold).sqrt() + 1.0) * threshold / count;
    counts
        .iter()
        .map(
            |&count| {
                if threshold == 0.0 || count == 0 { 1.0 } else { chance(count as f64).min(1.0) }
            },
        )
        .collect()
}

pub(crate) struct Windows {
    pub rows: Ragged,
    /// For each id, the greatest 32-bit draw at which it stays.
    thresholds: Vec<u32>,
    window: usize,
    /// Each window reaches a random distance from 1 to `window`.
    is_random: bool,
}

/// A stretch of the corpus.
#[derive(Default)]
pub(crate) struct Piece {
    /// The words that stayed, and those just outside that windows reach.
    pub words: Vec<u32>,
    /// The words that have a context.
    pub centres: Vec<Centre>,
    reaches: Vec<u16>,
    pairs: [Vec<u32>; 2],
}

/// A word's place in [`Piece::words`], and the places where its window starts and ends.
#[derive(Clone, Copy)]
pub(crate) struct Centre {
    start: u32,
    pub at: u32,
    end: u32,
}

/// `len` places of `buffer` from `at` on. The buffer only ever grows, so it is seldom filled.
#[inline]
pub(crate) fn room<T: Clone + Default>(buffer: &mut Vec<T>, at: usize, len: usize) -> &mut [T] {
    if buffer.len() < at + len {
        buffer.resize(2 * (at + len), T::default());
    }
    &mut buffer[at..at + len]
}

impl Piece {
    /// Each word with each word of its context, in order.
    pub fn pairs(&mut self) -> impl ExactSizeIterator<Item = [u32; 2]> {
        let ([words, targets], mut len) = (&mut self.pairs, 0);
        for centre in &self.centres {
            let word = self.words[centre.at as usize];
            match centre.context_len() {
                ..=16 => room(words, len, 16).fill(word),
                long => room(words, len, long).fill(word),
            }
            len = centre.copy_context(&self.words, targets, len);
        }
        words[..len].iter().zip(&targets[..len]).map(|(&word, &target)| [word, target])
    }
}

impl Centre {
    /// Writes the context to `out` from `at` on, with rubbish after it, and returns its end.
    #[inline]
    pub fn copy_context(self, words: &[u32], out: &mut Vec<u32>, at: usize) -> usize {
        let (start, centre, end) = (self.start as usize, self.at as usize, self.end as usize);
        let (before, len) = (centre - start, self.context_len());
        let out = room(out, at, len + 2 * SHORT);
        match words.get(start..=centre + SHORT) {
            // Copies of one size need no loop, whose end could not be predicted.
            Some(words) if before.max(len - before) <= SHORT => {
                out[..SHORT].copy_from_slice(&words[..SHORT]);
                out[before..][..SHORT].copy_from_slice(&words[before + 1..][..SHORT]);
            }
            _ => {
                out[..before].copy_from_slice(&words[start..centre]);
                out[before..len].copy_from_slice(&words[centre + 1..end]);
            }
        }
        at + len
    }

    /// Whether the word at `place` is in the context.
    #[inline]
    pub fn reaches(self, place: u32) -> bool {
        (self.start <= place) & (place < self.end) & (place != self.at)
    }

    pub fn context_len(self) -> usize {
        (self.end - self.start - 1) as usize
    }
}

impl Windows {
    pub fn new(rows: Ragged, keep_chances: &[f64], window: usize, is_random: bool) -> Self {
        let thresholds =
            keep_chances.iter().map(|chance| (chance * f64::from(u32::MAX)) as u32).collect();
        Self { rows, thresholds, window, is_random }
    }

    /// The number of pieces of `size` tokens.
    pub fn pieces(&self, size: usize) -> usize {
        self.rows.values.len().div_ceil(size)
    }

    /// Starts to load a piece that is about to be worked out.
    pub fn prefetch(&self, number: usize, size: usize) {
        (number * size..(number + 1) * size)
            .step_by(16)
            .for_each(|at| prefetch(&self.rows.values, at));
    }

    /// Works out the pieces with these `numbers` among those of `size` tokens, one after another.
    pub fn fill(
        &self,
        random: Random,
        numbers: impl Iterator<Item = usize>,
        size: usize,
        piece: &mut Piece,
    ) {
        let Ragged { values, offsets } = &self.rows;
        piece.words.clear();
        piece.centres.clear();
        for range in numbers.map(|number| number * size..values.len().min((number + 1) * size)) {
            let first = offsets.partition_point(|&end| end <= range.start) - 1;
            for ends in offsets[first..].windows(2).take_while(|ends| ends[0] < range.end) {
                let own = ends[0].max(range.start)..ends[1].min(range.end);
                self.add_document(random, ends[0]..ends[1], own, piece);
            }
        }
    }

    fn add_document(
        &self,
        random: Random,
        document: Range<usize>,
        own: Range<usize>,
        piece: &mut Piece,
    ) {
        let (values, Piece { words, centres, reaches, .. }) = (&self.rows.values, piece);
        let stays = |at: usize, draw: u64| draw as u32 <= self.thresholds[values[at] as usize];
        let kept = |at: usize| stays(at, random.at(at)).then_some(values[at]);

        let start = words.len();
        words.extend((document.start..own.start).rev().filter_map(kept).take(self.window));
        words[start..].reverse();

        let (first, mut count) = (words.len(), 0);
        words.resize(first + own.len(), 0);
        reaches.resize(reaches.len().max(own.len()), 0);
        for at in own.clone() {
            let draw = random.at(at);
            words[first + count] = values[at];
            reaches[count] =
                if self.is_random { 1 + below(draw, self.window) } else { self.window } as u16;
            count += usize::from(stays(at, draw));
        }
        words.truncate(first + count);
        words.extend((own.end..document.end).filter_map(kept).take(self.window));

        let (start, end) = (start as u32, words.len() as u32);
        if end - start > 1 {
            centres.extend((first as u32..).zip(&reaches[..count]).map(|(at, &reach)| Centre {
                start: at.saturating_sub(reach.into()).max(start),
                at,
                end: end.min(at + u32::from(reach) + 1),
            }));
        }
    }
}
