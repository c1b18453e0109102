//! Keeps what is slow to work out from a large file, until that file changes.

use std::fs::{self, File};
use std::ops::Deref;
use std::path::{Path, PathBuf};

use textmill_kernels::MappedFile;
use xxhash_rust::xxh3::xxh3_128;

use crate::{Error, Output, Result};

/// A stamp and the length of what follows it.
const HEADER: usize = 24;

/// Bytes in a file from some place on, or in memory.
pub(super) enum Bytes {
    Mapped(MappedFile, usize),
    Owned(Vec<u8>),
}

impl Bytes {
    pub fn map(path: &Path) -> Result<Self> {
        let mapped = File::open(path).and_then(|file| MappedFile::new(&file));
        Ok(Self::Mapped(mapped.map_err(Error::io(path))?, 0))
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Mapped(file, start) => &file.bytes()[*start..],
            Self::Owned(bytes) => bytes,
        }
    }
}

/// What `make` gives for `source`. `purpose` names all else that the result depends on. Where no
/// cache can be written, `make` runs each time.
pub(super) fn cached(
    source: &Path,
    purpose: &str,
    make: impl FnOnce() -> Result<Vec<u8>>,
) -> Result<Bytes> {
    let Some((path, stamp)) = entry_for(source, purpose) else { return make().map(Bytes::Owned) };
    let header = |len: usize| [&stamp[..], &(len as u64).to_le_bytes()].concat();
    if let Ok(Bytes::Mapped(file, _)) = Bytes::map(&path)
        && let Some((found, contents)) = file.bytes().split_at_checked(HEADER)
        && found == header(contents.len())
    {
        return Ok(Bytes::Mapped(file, HEADER));
    }
    let made = make()?;
    let _ = Output::create(path).and_then(|mut output| {
        output.write(&header(made.len()))?;
        output.write(&made)?;
        output.finish()
    });
    Ok(Bytes::Owned(made))
}

/// A source has one entry for each purpose, so editing it does not fill the disk.
fn entry_for(source: &Path, purpose: &str) -> Option<(PathBuf, [u8; 16])> {
    let chosen = std::env::var_os("TEXTMILL_CACHE").map(PathBuf::from);
    let folder = chosen.or_else(|| Some(dirs::cache_dir()?.join("textmill")))?;
    let mut builder = fs::DirBuilder::new();
    // A user dictionary may hold names that others should not read.
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(&folder).ok()?;

    let (source, facts) = (source.canonicalize().ok()?, fs::metadata(source).ok()?);
    // Copies can keep a file's time of modification, but not the time of its last change.
    #[cfg(unix)]
    let changed = {
        use std::os::unix::fs::MetadataExt;
        (facts.ctime(), facts.ctime_nsec())
    };
    #[cfg(not(unix))]
    let changed = facts.created().ok();
    let state = (env!("CARGO_PKG_VERSION"), facts.len(), facts.modified().ok()?, changed);
    let name = xxh3_128(format!("{source:?} {purpose}").as_bytes());
    Some((
        folder.join(format!("{name:032x}")),
        xxh3_128(format!("{state:?}").as_bytes()).to_le_bytes(),
    ))
}
