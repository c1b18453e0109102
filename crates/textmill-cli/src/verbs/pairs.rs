use clap::Args;
use textmill::{EncoderOptions, Model, Output, PairFormat, PairOptions, Result, TokenizerOptions};

use super::encode::{fit_or_apply, into_encoder};
use crate::files::{Input, Targets};
use crate::job::Job;

#[derive(Args)]
pub struct Pairs {
    #[command(flatten)]
    targets: Targets,

    #[command(flatten, next_help_heading = "Pairs")]
    options: PairOptions,

    /// The power of the counts in the sampling weights, which are written beside the output with
    /// the two vocabulary maps.
    #[arg(long, default_value = "0.75", allow_negative_numbers = true)]
    exponent: f64,

    #[command(flatten)]
    input: Input,

    #[command(flatten, next_help_heading = "Tokens")]
    tokenizer: TokenizerOptions,

    #[command(flatten)]
    encoder: EncoderOptions,
}

impl Pairs {
    pub fn run(self, job: &Job) -> Result<()> {
        self.options.validate()?;
        let saved = self.targets.load(job, "encoder", into_encoder)?;
        let reader = self.input.reader()?;
        let file = self.targets.output_file().filter(|path| path.extension().is_some());
        let companions = file.into_iter().flat_map(textmill::Pairs::companions);
        let mut outputs = self.targets.open(reader.files(), companions)?;
        let format = PairFormat::for_path(outputs.data.path())?;

        let (encoder, corpus) =
            fit_or_apply(saved, self.tokenizer, self.encoder, true, reader.documents(), job)?;
        let pairs = encoder.pairs(corpus, &self.options, &job.run)?;
        if let Ok(companions) = <&mut [Output; 3]>::try_from(&mut outputs.extras[..]) {
            pairs.write_companions(self.exponent, companions)?;
        }
        let written = pairs.write(format, &mut outputs.data, &job.run);
        outputs.finish(&Model::Encoder(encoder.into()), written)
    }
}
