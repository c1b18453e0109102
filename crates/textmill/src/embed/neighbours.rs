//! Sums how near words stand to each other, without a hash table or a sort.
//!
//! An index lists the positions of each word in a segment of the corpus. Walking one word's positions
//! adds its neighbours into a dense row, which fits the cache. The sums are whole numbers, so they
//! come out the same however the corpus is cut into segments.

use std::ops::Range;

use textmill_kernels::prefetch;

use super::Job;
use crate::encode::{FIRST, IdStore};
use crate::{Ragged, Result};

/// Stands between documents, and sorts after every word.
const GAP: u32 = u32::MAX;
/// The weight of a direct neighbour. One at distance d weighs `ONE` / d.
pub(super) const ONE: u64 = 1 << 27;
/// The ids that are read from the store at once.
const BLOCK: usize = 1 << 16;

/// One word's sums with the others.
pub(super) struct Row {
    sums: Vec<u64>,
    /// The others, in the order in which they were first met.
    seen: Vec<u32>,
    len: usize,
}

impl Row {
    pub fn new(job: &Job) -> Self {
        Self { sums: vec![0; job.counts.len() + 1], seen: vec![0; job.counts.len() + 2], len: 0 }
    }

    #[inline]
    pub fn add(&mut self, other: u32, weight: u64) {
        self.seen[self.len] = other;
        self.len += usize::from(self.sums[other as usize] == 0);
        self.sums[other as usize] += weight;
    }

    /// Empties the row of `word`, and yields its sums with itself and with commoner words.
    pub fn drain(&mut self, word: u32) -> impl Iterator<Item = (u32, u64)> {
        let seen = self.seen[..std::mem::take(&mut self.len)].iter();
        let sums = seen.map(|&other| (other, std::mem::take(&mut self.sums[other as usize])));
        sums.filter(move |&(other, _)| other <= word)
    }
}

pub(super) struct Segment<'a> {
    /// With a [`GAP`] before each document, and with the words outside that windows reach.
    words: &'a [u32],
    /// The positions of each word.
    positions: Ragged,
    weights: Vec<u64>,
}

/// Cuts the corpus into segments of about `size` words, after common words are thinned out if the
/// job asks for it. `visit` also learns whether a segment is the whole corpus.
pub(super) fn for_each_segment(
    job: &Job,
    ids: &IdStore,
    size: usize,
    mut visit: impl FnMut(&Segment, bool) -> Result<()>,
) -> Result<()> {
    let (random, window) = (job.random.branch(2), job.plan.window);
    let size = size.clamp(4 * window, 1 << 31);
    let (mut words, mut buffer, mut start) = (Vec::new(), Vec::new(), 0);
    for first in (0..ids.len()).step_by(BLOCK) {
        job.run.check()?;
        if words.len() > size {
            visit(&Segment::new(job, &words, start..words.len() - window)?, false)?;
            words.drain(..words.len() - 2 * window);
            start = window;
        }
        textmill_kernels::will_append(&mut words, BLOCK);
        for (at, &id) in
            (first..).zip(ids.tape.get(first..ids.len().min(first + BLOCK), &mut buffer)?)
        {
            words.extend((id & FIRST != 0).then_some(GAP));
            let chance = job.keep_chances[(id & !FIRST) as usize];
            if chance >= 1.0 || f64::from(random.at(at) as u32) < chance * 2f64.powi(32) {
                words.push(id & !FIRST);
            }
        }
    }
    visit(&Segment::new(job, &words, start..words.len())?, start == 0)
}

impl<'a> Segment<'a> {
    fn new(job: &Job, words: &'a [u32], own: Range<usize>) -> Result<Self> {
        let own = (own.start..).zip(&words[own]).filter(|(_, word)| **word != GAP);
        let mut offsets = vec![0; job.counts.len() + 1];
        own.clone().for_each(|(_, &word)| offsets[word as usize + 1] += 1);
        (1..offsets.len()).for_each(|word| offsets[word] += offsets[word - 1]);
        let (mut values, mut next) = (vec![0; offsets[job.counts.len()]], offsets.clone());
        for (position, &word) in own {
            job.run.check_now_and_then(position, 1)?;
            values[next[word as usize]] = position as u32;
            next[word as usize] += 1;
        }
        let weights = (1..=job.plan.window as u64).map(|distance| ONE / distance).collect();
        Ok(Self { words, positions: Ragged { values, offsets }, weights })
    }

    /// Adds the neighbours of `word` to its row.
    pub fn sum(&self, job: &Job, word: u32, row: &mut Row) -> Result<()> {
        let (positions, window) = (&self.positions[word as usize], self.weights.len());
        for (at, &position) in positions.iter().enumerate() {
            job.run.check_now_and_then(at + 1, 1)?;
            if let Some(&later) = positions.get(at + 8) {
                for at in [0, window, 2 * window] {
                    prefetch(self.words, (later as usize + at).wrapping_sub(window));
                }
            }
            // Rarer words, whose own rows hold these sums, all go to one spare cell.
            let mut add = |(&other, &weight): (&u32, &u64)| row.add(other.min(word + 1), weight);
            let (before, after) = self.words.split_at(position as usize);
            before.iter().rev().take_while(|&&it| it != GAP).zip(&self.weights).for_each(&mut add);
            after[1..].iter().take_while(|&&it| it != GAP).zip(&self.weights).for_each(&mut add);
        }
        Ok(())
    }
}
