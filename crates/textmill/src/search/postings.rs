//! For each term, the documents that hold it and its weight in them.
//!
//! A query adds up the lists of its rarer terms. Common terms, which have most of the entries, are
//! also kept as plain columns, and rounded up to 8 bits. A scan adds those to the sums, and only the
//! few documents that could then be among the best are scored exactly. The answer is that of a full
//! scan.

use std::sync::OnceLock;

use textmill_kernels::{Level, Line, Steps, drain_above, prefetch};

use super::lists::Lists;
use super::{HitOptions, Hits};
use crate::Result;
use crate::files::container::{Container, Writer};
use crate::vectors::Best;

/// A term in one of this many documents gets a column.
const COMMON: usize = 12;

pub(super) struct Postings {
    pub lists: Lists,
    documents: usize,
    /// The common terms in order. A column is made when a query first needs it.
    columns: Vec<(u32, OnceLock<Column>)>,
}

/// A common term's weight in every document.
struct Column {
    weights: Vec<f32>,
    /// The weights rounded up to a number of steps of this size.
    steps: Vec<Steps>,
    step: f32,
}

/// A sum for each document. It is all zeros between queries.
#[derive(Default)]
pub(super) struct Sums(Vec<[Line; 4]>);

/// Terms, and what their weights are multiplied by.
type Query<'a> = (&'a [u32], &'a [f32]);

impl Postings {
    pub fn new(lists: Lists, documents: usize) -> Self {
        let common = (0..lists.len()).filter(|&term| lists.get(term).0.len() * COMMON > documents);
        let columns = common.map(|term| (term as u32, OnceLock::new())).collect();
        Self { lists, documents, columns }
    }

    /// The documents with the greatest dot products above 0, apart from `left_out`.
    pub fn search(
        &self,
        query: Query,
        left_out: Option<usize>,
        options: &HitOptions,
        sums: &mut Sums,
    ) -> Hits {
        let columns = self.add_rare(query, sums);
        let rounded =
            Vec::from_iter(columns.iter().map(|(it, factor)| (&it.steps[..], factor * it.step)));
        // An estimate is too high by at most `error`, and `slack` allows for the rounding of floats.
        let error: f32 = rounded.iter().map(|(_, step)| step).sum();
        let slack = 1.0 - (4 * columns.len() + 16) as f32 * f32::EPSILON;
        let least = options.min_score.unwrap_or(0.0).max(f32::MIN_POSITIVE);
        let floor = |estimates: &Best| (estimates.floor * slack - error).max(least * slack);

        let (mut estimates, mut candidates) =
            (Best::new(options.topn, least), Vec::with_capacity(128));
        drain_above(
            Level::current(),
            &mut sums.0,
            &rounded,
            floor(&estimates),
            |row, sum, estimate| {
                if Some(row) != left_out {
                    estimates.offer(row as u32, estimate);
                    candidates.push((row, sum, estimate));
                }
                floor(&estimates)
            },
        );
        candidates.retain(|&(_, _, estimate)| estimate >= floor(&estimates));
        for &(row, ..) in candidates.iter().take(32) {
            columns.iter().for_each(|(column, _)| prefetch(&column.weights, row));
        }
        let mut best = Best::new(options.topn, least);
        candidates
            .iter()
            .for_each(|&(row, sum, _)| best.offer(row as u32, exact(row, sum, &columns)));
        best.finish()
    }

    /// The dot product with every document.
    pub fn scores(&self, query: Query) -> Vec<f32> {
        let mut sums = Sums::default();
        let columns = self.add_rare(query, &mut sums);
        let sums = &bytemuck::cast_slice(&sums.0)[..self.documents];
        sums.iter().enumerate().map(|(row, &sum)| exact(row, sum, &columns)).collect()
    }

    /// Adds up the query's rarer terms, and returns the columns of the others with their factors.
    fn add_rare(&self, (terms, factors): Query, sums: &mut Sums) -> Vec<(&Column, f32)> {
        sums.0.resize(self.documents.div_ceil(64), Default::default());
        let (sums, mut columns) = (bytemuck::cast_slice_mut::<_, f32>(&mut sums.0), Vec::new());
        for &term in terms {
            let (rows, weights) = self.lists.get(term as usize);
            prefetch(rows, 0);
            prefetch(weights, 0);
        }
        for (&term, &factor) in terms.iter().zip(factors) {
            let (rows, weights) = self.lists.get(term as usize);
            if rows.len() * COMMON > self.documents {
                columns.push((self.column(term), factor));
            } else {
                rows.iter()
                    .zip(weights)
                    .for_each(|(&row, weight)| sums[row as usize] += factor * weight);
            }
        }
        columns
    }

    fn column(&self, term: u32) -> &Column {
        self.columns[self.columns.partition_point(|column| column.0 < term)].1.get_or_init(|| {
            let (rows, own) = self.lists.get(term as usize);
            let step = own.iter().copied().fold(0.0, f32::max) / 254.0;
            let mut weights = vec![0.0; self.documents];
            let mut steps = vec![Steps([0; 64]); self.documents.div_ceil(64)];
            let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut steps);
            textmill_kernels::will_write(&mut weights);
            for (&row, &weight) in rows.iter().zip(own) {
                (weights[row as usize], bytes[row as usize]) =
                    (weight, (weight / step + 1.0) as u8);
            }
            Column { weights, steps, step }
        })
    }

    /// The lengths of the lists are the vocabulary's document counts.
    pub fn store<'a>(&'a self, file: &mut Writer<'a>) {
        file.array("postings.rows", &self.lists.indices);
        file.array("postings.weights", &self.lists.weights);
    }

    pub fn restore(file: &Container, lengths: &[u64], documents: usize) -> Result<Self> {
        let (mut offsets, mut total) = (vec![0], 0usize);
        offsets.extend(lengths.iter().map(|&length| {
            total = total.saturating_add(length as usize);
            total
        }));
        let indices: Vec<u32> = file.array("postings.rows", Some(total))?;
        if indices.iter().copied().max().is_some_and(|last| last as usize >= documents) {
            return Err(file.damaged("it has rows outside its documents"));
        }
        let weights = file.array("postings.weights", Some(total))?;
        Ok(Self::new(Lists { offsets, indices, weights }, documents))
    }
}

/// A document's score, from the sum of its rarer terms.
fn exact(row: usize, sum: f32, columns: &[(&Column, f32)]) -> f32 {
    columns.iter().fold(sum, |sum, (column, factor)| sum + factor * column.weights[row])
}
