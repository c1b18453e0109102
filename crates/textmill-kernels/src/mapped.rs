//! Files as memory.

use std::fs::File;
use std::io;

/// A file's bytes, which are read from disk as they are used.
pub struct MappedFile(memmap2::Mmap);

impl MappedFile {
    /// Maps `file`, which nobody may change in place while this lives. textmill itself only ever
    /// replaces files by renaming, which leaves a mapping as it was.
    ///
    /// # Errors
    /// If the system cannot map the file.
    pub fn new(file: &File) -> io::Result<Self> {
        // SAFETY: no program can stop others from writing to a file; the docs ask users not to.
        unsafe { memmap2::Mmap::map(file) }.map(Self)
    }

    /// The bytes.
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.0
    }
}
