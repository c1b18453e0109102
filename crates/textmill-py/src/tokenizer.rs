use std::path::PathBuf;
use std::sync::Mutex;

use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};
use textmill::{
    Interner, PythonAccents, PythonChars, PythonRules, PythonUnit, Ragged, Strings,
    TokenizerOptions,
};

use crate::documents::{documents, with_utf8};
use crate::errors::OrRaise;
use crate::job::{self, Resources, SummaryFields};
use crate::lists::{Lists, lists};
use crate::model::Model;
use crate::options;
use crate::subwords::Subwords;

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

/// A token, its start and end, and its features.
type Located = (String, usize, usize, Vec<String>);

#[pyfunction]
pub fn stop_words(language: &str) -> PyResult<Vec<String>> {
    textmill::stop_words(language).or_raise()
}

/// Runs of characters, as in [`PythonUnit::Runs`], or the name of one of scikit-learn's analyzers.
#[derive(FromPyObject)]
enum UnitArgument<'py> {
    Runs(PyRef<'py, CharSet>, PyRef<'py, CharSet>, usize),
    Analyzer(String),
}

#[pymethods]
impl Tokenizer {
    #[staticmethod]
    fn create(py: Python, keywords: &str, subwords: Option<&Subwords>) -> PyResult<Py<PyAny>> {
        let subwords = subwords.map(|it| it.0.clone());
        let options = TokenizerOptions { subwords, ..options::parse(keywords)? };
        let tokenizer = textmill::Tokenizer::new(options).or_raise()?;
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

    fn tokenize<'py>(
        &self,
        py: Python<'py>,
        text: &str,
        resources: Option<Resources>,
    ) -> PyResult<Bound<'py, PyList>> {
        let (tokens, _) = job::run(py, resources, |run| self.0.tokenize_in(text, run))?;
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

    fn clean<'py>(&self, text: &Bound<'py, PyString>) -> PyResult<Bound<'py, PyString>> {
        // Mapping a fresh buffer for each page would take as long as cleaning it.
        static BUFFER: Mutex<Vec<u8>> = Mutex::new(Vec::new());
        let (py, mut shared, mut own) = (text.py(), BUFFER.try_lock().ok(), Vec::new());
        let buffer = shared.as_deref_mut().filter(|_| text.len().is_ok_and(|len| len < 1 << 21));
        with_utf8(text, buffer.unwrap_or(&mut own), |text| {
            PyString::new(py, &py.detach(|| self.0.clean(text)))
        })
    }

    fn locate(&self, py: Python, text: &str, features: bool) -> PyResult<Vec<Located>> {
        let tokens = py.detach(|| match features {
            true => self.0.tokenize_with_features(text),
            false => self.0.tokenize_with_offsets(text),
        });
        let tokens = tokens.or_raise()?.into_iter();
        Ok(tokens.map(|it| (it.text, it.chars.start, it.chars.end, it.features)).collect())
    }

    fn subwords(&self) -> Option<Subwords> {
        self.0.options().subwords.clone().map(Subwords)
    }

    fn is_fitted(&self) -> bool {
        self.0.is_fitted()
    }

    fn fit(
        &self,
        docs: &Bound<PyAny>,
        resources: Option<Resources>,
    ) -> PyResult<(Py<PyAny>, SummaryFields)> {
        let (py, docs) = (docs.py(), documents(docs)?);
        let (fitted, summary) = job::run(py, resources, |run| self.0.fit(docs, run))?;
        Ok((Model::wrap(py, textmill::Model::Tokenizer(fitted))?, summary))
    }

    fn find_dictionaries(&self, paths: Vec<PathBuf>) -> PyResult<()> {
        self.0.find_dictionaries(&paths).or_raise()
    }

    fn tokenize_batch<'py>(
        &self,
        docs: &Bound<'py, PyAny>,
        resources: Option<Resources>,
    ) -> PyResult<(Lists<'py>, SummaryFields)> {
        let (py, docs) = (docs.py(), documents(docs)?);
        let ((tokens, rows), summary) =
            job::run(py, resources, |run| self.0.tokenize_batch(docs, run))?;
        Ok((token_lists(py, &tokens, &rows)?, summary))
    }

    fn fit_transform<'py>(
        &self,
        docs: &Bound<'py, PyAny>,
        resources: Option<Resources>,
    ) -> PyResult<(Lists<'py>, SummaryFields, Py<PyAny>)> {
        let (py, docs) = (docs.py(), documents(docs)?);
        let (((tokens, rows), fitted), summary) = job::run(py, resources, |run| {
            let (fitted, docs) = self.0.fit_and_keep(docs, run)?;
            Ok((fitted.tokenize_batch(docs, run)?, fitted))
        })?;
        Ok((
            token_lists(py, &tokens, &rows)?,
            summary,
            Model::wrap(py, textmill::Model::Tokenizer(fitted))?,
        ))
    }
}

/// Equal tokens share one `str`.
fn token_lists<'py>(py: Python<'py>, tokens: &Strings, rows: &Ragged) -> PyResult<Lists<'py>> {
    let tokens: Vec<_> = tokens.iter().map(|token| PyString::new(py, token)).collect();
    lists(py, rows.iter().map(|row| row.iter().map(|&id| &tokens[id as usize])))
}
