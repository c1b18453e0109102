//! Reads NumPy's arrays of integers, a piece at a time.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use regex::Regex;
use zip::ZipArchive;

use super::npy::MAGIC;
use crate::{Error, Result};

/// The values that are read at a time.
const PIECE: usize = 1 << 14;

/// An open `.npz` file. One of its arrays can be read at a time.
pub(crate) struct Archive(PathBuf, ZipArchive<BufReader<File>>);

impl Archive {
    pub fn open(path: &Path) -> Result<Self> {
        let file = BufReader::new(File::open(path).map_err(Error::io(path))?);
        Ok(Self(path.into(), ZipArchive::new(file).map_err(damaged(path))?))
    }

    /// The array called `name`, if there is one.
    pub fn integers(&mut self, name: &str) -> Result<Option<Integers<'_>>> {
        let Self(path, zip) = self;
        let Some(index) = zip.index_for_name(&format!("{name}.npy")) else { return Ok(None) };
        Integers::start(path, Box::new(zip.by_index(index).map_err(damaged(path))?)).map(Some)
    }
}

fn damaged(path: &Path) -> impl FnOnce(zip::result::ZipError) -> Error {
    move |cause| Error::in_file(path, format!("this is not a whole .npz file ({cause})"))
}

/// The values of an array in one or two dimensions, in C order.
pub(crate) struct Integers<'a> {
    pub shape: Vec<usize>,
    path: PathBuf,
    source: Box<dyn Read + 'a>,
    width: usize,
    is_signed: bool,
    unread: usize,
    piece: std::vec::IntoIter<i64>,
}

impl<'a> Integers<'a> {
    pub fn open(path: &Path) -> Result<Self> {
        Self::start(path, Box::new(File::open(path).map_err(Error::io(path))?))
    }

    fn start(path: &Path, source: Box<dyn Read + 'a>) -> Result<Self> {
        Self::parse(path, source).ok_or_else(|| not_integers(path))
    }

    fn parse(path: &Path, mut source: Box<dyn Read + 'a>) -> Option<Self> {
        let version = *read(&mut source, MAGIC.len() + 2)?.strip_prefix(MAGIC)?.first()?;
        let length = little_endian(&read(&mut source, if version == 1 { 2 } else { 4 })?);
        let header = String::from_utf8(read(&mut source, length as usize)?).ok()?;
        let field = |pattern| Regex::new(pattern).ok()?.captures(&header);

        let descr = field(r"'descr': *'[<|]([iu])([1248])'")?;
        let sizes = &field(r"'shape': *\(([0-9, ]+)\)")?[1];
        let sizes = sizes.split([',', ' ']).filter(|size| !size.is_empty());
        let shape: Vec<usize> = sizes.map(|size| size.parse().ok()).collect::<Option<_>>()?;
        let mut array = Self {
            path: path.into(),
            source,
            width: descr[2].parse().ok()?,
            is_signed: &descr[1] == "i",
            unread: shape.iter().try_fold(1usize, |count, &size| count.checked_mul(size))?,
            piece: Vec::new().into_iter(),
            shape,
        };
        // Each of its rows is spread over the whole file.
        if let (Some(_), &[rows, columns]) = (field(r"'fortran_order': *True"), &array.shape[..]) {
            let all = array.read_values(array.unread)?;
            let in_order = (0..all.len()).map(|at| all[at % columns * rows + at / columns]);
            array.piece = Vec::from_iter(in_order).into_iter();
        }
        (1..=2).contains(&array.shape.len()).then_some(array)
    }

    fn read_values(&mut self, count: usize) -> Option<Vec<i64>> {
        let bytes = read(&mut self.source, count.checked_mul(self.width)?)?;
        self.unread -= count;
        // An archive tests its checksum when the end is read.
        if self.unread == 0 && self.source.read(&mut [0]).ok()? > 0 {
            return None;
        }
        let widen = match self.width {
            1 => widened::<1>,
            2 => widened::<2>,
            4 => widened::<4>,
            _ => widened::<8>,
        };
        Some(widen(&bytes, self.is_signed))
    }
}

impl Iterator for Integers<'_> {
    type Item = Result<i64>;

    #[inline]
    fn next(&mut self) -> Option<Result<i64>> {
        if self.piece.len() == 0 && self.unread > 0 {
            let Some(piece) = self.read_values(self.unread.min(PIECE)) else {
                return Some(Err(not_integers(&self.path)));
            };
            self.piece = piece.into_iter();
        }
        self.piece.next().map(Ok)
    }
}

fn widened<const WIDTH: usize>(bytes: &[u8], is_signed: bool) -> Vec<i64> {
    let sign_shift = if is_signed { 64 - 8 * WIDTH } else { 0 };
    let widen = |bytes: &[u8; WIDTH]| (little_endian(bytes) as i64) << sign_shift >> sign_shift;
    bytes.as_chunks().0.iter().map(widen).collect()
}

/// `None` unless there are `len` bytes. A header's word is no reason to allocate them.
fn read(source: &mut dyn Read, len: usize) -> Option<Vec<u8>> {
    let mut bytes = Vec::with_capacity(len.min(8 * PIECE));
    (source.take(len as u64).read_to_end(&mut bytes).ok()? == len).then_some(bytes)
}

fn not_integers(path: &Path) -> Error {
    Error::in_file(path, "this is not a whole NumPy array of integers in one or two dimensions")
}

fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte))
}
