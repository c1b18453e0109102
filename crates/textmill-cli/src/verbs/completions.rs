use clap::{Args, CommandFactory};
use clap_complete::Shell;
use textmill::{Output, Result};

use crate::Cli;

#[derive(Args)]
pub struct Completions {
    /// The shell that will read the script.
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Result<()> {
        let (mut script, mut output) = (Vec::new(), Output::stdout());
        clap_complete::generate(self.shell, &mut Cli::command(), "textmill", &mut script);
        output.write(&script)?;
        output.finish()
    }
}
