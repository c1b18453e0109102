//! The likeliest pieces of a word under a Unigram model.
//!
//! The `tokenizers` crate takes 2 µs for a new word, which no cache can hide. This adds the same
//! numbers in the same order, so that even ties agree, and leaves the crate every word that may
//! hold an unknown token.

use tokenizers::models::unigram::Unigram;

use super::Trie;
use crate::Result;

pub(super) struct Viterbi {
    trie: Trie,
    scores: Vec<f64>,
    unknown: Option<u32>,
}

/// The last piece of the best way to a place in the word.
#[derive(Clone, Copy)]
pub(super) struct Step {
    score: f64,
    id: u32,
    start: u32,
}

impl Viterbi {
    /// `None` for a model with pieces that the trie cannot hold.
    pub fn new(model: &Unigram) -> Result<Option<Self>> {
        let is_odd = |(piece, score): &(String, f64)| {
            piece.len() > Trie::LONGEST || score.abs() > f64::from(f32::MAX)
        };
        if model.vocab().iter().any(is_odd) {
            return Ok(None);
        }
        let pieces = model.vocab().iter().map(|(piece, _)| piece.as_str());
        Ok(Some(Self {
            trie: Trie::new(pieces.filter_map(|piece| Some((piece, model.token_to_id(piece)?))))?,
            scores: model.vocab().iter().map(|&(_, score)| score).collect(),
            unknown: model.unk_id(),
        }))
    }

    /// Appends the ids of `word` and returns true, unless a part of it may be unknown.
    pub fn encode(&self, word: &str, steps: &mut Vec<Step>, ids: &mut Vec<u32>) -> bool {
        steps.clear();
        steps.resize(word.len() + 1, Step { score: f64::NEG_INFINITY, id: 0, start: 0 });
        steps[0].score = 0.0;
        // A start's shortest piece comes first, and must be its character alone.
        let (mut spelled, mut has_gap) = (0, false);
        self.trie.find_all(word, |start, end, id| {
            if start >= spelled {
                let width = word.as_bytes()[start].leading_ones().max(1) as usize;
                has_gap |= start > spelled || end - start != width;
                spelled = end;
            }
            let score = self.scores[id as usize] + steps[start].score;
            if score > steps[end].score {
                steps[end] = Step { score, id, start: start as u32 };
            }
        });
        if has_gap || spelled < word.len() {
            return false;
        }
        let (first, mut end) = (ids.len(), word.len());
        while end > 0 {
            ids.push(steps[end].id);
            end = steps[end].start as usize;
        }
        ids[first..].reverse();
        let is_known = self.unknown.is_none_or(|unknown| !ids[first..].contains(&unknown));
        ids.truncate(if is_known { ids.len() } else { first });
        is_known
    }
}
