//! Places words on a plane so that neighbours lie together.
//!
//! Words start at their first two principal components, which settles the map as a whole. Then, as
//! in UMAP (McInnes, Healy and Melville, 2018), each is drawn to its neighbours and pushed from
//! random others. The kernel is t-SNE's, 1 / (1 + d²), which every processor rounds alike.

use crate::random::{Random, below};
use crate::vectors::unit;
use crate::{Result, Run, Vectors};

const POWER_STEPS: usize = 20;
const EPOCHS: usize = 500;
/// The random words that push a word each time that a neighbour draws it.
const PUSHES: usize = 8;
/// The width of the map at the start, in units of the kernel.
const START_WIDTH: f32 = 20.0;
/// The strengths of the two forces in the first epoch. They fade to nothing.
const PULL: f32 = 4.0;
const PUSH: f32 = 16.0;

type Place = [f32; 2];

/// A place, from 0 to 1 on each axis, for each of the first words. `neighbours` are among those.
pub(super) fn lay_out(
    vectors: &Vectors,
    neighbours: &[Vec<(u32, f32)>],
    run: &Run,
) -> Result<Vec<Place>> {
    let mut random = Random::new(0);
    let mut places = principal_components(vectors, neighbours.len(), &mut random, run)?;
    normalize(&mut places);
    // Equal vectors would never part.
    places.iter_mut().flatten().for_each(|it| *it = *it * START_WIDTH + random.signed() / 100.0);

    for epoch in 0..EPOCHS {
        run.advance_by_count("mapping", epoch, Some(EPOCHS));
        run.check()?;
        let rate = 1.0 - epoch as f32 / EPOCHS as f32;
        for (word, nearest) in neighbours.iter().enumerate().filter(|(_, it)| !it.is_empty()) {
            // The lowest of three draws favours the nearer neighbours.
            let rank = below(random.next().min(random.next()).min(random.next()), nearest.len());
            let neighbour = nearest[rank].0 as usize;
            let pull = step(places[word], places[neighbour], |kernel| -PULL * kernel);
            let mut sum = pull;
            for _ in 0..PUSHES {
                let other = places[below(random.next(), places.len())];
                let push = step(places[word], other, |kernel| PUSH * kernel * kernel);
                sum = [sum[0] + push[0], sum[1] + push[1]];
            }
            for axis in 0..2 {
                places[word][axis] += rate * sum[axis];
                places[neighbour][axis] -= rate * pull[axis];
            }
        }
    }
    normalize(&mut places);
    Ok(places)
}

/// How `place` moves away from `other`, under a force that goes by the kernel.
#[inline]
fn step(place: Place, other: Place, force: impl Fn(f32) -> f32) -> Place {
    let [x, y] = [place[0] - other[0], place[1] - other[1]];
    let force = force(1.0 / (1.0 + x * x + y * y));
    [x * force, y * force]
}

/// Of the first words' directions, by power iteration. The scale of each axis is arbitrary.
fn principal_components(
    vectors: &Vectors,
    words: usize,
    random: &mut Random,
    run: &Run,
) -> Result<Vec<Place>> {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    let add = |sum: &mut [f32], times: f32, row: &[f32]| {
        sum.iter_mut().zip(row).for_each(|(sum, value)| *sum += times * value);
    };
    let size = vectors.vector_size();
    let mut rows = Vec::from_iter((0..words as u32).map(|row| unit(vectors.row(row))));
    let mut mean = vec![0.0; size];
    rows.iter().for_each(|row| add(&mut mean, 1.0 / words as f32, row));
    rows.iter_mut().for_each(|row| add(row, -1.0, &mean));

    let mut places = vec![[0.0; 2]; words];
    for axis in 0..2 {
        let mut direction = Vec::from_iter((0..size).map(|_| random.signed()));
        for _ in 0..POWER_STEPS {
            run.check()?;
            let mut next = vec![0.0; size];
            rows.iter().for_each(|row| add(&mut next, dot(row, &direction), row));
            direction = unit(&next);
        }
        for (row, place) in rows.iter_mut().zip(&mut places) {
            place[axis] = dot(row, &direction);
            add(row, -place[axis], &direction);
        }
    }
    Ok(places)
}

/// Stretches each axis to run from 0 to 1.
fn normalize(places: &mut [Place]) {
    for axis in 0..2 {
        let values = || places.iter().map(|place| place[axis]);
        let (low, high) = (values().fold(f32::MAX, f32::min), values().fold(f32::MIN, f32::max));
        for place in &mut *places {
            place[axis] = if low < high { (place[axis] - low) / (high - low) } else { 0.5 };
        }
    }
}
