use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use textmill::{
    Averaging, EmbedOptions, Model, Result, Tokenizer, TokenizerOptions, VectorFormat, Vectors,
};

use super::NoOptions;
use crate::files::{Input, Targets};
use crate::job::Job;

#[derive(Args)]
pub struct Embed {
    #[command(flatten)]
    targets: Targets,

    /// With a model, how each document's words are averaged into its vector.
    #[arg(long, default_value = "mean", requires = "model")]
    weight: Averaging,

    #[command(flatten, next_help_heading = "Training")]
    options: EmbedOptions,

    /// Vectors to start from, in any format.
    #[arg(long, value_name = "FILE", conflicts_with = "model")]
    initial: Option<PathBuf>,

    #[command(flatten)]
    input: Input,

    #[command(flatten, next_help_heading = "Tokens")]
    tokenizer: TokenizerOptions,
}

impl Embed {
    pub fn run(self, job: &Job) -> Result<()> {
        match self.targets.model.clone() {
            Some(path) => self.apply(&path, job),
            None => self.train(job),
        }
    }

    fn train(self, job: &Job) -> Result<()> {
        let (reader, file) = (self.input.reader()?, self.targets.output_file());
        let format = file.map_or(Ok(VectorFormat::Text), VectorFormat::for_path)?;
        let companion = file.and_then(|path| format.companion(path));
        let mut outputs =
            self.targets.open(reader.files().chain(self.initial.as_deref()), companion)?;

        let initial =
            self.initial.as_ref().map(|path| Vectors::load(path, None, &job.run)).transpose()?;
        let tokenizer = Tokenizer::new(self.tokenizer)?;
        let vectors = Arc::new(Vectors::train(
            &tokenizer,
            self.options,
            &reader,
            initial.as_deref(),
            &job.run,
        )?);
        // Vectors that are saved are not also printed.
        let is_printed = job.is_given("output") || !job.is_given("save");
        let written = is_printed.then(|| {
            vectors.write(format, &mut outputs.data, outputs.extras.first_mut(), &job.run)
        });
        outputs.finish(&Model::Vectors(vectors), written.unwrap_or(Ok(())))
    }

    fn apply(self, path: &Path, job: &Job) -> Result<()> {
        job.refuse_beside_model::<TokenizerOptions, NoOptions>()?;
        job.refuse_beside_model::<EmbedOptions, NoOptions>()?;
        let (vectors, reader) = (Vectors::load(path, None, &job.run)?, self.input.reader()?);
        job.find_dictionaries(vectors.training().map(|training| &training.tokenizer))?;
        let mut outputs = self.targets.open(reader.files(), None)?;
        let written =
            vectors.write_document_vectors(&reader, self.weight, &mut outputs.data, &job.run);
        self.targets.add_row_documents(&mut outputs, &reader, job)?;
        outputs.finish(&Model::Vectors(vectors), written)
    }
}
