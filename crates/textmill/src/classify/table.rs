//! A row of weights for each term: the first layer of the linear and the embedding model.

use textmill_kernels::{Level, sum_rows};

use crate::Result;
use crate::files::container::{Container, Writer};

pub(super) struct TermTable {
    /// How much each term counts in a document.
    pub scales: Vec<f32>,
    /// Terms × `width`, with the scales multiplied in.
    pub weights: Vec<f32>,
    pub width: usize,
}

impl TermTable {
    /// The sum of these terms' rows, times `factor`.
    pub fn sum(&self, terms: &[u32], factor: f32) -> Vec<f32> {
        let mut sums = vec![0.0; self.width];
        sum_rows(Level::current(), &self.weights, terms, &mut sums);
        sums.iter_mut().for_each(|sum| *sum *= factor);
        sums
    }

    /// What each term adds along `direction`: in a document whose sum is multiplied by `factor`, or
    /// else in one that has only this term.
    pub fn effects(&self, direction: Vec<f64>, factor: Option<f32>) -> impl Fn(u32) -> f64 {
        move |term| {
            let row = &self.weights[term as usize * self.width..][..self.width];
            let sum: f64 = row.iter().zip(&direction).map(|(&it, step)| f64::from(it) * step).sum();
            sum * f64::from(factor.unwrap_or_else(|| inverse(self.scales[term as usize])))
        }
    }

    pub fn store<'a>(&'a self, file: &mut Writer<'a>) {
        file.array("scales", &self.scales);
        file.matrix("weights", &self.weights, self.width);
    }

    pub fn restore(file: &Container, terms: usize, width: usize) -> Result<Self> {
        let weights = file.array("weights", Some(terms * width))?;
        Ok(Self { scales: file.array("scales", Some(terms))?, weights, width })
    }
}

/// The sum of these terms' scales, and that of their squares.
pub(super) fn sizes(scales: &[f32], terms: &[u32]) -> [f32; 2] {
    let add = |[sum, squares]: [f32; 2], &term: &u32| {
        let scale = scales[term as usize];
        [sum + scale, squares + scale * scale]
    };
    terms.iter().fold([0.0; 2], add)
}

/// 1 / `size`, or 0 for a document with no terms.
pub(super) fn inverse(size: f32) -> f32 {
    if size > 0.0 { size.recip() } else { 0.0 }
}
