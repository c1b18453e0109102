//! Exact nearest neighbours.
//!
//! A scan is bound by memory, so it reads an 8-bit copy. Each estimate has a known error, and only a
//! row that could be among the best is scored exactly. The answer is that of a full scan.

use std::ops::Range;
use std::sync::atomic;

use textmill_kernels::{Level, Probe, SLAB, Slab};

use super::query::Target;
use super::{Best, Objective, Query, SearchOptions, Vectors, cosine, unit};
use crate::{Result, Run};

/// The queries that scan a slab while it is in the cache.
const TILE: usize = 64;
/// The fewest values that are worth another thread.
const THREAD_VALUES: usize = 1 << 22;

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

    /// For each of `queries`, end to end, the `topn` rows with the greatest cosines from `least` up.
    /// With `are_own`, they are these vectors, and none finds itself. A vector of zeros finds nothing
    /// and is never found.
    pub(crate) fn nearest_rows(
        &self,
        queries: &[f32],
        are_own: bool,
        topn: usize,
        least: f32,
        run: &Run,
    ) -> Result<Vec<Vec<(u32, f32)>>> {
        let target = |(row, query): (u32, &[f32])| Target {
            least: if is_zero(query) { f32::INFINITY } else { least },
            skips_zeros: true,
            ..Target::new(
                vec![query.into()],
                1,
                Objective::Add,
                are_own.then_some(row).into_iter().collect(),
            )
        };
        self.search(
            &Vec::from_iter((0..).zip(queries.chunks(self.size)).map(target)),
            topn,
            None,
            run,
        )
    }

    /// The cosine of `query` with each row.
    pub(crate) fn cosines(&self, query: &[f32]) -> Vec<f32> {
        let direction = unit(query);
        self.values().chunks(self.size).map(|row| cosine(&direction, row)).collect()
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
        let mut found = Vec::from_iter(targets.iter().map(|it| Best::new(topn, it.least)));
        run.map("searching", 0..tiles * shares, scan, |(first, bests)| {
            for (all, best) in found[first..].iter_mut().zip(bests) {
                best.finish().into_iter().for_each(|(row, score)| all.offer(row, score));
            }
            Ok(())
        })?;
        Ok(found.into_iter().map(Best::finish).collect())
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
        let mut bests: Vec<_> =
            targets.iter().map(|target| Best::new(most, target.least)).collect();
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
                                self.offer(row as u32, target, best);
                            }
                        }
                    }
                }
            }
        }
        Ok(bests)
    }

    fn offer(&self, row: u32, target: &Target, best: &mut Best) {
        let values = self.row(row);
        if !(target.left_out.contains(&row) || target.skips_zeros && is_zero(values)) {
            best.offer(row, target.score(values));
        }
    }
}

fn is_zero(vector: &[f32]) -> bool {
    vector.iter().all(|&value| value == 0.0)
}
