//! Spreads work over threads and hands the results back in order.

use std::collections::{BTreeMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread::{self, ScopedJoinHandle};

use super::{Run, TICK};
use crate::{Error, Result};

impl Run<'_> {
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
        mut sink: impl FnMut(O) -> Result<()>,
    ) -> Result<Vec<S>> {
        let mut items = items.fuse().peekable();
        let first = items.next().transpose()?;
        let threads = if items.peek().is_some() { self.threads() } else { 1 };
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
        let serve = |number| {
            let mut state = start(number);
            while let Some((index, item)) = queue.wait() {
                let result = catch_unwind(AssertUnwindSafe(|| work(&mut state, item)));
                send_result.send((index, result)).expect("the receiver outlives the workers");
            }
            state
        };
        thread::scope(|scope| {
            let mut workers = Vec::new();
            let feed = || {
                let (mut sent, mut done, mut early) = (0, 0, BTreeMap::new());
                loop {
                    self.check()?;
                    if sent - done < (8 + 2 * threads).min(self.affordable_batches())
                        && let Some(item) = items.next()
                    {
                        queue.push((sent, item?));
                        sent += 1;
                        let number = workers.len() + 1;
                        if number < threads {
                            let worker =
                                thread::Builder::new().spawn_scoped(scope, move || serve(number));
                            workers.push(worker.map_err(no_thread)?);
                        }
                    } else if let Some((index, item)) = queue.pop() {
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
            self.stopped.store(!matches!(outcome, Ok(Ok(()))), Ordering::Relaxed);
            queue.close();
            let join =
                |it: ScopedJoinHandle<S>| it.join().unwrap_or_else(|panic| resume_unwind(panic));
            let states = [own_state].into_iter().chain(workers.into_iter().map(join)).collect();
            self.stopped.store(false, Ordering::Relaxed);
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
    #[should_panic(expected = "in a worker")]
    fn a_panic_reaches_the_caller() {
        let work = |item| if item == 5 { panic!("in a worker") } else { Ok(()) };
        let _ = Run::new().with_threads(2).map("", 0..50, work, Ok);
    }
}
