//! Questions about neighbours.

use textmill_kernels::{Probe, SLAB};

use super::{Vectors, cosine, unit};
use crate::Result;
use crate::error::require;
use crate::options::{choice, options};

options! {
    /// How neighbours are found.
    pub struct SearchOptions {
        /// The number of neighbours.
        [arg(long, default_value = "10", value_name = "N")]
        topn: usize = 10,

        /// How positive and negative words are combined.
        [arg(long, default_value = "add")]
        method: Objective = Objective::Add,

        /// Look only among this many of the first, commonest words.
        [arg(long, value_name = "N")]
        restrict_vocab: Option<usize> = None,
    }
}

choice! {
    /// How positive and negative words are combined.
    pub enum Objective {
        /// 3CosAdd: the cosine with the sum of their directions.
        Add,
        /// 3CosMul: the product of the positive words' similarities over that of the negative ones.
        Mul,
    }
}

/// A word or a vector.
#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    /// A word, which counts by its direction alone and is left out of the answer.
    Word(String),
    /// A vector, as it is.
    Vector(Vec<f32>),
}

impl From<&str> for Term {
    fn from(word: &str) -> Self {
        Self::Word(word.into())
    }
}

/// What to be near, and what to be far from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Query {
    /// What to be near.
    pub positive: Vec<Term>,
    /// What to be far from.
    pub negative: Vec<Term>,
}

/// A query as directions.
pub(super) struct Target {
    /// One for [`Objective::Add`]; else the positive ones and then the negative.
    pub directions: Vec<Vec<f32>>,
    /// `None` for [`Objective::Add`].
    pub positives: Option<usize>,
    pub left_out: Vec<u32>,
    /// The lowest score of a hit.
    pub least: f32,
    /// Rows with no direction are no hits.
    pub skips_zeros: bool,
}

impl Vectors {
    pub(super) fn target(&self, query: &Query, objective: Objective) -> Result<Target> {
        require!(
            !query.positive.is_empty() || !query.negative.is_empty(),
            "a query needs a word or a vector"
        );
        let (mut vectors, mut left_out) = (Vec::new(), Vec::new());
        for term in query.positive.iter().chain(&query.negative) {
            vectors.push(match term {
                Term::Word(word) => {
                    unit(self.row(self.require(word).inspect(|&row| left_out.push(row))?))
                }
                Term::Vector(vector) => {
                    let is_sound =
                        vector.len() == self.size && vector.iter().all(|value| value.is_finite());
                    require!(is_sound, "a query's vector must have {} finite values", self.size);
                    vector.clone()
                }
            });
        }
        Ok(Target::new(vectors, query.positive.len(), objective, left_out))
    }
}

impl Target {
    pub fn new(
        vectors: Vec<Vec<f32>>,
        positives: usize,
        objective: Objective,
        left_out: Vec<u32>,
    ) -> Self {
        let (least, skips_zeros) = (f32::MIN, false);
        if objective == Objective::Mul {
            let directions = vectors.iter().map(|it| unit(it)).collect();
            return Self { directions, positives: Some(positives), left_out, least, skips_zeros };
        }
        let mut sum = vec![0.0; vectors[0].len()];
        for (at, vector) in vectors.iter().enumerate() {
            sum.iter_mut()
                .zip(vector)
                .for_each(|(sum, value)| *sum += if at < positives { *value } else { -value });
        }
        Self { directions: vec![unit(&sum)], positives: None, left_out, least, skips_zeros }
    }

    pub fn score(&self, row: &[f32]) -> f32 {
        let Some(positives) = self.positives else { return cosine(&self.directions[0], row) };
        let product = |directions: &[Vec<f32>]| {
            directions.iter().map(|it| similarity(cosine(it, row))).product()
        };
        ratio(product(&self.directions[..positives]), product(&self.directions[positives..]))
    }

    /// Turns estimates of each direction's cosines into ceilings of [`Self::score`], in the first.
    pub fn ceilings(&self, probes: &[Probe], errors: &[f32; SLAB], cosines: &mut [[f32; SLAB]]) {
        let Some(positives) = self.positives else {
            return cosines[0]
                .iter_mut()
                .zip(errors)
                .for_each(|(it, error)| *it += error + probes[0].error);
        };
        let mut products = [[1.0; SLAB]; 2];
        for (at, (probe, cosines)) in probes.iter().zip(&*cosines).enumerate() {
            let (products, sign) =
                if at < positives { (&mut products[0], 1.0) } else { (&mut products[1], -1.0) };
            for ((product, cosine), error) in products.iter_mut().zip(cosines).zip(errors) {
                *product *= similarity(cosine + sign * (error + probe.error));
            }
        }
        cosines[0] = std::array::from_fn(|row| ratio(products[0][row], products[1][row]));
    }
}

fn similarity(cosine: f32) -> f32 {
    ((1.0 + cosine) / 2.0).max(0.0)
}

/// With gensim's guard against dividing by zero.
fn ratio(positive: f32, negative: f32) -> f32 {
    positive / (negative + 1e-6)
}
