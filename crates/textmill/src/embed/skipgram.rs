//! Skip-gram. The pairs of a chunk of the corpus are dealt into blocks by the parts of their two
//! words, and then each block is trained with negatives from its own output part.

use textmill_kernels::{Level, NegativeSampling};

use super::Job;
use super::negatives::Negatives;
use super::partition::{part, row};
use super::tables::{Part, Shared, Tables};
use crate::Result;
use crate::encode::{Piece, Windows};
use crate::random::Random;

/// One epoch of word2vec: its random numbers, and the order in which it takes the corpus's pieces.
/// Shuffling keeps a file that is sorted by topic or label from being learned one topic at a time.
pub(super) struct Epoch {
    number: usize,
    pub order: Vec<u32>,
    pub windows: Random,
    pub negatives: Random,
}

impl Job<'_, '_> {
    pub fn epochs(&self, pieces: usize) -> impl Iterator<Item = Epoch> {
        (0..self.plan.epochs).map(move |number| {
            let (random, mut order) =
                (self.random.branch(2 + number), Vec::from_iter(0..pieces as u32));
            random.branch(0).shuffle(&mut order);
            Epoch { number, order, windows: random.branch(1), negatives: random.branch(2) }
        })
    }

    /// The share of all training that is done once `pieces` pieces of `epoch` are.
    pub fn done(&self, epoch: &Epoch, pieces: usize) -> f64 {
        (epoch.number as f64 + pieces as f64 / epoch.order.len() as f64) / self.plan.epochs as f64
    }

    /// The learning rate falls in a straight line to nothing.
    pub fn rate(&self, done: f64) -> f32 {
        self.plan.rate * (1.0 - done).max(1e-4) as f32
    }

    /// The loss of a pair when every answer gets a probability of a half.
    pub fn untrained_loss(&self) -> Option<f64> {
        Some((1 + self.plan.negative) as f64 * std::f64::consts::LN_2)
    }
}

pub(super) fn train(job: &Job, windows: &Windows, tables: &Tables) -> Result<()> {
    let (parts, level, negatives) =
        (job.partition.len(), Level::current(), Negatives::for_parts(job));
    // A chunk is small enough for the parts to move in step, and for its pairs to fit in memory.
    let chunk =
        (windows.rows.values.len() / 100).clamp(5000, 200_000).min(2_000_000 / job.plan.window);
    let piece_size = (chunk / parts).min(256);
    // Threads deal pieces in as many groups as there are parts.
    let group_pieces = chunk / parts / piece_size;
    let groups = Shared::<Vec<Vec<[u32; 2]>>>::several(parts);

    job.run.team(parts, |member| {
        let (mut piece, mut pairs, mut drawn, mut sweeps) =
            (Piece::default(), Vec::new(), Vec::new(), 0);
        for epoch in job.epochs(windows.pieces(piece_size)) {
            for (number, chunk) in epoch.order.chunks(parts * group_pieces).enumerate() {
                let done = job.done(&epoch, number * parts * group_pieces);
                member.share(parts, |tasks| {
                    job.run.advance("training", done);
                    for group in tasks {
                        let mut blocks = groups[group].write();
                        blocks.resize_with(parts * parts, Vec::new);
                        blocks.iter_mut().for_each(Vec::clear);
                        for &number in chunk.iter().skip(group).step_by(parts) {
                            windows.fill(
                                epoch.windows,
                                [number as usize].into_iter(),
                                piece_size,
                                &mut piece,
                            );
                            job.partition.encode(&mut piece.words);
                            deal(&mut piece, &mut blocks, parts);
                        }
                    }
                    Ok(())
                })?;

                tables.sweep(
                    member,
                    sweeps,
                    |[from, to], inputs: &mut Part, outputs: &mut Part| {
                        let block = to * parts + from;
                        pairs.clear();
                        groups
                            .iter()
                            .for_each(|group| pairs.extend_from_slice(&group.read()[block]));
                        negatives[to].draw(
                            epoch.negatives.branch(number).branch(block),
                            pairs.len(),
                            job.plan.negative,
                            &mut drawn,
                        );
                        let step = NegativeSampling {
                            width: job.width(),
                            pairs: &pairs,
                            negatives: &drawn,
                            rate: job.rate(done),
                        };
                        outputs.loss += step.train(level, inputs.lines, outputs.lines);
                        outputs.examples += pairs.len();
                    },
                )?;
                sweeps += 1;
            }
            member.alone(|| tables.end_epoch(job, job.untrained_loss()))?;
        }
        Ok(())
    })
}

/// As in word2vec, the words of a context are the inputs and its centre is the output.
fn deal(piece: &mut Piece, blocks: &mut [Vec<[u32; 2]>], parts: usize) {
    for [output, input] in piece.pairs() {
        blocks[part(output) * parts + part(input)].push([row(input), row(output)]);
    }
}
