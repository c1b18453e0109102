//! A random sample of a stream of documents, of bounded size.

use std::collections::BTreeMap;

use crate::random::Random;
use crate::{Batch, Documents};

/// A corpus of up to this size is kept whole.
const BYTES: usize = 2 << 20;
/// What each string counts besides its text, so that short ones are bounded too.
const OVERHEAD: usize = 16;

/// Each document draws a lot, and those with the lowest are kept.
#[derive(Default)]
pub(super) struct Sample {
    by_lot: BTreeMap<u64, Kept>,
    bytes: usize,
    offered: usize,
    /// The lowest lot that had to go.
    limit: Option<u64>,
    is_cut: bool,
}

struct Kept {
    number: usize,
    holds_tokens: bool,
    strings: Vec<String>,
    bytes: usize,
}

impl Sample {
    pub fn offer(&mut self, batch: &Batch) {
        for (at, number) in (self.offered..self.offered + batch.len()).enumerate() {
            let lot = Random::new(0).at(number);
            if self.limit.is_none_or(|limit| lot < limit) {
                self.keep(lot, number, batch, at);
            }
        }
        self.offered += batch.len();
    }

    fn keep(&mut self, lot: u64, number: usize, batch: &Batch, at: usize) {
        let (mut strings, mut bytes) = (Vec::new(), 0);
        for string in batch.parts(at) {
            let end = string.floor_char_boundary(BYTES.saturating_sub(bytes));
            strings.push(string[..end].into());
            bytes += end + OVERHEAD;
            if end < string.len() {
                self.is_cut = true;
                break;
            }
        }
        let bytes = bytes.max(OVERHEAD);
        self.by_lot
            .insert(lot, Kept { number, holds_tokens: batch.holds_tokens(), strings, bytes });
        self.bytes += bytes;
        while self.bytes > BYTES && self.by_lot.len() > 1 {
            let (lot, dropped) = self.by_lot.pop_last().expect("there are documents");
            (self.limit, self.bytes) = (Some(lot), self.bytes - dropped.bytes);
        }
    }

    pub fn len(&self) -> usize {
        self.by_lot.len()
    }

    /// Whether this is all of every document.
    pub fn is_whole(&self) -> bool {
        self.limit.is_none() && !self.is_cut
    }

    /// In the order in which they came.
    pub fn documents(&self) -> Documents<'_> {
        let mut kept = Vec::from_iter(self.by_lot.values());
        kept.sort_unstable_by_key(|it| it.number);
        let mut kept = kept.into_iter().peekable();
        let batches = std::iter::from_fn(move || {
            let holds_tokens = kept.peek()?.holds_tokens;
            let mut batch = if holds_tokens { Batch::of_tokens() } else { Batch::of_texts() };
            while let Some(next) =
                kept.next_if(|it| it.holds_tokens == holds_tokens && !batch.is_full())
            {
                next.strings.iter().for_each(|string| batch.push(string));
                batch.end_tokens();
            }
            Some(Ok(batch))
        });
        Documents::from_batches(batches, None)
    }
}
