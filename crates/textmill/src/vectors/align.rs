//! Vectors in the order of another vocabulary.

use xxhash_rust::xxh3::xxh3_64;

use super::{Dense, Vectors};
use crate::buffers::UNKNOWN;
use crate::encode::cells;
use crate::random::Random;
use crate::vocab::{Role, TermRules};
use crate::{Result, Tokenizer, Vocab};

impl Vectors {
    /// An embedding matrix with a row for each id of `vocab`, and whether each was found.
    ///
    /// A token takes the vector of the same key, or else of the commonest key that `tokenizer`, which
    /// made the vocabulary, would turn into it. `<pad>` gets zeros, and any other token a random row
    /// at the vectors' scale, which depends on the token and `seed` alone.
    ///
    /// # Errors
    /// If the matrix would pass 2³² cells.
    pub fn matrix_for(
        &self,
        vocab: &Vocab,
        tokenizer: &Tokenizer,
        seed: u64,
    ) -> Result<(Dense, Vec<bool>)> {
        let mut matrix = vec![0.0; cells(vocab.len(), self.size, "set `max_features`")?];
        let (rows, pad) = (self.rows_for(vocab, tokenizer), vocab.special(Role::Pad));
        let sample = self.values().chunks(self.size).step_by(self.vocab.len() / 2000 + 1);
        let count = sample.len() * self.size;
        // A uniform draw up to this has the vectors' own mean square.
        let scale = (3.0 * sample.flatten().map(|&it| f64::from(it).powi(2)).sum::<f64>()
            / count as f64)
            .sqrt() as f32;

        let mut found = vec![false; vocab.len()];
        for (id, values) in
            matrix.chunks_mut(self.size).enumerate().filter(|(id, _)| Some(*id as u32) != pad)
        {
            found[id] = rows[id] != UNKNOWN;
            if found[id] {
                values.copy_from_slice(self.row(rows[id]));
            } else {
                let mut random = Random::new(seed ^ xxh3_64(vocab.tokens()[id].as_bytes()));
                values.fill_with(|| scale * random.signed());
            }
        }
        Ok((Dense { values: matrix, columns: self.size }, found))
    }

    /// The row for each token of `vocab`, or [`UNKNOWN`].
    pub(crate) fn rows_for(&self, vocab: &Vocab, tokenizer: &Tokenizer) -> Vec<u32> {
        let mut rows: Vec<_> =
            vocab.tokens().iter().map(|token| self.vocab.get(token).unwrap_or(UNKNOWN)).collect();
        let rules = TermRules::for_tokens(tokenizer);
        for (row, key) in (0..).zip(self.vocab.tokens().iter()) {
            let id = rules
                .normalised(key)
                .filter(|token| token != key)
                .and_then(|token| vocab.get(&token));
            id.filter(|&id| rows[id as usize] == UNKNOWN).inspect(|&id| rows[id as usize] = row);
        }
        for (row, token) in
            rows.iter_mut().zip(vocab.tokens().iter()).filter(|(row, _)| **row == UNKNOWN)
        {
            *row = self.find(token).unwrap_or(UNKNOWN);
        }
        rows
    }
}
