use clap::Args;
use textmill::{Model, Result, TokenFormat, Tokenizer, TokenizerOptions};

use super::NoOptions;
use crate::files::{Input, Targets};
use crate::job::Job;

#[derive(Args)]
pub struct Tokenize {
    #[command(flatten)]
    targets: Targets,

    /// Also give each token's start and end in its document, in code points.
    #[arg(long)]
    offsets: bool,

    /// Give offsets, and what the Japanese dictionary says of each token.
    #[arg(long)]
    features: bool,

    #[command(flatten)]
    input: Input,

    #[command(flatten, next_help_heading = "Tokens")]
    tokenizer: TokenizerOptions,
}

impl Tokenize {
    pub fn run(self, job: &Job) -> Result<()> {
        let tokenizer =
            match self.targets.load(job, "tokenizer", |model| model.tokenizer().cloned())? {
                Some(saved) => {
                    job.refuse_beside_model::<TokenizerOptions, NoOptions>().map(|()| saved)?
                }
                None => Tokenizer::new(self.tokenizer)?,
            };
        let reader = self.input.reader()?;
        let mut outputs = self.targets.open(reader.files(), None)?;
        let format = TokenFormat::for_path(outputs.data.path(), self.offsets || self.features)?;
        let format = if self.features { format.with_features() } else { format };
        let (tokenizer, documents) = tokenizer.fit_and_keep(&reader, &job.run)?;
        let written = tokenizer.write(documents, format, &mut outputs.data, &job.run);
        outputs.finish(&Model::Tokenizer(tokenizer), written)
    }
}
