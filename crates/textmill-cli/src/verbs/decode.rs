use std::path::PathBuf;

use clap::Args;
use textmill::Result;

use super::encode::into_encoder;
use crate::files::{load, open_data, or_stdin, refuse_overlap};

#[derive(Args)]
pub struct Decode {
    /// Files of ids: text, .tsv, .npy, .npz or .parquet. By default, or for -, text on standard input.
    #[arg(value_name = "INPUT")]
    paths: Vec<PathBuf>,

    /// The encoder that made the ids.
    #[arg(long, value_name = "FILE")]
    model: PathBuf,

    /// Write here, and not to standard output.
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Also show padding and boundary marks.
    #[arg(long)]
    keep_special: bool,
}

impl Decode {
    pub fn run(self) -> Result<()> {
        let (encoder, paths) = (load(&self.model, "encoder", into_encoder)?, or_stdin(self.paths)?);
        refuse_overlap(
            paths.iter().chain([&self.model]).map(PathBuf::as_path),
            self.output.as_deref().as_slice(),
        )?;
        let mut output = open_data(self.output.as_deref())?;
        paths
            .iter()
            .try_for_each(|path| encoder.decode_file(path, self.keep_special, &mut output))?;
        output.finish()
    }
}
