//! Lists of indices with weights: the terms of each document, or the documents of each term.

use textmill_kernels::{prefetch, will_write};

use crate::{Result, Run};

/// A sparse matrix in compressed rows.
pub(super) struct Lists {
    pub offsets: Vec<usize>,
    pub indices: Vec<u32>,
    pub weights: Vec<f32>,
}

impl Lists {
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn get(&self, list: usize) -> (&[u32], &[f32]) {
        let place = self.offsets[list]..self.offsets[list + 1];
        (&self.indices[place.clone()], &self.weights[place])
    }

    /// The transpose, of `width` lists. Two threads each deal one of the arrays.
    pub fn transposed(&self, width: usize, run: &Run) -> Result<Self> {
        let mut offsets = vec![0; width + 1];
        self.indices.iter().for_each(|&index| offsets[index as usize + 1] += 1);
        (1..=width).for_each(|list| offsets[list] += offsets[list - 1]);
        let deal = |is_weights: bool| {
            let (mut next, mut dealt) = (offsets.clone(), vec![0; self.indices.len()]);
            will_write(&mut dealt);
            for list in 0..self.len() {
                run.check_now_and_then(list << 6, 1 << 6)?;
                for at in self.offsets[list]..self.offsets[list + 1] {
                    self.indices.get(at + 24).inspect(|&&it| prefetch(&dealt, next[it as usize]));
                    let place = &mut next[self.indices[at] as usize];
                    dealt[*place] =
                        if is_weights { self.weights[at].to_bits() } else { list as u32 };
                    *place += 1;
                }
            }
            Ok(dealt)
        };
        let dealt = run.collect("indexing", [false, true], deal)?;
        let [indices, weights] = dealt.try_into().expect("there were two tasks");
        Ok(Self { offsets, indices, weights: bytemuck::cast_vec(weights) })
    }

    /// Scales each list to length 1.
    pub fn normalise(&mut self) {
        for ends in self.offsets.windows(2) {
            let weights = &mut self.weights[ends[0]..ends[1]];
            let length = weights.iter().map(|&it| f64::from(it).powi(2)).sum::<f64>().sqrt();
            weights.iter_mut().for_each(|weight| *weight = (f64::from(*weight) / length) as f32);
        }
    }
}
