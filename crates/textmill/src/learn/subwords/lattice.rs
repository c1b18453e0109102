//! Every way to spell some words with the pieces that are left.

use std::ops::Range;

use crate::Strings;
use crate::tokenize::Trie;

/// The most characters in a word. Its bytes can then be counted in a `u8`, and its probability is
/// above zero in an `f64`.
pub(super) const LONGEST_WORD: usize = 32;
/// The least probability of a piece.
pub(super) const FLOOR: f64 = 1e-9;
/// Expected counts are whole numbers of this fraction, so that they add up alike in any order.
const UNIT: f64 = (1 << 20) as f64;

/// A piece at a place in a word.
#[derive(Clone, Copy)]
struct Edge {
    piece: u32,
    start: u8,
    end: u8,
}

pub(super) struct Lattice {
    /// The words that this lattice is for.
    pub words: Range<usize>,
    /// By word, and in each by start.
    edges: Vec<Edge>,
    /// The number of edges of each word.
    sizes: Vec<u16>,
}

impl Lattice {
    pub fn new(all: &Strings, words: Range<usize>, trie: &Trie) -> Self {
        let mut edges = Vec::new();
        let add_word = |word: usize| {
            let before = edges.len();
            trie.find_all(&all[word], |start, end, piece| {
                edges.push(Edge { piece, start: start as u8, end: end as u8 });
            });
            (edges.len() - before) as u16
        };
        let sizes = words.clone().map(add_word).collect();
        Self { words, edges, sizes }
    }

    pub fn retain(&mut self, is_alive: &[bool]) {
        let (mut read, mut kept) = (0, 0);
        for size in &mut self.sizes {
            let before = kept;
            for at in read..read + usize::from(*size) {
                let edge = self.edges[at];
                self.edges[kept] = edge;
                kept += usize::from(is_alive[edge.piece as usize]);
            }
            read += usize::from(std::mem::replace(size, (kept - before) as u16));
        }
        self.edges.truncate(kept);
    }

    /// Adds how often each piece is expected in the words, by the forward-backward algorithm.
    /// `counts` is for all words, not only for these.
    pub fn expect(&self, counts: &[u64], chances: &[f64], expected: &mut [u64]) {
        let (mut before, mut after) = ([0.0; 256], [0.0; 256]);
        for (edges, &count) in self.by_word().zip(&counts[self.words.clone()]) {
            let Some(last) = edges.last().map(|edge| usize::from(edge.end)) else { continue };
            before[..=last].fill(0.0);
            after[..=last].fill(0.0);
            before[0] = 1.0;
            for &Edge { piece, start, end } in edges {
                before[usize::from(end)] += before[usize::from(start)] * chances[piece as usize];
            }
            // Each spelling's share of the word's probability, times the word's count.
            let scale = count as f64 * UNIT;
            after[last] = 1.0 / before[last];
            for &Edge { piece, start, end } in edges.iter().rev() {
                let onward = chances[piece as usize] * after[usize::from(end)];
                after[usize::from(start)] += onward;
                expected[piece as usize] += (before[usize::from(start)] * onward * scale) as u64;
            }
        }
    }

    /// For each word, the length of its likeliest spelling in more than one piece.
    pub fn split_lengths(&self, chances: &[f64]) -> Vec<u8> {
        let mut best = [(0.0, 0); 256];
        let split = |edges: &[Edge]| {
            let last = edges.last().map_or(0, |edge| edge.end);
            best[..=usize::from(last)].fill((0.0, 0));
            best[0] = (1.0, 0);
            for edge in edges.iter().filter(|edge| edge.end - edge.start < last) {
                let (chance, pieces) = best[usize::from(edge.start)];
                let chance = chance * chances[edge.piece as usize];
                if chance > best[usize::from(edge.end)].0 {
                    best[usize::from(edge.end)] = (chance, pieces + 1);
                }
            }
            best[usize::from(last)].1
        };
        self.by_word().map(split).collect()
    }

    fn by_word(&self) -> impl Iterator<Item = &[Edge]> {
        let mut rest = &self.edges[..];
        self.sizes.iter().map_while(move |&size| rest.split_off(..usize::from(size)))
    }
}
