use std::sync::Arc;

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use textmill::HitOptions;

use crate::documents::documents;
use crate::job::{self, Resources, SummaryFields};
use crate::lists::{Lists, lists};
use crate::model::Model;
use crate::options;
use crate::tokenizer::Tokenizer;
use crate::vectors::Vectors;

#[pyclass(frozen, extends = Model, module = "textmill._core")]
pub struct Index(pub Arc<textmill::Index>);

#[pymethods]
impl Index {
    #[staticmethod]
    fn fit(
        tokenizer: &Tokenizer,
        keywords: &str,
        docs: &Bound<PyAny>,
        vectors: Option<&Vectors>,
        resources: Option<Resources>,
    ) -> PyResult<(Py<PyAny>, SummaryFields)> {
        let (py, options, docs) = (docs.py(), options::parse(keywords)?, documents(docs)?);
        let vectors = vectors.map(|vectors| vectors.0.clone());
        let (index, summary) = job::run(py, resources, |run| {
            textmill::Index::fit(&tokenizer.0, options, docs, vectors, run)
        })?;
        Ok((Model::wrap(py, textmill::Model::Index(index.into()))?, summary))
    }

    fn keywords(&self) -> String {
        options::keywords(self.0.options())
    }

    fn vectors(&self, py: Python) -> PyResult<Option<Py<PyAny>>> {
        self.0.vectors().map(|it| Model::wrap(py, textmill::Model::Vectors(it.clone()))).transpose()
    }

    fn openings(&self) -> Vec<&str> {
        self.0.openings().iter().collect()
    }

    /// Without queries, each document's nearest others.
    fn search<'py>(
        &self,
        py: Python<'py>,
        queries: Option<&Bound<PyAny>>,
        topn: usize,
        min_score: Option<f32>,
        resources: Option<Resources>,
    ) -> PyResult<(Lists<'py>, SummaryFields)> {
        let (queries, options) =
            (queries.map(documents).transpose()?, HitOptions { topn, min_score });
        let (found, summary) = job::run(py, resources, |run| match queries {
            Some(queries) => self.0.search(queries, &options, run),
            None => self.0.nearest(&options, run),
        })?;
        Ok((lists(py, found)?, summary))
    }

    fn scores<'py>(&self, query: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyArray1<f32>>> {
        let (py, query) = (query.py(), documents(query)?);
        Ok(job::run(py, None, |run| self.0.scores(query, run))?.0.into_pyarray(py))
    }
}
