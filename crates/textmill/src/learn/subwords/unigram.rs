//! Unigram training (Kudo 2018): fit the probabilities of many pieces by EM, drop those that are
//! missed the least, and repeat.
//!
//! The first pieces come from byte-pair merging, which needs no suffix array. Each word's lattice
//! is built once, and only loses edges.

use std::cmp::Reverse;
use std::iter::repeat_n;

use super::alphabet::{Letters, Words};
use super::lattice::{FLOOR, LONGEST_WORD, Lattice};
use super::merges::{self, Limits};
use crate::tokenize::Trie;
use crate::{Result, Run, Strings};

/// The most characters in a piece.
const LONGEST_PIECE: u32 = 16;
/// How many times more pieces there are at the start than at the end.
const SEEDS: usize = 6;
/// The share of the pieces that survives a round.
const SURVIVORS: f64 = 0.8;
/// The words in one lattice.
const SHARD: usize = 1 << 12;

/// The letters and up to `wanted` longer pieces, each with its log-probability, the likeliest first.
pub(super) fn learn(
    words: &Words,
    letters: &Letters,
    wanted: usize,
    min_count: u64,
    run: &Run,
) -> Result<Vec<(String, f64)>> {
    let words = shortened(words, letters, run)?;
    let limits = Limits { merges: SEEDS * wanted, min_count, longest: LONGEST_PIECE };
    let first = letters.pieces.len();
    let mut merges = merges::learn(letters.spell(&words, run)?, first, &limits, run)?;
    // What occurs once would only be learned by heart, and take counts from useful pieces.
    merges.truncate(wanted.max(merges.partition_point(|merge| merge.count > 1)));
    let pieces: Strings = super::spell_merges(letters, &merges, "").into_iter().collect();
    let trie = Trie::new(pieces.iter().zip(0..))?;
    let (mut of_words, mut of_pieces) =
        (lattices(&words.words, &trie, run)?, lattices(&pieces, &trie, run)?);

    // A letter starts out as common as the pairs that it is in.
    let mut counts = Vec::from_iter(repeat_n(1, first).chain(merges.iter().map(|it| it.count)));
    for merge in &merges {
        let letters = merge.pair.into_iter().filter(|&symbol| (symbol as usize) < first);
        letters.for_each(|letter| counts[letter as usize] += merge.count);
    }
    let (mut chances, mut alive) = (chances_of(&counts), Vec::from_iter(first..pieces.len()));
    let rounds = (merges.len() as f64 / wanted.max(1) as f64).ln() / -SURVIVORS.ln();
    for round in 0.. {
        run.advance("pruning pieces", (f64::from(round) / (rounds + 1.0)).min(1.0));
        for _ in 0..2 {
            counts = expected_counts(&of_words, &words.counts, &chances, run)?;
            chances = chances_of(&counts);
        }
        if alive.len() <= wanted {
            break;
        }
        let losses = losses(&of_pieces, &counts, &chances);
        alive.sort_unstable_by_key(|&piece| (Reverse(losses[piece]), piece));
        alive.truncate(wanted.max((alive.len() as f64 * SURVIVORS) as usize));
        let mut is_alive = vec![false; pieces.len()];
        (0..first).chain(alive.iter().copied()).for_each(|piece| is_alive[piece] = true);
        let lattices = of_words.iter_mut().chain(&mut of_pieces).map(Ok);
        let prune = |(): &mut (), lattice: &mut Lattice| {
            lattice.retain(&is_alive);
            Ok(())
        };
        run.map_with(lattices, |_| (), prune, Ok)?;
    }

    alive.extend(0..first);
    alive.sort_unstable_by_key(|&piece| (Reverse(counts[piece]), piece));
    // Few digits are read back alike by every JSON parser.
    let score = |piece: usize| (chances[piece].ln() * 1e6).round() / 1e6;
    Ok(alive.into_iter().map(|piece| (pieces[piece].into(), score(piece))).collect())
}

/// The words in parts that a lattice can hold: short, and of known characters other than NUL.
fn shortened(words: &Words, letters: &Letters, run: &Run) -> Result<Words> {
    let mut parts = Words { words: Strings::default(), counts: Vec::new() };
    for (number, (word, count)) in words.iter().enumerate() {
        run.check_now_and_then(number, 1)?;
        for mut rest in word.split(|c| c == '\0' || !letters.has(c)) {
            while !rest.is_empty() {
                let end = rest.char_indices().nth(LONGEST_WORD).map_or(rest.len(), |(at, _)| at);
                parts.words.push(&rest[..end]);
                parts.counts.push(count);
                rest = &rest[end..];
            }
        }
    }
    Ok(parts)
}

fn lattices(words: &Strings, trie: &Trie, run: &Run) -> Result<Vec<Lattice>> {
    let build = |first: usize| Ok(Lattice::new(words, first..words.len().min(first + SHARD), trie));
    run.collect("finding pieces", (0..words.len()).step_by(SHARD), build)
}

fn expected_counts(
    lattices: &[Lattice],
    counts: &[u64],
    chances: &[f64],
    run: &Run,
) -> Result<Vec<u64>> {
    let expect = |expected: &mut Vec<u64>, lattice: &Lattice| {
        lattice.expect(counts, chances, expected);
        Ok(())
    };
    let parts = run.map_with(lattices.iter().map(Ok), |_| vec![0; chances.len()], expect, Ok)?;
    Ok((0..chances.len()).map(|piece| parts.iter().map(|part| part[piece]).sum()).collect())
}

fn chances_of(counts: &[u64]) -> Vec<f64> {
    let total = counts.iter().sum::<u64>().max(1) as f64;
    counts.iter().map(|&count| (count as f64 / total).max(FLOOR)).collect()
}

/// The tokens that the text would gain if a piece gave way to its likeliest split. Going by the
/// likelihood that it would lose, as SentencePiece does, costs 1 to 3% more tokens.
fn losses(of_pieces: &[Lattice], counts: &[u64], chances: &[f64]) -> Vec<u128> {
    let splits = of_pieces.iter().flat_map(|lattice| lattice.split_lengths(chances));
    let loss =
        |(length, &count): (u8, &u64)| u128::from(length.saturating_sub(1)) * u128::from(count);
    splits.zip(counts).map(loss).collect()
}
