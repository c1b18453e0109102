//! Byte-pair merging: again and again, the commonest pair of neighbours becomes one symbol.
//!
//! Each pair has a list of its places in the distinct words, so a merge costs as much as it
//! changes, however long the words are. A pair's count can only fall once both its symbols exist,
//! so no count is kept up to date and no pair is ever looked up: the one that seems commonest is
//! counted again, and goes back into the queue if it has fallen.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use textmill_kernels::{prefetch, random_access_table, will_append};

use crate::error::require;
use crate::{Result, Run};

/// Stands between words, and for a character that has no number.
pub(super) const GAP: u32 = u32::MAX;
/// How many places ahead the cells are fetched.
const AHEAD: usize = 24;

/// A symbol is written in the first and the last of its cells, so both its neighbours are at hand.
#[derive(Clone, Copy)]
struct Cell {
    symbol: u32,
    /// How often the word occurs.
    weight: u32,
}

/// The distinct words end to end, with a cell for each letter and a gap around each word.
pub(super) struct Text(Vec<Cell>);

impl Text {
    const GAP: Cell = Cell { symbol: GAP, weight: 0 };

    pub fn with_capacity(cells: usize) -> Self {
        let mut cells = random_access_table(cells + 1, Self::GAP);
        cells.truncate(1);
        Self(cells)
    }

    pub fn push(&mut self, word: impl Iterator<Item = u32> + Clone, mut count: u64) -> Result<()> {
        while count > 0 {
            let weight = u32::try_from(count).unwrap_or(u32::MAX);
            self.0.extend(word.clone().map(|symbol| Cell { symbol, weight }));
            self.0.push(Self::GAP);
            count -= u64::from(weight);
        }
        require!(
            self.0.len() < GAP as usize,
            "the distinct words have over 4 billion letters; train on a sample of the text"
        );
        Ok(())
    }
}

/// When to stop, and what not to merge.
pub(super) struct Limits {
    pub merges: usize,
    pub min_count: u64,
    /// The most letters in a symbol.
    pub longest: u32,
}

/// Two symbols that become the next one, and how often they did.
pub(super) struct Merge {
    pub pair: [u32; 2],
    pub count: u64,
}

/// The greatest is the commonest, and of those the one with the lowest symbols.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    /// At least the true count.
    count: u64,
    pair: Reverse<[u32; 2]>,
    /// Where in the lists its places are. They are in order, and some may be out of date.
    start: usize,
    len: u32,
}

/// The pairs that one symbol forms with one neighbour, while they are sorted out.
#[derive(Clone, Copy, Default)]
struct Group {
    count: u64,
    len: u32,
    /// Where its next place goes in the lists, if it is a candidate.
    next: usize,
}

struct Merger<'a> {
    cells: Vec<Cell>,
    limits: &'a Limits,
    /// The letters in each symbol.
    lengths: Vec<u32>,
    lists: Vec<u32>,
    queue: BinaryHeap<Candidate>,
    groups: Vec<Group>,
    neighbours: Vec<u32>,
    /// Each neighbour of a symbol, and the place of the pair that they form.
    found: Vec<[u32; 2]>,
}

/// The merges of `text`, whose symbols are below `letters`. The first makes the symbol `letters`.
pub(super) fn learn(text: Text, letters: usize, limits: &Limits, run: &Run) -> Result<Vec<Merge>> {
    let mut merger = Merger {
        cells: text.0,
        limits,
        lengths: vec![1; letters],
        lists: Vec::new(),
        queue: BinaryHeap::new(),
        groups: vec![Group::default(); letters],
        neighbours: Vec::new(),
        found: Vec::new(),
    };
    let mut places = vec![Vec::new(); letters];
    for (place, pair) in (0..).zip(merger.cells.windows(2)) {
        if pair[0].symbol != GAP && pair[1].symbol != GAP {
            places[pair[0].symbol as usize].push(place);
        }
    }
    for (letter, places) in (0..).zip(places) {
        merger.add_pairs::<false>(letter, &places);
        run.check()?;
    }

    let (mut merges, mut places) = (Vec::new(), Vec::new());
    while merges.len() < limits.merges
        && let Some(best) = merger.commonest()
    {
        if best.len > 1000 || merges.len() % 256 == 0 {
            run.advance_by_count("merging pairs", merges.len(), Some(limits.merges));
            run.check()?;
        }
        let symbol = merger.merge(&best, &mut places);
        merger.add_pairs::<false>(symbol, &places);
        merger.add_pairs::<true>(symbol, &places);
        merges.push(Merge { pair: best.pair.0, count: best.count });
    }
    Ok(merges)
}

impl Merger<'_> {
    fn commonest(&mut self) -> Option<Candidate> {
        loop {
            let mut best = self.queue.pop()?;
            self.recount(&mut best);
            if best.count < self.limits.min_count {
                continue;
            }
            if self.queue.peek().is_none_or(|next| *next < best) {
                return Some(best);
            }
            self.queue.push(best);
        }
    }

    /// Drops the places where the pair no longer stands, and counts the rest.
    fn recount(&mut self, candidate: &mut Candidate) {
        let (cells, [left, right]) = (&self.cells[..], candidate.pair.0);
        let step = self.lengths[left as usize] as usize;
        let places = &mut self.lists[candidate.start..][..candidate.len as usize];
        places.iter().take(AHEAD).for_each(|&place| prefetch(cells, place as usize));
        let (mut kept, mut count) = (0, 0);
        for at in 0..places.len() {
            places.get(at + AHEAD).inspect(|&&later| prefetch(cells, later as usize));
            let place = places[at];
            let (first, second) = (cells[place as usize], cells[place as usize + step]);
            let stands = (first.symbol == left) & (second.symbol == right);
            places[kept] = place;
            kept += usize::from(stands);
            count += u64::from(stands) * u64::from(first.weight);
        }
        (candidate.len, candidate.count) = (kept as u32, count);
    }

    /// Makes a symbol of a pair that was just counted, and lists its `places`.
    fn merge(&mut self, candidate: &Candidate, places: &mut Vec<u32>) -> u32 {
        let [left, right] = candidate.pair.0.map(|symbol| self.lengths[symbol as usize] as usize);
        let symbol = self.lengths.len() as u32;
        self.lengths.push((left + right) as u32);
        self.groups.push(Group::default());
        places.clear();
        let mut end = 0;
        for &place in &self.lists[candidate.start..][..candidate.len as usize] {
            // In `aaa`, the first two merge.
            if place as usize >= end {
                end = place as usize + left + right;
                for cell in [place as usize, end - right, end - 1] {
                    self.cells[cell].symbol = symbol;
                }
                places.push(place);
            }
        }
        symbol
    }

    /// Queues the pairs that `symbol`, at these `places`, forms with its neighbours on one side.
    fn add_pairs<const IS_LEFT: bool>(&mut self, symbol: u32, places: &[u32]) {
        let (cells, length) = (&self.cells[..], self.lengths[symbol as usize]);
        self.found.clear();
        for (at, &place) in places.iter().enumerate() {
            places.get(at + AHEAD).inspect(|&&later| prefetch(cells, later as usize));
            let Cell { symbol: other, weight } =
                cells[if IS_LEFT { place - 1 } else { place + length } as usize];
            // The symbol's pair with itself is found from its first half.
            if other == GAP || IS_LEFT && other == symbol {
                continue;
            }
            let group = &mut self.groups[other as usize];
            if group.len == 0 {
                self.neighbours.push(other);
            }
            (group.count, group.len) = (group.count + u64::from(weight), group.len + 1);
            let start = if IS_LEFT { place - self.lengths[other as usize] } else { place };
            self.found.push([other, start]);
        }

        let mut end = self.lists.len();
        for &other in &self.neighbours {
            let Group { count, len, .. } = self.groups[other as usize];
            if length + self.lengths[other as usize] <= self.limits.longest {
                let pair = Reverse(if IS_LEFT { [other, symbol] } else { [symbol, other] });
                self.queue.push(Candidate { count, pair, start: end, len });
            }
            self.groups[other as usize] = Group { next: end, ..Group::default() };
            end += len as usize;
        }
        self.neighbours.clear();
        will_append(&mut self.lists, self.found.len());
        self.lists.resize(end, 0);
        for &[other, place] in &self.found {
            let next = &mut self.groups[other as usize].next;
            self.lists[*next] = place;
            *next += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// The textbook algorithm, which counts every pair for each merge.
    fn plainly(mut words: Vec<(Vec<u32>, u64)>, letters: u32) -> Vec<([u32; 2], u64)> {
        let mut merges = Vec::new();
        for symbol in letters.. {
            let mut counts = BTreeMap::new();
            for (word, count) in &words {
                for pair in word.windows(2).filter(|pair| !pair.contains(&GAP)) {
                    *counts.entry([pair[0], pair[1]]).or_insert(0) += count;
                }
            }
            let best = counts.into_iter().min_by_key(|&(_, count)| Reverse(count));
            let Some((pair, count)) = best else { break };
            for (word, _) in &mut words {
                while let Some(at) = word.windows(2).position(|found| found == pair) {
                    word.splice(at..at + 2, [symbol]);
                }
            }
            merges.push((pair, count));
        }
        merges
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn equals_the_textbook_algorithm(
            words in vec(
                (
                    vec(prop::sample::select(vec![0, 0, 0, 0, 0, 1, 1, 1, 2, GAP]), 0..30),
                    prop_oneof![9 => 1..4u64, 1 => Just(5_000_000_000)],
                ),
                0..20,
            ),
        ) {
            let mut text = Text::with_capacity(0);
            words.iter().try_for_each(|(word, count)| text.push(word.iter().copied(), *count))?;
            let limits = Limits { merges: usize::MAX, min_count: 1, longest: 30 };
            let merges = learn(text, 3, &limits, &Run::new())?;
            let merges: Vec<_> = merges.iter().map(|merge| (merge.pair, merge.count)).collect();
            prop_assert_eq!(merges, plainly(words, 3));
        }
    }
}
