//! Arrays that move to a temporary file when memory is short.
//!
//! The file has no name, so no other user can open it, and it goes with the process however that ends.

use std::fs::File;
use std::io;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use bytemuck::Pod;

use crate::{Error, Result};

/// A temporary file that threads append to and read from. It is made when it is first needed.
#[derive(Default)]
pub(crate) struct Spill {
    file: OnceLock<File>,
    len: AtomicU64,
}

impl Spill {
    /// Returns the place of the first byte.
    pub fn append<T: Pod>(&self, values: &[T]) -> Result<u64> {
        let start = self.len.fetch_add(size_of_val(values) as u64, Ordering::Relaxed);
        write_at(self.file()?, bytemuck::cast_slice(values), start).map_err(failure)?;
        Ok(start)
    }

    /// `len` values from the byte `start` on, by way of `buffer`.
    pub fn read<'a, T: Pod>(
        &self,
        start: u64,
        len: usize,
        buffer: &'a mut Vec<T>,
    ) -> Result<&'a [T]> {
        if buffer.len() < len {
            buffer.resize(len, T::zeroed());
        }
        read_at(self.file()?, bytemuck::cast_slice_mut(&mut buffer[..len]), start)
            .map_err(failure)?;
        Ok(&buffer[..len])
    }

    fn file(&self) -> Result<&File> {
        if let Some(file) = self.file.get() {
            return Ok(file);
        }
        let file = tempfile::tempfile().map_err(failure)?;
        Ok(self.file.get_or_init(|| file))
    }
}

fn failure(cause: io::Error) -> Error {
    let message = format!(
        "a temporary file failed here ({cause}); free some space, name another folder in TMPDIR, or \
         raise `memory`"
    );
    Error::Io { path: std::env::temp_dir(), source: io::Error::new(cause.kind(), message) }
}

#[cfg(unix)]
fn write_at(file: &File, bytes: &[u8], start: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::write_all_at(file, bytes, start)
}

#[cfg(unix)]
fn read_at(file: &File, bytes: &mut [u8], start: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, start)
}

#[cfg(not(unix))]
fn write_at(file: &File, bytes: &[u8], start: u64) -> io::Result<()> {
    at(file, start, |mut file| io::Write::write_all(&mut file, bytes))
}

#[cfg(not(unix))]
fn read_at(file: &File, bytes: &mut [u8], start: u64) -> io::Result<()> {
    at(file, start, |mut file| io::Read::read_exact(&mut file, bytes))
}

/// Threads share a file's position.
#[cfg(not(unix))]
fn at(mut file: &File, start: u64, access: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
    static TURN: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _turn = TURN.lock();
    io::Seek::seek(&mut file, io::SeekFrom::Start(start))?;
    access(file)
}

/// Holds arrays in memory up to a limit, and the rest on disk. By default all go to disk.
#[derive(Default)]
pub(crate) struct Shelf {
    limit: usize,
    held: AtomicUsize,
    spill: Spill,
}

/// An array on a [`Shelf`].
pub(crate) enum Shelved<T> {
    Memory(Vec<T>),
    Disk { start: u64, len: usize },
}

impl<T> Shelved<T> {
    pub fn len(&self) -> usize {
        match self {
            Self::Memory(values) => values.len(),
            Self::Disk { len, .. } => *len,
        }
    }
}

impl Shelf {
    pub fn new(limit: usize) -> Self {
        Self { limit, ..Self::default() }
    }

    pub fn put<T: Pod>(&self, mut values: Vec<T>) -> Result<Shelved<T>> {
        let bytes = size_of_val(&values[..]);
        if bytes == 0 || self.held.fetch_add(bytes, Ordering::Relaxed) + bytes <= self.limit {
            values.shrink_to_fit();
            return Ok(Shelved::Memory(values));
        }
        self.put_on_disk(&values)
    }

    pub fn put_on_disk<T: Pod>(&self, values: &[T]) -> Result<Shelved<T>> {
        Ok(Shelved::Disk { start: self.spill.append(values)?, len: values.len() })
    }

    /// The array, by way of `buffer` if it is on disk.
    pub fn get<'a, T: Pod>(
        &self,
        array: &'a Shelved<T>,
        buffer: &'a mut Vec<T>,
    ) -> Result<&'a [T]> {
        match *array {
            Shelved::Memory(ref values) => Ok(values),
            Shelved::Disk { start, len } => self.spill.read(start, len, buffer),
        }
    }

    /// A copy of the array.
    pub fn copy<T: Pod>(&self, array: &Shelved<T>) -> Result<Vec<T>> {
        match *array {
            Shelved::Memory(ref values) => Ok(values.clone()),
            Shelved::Disk { start, len } => self.take(Shelved::Disk { start, len }),
        }
    }

    pub fn take<T: Pod>(&self, array: Shelved<T>) -> Result<Vec<T>> {
        match array {
            Shelved::Memory(values) => Ok(values),
            Shelved::Disk { start, len } => {
                let mut values = Vec::new();
                self.spill.read(start, len, &mut values)?;
                Ok(values)
            }
        }
    }
}
