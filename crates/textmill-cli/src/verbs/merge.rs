use std::path::PathBuf;

use clap::Args;
use textmill::{Model, Result};

use crate::files::{open_model, refuse_overlap};
use crate::job::Job;

#[derive(Args)]
pub struct Merge {
    /// Encoders, vectorizers or naive Bayes classifiers, in the order of their documents. The first
    /// says how to prune.
    #[arg(required = true, value_name = "MODEL")]
    models: Vec<PathBuf>,

    /// Write the merged .tm file here.
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,

    /// The first model's terms keep their ids, and new terms follow them.
    #[arg(long)]
    keep_ids: bool,
}

impl Merge {
    pub fn run(self, job: &Job) -> Result<()> {
        refuse_overlap(self.models.iter().map(PathBuf::as_path), &[&self.output])?;
        let mut output = open_model(&self.output)?;
        let models: Vec<_> = self.models.iter().map(Model::load).collect::<Result<_>>()?;
        let merged = Model::merge(&models, self.keep_ids, &job.run)?;
        merged.vocab().inspect(|vocab| job.say(&format!("{} ids", vocab.len())));
        merged.write(&mut output)?;
        output.finish()
    }
}
