use std::sync::Arc;

use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyList;
use textmill::{Corpus, Padded, Ragged, Run, Values};

use crate::arrays::{array, int64};
use crate::documents::documents;
use crate::job::{self, Resources, SummaryFields};
use crate::lists::rows;
use crate::model::Model;
use crate::options;
use crate::pairs::Pairs;
use crate::tokenizer::Tokenizer;

#[pyclass(frozen, extends = Model, module = "textmill._core")]
pub struct Encoder(pub Arc<textmill::Encoder>);

/// What `transform`, `encode` and `one_hot` give.
enum Encoded {
    Ragged(Values, Vec<usize>),
    Array(Values, Vec<usize>),
    WithMask(Values, Values, Vec<bool>, [usize; 2]),
    OneHot(Vec<u8>, Vec<usize>),
}

impl Encoded {
    fn new(
        encoder: &textmill::Encoder,
        corpus: Corpus,
        method: &str,
        run: &Run,
    ) -> textmill::Result<Self> {
        let (rows, layout) = (encoder.transform(corpus, run)?, encoder.layout());
        let padded =
            |rows: Ragged| encoder.pad(&rows).map(|padded| ([rows.len(), padded.width], padded));
        Ok(match method {
            "one_hot" => encoder.one_hot(&rows).map(|(shape, cells)| Self::OneHot(cells, shape))?,
            "encode" => {
                let (shape, padded) = padded(rows)?;
                let (mask, Padded { ids, lengths, .. }) = (padded.mask(), padded);
                Self::WithMask(layout.dtype.cast(ids), layout.dtype.cast(lengths), mask, shape)
            }
            _ if layout.length.is_some() => padded(rows)
                .map(|(shape, it)| Self::Array(layout.dtype.cast(it.ids), shape.into()))?,
            _ => {
                let (values, offsets) = rows.into_parts();
                let (shape, values) = (vec![values.len()], layout.dtype.cast(values));
                if layout.flat { Self::Array(values, shape) } else { Self::Ragged(values, offsets) }
            }
        })
    }

    fn into_python(self, py: Python) -> PyResult<Py<PyAny>> {
        let shaped = |flat: Bound<PyAny>, shape: &[usize]| {
            flat.call_method1("reshape", (shape,)).map(Bound::unbind)
        };
        match self {
            Self::Ragged(values, offsets) => {
                (array(py, values), int64(py, offsets.into_iter().map(|at| at as u64)))
                    .into_py_any(py)
            }
            Self::Array(values, shape) => shaped(array(py, values), &shape),
            Self::OneHot(cells, shape) => shaped(cells.into_pyarray(py).into_any(), &shape),
            Self::WithMask(ids, lengths, mask, shape) => (
                shaped(array(py, ids), &shape)?,
                array(py, lengths),
                shaped(mask.into_pyarray(py).into_any(), &shape)?,
            )
                .into_py_any(py),
        }
    }
}

/// The model, what it gave if it was also applied, and the summary.
pub type Fitted<T> = (Py<PyAny>, Option<T>, SummaryFields);

#[pymethods]
impl Encoder {
    #[staticmethod]
    fn fit(
        tokenizer: &Tokenizer,
        keywords: &str,
        docs: &Bound<PyAny>,
        transforms: bool,
        resources: Option<Resources>,
    ) -> PyResult<Fitted<Py<PyAny>>> {
        let (py, options, docs) = (docs.py(), options::parse(keywords)?, documents(docs)?);
        let ((encoder, encoded), summary) = job::run(py, resources, |run| {
            if !transforms {
                return Ok((textmill::Encoder::fit(&tokenizer.0, options, docs, run)?, None));
            }
            let (encoder, kept) =
                textmill::Encoder::fit_and_keep(&tokenizer.0, options, docs, run)?;
            let encoded = Encoded::new(&encoder, kept, "transform", run)?;
            Ok((encoder, Some(encoded)))
        })?;
        let encoded = encoded.map(|encoded| encoded.into_python(py)).transpose()?;
        Ok((Model::wrap(py, textmill::Model::Encoder(encoder.into()))?, encoded, summary))
    }

    fn keywords(&self) -> String {
        options::keywords(&self.0.options())
    }

    fn apply(
        &self,
        docs: &Bound<PyAny>,
        method: &str,
        resources: Option<Resources>,
    ) -> PyResult<(Py<PyAny>, SummaryFields)> {
        let (py, docs) = (docs.py(), documents(docs)?);
        let (encoded, summary) =
            job::run(py, resources, |run| Encoded::new(&self.0, docs.into(), method, run))?;
        Ok((encoded.into_python(py)?, summary))
    }

    fn pairs(
        &self,
        docs: &Bound<PyAny>,
        keywords: &str,
        resources: Option<Resources>,
    ) -> PyResult<(Pairs, SummaryFields)> {
        let (py, options, docs) = (docs.py(), options::parse(keywords)?, documents(docs)?);
        job::run(py, resources, |run| self.0.pairs(docs, &options, run).map(Pairs))
    }

    fn decode<'py>(
        &self,
        py: Python<'py>,
        ids: PyReadonlyArray1<i64>,
        offsets: Vec<usize>,
        keep_special: bool,
        resources: Option<Resources>,
    ) -> PyResult<Bound<'py, PyList>> {
        let rows = rows(ids.as_slice()?, &offsets)?;
        let (texts, _) =
            job::run(py, resources, |run| self.0.decode_batch(&rows, keep_special, run))?;
        PyList::new(py, texts.iter())
    }
}
