use std::path::PathBuf;
use std::sync::Arc;

use pyo3::exceptions::{PyIndexError, PyKeyError};
use pyo3::prelude::*;
use pyo3::types::PyList;
use textmill::{Output, Values, VocabFormat};

use crate::arrays::{array, int64};
use crate::errors::OrRaise;
use crate::model::Model;
use crate::options;

#[pyclass(frozen, extends = Model, module = "textmill._core")]
pub struct Vocab(pub Arc<textmill::Vocab>);

#[pymethods]
impl Vocab {
    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn get(&self, token: &str) -> Option<u32> {
        self.0.get(token)
    }

    fn id(&self, token: &str) -> PyResult<u32> {
        self.0.id(token).ok_or_else(|| PyKeyError::new_err(token.to_owned()))
    }

    fn token(&self, id: i64) -> PyResult<&str> {
        let token = id.try_into().ok().and_then(|id| self.0.token(id));
        token.ok_or_else(|| {
            PyIndexError::new_err(format!(
                "the id {id} is outside this vocabulary of {}",
                self.0.len()
            ))
        })
    }

    fn tokens<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        PyList::new(py, self.0.tokens().iter())
    }

    fn special_tokens(&self) -> Vec<&str> {
        self.0.special_tokens().collect()
    }

    fn counts<'py>(&self, py: Python<'py>) -> Bound<'py, PyAny> {
        int64(py, self.0.counts().iter().copied())
    }

    fn document_counts<'py>(&self, py: Python<'py>) -> Bound<'py, PyAny> {
        int64(py, self.0.document_counts().iter().copied())
    }

    fn sampling_weights<'py>(&self, py: Python<'py>, exponent: f64) -> PyResult<Bound<'py, PyAny>> {
        Ok(array(py, Values::Float64(self.0.sampling_weights(exponent).or_raise()?)))
    }

    fn export(&self, py: Python, path: PathBuf, direction: Option<&str>) -> PyResult<()> {
        let direction = direction.map(|name| options::choice("direction", name)).transpose()?;
        let export = || {
            let format = VocabFormat::for_path(&path, direction, VocabFormat::Counts)?;
            let mut output = Output::create(&path)?;
            self.0.write(format, &mut output)?;
            output.finish()
        };
        py.detach(export).or_raise()
    }
}

/// A vocabulary file as JSON.
#[pyfunction]
pub fn read_vocabulary(path: PathBuf) -> PyResult<String> {
    Ok(serde_json::json!(textmill::Vocabulary::read(path).or_raise()?).to_string())
}
