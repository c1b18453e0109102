//! Sparse matrices and their files.

use std::path::Path;

use super::{IdType, SpooledMatrix, Values};
use crate::files::format_of;
use crate::{Labels, Output, Result, Run};

/// A sparse matrix in compressed rows, with each row's columns in order.
///
/// ```
/// use textmill::{Run, Tokenizer, Vectorizer};
///
/// let (tokenizer, documents) = (Tokenizer::default(), ["fox hen", "hen"]);
/// let (_, matrix) = Vectorizer::fit_transform(&tokenizer, Default::default(), &documents, &Run::new())?;
/// assert_eq!((matrix.indptr, matrix.indices), (vec![0, 2, 3], vec![0, 1, 0]));
/// # Ok::<(), textmill::Error>(())
/// ```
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
    /// A table with the number of columns in `size`, and lists in `indices` and `values`.
    Parquet,
}

impl MatrixFormat {
    /// The format that `path`'s extension names.
    ///
    /// # Errors
    /// If it names none of them.
    pub fn for_path(path: &Path) -> Result<Self> {
        let text = ["svm", "svmlight", "libsvm", "txt"].map(|name| (name, Self::Svmlight));
        let others = [("mtx", Self::MatrixMarket), ("npz", Self::Npz), ("parquet", Self::Parquet)];
        format_of(path, &[&text[..], &others].concat())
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
        let index = IdType::for_scipy(self.rows(), self.indices.len());
        [self.values, index.cast(self.indices), index.offsets(&self.indptr)]
    }

    /// Writes the matrix. [`Vectorizer::write`](crate::Vectorizer::write) does so without holding it.
    ///
    /// # Errors
    /// If writing fails.
    pub fn write(self, format: MatrixFormat, output: &mut Output, run: &Run) -> Result<()> {
        SpooledMatrix::holding(self)?.write(format, output, run)
    }

    /// [`SpooledMatrix::write_labelled`] for a matrix in memory.
    ///
    /// # Errors
    /// If a row has no label, or writing fails.
    pub fn write_labelled(&self, labels: &Labels, output: &mut Output, run: &Run) -> Result<()> {
        SpooledMatrix::holding(self.clone())?.write_labelled(labels, output, run)
    }
}
