//! The tokens that a model does not know.

use serde::Serialize;

use super::{Counted, LISTED};
use crate::vocab::Role;
use crate::{Analyzer, Model, Strings};

#[derive(Serialize)]
pub(super) struct Unknown {
    pub tokens: u64,
    distinct: usize,
    commonest: Vec<Counted>,
}

impl Unknown {
    /// `None` unless the model has a vocabulary of whole tokens.
    pub fn new(model: &Model, tokens: &Strings, counts: &[u64]) -> Option<Self> {
        let vocab = match model {
            // Imported vectors also answer to their keys in lower case.
            Model::Vectors(vectors) => vectors.counter().ok()?.vocab(),
            _ => model.vocab().filter(|_| has_whole_tokens(model)),
        }?;
        // A subword model gives its special tokens itself, while other text never finds them.
        let has_pieces = model.tokenizer().is_some_and(|it| it.subword_model().is_some());
        let unknown_id = vocab.special(Role::Unknown);
        let is_known = |token| match has_pieces {
            true => vocab.id(token) != unknown_id,
            false => vocab.get(token).is_some() && vocab.special_tokens().all(|it| it != token),
        };
        let counted = tokens.iter().zip(counts.iter().copied());
        let unknown = Vec::from_iter(counted.filter(|&(token, _)| !is_known(token)));
        Some(Self {
            tokens: unknown.iter().map(|(_, count)| count).sum(),
            distinct: unknown.len(),
            commonest: Counted::commonest(unknown.into_iter(), LISTED),
        })
    }
}

fn has_whole_tokens(model: &Model) -> bool {
    let of = |it: crate::VocabOptions| (it.ngram_range, it.analyzer);
    let ((shortest, _), analyzer) = match model {
        Model::Encoder(encoder) => of(encoder.options().vocab),
        Model::Vectorizer(vectorizer) => of(vectorizer.options().vocab),
        Model::Classifier(it) => {
            (it.options().ngram_range.unwrap_or((1, 1)), it.options().analyzer)
        }
        Model::Index(index) => (index.options().ngram_range, index.options().analyzer),
        Model::Tokenizer(_) | Model::Vocab(_) | Model::Vectors(_) => return true,
    };
    shortest == 1 && analyzer != Analyzer::CharWb
}
