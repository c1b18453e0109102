//! The mean of a document's term vectors, an optional hidden layer, and a softmax.
//!
//! The mean is weighted by the terms' scales. Training is plain gradient descent with a rate that
//! falls to 0, but a step moves the mean equally far whatever the length of the document, so one
//! rate serves tweets and long articles.

use textmill_kernels::{Level, add_to_rows, random_access_table, sum_rows};

use super::calibrate::Calibration;
use super::sample::{Lesson, Sample, look_ahead};
use super::table::{TermTable, inverse, sizes};
use super::{ClassifierOptions, softmax};
use crate::buffers::UNKNOWN;
use crate::error::require;
use crate::files::container::{Container, Writer};
use crate::random::Random;
use crate::{Result, Run, Vectors};

pub(super) struct Embedding {
    table: TermTable,
    hidden: Option<Layer>,
    output: Layer,
}

/// Vectors to start from.
pub(super) struct Initial<'a> {
    pub vectors: &'a Vectors,
    /// The row in them of each term, or [`UNKNOWN`].
    pub rows: Vec<u32>,
}

impl Initial<'_> {
    /// Each term that has a vector, and the vector.
    pub fn found(&self) -> impl Iterator<Item = (usize, &[f32])> {
        let found = self.rows.iter().enumerate().filter(|&(_, &row)| row != UNKNOWN);
        found.map(|(term, &row)| (term, self.vectors.row(row)))
    }

    /// Fills `table`, so that the vectors have a mean square length of 1.
    fn copy_to(&self, table: &mut TermTable) {
        let squares: f64 = self.found().flat_map(|it| it.1).map(|&it| f64::from(it).powi(2)).sum();
        let factor = inverse((squares / self.found().count().max(1) as f64).sqrt() as f32);
        for (term, vector) in self.found() {
            let (row, scale) =
                (&mut table.weights[term * table.width..], factor * table.scales[term]);
            row.iter_mut().zip(vector).for_each(|(weight, value)| *weight = scale * value);
        }
    }
}

impl Embedding {
    /// The model, and the mean loss of each epoch.
    pub fn train(
        sample: &Sample,
        initial: Option<&Initial>,
        run: &Run,
    ) -> Result<(Self, Vec<f64>)> {
        let options = sample.options;
        let (mut random, [width, hidden]) = (Random::new(options.seed), shape(options));
        let weights = random_access_table(sample.terms * width, 0.0);
        let mut model = Self {
            table: TermTable { scales: sample.scales(run)?, weights, width },
            hidden: (hidden > 0).then(|| Layer::random(width, hidden, &mut random)),
            output: Layer::random(
                if hidden > 0 { hidden } else { width },
                sample.sizes.len(),
                &mut random,
            ),
        };
        initial.inspect(|initial| initial.copy_to(&mut model.table));

        let mut order = sample.lessons(&model.table.scales);
        // A rare class would hardly be learned. Calibration then restores the classes' true shares.
        let is_balanced = options.class_weight.is_some() || options.folds > 0;
        let (epochs, class_weights) =
            (options.epochs.unwrap_or(1), sample.class_weights(is_balanced));
        let (mut pass, mut losses) = (model.pass(), Vec::new());
        for epoch in 0..epochs {
            random.shuffle(&mut order);
            let mut loss = 0.0;
            for (done, lesson) in order.iter().enumerate() {
                run.check_now_and_then(done << 8, 1 << 8)?;
                look_ahead(&order[done..], &model.table.weights, width);
                let progress = (epoch as f32 + done as f32 / order.len() as f32) / epochs as f32;
                let rate = options.learning_rate.unwrap_or(0.0) * (1.0 - progress);
                // A very rare class would otherwise throw the weights far off in one step.
                let rate = (rate * class_weights[lesson.class as usize]).min(rate.max(1.0));
                loss += model.learn(lesson, rate, &mut pass);
            }
            require!(loss.is_finite(), "training diverged; lower `learning_rate`");
            losses.push(loss / order.len() as f64);
        }
        Ok((model, losses))
    }

    pub fn scores(&self, terms: &[u32], scores: &mut [f64]) {
        scores.copy_from_slice(&self.passed(terms).scores);
    }

    pub fn calibrate(&mut self, calibration: &Calibration) {
        calibration.absorb(&mut self.output.weights, &mut self.output.biases);
    }

    /// What each term adds to this mix of the classes' scores, in a document or on its own. The
    /// hidden units count as the document leaves them, or else as half open.
    pub fn effects(&self, mix: &[f64], document: Option<&[u32]>) -> impl Fn(u32) -> f64 {
        let mut direction = self.output.back(mix);
        if let Some(hidden) = &self.hidden {
            let units = document.map(|terms| self.passed(terms).units);
            for (at, step) in direction.iter_mut().enumerate() {
                *step *= units.as_ref().map_or(0.5, |units| f64::from(units[at] > 0.0));
            }
            direction = hidden.back(&direction);
        }
        self.table
            .effects(direction, document.map(|terms| inverse(sizes(&self.table.scales, terms)[0])))
    }

    fn pass(&self) -> Pass {
        let units = self.hidden.as_ref().map_or(0, |hidden| hidden.biases.len());
        let (mean, classes) = (vec![0.0; self.table.width], self.output.biases.len());
        Pass {
            steps: [mean.clone(), vec![0.0; units], vec![0.0; classes]],
            mean,
            units: vec![0.0; units],
            scores: vec![0.0; classes],
        }
    }

    fn passed(&self, terms: &[u32]) -> Pass {
        let mut pass = self.pass();
        self.forward(terms, sizes(&self.table.scales, terms)[0], &mut pass);
        pass
    }

    fn forward(&self, terms: &[u32], size: f32, pass: &mut Pass) {
        let Pass { mean, units, scores, steps: [.., outputs] } = pass;
        sum_rows(Level::current(), &self.table.weights, terms, mean);
        mean.iter_mut().for_each(|sum| *sum *= inverse(size));
        if let Some(hidden) = &self.hidden {
            hidden.forward(mean, units);
            units.iter_mut().for_each(|unit| *unit = unit.max(0.0));
        }
        self.output.forward(if self.hidden.is_some() { units } else { mean }, outputs);
        scores.iter_mut().zip(outputs).for_each(|(score, output)| *score = f64::from(*output));
    }

    /// Takes one step, and returns the loss before it.
    fn learn(&mut self, lesson: &Lesson, rate: f32, pass: &mut Pass) -> f64 {
        let (terms, [size, squares], class) = (lesson.terms, lesson.sizes, lesson.class as usize);
        self.forward(terms, size, pass);
        let Pass { mean, units, scores, steps: [mean_steps, unit_steps, steps] } = pass;
        softmax(scores);
        for (at, (step, chance)) in steps.iter_mut().zip(&*scores).enumerate() {
            let error = f32::from(at == class) - *chance as f32;
            // Subnormal numbers are slow, and so small an error changes nothing.
            *step = if error.abs() < 1e-9 { 0.0 } else { rate * error };
        }
        if let Some(hidden) = &mut self.hidden {
            self.output.learn(units, steps, unit_steps);
            unit_steps
                .iter_mut()
                .zip(units)
                .for_each(|(step, unit)| *step *= f32::from(*unit > 0.0));
            hidden.learn(mean, unit_steps, mean_steps);
        } else {
            self.output.learn(mean, steps, mean_steps);
        }
        mean_steps.iter_mut().for_each(|step| *step *= size * inverse(squares));
        let TermTable { scales, weights, .. } = &mut self.table;
        add_to_rows(Level::current(), weights, terms, scales, mean_steps);
        -(scores[class] + 1e-30).ln()
    }

    pub fn store<'a>(&'a self, file: &mut Writer<'a>) {
        self.table.store(file);
        self.hidden.as_ref().inspect(|hidden| hidden.store("hidden", file));
        self.output.store("output", file);
    }

    pub fn restore(
        file: &Container,
        [classes, terms]: [usize; 2],
        options: &ClassifierOptions,
    ) -> Result<Self> {
        let [width, hidden] = shape(options);
        Ok(Self {
            table: TermTable::restore(file, terms, width)?,
            hidden: (hidden > 0)
                .then(|| Layer::restore("hidden", width, hidden, file))
                .transpose()?,
            output: Layer::restore(
                "output",
                if hidden > 0 { hidden } else { width },
                classes,
                file,
            )?,
        })
    }
}

/// The sizes of a vector and of the hidden layer.
fn shape(options: &ClassifierOptions) -> [usize; 2] {
    [options.vector_size.unwrap_or(1), options.hidden_size.unwrap_or(0)]
}

/// One document on its way through the layers.
struct Pass {
    mean: Vec<f32>,
    units: Vec<f32>,
    scores: Vec<f64>,
    /// How each of the three should change.
    steps: [Vec<f32>; 3],
}

/// A dense layer.
struct Layer {
    /// Outputs × inputs.
    weights: Vec<f32>,
    biases: Vec<f32>,
}

impl Layer {
    /// Each output's weights have a length of about 1.
    fn random(inputs: usize, outputs: usize, random: &mut Random) -> Self {
        let limit = (3.0 / inputs as f32).sqrt();
        let weights = (0..inputs * outputs).map(|_| limit * random.signed()).collect();
        // Term vectors start at 0, and a hidden unit at 0 would never learn.
        Self { weights, biases: vec![0.1; outputs] }
    }

    fn inputs(&self) -> usize {
        self.weights.len() / self.biases.len()
    }

    fn forward(&self, inputs: &[f32], outputs: &mut [f32]) {
        let (level, rows) = (Level::current(), self.weights.chunks(inputs.len()));
        for ((output, row), bias) in outputs.iter_mut().zip(rows).zip(&self.biases) {
            *output = bias + textmill_kernels::dot(level, row, inputs);
        }
    }

    /// Moves the outputs along `steps`, and sets the steps that the inputs should take.
    fn learn(&mut self, inputs: &[f32], steps: &[f32], input_steps: &mut [f32]) {
        input_steps.fill(0.0);
        let rows = self.weights.chunks_mut(inputs.len()).zip(&mut self.biases);
        for ((row, bias), &step) in rows.zip(steps).filter(|(_, step)| **step != 0.0) {
            for ((weight, input), input_step) in row.iter_mut().zip(inputs).zip(&mut *input_steps) {
                *input_step += step * *weight;
                *weight += step * input;
            }
            *bias += step;
        }
    }

    /// The gradient of a mix of the outputs.
    fn back(&self, mix: &[f64]) -> Vec<f64> {
        let mut gradient = vec![0.0; self.inputs()];
        for (row, share) in self.weights.chunks(self.inputs()).zip(mix) {
            gradient.iter_mut().zip(row).for_each(|(sum, &it)| *sum += share * f64::from(it));
        }
        gradient
    }

    fn store<'a>(&'a self, name: &str, file: &mut Writer<'a>) {
        file.matrix(&format!("{name}.weights"), &self.weights, self.inputs());
        file.array(&format!("{name}.biases"), &self.biases);
    }

    fn restore(name: &str, inputs: usize, outputs: usize, file: &Container) -> Result<Self> {
        let weights = file.array(&format!("{name}.weights"), Some(inputs * outputs))?;
        Ok(Self { weights, biases: file.array(&format!("{name}.biases"), Some(outputs))? })
    }
}
