//! Walks files and folders.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;

use super::batch::Longest;
use super::extras::Extras;
use super::open::OpenFile;
use super::strays::is_hidden;
use super::{Batch, Documents, Examples, KeptColumns, Label, ReadOptions};
use crate::{Error, Result};

/// Documents in files. It holds only their names, and can be read any number of times.
///
/// ```no_run
/// use textmill::{ReadOptions, Reader};
///
/// let options = ReadOptions { column: vec!["text".into()], ..Default::default() };
/// for batch in Reader::new(["reviews.csv.gz"], options)?.documents() {
///     println!("{} reviews", batch?.len());
/// }
/// # Ok::<(), textmill::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Reader {
    inputs: Arc<[Input]>,
    options: ReadOptions,
}

#[derive(Debug)]
pub(super) struct Input {
    pub path: PathBuf,
    bytes: u64,
    pub is_in_folder: bool,
    /// The name of the folder that stands for its class.
    pub folder: Option<Label>,
    /// It is no regular file, so reading it may wait.
    pub is_pipe: bool,
}

impl Reader {
    /// Lists the files of `paths`, where `-` is standard input. A folder gives all files below it
    /// in path order, except hidden and binary ones.
    ///
    /// # Errors
    /// If the options conflict, a path does not exist, or a folder has no files.
    pub fn new(paths: impl IntoIterator<Item: AsRef<Path>>, options: ReadOptions) -> Result<Self> {
        options.validate()?;
        let mut inputs = Vec::new();
        for path in paths {
            list(path.as_ref(), &mut inputs)?;
        }
        Ok(Self { inputs: inputs.into(), options })
    }

    /// The files that will be read, in order.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.inputs.iter().map(|input| input.path.as_path())
    }

    /// Starts to read.
    pub fn documents(&self) -> Documents<'static> {
        self.walk(Extras::default())
    }

    /// Starts to read documents with their labels. Those of a table are in the column `label`, by
    /// default the one of that name. Those of plain text are its `__label__` words, or else the
    /// names of its folders.
    pub fn examples(&self, label: Option<String>) -> Examples<'static> {
        let extras = Extras { wants_labels: true, label, strips_marks: true, ..Extras::default() };
        Examples { documents: self.walk(extras), given: None }
    }

    /// Starts to read documents without their `__label__` words.
    pub fn unlabelled(&self) -> Documents<'static> {
        self.walk(Extras { strips_marks: true, ..Extras::default() })
    }

    /// Starts to read documents, with the cells of the columns `keep` for the writer of their rows.
    /// Files are read again for the cells. Those of a pipe wait in memory.
    pub fn keeping(&self, keep: &[String]) -> (Documents<'static>, KeptColumns) {
        let walk = || self.walk(Extras { keep: keep.into(), ..Extras::default() });
        if self.has_pipe() {
            return KeptColumns::taken_from(walk(), keep);
        }
        (walk().tap(|batch| batch.kept.clear()), KeptColumns::drawn_from(walk(), keep))
    }

    /// [`Self::unlabelled`] with the cells of the columns `keep`, for a writer that keeps pace. A
    /// batch from a pipe ends where reading would wait.
    pub(crate) fn live(&self, keep: &[String]) -> (Documents<'static>, KeptColumns) {
        let is_live = self.has_pipe();
        let extras = Extras { keep: keep.into(), is_live, strips_marks: true, ..Extras::default() };
        KeptColumns::taken_from(self.walk(extras), keep)
    }

    pub(crate) fn has_pipe(&self) -> bool {
        self.inputs.iter().any(|input| input.is_pipe)
    }

    fn walk(&self, extras: Extras) -> Documents<'static> {
        let total_bytes = self.inputs.iter().map(|input| input.bytes).sum();
        let longest = Longest::default();
        let mut walk = Walk {
            reader: self.clone(),
            extras,
            longest: longest.clone(),
            next: 0,
            open: None,
            binary: Vec::new(),
            done_bytes: 0,
            total_bytes,
        };
        let batches = std::iter::from_fn(move || walk.next_batch().transpose());
        Documents::from_batches(batches, None).limited_by(longest)
    }
}

impl From<&Reader> for Documents<'_> {
    fn from(reader: &Reader) -> Self {
        reader.documents()
    }
}

fn list(path: &Path, inputs: &mut Vec<Input>) -> Result<()> {
    let found = (path != Path::new("-"))
        .then(|| fs::metadata(path))
        .transpose()
        .map_err(Error::io(path))?;
    if !found.as_ref().is_some_and(fs::Metadata::is_dir) {
        let (bytes, is_pipe) = found.map_or((0, true), |found| (found.len(), !found.is_file()));
        inputs.push(Input { path: path.into(), bytes, is_in_folder: false, folder: None, is_pipe });
        return Ok(());
    }
    let before = inputs.len();
    let is_shown = |entry: &walkdir::DirEntry| entry.depth() == 0 || !is_hidden(entry.file_name());
    let unreadable = |cause: walkdir::Error| Error::Io {
        path: cause.path().unwrap_or(path).into(),
        source: cause.into(),
    };
    // Within a folder this is the order of the names, which need not be parsed out of the paths.
    let walk = WalkDir::new(path).sort_by(|a, b| a.path().as_os_str().cmp(b.path().as_os_str()));
    for entry in walk.follow_links(true).into_iter().filter_entry(is_shown) {
        let entry = entry.map_err(unreadable)?;
        if entry.file_type().is_file() {
            let bytes = entry.metadata().map_err(unreadable)?.len();
            let below = entry.path().ancestors().nth(entry.depth() - 1);
            let folder = below.filter(|_| entry.depth() > 1).and_then(name_of);
            let path = entry.into_path();
            inputs.push(Input { path, bytes, is_in_folder: true, folder, is_pipe: false });
        }
    }
    if inputs.len() == before {
        return Err(Error::in_file(path, "this folder holds no files to read"));
    }
    // A folder with no others in it is a class itself. Beside others, a file is no example.
    if inputs[before..].iter().all(|input| input.folder.is_none()) {
        let own = name_of(path).or_else(|| name_of(&path.canonicalize().ok()?));
        inputs[before..].iter_mut().for_each(|input| input.folder = own.clone());
    }
    Ok(())
}

fn name_of(folder: &Path) -> Option<Label> {
    Label::parse(&folder.file_name()?.to_string_lossy())
}

/// One pass over a [`Reader`].
struct Walk {
    reader: Reader,
    extras: Extras,
    longest: Longest,
    next: usize,
    open: Option<OpenFile>,
    /// The inputs that were left out.
    binary: Vec<usize>,
    done_bytes: u64,
    total_bytes: u64,
}

impl Walk {
    fn next_batch(&mut self) -> Result<Option<Batch>> {
        let mut batch = Batch::of_texts();
        if let Err(error) = self.fill(&mut batch) {
            (self.open, self.next, self.binary) = (None, self.reader.inputs.len(), Vec::new());
            return Err(error);
        }
        let position =
            self.open.as_ref().map(|it| it.position(self.reader.inputs[self.next].bytes));
        let done = (self.done_bytes + position.unwrap_or(0)) as f64;
        batch.fraction = (self.total_bytes > 0).then(|| done / self.total_bytes as f64);
        let has_news = batch.skipped_rows > 0 || !batch.hints.is_empty();
        Ok((!batch.is_empty() || has_news).then_some(batch))
    }

    fn fill(&mut self, batch: &mut Batch) -> Result<()> {
        let (Reader { inputs, options }, longest) = (&self.reader, self.longest.get());
        while !batch.is_full() {
            let Some(input) = inputs.get(self.next) else { return self.report_binary(batch) };
            let has_more = if let Some(open) = &mut self.open {
                if open.ends(batch) {
                    break;
                }
                open.read(&self.extras, longest, batch)?
            } else {
                if self.extras.is_live && input.is_pipe && !batch.is_empty() {
                    break;
                }
                self.open = OpenFile::open(input, options, &self.extras, longest, batch)?;
                self.binary.extend(self.open.is_none().then_some(self.next));
                self.open.is_some()
            };
            if !has_more {
                self.done_bytes += input.bytes;
                (self.open, self.next) = (None, self.next + 1);
            }
        }
        Ok(())
    }

    fn report_binary(&mut self, batch: &mut Batch) -> Result<()> {
        let (inputs, binary) = (&self.reader.inputs, std::mem::take(&mut self.binary));
        let Some(path) = binary.first().map(|&first| &inputs[first].path) else { return Ok(()) };
        if binary.len() == inputs.len() {
            let message = "this file is binary, and its folder holds no text; convert the files";
            return Err(Error::in_file(path, message));
        }
        batch.hints.push(match binary.len() {
            1 => format!("{}: this file is binary, and was left out", path.display()),
            count => format!("{count} binary files were left out, such as {}", path.display()),
        });
        Ok(())
    }
}
