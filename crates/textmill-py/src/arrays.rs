//! The library's buffers as NumPy arrays, which take them over without a copy.

use numpy::IntoPyArray;
use pyo3::prelude::*;
use textmill::Values;

pub fn array(py: Python, values: Values) -> Bound<PyAny> {
    match values {
        Values::Int32(values) => values.into_pyarray(py).into_any(),
        Values::Int64(values) => values.into_pyarray(py).into_any(),
        Values::Float32(values) => values.into_pyarray(py).into_any(),
        Values::Float64(values) => values.into_pyarray(py).into_any(),
    }
}

/// Counts and offsets as int64, which NumPy mixes with other integers without going to floats.
pub fn int64(py: Python, values: impl Iterator<Item = u64>) -> Bound<PyAny> {
    array(py, Values::Int64(values.map(|value| value as i64).collect()))
}
