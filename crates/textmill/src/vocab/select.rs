//! Finishes a fit: prunes the counts and gives the ids.

use textmill_kernels::append;

use super::merge::Counts;
use super::{Fit, Order, Ties, Vocab};
use crate::buffers::UNKNOWN;
use crate::error::require;
use crate::{Error, Result, Run};

/// The vocabulary, and the id in it of each counted term, or [`UNKNOWN`].
pub(super) fn select(
    counted: Counts,
    fit: &Fit,
    specials: &[String],
    documents: u64,
    run: &Run,
) -> Result<(Vocab, Vec<u32>)> {
    let kept = choose(&counted, fit, specials, documents, run)?;
    let mut ids = vec![UNKNOWN; counted.terms.len()];
    for (id, &term) in (specials.len() as u32..).zip(&kept) {
        ids[term as usize] = id;
    }

    let Counts { terms, counts, document_counts, firsts } = counted;
    drop(firsts);
    if specials.is_empty() && kept.len() == terms.len() && kept.is_sorted() {
        return Ok((Vocab { tokens: terms, counts, document_counts, ..Vocab::default() }, ids));
    }
    let mut vocab = Vocab {
        tokens: specials.iter().collect(),
        counts: vec![0; specials.len()],
        document_counts: vec![0; specials.len()],
        special_ids: (0..specials.len() as u32).collect(),
        ..Vocab::default()
    };
    let gather = |kept: &[u32]| {
        let pick = |column: &[u64]| kept.iter().map(|&term| column[term as usize]).collect();
        Ok((terms.gather(kept), [pick(&counts), pick(&document_counts)]))
    };
    run.map("numbering", kept.chunks(1 << 14), gather, |(tokens, columns): (_, [Vec<u64>; 2])| {
        vocab.tokens.append(&tokens);
        append(&mut vocab.counts, &columns[0]);
        append(&mut vocab.document_counts, &columns[1]);
        Ok(())
    })?;
    Ok((vocab, ids))
}

/// The indices of the terms to keep, in id order.
fn choose(
    counted: &Counts,
    fit: &Fit,
    specials: &[String],
    documents: u64,
    run: &Run,
) -> Result<Vec<u32>> {
    let options = fit.options;
    let (fewest, most) = (options.min_df.of(documents), options.max_df.of(documents));
    require!(
        fewest <= most,
        "`min_df` asks for more documents ({fewest}) than `max_df` allows ({most})"
    );
    let passes = |&term: &u32| {
        counted.counts[term as usize] >= options.min_count
            && (fewest..=most).contains(&(counted.document_counts[term as usize] as f64))
            && !specials.iter().any(|special| *special == counted.terms[term as usize])
    };
    let mut kept: Vec<u32> = (0..counted.terms.len() as u32).filter(passes).collect();
    if kept.is_empty() {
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
