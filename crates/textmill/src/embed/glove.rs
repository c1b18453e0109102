//! GloVe: an epoch is one sweep over the blocks of co-occurrence counts. The learning rate
//! falls in a straight line to a tenth.

use textmill_kernels::{Glove, Level};

use super::tables::{Part, Tables};
use super::{Job, cooccurrence};
use crate::{Ragged, Result};

pub(super) fn train(job: &Job, rows: Ragged, tables: &Tables) -> Result<()> {
    let (counted, level, plan) = (cooccurrence::count(job, rows)?, Level::current(), &job.plan);
    job.run.team(job.partition.len(), |member| {
        for epoch in 0..plan.epochs {
            let decay = 1.0 - 0.9 * epoch as f32 / plan.epochs as f32;
            let glove = Glove {
                width: job.width(),
                size: plan.size,
                x_max: plan.x_max,
                rate: plan.rate * decay,
            };
            tables.sweep(member, epoch, |[from, to], inputs: &mut Part, outputs: &mut Part| {
                if from == to {
                    job.run.advance("training", epoch as f64 / plan.epochs as f64);
                }
                let own = if from == to { &counted[from].with_themselves[..] } else { &[] };
                // The mirror image of a block holds the other half of its counts.
                for (records, is_mirrored) in [
                    (&counted[from].with_commoner[to][..], false),
                    (&counted[to].with_commoner[from], true),
                    (own, false),
                ] {
                    let mut sides = [
                        (&mut *inputs.lines, &mut inputs.states[..]),
                        (&mut *outputs.lines, &mut outputs.states[..]),
                    ];
                    sides.rotate_left(usize::from(is_mirrored));
                    let [first, second] = sides;
                    outputs.loss += glove.train(level, records, first, second);
                    outputs.examples += records.len();
                }
            })?;
            member.alone(|| tables.end_epoch(job, None))?;
        }
        Ok(())
    })
}
