use clap::Args;
use textmill::{
    Direction, Encoder, EncoderOptions, Error, Model, Result, Tokenizer, TokenizerOptions,
    VocabFormat,
};

use super::NoOptions;
use crate::files::{Input, Targets};
use crate::job::Job;

#[derive(Args)]
pub struct Vocab {
    #[command(flatten)]
    targets: Targets,

    /// Write a map between tokens and ids, and not the counts.
    #[arg(long)]
    direction: Option<Direction>,

    /// Add a column with the number of documents that hold each term.
    #[arg(long)]
    document_counts: bool,

    #[command(flatten)]
    input: Input,

    #[command(flatten, next_help_heading = "Tokens")]
    tokenizer: TokenizerOptions,

    #[command(flatten)]
    encoder: EncoderOptions,
}

impl Vocab {
    pub fn run(self, job: &Job) -> Result<()> {
        let saved = self
            .targets
            .load(job, "vocabulary", |model| model.vocab().is_some().then_some(model))?;
        if saved.is_some() && !self.input.paths.is_empty() {
            let message = "with `model`, this lists the model's own vocabulary and reads no input; to \
                           count other text over a vocabulary, give it as `vocabulary`";
            return Err(Error::Invalid(message.into()));
        }
        let reader = saved.is_none().then(|| self.input.reader()).transpose()?;
        let mut outputs =
            self.targets.open(reader.iter().flat_map(|reader| reader.files()), None)?;
        let plain =
            if self.document_counts { VocabFormat::DocumentCounts } else { VocabFormat::Counts };
        let format = VocabFormat::for_path(outputs.data.path(), self.direction, plain)?;

        let model = match (saved, &reader) {
            (None, Some(reader)) => Model::Encoder(
                Encoder::fit(&Tokenizer::new(self.tokenizer)?, self.encoder, reader, &job.run)?
                    .into(),
            ),
            (saved, _) => {
                job.refuse_beside_model::<TokenizerOptions, NoOptions>()?;
                job.refuse_beside_model::<EncoderOptions, NoOptions>()?;
                saved.expect("there is a reader unless there is a model")
            }
        };
        let written =
            model.vocab().expect("it was checked or fitted").write(format, &mut outputs.data);
        outputs.finish(&model, written)
    }
}
