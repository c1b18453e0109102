//! The rows while they are trained, and the order in which threads get them.

use std::sync::atomic::Ordering;
use std::sync::{Mutex, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use textmill_kernels::{Level, Line, RowState, dot};

use super::{Job, Weights};
use crate::work::{Counter, Member};
use crate::{Error, Result};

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

/// An input part and an output part, and the step of a sweep in which they meet.
pub(super) struct Block {
    pub from: usize,
    pub to: usize,
    pub step: usize,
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
        mut train: impl FnMut(Block, &mut Part, &mut Part) -> Result<()>,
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
        let next = || {
            let own = member.own(parts).rev().filter_map(ready).max_by_key(|&(turn, _)| turn);
            own.or_else(|| (0..parts).filter_map(ready).min())
        };
        member.spin(|| {
            while let Some((turn, input)) = next() {
                if self.claims[input].0.fetch_max(turn + 1, Ordering::Relaxed) == turn {
                    let output = partner(input, turn);
                    train(
                        Block { from: input, to: output, step: turn % parts },
                        &mut self.inputs[input].write(),
                        &mut self.outputs[output].write(),
                    )?;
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
            "training diverged in epoch {}: the loss or the vectors blew up; lower \
             `learning_rate` from {} to {} or less",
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
