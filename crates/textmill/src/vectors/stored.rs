//! Vectors in a `.tm` file.

use super::{LONGEST, Storage, Training, Vectors};
use crate::files::container::{Container, Writer};
use crate::{Result, Tokenizer, Vocab};

impl Vectors {
    pub(crate) fn store<'a>(&'a self, file: &mut Writer<'a>) {
        file.set("vector_size", self.size);
        if let Some(training) = &self.training {
            file.set("options", &training.options);
            file.set("documents", training.documents);
            file.set("losses", &training.losses);
        }
        self.vocab.store(file);
        file.matrix("vectors", self.values(), self.size);
    }

    /// `tokenizer` is there if the vectors were trained.
    pub(crate) fn restore(tokenizer: Option<Tokenizer>, file: &Container) -> Result<Self> {
        let (vocab, size) = (Vocab::restore(file)?, file.get::<usize>("vector_size")?);
        if vocab.is_empty() || !(1..=LONGEST).contains(&size) {
            return Err(file.damaged("its sizes are out of range"));
        }
        let training = tokenizer.map(|tokenizer| {
            Ok::<_, crate::Error>(Training {
                tokenizer,
                options: file.get("options")?,
                documents: file.get("documents")?,
                losses: file.get("losses")?,
            })
        });
        let len = vocab.len() * size;
        let values = match file.mapped::<f32>("vectors", len)? {
            Some((mapping, range)) => Storage::Mapped(mapping, range),
            None => Storage::Owned(file.array("vectors", Some(len))?),
        };
        Ok(Self {
            values,
            ..Self::from_parts(vocab.into(), size, Vec::new(), training.transpose()?)
        })
    }

    /// The first `limit` words.
    pub(super) fn first(&self, limit: usize) -> Self {
        let vocab = self.vocab.first(limit);
        let values = self.values()[..vocab.len() * self.size].to_vec();
        Self::from_parts(vocab.into(), self.size, values, self.training.clone())
    }
}
