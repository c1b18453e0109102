//! Finishes a fit: prunes the counts and gives the ids.

use std::cmp::Reverse;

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
        return Err(Error::NoTerms(
            "no term is left; lower `min_count` or `min_df`, or raise `max_df`".into(),
        ));
    }

    let by_first = |kept: &mut Vec<u32>| sort_by(kept, |term| counted.firsts[term], run);
    let by_count = |kept: &mut Vec<u32>, counts: &[u64]| {
        if options.ties == Some(Ties::First) {
            by_first(kept)?;
        }
        sort_by(kept, |term| Reverse(counts[term]), run)
    };
    if let Some(limit) = options.max_features.filter(|&limit| limit < kept.len()) {
        by_count(
            &mut kept,
            if fit.counts_once { &counted.document_counts } else { &counted.counts },
        )?;
        kept.truncate(limit);
        kept.sort_unstable();
    }
    match options.order {
        Order::Count => by_count(&mut kept, &counted.counts)?,
        Order::First => by_first(&mut kept)?,
        Order::Bytes => {}
    }
    Ok(kept)
}

/// A stable sort, which is nearly linear for the few distinct counts that most terms have.
fn sort_by<K: Ord + Copy>(terms: &mut [u32], key: impl Fn(usize) -> K, run: &Run) -> Result<()> {
    let mut keyed = Vec::with_capacity(terms.len());
    keyed.extend(terms.iter().map(|&term| (key(term as usize), term)));
    keyed.sort_by_key(|&(key, _)| key);
    terms.iter_mut().zip(keyed).for_each(|(term, (_, sorted))| *term = sorted);
    run.check()
}
