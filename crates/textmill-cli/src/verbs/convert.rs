use std::path::{Path, PathBuf};

use clap::Args;
use textmill::{Output, Result, VectorFormat, Vectors};

use super::encode::into_encoder;
use crate::files::{load, refuse_overlap};
use crate::job::Job;

#[derive(Args)]
pub struct Convert {
    /// Vectors: .tm, word2vec text or binary, GloVe text or fastText .vec, also in gzip or zstd.
    vectors: PathBuf,

    /// Where to write: .tm, .vec or .txt, .glove, .bin (the last four also with .gz or .zst), or
    /// .tsv for the TensorBoard projector.
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,

    /// Read only this many of the first words.
    #[arg(long, value_name = "N")]
    limit: Option<usize>,

    /// Write an embedding matrix with a row for each id of this encoder, as .npy or .tsv.
    #[arg(long, value_name = "FILE")]
    encoder: Option<PathBuf>,

    /// The seed of the rows for words that have no vector.
    #[arg(long, default_value = "1", value_name = "N", requires = "encoder")]
    seed: u64,
}

impl Convert {
    pub fn run(self, job: &Job) -> Result<()> {
        let format =
            self.encoder.is_none().then(|| VectorFormat::for_path(&self.output)).transpose()?;
        let companion = format.and_then(|format| format.companion(&self.output));
        let outputs: Vec<&Path> =
            [self.output.as_path()].into_iter().chain(companion.as_deref()).collect();
        refuse_overlap(
            [self.vectors.as_path()].into_iter().chain(self.encoder.as_deref()),
            &outputs,
        )?;

        let vectors = Vectors::load_verified(&self.vectors, self.limit, &job.run)?;
        let Some(path) = &self.encoder else { return vectors.save(&self.output, &job.run) };
        let (encoder, mut output) =
            (load(path, "encoder", into_encoder)?, Output::create(&self.output)?);
        let (matrix, found) =
            vectors.matrix_for(encoder.vocab(), encoder.tokenizer(), self.seed)?;
        matrix.write(&mut output, &job.run)?;
        job.say(&format!(
            "{} of {} ids have a vector",
            found.iter().filter(|&&it| it).count(),
            found.len()
        ));
        output.finish()
    }
}
