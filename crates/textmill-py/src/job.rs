//! Runs a job without the GIL, with progress and Ctrl-C.

use std::time::{Duration, Instant};

use pyo3::prelude::*;
use textmill::{Progress, Run, Summary};

use crate::errors::{OrRaise, carry, with_keywords};

/// A job that ends sooner than this shows no progress.
const PATIENCE: Duration = Duration::from_secs(1);

/// The fields of `textmill.Summary`, in its order.
pub type SummaryFields = (u64, u64, u64, u64, u64, u64, Vec<String>, Vec<u32>, u64);

/// The keywords `threads` and `memory`.
#[derive(FromPyObject)]
pub struct Resources<'py>(Option<usize>, Option<Bound<'py, PyAny>>);

pub fn run<T: Send>(
    py: Python,
    resources: Option<Resources>,
    job: impl FnOnce(&Run) -> textmill::Result<T> + Send,
) -> PyResult<(T, SummaryFields)> {
    let start = Instant::now();
    let watch = |progress: Progress| {
        Python::attach(|py| {
            py.check_signals()?;
            if start.elapsed() > PATIENCE {
                py.import("textmill._progress")?.call_method1("show", (progress.to_string(),))?;
            }
            Ok(())
        })
        .map_err(carry)
    };
    let Resources(threads, memory) = resources.unwrap_or(Resources(None, None));
    let mut run = Run::new().with_threads(threads.unwrap_or(0)).with_watcher(watch);
    if let Some(size) = memory {
        run = run.with_memory(textmill::parse_memory(size.str()?.to_str()?).or_raise()?);
    }
    let outcome = py.detach(|| job(&run));
    if start.elapsed() > PATIENCE {
        py.import("textmill._progress")?.call_method0("clear")?;
    }
    let Summary {
        documents,
        empty_documents,
        tokens,
        unknown_tokens,
        truncated,
        skipped_rows,
        hints,
        row_documents,
        unlabelled_rows,
        ..
    } = run.take_summary();
    let hints = hints.iter().map(|hint| with_keywords(hint)).collect();
    Ok((
        outcome.or_raise()?,
        (
            documents,
            empty_documents,
            tokens,
            unknown_tokens,
            truncated,
            skipped_rows,
            hints,
            row_documents,
            unlabelled_rows,
        ),
    ))
}
