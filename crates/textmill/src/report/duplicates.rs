//! Documents that add nothing: empty ones, and those whose tokens repeat an earlier one's.

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::leaders::Leaders;
use super::sample::strings_of;
use super::{EXAMPLES, shortened};
use crate::Batch;

/// A document's number, from 0, and how it starts.
#[derive(Serialize)]
struct Opening {
    document: u64,
    text: String,
}

fn opening(batch: &Batch, at: usize) -> String {
    let strings = strings_of(batch, at).take(128).map(|string| shortened(string.trim_start()));
    shortened(&Vec::from_iter(strings).join(" "))
}

/// The documents without a token.
#[derive(Default, Serialize)]
pub(super) struct Empties {
    documents: u64,
    /// Those of them that hold only white space.
    blank: u64,
    /// The first of the others.
    examples: Vec<Opening>,
}

impl Empties {
    pub fn add(&mut self, batch: &Batch, at: usize) {
        self.documents += 1;
        if strings_of(batch, at).all(|string| string.trim_start().is_empty()) {
            self.blank += 1;
        } else if self.examples.len() < EXAMPLES {
            let document = batch.first_document + at as u64;
            self.examples.push(Opening { document, text: opening(batch, at) });
        }
    }
}

#[derive(Serialize)]
pub(super) struct Duplicates {
    /// The first of its kind is not counted.
    documents: u64,
    /// The documents that are repeated most.
    examples: Vec<Repeated>,
}

#[derive(Serialize)]
struct Repeated {
    first: u64,
    count: u32,
    /// That of one of the copies.
    text: String,
}

#[derive(Default)]
pub(super) struct DuplicateFinder {
    /// From a hash of the tokens to the first document. In halves, it needs no padding.
    firsts: HashMap<[u32; 2], u32>,
    /// How often each first document has occurred, if more than once.
    counts: HashMap<u32, u32>,
    leaders: Leaders<String, EXAMPLES>,
    documents: u64,
}

impl DuplicateFinder {
    pub fn add(&mut self, row: &[u32], batch: &Batch, at: usize) {
        match self.firsts.entry(bytemuck::cast(xxh3_64(bytemuck::cast_slice(row)))) {
            Entry::Vacant(entry) => _ = entry.insert(batch.first_document as u32 + at as u32),
            Entry::Occupied(first) => {
                let count = self.counts.entry(*first.get()).or_insert(1);
                *count += 1;
                self.documents += 1;
                self.leaders.offer(u64::from(*first.get()), *count, || opening(batch, at));
            }
        }
    }

    /// While a table grows, it is there twice.
    pub fn bytes(&self) -> usize {
        24 * (self.firsts.capacity() + self.counts.capacity())
    }

    pub fn finish(self) -> Duplicates {
        let leaders = self.leaders.all.into_iter();
        let examples =
            leaders.map(|it| Repeated { first: it.key, count: it.count, text: it.detail });
        Duplicates { documents: self.documents, examples: examples.collect() }
    }
}
