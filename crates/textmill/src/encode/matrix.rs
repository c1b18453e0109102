//! Sparse matrices and their files.

use std::path::Path;

use super::{IdType, Values};
use crate::error::require;
use crate::files::format_of;
use crate::files::npy::{Array, write_npz};
use crate::files::text::{push_float, push_integer};
use crate::{Label, Labels, Output, Result, Run};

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
    /// A row a line: a label, 0 by default, then `column:value` with columns from 1.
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
        self.write_rows(format, &|_| "0", output, run)
    }

    /// Writes svmlight with each row's label. A label that is no number is written as its place
    /// among the classes, from 0.
    ///
    /// # Errors
    /// If a row has no label, or writing fails.
    pub fn write_labelled(&self, labels: &Labels, output: &mut Output, run: &Run) -> Result<()> {
        let gap = (0..self.rows()).find(|&row| labels.ids.get(row).is_none_or(Option::is_none));
        require!(
            gap.is_none(),
            "document {} has no label, and svmlight needs one for each; fill it in",
            gap.unwrap_or(0) + 1
        );
        let numbers = labels.classes.iter().zip(0..).map(|(label, place)| match label {
            Label::Integer(number) => number.to_string(),
            other => other.as_number().unwrap_or(place.into()).to_string(),
        });
        let numbers = Vec::from_iter(numbers);
        let label = |row: usize| &*numbers[labels.ids[row].unwrap_or(0) as usize];
        self.write_rows(MatrixFormat::Svmlight, &label, output, run)
    }

    fn write_rows<'a>(
        &self,
        format: MatrixFormat,
        label: &(dyn Fn(usize) -> &'a str + Sync),
        output: &mut Output,
        run: &Run,
    ) -> Result<()> {
        let (rows, size) = (self.rows(), self.indices.len());
        let step = (1 << 15) * rows / (size + rows + 1) + 1;
        let render = |first: usize| {
            let mut text = Vec::new();
            (first..rows.min(first + step))
                .for_each(|row| self.render(row, label(row), format, &mut text));
            Ok(text)
        };
        run.map("writing", (0..rows).step_by(step), render, |text| output.write(&text))
    }

    fn render(&self, row: usize, label: &str, format: MatrixFormat, text: &mut Vec<u8>) {
        let is_svmlight = format == MatrixFormat::Svmlight;
        if is_svmlight {
            text.extend(label.bytes());
        }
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
