use std::sync::Arc;

use numpy::{PyArray1, PyReadonlyArray1, PyReadwriteArray1};
use pyo3::prelude::*;
use textmill::{Matrix, Weighting};

use crate::arrays::array;
use crate::documents::documents;
use crate::encoder::Fitted;
use crate::errors::OrRaise;
use crate::job::{self, Resources, SummaryFields};
use crate::model::Model;
use crate::options;
use crate::tokenizer::Tokenizer;
use crate::vocab::Vocab;

#[pyclass(frozen, extends = Model, module = "textmill._core")]
pub struct Vectorizer(pub Arc<textmill::Vectorizer>);

/// The data, indices, indptr and shape of a CSR matrix.
type Csr<'py> = (Bound<'py, PyAny>, Bound<'py, PyAny>, Bound<'py, PyAny>, (usize, usize));

fn csr(py: Python, matrix: Matrix) -> Csr {
    let shape = (matrix.rows(), matrix.columns);
    let [data, indices, indptr] = matrix.into_scipy().map(|values| array(py, values));
    (data, indices, indptr, shape)
}

#[pymethods]
impl Vectorizer {
    #[staticmethod]
    fn fit<'py>(
        tokenizer: &Tokenizer,
        keywords: &str,
        docs: &Bound<'py, PyAny>,
        transforms: bool,
        resources: Option<Resources>,
    ) -> PyResult<Fitted<Csr<'py>>> {
        let (py, options, docs) = (docs.py(), options::parse(keywords)?, documents(docs)?);
        let ((vectorizer, matrix), summary) = job::run(py, resources, |run| match transforms {
            true => textmill::Vectorizer::fit_transform(&tokenizer.0, options, docs, run)
                .map(|(it, matrix)| (it, Some(matrix))),
            false => {
                textmill::Vectorizer::fit(&tokenizer.0, options, docs, run).map(|it| (it, None))
            }
        })?;
        Ok((
            Model::wrap(py, textmill::Model::Vectorizer(vectorizer.into()))?,
            matrix.map(|matrix| csr(py, matrix)),
            summary,
        ))
    }

    #[staticmethod]
    fn with_vocab(
        py: Python,
        tokenizer: &Tokenizer,
        keywords: &str,
        vocab: &Vocab,
    ) -> PyResult<Py<PyAny>> {
        let vectorizer = textmill::Vectorizer::with_vocab(
            &tokenizer.0,
            options::parse(keywords)?,
            vocab.0.clone(),
        );
        Model::wrap(py, textmill::Model::Vectorizer(vectorizer.or_raise()?.into()))
    }

    fn keywords(&self) -> String {
        options::keywords(&self.0.options())
    }

    fn idf<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyArray1<f64>>> {
        self.0.idf().map(|idf| PyArray1::from_slice(py, idf))
    }

    /// `idf`, if given, stands in for the model's own.
    fn transform<'py>(
        &self,
        docs: &Bound<'py, PyAny>,
        idf: Option<PyReadonlyArray1<f64>>,
        resources: Option<Resources>,
    ) -> PyResult<(Csr<'py>, SummaryFields)> {
        let idf = idf.as_ref().map(|idf| idf.as_slice()).transpose()?.or(self.0.idf());
        let (py, docs) = (docs.py(), documents(docs)?);
        let (matrix, summary) =
            job::run(py, resources, |run| self.0.transform_with_idf(docs, idf, run))?;
        Ok((csr(py, matrix), summary))
    }
}

/// Turns the counts of a CSR matrix into weights, in place.
#[pyfunction]
pub fn weigh(
    keywords: &str,
    idf: Option<PyReadonlyArray1<f64>>,
    indptr: PyReadonlyArray1<usize>,
    indices: PyReadonlyArray1<u32>,
    mut data: PyReadwriteArray1<f64>,
) -> PyResult<()> {
    let (py, weighting) = (indptr.py(), options::parse::<Weighting>(keywords)?);
    let idf = idf.as_ref().map(|idf| idf.as_slice()).transpose()?;
    let (indptr, indices, data) = (indptr.as_slice()?, indices.as_slice()?, data.as_slice_mut()?);
    job::run(py, None, |run| weighting.apply(idf, indptr, indices, data, run)).map(drop)
}
