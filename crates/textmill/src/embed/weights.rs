//! The two tables of rows, before and after training.

use textmill_kernels::{Line, random_access_table};

use super::partition::{part, row};
use super::{Job, Method};
use crate::buffers::UNKNOWN;
use crate::error::require;
use crate::{Result, Vectors};

/// The most values in one table: 16 GiB.
const MOST_VALUES: usize = 1 << 32;

/// The input and the output rows, part after part.
pub(super) struct Weights(pub [Vec<Line>; 2]);

impl Job<'_, '_> {
    /// The lines in a row.
    pub fn width(&self) -> usize {
        self.plan.size.div_ceil(16)
    }

    /// Where each word's row starts in a table.
    fn places(&self) -> impl Iterator<Item = usize> {
        let mut starts = vec![0];
        self.partition
            .words
            .iter()
            .for_each(|words| starts.push(starts[starts.len() - 1] + words.len()));
        self.partition
            .codes
            .iter()
            .map(move |&code| (starts[part(code)] + row(code) as usize) * self.width() * 16)
    }
}

impl Weights {
    /// `start` has vectors to start from, and each word's row in them or [`UNKNOWN`].
    pub fn new(job: &Job, method: Method, start: Option<(&Vectors, Vec<u32>)>) -> Result<Self> {
        let (words, size, is_glove) = (job.counts.len(), job.plan.size, method == Method::Glove);
        require!(
            words * job.width() * 16 <= MOST_VALUES,
            "{words} words of {size} values are past the limit of {MOST_VALUES}; raise \
             `min_count`, or lower `vector_size`"
        );
        let mut tables =
            [(); 2].map(|()| random_access_table(words * job.width(), Line::default()));
        // word2vec's outputs start at zero. GloVe's vector is the sum of both sides.
        let sides = if is_glove { 2 } else { 1 };
        for (side, table) in tables.iter_mut().enumerate().take(sides) {
            let (values, mut random) =
                (bytemuck::cast_slice_mut::<Line, f32>(table), job.random.branch(side));
            for (word, place) in job.places().enumerate() {
                let values = &mut values[place..place + size];
                values.fill_with(|| random.signed() / (sides * size) as f32);
                if let Some((initial, rows)) =
                    start.as_ref().filter(|(_, rows)| rows[word] != UNKNOWN)
                {
                    values
                        .iter_mut()
                        .zip(initial.row(rows[word]))
                        .for_each(|(it, from)| *it = from / sides as f32);
                }
            }
            job.run.check()?;
        }
        Ok(Self(tables))
    }

    /// The vectors in the order of the words.
    pub fn into_vectors(self, job: &Job, method: Method) -> Vec<f32> {
        let [inputs, outputs] =
            self.0.each_ref().map(|table| bytemuck::cast_slice::<Line, f32>(table));
        let (size, mut values) =
            (job.plan.size, Vec::with_capacity(job.counts.len() * job.plan.size));
        for place in job.places() {
            let (input, output) = (&inputs[place..place + size], &outputs[place..place + size]);
            match method {
                Method::Glove => values.extend(input.iter().zip(output).map(|(a, b)| a + b)),
                _ => values.extend_from_slice(input),
            }
        }
        values
    }
}

/// Negative sampling gives all vectors a common direction, which raises every cosine and says
/// nothing about any word.
pub(super) fn subtract_mean(values: &mut [f32], size: usize) {
    let (mut mean, rows) = (vec![0.0; size], (values.len() / size) as f64);
    for row in values.chunks(size) {
        mean.iter_mut().zip(row).for_each(|(mean, &value)| *mean += f64::from(value) / rows);
    }
    for row in values.chunks_mut(size) {
        row.iter_mut().zip(&mean).for_each(|(value, &mean)| *value -= mean as f32);
    }
}
