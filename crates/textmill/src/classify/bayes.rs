//! Multinomial naive Bayes. The counts are the model; the logarithms follow from them.

use super::ClassifierOptions;
use super::sample::Sample;
use crate::files::container::{Container, Writer};
use crate::{Result, Run};

/// Less smoothing would rule a class out for one word that it never had.
const LEAST_ALPHA: f64 = 1e-10;

pub(super) struct Bayes {
    /// Terms × classes: the sum of each term's values in each class.
    pub counts: Vec<f64>,
    /// The number of documents in each class.
    pub sizes: Vec<u64>,
    /// Terms × classes: ln P(term | class).
    logs: Vec<f64>,
    log_priors: Vec<f64>,
}

impl Bayes {
    pub fn train(sample: &Sample, run: &Run) -> Result<Self> {
        let classes = sample.sizes.len();
        let mut counts = vec![0.0; sample.terms * classes];
        textmill_kernels::will_write(&mut counts);
        for (done, &example) in sample.examples.iter().enumerate() {
            run.check_now_and_then(done << 8, 1 << 8)?;
            let own = &mut counts[example.class as usize..];
            for (&term, value) in
                sample.terms_of(example).iter().zip(sample.rows.values(example.row))
            {
                own[term as usize * classes] += value;
            }
        }
        Ok(Self::new(counts, sample.sizes.clone(), sample.options))
    }

    /// A term that no class has is left out, as if it were not in the vocabulary.
    pub fn new(counts: Vec<f64>, sizes: Vec<u64>, options: &ClassifierOptions) -> Self {
        let (classes, alpha) = (sizes.len(), options.alpha.unwrap_or(1.0).max(LEAST_ALPHA));
        let is_seen = |counts: &[f64]| counts.iter().any(|&count| count > 0.0);
        let mut totals = vec![0.0; classes];
        for counts in counts.chunks(classes).filter(|counts| is_seen(counts)) {
            totals.iter_mut().zip(counts).for_each(|(total, count)| *total += count + alpha);
        }
        totals.iter_mut().for_each(|total| *total = total.ln());

        let (mut logs, log_alpha) = (vec![0.0; counts.len()], alpha.ln());
        textmill_kernels::will_write(&mut logs);
        for (logs, counts) in
            logs.chunks_mut(classes).zip(counts.chunks(classes)).filter(|it| is_seen(it.1))
        {
            for ((log, &count), total) in logs.iter_mut().zip(counts).zip(&totals) {
                *log = if count == 0.0 { log_alpha } else { (count + alpha).ln() } - total;
            }
        }
        let documents = sizes.iter().map(|&size| size as f64).sum::<f64>();
        let log_prior = |&size: &u64| match options.class_weight {
            Some(_) if size > 0 => -(classes as f64).ln(),
            _ => (size as f64 / documents).ln(),
        };
        Self { log_priors: sizes.iter().map(log_prior).collect(), counts, sizes, logs }
    }

    pub fn scores(&self, terms: &[u32], values: &[f64], scores: &mut [f64]) {
        scores.copy_from_slice(&self.log_priors);
        for (&term, value) in terms.iter().zip(values) {
            scores.iter_mut().zip(self.row(term)).for_each(|(score, log)| *score += value * log);
        }
    }

    /// What each term adds to this mix of the classes' scores, for each unit of its value.
    pub fn effects<'a>(&'a self, mix: &'a [f64]) -> impl Fn(u32) -> f64 {
        |term| self.row(term).iter().zip(mix.iter()).map(|(log, share)| log * share).sum()
    }

    fn row(&self, term: u32) -> &[f64] {
        &self.logs[term as usize * self.sizes.len()..][..self.sizes.len()]
    }

    pub fn store<'a>(&'a self, file: &mut Writer<'a>) {
        file.matrix("term_counts", &self.counts, self.sizes.len());
        file.array("class_counts", &self.sizes);
    }

    pub fn restore(
        file: &Container,
        [classes, terms]: [usize; 2],
        options: &ClassifierOptions,
    ) -> Result<Self> {
        let counts = file.array("term_counts", Some(terms * classes))?;
        Ok(Self::new(counts, file.array("class_counts", Some(classes))?, options))
    }
}
