use std::path::PathBuf;

use pyo3::prelude::*;

use crate::arrays::array;
use crate::errors::OrRaise;
use crate::job::{self, Resources};

/// Gives pairs as flat arrays.
#[pyclass(frozen, module = "textmill._core")]
pub struct Pairs(pub textmill::Pairs);

#[pymethods]
impl Pairs {
    fn batches(&self) -> usize {
        self.0.batches()
    }

    fn batch<'py>(&self, py: Python<'py>, number: usize) -> PyResult<Bound<'py, PyAny>> {
        let pairs = py.detach(|| self.0.batch(number)).or_raise()?;
        Ok(array(py, self.0.dtype().cast(pairs.into_flattened())))
    }

    fn save(
        &self,
        py: Python,
        path: PathBuf,
        exponent: f64,
        resources: Option<Resources>,
    ) -> PyResult<()> {
        job::run(py, resources, |run| self.0.save(path, exponent, run)).map(drop)
    }

    fn all<'py>(
        &self,
        py: Python<'py>,
        resources: Option<Resources>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (pairs, _) = job::run(py, resources, |run| {
            Ok(self.0.dtype().cast(self.0.to_vec(run)?.into_flattened()))
        })?;
        Ok(array(py, pairs))
    }
}
