//! Reads the files of word2vec, GloVe and fastText. The contents tell the format, not the name.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use memchr::{memchr, memchr_iter, memrchr};

use super::{LONGEST, Vectors};
use crate::error::{excerpt, require};
use crate::files::compression::{decompressed, read_error};
use crate::files::container::is_model;
use crate::{Error, Interner, Model, Result, Run, Strings, Vocab};

/// What is read at once. It holds the longest row.
const CHUNK: usize = 1 << 20;
const FASTTEXT_MAGIC: [u8; 4] = 793_712_314i32.to_le_bytes();
const CUT_SHORT: &str = "the file seems cut short; copy or download it again";

/// Rows as they were read, with any repeated keys.
#[derive(Default)]
struct Rows {
    keys: Strings,
    values: Vec<f32>,
}

struct Source<'a> {
    path: &'a Path,
    bytes: Box<dyn BufRead + Send>,
    size: usize,
    /// The number of rows that the header promises.
    promised: Option<usize>,
    limit: usize,
}

impl Vectors {
    /// Opens a `.tm` file, which is mapped, or reads word2vec text or binary, GloVe text or fastText
    /// `.vec`, also in gzip or zstd. With `limit`, only that many words are read. Of a repeated key the
    /// first vector is kept, and the summary says so.
    ///
    /// # Errors
    /// If the file cannot be read, is damaged, or is of another kind.
    pub fn load(path: impl AsRef<Path>, limit: Option<usize>, run: &Run) -> Result<Arc<Self>> {
        Self::open(path.as_ref(), limit, false, run)
    }

    /// [`Vectors::load`], which also verifies the checksum of a `.tm` file.
    ///
    /// # Errors
    /// As [`Vectors::load`].
    pub fn load_verified(
        path: impl AsRef<Path>,
        limit: Option<usize>,
        run: &Run,
    ) -> Result<Arc<Self>> {
        Self::open(path.as_ref(), limit, true, run)
    }

    fn open(path: &Path, limit: Option<usize>, verifies: bool, run: &Run) -> Result<Arc<Self>> {
        require!(limit != Some(0), "`limit` must be at least 1");
        let (limit, mut start) = (limit.unwrap_or(usize::MAX), Vec::new());
        let mut bytes =
            decompressed(File::open(path).map_err(Error::io(path))?).map_err(Error::io(path))?;
        bytes.by_ref().take(2 * CHUNK as u64).read_to_end(&mut start).map_err(read_error(path))?;
        if start.is_empty() {
            return Err(Error::in_file(path, "this file is empty"));
        }
        if start.starts_with(&FASTTEXT_MAGIC) {
            return Err(Error::in_file(
                path,
                "this is a whole fastText model; use the .vec file that comes with it",
            ));
        }
        if is_model(&start) {
            return match Model::open(path, verifies)? {
                Model::Vectors(vectors) if limit < vectors.vocab.len() => {
                    Ok(vectors.first(limit).into())
                }
                Model::Vectors(vectors) => Ok(vectors),
                other => Err(Error::in_file(
                    path,
                    format!("this model is of the kind {}, and holds no vectors", other.kind()),
                )),
            };
        }

        // Even the binary format has an LF, after its header.
        if memchr(b'\n', &start).is_none() {
            cr_to_lf(&mut start);
            bytes = Box::new(BufReader::new(CrAsLf(bytes)));
        }
        let Layout { skip, size, promised, is_binary } = Layout::of(&start).ok_or_else(|| {
            Error::at_line(path, 1, format!("this is neither a count and a size of up to {LONGEST}, nor a word and its numbers"))
        })?;
        let mut start = Cursor::new(start);
        start.set_position(skip as u64);
        let mut source =
            Source { path, bytes: Box::new(start.chain(bytes)), size, promised, limit };
        let rows =
            if is_binary { source.read_binary(skip, run)? } else { source.read_text(run)? };
        let (read, promised) = (rows.keys.len(), promised.unwrap_or(rows.keys.len()));
        if read < promised.min(limit) || read == 0 {
            return Err(Error::in_file(
                path,
                format!("the header promises {promised} words, but there are {read}; {CUT_SHORT}"),
            ));
        }
        if read > promised {
            return Err(Error::at_line(
                path,
                1,
                format!("the header promises {promised} words, but there are more; correct it"),
            ));
        }
        let Rows { keys, values } = rows.without_repeats(size, path, run);
        Ok(Self::from_parts(Vocab::uncounted(keys).into(), size, values, None).into())
    }
}

/// Text whose lines end in a bare CR.
struct CrAsLf(Box<dyn BufRead + Send>);

impl Read for CrAsLf {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.0.read(bytes).inspect(|&len| cr_to_lf(&mut bytes[..len]))
    }
}

fn cr_to_lf(text: &mut [u8]) {
    text.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
}

struct Layout {
    /// The bytes before the first row.
    skip: usize,
    size: usize,
    promised: Option<usize>,
    is_binary: bool,
}

impl Layout {
    fn of(start: &[u8]) -> Option<Self> {
        let mark = if start.starts_with(b"\xEF\xBB\xBF") { 3 } else { 0 };
        let mut lines = start[mark..].split_inclusive(|&byte| byte == b'\n');
        let line = lines.next()?;
        let mut rows = lines.filter(|line| !line.trim_ascii().is_empty());
        let whole = |field: &[u8]| str::from_utf8(field).ok()?.parse::<usize>().ok();
        if let [count, size] = Vec::from_iter(fields(line).map(whole))[..]
            && let Some((count, size)) = count.zip(size)
        {
            let skip = mark + line.len();
            let numbers = rows.next().map_or(size, count_numbers);
            // Floats in binary are not digits for long; a text row is, even if it is damaged.
            let values = start[skip..].splitn(2, |&byte| byte == b' ').nth(1).unwrap_or_default();
            let is_control = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
            let values = &values[..values.len().min(4 * size.min(LONGEST))];
            let is_binary = numbers != size
                && (values.iter().any(is_control)
                    || str::from_utf8(values).is_err_and(|it| it.error_len().is_some()));
            return (1..=LONGEST).contains(&size).then_some(Self {
                skip,
                size,
                promised: Some(count),
                is_binary,
            });
        }
        let line = if line.trim_ascii().is_empty() { rows.next()? } else { line };
        // The projector's file of values has its keys in another file.
        let lacks_key = |line: &[u8]| {
            line.contains(&b'\t')
                && fields(line).next().is_some_and(|it| it.contains(&b'.') && is_number(it))
        };
        let (size, has_keys) =
            (count_numbers(line), !(lacks_key(line) && rows.take(3).all(lacks_key)));
        ((1..=LONGEST).contains(&size) && has_keys).then_some(Self {
            skip: mark,
            size,
            promised: None,
            is_binary: false,
        })
    }
}

/// Only ASCII parts fields: a key may hold a no-break space.
fn fields(line: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    line.split(u8::is_ascii_whitespace).filter(|field| !field.is_empty())
}

fn is_number(field: &[u8]) -> bool {
    fast_float2::parse::<f32, _>(field).is_ok()
}

/// The numbers at the end of a line, after at least one field for the key.
fn count_numbers(line: &[u8]) -> usize {
    let mut fields = fields(line);
    fields.next();
    fields.rev().take_while(|field| is_number(field)).count()
}

impl Source<'_> {
    fn read_text(&mut self, run: &Run) -> Result<Rows> {
        let (path, size, limit, mut all) = (self.path, self.size, self.limit, Rows::default());
        let (mut line, mut rest, mut wanted) =
            (1 + u64::from(self.promised.is_some()), Vec::new(), limit);
        let mut next_chunk = || {
            let mut chunk = std::mem::take(&mut rest);
            chunk.reserve(CHUNK);
            let mut is_last = false;
            while wanted > 0 && !is_last && (chunk.len() < CHUNK || memchr(b'\n', &chunk).is_none())
            {
                is_last = self
                    .bytes
                    .by_ref()
                    .take(CHUNK as u64)
                    .read_to_end(&mut chunk)
                    .map_err(read_error(path))?
                    == 0;
                if chunk.len() > 16 * CHUNK {
                    return Err(Error::at_line(
                        path,
                        line,
                        "this line is too long to be a word and its vector",
                    ));
                }
            }
            if !is_last {
                rest = chunk.split_off(memrchr(b'\n', &chunk).map_or(0, |end| end + 1));
            }
            let (first, most) = (line, wanted);
            line += memchr_iter(b'\n', &chunk).count() as u64;
            if limit < usize::MAX {
                wanted = wanted.saturating_sub(
                    chunk
                        .split(|&byte| byte == b'\n')
                        .filter(|it| !it.trim_ascii().is_empty())
                        .count(),
                );
            }
            run.advance_by_count("reading", line as usize, self.promised);
            Ok((most > 0 && !chunk.is_empty()).then_some((chunk, first, most, is_last)))
        };
        let parse = |(): &mut (), (chunk, first, most, is_last): (Vec<u8>, u64, usize, bool)| {
            let (mut rows, mut start) = (Rows::default(), 0);
            for (line, end) in (first..).zip(memchr_iter(b'\n', &chunk).chain([chunk.len()])) {
                let text = chunk[std::mem::replace(&mut start, end + 1)..end].trim_ascii_end();
                if !text.is_empty() && rows.keys.len() < most {
                    let is_end = || is_last && chunk[end..].trim_ascii().is_empty();
                    rows.add_line(text, size).map_err(|fault| {
                        Error::at_line(path, line, fault.explain(size, is_end()))
                    })?;
                }
            }
            Ok(rows)
        };
        run.map_with(
            std::iter::from_fn(|| next_chunk().transpose()),
            |_| (),
            parse,
            |rows| {
                all.keys.append(&rows.keys);
                textmill_kernels::append(&mut all.values, &rows.values);
                Ok(())
            },
        )?;
        Ok(all)
    }

    fn read_binary(&mut self, mut offset: usize, run: &Run) -> Result<Rows> {
        let (path, mut rows, mut key, mut row) =
            (self.path, Rows::default(), Vec::new(), vec![0f32; self.size]);
        while rows.keys.len() < self.limit {
            let fault =
                |message: &str| Error::in_file(path, format!("at byte {offset}, {message}"));
            key.clear();
            self.bytes
                .by_ref()
                .take(CHUNK as u64)
                .read_until(b' ', &mut key)
                .map_err(read_error(path))?;
            if key.trim_ascii().is_empty() && !key.ends_with(b" ") {
                break;
            }
            match self.bytes.read_exact(bytemuck::cast_slice_mut(&mut row)) {
                Err(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => {
                    return Err(fault(&format!("a vector is not whole; {CUT_SHORT}")));
                }
                read => read.map_err(read_error(path))?,
            }
            // word2vec ends each row with a line feed, and gensim does not.
            let word = key.strip_suffix(b" ").map(|word| word.strip_prefix(b"\n").unwrap_or(word));
            let word = word.and_then(|word| str::from_utf8(word).ok());
            rows.keys.push(word.ok_or_else(|| {
                fault("a word is not UTF-8; the file is damaged, or its header has the wrong size")
            })?);
            if row.iter().fold(false, |any, value| any | !value.is_finite()) {
                return Err(fault("a vector holds NaN or infinity"));
            }
            rows.values.extend_from_slice(&row);
            offset += key.len() + size_of_val(&row[..]);
            if rows.keys.len().is_multiple_of(4096) {
                run.advance_by_count("reading", rows.keys.len(), self.promised);
                run.check()?;
            }
        }
        Ok(rows)
    }
}

enum Fault {
    /// The line has this many numbers.
    Count(usize),
    Value(String),
    Key,
}

impl Fault {
    fn explain(self, size: usize, is_last_line: bool) -> String {
        match self {
            Self::Count(count) if count < size && is_last_line => {
                format!("this line has {count} of {size} values; {CUT_SHORT}")
            }
            Self::Count(count) => format!(
                "this line has {count} values, but the vectors have {size}; mend or remove it"
            ),
            Self::Value(text) => {
                format!("{} is not a finite number; mend or remove the line", excerpt(&text))
            }
            Self::Key => "this word is not UTF-8; save the file as UTF-8".into(),
        }
    }
}

impl Rows {
    fn add_line(&mut self, line: &[u8], size: usize) -> Result<(), Fault> {
        let mut key_len = line.iter().position(u8::is_ascii_whitespace).unwrap_or(line.len());
        if !self.add_values(&line[key_len..], size) {
            // Some files have keys with spaces in them. The last fields are then the values.
            let (numbers, all) = (count_numbers(line), Vec::from_iter(fields(line)));
            let is_odd =
                |field: &&&[u8]| !fast_float2::parse::<f32, _>(field).is_ok_and(f32::is_finite);
            let values = &all[all.len().saturating_sub(size).max(1)..];
            if let Some(field) = values.iter().find(is_odd) {
                return Err(Fault::Value(String::from_utf8_lossy(field).into()));
            }
            if numbers != size {
                return Err(Fault::Count(numbers));
            }
            key_len =
                line[..values[0].as_ptr().addr() - line.as_ptr().addr()].trim_ascii_end().len();
            self.values
                .extend(values.iter().filter_map(|field| fast_float2::parse::<f32, _>(field).ok()));
        }
        self.keys.push(str::from_utf8(&line[..key_len]).map_err(|_| Fault::Key)?);
        Ok(())
    }

    /// The usual row: exactly `size` finite numbers, each after one space or tab.
    fn add_values(&mut self, mut rest: &[u8], size: usize) -> bool {
        let start = self.values.len();
        while let [b' ' | b'\t', number @ ..] = rest
            && let Ok((value, len)) = fast_float2::parse_partial::<f32, _>(number)
            && value.is_finite()
        {
            self.values.push(value);
            rest = &number[len..];
        }
        let is_whole = rest.is_empty() && self.values.len() - start == size;
        self.values.truncate(if is_whole { start + size } else { start });
        is_whole
    }

    fn without_repeats(mut self, size: usize, path: &Path, run: &Run) -> Self {
        let (mut firsts, mut repeat) = (Vec::with_capacity(self.keys.len()), None);
        for (row, id) in
            (0..).zip(Interner::with_capacity(self.keys.len()).intern_strings(&self.keys))
        {
            if id as usize == firsts.len() {
                firsts.push(row)
            } else {
                repeat = repeat.or(Some(row))
            }
        }
        let Some(repeat) = repeat else { return self };
        let (dropped, example) =
            (self.keys.len() - firsts.len(), excerpt(&self.keys[repeat as usize]));
        run.note(|it| it.hint(format!("{}: the first vector of each repeated key was kept, such as {example}; left out: {dropped}", path.display())));
        for (to, &from) in firsts.iter().enumerate() {
            self.values.copy_within(from as usize * size..(from as usize + 1) * size, to * size);
        }
        self.values.truncate(firsts.len() * size);
        Self { keys: self.keys.gather(&firsts), values: self.values }
    }
}
