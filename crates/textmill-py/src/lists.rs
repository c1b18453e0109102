//! Long lists of lists.

use pyo3::prelude::*;
use pyo3::types::PyList;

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
