//! Negative sampling: the update that skip-gram and CBOW share.

use std::f32::consts::LOG2_E;

use fearless_simd::{dispatch, f32x16, i32x16, mask32x16, prelude::*};

use crate::lanes::{Row, Tables, exp2, is_wide, split_exponent, sum_each};
use crate::{Level, Line};

/// The pairs that share their negatives.
pub const BATCH: usize = 8;
/// The most negatives in one pass over a batch; with the positive they fill three vectors.
const GROUP: usize = 5;

/// How many batches ahead rows are fetched.
const AHEAD: usize = 2;

/// The batches whose rows are looked up at once.
const STRETCH: usize = 512;

/// As in gensim, an answer that is given less than about e⁻⁶ gets no gradient. Such a score comes
/// from an overshoot, and pushing back at full strength would overshoot further.
const HOPELESS: f32 = 0.0025;

/// A block of training.
pub struct NegativeSampling<'a> {
    /// The lines in a row.
    pub width: usize,
    /// An input row and the output row that it should predict.
    pub pairs: &'a [[u32; 2]],
    /// Output rows that it should not: the same number for each [`BATCH`] of pairs.
    pub negatives: &'a [u32],
    /// The learning rate.
    pub rate: f32,
}

impl NegativeSampling<'_> {
    /// Updates both tables, and returns the sum of the loss. A negative that is the pair's own
    /// output is passed over.
    pub fn train(&self, level: Level, inputs: &mut [Line], outputs: &mut [Line]) -> f64 {
        if self.pairs.is_empty() {
            return 0.0;
        }
        let tables = Tables::new([inputs, outputs], self.width);
        let count = self.negatives.len() / self.pairs.len().div_ceil(BATCH);
        dispatch!(level.simd, simd => match count {
            ..=3 => self.run::<_, 3>(simd, tables, count),
            _ => self.run::<_, GROUP>(simd, tables, count),
        })
    }

    /// [`Self::train`] for inputs that are not stored rows: `changes` gets what they would gain.
    pub fn train_outputs(
        &self,
        level: Level,
        inputs: &mut [Line],
        outputs: &mut [Line],
        changes: &mut [Line],
    ) -> f64 {
        changes.copy_from_slice(inputs);
        let loss = self.train(level, inputs, outputs);
        dispatch!(level.simd, simd => {
            for (change, input) in changes.iter_mut().zip(&*inputs) {
                change.0 = (f32x16::load_array(simd, input.0) - f32x16::load_array(simd, change.0)).to_array();
            }
        });
        loss
    }

    #[inline(always)]
    fn run<S: Simd, const K: usize>(&self, simd: S, tables: Tables, count: usize) -> f64 {
        let mut likelihood =
            Likelihood { mantissas: f32x16::splat(simd, 1.0), exponents: i32x16::splat(simd, 0) };
        let (groups, mut loss) = (count.div_ceil(K), 0.0);
        let mut products: Grid<f32x16<S>> = [[f32x16::splat(simd, 0.0); BATCH]; GROUP + 1];
        let mut passes = Vec::with_capacity(STRETCH * groups + AHEAD);
        let mut before = vec![[Line::default(); K]; self.width];
        for (pairs, negatives) in
            self.pairs.chunks(STRETCH * BATCH).zip(self.negatives.chunks(STRETCH * count))
        {
            passes.clear();
            for (pairs, negatives) in pairs.chunks(BATCH).zip(negatives.chunks(count)) {
                for (number, group) in negatives.chunks(K).enumerate() {
                    passes.push(Pass::<K>::new(tables, pairs, group, number == 0));
                }
            }
            for (at, pass) in passes.iter().enumerate() {
                let coming = passes.get(at + AHEAD).unwrap_or(pass);
                pass.score(simd, tables, coming, &mut products);
                let steps = pass.steps(simd, &products, self.rate, &mut likelihood);
                // Broadcasts from memory are cheaper than the shuffles that the compiler would choose.
                pass.apply(simd, tables, std::hint::black_box(&steps), &mut before, coming);
            }
            loss += likelihood.take_loss(simd);
        }
        loss
    }
}

/// A running product of probabilities, which gives the exact loss without a logarithm for each.
struct Likelihood<S: Simd> {
    mantissas: f32x16<S>,
    exponents: i32x16<S>,
}

impl<S: Simd> Likelihood<S> {
    #[inline(always)]
    fn multiply(&mut self, factors: f32x16<S>) {
        let (mantissas, exponents) = split_exponent(self.mantissas * factors);
        (self.mantissas, self.exponents) = (mantissas, self.exponents + exponents);
    }

    #[inline(always)]
    fn take_loss(&mut self, simd: S) -> f64 {
        let mantissa: f64 = self.mantissas.iter().map(|&it| f64::from(it)).product();
        let exponent: f64 = self.exponents.iter().map(|&it| f64::from(it)).sum();
        (self.mantissas, self.exponents) = (f32x16::splat(simd, 1.0), i32x16::splat(simd, 0));
        -(mantissa.ln() + exponent * std::f64::consts::LN_2)
    }
}

/// A batch of pairs against up to `K` negatives. Places that are left over repeat the last row, and
/// get no gradient.
struct Pass<'a, const K: usize> {
    inputs: [Row<'a>; BATCH],
    outputs: [Row<'a>; BATCH],
    negatives: [Row<'a>; K],
    /// A bit for each place in a [`Grid`] where there is something to learn.
    counted: u64,
}

/// A value for the positive and then for each negative, by pair.
type Grid<T> = [[T; BATCH]; GROUP + 1];

/// Every inner loop runs along rows whose addresses are in registers, and fetches a share of the
/// rows that are coming.
impl<'a, const K: usize> Pass<'a, K> {
    #[inline(always)]
    fn new(tables: Tables<'a>, pairs: &[[u32; 2]], group: &[u32], has_positives: bool) -> Self {
        let (filled, mut negatives): ([_; BATCH], _) = (filled(pairs), [tables.row(1, 0); K]);
        let (mut inputs, mut outputs) = ([negatives[0]; BATCH], [negatives[0]; BATCH]);
        for (at, [input, output]) in filled.into_iter().enumerate() {
            (inputs[at], outputs[at]) = (tables.row(0, input), tables.row(1, output));
        }
        let all = (1 << pairs.len()) - 1;
        let mut counted = if has_positives { all } else { 0 };
        for (k, negative) in self::filled::<_, K>(group).into_iter().enumerate() {
            negatives[k] = tables.row(1, negative);
            let mut others = if k < group.len() { all } else { 0 };
            if filled.iter().fold(false, |any, pair| any | (pair[1] == negative)) {
                (0..BATCH)
                    .filter(|&at| filled[at][1] == negative)
                    .for_each(|at| others &= !(1 << at));
            }
            counted |= others << (BATCH * (k + 1));
        }
        Self { inputs, outputs, negatives, counted }
    }

    /// The lane-wise products of the rows, summed along them.
    #[inline(always)]
    fn score<S: Simd>(
        &self,
        simd: S,
        tables: Tables,
        coming: &Self,
        products: &mut Grid<f32x16<S>>,
    ) {
        if is_wide(simd) {
            self.score_tile::<S, 4>(simd, tables, 0, coming, products);
            self.score_tile::<S, 4>(simd, tables, 4, coming, products);
        } else {
            for first in 0..BATCH {
                self.score_tile::<S, 1>(simd, tables, first, coming, products);
            }
        }
    }

    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "one index picks from several arrays")]
    fn score_tile<S: Simd, const TILE: usize>(
        &self,
        simd: S,
        tables: Tables,
        first: usize,
        coming: &Self,
        products: &mut Grid<f32x16<S>>,
    ) {
        let mut sums = [[f32x16::splat(simd, 0.0); TILE]; GROUP + 1];
        for column in tables.columns() {
            for at in 0..TILE {
                let word = self.inputs[first + at].load(simd, column);
                sums[0][at] =
                    word.mul_add(self.outputs[first + at].load(simd, column), sums[0][at]);
                for k in 0..K {
                    sums[k + 1][at] =
                        word.mul_add(self.negatives[k].load(simd, column), sums[k + 1][at]);
                }
                coming.inputs[first + at].prefetch(column);
            }
        }
        for k in 0..=K {
            products[k][first..first + TILE].copy_from_slice(&sums[k]);
        }
    }

    /// The rate times (label - sigmoid of the score), or 0 where there is nothing to learn.
    #[inline(always)]
    fn steps<S: Simd>(
        &self,
        simd: S,
        products: &Grid<f32x16<S>>,
        rate: f32,
        likelihood: &mut Likelihood<S>,
    ) -> Grid<f32> {
        let mut steps: Grid<f32> = Default::default();
        let one = f32x16::splat(simd, 1.0);
        let mut factors = one;
        for vector in 0..K.div_ceil(2) {
            let counts = mask32x16::from_bitmask(simd, self.counted >> (16 * vector) & 0xFFFF);
            let sign =
                f32x16::from_fn(simd, |lane| if 16 * vector + lane < BATCH { 1.0 } else { -1.0 });
            let scores = sum_each(&products.as_flattened().as_chunks().0[vector]);
            let odds_against = exp2(simd, (scores * (sign * -LOG2_E)).clamp(-30.0, 30.0));
            let probability = counts.select(one / (odds_against + 1.0), one);
            factors *= probability;
            let step = probability
                .simd_gt(HOPELESS)
                .select((one - probability) * (sign * rate), f32x16::splat(simd, 0.0));
            step.store_slice(steps[2 * vector..][..2].as_flattened_mut());
        }
        likelihood.multiply(factors);
        steps
    }

    /// Inputs move by the negatives as they were `before`. With the moved ones, every update would
    /// lengthen its input a little, and common words would blow up.
    #[inline(always)]
    fn apply<S: Simd>(
        &self,
        simd: S,
        tables: Tables,
        steps: &Grid<f32>,
        before: &mut [[Line; K]],
        coming: &Self,
    ) {
        self.move_negatives::<S, 0>(simd, tables, steps, before, coming);
        self.move_negatives::<S, 4>(simd, tables, steps, before, coming);
        self.move_pairs::<S, 0>(simd, tables, steps, before, &coming.negatives[..2]);
        self.move_pairs::<S, 2>(simd, tables, steps, before, &coming.negatives[2..3]);
        self.move_pairs::<S, 4>(simd, tables, steps, before, &coming.negatives[3..K.min(4)]);
        self.move_pairs::<S, 6>(simd, tables, steps, before, &coming.negatives[K.min(4)..]);
    }

    /// Moves the negatives by the four inputs from `FIRST` on. The first call saves them.
    #[inline(always)]
    fn move_negatives<S: Simd, const FIRST: usize>(
        &self,
        simd: S,
        tables: Tables,
        steps: &Grid<f32>,
        before: &mut [[Line; K]],
        coming: &Self,
    ) {
        let ([a, b, c, d], coming) =
            (self.inputs.as_chunks().0[FIRST / 4], coming.outputs.as_chunks::<4>().0[FIRST / 4]);
        let (negatives, mut own) = (self.negatives, [[0.0; 4]; K]);
        for (own, steps) in own.iter_mut().zip(&steps[1..]) {
            own.copy_from_slice(&steps[FIRST..FIRST + 4]);
        }
        for (column, before) in tables.columns().zip(before) {
            if FIRST == 0 {
                for (line, negative) in before.iter_mut().zip(negatives) {
                    line.0 = negative.load(simd, column).to_array();
                }
            }
            let words = [
                a.load(simd, column),
                b.load(simd, column),
                c.load(simd, column),
                d.load(simd, column),
            ];
            for (negative, own) in negatives.into_iter().zip(own) {
                let mut moved = negative.load(simd, column);
                for (word, step) in words.into_iter().zip(own) {
                    moved = word.mul_add(step, moved);
                }
                negative.store(column, moved);
            }
            coming.iter().for_each(|row| row.prefetch(column));
        }
    }

    /// Moves the inputs and the outputs of the two pairs from `FIRST` on.
    #[inline(always)]
    fn move_pairs<S: Simd, const FIRST: usize>(
        &self,
        simd: S,
        tables: Tables,
        steps: &Grid<f32>,
        before: &[[Line; K]],
        coming: &[Row],
    ) {
        let (inputs, outputs) =
            (self.inputs.as_chunks::<2>().0[FIRST / 2], self.outputs.as_chunks::<2>().0[FIRST / 2]);
        let mut own = [[0.0; 2]; GROUP + 1];
        for (own, steps) in own.iter_mut().zip(steps) {
            own.copy_from_slice(&steps[FIRST..FIRST + 2]);
        }
        for (column, negatives) in tables.columns().zip(before) {
            let mut pushes = [f32x16::splat(simd, 0.0); 2];
            for k in 0..K {
                let negative = f32x16::load_array_ref(simd, &negatives[k].0);
                pushes = [
                    negative.mul_add(own[k + 1][0], pushes[0]),
                    negative.mul_add(own[k + 1][1], pushes[1]),
                ];
            }
            for at in 0..2 {
                let (word, positive) =
                    (inputs[at].load(simd, column), outputs[at].load(simd, column));
                outputs[at].store(column, word.mul_add(own[0][at], positive));
                inputs[at].store(column, word + positive.mul_add(own[0][at], pushes[at]));
            }
            coming.iter().for_each(|row| row.prefetch(column));
        }
    }
}

/// `items`, with the last one repeated up to `N`.
#[inline(always)]
fn filled<T: Copy, const N: usize>(items: &[T]) -> [T; N] {
    match items.first_chunk() {
        Some(whole) => *whole,
        None => std::array::from_fn(|at| items[at.min(items.len() - 1)]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lanes::testing::{assert_close, dot, lines, rows};

    /// For each group of negatives: all scores, then the negatives, and then pair by pair the rest.
    fn reference(
        step: &NegativeSampling,
        inputs: &mut [Vec<f32>],
        outputs: &mut [Vec<f32>],
    ) -> f64 {
        let (mut loss, count) = (0.0, step.negatives.len() / step.pairs.len().div_ceil(BATCH));
        let add = |to: &mut [f32], factor: f32, from: &[f32]| {
            to.iter_mut().zip(from).for_each(|(to, from)| *to += factor * from)
        };
        for (pairs, negatives) in step.pairs.chunks(BATCH).zip(step.negatives.chunks(count)) {
            for (number, group) in negatives.chunks(GROUP).enumerate() {
                let mut score = |input: u32, target: u32, sign: f32| {
                    let (input, target) = (input as usize, target as usize);
                    let probability =
                        1.0 / (1.0 + (-sign * dot(&inputs[input], &outputs[target])).exp());
                    loss -= f64::from(probability).ln();
                    (
                        input,
                        target,
                        sign * (1.0 - probability) * step.rate * f32::from(probability > HOPELESS),
                    )
                };
                let mut updates = Vec::new();
                for &[input, output] in pairs {
                    let others =
                        group.iter().filter(|&&it| it != output).map(|&it| score(input, it, -1.0));
                    updates.push((
                        Vec::from_iter(others),
                        (number == 0).then(|| score(input, output, 1.0)),
                    ));
                }
                let old = outputs.to_vec();
                for &(input, target, factor) in updates.iter().flat_map(|(others, _)| others) {
                    add(&mut outputs[target], factor, &inputs[input]);
                }
                for (others, own) in updates {
                    if let Some((input, target, factor)) = own {
                        let word = inputs[input].clone();
                        add(&mut inputs[input], factor, &outputs[target]);
                        add(&mut outputs[target], factor, &word);
                    }
                    others.into_iter().for_each(|(input, target, factor)| {
                        add(&mut inputs[input], factor, &old[target])
                    });
                }
            }
        }
        loss
    }

    #[test]
    fn training_equals_the_reference_at_every_level_and_awkward_size() {
        for (size, count, pairs) in
            [(1, 1, 1), (15, 2, 8), (17, 3, 9), (33, 4, 23), (100, 5, 40), (300, 12, 17)]
        {
            let pairs: Vec<_> = (0..pairs).map(|at| [at * at % 5, at * 7 % 6]).collect();
            let negatives: Vec<_> =
                (0..count * pairs.len().div_ceil(BATCH) as u32).map(|at| at * at % 6).collect();
            let step = NegativeSampling {
                width: usize::div_ceil(size, 16),
                pairs: &pairs,
                negatives: &negatives,
                rate: 0.05,
            };
            let (mut inputs, mut outputs) = (rows(5, size, 1), rows(6, size, 2));
            let start = (lines(&inputs), lines(&outputs));
            let loss = reference(&step, &mut inputs, &mut outputs);

            let mut with_fma = Vec::new();
            for level in Level::available() {
                let mut found = start.clone();
                assert!((step.train(level, &mut found.0, &mut found.1) / loss - 1.0).abs() < 1e-4);
                assert_close(&found.0, &inputs);
                assert_close(&found.1, &outputs);
                with_fma.extend(level.name().starts_with("avx").then_some(found));
            }
            assert!(with_fma.windows(2).all(|pair| pair[0] == pair[1]));
        }
    }
}
