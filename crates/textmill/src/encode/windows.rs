//! The context of each word, after common words are thinned out.
//!
//! Whether a token stays and how far its window reaches depend on its position alone. So any stretch
//! of the corpus can be worked out by itself, and windows cross its edges as if it had none.

use std::ops::Range;

use super::id_store::{FIRST, IdStore};
use crate::Result;
use crate::error::require;
use crate::random::{Random, below};

/// The most words on each side of a word.
const WIDEST: usize = 1000;
/// Windows up to this size take a faster path.
const SHORT: usize = 8;

pub(crate) fn check_window(window: usize, sample: f64) -> Result<()> {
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
    pub ids: IdStore,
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
    /// For ids that come from disk.
    buffer: Vec<u32>,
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

/// Some of the corpus's ids, from the position `base` on.
#[derive(Clone, Copy)]
struct View<'a> {
    ids: &'a [u32],
    base: usize,
}

impl View<'_> {
    fn get(self, at: usize) -> Option<u32> {
        self.ids.get(at.wrapping_sub(self.base)).copied()
    }
}

impl Windows {
    pub fn new(ids: IdStore, keep_chances: &[f64], window: usize, is_random: bool) -> Self {
        let thresholds =
            keep_chances.iter().map(|chance| (chance * f64::from(u32::MAX)) as u32).collect();
        Self { ids, thresholds, window, is_random }
    }

    /// The number of pieces of `size` tokens.
    pub fn pieces(&self, size: usize) -> usize {
        self.ids.len().div_ceil(size)
    }

    /// Starts to load a piece that is about to be worked out.
    pub fn prefetch(&self, number: usize, size: usize) {
        self.ids.tape.prefetch(number * size..(number + 1) * size);
    }

    /// Works out the pieces with these `numbers` among those of `size` tokens, one after another.
    pub fn fill(
        &self,
        random: Random,
        numbers: impl Iterator<Item = usize>,
        size: usize,
        piece: &mut Piece,
    ) -> Result<()> {
        let (len, mut buffer) = (self.ids.len(), std::mem::take(&mut piece.buffer));
        piece.words.clear();
        piece.centres.clear();
        for own in numbers.map(|number| number * size..len.min((number + 1) * size)) {
            // How far windows reach past the piece depends on how many words are thinned out there.
            let (mut margin, sizes) = (8 * self.window, (piece.words.len(), piece.centres.len()));
            loop {
                let base = own.start.saturating_sub(margin);
                let ids = self.ids.tape.get(base..len.min(own.end + margin), &mut buffer)?;
                if self.add_stretch(random, View { ids, base }, own.clone(), piece).is_some() {
                    break;
                }
                piece.words.truncate(sizes.0);
                piece.centres.truncate(sizes.1);
                margin *= 8;
            }
        }
        piece.buffer = buffer;
        Ok(())
    }

    /// `None` if a window reaches out of the view.
    fn add_stretch(
        &self,
        random: Random,
        view: View,
        own: Range<usize>,
        piece: &mut Piece,
    ) -> Option<()> {
        let mut start = own.start;
        for ids in
            view.ids[own.start - view.base..own.end - view.base].chunk_by(|_, id| id & FIRST == 0)
        {
            self.add_part(random, view, start, ids, piece)?;
            start += ids.len();
        }
        Some(())
    }

    /// Adds `ids`, which are part of one document and stand from `position` on.
    fn add_part(
        &self,
        random: Random,
        view: View,
        position: usize,
        ids: &[u32],
        piece: &mut Piece,
    ) -> Option<()> {
        let Piece { words, centres, reaches, .. } = piece;
        let stays = |id: u32, draw: u64| draw as u32 <= self.thresholds[(id & !FIRST) as usize];
        let kept = |id: u32, at: usize| stays(id, random.at(at)).then_some(id & !FIRST);

        let (start, mut at) = (words.len(), position);
        while words.len() - start < self.window && view.get(at)? & FIRST == 0 {
            at -= 1;
            words.extend(kept(view.get(at)?, at));
        }
        words[start..].reverse();

        let (first, mut count) = (words.len(), 0);
        words.resize(first + ids.len(), 0);
        reaches.resize(reaches.len().max(ids.len()), 0);
        for (at, &id) in (position..).zip(ids) {
            let draw = random.at(at);
            words[first + count] = id & !FIRST;
            reaches[count] =
                if self.is_random { 1 + below(draw, self.window) } else { self.window } as u16;
            count += usize::from(stays(id, draw));
        }
        words.truncate(first + count);
        for at in position + ids.len()..self.ids.len() {
            if words.len() - first - count == self.window || view.get(at)? & FIRST != 0 {
                break;
            }
            words.extend(kept(view.get(at)?, at));
        }

        let (start, end) = (start as u32, words.len() as u32);
        if end - start > 1 {
            centres.extend((first as u32..).zip(&reaches[..count]).map(|(at, &reach)| Centre {
                start: at.saturating_sub(reach.into()).max(start),
                at,
                end: end.min(at + u32::from(reach) + 1),
            }));
        }
        Some(())
    }
}
