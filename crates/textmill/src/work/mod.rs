//! How a job runs: its threads, its progress, how it is stopped, and what it reports.

mod memory;
mod parallel;
mod spare;
mod summary;
mod team;

use std::fmt;
use std::num::NonZero;
use std::sync::atomic::AtomicUsize;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

pub use memory::parse_memory;
pub(crate) use parallel::Share;
pub(crate) use spare::Spare;
pub use summary::Summary;
pub(crate) use team::{Counter, Member};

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
    /// How long the stage has run.
    pub elapsed: Duration,
    /// In training, the number of epochs that are done and the mean loss of the last.
    pub loss: Option<(usize, f64)>,
}

/// Such as `training 40%, 12 s left, loss 2.1034 in epoch 2`.
impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.stage)?;
        if let Some(fraction) = self.fraction.filter(|&it| it > 0.0 && it <= 1.0) {
            let left = (self.elapsed.as_secs_f64() * (1.0 - fraction) / fraction).ceil();
            let (left, unit) = if left > 120.0 { (left / 60.0, "min") } else { (left, "s") };
            write!(f, " {:.0}%, {left:.0} {unit} left", 100.0 * fraction)?;
        }
        match self.loss {
            Some((epoch, loss)) => write!(f, ", loss {loss:.4} in epoch {epoch}"),
            None if self.documents > 0 => write!(f, ", {} documents", self.documents),
            None => Ok(()),
        }
    }
}

type Watcher<'a> = Box<dyn Fn(Progress) -> Result<()> + Send + Sync + 'a>;

/// The setting of a job. Nothing in it changes the job's result.
///
/// Threads live only as long as one call, so a process may fork between calls.
///
/// ```
/// let run = textmill::Run::new().with_threads(2).with_watcher(|progress| {
///     eprintln!("{progress}");
///     Ok(())
/// });
/// ```
pub struct Run<'a> {
    threads: usize,
    memory: Option<usize>,
    /// The bytes of the largest batch of documents so far.
    largest_batch: AtomicUsize,
    watcher: Option<Watcher<'a>>,
    owner: ThreadId,
    /// The threads that are spoken for. See [`Share::Free`].
    claimed: AtomicUsize,
    state: Mutex<State>,
}

struct State {
    progress: Progress,
    stage_start: Instant,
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
        let progress = Progress {
            stage: "reading",
            documents: 0,
            fraction: None,
            elapsed: Duration::ZERO,
            loss: None,
        };
        let now = Instant::now();
        let state =
            State { progress, stage_start: now, last_tick: now, summary: Summary::default() };
        Self {
            threads: 0,
            memory: None,
            largest_batch: AtomicUsize::new(0),
            watcher: None,
            owner: thread::current().id(),
            claimed: AtomicUsize::new(0),
            state: Mutex::new(state),
        }
    }

    /// Uses at most this many threads, and never more than 256 or one for each 64 MiB of the
    /// memory budget. 0 means all cores.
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

    /// The summary's `row_documents` so far, which stay in it.
    pub fn row_documents(&self) -> Vec<u32> {
        self.state().summary.row_documents.clone()
    }

    pub(crate) fn threads(&self) -> usize {
        // Asking takes as long as a small job.
        static CORES: LazyLock<usize> =
            LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get));
        if self.threads == 0 { *CORES } else { self.threads }
            .min(256)
            .min(self.affordable_threads())
    }

    /// Fails if the job should stop. Long loops call this every millisecond or so.
    pub(crate) fn check(&self) -> Result<()> {
        if parallel::is_dismissed() {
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
        let progress = Progress { elapsed: state.stage_start.elapsed(), ..state.progress };
        drop(state);
        watcher(progress)
    }

    /// [`Self::check`] for a tight loop whose counter has just risen by `step` to `count`.
    #[inline]
    pub(crate) fn check_now_and_then(&self, count: usize, step: usize) -> Result<()> {
        if count % (1 << 16) < step { self.check() } else { Ok(()) }
    }

    pub(crate) fn report_reading(&self, documents: u64, fraction: Option<f64>) {
        self.enter("reading", fraction).progress.documents = documents;
    }

    pub(crate) fn report_loss(&self, loss: f64) {
        let progress = &mut self.state().progress;
        progress.loss = Some((progress.loss.map_or(1, |(epoch, _)| epoch + 1), loss));
    }

    /// Reports that this share of a stage is done.
    pub(crate) fn advance(&self, stage: &'static str, fraction: f64) {
        drop(self.enter(stage, Some(fraction)));
    }

    pub(crate) fn advance_by_count(&self, stage: &'static str, done: usize, total: Option<usize>) {
        drop(self.enter(stage, total.map(|total| done as f64 / total as f64)));
    }

    fn enter(&self, stage: &'static str, fraction: Option<f64>) -> MutexGuard<'_, State> {
        let mut state = self.state();
        if state.progress.stage != stage {
            (state.progress.stage, state.progress.loss, state.stage_start) =
                (stage, None, Instant::now());
        }
        state.progress.fraction = fraction;
        state
    }

    pub(crate) fn note(&self, change: impl FnOnce(&mut Summary)) {
        change(&mut self.state().summary);
    }

    /// Runs a job on documents that will be read again. Only its hints reach the summary.
    pub(crate) fn uncounted<T>(&self, job: impl FnOnce() -> T) -> T {
        let before = self.state().summary.clone();
        let outcome = job();
        self.note(|summary| {
            *summary = Summary { hints: std::mem::take(&mut summary.hints), ..before }
        });
        outcome
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
