//! Finishes a fit: prunes the counts and gives the ids.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use textmill_kernels::append;

use super::{Counts, Fit, Order, TermCount, Ties, Vocab};
use crate::buffers::UNKNOWN;
use crate::error::require;
use crate::{Error, Result, Run};

/// Which terms may get an id.
pub(super) struct Sieve<'a> {
    fit: &'a Fit<'a>,
    specials: &'a [String],
    documents: RangeInclusive<f64>,
}

impl<'a> Sieve<'a> {
    pub fn new(fit: &'a Fit<'a>, specials: &'a [String], documents: u64) -> Result<Self> {
        let (fewest, most) = (fit.options.min_df.of(documents), fit.options.max_df.of(documents));
        require!(
            fewest <= most || fit.options.keep_counts,
            "`min_df` asks for more documents ({fewest}) than `max_df` allows ({most})"
        );
        Ok(Self { fit, specials, documents: fewest..=most })
    }

    pub fn limit(&self) -> Option<usize> {
        self.fit.options.max_features
    }

    #[inline]
    fn passes(&self, term: &str, TermCount { count, documents, .. }: TermCount) -> bool {
        count >= self.fit.options.min_count
            && self.documents.contains(&(documents as f64))
            && !self.specials.iter().any(|special| special == term)
    }

    /// For a term that passes, a number that is least for those that `max_features` keeps. `place`
    /// orders terms by their bytes.
    pub fn standing(&self, term: &str, sum: TermCount, place: u64) -> Option<u128> {
        let count = if self.fit.counts_once { sum.documents } else { sum.count };
        let tie = sum.first.filter(|_| self.fit.options.ties == Some(Ties::First)).unwrap_or(place);
        self.passes(term, sum).then_some(u128::from(!count) << 64 | u128::from(tie))
    }
}

/// The vocabulary, and the id in it of each counted term, or [`UNKNOWN`]. The terms of `earlier`
/// keep their ids, whatever their counts.
pub(super) fn select(
    counted: Cow<Counts>,
    sieve: &Sieve,
    earlier: Option<&Vocab>,
    run: &Run,
) -> Result<(Vocab, Vec<u32>)> {
    let (mut kept, specials) = (choose(&counted, sieve, run)?, sieve.specials);
    if let Some(earlier) = earlier {
        kept = after(earlier, &counted, kept, sieve)?;
    }
    let mut ids = vec![UNKNOWN; counted.terms.len()];
    for (id, &term) in (specials.len() as u32..).zip(&kept) {
        ids[term as usize] = id;
    }

    if specials.is_empty() && kept.len() == counted.len() && kept.is_sorted() {
        let Counts { terms, counts, document_counts, .. } = counted.into_owned();
        return Ok((Vocab { tokens: terms, counts, document_counts, ..Vocab::default() }, ids));
    }
    let Counts { terms, counts, document_counts, .. } = &*counted;
    let mut vocab = Vocab {
        tokens: specials.iter().collect(),
        counts: vec![0; specials.len()],
        document_counts: vec![0; specials.len()],
        special_ids: (0..specials.len() as u32).collect(),
        ..Vocab::default()
    };
    let gather = |kept: &[u32]| {
        let pick = |column: &[u64]| kept.iter().map(|&term| column[term as usize]).collect();
        Ok((terms.gather(kept), [pick(counts), pick(document_counts)]))
    };
    run.map("numbering", kept.chunks(1 << 14), gather, |(tokens, columns): (_, [Vec<u64>; 2])| {
        vocab.tokens.append(&tokens);
        append(&mut vocab.counts, &columns[0]);
        append(&mut vocab.document_counts, &columns[1]);
        Ok(())
    })?;
    Ok((vocab, ids))
}

/// The indices of the terms of `earlier` in its order, and then of as many of `chosen` as may be added.
fn after(earlier: &Vocab, counted: &Counts, chosen: Vec<u32>, sieve: &Sieve) -> Result<Vec<u32>> {
    let (specials, mut old) = (sieve.specials.len(), vec![UNKNOWN; earlier.len()]);
    for (index, term) in (0..).zip(counted.terms.iter()) {
        earlier.get(term).inspect(|&id| old[id as usize] = index);
    }
    let mut kept = old.split_off(specials.min(old.len()));
    require!(!kept.contains(&UNKNOWN), "this model's vocabulary holds terms that its counts lack");
    let mut new = chosen;
    new.retain(|&term| earlier.get(&counted.terms[term as usize]).is_none());
    let free = sieve.limit().map_or(usize::MAX, |limit| limit.saturating_sub(kept.len()));
    if free < new.len() {
        let standing = |&term: &u32| {
            sieve.standing(&counted.terms[term as usize], counted.get(term as usize), term.into())
        };
        let first_out = *Vec::from_iter(new.iter().map(standing)).select_nth_unstable(free).1;
        new.retain(|term| standing(term) < first_out);
    }
    kept.extend(new);
    Ok(kept)
}

/// The indices of the terms to keep, in id order.
fn choose(counted: &Counts, sieve: &Sieve, run: &Run) -> Result<Vec<u32>> {
    let (fit, options) = (sieve.fit, sieve.fit.options);
    let passing = (0..).zip(counted.iter()).filter(|(_, (term, count))| sieve.passes(term, *count));
    let mut kept: Vec<u32> = passing.map(|(index, _)| index).collect();
    // A model that keeps its counts may yet get terms from more documents.
    if kept.is_empty() && !options.keep_counts {
        return Err(Error::NoTerms(match options.min_count {
            ..=1 => "no term is left; lower `min_df`, or raise `max_df`".into(),
            least => {
                format!("no term is left of those that occur {least} times; lower `min_count`")
            }
        }));
    }

    let by_first = |kept: &mut Vec<u32>| sort_by(kept, |term| counted.firsts[term], run);
    let by_count = |kept: &mut Vec<u32>, counts: &[u64]| {
        if options.ties == Some(Ties::First) {
            by_first(kept)?;
        }
        sort_by(kept, |term| !counts[term], run)
    };
    if let Some(limit) = options.max_features.filter(|&limit| limit < kept.len()) {
        by_count(
            &mut kept,
            if fit.counts_once { &counted.document_counts } else { &counted.counts },
        )?;
        kept.truncate(limit);
        sort_by(&mut kept, |term| term as u64, run)?;
    }
    match options.order {
        Order::Count => by_count(&mut kept, &counted.counts)?,
        Order::First => by_first(&mut kept)?,
        Order::Bytes => {}
    }
    Ok(kept)
}

/// A stable radix sort, which can be cancelled and skips the digits in which no keys differ.
fn sort_by(terms: &mut Vec<u32>, key: impl Fn(usize) -> u64, run: &Run) -> Result<()> {
    const DIGITS: usize = 1 << 11;
    if terms.len() < 256 {
        terms.sort_by_key(|&term| key(term as usize));
        return Ok(());
    }
    let mut keys: Vec<u64> = terms.iter().map(|&term| key(term as usize)).collect();
    let mut differing = keys.iter().fold(0, |bits, key| bits | key ^ keys[0]);
    let (mut sorted_keys, mut sorted_terms) = (vec![0; keys.len()], vec![0; keys.len()]);
    while differing != 0 {
        let shift = differing.trailing_zeros();
        differing &= !((DIGITS as u64 - 1) << shift);
        let digit = |key: u64| (key >> shift) as usize % DIGITS;
        let (mut next, mut total) = ([0; DIGITS], 0);
        keys.iter().for_each(|&key| next[digit(key)] += 1);
        next.iter_mut().for_each(|place| total += std::mem::replace(place, total));
        for (keys, terms) in keys.chunks(1 << 18).zip(terms.chunks(1 << 18)) {
            run.check()?;
            for (&key, &term) in keys.iter().zip(terms) {
                let place = &mut next[digit(key)];
                (sorted_keys[*place], sorted_terms[*place]) = (key, term);
                *place += 1;
            }
        }
        std::mem::swap(&mut keys, &mut sorted_keys);
        std::mem::swap(terms, &mut sorted_terms);
    }
    Ok(())
}
