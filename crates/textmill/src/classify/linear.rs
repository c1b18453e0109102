//! A linear support vector machine with squared hinge loss, each class against the rest.
//!
//! A document is its terms' scales at length 1. The solver is dual coordinate descent (Hsieh et al.
//! 2008). The weights are kept with the scales multiplied in, so a score is a plain sum of rows.
//! Sixteen classes share a cache line and are trained together.

use textmill_kernels::{Level, Line, add_to_rows, prefetch, random_access_table, sum_rows};

use super::calibrate::Calibration;
use super::sample::{Lesson, Sample, look_ahead};
use super::table::{TermTable, inverse, sizes};
use crate::files::container::{Container, Writer};
use crate::random::Random;
use crate::{Result, Run};

const LANES: usize = 16;
/// The square of the constant feature whose weight is the bias.
const CONSTANT: f32 = 0.1;
/// Training ends once an epoch changes the dual variables by less than this share.
const TOLERANCE: f64 = 0.03;
const MOST_EPOCHS: usize = 200;

pub(super) struct Linear {
    /// With two classes, one column: the second's score less the first's.
    table: TermTable,
    biases: Vec<f32>,
}

/// The columns for this many classes.
pub(super) fn width(classes: usize) -> usize {
    if classes == 2 { 1 } else { classes }
}

/// A sample, ready to be solved.
struct Problem<'a> {
    sample: &'a Sample<'a>,
    scales: Vec<f32>,
    lessons: Vec<Lesson<'a>>,
}

impl Linear {
    /// A model for each sample. The samples, and each sixteen classes, go to different threads.
    pub fn train(samples: &[Sample], run: &Run) -> Result<Vec<Self>> {
        let problems = run.collect("weighting", samples, |sample| Problem::new(sample, run))?;
        let (width, terms) = (width(samples[0].sizes.len()), samples[0].terms);
        let blocks = width.div_ceil(LANES);
        let solve = |task: usize| {
            let (problem, first) = (&problems[task / blocks], task % blocks * LANES);
            let solved = match problem.sample.sizes.len() {
                2 => problem.solve_two(run)?,
                _ => problem.solve_many(first, run)?,
            };
            Ok((task / blocks, first, solved))
        };
        let mut models = Vec::from_iter(problems.iter().map(|problem| {
            let (scales, weights) = (problem.scales.clone(), vec![0.0; terms * width]);
            Self { table: TermTable { scales, weights, width }, biases: Vec::new() }
        }));
        run.map("training", 0..samples.len() * blocks, solve, |(model, first, solved)| {
            let (Self { table, biases }, lanes) = (&mut models[model], LANES.min(width - first));
            textmill_kernels::will_write(&mut table.weights);
            let solved_rows =
                bytemuck::cast_slice::<Line, f32>(&solved.weights).chunks(solved.stride);
            for (row, solved) in table.weights.chunks_mut(width).zip(solved_rows) {
                row[first..first + lanes].copy_from_slice(&solved[..lanes]);
            }
            biases.extend(&solved.biases[..lanes]);
            Ok(())
        })?;
        Ok(models)
    }

    pub fn scores(&self, terms: &[u32], scores: &mut [f64]) {
        let sums = self.table.sum(terms, self.factor(terms));
        let margins = sums.iter().zip(&self.biases).map(|(sum, bias)| f64::from(sum + bias));
        scores.iter_mut().zip(margins).for_each(|(score, margin)| *score = margin);
        if let [first, second] = scores {
            (*first, *second) = (-*first / 2.0, *first / 2.0);
        }
    }

    pub fn calibrate(&mut self, calibration: &Calibration) {
        calibration.absorb(&mut self.table.weights, &mut self.biases);
    }

    /// What each term adds to this mix of the classes' scores, in a document or on its own.
    pub fn effects(&self, mix: &[f64], document: Option<&[u32]>) -> impl Fn(u32) -> f64 {
        let direction =
            if let [first, second] = mix { vec![(second - first) / 2.0] } else { mix.into() };
        self.table.effects(direction, document.map(|terms| self.factor(terms)))
    }

    fn factor(&self, terms: &[u32]) -> f32 {
        inverse(sizes(&self.table.scales, terms)[1].sqrt())
    }

    pub fn store<'a>(&'a self, file: &mut Writer<'a>) {
        self.table.store(file);
        file.array("biases", &self.biases);
    }

    pub fn restore(file: &Container, [classes, terms]: [usize; 2]) -> Result<Self> {
        let table = TermTable::restore(file, terms, width(classes))?;
        Ok(Self { biases: file.array("biases", Some(table.width))?, table })
    }
}

/// The weights of up to sixteen classes.
struct Solved {
    /// As floats, `stride` for each term.
    weights: Vec<Line>,
    stride: usize,
    biases: [f32; LANES],
}

impl<'a> Problem<'a> {
    fn new(sample: &'a Sample, run: &Run) -> Result<Self> {
        let scales = sample.scales(run)?;
        Ok(Self { sample, lessons: sample.lessons(&scales), scales })
    }

    /// Each weight lies beside its squared scale, so an update touches one place for each term.
    fn solve_two(&self, run: &Run) -> Result<Solved> {
        let mut weights = random_access_table(self.scales.len().div_ceil(8), Line::default());
        let pairs: &mut [[f32; 2]] = bytemuck::cast_slice_mut(&mut weights);
        pairs.iter_mut().zip(&self.scales).for_each(|(pair, scale)| pair[1] = scale * scale);
        let sum = |weights: &[f32], terms: &[u32]| {
            let (whole, rest) = terms.as_chunks::<4>();
            let weight = |term: u32| weights[2 * term as usize];
            let sums = whole.iter().fold([0.0; 4], |sums: [f32; 4], terms| {
                std::array::from_fn(|lane| sums[lane] + weight(terms[lane]))
            });
            [sums.into_iter().chain(rest.iter().map(|&term| weight(term))).sum()]
        };
        let add = |weights: &mut [f32], terms: &[u32], [step]: [f32; 1]| {
            let pairs = weights.as_chunks_mut().0;
            for &term in terms {
                let [weight, square] = &mut pairs[term as usize];
                *weight += step * *square;
            }
        };
        let [bias] = self.descend(1, pairs.as_flattened_mut(), sum, add, run)?;
        Ok(Solved { weights, stride: 2, biases: [bias; LANES] })
    }

    fn solve_many(&self, first: usize, run: &Run) -> Result<Solved> {
        let (level, mut weights) =
            (Level::current(), random_access_table(self.scales.len(), Line::default()));
        let sum = |weights: &[f32], terms: &[u32]| {
            let mut sums = [0.0; LANES];
            sum_rows(level, weights, terms, &mut sums);
            sums
        };
        let add = |weights: &mut [f32], terms: &[u32], steps: [f32; LANES]| {
            add_to_rows(level, weights, terms, &self.scales, &steps);
        };
        let biases = self.descend(first, bytemuck::cast_slice_mut(&mut weights), sum, add, run)?;
        Ok(Solved { weights, stride: LANES, biases })
    }

    /// Trains the `N` classes from `first` on, and returns their biases.
    fn descend<const N: usize>(
        &self,
        first: usize,
        weights: &mut [f32],
        sum: impl Fn(&[f32], &[u32]) -> [f32; N],
        add: impl Fn(&mut [f32], &[u32], [f32; N]),
        run: &Run,
    ) -> Result<[f32; N]> {
        let Sample { examples, options, sizes, .. } = self.sample;
        let cost = options.cost.unwrap_or(1.0);
        let weights_of_classes = self.sample.class_weights(options.class_weight.is_some());
        let ridges = Vec::from_iter(weights_of_classes.iter().map(|it| 0.5 / (cost * it)));
        let (mut duals, mut biases) = (vec![[0.0f32; N]; examples.len()], [0.0; N]);
        let (mut order, mut random) = (self.lessons.clone(), Random::new(options.seed));
        for _ in 0..MOST_EPOCHS {
            random.shuffle(&mut order);
            let (mut change, mut total) = (0.0, 0.0);
            for (done, &Lesson { terms, sizes: [_, squares], class, number }) in
                order.iter().enumerate()
            {
                run.check_now_and_then(done << 8, 1 << 8)?;
                look_ahead(&order[done..], weights, N.max(2));
                order.get(done + 4).inspect(|later| prefetch(&duals, later.number as usize));
                let (at, factor, ridge) =
                    (number as usize, inverse(squares.sqrt()), ridges[class as usize]);
                let curvature = f32::from(factor > 0.0) + CONSTANT + ridge;
                let (sums, mut steps) = (sum(weights, terms), [0.0; N]);
                for lane in 0..N.min(sizes.len() - first) {
                    let sign = if class as usize == first + lane { 1.0 } else { -1.0 };
                    let old = duals[at][lane];
                    let gradient = sign * (factor * sums[lane] + biases[lane]) - 1.0 + ridge * old;
                    let new = (old - gradient / curvature).max(0.0);
                    (duals[at][lane], steps[lane]) = (new, sign * (new - old));
                    biases[lane] += CONSTANT * steps[lane];
                }
                total += f64::from(duals[at].iter().sum::<f32>());
                change += f64::from(steps.iter().map(|step| step.abs()).sum::<f32>());
                if steps != [0.0; N] {
                    add(weights, terms, steps.map(|step| step * factor));
                }
            }
            if change <= TOLERANCE * total {
                break;
            }
        }
        Ok(biases)
    }
}
