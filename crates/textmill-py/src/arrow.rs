//! Columns that come through the Arrow C interface, by way of its PyCapsule protocol.

use std::ffi::{CStr, c_int};

use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi_and_data_type};
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::{ArrayRef, make_array, new_null_array};
use arrow_schema::{ArrowError, DataType};
use pyo3::exceptions::{PyRuntimeError, PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;
use textmill::{Documents, Error};

use crate::errors::carry;

type Chunks = Box<dyn Iterator<Item = PyResult<ArrayRef>> + Send>;

/// The documents of `source`, if it offers Arrow data.
pub fn documents(source: &Bound<PyAny>) -> PyResult<Option<Documents<'static>>> {
    let Some(chunks) = chunks(source)? else { return Ok(None) };
    let total = source.len().ok();
    let documents = Documents::from_arrow(chunks.map(|chunk| chunk.map_err(carry)), total);
    let as_type_error = |error| match error {
        Error::Invalid(message) => carry(PyTypeError::new_err(message)),
        other => other,
    };
    Ok(Some(Documents::from_batches(documents.map(move |it| it.map_err(as_type_error)), total)))
}

fn chunks(source: &Bound<PyAny>) -> PyResult<Option<Chunks>> {
    let py = source.py();
    if let Some(export) = source.getattr_opt(intern!(py, "__arrow_c_stream__"))? {
        let capsule = export.call0()?.cast_into::<PyCapsule>()?;
        let pointer = capsule.pointer_checked(Some(c"arrow_array_stream"))?;
        // SAFETY: a capsule of this name holds a stream, which its reader may move out.
        let stream = unsafe { FFI_ArrowArrayStream::from_raw(pointer.cast().as_ptr()) };
        return Ok(Some(Box::new(py.detach(|| Stream::start(stream))?)));
    }
    let Some(export) = source.getattr_opt(intern!(py, "__arrow_c_array__"))? else {
        return Ok(None);
    };
    let (schema, array): (Bound<PyCapsule>, Bound<PyCapsule>) = export.call0()?.extract()?;
    let schema_pointer = schema.pointer_checked(Some(c"arrow_schema"))?;
    let array_pointer = array.pointer_checked(Some(c"arrow_array"))?;
    // SAFETY: capsules of these names hold an array, which may be moved out, and its schema.
    let chunk = unsafe {
        let kind = DataType::try_from(schema_pointer.cast::<FFI_ArrowSchema>().as_ref());
        import(FFI_ArrowArray::from_raw(array_pointer.cast().as_ptr()), &kind.map_err(unreadable)?)
    };
    Ok(Some(Box::new([chunk].into_iter())))
}

/// # Safety
/// `array` must follow the C interface, and be of the type `kind`.
unsafe fn import(array: FFI_ArrowArray, kind: &DataType) -> PyResult<ArrayRef> {
    // Producers disagree on whether an array of nulls has a buffer.
    if *kind == DataType::Null {
        return Ok(new_null_array(kind, array.len()));
    }
    // SAFETY: the caller's promise.
    unsafe { from_ffi_and_data_type(array, kind.clone()) }.map(make_array).map_err(unreadable)
}

fn unreadable(cause: ArrowError) -> PyErr {
    PyTypeError::new_err(format!("this Arrow column cannot be read ({cause}); cast it to strings"))
}

/// `arrow_array`'s own reader takes only streams of tables, and a column is a stream of arrays.
struct Stream {
    stream: FFI_ArrowArrayStream,
    kind: DataType,
}

impl Stream {
    fn start(mut stream: FFI_ArrowArrayStream) -> PyResult<Self> {
        let (Some(_), Some(get_schema)) = (stream.release(), stream.get_schema()) else {
            return Err(PyValueError::new_err("this Arrow stream has been read; make a new one"));
        };
        let mut schema = FFI_ArrowSchema::empty();
        // SAFETY: the stream is not released, and `schema` is there to be filled.
        let status = unsafe { get_schema(&raw mut stream, &raw mut schema) };
        check(status, &mut stream)?;
        Ok(Self { stream, kind: DataType::try_from(&schema).map_err(unreadable)? })
    }
}

impl Iterator for Stream {
    type Item = PyResult<ArrayRef>;

    fn next(&mut self) -> Option<Self::Item> {
        let (get_next, mut array) = (self.stream.get_next()?, FFI_ArrowArray::empty());
        // SAFETY: a stream that has `get_next` is not released, and `array` is there to be filled.
        let status = unsafe { get_next(&raw mut self.stream, &raw mut array) };
        if let Err(raised) = check(status, &mut self.stream) {
            // After a failure, a stream may only be released.
            self.stream = FFI_ArrowArrayStream::empty();
            return Some(Err(raised));
        }
        // SAFETY: a stream's arrays are of its schema's type.
        (!array.is_released()).then(|| unsafe { import(array, &self.kind) })
    }
}

fn check(status: c_int, stream: &mut FFI_ArrowArrayStream) -> PyResult<()> {
    if status == 0 {
        return Ok(());
    }
    // SAFETY: the last call failed, so this gives null or a string that lasts until the next call.
    let cause = stream.get_last_error().and_then(|get_last_error| unsafe {
        let text = get_last_error(stream);
        (!text.is_null()).then(|| CStr::from_ptr(text).to_string_lossy().into_owned())
    });
    let cause = cause.unwrap_or_else(|| format!("error {status}"));
    Err(PyRuntimeError::new_err(format!("the Arrow stream failed: {cause}")))
}
