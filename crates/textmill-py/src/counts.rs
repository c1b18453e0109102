//! Unpruned counts as columns, for summing on a cluster.

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use textmill::{Counts, TermCount};

use crate::errors::OrRaise;
use crate::job::{self, Resources};
use crate::model::Model;
use crate::options;
use crate::tokenizer::Tokenizer;

type Column<'py> = Bound<'py, PyArray1<i64>>;

/// The terms' bytes and offsets; their counts, documents and firsts; and the two totals.
pub type Columns<'py> = (Bound<'py, PyArray1<u8>>, Column<'py>, [Column<'py>; 3], u64, u64);

pub fn columns<'py>(py: Python<'py>, counts: &Counts) -> Columns<'py> {
    let (mut text, mut offsets) = (Vec::new(), vec![0]);
    for (term, _) in counts.iter() {
        text.extend_from_slice(term.as_bytes());
        offsets.push(text.len() as i64);
    }
    let fields: [fn(TermCount) -> u64; 3] =
        [|it| it.count, |it| it.documents, |it| it.first.unwrap_or(0)];
    let numbers =
        fields.map(|field| PyArray1::from_iter(py, counts.iter().map(|it| field(it.1) as i64)));
    let (text, offsets) = (PyArray1::from_vec(py, text), PyArray1::from_vec(py, offsets));
    (text, offsets, numbers, counts.documents(), counts.occurrences())
}

/// An encoder or a vectorizer from what [`columns`] gave, summed.
#[pyfunction]
pub fn fit_counts(
    kind: &str,
    tokenizer: PyRef<Tokenizer>,
    keywords: &str,
    terms: Vec<PyBackedStr>,
    numbers: [PyReadonlyArray1<u64>; 3],
    totals: [u64; 2],
    resources: Option<Resources>,
) -> PyResult<Py<PyAny>> {
    let (py, tokenizer) = (tokenizer.py(), &tokenizer.0);
    let [counts, documents, firsts] = numbers.each_ref().map(|column| column.as_array());
    let sums = counts.iter().zip(&documents).zip(&firsts);
    let sums = sums.map(|((&count, &documents), &first)| TermCount {
        count,
        documents,
        first: Some(first),
    });
    let counts =
        Counts::new(terms.iter().map(|term| &**term).zip(sums).collect(), totals[0], totals[1])
            .or_raise()?;
    let model = if kind == "Encoder" {
        let options = options::parse(keywords)?;
        let fit = job::run(py, resources, |run| {
            textmill::Encoder::from_counts(tokenizer, options, counts, run)
        });
        textmill::Model::Encoder(fit?.0.into())
    } else {
        let options = options::parse(keywords)?;
        let fit = job::run(py, resources, |run| {
            textmill::Vectorizer::from_counts(tokenizer, options, counts, run)
        });
        textmill::Model::Vectorizer(fit?.0.into())
    };
    Model::wrap(py, model)
}
