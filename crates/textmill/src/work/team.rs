//! Threads that go through many short phases together.
//!
//! Training has tens of thousands of phases, each far shorter than it takes to wake a thread. So
//! every member runs the same program and spins between phases. A phase waits for its tasks, not for
//! the members: one that the system has put aside holds nobody up, and catches up later.
//!
//! Each member has its own tasks, the same in every phase, and takes others only when it runs out.
//! Moving a task's data to another core can cost more than the task.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;

use super::Run;
use super::parallel::no_thread;
use crate::{Error, Result};

/// A counter on a cache line of its own.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct Counter(pub AtomicUsize);

/// The most tasks in a phase.
const MOST_TASKS: usize = 128;

struct Team {
    size: usize,
    /// For each task, the last phase in which it was claimed.
    claims: [Counter; MOST_TASKS],
    /// The tasks of all phases so far that are done.
    done: Counter,
    has_failed: AtomicBool,
}

/// One thread of a team.
pub(crate) struct Member<'a, 'r> {
    team: &'a Team,
    run: &'a Run<'r>,
    number: usize,
    /// The phases that this member has come to, and the tasks of those that it is through.
    phase: usize,
    passed: usize,
}

impl Run<'_> {
    /// Runs `program` on up to `most` threads at once. Which phases it goes through must not depend
    /// on anything that tasks change.
    pub(crate) fn team(
        &self,
        most: usize,
        program: impl Fn(&mut Member) -> Result<()> + Sync,
    ) -> Result<()> {
        let claims = std::array::from_fn(|_| Counter::default());
        let team = Team {
            size: self.threads().min(most),
            claims,
            done: Counter::default(),
            has_failed: false.into(),
        };
        let serve = |number| {
            let mut member = Member { team: &team, run: self, number, phase: 0, passed: 0 };
            let outcome = catch_unwind(AssertUnwindSafe(|| program(&mut member)));
            team.has_failed.fetch_or(!matches!(outcome, Ok(Ok(()))), Ordering::Relaxed);
            outcome.unwrap_or_else(|panic| resume_unwind(panic))
        };
        thread::scope(|scope| {
            let start = |number| thread::Builder::new().spawn_scoped(scope, move || serve(number));
            let others: Vec<_> = (1..team.size).map(start).collect();
            let mut outcomes = vec![serve(0)];
            for other in others {
                outcomes.push(
                    other
                        .map_err(no_thread)
                        .and_then(|it| it.join().unwrap_or_else(|panic| resume_unwind(panic))),
                );
            }
            // The others stop as cancelled when one fails.
            outcomes.sort_by_key(|outcome| matches!(outcome, Err(Error::Cancelled)));
            outcomes.into_iter().collect()
        })
    }
}

impl Member<'_, '_> {
    /// A phase of `count` tasks. `work` gets this member's share, if it has any, and must use it up.
    pub fn share(
        &mut self,
        count: usize,
        work: impl FnOnce(&mut dyn Iterator<Item = usize>) -> Result<()>,
    ) -> Result<()> {
        self.phase += 1;
        let (Team { size, claims, done, .. }, mut taken) = (self.team, 0);
        let claim =
            |&task: &usize| claims[task].0.fetch_max(self.phase, Ordering::Relaxed) < self.phase;
        let others = (1..*size).map(|next| self.tasks_of((self.number + next) % size, count));
        let stolen = others.flat_map(|tasks| tasks.rev().take_while(claim));
        let mut tasks = self.own(count).filter(claim).chain(stolen).inspect(|_| taken += 1);
        if let Some(first) = tasks.next() {
            work(&mut [first].into_iter().chain(tasks))?;
            done.0.fetch_add(taken, Ordering::Release);
        }
        self.passed += count;
        self.spin(|| Ok(done.0.load(Ordering::Acquire) >= self.passed))?;
        self.check()
    }

    /// A phase in which one member does `work`.
    pub fn alone(&mut self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        self.share(1, |_| work())
    }

    /// This member's own tasks among `count`.
    pub fn own(&self, count: usize) -> Range<usize> {
        self.tasks_of(self.number, count)
    }

    /// Calls `attempt` until it succeeds.
    pub fn spin(&self, mut attempt: impl FnMut() -> Result<bool>) -> Result<()> {
        let mut spins = 0u32;
        while !attempt()? {
            spins = spins.wrapping_add(1);
            if spins.is_multiple_of(64) {
                self.check()?;
                thread::yield_now();
            }
            std::hint::spin_loop();
        }
        Ok(())
    }

    pub fn check(&self) -> Result<()> {
        if self.team.has_failed.load(Ordering::Relaxed) {
            Err(Error::Cancelled)
        } else {
            self.run.check()
        }
    }

    fn tasks_of(&self, member: usize, count: usize) -> Range<usize> {
        member * count / self.team.size..(member + 1) * count / self.team.size
    }
}
