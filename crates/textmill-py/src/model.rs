//! What all saved things share.

use std::path::PathBuf;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::classifier::Classifier;
use crate::counts;
use crate::documents::documents;
use crate::encoder::Encoder;
use crate::errors::OrRaise;
use crate::index::Index;
use crate::job::{self, Resources, SummaryFields};
use crate::tokenizer::Tokenizer;
use crate::vectorizer::Vectorizer;
use crate::vectors::Vectors;
use crate::vocab::Vocab;

#[pyclass(frozen, subclass, module = "textmill._core")]
pub struct Model(pub textmill::Model);

impl Model {
    /// The subclass for this kind of model.
    pub fn wrap(py: Python, model: textmill::Model) -> PyResult<Py<PyAny>> {
        let base = PyClassInitializer::from(Self(model.clone()));
        match model {
            textmill::Model::Tokenizer(inner) => {
                Py::new(py, base.add_subclass(Tokenizer(inner)))?.into_py_any(py)
            }
            textmill::Model::Vocab(inner) => {
                Py::new(py, base.add_subclass(Vocab(inner)))?.into_py_any(py)
            }
            textmill::Model::Vectors(inner) => {
                Py::new(py, base.add_subclass(Vectors(inner)))?.into_py_any(py)
            }
            textmill::Model::Encoder(inner) => {
                Py::new(py, base.add_subclass(Encoder(inner)))?.into_py_any(py)
            }
            textmill::Model::Vectorizer(inner) => {
                Py::new(py, base.add_subclass(Vectorizer(inner)))?.into_py_any(py)
            }
            textmill::Model::Classifier(inner) => {
                Py::new(py, base.add_subclass(Classifier(inner)))?.into_py_any(py)
            }
            textmill::Model::Index(inner) => {
                Py::new(py, base.add_subclass(Index(inner)))?.into_py_any(py)
            }
        }
    }
}

#[pymethods]
impl Model {
    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Py<PyAny>> {
        Self::wrap(py, py.detach(|| textmill::Model::load(path)).or_raise()?)
    }

    #[staticmethod]
    fn from_bytes(py: Python, bytes: &[u8]) -> PyResult<Py<PyAny>> {
        Self::wrap(py, py.detach(|| textmill::Model::from_bytes(bytes)).or_raise()?)
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).or_raise()
    }

    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyAny>, (Bound<'py, PyBytes>,))> {
        Ok((py.get_type::<Self>().getattr("from_bytes")?, (self.to_bytes(py)?,)))
    }

    fn to_bytes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, &py.detach(|| self.0.to_bytes()).or_raise()?))
    }

    #[staticmethod]
    fn merge(
        py: Python,
        models: Vec<PyRef<Self>>,
        keep_ids: bool,
        resources: Option<Resources>,
    ) -> PyResult<Py<PyAny>> {
        let models = Vec::from_iter(models.iter().map(|model| model.0.clone()));
        Self::wrap(
            py,
            job::run(py, resources, |run| textmill::Model::merge(&models, keep_ids, run))?.0,
        )
    }

    fn partial_fit(
        &self,
        docs: &Bound<PyAny>,
        keep_ids: bool,
        resources: Option<Resources>,
    ) -> PyResult<(Py<PyAny>, SummaryFields)> {
        let (py, docs) = (docs.py(), documents(docs)?);
        let (model, summary) =
            job::run(py, resources, |run| self.0.partial_fit(docs, keep_ids, run))?;
        Ok((Self::wrap(py, model)?, summary))
    }

    fn all_counts<'py>(&self, py: Python<'py>) -> PyResult<counts::Columns<'py>> {
        Ok(counts::columns(py, &*py.detach(|| self.0.counts()).or_raise()?))
    }

    fn tokenizer(&self, py: Python) -> PyResult<Option<Py<PyAny>>> {
        self.0
            .tokenizer()
            .map(|it| Self::wrap(py, textmill::Model::Tokenizer(it.clone())))
            .transpose()
    }

    fn vocab(&self, py: Python) -> PyResult<Option<Py<PyAny>>> {
        self.0.vocab().map(|it| Self::wrap(py, textmill::Model::Vocab(it.clone()))).transpose()
    }
}
