//! GloVe: an epoch is one sweep over the blocks of co-occurrence counts. The learning rate
//! falls in a straight line to a tenth.

use textmill_kernels::{Glove, Level};

use super::tables::{Block, Tables};
use super::{Job, cooccurrence};
use crate::Result;
use crate::encode::IdStore;
use crate::files::spill::Shelf;

pub(super) fn train(job: &Job, ids: IdStore, tables: &Tables, is_fresh: bool) -> Result<()> {
    let (shelf, level, plan) = (Shelf::new(job.room / 4), Level::current(), &job.plan);
    let counted = cooccurrence::count(job, ids, &shelf)?;
    let sample = Vec::from_iter(counted.iter().flat_map(|part| &part.sample).copied());
    let untrained = is_fresh.then(|| untrained_loss(&sample, plan.x_max));
    job.run.team(job.partition.len(), |member| {
        let mut buffer = Vec::new();
        for epoch in 0..plan.epochs {
            let decay = 1.0 - 0.9 * epoch as f32 / plan.epochs as f32;
            let glove = Glove {
                width: job.width(),
                size: plan.size,
                x_max: plan.x_max,
                rate: plan.rate * decay,
            };
            tables.sweep(member, epoch, |Block { from, to, step }, inputs, outputs| {
                if from == 0 {
                    let epochs = epoch as f64 + step as f64 / counted.len() as f64;
                    job.run.advance("training", epochs / plan.epochs as f64);
                }
                // The mirror image of a block holds the other half of its counts.
                let halves = [
                    (&counted[from].with_commoner[to], false),
                    (&counted[to].with_commoner[from], true),
                ];
                let own = (from == to).then_some((&counted[from].with_themselves, false));
                for (records, is_mirrored) in halves.into_iter().chain(own) {
                    let records = shelf.get(records, &mut buffer)?;
                    let mut sides = [
                        (&mut *inputs.lines, &mut inputs.states[..]),
                        (&mut *outputs.lines, &mut outputs.states[..]),
                    ];
                    sides.rotate_left(usize::from(is_mirrored));
                    let [first, second] = sides;
                    outputs.loss += glove.train(level, records, first, second);
                    outputs.examples += records.len();
                }
                Ok(())
            })?;
            member.alone(|| tables.end_epoch(job, untrained))?;
        }
        Ok(())
    })
}

/// About the loss of vectors that are all zeros, with room for the noise that they start from.
fn untrained_loss(counts: &[f32], x_max: f32) -> f64 {
    let loss =
        |&count: &f32| f64::from(0.5 * (count / x_max).powf(0.75).min(1.0) * count.ln().powi(2));
    counts.iter().map(loss).sum::<f64>() / counts.len().max(1) as f64 + 0.05
}
