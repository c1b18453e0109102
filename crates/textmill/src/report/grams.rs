//! The commonest n-grams. Distinct ones grow with the corpus, so they are not all kept.

use serde::Serialize;

use super::frequent::{Frequent, Leader};
use super::{LISTED, shortened};
use crate::random::Random;
use crate::{Ragged, Result, Run, Strings};

/// The n-grams whose counters are fetched together.
const BLOCK: usize = 64;

#[derive(Serialize)]
pub(super) struct Gram {
    text: String,
    /// The true count is from `count` to `at_most`, and nearly always they are equal.
    count: u32,
    at_most: u32,
}

/// Counts runs of two or three tokens within documents.
#[derive(Default)]
pub(super) struct GramCounter<const N: usize>(Frequent<[u32; N], LISTED>);

impl<const N: usize> GramCounter<N> {
    pub fn add(&mut self, rows: &Ragged, run: &Run) -> Result<()> {
        let (mut block, mut met) = (Vec::with_capacity(BLOCK), 0);
        for row in rows.iter() {
            for gram in row.array_windows::<N>() {
                let first_two = u64::from(gram[0]) << 32 | u64::from(gram[1]);
                let hash = Random::new(first_two).at(gram.get(2).map_or(0, |&id| id as usize));
                self.0.prefetch(hash);
                block.push((hash, gram));
                if block.len() == BLOCK {
                    self.count(&mut block);
                    met += BLOCK;
                    run.check_now_and_then(met, BLOCK)?;
                }
            }
        }
        self.count(&mut block);
        Ok(())
    }

    fn count(&mut self, block: &mut Vec<(u64, &[u32; N])>) {
        block.drain(..).for_each(|(hash, gram)| self.0.add(hash, || *gram));
    }

    /// Those that occur more than once, the commonest first.
    pub fn finish(&self, tokens: &Strings, separator: &str) -> Vec<Gram> {
        let gram = |&Leader { hash, count, detail: ids }: &Leader<[u32; N]>| {
            let text = shortened(&ids.map(|id| &tokens[id as usize]).join(separator));
            Gram { text, count, at_most: self.0.ceiling(hash) }
        };
        let mut grams = Vec::from_iter(self.0.leaders.iter().map(gram));
        grams.sort_by(|a, b| b.count.cmp(&a.count).then_with(|| a.text.cmp(&b.text)));
        grams
    }
}
