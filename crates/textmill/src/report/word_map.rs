//! The commonest words of some vectors, with their places and their neighbours.

use foldhash::HashMap;
use serde::Serialize;

use super::layout::lay_out;
use super::{EXAMPLES, shortened};
use crate::{Method, Query, Result, Run, SearchOptions, Vectors};

#[derive(Serialize)]
pub(super) struct WordMap {
    count: usize,
    vector_size: usize,
    method: Option<Method>,
    losses: Vec<f64>,
    /// Those on the map, and then their neighbours that are not.
    words: Vec<String>,
    /// From 0 to 1 on each axis.
    places: Vec<[f64; 2]>,
    /// For each word on the map, the nearest of all words: a place in `words`, and the cosine.
    neighbours: Vec<Vec<(usize, f64)>>,
}

impl WordMap {
    pub fn new(vectors: &Vectors, most: usize, run: &Run) -> Result<Self> {
        let keys = vectors.vocab().tokens();
        let query = |word: &str| Query { positive: vec![word.into()], negative: Vec::new() };
        let queries = Vec::from_iter(keys.iter().take(most).map(query));
        let nearest = |restrict_vocab| {
            let options = SearchOptions { topn: EXAMPLES, restrict_vocab, ..Default::default() };
            vectors.most_similar(&queries, &options, run)
        };
        let on_map = nearest(Some(most))?;
        let places = lay_out(vectors, &on_map, run)?;
        let among_all = if most < keys.len() { nearest(None)? } else { on_map };

        let mut words = Vec::from_iter(keys.iter().take(most).map(shortened));
        let mut others = HashMap::default();
        let mut listed = |(row, cosine): (u32, f32)| {
            let add = || {
                words.push(shortened(&keys[row as usize]));
                words.len() - 1
            };
            let is_on_map = (row as usize) < most;
            let at = if is_on_map { row as usize } else { *others.entry(row).or_insert_with(add) };
            (at, rounded(cosine, 1e3))
        };
        let neighbours =
            among_all.into_iter().map(|hits| hits.into_iter().map(&mut listed).collect()).collect();
        let training = vectors.training();
        Ok(Self {
            count: keys.len(),
            vector_size: vectors.vector_size(),
            method: training.map(|training| training.options.method),
            losses: training.map(|training| training.losses.clone()).unwrap_or_default(),
            words,
            places: places.into_iter().map(|place| place.map(|it| rounded(it, 1e4))).collect(),
            neighbours,
        })
    }
}

/// Digits that no one sees would double the size of the page.
fn rounded(value: f32, scale: f64) -> f64 {
    (f64::from(value) * scale).round() / scale
}
