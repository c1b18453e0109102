//! gzip and zstd.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Cursor, Read, Write};
use std::path::Path;

use super::extension;
use crate::Error;

const BUFFER: usize = 1 << 16;

#[derive(Clone, Copy)]
pub(crate) enum Compression {
    Gzip,
    Zstd,
}

impl Compression {
    /// The compression that `path` names, and the path without that extension.
    pub fn of(path: &Path) -> (Option<Self>, Cow<'_, Path>) {
        match extension(path).as_str() {
            "gz" | "gzip" => (Some(Self::Gzip), path.with_extension("").into()),
            "zst" | "zstd" => (Some(Self::Zstd), path.with_extension("").into()),
            _ => (None, path.into()),
        }
    }

    /// A whole member or frame. Both formats let these follow each other, so threads can make them.
    pub fn compress(self, bytes: &[u8]) -> Vec<u8> {
        let compressed = match self {
            Self::Gzip => {
                let mut encoder =
                    flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::new(3));
                encoder.write_all(bytes).and_then(|()| encoder.finish())
            }
            Self::Zstd => zstd::bulk::Compressor::new(3).and_then(|mut encoder| {
                encoder.include_checksum(true)?;
                encoder.compress(bytes)
            }),
        };
        compressed.expect("compressing to memory cannot fail")
    }
}

/// Knows gzip and zstd by their first bytes, whatever the file is called.
pub(crate) fn decompressed(
    source: impl Read + Send + 'static,
) -> io::Result<Box<dyn BufRead + Send>> {
    let (mut source, mut start) = (BufReader::new(source), Vec::new());
    // Neither format starts with a line end, and after one a pipe may wait for an answer.
    source.by_ref().take(4).read_until(b'\n', &mut start)?;
    let is_gzip = start.starts_with(&[0x1F, 0x8B, 8]);
    let is_zstd = matches!(start[..], [0x28, 0xB5, 0x2F, 0xFD] | [0x50..=0x5F, 0x2A, 0x4D, 0x18]);
    let plain = BufReader::with_capacity(BUFFER, Cursor::new(start).chain(source));
    Ok(if is_gzip {
        Box::new(BufReader::with_capacity(BUFFER, flate2::bufread::MultiGzDecoder::new(plain)))
    } else if is_zstd {
        Box::new(BufReader::with_capacity(BUFFER, zstd::Decoder::with_buffer(plain)?))
    } else {
        Box::new(plain)
    })
}

/// Tells a failure of the system from one of the decompressor.
pub(crate) fn read_error(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| match cause.raw_os_error() {
        Some(_) => Error::io(path)(cause),
        None => Error::in_file(
            path,
            format!("the compressed data is damaged or cut off ({cause}); copy it again"),
        ),
    }
}
