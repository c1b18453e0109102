use std::sync::Arc;

use clap::Args;
use textmill::{
    Corpus, Documents, Encoder, EncoderOptions, Layout, Model, Result, SequenceFormat, Tokenizer,
    TokenizerOptions,
};

use super::NoOptions;
use crate::files::{Input, Keep, Targets};
use crate::job::Job;

#[derive(Args)]
pub struct Encode {
    #[command(flatten)]
    targets: Targets,

    /// Write each id as a row of zeros with a single 1.
    #[arg(long)]
    one_hot: bool,

    #[command(flatten)]
    keep: Keep,

    #[command(flatten)]
    input: Input,

    #[command(flatten, next_help_heading = "Tokens")]
    tokenizer: TokenizerOptions,

    #[command(flatten)]
    encoder: EncoderOptions,
}

impl Encode {
    pub fn run(self, job: &Job) -> Result<()> {
        let saved = self.targets.load(job, "encoder", into_encoder)?;
        let reader = self.input.reader()?;
        let mut outputs = self.targets.open(reader.files(), None)?;
        let format = SequenceFormat::for_path(outputs.data.path())?;

        let (documents, kept) = self.keep.read(&reader, format == SequenceFormat::Parquet)?;

        let wants_counts = self.targets.saves();
        let (encoder, corpus) =
            fit_or_apply(saved, self.tokenizer, self.encoder, wants_counts, documents, job)?;
        let written = match self.one_hot {
            true => encoder.write_one_hot(corpus, format, &mut outputs.data, &job.run),
            false => encoder.write_keeping(corpus, format, kept, &mut outputs.data, &job.run),
        };
        self.targets.add_row_documents(&mut outputs, &reader, job)?;
        outputs.finish(&Model::Encoder(encoder.into()), written)
    }
}

/// The saved encoder or else a fitted one, and what to give it.
pub fn fit_or_apply(
    saved: Option<Encoder>,
    tokenizer: TokenizerOptions,
    options: EncoderOptions,
    wants_counts: bool,
    documents: Documents<'static>,
    job: &Job,
) -> Result<(Encoder, Corpus<'static>)> {
    let Some(mut encoder) = saved else {
        let tokenizer = Tokenizer::new(tokenizer)?;
        if wants_counts || options.needs_documents(&tokenizer) {
            return Encoder::fit_and_keep(&tokenizer, options, documents, &job.run);
        }
        return Ok((Encoder::fit(&tokenizer, options, &[""; 0], &job.run)?, documents.into()));
    };
    job.refuse_beside_model::<TokenizerOptions, NoOptions>()?;
    job.refuse_beside_model::<EncoderOptions, Layout>()?;
    encoder.set_layout(overlay(encoder.layout(), options.layout, job))?;
    Ok((encoder, documents.into()))
}

pub fn into_encoder(model: Model) -> Option<Encoder> {
    match model {
        Model::Encoder(encoder) => Arc::into_inner(encoder),
        _ => None,
    }
}

/// The saved layout, with the options that were typed in place of its own.
fn overlay(saved: &Layout, typed: Layout, job: &Job) -> Layout {
    let shape = if job.is_given("length") || job.is_given("flat") { &typed } else { saved };
    let source = |id| if job.is_given(id) { &typed } else { saved };
    Layout {
        length: shape.length,
        flat: shape.flat,
        padding: source("padding").padding,
        truncating: source("truncating").truncating,
        dtype: source("dtype").dtype,
    }
}
