//! Merges the threads' counts by term bytes.
//!
//! It is a sample sort: terms are dealt into buckets by range, and each bucket is sorted and summed
//! alone. Buckets fit the cache, run in parallel, and can be cancelled between.

use std::hint::select_unpredictable;

use textmill_kernels::{append, prefetch};

use super::Counts;
use super::tally::Tally;
use crate::buffers::Words;
use crate::error::require;
use crate::{Interner, Result, Run, Strings};

const BUCKET_TERMS: usize = 1 << 12;
const SEARCHES: usize = 32;

/// One thread's terms and their counts.
pub(super) type Part = (Words, Tally);

/// A term of one part.
#[derive(Clone, Copy)]
struct Entry {
    rank: [u64; 2],
    id: u32,
    part: u16,
    /// The same term as the entry before it.
    is_repeat: bool,
}

/// The merged counts, and for each part the index in them of each of its terms.
pub(super) fn merge(
    parts: Vec<Part>,
    wants_firsts: bool,
    run: &Run,
) -> Result<(Counts, Vec<Vec<u32>>)> {
    let total: usize = parts.iter().map(|(words, _)| words.len()).sum();
    let bounds = bucket_bounds(&parts, total);
    let dealt = run.collect("merging", &parts, |(words, _)| deal(words, &bounds, run))?;

    let mut merged = Counts::default();
    let mut places: Vec<Vec<u32>> = parts.iter().map(|(words, _)| vec![0; words.len()]).collect();
    let sum_bucket = |bucket: usize| {
        Ok(sum(&parts, wants_firsts, dealt.iter().map(|buckets: &crate::Ragged| &buckets[bucket])))
    };
    run.map("merging", 0..bounds.len() + 1, sum_bucket, |(counts, entries)| {
        let mut next = merged.terms.len() as u32;
        for entry in entries {
            next += u32::from(!entry.is_repeat);
            places[usize::from(entry.part)][entry.id as usize] = next - 1;
        }
        merged.terms.append(&counts.terms);
        append(&mut merged.counts, &counts.counts);
        append(&mut merged.document_counts, &counts.document_counts);
        merged.firsts.extend(counts.firsts);
        check_size(merged.terms.len())
    })?;
    Ok((merged, places))
}

pub(super) fn check_size(terms: usize) -> Result<()> {
    require!(
        terms <= Interner::LIMIT,
        "there are over a billion distinct terms; narrow `ngram_range`, or hash with `n_features`"
    );
    Ok(())
}

/// The ranks at which each bucket but the first starts.
fn bucket_bounds(parts: &[Part], total: usize) -> Vec<u128> {
    const SAMPLES: usize = 16;
    let stride = BUCKET_TERMS.max(total / usize::from(u16::MAX / 2)) / SAMPLES;
    let samples = parts
        .iter()
        .flat_map(|(words, _)| (0..words.len() as u32).step_by(stride).map(|id| words.rank(id)));
    let mut samples: Vec<_> = samples.collect();
    samples.sort_unstable();
    samples.into_iter().step_by(SAMPLES).skip(1).collect()
}

/// A row of ids for each bucket.
fn deal(words: &Words, bounds: &[u128], run: &Run) -> Result<crate::Ragged> {
    let mut offsets = vec![0; bounds.len() + 2];
    let mut buckets = Vec::with_capacity(words.len());
    for first in (0..words.len()).step_by(SEARCHES) {
        run.check_now_and_then(first, SEARCHES)?;
        let ranks = std::array::from_fn(|at| words.rank((first + at).min(words.len() - 1) as u32));
        for &bucket in find_buckets(bounds, &ranks).iter().take(words.len() - first) {
            offsets[bucket + 1] += 1;
            buckets.push(bucket as u16);
        }
    }
    for bucket in 1..offsets.len() {
        offsets[bucket] += offsets[bucket - 1];
    }
    let (mut values, mut next) = (vec![0; words.len()], offsets.clone());
    for (id, bucket) in (0..).zip(buckets) {
        values[next[usize::from(bucket)]] = id;
        next[usize::from(bucket)] += 1;
    }
    Ok(crate::Ragged { values, offsets })
}

/// The number of bounds at or below each rank. The searches go in step, so none waits for another.
fn find_buckets(bounds: &[u128], ranks: &[u128; SEARCHES]) -> [usize; SEARCHES] {
    let (mut buckets, mut size) = ([0; SEARCHES], bounds.len() + 1);
    while size > 1 {
        let half = size / 2;
        for (bucket, rank) in buckets.iter_mut().zip(ranks) {
            *bucket =
                select_unpredictable(bounds[*bucket + half - 1] <= *rank, *bucket + half, *bucket);
        }
        size -= half;
    }
    buckets
}

/// Sorts and sums one bucket, given its ids in each part.
fn sum<'a>(
    parts: &[Part],
    wants_firsts: bool,
    ids: impl Iterator<Item = &'a [u32]> + Clone,
) -> (Counts, Vec<Entry>) {
    let mut entries = Vec::with_capacity(ids.clone().map(<[u32]>::len).sum());
    for (part, ((words, tally), ids)) in (0..).zip(parts.iter().zip(ids)) {
        for (at, &id) in ids.iter().enumerate() {
            ids.get(at + 16).inspect(|&&later| words.prefetch(later));
            prefetch(&tally.stats, id as usize);
            let rank = words.rank(id);
            entries.push(Entry {
                rank: [(rank >> 64) as u64, rank as u64],
                id,
                part,
                is_repeat: false,
            });
        }
    }
    let term = |entry: &Entry| parts[usize::from(entry.part)].0.get(entry.id);
    entries
        .sort_unstable_by_key(|entry| u128::from(entry.rank[0]) << 64 | u128::from(entry.rank[1]));

    let (mut bytes, mut offsets, mut sums) = (Vec::new(), vec![0], Counts::default());
    for alike in entries.chunk_by_mut(|a, b| a.rank == b.rank) {
        let is_long = alike[0].rank[1] as u8 == 16;
        if is_long {
            alike.sort_unstable_by_key(term);
        }
        for same in alike.chunk_by_mut(|a, b| !is_long || term(a) == term(b)) {
            let (mut count, mut documents) = (0, 0);
            for (at, entry) in same.iter_mut().enumerate() {
                let stat = &parts[usize::from(entry.part)].1.stats[entry.id as usize];
                count += stat.count;
                documents += u64::from(stat.documents);
                entry.is_repeat = at > 0;
            }
            parts[usize::from(same[0].part)].0.copy_to(same[0].id, &mut bytes);
            offsets.push(bytes.len());
            sums.counts.push(count);
            sums.document_counts.push(documents);
            if wants_firsts {
                sums.firsts
                    .extend(same.iter().map(|it| parts[usize::from(it.part)].1.first(it.id)).min());
            }
        }
    }
    sums.terms = Strings::from_parts(&bytes, offsets).expect("terms are text");
    (sums, entries)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_64_bits_wide() {
        let part = || {
            let (mut table, mut tally) = (Interner::default(), Tally::default());
            tally.add(&[[table.intern(b"the")]].into_iter().collect(), 0, 1);
            (tally.stats[0].count, tally.stats[0].documents) = (3_000_000_000, 3_000_000_000);
            (table.into_words(), tally)
        };
        let (merged, _) = merge(vec![part(), part()], false, &Run::new()).unwrap();
        assert_eq!([merged.counts, merged.document_counts], [[6_000_000_000]; 2]);
    }
}
