//! Counts that outgrew memory: full tables wait on disk, sorted, and are pruned as they are merged.

use std::borrow::Cow;

use super::merge::{Part, check_size, merge};
use super::select::Sieve;
use super::sorted::for_each_merged;
use super::{Counts, TermCount};
use crate::buffers::UNKNOWN;
use crate::files::spill::{Shelf, Shelved};
use crate::{Result, Run, Strings};

/// The terms that are read from a table at once.
const CHUNK: usize = 1024;
/// About what the merge holds of each table.
const CURSOR_BYTES: usize = 100 * CHUNK;
/// What a term takes, beside twice its text, while the vocabulary is put in order.
const TERM_BYTES: usize = 72;

/// A table on disk.
pub(super) struct Spilled {
    /// The terms' bytes, and for each term its length and counts.
    chunks: Vec<(Shelved<u8>, Shelved<u64>)>,
    has_firsts: bool,
    /// For each of the table's own numbers, its term's place in the sorted order.
    places: Shelved<u32>,
}

impl Spilled {
    pub fn new(part: Part, has_firsts: bool, shelf: &Shelf) -> Result<Self> {
        // This runs on a worker, which must start no threads of its own.
        let (sorted, places) = merge(vec![part], has_firsts, &Run::new().with_threads(1))?;
        let (mut chunks, mut numbers) = (Vec::new(), Vec::new());
        let (text, offsets) = (sorted.terms.text().as_bytes(), sorted.terms.offsets());
        for first in (0..sorted.len()).step_by(CHUNK) {
            let end = sorted.len().min(first + CHUNK);
            numbers.clear();
            for at in first..end {
                let TermCount { count, documents, first } = sorted.get(at);
                // Both lengths and numbers of documents fit 32 bits.
                numbers.extend([((offsets[at + 1] - offsets[at]) as u64) << 32 | documents, count]);
                numbers.extend(first);
            }
            let text = shelf.put_on_disk(&text[offsets[first]..offsets[end]])?;
            chunks.push((text, shelf.put_on_disk(&numbers)?));
        }
        Ok(Self { chunks, has_firsts, places: shelf.put_on_disk(&places[0])? })
    }

    fn read<'a>(&'a self, shelf: &'a Shelf) -> impl Iterator<Item = Result<Cow<'a, Counts>>> {
        let (mut text_buffer, mut buffer) = (Vec::new(), Vec::new());
        self.chunks.iter().map(move |(text, numbers)| {
            let terms = shelf.get(numbers, &mut buffer)?.chunks(2 + usize::from(self.has_firsts));
            let (mut offsets, mut end) = (vec![0], 0);
            offsets.extend(terms.clone().map(|term| {
                end += (term[0] >> 32) as usize;
                end
            }));
            Ok(Cow::Owned(Counts {
                terms: Strings::from_parts(shelf.get(text, &mut text_buffer)?, offsets)
                    .expect("terms are text"),
                document_counts: terms.clone().map(|term| term[0] & u64::from(u32::MAX)).collect(),
                counts: terms.clone().map(|term| term[1]).collect(),
                firsts: terms.filter_map(|term| term.get(2).copied()).collect(),
                ..Counts::default()
            }))
        })
    }
}

/// The counts of the terms that pass `sieve`. With `wants_places`, also for each table the place in
/// them of each of its numbers, or [`UNKNOWN`].
pub(super) fn merge_spilled(
    tables: &[Spilled],
    shelf: &Shelf,
    sieve: Option<&Sieve>,
    wants_places: bool,
    run: &Run,
) -> Result<(Counts, Vec<Shelved<u32>>)> {
    let remedy = "raise `min_count` or `min_df`, set `max_features`, or hash with `n_features`";
    let room =
        run.room_beside(tables.len() * CURSOR_BYTES, "merging the counts", "narrow `ngram_range`")?;
    let sources = || tables.iter().map(|table| table.read(shelf)).collect();
    let total: usize = tables.iter().map(|table| table.places.len()).sum();
    let mut last = u128::MAX;
    if let Some((sieve, limit)) = sieve.and_then(|sieve| Some((sieve, sieve.limit()?))) {
        let (mut best, mut place) = (Vec::new(), 0);
        run.require_room(limit.min(total) * TERM_BYTES, "the vocabulary", remedy)?;
        let prune = |best: &mut Vec<u128>, last: &mut u128| {
            if best.len() > limit {
                *last = *best.select_nth_unstable(limit - 1).1;
                best.truncate(limit);
            }
        };
        for_each_merged(sources(), run, |term, sum, _| {
            best.extend(sieve.standing(term, sum, place).filter(|&standing| standing < last));
            place += 1;
            if best.len() / 2 > limit {
                prune(&mut best, &mut last);
            }
            Ok(())
        })?;
        prune(&mut best, &mut last);
    }

    let (mut merged, mut needed, mut place, mut done) = (Counts::default(), 0, 0, 0);
    let mut fates = Vec::from_iter(tables.iter().map(|_| (Vec::new(), Vec::new())));
    for_each_merged(sources(), run, |term, sum, sources| {
        let is_kept =
            sieve.is_none_or(|it| it.standing(term, sum, place).is_some_and(|it| it <= last));
        let fate = if is_kept { merged.len() as u32 } else { UNKNOWN };
        needed += usize::from(is_kept) * (2 * term.len() + TERM_BYTES);
        // Past the budget, the merge goes on only to learn how much is needed.
        if is_kept && needed <= room {
            merged.push(term, sum);
        }
        for &(table, _) in sources.iter().filter(|_| wants_places && needed <= room) {
            let (full, open) = &mut fates[table];
            open.push(fate);
            if open.len() == 4 * CHUNK {
                full.push(shelf.put(std::mem::take(open))?);
            }
        }
        (place, done) = (place + 1, done + sources.len());
        if place % (1 << 16) == 0 {
            run.advance_by_count("merging", done, Some(total));
        }
        check_size(merged.len())
    })?;
    run.require_room(tables.len() * CURSOR_BYTES + needed, "the vocabulary", remedy)?;

    let mut all = Vec::new();
    for (table, (full, open)) in tables.iter().zip(fates).filter(|_| wants_places) {
        let mut fates = Vec::with_capacity(table.places.len());
        for chunk in full {
            fates.extend(shelf.take(chunk)?);
        }
        fates.extend(open);
        let mut places = shelf.copy(&table.places)?;
        places.iter_mut().for_each(|place| *place = fates[*place as usize]);
        all.push(shelf.put(places)?);
        run.check()?;
    }
    Ok((merged, all))
}
