//! What every verb shares: threads, the progress bar and the closing words.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command};
use indicatif::{ProgressBar, ProgressStyle};
use textmill::{Error, Progress, Result, Run, Tokenizer};

use crate::files::{is_closed_pipe, refuse_overlap};
use crate::messages::with_flags;

/// A job that ends sooner than this shows no bar.
const PATIENCE: Duration = Duration::from_millis(300);

pub struct Job<'a> {
    pub run: Run<'a>,
    matches: &'a ArgMatches,
    bar: ProgressBar,
    is_quiet: bool,
}

impl<'a> Job<'a> {
    pub fn new(
        matches: &'a ArgMatches,
        threads: Option<usize>,
        memory: Option<usize>,
        is_quiet: bool,
    ) -> Self {
        let style = ProgressStyle::with_template("{bar:24} {wide_msg}");
        let bar = ProgressBar::new(1000).with_style(style.expect("the template is valid"));
        let mut run = Run::new().with_threads(threads.unwrap_or(0));
        if let Some(bytes) = memory {
            run = run.with_memory(bytes);
        }
        if !is_quiet && !bar.is_hidden() {
            let bar = bar.clone();
            run = run.with_watcher(move |progress| {
                show(&bar, progress);
                Ok(())
            });
        }
        let matches = matches.subcommand().map_or(matches, |(_, matches)| matches);
        Self { run, matches, bar, is_quiet }
    }

    /// Whether the option called `id` was typed.
    pub fn is_given(&self, id: &str) -> bool {
        self.matches.value_source(id) == Some(ValueSource::CommandLine)
    }

    /// Fails if an option of `Fitted` was typed, other than those of `Free` and `dictionary`, which
    /// tells a model where its own have moved.
    pub fn refuse_beside_model<Fitted: Args, Free: Args>(&self) -> Result<()> {
        let (fitted, free) =
            (Fitted::augment_args(Command::new("")), Free::augment_args(Command::new("")));
        let mut fixed = fitted
            .get_arguments()
            .filter(|it| it.get_id() != "dictionary")
            .filter(|it| free.get_arguments().all(|free| free.get_id() != it.get_id()));
        match fixed
            .find(|option| self.is_given(option.get_id().as_str()))
            .and_then(|option| option.get_long())
        {
            Some(flag) => Err(Error::Invalid(format!(
                "--{flag} was settled when the model was fitted; leave out it or `model`"
            ))),
            None => Ok(()),
        }
    }

    /// Tells a loaded model's tokenizer of each `--dictionary` that was typed.
    pub fn find_dictionaries(&self, tokenizer: Option<&Tokenizer>) -> Result<()> {
        let Ok(Some(paths)) = self.matches.try_get_many::<PathBuf>("dictionary") else {
            return Ok(());
        };
        tokenizer.cloned().unwrap_or_default().find_dictionaries(&Vec::from_iter(paths.cloned()))
    }

    /// Fails if an output would replace a file that an option names, such as a stop list.
    pub fn protect_option_files(&self) -> Result<()> {
        const READ: [&str; 9] = [
            "stop_words",
            "lemmatize",
            "phrases",
            "dictionary",
            "user_words",
            "subwords",
            "vocabulary",
            "initial",
            "vectors",
        ];
        let paths =
            |id| self.matches.try_get_raw(id).ok().flatten().into_iter().flatten().map(Path::new);
        let written = ["output", "save", "feature_names"].into_iter().flat_map(paths);
        refuse_overlap(READ.into_iter().flat_map(paths), &Vec::from_iter(written))
    }

    /// Adds a line to the summary.
    pub fn say(&self, line: &str) {
        if !self.is_quiet {
            self.print(line);
        }
    }

    /// Prints what has been read and lost since the last summary.
    pub fn summarize(&self) {
        let summary = self.run.take_summary();
        if summary.documents > 0 || summary.skipped_rows > 0 {
            self.say(&summary.to_string());
        }
        summary.hints.iter().for_each(|hint| self.say(&format!("hint: {hint}")));
    }

    /// Prints the summary or the error, and returns the exit status.
    pub fn report(self, outcome: Result<()>) -> u8 {
        match outcome {
            Err(error) if is_closed_pipe(&error) => {}
            Err(error) => {
                self.print(&format!("error: {error}"));
                return 1;
            }
            Ok(()) => self.summarize(),
        }
        self.bar.finish_and_clear();
        0
    }

    fn print(&self, line: &str) {
        self.bar.finish_and_clear();
        // There is nowhere left to report a failure to print.
        let _ = writeln!(io::stderr(), "{}", with_flags(line));
    }
}

fn show(bar: &ProgressBar, progress: Progress) {
    if bar.elapsed() > PATIENCE {
        bar.set_message(progress.to_string());
        bar.set_position((1000.0 * progress.fraction.unwrap_or(0.0)) as u64);
    }
}
