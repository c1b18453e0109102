use std::path::PathBuf;

use clap::Args;
use textmill::{Result, SubwordOptions};

use crate::files::{Input, open_data, refuse_overlap};
use crate::job::Job;

#[derive(Args)]
pub struct Subwords {
    /// Write the tokenizer.json here, and not to standard output.
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,

    #[command(flatten, next_help_heading = "Subwords")]
    options: SubwordOptions,

    #[command(flatten)]
    input: Input,
}

impl Subwords {
    pub fn run(self, job: &Job) -> Result<()> {
        let reader = self.input.reader()?;
        refuse_overlap(reader.files(), self.output.as_deref().as_slice())?;
        let mut output = open_data(self.output.as_deref())?;
        textmill::Subwords::check_path(output.path())?;
        textmill::Subwords::train(&self.options, &reader, &job.run)?.write(&mut output)?;
        output.finish()
    }
}
