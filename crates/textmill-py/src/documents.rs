//! Python's documents as batches.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Mutex;

use pyo3::exceptions::{PyTypeError, PyUnicodeError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyFloat, PyIterator, PyList, PyString, PyTuple};
use textmill::{Batch, Documents};
use textmill_kernels::{Level, utf32_to_utf8};

use crate::errors::{OrRaise, carry, with_keywords};
use crate::{arrow, options};

/// The most batches that are drawn for one taking of the GIL, which another thread may hold for
/// milliseconds each time.
const MOST_BATCHES: usize = 8;

/// The documents of a [`Reader`], an Arrow column, or an iterable of texts or of lists of tokens.
pub fn documents(source: &Bound<PyAny>) -> PyResult<Documents<'static>> {
    if let Ok(reader) = source.cast::<Reader>() {
        return Ok(reader.get().0.documents());
    }
    let total = source.cast::<PyList>().ok().map(|list| list.len());
    if total.is_none()
        && let Some(documents) = arrow::documents(source)?
    {
        return Ok(documents);
    }
    let mut feed = Feed {
        items: Some(source.try_iter()?.unbind()),
        ready: VecDeque::new(),
        drawn: 0,
        appetite: 1,
        buffer: Vec::new(),
    };
    feed.draw(source.py())?;
    Ok(Documents::from_batches(feed, total))
}

struct Feed {
    /// `None` once it is used up.
    items: Option<Py<PyIterator>>,
    ready: VecDeque<Batch>,
    drawn: usize,
    appetite: usize,
    buffer: Vec<u8>,
}

impl Feed {
    fn draw(&mut self, py: Python) -> PyResult<()> {
        let Some(items) = self.items.take() else { return Ok(()) };
        let mut batch = Batch::of_texts();
        for item in items.bind(py).clone() {
            self.add(&item?, &mut batch)?;
            self.drawn += 1;
            if batch.is_full() {
                self.ready.push_back(std::mem::replace(&mut batch, Batch::of_texts()));
                if self.ready.len() >= self.appetite {
                    (self.items, self.appetite) =
                        (Some(items), MOST_BATCHES.min(2 * self.appetite));
                    return Ok(());
                }
            }
        }
        self.ready.extend((!batch.is_empty()).then_some(batch));
        Ok(())
    }

    fn add(&mut self, item: &Bound<PyAny>, batch: &mut Batch) -> PyResult<()> {
        if let Ok(text) = item.cast::<PyString>() {
            self.switch(batch, false);
            with_utf8(text, &mut self.buffer, |text| batch.push(text))
                .map_err(|_| self.not_unicode())?;
        } else if is_missing(item)? {
            if batch.holds_tokens() { batch.end_tokens() } else { batch.push("") }
        } else if item.is_instance_of::<PyList>()
            || item.is_instance_of::<PyTuple>()
            || item.hasattr("ndim")? && item.len().is_ok()
        {
            self.switch(batch, true);
            for token in item.try_iter()? {
                let token = token?;
                let token =
                    token.cast::<PyString>().map_err(|_| self.wrong_type("holds", &token))?;
                batch.push(token.to_str().map_err(|_| self.not_unicode())?);
            }
            batch.end_tokens();
        } else {
            return Err(self.wrong_type("is", item));
        }
        Ok(())
    }

    /// A batch holds one kind of document.
    fn switch(&mut self, batch: &mut Batch, to_tokens: bool) {
        if batch.holds_tokens() != to_tokens {
            let other = std::mem::replace(
                batch,
                if to_tokens { Batch::of_tokens() } else { Batch::of_texts() },
            );
            self.ready.extend((!other.is_empty()).then_some(other));
        }
    }

    fn not_unicode(&self) -> PyErr {
        PyUnicodeError::new_err(format!(
            "the document at index {} holds a lone surrogate, which is not text; decode its source with the right encoding",
            self.drawn
        ))
    }

    fn wrong_type(&self, verb: &str, found: &Bound<PyAny>) -> PyErr {
        let remedy =
            if found.is_instance_of::<PyBytes>() { "decode it" } else { "convert it with str()" };
        let kind = found.get_type().name().map(|name| name.to_string()).unwrap_or_default();
        PyTypeError::new_err(format!(
            "the document at index {} {verb} a value of type {kind}, but a document is a str or a list of str; {remedy}",
            self.drawn
        ))
    }
}

/// Gives `visit` the UTF-8 of `text`, by way of `buffer`. It fails for a lone surrogate.
///
/// For text that is not ASCII, `to_str` is slower, and leaves a copy attached to the user's string.
pub fn with_utf8<T>(
    text: &Bound<PyString>,
    buffer: &mut Vec<u8>,
    visit: impl FnOnce(&str) -> T,
) -> PyResult<T> {
    fn encoded(bytes: &[u8]) -> &str {
        simdutf8::basic::from_utf8(bytes).expect("this was just encoded")
    }
    let py = text.py();
    Ok(if !text.is_exact_instance_of::<PyString>() || !(100..1 << 24).contains(&text.len()?) {
        visit(encoded(text.encode_utf8()?.as_bytes()))
    } else if text.call_method0(intern!(py, "isascii"))?.is_truthy()? {
        visit(text.to_str()?)
    } else {
        let wide = text.call_method1(intern!(py, "encode"), (intern!(py, "utf-32"),))?;
        let after_mark = &wide.cast::<PyBytes>()?.as_bytes()[4..];
        visit(encoded(utf32_to_utf8(Level::current(), after_mark, buffer)))
    })
}

/// `None`, NaN, or pandas' `NA`.
pub fn is_missing(item: &Bound<PyAny>) -> PyResult<bool> {
    if item.is_instance_of::<PyList>() {
        return Ok(false);
    }
    Ok(item.is_none()
        || item.cast::<PyFloat>().is_ok_and(|number| number.value().is_nan())
        || item.get_type().name()? == "NAType")
}

impl Iterator for Feed {
    type Item = textmill::Result<Batch>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.ready.is_empty()
            && self.items.is_some()
            && let Err(raised) = Python::attach(|py| self.draw(py))
        {
            return Some(Err(carry(raised)));
        }
        self.ready.pop_front().map(Ok)
    }
}

#[pyclass(frozen, module = "textmill._core")]
pub struct Reader(pub textmill::Reader);

#[pymethods]
impl Reader {
    #[new]
    fn new(py: Python, paths: Vec<PathBuf>, keywords: &str) -> PyResult<Self> {
        let options = options::parse(keywords)?;
        py.detach(|| textmill::Reader::new(paths, options)).or_raise().map(Self)
    }
}

/// Yields a list of documents and a list of hints at a time.
#[pyclass(module = "textmill._core")]
pub struct Batches(Mutex<Documents<'static>>);

#[pymethods]
impl Batches {
    #[new]
    fn new(docs: &Bound<PyAny>) -> PyResult<Self> {
        documents(docs).map(|it| Self(Mutex::new(it)))
    }

    fn __iter__(this: PyRef<Self>) -> PyRef<Self> {
        this
    }

    fn __next__<'py>(
        &mut self,
        py: Python<'py>,
    ) -> PyResult<Option<(Bound<'py, PyList>, Vec<String>)>> {
        let Some(batch) = py.detach(|| self.0.get_mut().ok()?.next()).transpose().or_raise()?
        else {
            return Ok(None);
        };
        let hints = batch.hints().iter().map(|hint| with_keywords(hint)).collect();
        let documents = match batch.holds_tokens() {
            true => PyList::new(py, (0..batch.len()).map(|at| Vec::from_iter(batch.parts(at)))),
            false => PyList::new(py, batch.strings().iter()),
        };
        Ok(Some((documents?, hints)))
    }
}
