use std::sync::Mutex;

use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};
use textmill::{Interner, PythonAccents, PythonChars, PythonRules, PythonUnit};

use crate::documents::documents;
use crate::errors::OrRaise;
use crate::job::{self, SummaryFields};
use crate::model::Model;
use crate::options;

#[pyclass(frozen, module = "textmill._core")]
pub struct CharSet(PythonChars);

#[pymethods]
impl CharSet {
    #[new]
    fn new(ranges: Vec<(u32, u32)>) -> Self {
        Self(PythonChars::new(ranges.into_iter().map(|(start, end)| start..end)))
    }
}

#[pyclass(frozen, extends = Model, module = "textmill._core")]
pub struct Tokenizer(pub textmill::Tokenizer);

/// Runs of characters, as in [`PythonUnit::Runs`], or the name of one of scikit-learn's analyzers.
#[derive(FromPyObject)]
enum UnitArgument<'py> {
    Runs(PyRef<'py, CharSet>, PyRef<'py, CharSet>, usize),
    Analyzer(String),
}

#[pymethods]
impl Tokenizer {
    #[staticmethod]
    fn create(py: Python, keywords: &str) -> PyResult<Py<PyAny>> {
        let tokenizer = textmill::Tokenizer::new(options::parse(keywords)?).or_raise()?;
        Model::wrap(py, textmill::Model::Tokenizer(tokenizer))
    }

    #[staticmethod]
    fn like_python(
        py: Python,
        printable: &CharSet,
        lowercase: bool,
        strip_accents: Option<&str>,
        unit: UnitArgument,
        stop_words: Vec<String>,
    ) -> PyResult<Py<PyAny>> {
        let strip_accents = strip_accents.map(|name| {
            if name == "ascii" { PythonAccents::Ascii } else { PythonAccents::Unicode }
        });
        let unit = match unit {
            UnitArgument::Runs(run, allowed, shortest) => {
                PythonUnit::Runs { run: run.0.clone(), allowed: allowed.0.clone(), shortest }
            }
            UnitArgument::Analyzer(name) if name == "char" => PythonUnit::CodePoints,
            UnitArgument::Analyzer(_) => PythonUnit::Whitespace,
        };
        let rules = PythonRules { printable: printable.0.clone(), lowercase, strip_accents, unit };
        Model::wrap(
            py,
            textmill::Model::Tokenizer(textmill::Tokenizer::like_python(rules, &stop_words)),
        )
    }

    fn keywords(&self) -> String {
        options::keywords(self.0.options())
    }

    fn tokenize<'py>(&self, py: Python<'py>, text: &str) -> PyResult<Bound<'py, PyList>> {
        let (tokens, _) = job::run(py, None, |run| self.0.tokenize_in(text, run))?;
        static RECENT: Mutex<Option<(Interner, Vec<Py<PyString>>)>> = Mutex::new(None);
        // Making a `str` costs more than finding its token, so those of recent calls are used again.
        let is_short = tokens.len() < 1 << 16 && tokens.iter().all(|token| token.len() <= 200);
        let Some(mut recent) = RECENT.try_lock().ok().filter(|_| is_short) else {
            return PyList::new(py, tokens.iter());
        };
        recent.take_if(|(_, strings)| strings.len() > 1 << 17);
        let (table, strings) = recent.get_or_insert_default();
        let ids = table.intern_strings(&tokens);
        for (&id, token) in ids.iter().zip(tokens.iter()) {
            strings
                .extend((id as usize == strings.len()).then(|| PyString::new(py, token).unbind()));
        }
        PyList::new(py, ids.iter().map(|&id| &strings[id as usize]))
    }

    fn tokenize_with_offsets(&self, py: Python, text: &str) -> Vec<(String, usize, usize)> {
        let tokens = py.detach(|| self.0.tokenize_with_offsets(text));
        tokens.into_iter().map(|token| (token.text, token.chars.start, token.chars.end)).collect()
    }

    /// Equal tokens share one `str`.
    fn tokenize_batch<'py>(
        &self,
        docs: &Bound<'py, PyAny>,
        threads: Option<usize>,
    ) -> PyResult<(Vec<Bound<'py, PyList>>, SummaryFields)> {
        let (py, docs) = (docs.py(), documents(docs)?);
        let ((tokens, rows), summary) =
            job::run(py, threads, |run| self.0.tokenize_batch(docs, run))?;
        let tokens: Vec<_> = tokens.iter().map(|token| PyString::new(py, token)).collect();
        let list = |row: &[u32]| {
            py.check_signals()
                .and_then(|()| PyList::new(py, row.iter().map(|&id| &tokens[id as usize])))
        };
        Ok((rows.iter().map(list).collect::<PyResult<_>>()?, summary))
    }
}
