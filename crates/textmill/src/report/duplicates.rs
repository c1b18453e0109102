//! Documents that add nothing: empty ones, and those whose tokens repeat an earlier one's.

use std::cmp::Reverse;

use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::frequent::{Frequent, Leader};
use super::{EXAMPLES, shortened};
use crate::{Batch, Ragged};

/// A document's number, from 0, and how it starts.
#[derive(Serialize)]
struct Opening {
    document: u64,
    text: String,
}

fn opening(batch: &Batch, at: usize) -> String {
    let strings = batch.parts(at).take(128).map(|string| shortened(string.trim_start()));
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
        if batch.parts(at).all(|string| string.trim_start().is_empty()) {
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
    documents: usize,
    /// The documents that are repeated most.
    examples: Vec<Repeated>,
}

#[derive(Serialize)]
struct Repeated {
    first: usize,
    count: usize,
    /// That of one of the copies.
    text: String,
}

#[derive(Default)]
pub(super) struct DuplicateFinder {
    /// Of each document's tokens, or 0 if it has none.
    hashes: Vec<u64>,
    repeated: Frequent<String, EXAMPLES>,
}

impl DuplicateFinder {
    pub fn add(&mut self, rows: &Ragged, batch: &Batch) {
        let known = self.hashes.len();
        self.hashes.extend(rows.iter().map(|row| {
            let hash = if row.is_empty() { 0 } else { xxh3_64(bytemuck::cast_slice(row)) };
            self.repeated.prefetch(hash);
            hash
        }));
        for (at, &hash) in self.hashes[known..].iter().enumerate().filter(|(_, hash)| **hash != 0) {
            self.repeated.add(hash, || opening(batch, at));
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.hashes[..])
    }

    pub fn finish(self) -> Duplicates {
        let mut hashes = self.hashes;
        let exact = |leader: Leader<String>| {
            let first = hashes.iter().take_while(|&&hash| hash != leader.hash).count();
            let count = hashes[first..].iter().filter(|&&hash| hash == leader.hash).count();
            Repeated { first, count, text: leader.detail }
        };
        let mut examples = Vec::from_iter(self.repeated.leaders.into_iter().map(exact));
        examples.sort_by_key(|it| (Reverse(it.count), it.first));

        hashes.sort_unstable();
        let documents = hashes.array_windows().filter(|[a, b]| a == b && *a != 0).count();
        Duplicates { documents, examples }
    }
}
