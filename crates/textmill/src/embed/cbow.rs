//! CBOW. A context spans many parts, so a round of positions takes two phases. First each output
//! part averages the contexts of its own words and learns from them, while the inputs are only read.
//! Then each input part adds the gradients that concern it.

use textmill_kernels::{Level, Line, List, NegativeSampling, RowSums};

use super::Job;
use super::negatives::Negatives;
use super::partition::{code, part, row};
use super::tables::{Shared, Tables};
use crate::Result;
use crate::encode::{Piece, Windows, room};
use crate::random::Random;
use crate::work::Member;

/// The positions in a round. More would learn from staler rows, and fewer would wait more.
const POSITIONS: f64 = 2048.0;
/// The places in the corpus that a round draws from, so that no one topic fills it.
const PIECES: usize = 8;
/// The most that the learning rates of one word's gradients in a round may add up to.
const MOST_PUSH: f32 = 2.0;
/// The rounds that are prepared at once.
const PREPARED: usize = 32;

/// Lists of rows, as [`RowSums`] takes them but by their codes.
#[derive(Default)]
struct Lists {
    /// With rubbish after the last list.
    codes: Vec<u32>,
    ends: Vec<List>,
}

impl Lists {
    fn len(&self) -> usize {
        self.ends.last().map_or(0, |list| list.end as usize)
    }

    fn find<'a>(&self, tables: &[&'a [Line]], width: usize, rows: &mut Vec<&'a [Line]>) {
        let find = |&code| &tables[part(code)][row(code) as usize * width..];
        rows.clear();
        rows.extend(self.codes[..self.len()].iter().map(find));
    }
}

/// One part's share of a round.
#[derive(Default)]
struct Share {
    /// As an output part: each position's number in this share and its word's row, and its context.
    pairs: Vec<[u32; 2]>,
    contexts: Lists,
    /// As an input part: for each of its words, the positions whose gradients it gets.
    gradients: Lists,
}

/// Deals a round's positions to the parts.
fn deal(
    Piece { words, centres, .. }: &Piece,
    window: usize,
    factors: &[f32],
    shares: &mut [Share],
) {
    for Share { pairs, contexts, gradients } in &mut *shares {
        pairs.clear();
        contexts.ends.clear();
        gradients.ends.clear();
    }
    let mut positions = Vec::with_capacity(centres.len());
    for &centre in centres {
        let word = words[centre.at as usize];
        let Share { pairs, contexts, .. } = &mut shares[part(word)];
        let (number, start) = (pairs.len(), contexts.len());
        let end = centre.copy_context(words, &mut contexts.codes, start);
        contexts.ends.push(List {
            end: end as u32,
            to: number as u32,
            factor: 1.0 / (end - start) as f32,
        });
        pairs.push([number as u32, row(word)]);
        positions.push((centre, code(part(word), number)));
    }
    let mut near = &positions[..];
    for ((place, &word), &factor) in (0..).zip(words).zip(factors) {
        while let [(first, _), rest @ ..] = near
            && first.at + (window as u32) < place
        {
            near = rest;
        }
        let lists = &mut shares[part(word)].gradients;
        let (start, mut len) = (lists.len(), 0);
        let list = room(&mut lists.codes, start, 2 * window + 1);
        for &(centre, position) in &near[..near.len().min(list.len())] {
            list[len] = position;
            len += usize::from(centre.reaches(place));
        }
        lists.ends.push(List { end: (start + len) as u32, to: row(word), factor });
    }
}

/// The tokens in each piece of a round, so that it has about [`POSITIONS`] after subsampling.
fn piece_size(job: &Job, tokens: usize) -> usize {
    let kept: f64 = job
        .counts
        .iter()
        .zip(&job.keep_chances)
        .map(|(&count, chance)| count as f64 * chance)
        .sum();
    let positions =
        POSITIONS.min(1024.0 / (job.partition.top_share * (job.plan.window + 1) as f64));
    (((positions * tokens as f64 / kept) as usize).min(tokens / 50) / PIECES).max(1)
}

/// Sets the factor on the gradients of each of `words`. `times` is a zero for each id, to count in.
///
/// A round's gradients are all taken before any is added, so a word that gets hundreds of them
/// would overshoot. Such a word takes smaller steps.
fn damp(job: &Job, words: &[u32], times: &mut [u32], factors: &mut Vec<f32>) {
    let most_times = MOST_PUSH / (job.plan.rate * (job.plan.window + 1) as f32);
    words.iter().for_each(|&word| times[word as usize] += 1);
    factors.clear();
    factors.extend(words.iter().map(|&word| (most_times / times[word as usize] as f32).min(1.0)));
    words.iter().for_each(|&word| times[word as usize] = 0);
}

/// What all members share.
struct Trainer<'a, 't> {
    job: &'a Job<'a, 'a>,
    tables: &'a Tables<'t>,
    negatives: Vec<Negatives>,
    /// For each output part, the gradients of the contexts of its positions in this round.
    gradients: Vec<Shared<Vec<Line>>>,
}

type Round = Shared<Vec<Share>>;

pub(super) fn train(job: &Job, windows: &Windows, tables: &Tables) -> Result<()> {
    let (parts, size) = (job.partition.len(), piece_size(job, windows.ids.len()));
    let trainer = Trainer {
        job,
        tables,
        negatives: Negatives::for_parts(job),
        gradients: Shared::several(parts),
    };
    let rounds = Round::several(PREPARED);

    job.run.team(parts, |member| {
        let (mut piece, mut means, mut drawn) = (Piece::default(), Vec::new(), Vec::new());
        let (mut times, mut factors) = (vec![0; job.counts.len()], Vec::new());
        for epoch in job.epochs(windows.pieces(size)) {
            for (group, pieces) in epoch.order.chunks(PREPARED * PIECES).enumerate() {
                let count = pieces.len().div_ceil(PIECES);
                member.share(count, |tasks| {
                    job.run.advance("training", job.done(&epoch, group * PREPARED * PIECES));
                    for task in tasks {
                        let mut round = rounds[task].write();
                        round.resize_with(parts, Share::default);
                        let numbers =
                            pieces[task * PIECES..].iter().take(PIECES).map(|&it| it as usize);
                        numbers.clone().for_each(|number| windows.prefetch(number, size));
                        windows.fill(epoch.windows, numbers, size, &mut piece)?;
                        damp(job, &piece.words, &mut times, &mut factors);
                        job.partition.encode(&mut piece.words);
                        deal(&piece, job.plan.window, &factors, &mut round);
                    }
                    Ok(())
                })?;
                for (number, round) in (group * PREPARED..).zip(&rounds[..count]) {
                    let rate = job.rate(job.done(&epoch, number * PIECES));
                    let random = epoch.negatives.branch(number);
                    trainer.train_outputs(member, round, random, rate, &mut means, &mut drawn)?;
                    trainer.add_gradients(member, round)?;
                }
            }
            member.alone(|| tables.end_epoch(job, job.untrained_loss()))?;
        }
        Ok(())
    })
}

impl Trainer<'_, '_> {
    /// The first phase. `means` and `drawn` are scratch space.
    fn train_outputs(
        &self,
        member: &mut Member,
        round: &Round,
        random: Random,
        rate: f32,
        means: &mut Vec<Line>,
        drawn: &mut Vec<u32>,
    ) -> Result<()> {
        let (width, level) = (self.job.width(), Level::current());
        member.share(self.gradients.len(), |tasks| {
            let guards = Vec::from_iter(self.tables.inputs.iter().map(Shared::read));
            let inputs = Vec::from_iter(guards.iter().map(|part| &*part.lines));
            let (round, mut rows) = (round.read(), Vec::new());
            for part in tasks {
                let Share { pairs, contexts, .. } = &round[part];
                let means = room(means, 0, pairs.len() * width);
                contexts.find(&inputs, width, &mut rows);
                RowSums { width, rows: &rows, lists: &contexts.ends }.write_to(level, means);

                let each = self.job.plan.negative;
                self.negatives[part].draw(random.branch(part), pairs.len(), each, drawn);
                let step = NegativeSampling { width, pairs, negatives: drawn, rate };
                let mut gradients = self.gradients[part].write();
                let gradients = room(&mut gradients, 0, means.len());
                let mut outputs = self.tables.outputs[part].write();
                outputs.loss += step.train_outputs(level, means, outputs.lines, gradients);
                outputs.examples += pairs.len();
            }
            Ok(())
        })
    }

    /// The second phase.
    fn add_gradients(&self, member: &mut Member, round: &Round) -> Result<()> {
        let (width, level) = (self.job.width(), Level::current());
        member.share(self.gradients.len(), |tasks| {
            let guards = Vec::from_iter(self.gradients.iter().map(Shared::read));
            let gradients = Vec::from_iter(guards.iter().map(|lines| &lines[..]));
            let (round, mut rows) = (round.read(), Vec::new());
            for part in tasks {
                let lists = &round[part].gradients;
                lists.find(&gradients, width, &mut rows);
                let sums = RowSums { width, rows: &rows, lists: &lists.ends };
                sums.add_to(level, self.tables.inputs[part].write().lines);
            }
            Ok(())
        })
    }
}
