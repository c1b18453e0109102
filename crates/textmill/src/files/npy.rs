//! NumPy's `.npy` files, and `.npz` archives of them.

use std::io::{self, Cursor, Read, Write};
use std::path::Path;

use bytemuck::Pod;
use regex::Regex;
use zip::write::{SimpleFileOptions, StreamWriter};
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::Output;
use crate::{Error, Result};

const _: () = assert!(cfg!(target_endian = "little"), "arrays are written as they lie in memory");

const MAGIC: &[u8] = b"\x93NUMPY";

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
        let shape: String = self.shape.iter().map(|size| format!("{size}, ")).collect();
        let header =
            format!("{{'descr': '{}', 'fortran_order': False, 'shape': ({shape})}}", self.descr);
        // The data starts at a multiple of 64, after 10 fixed bytes and the header's line feed.
        let width = (10 + header.len() + 1).next_multiple_of(64) - 11;
        out.write_all(&[MAGIC, &[1, 0], &(width as u16 + 1).to_le_bytes()].concat())?;
        writeln!(out, "{header:width$}")?;
        out.write_all(self.bytes)
    }
}

/// Writes the arrays uncompressed and undated, so that equal arrays give equal files.
pub(crate) fn write_npz(output: &mut Output, arrays: &[(&str, Array)]) -> Result<()> {
    output.with_writer(|writer| {
        let mut zip: ZipWriter<StreamWriter<_>> = ZipWriter::new_stream(writer);
        let options = SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored);
        for (name, array) in arrays {
            zip.start_file(
                format!("{name}.npy"),
                options.large_file(array.bytes.len() >= 1 << 31),
            )?;
            array.write(&mut zip)?;
        }
        zip.finish()?;
        Ok(())
    })
}

/// An array of whole numbers, in C order.
pub(crate) struct Integers {
    pub shape: Vec<usize>,
    pub values: Vec<i64>,
}

impl Integers {
    pub fn from_npy(path: &Path, file: &[u8]) -> Result<Self> {
        Self::parse(file).ok_or_else(|| {
            Error::in_file(
                path,
                "this is not a whole NumPy array of integers in one or two dimensions",
            )
        })
    }

    /// The array called `name`, if the archive has one.
    pub fn from_npz(path: &Path, file: &[u8], name: &str) -> Result<Option<Self>> {
        let damaged =
            |cause| Error::in_file(path, format!("this is not a whole .npz file ({cause})"));
        let mut archive = ZipArchive::new(Cursor::new(file)).map_err(damaged)?;
        let Some(index) = archive.index_for_name(&format!("{name}.npy")) else { return Ok(None) };
        let mut member = Vec::new();
        archive
            .by_index(index)
            .map_err(damaged)?
            .read_to_end(&mut member)
            .map_err(Error::io(path))?;
        Self::from_npy(path, &member).map(Some)
    }

    fn parse(file: &[u8]) -> Option<Self> {
        let (&[version, _], rest) = file.strip_prefix(MAGIC)?.split_first_chunk()?;
        let (length, rest) = rest.split_at_checked(if version == 1 { 2 } else { 4 })?;
        let (header, data) = rest.split_at_checked(little_endian(length) as usize)?;
        let header = str::from_utf8(header).ok()?;
        let field = |pattern| Regex::new(pattern).ok()?.captures(header);

        let descr = field(r"'descr': *'[<|]([iu])([1248])'")?;
        let width: usize = descr[2].parse().ok()?;
        let sizes = &field(r"'shape': *\(([0-9, ]+)\)")?[1];
        let sizes = sizes.split([',', ' ']).filter(|size| !size.is_empty());
        let shape: Vec<usize> = sizes.map(|size| size.parse().ok()).collect::<Option<_>>()?;
        let bytes = shape.iter().try_fold(width, |bytes, &size| bytes.checked_mul(size))?;
        if bytes != data.len() || !(1..=2).contains(&shape.len()) {
            return None;
        }
        let sign_shift = if &descr[1] == "i" { 64 - 8 * width } else { 0 };
        let widen = |bytes| (little_endian(bytes) as i64) << sign_shift >> sign_shift;
        let mut values: Vec<i64> = data.chunks_exact(width).map(widen).collect();
        if let (Some(_), &[rows, columns]) = (field(r"'fortran_order': *True"), &shape[..]) {
            values =
                (0..values.len()).map(|at| values[at % columns * rows + at / columns]).collect();
        }
        Some(Self { shape, values })
    }
}

fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte))
}
