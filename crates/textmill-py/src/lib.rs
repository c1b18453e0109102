//! The extension module behind the `textmill` package. It only converts.

mod arrays;
mod arrow;
mod classifier;
mod counts;
mod documents;
mod encoder;
mod errors;
mod index;
mod job;
mod lists;
mod model;
mod options;
mod pairs;
mod report;
mod subwords;
mod tokenizer;
mod vectorizer;
mod vectors;
mod vocab;

use pyo3::prelude::*;

#[pymodule]
mod _core {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        classifier::Classifier,
        counts::fit_counts,
        documents::{Batches, Reader},
        encoder::Encoder,
        index::Index,
        lists::id_lists,
        model::Model,
        options::defaults,
        pairs::Pairs,
        report::Report,
        subwords::Subwords,
        tokenizer::{CharSet, Tokenizer, stop_words},
        vectorizer::{Vectorizer, weigh},
        vectors::Vectors,
        vocab::{Vocab, read_vocabulary},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    const LONGEST_NGRAM: usize = textmill::VocabOptions::LONGEST_NGRAM;

    #[pymodule_init]
    fn init(module: &Bound<PyModule>) -> PyResult<()> {
        let folders = module.py().import("sys")?.getattr("path")?.try_iter()?;
        textmill::search_python_packages(
            folders.filter_map(|it| it.ok()?.extract().ok()).collect(),
        );
        Ok(())
    }

    /// Runs the command, and returns its exit status.
    #[pyfunction]
    fn main(py: Python, arguments: Vec<OsString>) -> u8 {
        py.detach(|| textmill_cli::main(arguments))
    }
}
