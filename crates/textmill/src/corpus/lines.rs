//! A stream of bytes as numbered lines of text.

use std::fs::File;
use std::io::{self, BufRead};
use std::path::{Path, PathBuf};

use encoding_rs::{Decoder, DecoderResult, Encoding};
use memchr::{memchr, memchr_iter};

use super::batch::LONGEST_DOCUMENT;
use super::line_ends::LineEnds;
use crate::files::compression::{decompressed, read_error};
use crate::files::parquet;
use crate::{Error, Result};

/// Past this size, the text is a long line and no longer a buffer to be used again.
const USUAL_BYTES: usize = 4 << 20;

/// Decodes a stream, and counts its lines.
pub(crate) struct Lines {
    path: PathBuf,
    source: Box<dyn BufRead + Send>,
    /// `None` once the stream has ended.
    decoder: Option<Decoder>,
    ends: LineEnds,
    text: String,
    /// The bytes of `text` that have been taken.
    taken: usize,
    lines_taken: u64,
    /// The stream is a pipe whose writer may be waiting for an answer.
    pub is_live: bool,
    /// The most bytes of one line or document.
    pub longest: usize,
}

impl Lines {
    pub fn new(path: &Path, source: Box<dyn BufRead + Send>, encoding: &'static Encoding) -> Self {
        Self {
            path: path.into(),
            source,
            decoder: Some(encoding.new_decoder()),
            ends: LineEnds::Unknown { first_cr: None },
            text: String::new(),
            taken: 0,
            lines_taken: 0,
            is_live: false,
            longest: usize::MAX,
        }
    }

    /// Opens a UTF-8 file, or standard input for `-`, and decompresses it.
    pub fn open(path: &Path) -> Result<Self> {
        let (path, source) = match path == Path::new("-") {
            true => (Path::new("standard input"), decompressed(io::stdin())),
            false => (path, File::open(path).and_then(decompressed)),
        };
        Ok(Self::new(path, source.map_err(Error::io(path))?, encoding_rs::UTF_8))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The number of the line that was taken last.
    pub fn number(&self) -> u64 {
        self.lines_taken
    }

    /// An error at the line that was taken last.
    pub fn fault(&self, message: impl std::fmt::Display) -> Error {
        Error::at_line(&self.path, self.lines_taken, message)
    }

    /// An error `offset` bytes into the text that is not yet taken.
    pub fn fault_ahead(&self, offset: usize, message: impl std::fmt::Display) -> Error {
        let lines = count_lines(&self.text.as_bytes()[self.taken..self.taken + offset]);
        Error::at_line(&self.path, self.lines_taken + lines + 1, message)
    }

    /// The next line, without its end.
    pub fn next_line(&mut self) -> Result<Option<&str>> {
        let mut searched = 0;
        let len = loop {
            let ahead = &self.text.as_bytes()[self.taken..];
            if let Some(at) = memchr(b'\n', &ahead[searched..]) {
                break searched + at + 1;
            }
            let (len, ends) = (ahead.len(), self.ends);
            self.admit(len, "line", "split it")?;
            if self.decoder.is_none() {
                break len;
            }
            self.fill()?;
            // CRs that have been passed may now be line ends.
            searched = if ends.is_cr() == self.ends.is_cr() { len } else { 0 };
        };
        if len == 0 {
            return Ok(None);
        }
        let line = &self.text[self.taken..self.taken + len];
        self.taken += len;
        self.lines_taken += 1;
        Ok(Some(
            line.strip_suffix('\n').map_or(line, |line| line.strip_suffix('\r').unwrap_or(line)),
        ))
    }

    /// Reads until at least `bytes` bytes lie ahead, or the stream ends.
    pub fn look_ahead(&mut self, bytes: usize) -> Result<()> {
        while self.text.len() - self.taken < bytes && self.fill()? {}
        Ok(())
    }

    /// The text that is read but not taken, and whether the stream ends with it.
    pub fn ahead(&self) -> (&str, bool) {
        (&self.text[self.taken..], self.decoder.is_none())
    }

    /// The next `bytes` bytes, however the stream came in, and whether the stream ends with them.
    pub fn sample(&mut self, bytes: usize) -> Result<(&str, bool)> {
        self.look_ahead(bytes + 1)?;
        let ahead = self.ahead().0;
        let end =
            (0..=bytes.min(ahead.len())).rfind(|&end| ahead.is_char_boundary(end)).unwrap_or(0);
        Ok((&ahead[..end], end == ahead.len()))
    }

    /// Whether the next line has yet to come in.
    pub fn would_wait(&self) -> bool {
        let (ahead, is_all) = self.ahead();
        !is_all && memchr(b'\n', ahead.as_bytes()).is_none()
    }

    /// What has come in once there is a whole line, and whether the stream ends with it.
    pub fn arrived(&mut self) -> Result<(&str, bool)> {
        let mut searched = 0;
        while !self.ahead().0[searched..].contains('\n') && !self.ahead().1 {
            let (len, ends) = (self.ahead().0.len(), self.ends);
            self.admit(len, "line", "split it")?;
            self.fill()?;
            searched = if ends.is_cr() == self.ends.is_cr() { len } else { 0 };
        }
        Ok(self.ahead())
    }

    /// Takes `bytes` bytes of the text ahead.
    pub fn advance(&mut self, bytes: usize) {
        self.lines_taken += count_lines(&self.text.as_bytes()[self.taken..self.taken + bytes]);
        self.taken += bytes;
    }

    /// Fails if the next `what`, which has at least this many bytes, is too long.
    pub fn admit(&self, bytes: usize, what: &str, remedy: &str) -> Result<()> {
        match bytes > self.longest {
            true => Err(self.fault_ahead(0, too_long(what, self.longest, remedy))),
            false => Ok(()),
        }
    }

    /// Frees the memory of a long line that has been taken.
    pub fn release(&mut self) {
        if self.taken > USUAL_BYTES && self.taken >= self.text.len() / 2 {
            self.text = self.text[std::mem::take(&mut self.taken)..].into();
        }
    }

    /// From here on, a bare CR ends a line too.
    pub fn end_at_cr(&mut self) {
        self.ends = LineEnds::Cr { is_after_cr: false };
        self.ends.mend(&mut self.text, self.taken, false);
    }

    /// Decodes one more chunk. False once the stream has ended.
    fn fill(&mut self) -> Result<bool> {
        let Some(decoder) = &mut self.decoder else { return Ok(false) };
        self.text.drain(..std::mem::take(&mut self.taken));
        let bytes = match self.source.fill_buf() {
            Ok(bytes) => bytes,
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => return Ok(true),
            Err(cause) => return Err(read_error(&self.path)(cause)),
        };
        let (is_last, before) = (bytes.is_empty(), self.text.len());
        // The decoder touches all of a string's spare room, and a long line has much.
        let mut piece = String::new();
        let target = if before > USUAL_BYTES { &mut piece } else { &mut self.text };
        target.reserve(3 * bytes.len() + 16);
        let (result, read) = decoder.decode_to_string_without_replacement(bytes, target, is_last);
        self.text.push_str(&piece);
        self.source.consume(read);
        self.ends.mend(&mut self.text, before, is_last);

        let encoding = decoder.encoding().name();
        if self.lines_taken == 0 && self.text.as_bytes().starts_with(parquet::START) {
            return Err(
                self.fault_ahead(0, "this is Parquet, which is read only from a file of documents")
            );
        }
        // UTF-16 without its mark decodes as UTF-8, but is full of zeros. A stray zero is only text.
        if before == 0
            && self.lines_taken == 0
            && memchr_iter(0, self.text.as_bytes()).count() > 1 + self.text.len() / 32
        {
            let message = "this file is full of zero bytes, so it is binary or UTF-16; leave it out, \
                           or set `encoding` to utf-16le or utf-16be";
            return Err(self.fault_ahead(0, message));
        }
        if let DecoderResult::Malformed(..) = result {
            let message = format!(
                "these bytes are not {encoding} text; name the file's encoding with `encoding`, \
                 such as cp1252 or shift_jis"
            );
            return Err(self.fault_ahead(self.text.len(), message));
        }
        if is_last {
            self.decoder = None;
        }
        Ok(!is_last)
    }
}

/// Says that this `what` has more than `longest` bytes.
pub(super) fn too_long(what: &str, longest: usize, remedy: &str) -> String {
    match longest < LONGEST_DOCUMENT {
        true => format!(
            "this {what} is longer than the {}M that the memory budget has room for; {remedy}, or \
             raise `memory`",
            longest >> 20
        ),
        false => format!("this {what} is longer than 2 GiB; {remedy}"),
    }
}

fn count_lines(text: &[u8]) -> u64 {
    memchr_iter(b'\n', text).count() as u64
}
