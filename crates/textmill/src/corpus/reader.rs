//! Walks files and folders, and hands each file to the parser for its format.

use std::fs::{self, File};
use std::io::{self, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;

use super::extras::Extras;
use super::json_lines::JsonLines;
use super::plain::Plain;
use super::table::Table;
use super::{Batch, Documents, Examples, InputFormat, Label, Lines, ReadOptions};
use crate::files::compression::Compression;
use crate::files::extension;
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
struct Input {
    path: PathBuf,
    bytes: u64,
    is_in_folder: bool,
    /// The name of the folder that stands for its class.
    folder: Option<Label>,
    /// It is no regular file, so reading it may wait.
    is_pipe: bool,
}

impl Reader {
    /// Lists the files of `paths`, where `-` is standard input. A folder gives all files below it
    /// in path order, except those whose name starts with a dot.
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

    /// [`Self::unlabelled`] with the cells of the columns `keep`. A batch from a pipe ends where
    /// reading would wait.
    pub(crate) fn live(&self, keep: &[String]) -> Documents<'static> {
        let (keep, is_live) = (keep.into(), self.has_pipe());
        self.walk(Extras { keep, is_live, strips_marks: true, ..Extras::default() })
    }

    pub(crate) fn has_pipe(&self) -> bool {
        self.inputs.iter().any(|input| input.is_pipe)
    }

    fn walk(&self, extras: Extras) -> Documents<'static> {
        let total_bytes = self.inputs.iter().map(|input| input.bytes).sum();
        let mut walk =
            Walk { reader: self.clone(), extras, next: 0, open: None, done_bytes: 0, total_bytes };
        Documents::from_batches(std::iter::from_fn(move || walk.next_batch().transpose()), None)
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
    let is_shown = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let unreadable = |cause: walkdir::Error| Error::Io {
        path: cause.path().unwrap_or(path).into(),
        source: cause.into(),
    };
    for entry in
        WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_shown)
    {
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
    next: usize,
    open: Option<OpenFile>,
    done_bytes: u64,
    total_bytes: u64,
}

struct OpenFile {
    /// Shared with `lines`, to tell how far it has read.
    file: Option<Arc<File>>,
    lines: Lines,
    parser: Parser,
}

enum Parser {
    Plain(Plain),
    Table(Table),
    JsonLines(JsonLines),
    Empty,
}

impl Walk {
    fn next_batch(&mut self) -> Result<Option<Batch>> {
        let mut batch = Batch::of_texts();
        if let Err(error) = self.fill(&mut batch) {
            (self.open, self.next) = (None, self.reader.inputs.len());
            return Err(error);
        }
        let position =
            self.open.as_ref().and_then(|open| open.file.as_deref()?.stream_position().ok());
        let done = (self.done_bytes + position.unwrap_or(0)) as f64;
        batch.fraction = (self.total_bytes > 0).then(|| done / self.total_bytes as f64);
        Ok((!batch.is_empty() || batch.skipped_rows > 0).then_some(batch))
    }

    fn fill(&mut self, batch: &mut Batch) -> Result<()> {
        while !batch.is_full() {
            let Some(OpenFile { lines, parser, .. }) = &mut self.open else {
                let Some(input) = self.reader.inputs.get(self.next) else { break };
                if self.extras.is_live && input.is_pipe && !batch.is_empty() {
                    break;
                }
                self.open = Some(open(input, &self.reader.options, &self.extras, batch)?);
                continue;
            };
            if lines.is_live && !batch.is_empty() && lines.would_wait() {
                break;
            }
            let has_more = match parser {
                Parser::Plain(plain) => plain.read(lines, &self.extras, batch)?,
                Parser::Table(table) => table.read(lines, batch)?,
                Parser::JsonLines(json) => json.read(lines, batch)?,
                Parser::Empty => false,
            };
            if !has_more {
                self.done_bytes += self.reader.inputs[self.next].bytes;
                (self.open, self.next) = (None, self.next + 1);
            }
        }
        Ok(())
    }
}

fn open(
    input: &Input,
    options: &ReadOptions,
    extras: &Extras,
    batch: &mut Batch,
) -> Result<OpenFile> {
    let (path, encoding) = (&input.path, options.resolved_encoding()?);
    let (file, mut lines) = if path == Path::new("-") {
        (None, Lines::new(Path::new("standard input"), io::stdin(), encoding)?)
    } else {
        let file = Arc::new(File::open(path).map_err(Error::io(path))?);
        (Some(file.clone()), Lines::new(path, file, encoding)?)
    };
    lines.is_live = extras.is_live && input.is_pipe;
    let mut table = |lines: &mut Lines, delimiter| {
        Table::open(lines, delimiter, options, extras, batch)
            .map(|table| table.map_or(Parser::Empty, Parser::Table))
    };
    let parser = match format(&mut lines, options, extras)? {
        InputFormat::Text if extras.asks_for_table() => {
            let message = "plain text has no columns; leave out `label` and `keep`";
            return Err(Error::in_file(lines.path(), message));
        }
        InputFormat::Text => {
            // Scripts and tags span lines.
            let is_page = matches!(&*extension(&Compression::of(path).1), "html" | "htm");
            Parser::Plain(Plain::new(options, input.is_in_folder || is_page, input.folder.clone()))
        }
        InputFormat::Csv => table(&mut lines, b',')?,
        InputFormat::Tsv => table(&mut lines, b'\t')?,
        InputFormat::Jsonl => Parser::JsonLines(JsonLines::open(&mut lines, options, extras)?),
    };
    Ok(OpenFile { file, lines, parser })
}

fn start(lines: &mut Lines) -> Result<&str> {
    let is_enough = lines.is_live && !lines.arrived()?.0.trim_start().is_empty();
    Ok(if is_enough { lines.ahead().0 } else { lines.sample(64)?.0 })
}

fn format(lines: &mut Lines, options: &ReadOptions, extras: &Extras) -> Result<InputFormat> {
    if let Some(stated) = options.format {
        return Ok(stated);
    }
    let format = match extension(&Compression::of(lines.path()).1).as_str() {
        "csv" => InputFormat::Csv,
        "tsv" | "tab" => InputFormat::Tsv,
        "jsonl" | "ndjson" | "json" => InputFormat::Jsonl,
        _ if !options.asks_for_table() && !extras.asks_for_table() => InputFormat::Text,
        _ if start(lines)?.trim_start().starts_with('{') => InputFormat::Jsonl,
        _ => InputFormat::Tsv,
    };
    if format != InputFormat::Text && options.asks_for_text() {
        let message = "each row of a table is a document; leave out `documents` and `separator`, \
                       or set `format` to text";
        return Err(Error::in_file(lines.path(), message));
    }
    Ok(format)
}
