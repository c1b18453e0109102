//! How a job runs: its threads, its progress, how it is stopped, and what it reports.

mod parallel;
mod spare;
mod summary;

use std::num::NonZero;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

pub(crate) use spare::Spare;
pub use summary::Summary;

use crate::{Error, Result};

/// How often the watcher is called.
const TICK: Duration = Duration::from_millis(50);

/// How far a job has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// What is being done, such as `reading`.
    pub stage: &'static str,
    /// The number of documents that this stage has read.
    pub documents: u64,
    /// The share of the stage that is done, where its size is known.
    pub fraction: Option<f64>,
}

type Watcher<'a> = Box<dyn Fn(Progress) -> Result<()> + Send + Sync + 'a>;

/// The setting of a job. Nothing in it changes the job's result.
///
/// Threads live only as long as one call, so a process may fork between calls.
///
/// ```
/// let run = textmill::Run::new().with_threads(2).with_watcher(|progress| {
///     eprintln!("{}: {} documents", progress.stage, progress.documents);
///     Ok(())
/// });
/// ```
pub struct Run<'a> {
    threads: usize,
    watcher: Option<Watcher<'a>>,
    owner: ThreadId,
    stopped: AtomicBool,
    state: Mutex<State>,
}

struct State {
    progress: Progress,
    last_tick: Instant,
    summary: Summary,
}

impl Default for Run<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Run<'a> {
    /// A run on all cores.
    pub fn new() -> Self {
        let progress = Progress { stage: "reading", documents: 0, fraction: None };
        let state = State { progress, last_tick: Instant::now(), summary: Summary::default() };
        Self {
            threads: 0,
            watcher: None,
            owner: thread::current().id(),
            stopped: AtomicBool::new(false),
            state: Mutex::new(state),
        }
    }

    /// Uses at most this many threads, and never more than 256. 0 means all cores.
    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Calls `watcher` about 20 times a second, on the thread that made the run.
    /// If it returns an error, the job stops with that error.
    pub fn with_watcher(self, watcher: impl Fn(Progress) -> Result<()> + Send + Sync + 'a) -> Self {
        Self { watcher: Some(Box::new(watcher)), ..self }
    }

    /// What the jobs since the last call of this method have read and lost.
    pub fn take_summary(&self) -> Summary {
        std::mem::take(&mut self.state().summary).with_hints()
    }

    pub(crate) fn threads(&self) -> usize {
        let cores = || thread::available_parallelism().map_or(1, NonZero::get);
        NonZero::new(self.threads).map_or_else(cores, NonZero::get).min(256)
    }

    /// Fails if the job should stop. Long loops call this every millisecond or so.
    pub(crate) fn check(&self) -> Result<()> {
        if self.stopped.load(Ordering::Relaxed) {
            return Err(Error::Cancelled);
        }
        let Some(watcher) = &self.watcher else { return Ok(()) };
        if thread::current().id() != self.owner {
            return Ok(());
        }
        let mut state = self.state();
        if state.last_tick.elapsed() < TICK {
            return Ok(());
        }
        state.last_tick = Instant::now();
        let progress = state.progress;
        drop(state);
        watcher(progress)
    }

    pub(crate) fn report(&self, progress: Progress) {
        self.state().progress = progress;
    }

    /// Reports that `done` of the `total` steps of a stage are done.
    pub(crate) fn step(&self, stage: &'static str, done: usize, total: usize) {
        let progress = &mut self.state().progress;
        (progress.stage, progress.fraction) = (stage, Some(done as f64 / total.max(1) as f64));
    }

    pub(crate) fn note(&self, change: impl FnOnce(&mut Summary)) {
        change(&mut self.state().summary);
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
