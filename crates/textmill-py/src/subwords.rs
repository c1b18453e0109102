use std::path::PathBuf;

use pyo3::prelude::*;

use crate::documents::documents;
use crate::errors::OrRaise;
use crate::job::{self, Resources, SummaryFields};
use crate::options;

/// A subword model or a list of pieces. It never changes, so a copy is the same object.
#[pyclass(frozen, eq, module = "textmill._core")]
#[derive(PartialEq)]
pub struct Subwords(pub textmill::Subwords);

#[derive(FromPyObject, IntoPyObject)]
enum Content {
    Json(String),
    Pieces(Vec<String>),
}

#[pymethods]
impl Subwords {
    #[new]
    fn new(py: Python, content: Content) -> PyResult<Self> {
        match content {
            Content::Json(json) => py.detach(|| textmill::Subwords::from_json(json)).or_raise(),
            Content::Pieces(pieces) => Ok(textmill::Subwords::from_pieces(pieces)),
        }
        .map(Self)
    }

    #[staticmethod]
    fn read(py: Python, path: PathBuf) -> PyResult<Self> {
        py.detach(|| textmill::Subwords::read(path)).or_raise().map(Self)
    }

    #[staticmethod]
    fn train(
        keywords: &str,
        docs: &Bound<PyAny>,
        resources: Option<Resources>,
    ) -> PyResult<(Self, SummaryFields)> {
        let (py, options, docs) = (docs.py(), options::parse(keywords)?, documents(docs)?);
        job::run(py, resources, |run| textmill::Subwords::train(&options, docs, run).map(Self))
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).or_raise()
    }

    fn __repr__(&self) -> String {
        format!("<{}>", self.0)
    }

    fn __getnewargs__(&self) -> (Content,) {
        let pieces = || Content::Pieces(self.0.pieces().unwrap_or_default().into());
        (self.0.json().map_or_else(pieces, |json| Content::Json(json.into())),)
    }

    fn __deepcopy__(this: Py<Self>, _memo: &Bound<PyAny>) -> Py<Self> {
        this
    }
}
