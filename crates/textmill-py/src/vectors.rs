use std::path::PathBuf;
use std::sync::Arc;

use numpy::ndarray::ArrayView2;
use numpy::{IntoPyArray, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyString;
use textmill::{Dense, Query, Term};

use crate::documents::documents;
use crate::errors::OrRaise;
use crate::job::{self, Resources, SummaryFields};
use crate::lists::{Lists, lists};
use crate::model::Model;
use crate::options;
use crate::tokenizer::Tokenizer;
use crate::vocab::Vocab;

#[pyclass(frozen, extends = Model, module = "textmill._core")]
pub struct Vectors(pub Arc<textmill::Vectors>);

type Matrix<'py> = Bound<'py, PyArray2<f32>>;
type Terms<'py> = Vec<Bound<'py, PyAny>>;

fn matrix(py: Python, Dense { values, columns }: Dense) -> PyResult<Matrix> {
    let rows = values.len() / columns;
    values.into_pyarray(py).reshape([rows, columns])
}

fn term(term: &Bound<PyAny>) -> PyResult<Term> {
    match term.cast::<PyString>() {
        Ok(word) => Ok(word.to_str()?.into()),
        Err(_) => Ok(Term::Vector(term.extract::<PyReadonlyArray1<f32>>()?.as_array().to_vec())),
    }
}

#[pymethods]
impl Vectors {
    #[staticmethod]
    fn create(py: Python, keys: Vec<String>, values: PyReadonlyArray1<f32>) -> PyResult<Py<PyAny>> {
        let vectors = textmill::Vectors::new(keys.iter().collect(), values.to_vec()?).or_raise()?;
        Model::wrap(py, textmill::Model::Vectors(vectors.into()))
    }

    #[staticmethod]
    fn read(
        py: Python,
        path: PathBuf,
        limit: Option<usize>,
    ) -> PyResult<(Py<PyAny>, SummaryFields)> {
        let (vectors, summary) =
            job::run(py, None, |run| textmill::Vectors::load(path, limit, run))?;
        Ok((Model::wrap(py, textmill::Model::Vectors(vectors))?, summary))
    }

    #[staticmethod]
    fn train(
        tokenizer: &Tokenizer,
        keywords: &str,
        docs: &Bound<PyAny>,
        initial: Option<&Self>,
        resources: Option<Resources>,
    ) -> PyResult<(Py<PyAny>, SummaryFields)> {
        let (py, options, docs) = (docs.py(), options::parse(keywords)?, documents(docs)?);
        let initial = initial.map(|initial| &*initial.0);
        let (vectors, summary) = job::run(py, resources, |run| {
            textmill::Vectors::train(&tokenizer.0, options, docs, initial, run)
        })?;
        Ok((Model::wrap(py, textmill::Model::Vectors(vectors.into()))?, summary))
    }

    fn write(&self, py: Python, path: PathBuf) -> PyResult<()> {
        job::run(py, None, |run| self.0.save(path, run)).map(drop)
    }

    fn keywords(&self) -> Option<String> {
        self.0.training().map(|training| options::keywords(&training.options))
    }

    fn losses(&self) -> Vec<f64> {
        self.0.training().map(|training| training.losses.clone()).unwrap_or_default()
    }

    /// A read-only view, so that a mapped file stays on disk.
    fn matrix<'py>(this: &Bound<'py, Self>) -> Matrix<'py> {
        let vectors = &this.get().0;
        let view = ArrayView2::from_shape(
            (vectors.vocab().len(), vectors.vector_size()),
            vectors.values(),
        );
        // SAFETY: the array keeps `this` alive, and the values of `Vectors` never move or change.
        let array = unsafe {
            PyArray2::borrow_from_array(
                &view.expect("there is a row for each key"),
                this.clone().into_any(),
            )
        };
        array.readwrite().make_nonwriteable();
        array
    }

    fn find(&self, word: &str) -> Option<u32> {
        self.0.find(word)
    }

    /// Why `word` has no vector, with close spellings.
    fn explain(&self, py: Python, word: &str) -> Option<String> {
        py.detach(|| self.0.get(word).err().map(|error| error.to_string()))
    }

    fn similarity(&self, a: &str, b: &str) -> PyResult<f32> {
        self.0.similarity(a, b).or_raise()
    }

    fn doesnt_match(&self, words: Vec<String>) -> PyResult<String> {
        self.0
            .doesnt_match(&Vec::from_iter(words.iter().map(String::as_str)))
            .map(String::from)
            .or_raise()
    }

    fn most_similar<'py>(
        &self,
        py: Python<'py>,
        queries: Vec<(Terms, Terms)>,
        keywords: &str,
        resources: Option<Resources>,
    ) -> PyResult<Lists<'py>> {
        let terms = |terms: &Terms| terms.iter().map(term).collect::<PyResult<_>>();
        let query = |(positive, negative): &(Terms, Terms)| {
            Ok(Query { positive: terms(positive)?, negative: terms(negative)? })
        };
        let (queries, options) =
            (queries.iter().map(query).collect::<PyResult<Vec<_>>>()?, options::parse(keywords)?);
        let (found, _) =
            job::run(py, resources, |run| self.0.most_similar(&queries, &options, run))?;
        let name = |(row, score): (u32, f32)| (&self.0.vocab().tokens()[row as usize], score);
        lists(py, found.into_iter().map(|hits| hits.into_iter().map(name)))
    }

    fn document_vectors<'py>(
        &self,
        docs: &Bound<'py, PyAny>,
        weight: &str,
        resources: Option<Resources>,
    ) -> PyResult<(Matrix<'py>, SummaryFields)> {
        let (py, weight, docs) = (docs.py(), options::choice("weight", weight)?, documents(docs)?);
        let (rows, summary) =
            job::run(py, resources, |run| self.0.document_vectors(docs, weight, run))?;
        Ok((matrix(py, rows)?, summary))
    }

    fn matrix_for<'py>(
        &self,
        py: Python<'py>,
        vocab: &Vocab,
        tokenizer: Option<&Tokenizer>,
        seed: u64,
    ) -> PyResult<(Matrix<'py>, Bound<'py, PyArray1<bool>>)> {
        let tokenizer = tokenizer.map(|tokenizer| tokenizer.0.clone()).unwrap_or_default();
        let (rows, found) =
            py.detach(|| self.0.matrix_for(&vocab.0, &tokenizer, seed)).or_raise()?;
        Ok((matrix(py, rows)?, found.into_pyarray(py)))
    }

    /// The scores as JSON.
    fn evaluate(
        &self,
        py: Python,
        path: PathBuf,
        method: &str,
        restrict_vocab: usize,
    ) -> PyResult<String> {
        let method = options::choice("method", method)?;
        let (scores, _) =
            job::run(py, None, |run| self.0.evaluate(path, method, restrict_vocab, run))?;
        Ok(serde_json::json!(scores).to_string())
    }
}
