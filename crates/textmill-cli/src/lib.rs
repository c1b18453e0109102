//! The `textmill` command: arguments and printing. The Python package runs this same code.

mod files;
mod job;
mod messages;
mod verbs;

use std::ffi::OsString;

use clap::{CommandFactory, FromArgMatches, Parser};

use crate::job::Job;
use crate::verbs::Verb;

/// Raw text in, the numbers that models eat out.
#[derive(Parser)]
#[command(name = "textmill", bin_name = "textmill", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    verb: Verb,

    /// The number of threads. By default all cores. It never changes the result.
    #[arg(long, global = true, value_name = "N", help_heading = "Running")]
    threads: Option<usize>,

    /// The most memory to use, such as 2G; the rest goes to temporary files. By default three
    /// quarters of what there is. It never changes the result.
    #[arg(long, global = true, value_name = "SIZE", value_parser = parse_memory, help_heading = "Running")]
    memory: Option<usize>,

    /// Show no progress and no summary.
    #[arg(long, short, global = true, help_heading = "Running")]
    quiet: bool,
}

fn parse_memory(size: &str) -> Result<usize, &'static str> {
    textmill::parse_memory(size).map_err(|_| "give a size of 64M or more, such as 2G")
}

/// Runs the command, and returns its exit status: 0, 1 for a failure, or 2 for wrong usage.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let parsed = Cli::command().try_get_matches_from(arguments);
    let (cli, matches) =
        match parsed.and_then(|matches| Ok((Cli::from_arg_matches(&matches)?, matches))) {
            Ok(parsed) => parsed,
            Err(usage) => {
                // There is nowhere left to report a failure to print.
                let _ = usage.print();
                return usage.exit_code() as u8;
            }
        };
    let job = Job::new(&matches, cli.threads, cli.memory, cli.quiet);
    let outcome = job.protect_option_files().and_then(|()| cli.verb.run(&job));
    job.report(outcome)
}
