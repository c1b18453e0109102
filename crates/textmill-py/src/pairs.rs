use std::path::PathBuf;

use pyo3::prelude::*;

use crate::arrays::array;
use crate::job;

/// Gives pairs as flat arrays.
#[pyclass(frozen, module = "textmill._core")]
pub struct Pairs(pub textmill::Pairs);

#[pymethods]
impl Pairs {
    fn batches(&self) -> usize {
        self.0.batches()
    }

    fn batch<'py>(&self, py: Python<'py>, number: usize) -> Bound<'py, PyAny> {
        array(py, py.detach(|| self.0.dtype().cast(self.0.batch(number).into_flattened())))
    }

    fn save(
        &self,
        py: Python,
        path: PathBuf,
        exponent: f64,
        threads: Option<usize>,
    ) -> PyResult<()> {
        job::run(py, threads, |run| self.0.save(path, exponent, run)).map(drop)
    }

    fn all<'py>(&self, py: Python<'py>, threads: Option<usize>) -> PyResult<Bound<'py, PyAny>> {
        let (pairs, _) = job::run(py, threads, |run| {
            Ok(self.0.dtype().cast(self.0.to_vec(run)?.into_flattened()))
        })?;
        Ok(array(py, pairs))
    }
}
