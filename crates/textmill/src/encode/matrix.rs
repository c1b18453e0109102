//! Sparse matrices and their files.

use std::path::Path;

use super::{IdType, Values};
use crate::files::format_of;
use crate::files::npy::{Array, write_npz};
use crate::files::text::{push_float, push_integer};
use crate::{Output, Result, Run};

/// A sparse matrix in compressed rows, with each row's columns in order.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    /// The number of columns.
    pub columns: usize,
    /// Where each row starts in `indices` and `values`, and then where the last one ends.
    pub indptr: Vec<usize>,
    /// The column of each value.
    pub indices: Vec<u32>,
    /// The values.
    pub values: Values,
}

/// How a matrix is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatrixFormat {
    /// A row a line: the label 0, then `column:value` with columns from 1.
    Svmlight,
    /// Matrix Market coordinates.
    MatrixMarket,
    /// For `scipy.sparse.load_npz`.
    Npz,
}

impl MatrixFormat {
    /// The format that `path`'s extension names.
    ///
    /// # Errors
    /// If it names none of them.
    pub fn for_path(path: &Path) -> Result<Self> {
        let text = ["svm", "svmlight", "libsvm", "txt"].map(|name| (name, Self::Svmlight));
        format_of(path, &[&text[..], &[("mtx", Self::MatrixMarket), ("npz", Self::Npz)]].concat())
    }
}

impl Matrix {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.indptr.len() - 1
    }

    /// The values, indices and row starts as SciPy holds them: the last two in one type, which is
    /// 32 bits wide if that is enough.
    pub fn into_scipy(self) -> [Values; 3] {
        let ends = self.indptr.iter();
        if i32::try_from(self.indices.len().max(self.rows())).is_ok() {
            [
                self.values,
                IdType::Int32.cast(self.indices),
                Values::Int32(ends.map(|&end| end as i32).collect()),
            ]
        } else {
            [
                self.values,
                IdType::Int64.cast(self.indices),
                Values::Int64(ends.map(|&end| end as i64).collect()),
            ]
        }
    }

    /// Writes the matrix.
    ///
    /// # Errors
    /// If writing fails.
    pub fn write(self, format: MatrixFormat, output: &mut Output, run: &Run) -> Result<()> {
        let (rows, size) = (self.rows(), self.indices.len());
        if format == MatrixFormat::Npz {
            let shape = [rows as i64, self.columns as i64];
            let [data, indices, indptr] = self.into_scipy();
            return write_npz(
                output,
                &[
                    ("indices", indices.array(&[size])),
                    ("indptr", indptr.array(&[rows + 1])),
                    ("format", Array { descr: "|S3", shape: Vec::new(), bytes: b"csr" }),
                    ("shape", Array::flat(&shape)),
                    ("data", data.array(&[size])),
                ],
            );
        }
        if format == MatrixFormat::MatrixMarket {
            let field = if matches!(self.values, Values::Int32(_) | Values::Int64(_)) {
                "integer"
            } else {
                "real"
            };
            let header = format!(
                "%%MatrixMarket matrix coordinate {field} general\n{rows} {} {size}\n",
                self.columns
            );
            output.write(header.as_bytes())?;
        }
        let step = (1 << 15) * rows / (size + rows + 1) + 1;
        let render = |first: usize| {
            let mut text = Vec::new();
            (first..rows.min(first + step)).for_each(|row| self.render(row, format, &mut text));
            Ok(text)
        };
        run.map("writing", (0..rows).step_by(step), render, |text| output.write(&text))
    }

    fn render(&self, row: usize, format: MatrixFormat, text: &mut Vec<u8>) {
        let is_svmlight = format == MatrixFormat::Svmlight;
        text.extend(is_svmlight.then_some(b'0'));
        for at in self.indptr[row]..self.indptr[row + 1] {
            if !is_svmlight {
                push_integer(text, row + 1);
            }
            text.push(b' ');
            push_integer(text, self.indices[at] + 1);
            text.push(if is_svmlight { b':' } else { b' ' });
            match &self.values {
                Values::Int32(values) => push_integer(text, values[at]),
                Values::Int64(values) => push_integer(text, values[at]),
                Values::Float32(values) => push_float(text, values[at]),
                Values::Float64(values) => push_float(text, values[at]),
            }
            text.extend((!is_svmlight).then_some(b'\n'));
        }
        text.extend(is_svmlight.then_some(b'\n'));
    }
}
