//! Skip-gram. The pairs of a chunk of the corpus are dealt into blocks by the parts of their two
//! words, and then each block is trained with negatives from its own output part.

use std::iter::once;

use textmill_kernels::{Level, NegativeSampling, prefetch};

use super::Job;
use super::negatives::Negatives;
use super::partition::{part, row};
use super::tables::{Block, Shared, Tables};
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

/// The pairs of some pieces, in order of block.
#[derive(Default)]
struct Group {
    pairs: Vec<[u32; 2]>,
    starts: Vec<usize>,
}

impl Group {
    fn block(&self, block: usize) -> &[[u32; 2]] {
        &self.pairs[self.starts[block]..self.starts[block + 1]]
    }

    /// Empties `blocks` into this group. Pairs are dealt into a thread's own cache first, because
    /// scattered writes to memory that other cores have read are slow.
    fn take(&mut self, blocks: &mut [Vec<[u32; 2]>]) {
        self.pairs.clear();
        self.starts.clear();
        for block in blocks {
            self.starts.push(self.pairs.len());
            self.pairs.append(block);
        }
        self.starts.push(self.pairs.len());
    }
}

pub(super) fn train(job: &Job, windows: &Windows, tables: &Tables) -> Result<()> {
    let (parts, width, level) = (job.partition.len(), job.width(), Level::current());
    // A chunk is small enough for the parts to move in step, and for its pairs to fit in memory.
    let chunk = (windows.ids.len() / 100).clamp(5000, 200_000);
    let group_tokens = chunk.min(2_000_000 / job.plan.window) / parts;
    let piece_size = group_tokens.min(256);
    let chunk_pieces = group_tokens / piece_size * parts;
    let (groups, negatives) = (Shared::<Group>::several(parts), Negatives::for_parts(job));

    job.run.team(parts, |member| {
        let (mut piece, mut blocks) = (Piece::default(), vec![Vec::new(); parts * parts]);
        let (mut pairs, mut drawn, mut sweeps) = (Vec::new(), Vec::new(), 0);
        for epoch in job.epochs(windows.pieces(piece_size)) {
            for (number, chunk) in epoch.order.chunks(chunk_pieces).enumerate() {
                let done = job.done(&epoch, number * chunk_pieces);
                member.share(parts, |tasks| {
                    job.run.advance("training", done);
                    for group in tasks {
                        let mut numbers = chunk.iter().skip(group).step_by(parts).peekable();
                        while let Some(&number) = numbers.next() {
                            numbers
                                .peek()
                                .inspect(|&&&next| windows.prefetch(next as usize, piece_size));
                            windows.fill(
                                epoch.windows,
                                once(number as usize),
                                piece_size,
                                &mut piece,
                            )?;
                            job.partition.encode(&mut piece.words);
                            deal(&mut piece, &mut blocks, parts);
                        }
                        groups[group].write().take(&mut blocks);
                    }
                    Ok(())
                })?;

                let groups = Vec::from_iter(groups.iter().map(Shared::read));
                let (random, rate) = (epoch.negatives.branch(number), job.rate(done));
                tables.sweep(member, sweeps, |Block { from, to, .. }, inputs, outputs| {
                    let (lists, mut count) =
                        (groups.iter().map(|it| it.block(from * parts + to)), 0);
                    for list in lists.clone() {
                        (0..list.len().min(256)).step_by(8).for_each(|at| prefetch(list, at));
                        count += list.len();
                    }
                    let random = random.branch(to * parts + from);
                    negatives[to].draw(random, count, job.plan.negative, &mut drawn);
                    pairs.clear();
                    lists.for_each(|list| pairs.extend_from_slice(list));
                    let step = NegativeSampling { width, pairs: &pairs, negatives: &drawn, rate };
                    outputs.loss += step.train(level, inputs.lines, outputs.lines);
                    outputs.examples += count;
                    Ok(())
                })?;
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
        blocks[part(input) * parts + part(output)].push([row(input), row(output)]);
    }
}
