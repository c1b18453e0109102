//! Exact nearest neighbours.
//!
//! A scan is bound by memory, so it reads an 8-bit copy. Each estimate has a known error, and only a
//! row that could be among the best is scored exactly. The answer is that of a full scan.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;
use std::ops::Range;
use std::sync::atomic;

use textmill_kernels::{Level, Probe, SLAB, Slab};

use super::query::Target;
use super::{Query, SearchOptions, Vectors};
use crate::{Result, Run};

/// The queries that scan a slab while it is in the cache.
const TILE: usize = 64;
/// The fewest values that are worth another thread.
const THREAD_VALUES: usize = 1 << 22;

/// A greater hit is better. Of equal scores, the earlier row is.
#[derive(Clone, Copy, PartialEq)]
struct Hit {
    score: f32,
    row: u32,
}

impl Eq for Hit {}

impl Ord for Hit {
    fn cmp(&self, other: &Self) -> Ordering {
        self.score.total_cmp(&other.score).then(other.row.cmp(&self.row))
    }
}

impl PartialOrd for Hit {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The best hits so far.
struct Best {
    hits: BinaryHeap<Reverse<Hit>>,
    most: usize,
    /// A row that scores less has no chance.
    floor: f32,
}

impl Best {
    fn offer(&mut self, vectors: &Vectors, target: &Target, row: usize) {
        let hit = Hit { score: target.score(vectors.row(row as u32)), row: row as u32 };
        if hit.score >= self.floor && !target.left_out.contains(&hit.row) {
            self.hits.push(Reverse(hit));
            if self.hits.len() > self.most {
                self.hits.pop();
                self.floor = self.hits.peek().map_or(f32::INFINITY, |worst| worst.0.score);
            }
        }
    }
}

impl Vectors {
    /// For each query, the rows and scores of its neighbours, best first.
    ///
    /// # Errors
    /// If a query is empty, or has a word with no vector or a vector of another size.
    pub fn most_similar(
        &self,
        queries: &[Query],
        options: &SearchOptions,
        run: &Run,
    ) -> Result<Vec<Vec<(u32, f32)>>> {
        let targets: Vec<_> = queries
            .iter()
            .map(|query| self.target(query, options.method))
            .collect::<Result<_>>()?;
        self.search(&targets, options.topn, options.restrict_vocab, run)
    }

    pub(super) fn search(
        &self,
        targets: &[Target],
        topn: usize,
        restrict_vocab: Option<usize>,
        run: &Run,
    ) -> Result<Vec<Vec<(u32, f32)>>> {
        let rows = self.vocab.len().min(restrict_vocab.unwrap_or(usize::MAX));
        let is_worth_it =
            self.was_searched.swap(true, atomic::Ordering::Relaxed) || targets.len() > 2;
        let slabs = is_worth_it.then(|| self.slabs(run)).transpose()?;

        let tiles = targets.len().div_ceil(TILE);
        let shares = (run.threads() / tiles.max(1))
            .min(rows * self.size * targets.len() / THREAD_VALUES)
            .max(1);
        let share = rows.div_ceil(shares).next_multiple_of(SLAB);
        let scan = |task: usize| {
            let (first, start) = (task / shares * TILE, task % shares * share);
            let tile = &targets[first..targets.len().min(first + TILE)];
            Ok((first, self.scan(tile, slabs, start..rows.min(start + share), topn, run)?))
        };
        let mut found = vec![Vec::new(); targets.len()];
        run.map("searching", 0..tiles * shares, scan, |(first, bests)| {
            found[first..].iter_mut().zip(bests).for_each(|(hits, best)| hits.extend(best.hits));
            Ok(())
        })?;
        let finish = |mut hits: Vec<Reverse<Hit>>| {
            hits.sort_unstable();
            hits.into_iter().take(topn).map(|Reverse(hit)| (hit.row, hit.score)).collect()
        };
        Ok(found.into_iter().map(finish).collect())
    }

    fn slabs(&self, run: &Run) -> Result<&[Slab]> {
        if let Some(slabs) = self.slabs.get() {
            return Ok(slabs);
        }
        let pack = |rows| Ok(Slab::new(Level::current(), rows, self.size));
        let slabs = run.collect("indexing", self.values().chunks(SLAB * self.size), pack)?;
        Ok(self.slabs.get_or_init(|| slabs))
    }

    fn scan(
        &self,
        targets: &[Target],
        slabs: Option<&[Slab]>,
        rows: Range<usize>,
        most: usize,
        run: &Run,
    ) -> Result<Vec<Best>> {
        let mut bests: Vec<_> = targets
            .iter()
            .map(|_| Best { hits: BinaryHeap::new(), most, floor: f32::MIN })
            .collect();
        let probes: Vec<_> =
            targets.iter().flat_map(|target| &target.directions).map(|it| Probe::new(it)).collect();
        let mut cosines = vec![[f32::MAX; SLAB]; probes.len()];
        for first in rows.clone().step_by(SLAB) {
            run.check_now_and_then(first, SLAB)?;
            let (slab, mut taken) = (slabs.map(|slabs| &slabs[first / SLAB]), 0);
            slab.inspect(|slab| slab.estimate(Level::current(), &probes, &mut cosines));
            for (target, best) in targets.iter().zip(&mut bests) {
                let own = taken..taken + target.directions.len();
                taken = own.end;
                slab.inspect(|slab| {
                    target.ceilings(&probes[own.clone()], &slab.errors, &mut cosines[own.clone()])
                });
                for (start, ceilings) in
                    (first..rows.end).step_by(32).zip(cosines[own.start].as_chunks::<32>().0)
                {
                    if ceilings.iter().fold(false, |any, &ceiling| any | (ceiling >= best.floor)) {
                        for (row, &ceiling) in (start..rows.end).zip(ceilings) {
                            if ceiling >= best.floor {
                                best.offer(self, target, row);
                            }
                        }
                    }
                }
            }
        }
        Ok(bests)
    }
}
