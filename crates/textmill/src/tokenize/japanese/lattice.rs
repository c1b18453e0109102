//! The cheapest path through all readings of a line. Ties fall as in MeCab.

use super::dictionary::Dictionary;
use super::lexicon::Entry;
use super::matches::{Match, Matches};
use crate::Result;
use crate::tokenize::segmenter::{Emit, Word};

/// With this many nodes, the path is settled at the next place that all paths pass through.
const NODES: usize = 1 << 10;
/// A path is settled by force after this many places, which keeps its cost within 32 bits. Real
/// text has a place that all paths pass through every few words.
const PATIENCE: usize = 30_000;
const NONE: u32 = u32::MAX;

/// A word, and the cheapest path that ends with it.
#[derive(Clone, Copy)]
struct Node {
    cost: i32,
    right: u16,
    previous: u32,
    /// The next node that ends at the same place.
    sibling: u32,
    word: Word,
}

/// One thread's scratch space.
#[derive(Default)]
pub(in crate::tokenize) struct Lattice {
    nodes: Vec<Node>,
    /// For each byte from `base` on, the last node that ends there.
    heads: Vec<u32>,
    base: usize,
    matches: Matches,
    /// The nodes that end here: their right ids, and keys that order them by cost and then by age.
    arrivals: Vec<(usize, i64)>,
}

impl Lattice {
    /// Emits the words of the line `text[start..]`.
    pub(super) fn segment(
        &mut self,
        dictionary: &Dictionary,
        text: &str,
        start: usize,
        words: &mut Vec<Word>,
        emit: Emit,
    ) -> Result<()> {
        self.restart(start, 0);
        self.matches.forget();
        let (mut at, mut furthest, mut places) = (start, start, 0);
        loop {
            let head = self.heads[at - self.base];
            self.gather(head);
            if self.nodes.len() >= NODES && self.arrivals.len() == 1 && furthest == at
                || places > PATIENCE
            {
                let best = self.arrivals.iter().map(|&(_, key)| key).min().map_or(0, node_of);
                emit(self.path(best, words))?;
                self.restart(at, self.nodes[best as usize].right);
                self.gather(0);
                (furthest, places) = (at, 0);
            }
            if let Some(from) = skip_spaces(dictionary, text, at) {
                furthest = furthest.max(self.connect(dictionary, text, from)?);
            } else if at == furthest {
                let (connections, rights) = dictionary.connections();
                let best = cheapest(&self.arrivals, &connections[..rights]);
                return emit(self.path(node_of(best), words));
            }
            let ahead = &self.heads[at + 1 - self.base..];
            at += 1 + ahead.iter().position(|&head| head != NONE).expect("a node ends further on");
            places += 1;
        }
    }

    fn restart(&mut self, at: usize, right: u16) {
        let word = Word { start: 0, end: 0, entry: 0 };
        self.nodes.clear();
        self.nodes.push(Node { cost: 0, right, previous: NONE, sibling: NONE, word });
        self.heads.clear();
        self.heads.push(0);
        self.base = at;
    }

    #[inline]
    fn gather(&mut self, mut next: u32) {
        self.arrivals.clear();
        while let Some(node) = self.nodes.get(next as usize) {
            self.arrivals.push((node.right.into(), i64::from(node.cost) << 32 | i64::from(!next)));
            next = node.sibling;
        }
    }

    /// Makes a node of each match, and returns the furthest end.
    #[inline]
    fn connect(&mut self, dictionary: &Dictionary, text: &str, start: usize) -> Result<usize> {
        let (connections, rights) = dictionary.connections();
        let (mut furthest, mut known) = (start, (usize::MAX, 0));
        for Match { end, lexicon, first, count, .. } in self.matches.at(dictionary, text, start) {
            let (base, lexicon) = &dictionary.lexicons[lexicon as usize];
            let entries = first as usize..(first + count) as usize;
            let packed = lexicon.entries().get(entries.clone()).filter(|it| !it.is_empty());
            let place = end as usize - self.base;
            furthest = furthest.max(end as usize);
            if self.heads.len() <= place {
                self.heads.resize(place + 128, NONE);
            }
            let head = &mut self.heads[place];
            for (number, entry) in entries.zip(packed.ok_or_else(|| lexicon.damaged())?).rev() {
                let Entry { left, right, cost, .. } = Entry::unpack(entry);
                let left = usize::from(left);
                let row = connections.get(left * rights..(left + 1) * rights);
                let row =
                    row.filter(|_| usize::from(right) < rights).ok_or_else(|| lexicon.damaged())?;
                if known.0 != left {
                    known = (left, cheapest(&self.arrivals, row));
                }
                self.nodes.push(Node {
                    cost: (known.1 >> 32) as i32 + i32::from(cost),
                    right,
                    previous: node_of(known.1),
                    sibling: std::mem::replace(head, self.nodes.len() as u32),
                    word: Word { start: start as u32, end, entry: base + number as u32 },
                });
            }
        }
        Ok(furthest)
    }

    fn path<'a>(&self, mut last: u32, words: &'a mut Vec<Word>) -> &'a [Word] {
        words.clear();
        while last != 0 {
            words.push(self.nodes[last as usize].word);
            last = self.nodes[last as usize].previous;
        }
        words.reverse();
        words
    }
}

/// The least key of the arrivals, after each has paid for its connection.
#[inline]
fn cheapest(arrivals: &[(usize, i64)], row: &[[u8; 2]]) -> i64 {
    let joined =
        |&(right, key): &(usize, i64)| key + (i64::from(i16::from_le_bytes(row[right])) << 32);
    arrivals.iter().map(joined).fold(i64::MAX, i64::min)
}

fn node_of(key: i64) -> u32 {
    !(key as u32)
}

/// Where the next word starts, unless the line ends first.
#[inline]
fn skip_spaces(dictionary: &Dictionary, text: &str, at: usize) -> Option<usize> {
    let mut before = dictionary.class(' ');
    let is_word = |c| {
        let class = dictionary.class(c);
        !std::mem::replace(&mut before, class).shares_kind(class)
    };
    text[at..].find(is_word).map(|len| at + len)
}
