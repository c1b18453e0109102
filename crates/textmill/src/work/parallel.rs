//! Spreads work over threads and hands the results back in order.

use std::cell::OnceCell;
use std::collections::{BTreeMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread::{self, ScopedJoinHandle};

use super::{Run, TICK};
use crate::{Error, Result};

thread_local! {
    /// In a worker, whether the call that started it is over.
    static DISMISSED: OnceCell<Arc<AtomicBool>> = const { OnceCell::new() };
}

pub(super) fn is_dismissed() -> bool {
    DISMISSED.with(|flag| flag.get().is_some_and(|flag| flag.load(Ordering::Relaxed)))
}

/// Which of a run's threads a call may use.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Share {
    All,
    /// For the parts of one item: its share of the threads for which no other item will come.
    Free,
}

impl Run<'_> {
    pub(crate) fn threads_for(&self, share: Share) -> usize {
        let claimed = if share == Share::All { 0 } else { self.claimed.load(Ordering::Relaxed) };
        (self.threads() / claimed.max(1)).max(1)
    }

    /// Applies `work` to each item and gives the results to `sink`, in the order of the items.
    ///
    /// The calling thread draws the items and runs `sink`, and works like the others when it is
    /// ahead; only a few items are in flight at once. Each thread owns one state, made by `start`
    /// from the thread's number, and sees its items in order. The states are returned. A single
    /// item is handled without starting a thread.
    pub(crate) fn map_with<I: Send, S: Send, O: Send>(
        &self,
        items: impl Iterator<Item = Result<I>>,
        start: impl Fn(usize) -> S + Sync,
        work: impl Fn(&mut S, I) -> Result<O> + Sync,
        sink: impl FnMut(O) -> Result<()>,
    ) -> Result<Vec<S>> {
        self.map_on(Share::All, items, start, work, sink)
    }

    /// [`Self::map_with`] on a share of the threads.
    pub(crate) fn map_on<I: Send, S: Send, O: Send>(
        &self,
        share: Share,
        items: impl Iterator<Item = Result<I>>,
        start: impl Fn(usize) -> S + Sync,
        work: impl Fn(&mut S, I) -> Result<O> + Sync,
        mut sink: impl FnMut(O) -> Result<()>,
    ) -> Result<Vec<S>> {
        let mut items = items.fuse().peekable();
        let first = items.next().transpose()?;
        let threads = if items.peek().is_some() { self.threads_for(share) } else { 1 };
        let mut items = first.map(Ok).into_iter().chain(items);
        let mut own_state = start(0);
        if threads == 1 {
            for item in items {
                self.check()?;
                sink(work(&mut own_state, item?)?)?;
            }
            return Ok(vec![own_state]);
        }

        let (queue, (send_result, results)) = (Queue::new(), mpsc::channel());
        let is_over = Arc::new(AtomicBool::new(false));
        let most_in_flight = || match share {
            Share::All => (8 + 2 * threads).min(self.affordable_batches()),
            Share::Free => 8 + 2 * threads,
        };
        let serve = |number| {
            DISMISSED.with(|flag| _ = flag.set(is_over.clone()));
            let mut state = start(number);
            while let Some((index, item, _claim)) = queue.wait() {
                let result = catch_unwind(AssertUnwindSafe(|| work(&mut state, item)));
                send_result.send((index, result)).expect("the receiver outlives the workers");
            }
            state
        };
        thread::scope(|scope| {
            let mut workers = Vec::new();
            let feed = || {
                let (mut sent, mut done, mut early) = (0, 0, BTreeMap::new());
                // While more items may come, no thread is free.
                let mut feeding = Some(Claim::new(&self.claimed, threads));
                loop {
                    self.check()?;
                    if feeding.is_some() && sent - done < most_in_flight() {
                        let Some(item) = items.next() else {
                            feeding = None;
                            continue;
                        };
                        queue.push((sent, item?, Claim::new(&self.claimed, 1)));
                        sent += 1;
                        let number = workers.len() + 1;
                        if number < threads {
                            let worker =
                                thread::Builder::new().spawn_scoped(scope, move || serve(number));
                            workers.push(worker.map_err(no_thread)?);
                        }
                    } else if let Some((index, item, _claim)) = queue.pop() {
                        let result = work(&mut own_state, item);
                        // The watcher runs on this thread, and its error cannot wait its turn.
                        if matches!(result, Err(Error::Caller(_) | Error::Cancelled)) {
                            return result.map(drop);
                        }
                        early.insert(index, Ok(result));
                    } else if sent > done {
                        early.extend(results.recv_timeout(TICK));
                    } else {
                        return Ok(());
                    }
                    early.extend(results.try_iter());
                    while let Some(result) = early.remove(&done) {
                        sink(result.unwrap_or_else(|panic| resume_unwind(panic))?)?;
                        done += 1;
                    }
                }
            };
            let outcome = catch_unwind(AssertUnwindSafe(feed));
            is_over.store(true, Ordering::Relaxed);
            queue.close();
            let join =
                |it: ScopedJoinHandle<S>| it.join().unwrap_or_else(|panic| resume_unwind(panic));
            let states = [own_state].into_iter().chain(workers.into_iter().map(join)).collect();
            outcome.unwrap_or_else(|panic| resume_unwind(panic)).map(|()| states)
        })
    }

    /// [`Self::map_with`] for a known number of items that need no state, reported as `stage`.
    pub(crate) fn map<I: Send, O: Send>(
        &self,
        stage: &'static str,
        items: impl IntoIterator<Item = I, IntoIter: ExactSizeIterator>,
        work: impl Fn(I) -> Result<O> + Sync,
        mut sink: impl FnMut(O) -> Result<()>,
    ) -> Result<()> {
        let items = items.into_iter();
        let (mut done, total) = (0, items.len());
        self.advance(stage, 0.0);
        let sink = |result| {
            done += 1;
            self.advance_by_count(stage, done, Some(total));
            sink(result)
        };
        self.map_with(items.map(Ok), |_| (), |(), item| work(item), sink).map(drop)
    }

    /// [`Self::map`] into a list.
    pub(crate) fn collect<I: Send, O: Send>(
        &self,
        stage: &'static str,
        items: impl IntoIterator<Item = I, IntoIter: ExactSizeIterator>,
        work: impl Fn(I) -> Result<O> + Sync,
    ) -> Result<Vec<O>> {
        let mut results = Vec::new();
        let sink = |result| {
            results.push(result);
            Ok(())
        };
        self.map(stage, items, work, sink).map(|()| results)
    }
}

/// Counts some threads as spoken for, until it is dropped.
struct Claim<'a>(&'a AtomicUsize, usize);

impl<'a> Claim<'a> {
    fn new(claimed: &'a AtomicUsize, threads: usize) -> Self {
        claimed.fetch_add(threads, Ordering::Relaxed);
        Self(claimed, threads)
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(self.1, Ordering::Relaxed);
    }
}

/// Items that wait for a thread; `None` once it is closed.
struct Queue<T> {
    items: Mutex<Option<VecDeque<T>>>,
    changed: Condvar,
}

impl<T> Queue<T> {
    fn new() -> Self {
        Self { items: Mutex::new(Some(VecDeque::new())), changed: Condvar::new() }
    }

    fn push(&self, item: T) {
        self.lock().get_or_insert_default().push_back(item);
        self.changed.notify_one();
    }

    fn pop(&self) -> Option<T> {
        self.lock().as_mut()?.pop_front()
    }

    /// The next item, or `None` once the queue is closed.
    fn wait(&self) -> Option<T> {
        let is_idle =
            |items: &mut Option<VecDeque<T>>| items.as_ref().is_some_and(VecDeque::is_empty);
        self.changed.wait_while(self.lock(), is_idle).ok()?.as_mut()?.pop_front()
    }

    fn close(&self) {
        *self.lock() = None;
        self.changed.notify_all();
    }

    fn lock(&self) -> MutexGuard<'_, Option<VecDeque<T>>> {
        self.items.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn no_thread(cause: std::io::Error) -> Error {
    Error::Invalid(format!("cannot start a thread ({cause}); lower `threads`"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_their_order_and_the_first_error_wins() {
        for threads in [1, 2, 7] {
            let (run, mut seen) = (Run::new().with_threads(threads), Vec::new());
            let work =
                |item| if item < 300 { Ok(item) } else { Err(Error::Invalid(format!("{item}"))) };
            let outcome = run.map("", 0..500, work, |item| {
                seen.push(item);
                Ok(())
            });
            assert_eq!(outcome.unwrap_err().to_string(), "300");
            assert_eq!(seen, Vec::from_iter(0..300));
            assert!(run.check().is_ok(), "a run can be used again after a failure");
        }
    }

    #[test]
    fn a_failing_job_leaves_others_on_its_run_alone() {
        let (run, other_goes_on) = (Run::new().with_threads(2), AtomicBool::new(false));
        let (has_begun, owner) = (AtomicBool::new(false), thread::current().id());
        // The worker goes on until it is dismissed, and then looks at the run from another thread.
        let work = |_| {
            if thread::current().id() == owner {
                while !has_begun.load(Ordering::Relaxed) {
                    thread::yield_now();
                }
                return Err(Error::Cancelled);
            }
            has_begun.store(true, Ordering::Relaxed);
            while run.check().is_ok() {
                thread::yield_now();
            }
            let other = thread::scope(|scope| scope.spawn(|| run.check()).join().unwrap());
            other_goes_on.store(other.is_ok(), Ordering::Relaxed);
            Ok(())
        };
        assert!(run.map("", 0..2, work, Ok).is_err());
        assert!(other_goes_on.into_inner());
        assert_eq!(run.threads_for(Share::Free), 2, "no claim is left behind");
    }

    #[test]
    #[should_panic(expected = "in a worker")]
    fn a_panic_reaches_the_caller() {
        let work = |item| if item == 5 { panic!("in a worker") } else { Ok(()) };
        let _ = Run::new().with_threads(2).map("", 0..50, work, Ok);
    }
}
