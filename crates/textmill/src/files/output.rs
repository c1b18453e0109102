//! Writing a file whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use crate::{Error, Result};

/// Where results go. A file appears, or replaces the old one, only at [`Output::finish`].
///
/// ```
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("words.txt");
/// let mut output = textmill::Output::create(&path)?;
/// output.write(b"fox\n")?;
/// assert!(!path.exists());
/// output.finish()?;
/// # Ok::<(), textmill::Error>(())
/// ```
pub struct Output {
    path: PathBuf,
    writer: BufWriter<Target>,
}

enum Target {
    File(AtomicWriteFile),
    Stream(Box<dyn Write + Send>),
}

impl Output {
    /// Starts to write `path`. A link is followed, and a device or pipe is written in place.
    ///
    /// # Errors
    /// If the file's folder is missing or cannot be written.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let target = if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            File::options().write(true).open(path).map(|file| Target::Stream(Box::new(file)))
        } else {
            AtomicWriteFile::open(path.canonicalize().as_deref().unwrap_or(path)).map(Target::File)
        };
        Ok(Self::new(path, target.map_err(Error::io(path))?))
    }

    /// Standard output.
    pub fn stdout() -> Self {
        Self::new(Path::new("standard output"), Target::Stream(Box::new(io::stdout())))
    }

    fn new(path: &Path, target: Target) -> Self {
        Self { path: path.into(), writer: BufWriter::with_capacity(1 << 16, target) }
    }

    /// The path given to [`Output::create`]; its extension names the format.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Adds bytes.
    ///
    /// # Errors
    /// If the system cannot write them.
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.with_writer(|writer| writer.write_all(bytes))
    }

    pub(crate) fn writer(&mut self) -> &mut (dyn Write + Send) {
        &mut self.writer
    }

    pub(crate) fn with_writer(
        &mut self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        write(&mut self.writer).map_err(Error::io(&self.path))
    }

    /// Puts the file in place.
    ///
    /// # Errors
    /// If the system cannot write it. The old file, if any, is then unchanged.
    pub fn finish(self) -> Result<()> {
        let finished =
            self.writer.into_inner().map_err(Into::into).and_then(|target| match target {
                Target::File(file) => file.commit(),
                Target::Stream(mut stream) => stream.flush(),
            });
        finished.map_err(Error::io(&self.path))
    }
}

impl Target {
    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::File(file) => file,
            Self::Stream(stream) => stream,
        }
    }
}

impl Write for Target {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}
