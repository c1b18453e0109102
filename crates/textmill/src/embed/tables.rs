//! The rows that are trained, and the order in which threads get them.

use std::sync::atomic::Ordering;
use std::sync::{Mutex, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use textmill_kernels::{Level, Line, RowState, dot, random_access_table};

use super::partition::{part, row};
use super::{Job, Method};
use crate::buffers::UNKNOWN;
use crate::error::require;
use crate::work::{Counter, Member};
use crate::{Error, Result, Vectors};

/// The most values in one table: 16 GiB.
const MOST_VALUES: usize = 1 << 32;

/// The input and the output rows, part after part.
pub(super) struct Weights([Vec<Line>; 2]);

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
            "{words} words of {size} values are past the limit of {MOST_VALUES}; raise `min_count`, or lower `vector_size`"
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

/// A value that threads take turns with. A panic ends training, so poisoning needs no handling.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Shared<T>(RwLock<T>);

impl<T> Shared<T> {
    pub fn read(&self) -> RwLockReadGuard<'_, T> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn write(&self) -> RwLockWriteGuard<'_, T> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T: Default> Shared<T> {
    pub fn several(count: usize) -> Vec<Self> {
        (0..count).map(|_| Self::default()).collect()
    }
}

/// One part of one table.
pub(super) struct Part<'a> {
    pub lines: &'a mut [Line],
    /// For GloVe.
    pub states: Vec<RowState>,
    /// On the output side, the sum of this epoch's losses and their number.
    pub loss: f64,
    pub examples: usize,
}

pub(super) struct Tables<'a> {
    pub inputs: Vec<Shared<Part<'a>>>,
    pub outputs: Vec<Shared<Part<'a>>>,
    /// How many blocks each input part and each output part has been through.
    turns: [Vec<Counter>; 2],
    /// How many blocks each input part has started.
    claims: Vec<Counter>,
    /// A row that is longer than this has blown up.
    longest_allowed: f32,
    losses: Mutex<Vec<f64>>,
}

impl<'a> Tables<'a> {
    pub fn new(weights: &'a mut Weights, job: &Job) -> Self {
        let longest_allowed = 100.0 + 10.0 * longest_row(&weights.0[0], job.width());
        let [inputs, outputs] = weights.0.each_mut().map(|table| {
            let mut rest = &mut table[..];
            let cut = |words: &Vec<u32>| {
                let lines =
                    rest.split_off_mut(..words.len() * job.width()).expect("each word has a row");
                Shared(RwLock::new(Part {
                    lines,
                    states: vec![RowState::default(); words.len()],
                    loss: 0.0,
                    examples: 0,
                }))
            };
            job.partition.words.iter().map(cut).collect()
        });
        let counters = || (0..job.partition.len()).map(|_| Counter::default()).collect();
        Self {
            inputs,
            outputs,
            turns: [counters(), counters()],
            claims: counters(),
            longest_allowed,
            losses: Mutex::default(),
        }
    }

    /// Trains every input part against every output part. `number` counts the sweeps so far.
    ///
    /// In step d, input part i meets output part i + d. A block waits only for its own two parts to
    /// finish the step before. Of the blocks that are ready, a member takes the latest of its own
    /// input parts, which leads one output part through all of them while it is in the cache.
    pub fn sweep(
        &self,
        member: &Member,
        number: usize,
        mut train: impl FnMut([usize; 2], &mut Part, &mut Part),
    ) -> Result<()> {
        let (parts, [input_turns, output_turns]) = (self.inputs.len(), &self.turns);
        let (end, load) =
            ((number + 1) * parts, |counter: &Counter| counter.0.load(Ordering::Acquire));
        let partner = |input: usize, turn: usize| (input + turn + number) % parts;
        let ready = |input: usize| {
            let turn = load(&input_turns[input]);
            let is_free = turn < end && load(&self.claims[input]) == turn;
            (is_free && load(&output_turns[partner(input, turn)]) == turn).then_some((turn, input))
        };
        member.spin(|| {
            while let Some((turn, input)) = member
                .own(parts)
                .rev()
                .filter_map(ready)
                .max_by_key(|it| it.0)
                .or_else(|| (0..parts).filter_map(ready).min())
            {
                if self.claims[input].0.fetch_max(turn + 1, Ordering::Relaxed) == turn {
                    let output = partner(input, turn);
                    train(
                        [input, output],
                        &mut self.inputs[input].write(),
                        &mut self.outputs[output].write(),
                    );
                    output_turns[output].0.store(turn + 1, Ordering::Release);
                    input_turns[input].0.store(turn + 1, Ordering::Release);
                    member.check()?;
                }
            }
            Ok(input_turns.iter().all(|turn| load(turn) >= end))
        })
    }

    /// Records the epoch's mean loss, and fails if training has diverged. `untrained` is the loss of
    /// vectors that know nothing; without it, that of the first epoch stands in.
    pub fn end_epoch(&self, job: &Job, untrained: Option<f64>) -> Result<()> {
        let (mut sum, mut examples) = (0.0, 0);
        for mut part in self.outputs.iter().map(Shared::write) {
            sum += std::mem::take(&mut part.loss);
            examples += std::mem::take(&mut part.examples);
        }
        let mut losses = self.losses.lock().unwrap_or_else(PoisonError::into_inner);
        // Subsampling may leave a tiny corpus no pair in some epoch.
        let loss = if examples > 0 {
            sum / examples as f64
        } else {
            losses.last().copied().or(untrained).unwrap_or(0.0)
        };
        losses.push(loss);
        job.run.report_loss(loss);

        let parts = self.inputs.iter().chain(&self.outputs);
        let is_bounded = parts
            .map(|part| longest_row(part.read().lines, job.width()))
            .all(|it| it <= self.longest_allowed);
        if is_bounded && loss <= 2.0 * untrained.unwrap_or(losses[0]) {
            return Ok(());
        }
        Err(Error::Invalid(format!(
            "training diverged in epoch {}: the loss or the vectors blew up; lower `learning_rate` from {} to {} or less",
            losses.len(),
            job.plan.rate,
            (job.plan.rate / 2.0).min(0.05),
        )))
    }

    pub fn into_losses(self) -> Vec<f64> {
        self.losses.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Infinite if a value is not a number.
fn longest_row(lines: &[Line], width: usize) -> f32 {
    let level = Level::current();
    let squares = bytemuck::cast_slice(lines).chunks(16 * width).map(|row| dot(level, row, row));
    squares
        .map(|square| if square.is_nan() { f32::INFINITY } else { square })
        .fold(0.0, f32::max)
        .sqrt()
}
