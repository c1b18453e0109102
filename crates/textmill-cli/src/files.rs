//! The files that a verb reads and writes.

use std::io::{self, IsTerminal};
use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use same_file::Handle;
use textmill::{
    Classifier, Documents, Error, KeptColumns, Model, Output, ReadOptions, Reader, Result,
};

use crate::job::Job;

/// The documents to read.
#[derive(Args)]
pub struct Input {
    /// Files or folders: plain text, CSV, TSV or JSON Lines, also in gzip or zstd, or Parquet. By
    /// default, or for -, standard input.
    #[arg(value_name = "INPUT")]
    pub paths: Vec<PathBuf>,

    #[command(flatten)]
    reading: Reading,
}

/// How to read them.
#[derive(Args)]
#[command(about = None, long_about = None)]
pub struct Reading {
    #[command(flatten, next_help_heading = "Reading")]
    options: ReadOptions,

    /// A table's first row is data.
    #[arg(long, conflicts_with = "header")]
    no_header: bool,
}

impl Input {
    pub fn reader(self) -> Result<Reader> {
        self.reading.reader(or_stdin(self.paths)?)
    }
}

impl Reading {
    pub fn reader(self, paths: Vec<PathBuf>) -> Result<Reader> {
        let header = if self.no_header { Some(false) } else { self.options.header };
        Reader::new(paths, ReadOptions { header, ..self.options })
    }
}

/// Columns that go from the input to the output.
#[derive(Args)]
#[command(about = None, long_about = None)]
pub struct Keep {
    /// For a .parquet output, a column of the input to write first. It may be repeated.
    #[arg(long, value_name = "COLUMN")]
    keep: Vec<String>,
}

impl Keep {
    /// Fails before any work is done if the output has no place for the columns.
    pub fn read(
        &self,
        reader: &Reader,
        is_parquet: bool,
    ) -> Result<(Documents<'static>, KeptColumns)> {
        let (documents, kept) = reader.keeping(&self.keep);
        kept.require_table(is_parquet, false).map(|()| (documents, kept))
    }
}

/// The paths, or standard input if something is piped in.
pub fn or_stdin(paths: Vec<PathBuf>) -> Result<Vec<PathBuf>> {
    if paths.is_empty() && io::stdin().is_terminal() {
        return Err(Error::Invalid(
            "there is no input; name a file or a folder, or - to type it".into(),
        ));
    }
    Ok(if paths.is_empty() { vec!["-".into()] } else { paths })
}

/// Where the result goes, and the model that is saved or applied.
#[derive(Args)]
pub struct Targets {
    /// Write here, in the format that the extension names, and not to standard output.
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Keep what was fitted in this .tm file.
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,

    /// Apply what is in this .tm file, and fit nothing.
    #[arg(long, value_name = "FILE")]
    pub model: Option<PathBuf>,
}

impl Targets {
    /// The output, unless it is standard output.
    pub fn output_file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|&path| path != "-")
    }

    /// Whether what was fitted is kept.
    pub fn saves(&self) -> bool {
        self.save.is_some()
    }

    /// The part of the `--model` that `pick` finds, which is `wanted`.
    pub fn load<T>(
        &self,
        job: &Job,
        wanted: &str,
        pick: impl FnOnce(Model) -> Option<T>,
    ) -> Result<Option<T>> {
        self.model.as_deref().map(|path| load_for_text(path, job, wanted, pick)).transpose()
    }

    /// Opens the outputs before any work is done, so that a wrong path fails at once.
    pub fn open<'a>(
        &'a self,
        inputs: impl Iterator<Item = &'a Path>,
        extras: impl IntoIterator<Item = PathBuf>,
    ) -> Result<Outputs> {
        let extras = Vec::from_iter(extras);
        let written = self.output.iter().chain(&self.save).chain(&extras).map(PathBuf::as_path);
        refuse_overlap(inputs.chain(self.model.as_deref()), &Vec::from_iter(written))?;
        Ok(Outputs {
            data: open_data(self.output.as_deref())?,
            model: self.save.as_ref().map(Output::create).transpose()?,
            extras: extras.iter().map(Output::create).collect::<Result<_>>()?,
        })
    }

    /// If the rows were sentences, adds a file beside the output with each one's document.
    pub fn add_row_documents(
        &self,
        outputs: &mut Outputs,
        reader: &Reader,
        job: &Job,
    ) -> Result<()> {
        let documents = job.run.row_documents();
        if documents.is_empty() {
            return Ok(());
        }
        let Some(file) = self.output_file().filter(|path| path.is_file() || !path.exists()) else {
            job.say(
                "hint: each row is a sentence; with `output`, a second file gives their documents",
            );
            return Ok(());
        };
        let path = file.with_extension("documents.txt");
        let others = outputs.extras.iter().chain(&outputs.model).map(Output::path);
        let inputs = reader.files().chain(self.model.as_deref());
        refuse_overlap(inputs, &Vec::from_iter(others.chain([&*path])))?;
        let mut output = Output::create(&path)?;
        documents.iter().try_for_each(|number| output.write(format!("{number}\n").as_bytes()))?;
        outputs.extras.push(output);
        Ok(())
    }
}

pub fn load<T>(path: &Path, wanted: &str, pick: impl FnOnce(Model) -> Option<T>) -> Result<T> {
    let model = Model::load(path)?;
    let message = format!("this model is of the kind {}, and holds no {wanted}", model.kind());
    pick(model).ok_or(Error::Content { path: path.into(), line: None, message })
}

/// [`load`] for a model that will tokenize.
pub fn load_for_text<T>(
    path: &Path,
    job: &Job,
    wanted: &str,
    pick: impl FnOnce(Model) -> Option<T>,
) -> Result<T> {
    let (tokenizer, part) =
        load(path, wanted, |model| Some((model.tokenizer().cloned(), pick(model)?)))?;
    job.find_dictionaries(tokenizer.as_ref()).map(|()| part)
}

pub fn into_classifier(model: Model) -> Option<Arc<Classifier>> {
    match model {
        Model::Classifier(classifier) => Some(classifier),
        _ => None,
    }
}

/// `--dictionary` for a verb that has no other text options. [`Job::find_dictionaries`] reads it.
#[derive(Args)]
#[command(about = None, long_about = None)]
pub struct Dictionaries {
    /// Where a Japanese model's dictionary is, if it has moved. It may be repeated.
    #[arg(long, value_name = "PATH")]
    dictionary: Vec<PathBuf>,
}

pub fn open_data(path: Option<&Path>) -> Result<Output> {
    path.filter(|&path| path != "-").map_or_else(|| Ok(Output::stdout()), Output::create)
}

pub fn is_tm(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("tm"))
}

/// The `--output` of a verb whose result is a model.
pub fn open_model(path: &Path) -> Result<Output> {
    if path == "-" || path.extension().is_some() && !is_tm(path) {
        let message = "the result is a model, so name its file *.tm".into();
        return Err(Error::Content { path: path.into(), line: None, message });
    }
    Output::create(path)
}

/// Fails if an output is an input, or another output.
pub fn refuse_overlap<'a>(inputs: impl Iterator<Item = &'a Path>, outputs: &[&Path]) -> Result<()> {
    let refuse = |path: &Path, message: &str| {
        Err(Error::Content { path: path.into(), line: None, message: message.into() })
    };
    let place = |path: &Path| {
        let path = path::absolute(path).unwrap_or(path.into());
        let in_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
        path.canonicalize().ok().or_else(in_folder).unwrap_or(path.clone())
    };
    for (at, path) in outputs.iter().enumerate() {
        if outputs[..at].iter().any(|other| place(other) == place(path)) {
            return refuse(path, "two outputs would go to this file; give each its own");
        }
    }
    // Opening a named pipe would wait for its other end.
    let handle = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    let existing: Vec<_> = outputs.iter().filter_map(|&path| Some((path, handle(path)?))).collect();
    // Of a large folder, only the few files that were made when an output was are opened.
    let birth = |path: &Path| path.metadata().and_then(|found| found.created()).ok();
    let births = Vec::from_iter(existing.iter().map(|(path, _)| birth(path)));
    let inputs = inputs.take_while(|_| !existing.is_empty());
    for input in inputs.filter(|&input| input == "-" || births.contains(&birth(input))) {
        let input = if input == "-" { Handle::stdin().ok() } else { handle(input) };
        if let Some((path, _)) = existing.iter().find(|(_, output)| Some(output) == input.as_ref())
        {
            return refuse(
                path,
                "this file is an input, and would be overwritten; write elsewhere",
            );
        }
    }
    Ok(())
}

pub struct Outputs {
    pub data: Output,
    pub extras: Vec<Output>,
    model: Option<Output>,
}

impl Outputs {
    /// Puts every file in place if the data was `written`, or if its reader has merely left.
    pub fn finish(mut self, model: &Model, written: Result<()>) -> Result<()> {
        // The process ends next, and freeing a large subword model takes a fifth of a second.
        std::mem::forget(model.tokenizer().cloned());
        if written.as_ref().is_err_and(|error| !is_closed_pipe(error)) {
            return written;
        }
        if let Some(output) = &mut self.model {
            model.write(output)?;
        }
        let written = written.and_then(|()| self.data.finish());
        if written.as_ref().err().is_none_or(is_closed_pipe) {
            self.model.into_iter().chain(self.extras).try_for_each(Output::finish)?;
        }
        written
    }
}

pub fn is_closed_pipe(error: &Error) -> bool {
    matches!(error, Error::Io { source, .. } if source.kind() == io::ErrorKind::BrokenPipe)
}
