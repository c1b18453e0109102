//! The library's errors as exceptions.

use pyo3::exceptions::{PyKeyError, PyOSError, PyValueError};
use pyo3::{PyErr, PyResult};
use textmill::Error;

pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T> OrRaise<T> for textmill::Result<T> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| match error {
            Error::Caller(cause) => match cause.downcast::<PyErr>() {
                Ok(raised) => *raised,
                Err(other) => PyValueError::new_err(other.to_string()),
            },
            // With an error number, Python picks the subclass, such as FileNotFoundError.
            Error::Io { path, source } => PyOSError::new_err((
                source.raw_os_error(),
                source.kind().to_string(),
                path.into_os_string(),
            )),
            Error::UnknownWord { .. } => PyKeyError::new_err(error.to_string()),
            _ => PyValueError::new_err(with_keywords(&error.to_string())),
        })
    }
}

/// Carries an exception through the library.
pub fn carry(raised: PyErr) -> Error {
    Error::Caller(Box::new(raised))
}

/// Respells the options that are flags on the command line and keywords here.
pub fn with_keywords(message: &str) -> String {
    message.replace("`no_header` or `header`", "`header=False` or `header=True`")
}
