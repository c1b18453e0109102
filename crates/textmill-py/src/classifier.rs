use std::sync::Arc;

use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyInt, PyList, PyString};
use serde_json::json;
use textmill::{Examples, Label};

use crate::arrays::int64;
use crate::documents::{Reader, documents, is_missing};
use crate::errors::OrRaise;
use crate::job::{self, Resources, SummaryFields};
use crate::lists::{Lists, lists};
use crate::model::Model;
use crate::options;
use crate::tokenizer::Tokenizer;
use crate::vectors::Vectors;

#[pyclass(frozen, extends = Model, module = "textmill._core")]
pub struct Classifier(pub Arc<textmill::Classifier>);

/// `labels` is a list or, for a reader, the name of their column or `None`.
pub fn examples(docs: &Bound<PyAny>, labels: &Bound<PyAny>) -> PyResult<Examples<'static>> {
    if let Ok(labels) = labels.cast::<PyList>() {
        let labels = labels.iter().map(|it| label(&it)).collect::<PyResult<_>>()?;
        return Ok(Examples::with_gaps(documents(docs)?, labels));
    }
    Ok(docs.cast::<Reader>()?.get().0.examples(labels.extract()?))
}

fn label(value: &Bound<PyAny>) -> PyResult<Option<Label>> {
    Ok(Some(if let Ok(text) = value.cast::<PyString>() {
        text.to_str()?.into()
    } else if let Ok(truth) = value.cast::<PyBool>() {
        truth.is_true().into()
    } else if value.is_instance_of::<PyInt>() {
        Label::Integer(value.extract()?)
    } else if let Ok(number) = value.cast::<PyFloat>() {
        Label::Float(number.value())
    } else if is_missing(value)? {
        return Ok(None);
    } else if value.getattr_opt("ndim")?.is_some_and(|ndim| ndim.eq(0).unwrap_or(false)) {
        return plain_label(&value.call_method0("item")?);
    } else {
        return Err(wrong_type(value));
    }))
}

/// The label in what a NumPy scalar's `item` gave, which for a long double is a scalar again.
fn plain_label(value: &Bound<PyAny>) -> PyResult<Option<Label>> {
    if value.hasattr("ndim")? { Err(wrong_type(value)) } else { label(value) }
}

fn wrong_type(value: &Bound<PyAny>) -> PyErr {
    let kind = value.get_type().name().map(|name| name.to_string()).unwrap_or_default();
    PyTypeError::new_err(format!(
        "a label is of type {kind}; give each document one str, int, float or bool, or None"
    ))
}

#[pymethods]
impl Classifier {
    #[staticmethod]
    fn fit(
        tokenizer: &Tokenizer,
        keywords: &str,
        docs: &Bound<PyAny>,
        labels: &Bound<PyAny>,
        initial: Option<&Vectors>,
        resources: Option<Resources>,
    ) -> PyResult<(Py<PyAny>, SummaryFields)> {
        let (py, options, examples) =
            (docs.py(), options::parse(keywords)?, examples(docs, labels)?);
        let initial = initial.map(|initial| &*initial.0);
        let (model, summary) = job::run(py, resources, |run| {
            textmill::Classifier::fit(&tokenizer.0, options, examples, initial, run)
        })?;
        Ok((Model::wrap(py, textmill::Model::Classifier(model.into()))?, summary))
    }

    fn fit_more(
        &self,
        docs: &Bound<PyAny>,
        labels: &Bound<PyAny>,
        keep_ids: bool,
        resources: Option<Resources>,
    ) -> PyResult<(Py<PyAny>, SummaryFields)> {
        let (py, examples) = (docs.py(), examples(docs, labels)?);
        let (model, summary) =
            job::run(py, resources, |run| self.0.partial_fit(examples, keep_ids, run))?;
        Ok((Model::wrap(py, textmill::Model::Classifier(model.into()))?, summary))
    }

    fn keywords(&self) -> String {
        options::keywords(self.0.options())
    }

    /// The labels as JSON.
    fn classes(&self) -> String {
        json!(self.0.classes()).to_string()
    }

    /// The held-out scores as JSON.
    fn held_out(&self) -> String {
        json!(self.0.held_out()).to_string()
    }

    fn predict<'py>(
        &self,
        docs: &Bound<'py, PyAny>,
        resources: Option<Resources>,
    ) -> PyResult<(Bound<'py, PyAny>, SummaryFields)> {
        let (py, docs) = (docs.py(), texts(docs)?);
        let (classes, summary) = job::run(py, resources, |run| self.0.predict(docs, run))?;
        Ok((int64(py, classes.into_iter().map(|class| class as u64)), summary))
    }

    fn probabilities<'py>(
        &self,
        docs: &Bound<'py, PyAny>,
        resources: Option<Resources>,
    ) -> PyResult<(Bound<'py, PyArray1<f64>>, SummaryFields)> {
        let (py, docs) = (docs.py(), texts(docs)?);
        let (chances, summary) = job::run(py, resources, |run| self.0.probabilities(docs, run))?;
        Ok((chances.into_pyarray(py), summary))
    }

    /// `labels` has an object for each class.
    fn predict_top<'py>(
        &self,
        docs: &Bound<'py, PyAny>,
        topn: usize,
        labels: Vec<Bound<'py, PyAny>>,
        resources: Option<Resources>,
    ) -> PyResult<(Lists<'py>, SummaryFields)> {
        let (py, docs) = (docs.py(), texts(docs)?);
        let (found, summary) = job::run(py, resources, |run| self.0.predict_top(docs, topn, run))?;
        let name = |(class, chance): (usize, f64)| (labels.get(class), chance);
        Ok((lists(py, found.into_iter().map(|ranked| ranked.into_iter().map(name)))?, summary))
    }

    /// The scores as JSON.
    fn evaluate(
        &self,
        docs: &Bound<PyAny>,
        labels: &Bound<PyAny>,
        resources: Option<Resources>,
    ) -> PyResult<(String, SummaryFields)> {
        let examples = examples(docs, labels)?;
        job::run(docs.py(), resources, |run| Ok(json!(self.0.evaluate(examples, run)?).to_string()))
    }

    fn top_terms(&self, class: &Bound<PyAny>, topn: usize) -> PyResult<Vec<(&str, f64)>> {
        let place = self.0.class_of(&label(class)?.ok_or_else(|| wrong_type(class))?).or_raise()?;
        Ok(class.py().detach(|| self.0.top_terms(place, topn)))
    }

    fn explain(
        &self,
        docs: &Bound<PyAny>,
        class: &Bound<PyAny>,
        topn: usize,
    ) -> PyResult<Vec<Vec<(&str, f64)>>> {
        let class = label(class)?.map(|label| self.0.class_of(&label)).transpose().or_raise()?;
        let (py, docs) = (docs.py(), documents(docs)?);
        Ok(job::run(py, None, |run| self.0.explain(docs, class, topn, run))?.0)
    }
}

/// The documents to classify. Those of files lose their `__label__` words, as in training.
pub fn texts(docs: &Bound<PyAny>) -> PyResult<textmill::Documents<'static>> {
    match docs.cast::<Reader>() {
        Ok(reader) => Ok(reader.get().0.unlabelled()),
        Err(_) => documents(docs),
    }
}
