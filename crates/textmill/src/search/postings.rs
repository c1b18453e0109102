//! For each term, the documents that hold it and its weight in them.
//!
//! A query adds up the lists of its rarer terms, and then scans the sums. Common terms, which have
//! most of the entries and least of the weight, are also kept as plain columns. They are added only
//! for documents that they could lift among the best, so the answer is that of a full scan.

use std::sync::OnceLock;

use textmill_kernels::{Level, Line, add_columns, next_above, prefetch, will_write};

use super::HitOptions;
use crate::files::container::{Container, Writer};
use crate::vectors::Best;
use crate::{Result, Run};

/// A term in one of this many documents gets a column.
const COMMON: usize = 16;

/// A sparse matrix in compressed rows.
pub(super) struct Lists {
    pub offsets: Vec<usize>,
    pub indices: Vec<u32>,
    pub weights: Vec<f32>,
}

impl Lists {
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn get(&self, list: usize) -> (&[u32], &[f32]) {
        let place = self.offsets[list]..self.offsets[list + 1];
        (&self.indices[place.clone()], &self.weights[place])
    }

    /// The transpose, of `width` lists. Two threads each deal one of the arrays.
    pub fn transposed(&self, width: usize, run: &Run) -> Result<Self> {
        let mut offsets = vec![0; width + 1];
        self.indices.iter().for_each(|&index| offsets[index as usize + 1] += 1);
        (1..=width).for_each(|list| offsets[list] += offsets[list - 1]);
        let deal = |is_weights: bool| {
            let (mut next, mut dealt) = (offsets.clone(), vec![0; self.indices.len()]);
            will_write(&mut dealt);
            for list in 0..self.len() {
                run.check_now_and_then(list << 6, 1 << 6)?;
                for at in self.offsets[list]..self.offsets[list + 1] {
                    self.indices.get(at + 24).inspect(|&&it| prefetch(&dealt, next[it as usize]));
                    let place = &mut next[self.indices[at] as usize];
                    dealt[*place] =
                        if is_weights { self.weights[at].to_bits() } else { list as u32 };
                    *place += 1;
                }
            }
            Ok(dealt)
        };
        let dealt = run.collect("indexing", [false, true], deal)?;
        let [indices, weights] = dealt.try_into().expect("there were two tasks");
        Ok(Self { offsets, indices, weights: bytemuck::cast_vec(weights) })
    }

    /// Scales each list to length 1.
    pub fn normalise(&mut self) {
        for ends in self.offsets.windows(2) {
            let weights = &mut self.weights[ends[0]..ends[1]];
            let length = weights.iter().map(|&it| f64::from(it).powi(2)).sum::<f64>().sqrt();
            weights.iter_mut().for_each(|weight| *weight = (f64::from(*weight) / length) as f32);
        }
    }
}

/// A common term's weight in every document, and the greatest of them.
type Column = (Vec<Line>, f32);

pub(super) struct Postings {
    pub lists: Lists,
    documents: usize,
    /// The common terms in order. A column is made when a query first needs it.
    columns: Vec<(u32, OnceLock<Column>)>,
}

/// A sum for each document. It is all zeros between queries.
#[derive(Default)]
pub(super) struct Sums(Vec<Line>);

impl Postings {
    pub fn new(lists: Lists, documents: usize) -> Self {
        let common = (0..lists.len()).filter(|&term| lists.get(term).0.len() * COMMON > documents);
        let columns = common.map(|term| (term as u32, OnceLock::new())).collect();
        Self { lists, documents, columns }
    }

    /// The documents with the greatest dot products above 0, apart from `left_out`.
    pub fn search(
        &self,
        query: (&[u32], &[f32]),
        left_out: Option<u32>,
        options: &HitOptions,
        sums: &mut Sums,
    ) -> Vec<(u32, f32)> {
        let (columns, ceiling) = self.add_rare(query, sums);
        // Rounding must never hide a document.
        let slack = 1.0 - (2 * columns.len() + 4) as f32 * f32::EPSILON;
        let least = options.min_score.unwrap_or(0.0).max(f32::MIN_POSITIVE);
        let (level, mut best, mut from) = (Level::current(), Best::new(options.topn, least), 0);
        while let Some((at, line)) =
            next_above(level, &mut sums.0, from, best.floor * slack - ceiling)
        {
            let scores = add_columns(level, line, &columns, at);
            if scores.0.iter().fold(false, |any, &score| any | (score >= best.floor)) {
                let rows =
                    (16 * at as u32..).zip(scores.0).filter(|&(row, _)| Some(row) != left_out);
                rows.for_each(|(row, score)| best.offer(row, score));
            }
            from = at + 1;
        }
        best.finish()
    }

    /// The dot product with every document.
    pub fn scores(&self, query: (&[u32], &[f32])) -> Vec<f32> {
        let mut sums = Sums::default();
        let (columns, _) = self.add_rare(query, &mut sums);
        let complete = |(at, &line)| add_columns(Level::current(), line, &columns, at).0;
        sums.0.iter().enumerate().flat_map(complete).take(self.documents).collect()
    }

    /// Adds up the query's rarer terms. Returns the columns of the others with their factors, and
    /// the most that they can add.
    fn add_rare(
        &self,
        (terms, factors): (&[u32], &[f32]),
        sums: &mut Sums,
    ) -> (Vec<(&[Line], f32)>, f32) {
        sums.0.resize(self.documents.div_ceil(16), Line::default());
        let sums: &mut [f32] = bytemuck::cast_slice_mut(&mut sums.0);
        let (mut columns, mut ceiling) = (Vec::new(), 0.0);
        for (&term, &factor) in terms.iter().zip(factors) {
            if let Some((column, greatest)) = self.column(term) {
                columns.push((&column[..], factor));
                ceiling += factor * greatest;
                continue;
            }
            let (rows, weights) = self.lists.get(term as usize);
            rows.iter()
                .zip(weights)
                .for_each(|(&row, weight)| sums[row as usize] += factor * weight);
        }
        (columns, ceiling)
    }

    fn column(&self, term: u32) -> Option<&Column> {
        let at = self.columns.binary_search_by_key(&term, |column| column.0).ok()?;
        Some(self.columns[at].1.get_or_init(|| {
            let mut lines = vec![Line::default(); self.documents.div_ceil(16)];
            let column: &mut [f32] = bytemuck::cast_slice_mut(&mut lines);
            let (rows, weights) = self.lists.get(term as usize);
            rows.iter().zip(weights).for_each(|(&row, &weight)| column[row as usize] = weight);
            (lines, weights.iter().copied().fold(0.0, f32::max))
        }))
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
