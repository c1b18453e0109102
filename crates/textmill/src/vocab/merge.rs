//! Merges the threads' counts by term bytes.
//!
//! It is a sample sort: terms are dealt into buckets by range, and each bucket is sorted and summed
//! alone. Buckets fit the cache, run in parallel, and can be cancelled between.

use textmill_kernels::{prefetch, reserve_large, zeroed_large};

use super::tally::Tally;
use crate::buffers::Words;
use crate::error::require;
use crate::{Interner, Result, Run, Strings};

const BUCKET_TERMS: usize = 1 << 13;

/// One thread's terms and their counts.
pub(super) type Part = (Words, Tally);

/// Unpruned counts, in the order of the terms' bytes.
#[derive(Default)]
pub(super) struct Counts {
    pub terms: Strings,
    pub counts: Vec<u64>,
    pub document_counts: Vec<u64>,
    /// Numbers that order the terms by first appearance.
    pub firsts: Vec<u64>,
}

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
pub(super) fn merge(parts: Vec<Part>, run: &Run) -> Result<(Counts, Vec<Vec<u32>>)> {
    let total: usize = parts.iter().map(|(words, _)| words.len()).sum();
    let bounds = bucket_bounds(&parts, total);
    let mut dealt = Vec::new();
    let sink = |buckets| {
        dealt.push(buckets);
        Ok(())
    };
    run.map("merging", &parts, |(words, _)| deal(words, &bounds, run), sink)?;

    let mut merged = Counts::default();
    for column in [&mut merged.counts, &mut merged.document_counts, &mut merged.firsts] {
        reserve_large(column, total);
    }
    let mut places: Vec<Vec<u32>> =
        parts.iter().map(|(words, _)| zeroed_large(words.len())).collect();
    let sum_bucket = |bucket: usize| {
        Ok(sum(&parts, dealt.iter().map(|buckets: &crate::Ragged| &buckets[bucket])))
    };
    run.map("merging", 0..bounds.len() + 1, sum_bucket, |(counts, entries)| {
        let mut next = merged.terms.len() as u32;
        for entry in entries {
            next += u32::from(!entry.is_repeat);
            places[usize::from(entry.part)][entry.id as usize] = next - 1;
        }
        merged.terms.append(&counts.terms);
        merged.counts.extend(counts.counts);
        merged.document_counts.extend(counts.document_counts);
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
    for id in 0..words.len() as u32 {
        if id % (1 << 16) == 0 {
            run.check()?;
        }
        let rank = words.rank(id);
        let bucket = bounds.partition_point(|&bound| bound <= rank);
        offsets[bucket + 1] += 1;
        buckets.push(bucket as u16);
    }
    for bucket in 1..offsets.len() {
        offsets[bucket] += offsets[bucket - 1];
    }
    let (mut values, mut next) = (zeroed_large(words.len()), offsets.clone());
    for (id, bucket) in (0..).zip(buckets) {
        values[next[usize::from(bucket)]] = id;
        next[usize::from(bucket)] += 1;
    }
    Ok(crate::Ragged { values, offsets })
}

/// Sorts and sums one bucket, given its ids in each part.
fn sum<'a>(parts: &[Part], ids: impl Iterator<Item = &'a [u32]>) -> (Counts, Vec<Entry>) {
    let mut entries = Vec::with_capacity(2 * BUCKET_TERMS);
    for (part, ((words, tally), ids)) in (0..).zip(parts.iter().zip(ids)) {
        for (at, &id) in ids.iter().enumerate() {
            ids.get(at + 16).inspect(|&&later| words.prefetch(later));
            prefetch(&tally.0, id as usize);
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
            let (mut count, mut documents, mut first) = (0, 0, u64::MAX);
            for (at, entry) in same.iter_mut().enumerate() {
                let stat = &parts[usize::from(entry.part)].1.0[entry.id as usize];
                count += stat.count;
                documents += u64::from(stat.documents);
                first = first.min(stat.first);
                entry.is_repeat = at > 0;
            }
            parts[usize::from(same[0].part)].0.copy_to(same[0].id, &mut bytes);
            offsets.push(bytes.len());
            sums.counts.push(count);
            sums.document_counts.push(documents);
            sums.firsts.push(first);
        }
    }
    sums.terms = Strings::from_parts(bytes, offsets).expect("terms are text");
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
            (tally.0[0].count, tally.0[0].documents) = (3_000_000_000, 3_000_000_000);
            (table.into_words(), tally)
        };
        let (merged, _) = merge(vec![part(), part()], &Run::new()).unwrap();
        assert_eq!([merged.counts, merged.document_counts], [[6_000_000_000]; 2]);
    }
}
