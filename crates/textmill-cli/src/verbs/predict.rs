use std::path::PathBuf;

use clap::Args;
use textmill::{PredictOptions, Result};

use crate::files::{
    Dictionaries, Input, into_classifier, load_for_text, open_data, refuse_overlap,
};
use crate::job::Job;

#[derive(Args)]
pub struct Predict {
    /// The .tm file that train wrote.
    #[arg(long, value_name = "FILE")]
    model: PathBuf,

    /// Write here, as .csv, .tsv, .jsonl or .parquet, and not to standard output.
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,

    #[command(flatten)]
    options: PredictOptions,

    #[command(flatten)]
    dictionaries: Dictionaries,

    #[command(flatten)]
    input: Input,
}

impl Predict {
    pub fn run(self, job: &Job) -> Result<()> {
        let model = load_for_text(&self.model, job, "classifier", into_classifier)?;
        let reader = self.input.reader()?;
        refuse_overlap(reader.files().chain([&*self.model]), self.output.as_deref().as_slice())?;
        let mut output = open_data(self.output.as_deref())?;
        model.write_predictions(&reader, &self.options, &mut output, &job.run)?;
        output.finish()
    }
}
