//! NumPy's `.npy` files, and `.npz` archives of them.

use std::io::{self, Write};
use std::path::PathBuf;

use bytemuck::Pod;
use zip::write::{SimpleFileOptions, StreamWriter};
use zip::{CompressionMethod, ZipWriter};

use super::Output;
use crate::{Error, Result};

const _: () = assert!(cfg!(target_endian = "little"), "arrays are written as they lie in memory");

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";

/// A number that arrays hold.
pub(crate) trait Element: Pod {
    /// NumPy's name for it.
    const DESCR: &str;
    /// The safetensors name for it.
    const DTYPE: safetensors::Dtype;
}

macro_rules! elements {
    ($($rust:ty, $descr:literal, $dtype:ident;)+) => {$(
        impl Element for $rust {
            const DESCR: &str = $descr;
            const DTYPE: safetensors::Dtype = safetensors::Dtype::$dtype;
        }
    )+};
}

elements! {
    u8, "|u1", U8;
    i32, "<i4", I32;
    i64, "<i8", I64;
    u32, "<u4", U32;
    u64, "<u8", U64;
    f32, "<f4", F32;
    f64, "<f8", F64;
}

/// An array in C order, ready to be written.
pub(crate) struct Array<'a> {
    pub descr: &'static str,
    pub shape: Vec<usize>,
    pub bytes: &'a [u8],
}

impl<'a> Array<'a> {
    pub fn new<T: Element>(values: &'a [T], shape: &[usize]) -> Self {
        Self { descr: T::DESCR, shape: shape.into(), bytes: bytemuck::cast_slice(values) }
    }

    pub fn flat<T: Element>(values: &'a [T]) -> Self {
        Self::new(values, &[values.len()])
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(&header(self.descr, &self.shape))?;
        out.write_all(self.bytes)
    }
}

fn header(descr: &str, shape: &[usize]) -> Vec<u8> {
    let shape: String = shape.iter().map(|size| format!("{size}, ")).collect();
    let fields = format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': ({shape})}}");
    // The data starts at a multiple of 64, after 10 fixed bytes and the header's line feed.
    let width = (10 + fields.len() + 1).next_multiple_of(64) - 11;
    let line = format!("{fields:width$}\n");
    [MAGIC, &[1, 0], &(line.len() as u16).to_le_bytes(), line.as_bytes()].concat()
}

/// Takes the next bytes of an array.
pub(crate) type Sink<'a> = &'a mut dyn FnMut(&[u8]) -> Result<()>;

/// Writes an array whose bytes `body` gives in pieces.
pub(crate) fn write_npy(
    output: &mut Output,
    descr: &str,
    shape: &[usize],
    body: impl FnOnce(Sink) -> Result<()>,
) -> Result<()> {
    output.write(&header(descr, shape))?;
    body(&mut |bytes| output.write(bytes))
}

/// An archive on its way out. It is uncompressed and undated, so that equal arrays give equal files.
pub(crate) struct Npz<'a> {
    path: PathBuf,
    zip: ZipWriter<StreamWriter<&'a mut (dyn Write + Send)>>,
}

impl<'a> Npz<'a> {
    pub fn start(output: &'a mut Output) -> Self {
        Self { path: output.path().into(), zip: ZipWriter::new_stream(output.writer()) }
    }

    /// Adds an array whose bytes `body` gives in pieces.
    pub fn add(
        &mut self,
        name: &str,
        descr: &str,
        shape: &[usize],
        body: impl FnOnce(Sink) -> Result<()>,
    ) -> Result<()> {
        let Self { path, zip } = self;
        let bytes = shape.iter().product::<usize>() * descr[2..].parse().unwrap_or(8);
        let options = SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored);
        let started = zip.start_file(format!("{name}.npy"), options.large_file(bytes >= 1 << 31));
        started.map_err(|cause| Error::io(path)(cause.into()))?;
        let mut sink = |bytes: &[u8]| zip.write_all(bytes).map_err(Error::io(path));
        sink(&header(descr, shape))?;
        body(&mut sink)
    }

    pub fn finish(self) -> Result<()> {
        self.zip.finish().map(drop).map_err(|cause| Error::io(&self.path)(cause.into()))
    }
}
