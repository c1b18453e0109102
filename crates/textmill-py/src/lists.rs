//! Long lists of lists.

use numpy::PyReadonlyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyInt, PyList};

pub type Lists<'py> = Vec<Bound<'py, PyList>>;

/// A list for each row.
pub fn lists<'py, Row>(
    py: Python<'py>,
    rows: impl IntoIterator<Item = Row, IntoIter: ExactSizeIterator>,
) -> PyResult<Lists<'py>>
where
    Row: IntoIterator<Item: IntoPyObject<'py>, IntoIter: ExactSizeIterator>,
{
    let rows = rows.into_iter();
    // These lists hold no cycles, and the collector would walk them again and again as they pile up.
    let mut paused = None;
    if rows.len() > 1000 {
        let collector = py.import("gc")?;
        if collector.call_method0("isenabled")?.is_truthy()? {
            collector.call_method0("disable")?;
            paused = Some(collector);
        }
    }
    let lists = rows.map(|row| py.check_signals().and_then(|()| PyList::new(py, row))).collect();
    paused.map(|collector| collector.call_method0("enable")).transpose()?;
    lists
}

/// The rows of `ids` that `offsets` bound.
pub fn rows<'a>(ids: &'a [i64], offsets: &[usize]) -> PyResult<Vec<&'a [i64]>> {
    let rows: Option<_> = offsets.windows(2).map(|ends| ids.get(ends[0]..ends[1])).collect();
    rows.ok_or_else(|| PyValueError::new_err("the offsets do not fit the values"))
}

/// Those rows as lists. Where ids repeat, equal ones share one `int`.
#[pyfunction]
pub fn id_lists<'py>(
    py: Python<'py>,
    ids: PyReadonlyArray1<i64>,
    offsets: Vec<usize>,
) -> PyResult<Lists<'py>> {
    let ids = ids.as_slice()?;
    let highest = ids.iter().copied().max().unwrap_or(0).min(ids.len() as i64 / 8);
    let shared = Vec::from_iter((0..=highest).map(|id| PyInt::new(py, id)));
    let int = |&id: &i64| shared.get(id as usize).cloned().unwrap_or_else(|| PyInt::new(py, id));
    lists(py, rows(ids, &offsets)?.into_iter().map(|row| row.iter().map(int)))
}
