//! The memory budget. Stages take fixed shares of it, and move to disk what passes their share.

use std::sync::LazyLock;
use std::sync::atomic::Ordering;

use sysinfo::{MemoryRefreshKind, RefreshKind, System};

use super::Run;
use crate::error::{excerpt, require};
use crate::{Error, Result};

const MIB: usize = 1 << 20;
/// The least budget, which is also what each thread needs.
const LEAST: usize = 64 * MIB;
/// The program, its tables of Unicode, and its buffers for reading and writing.
const FIXED: usize = 24 * MIB;
/// This much fits any share of any budget. Asking the system for the default one takes longer than
/// a small job does.
const LITTLE: usize = MIB;
/// A document's text, its cleaned copy and its ids take about this many times its size.
const DOCUMENT_FACTOR: usize = 5;

/// The bytes in a size such as `2G`, `1.5GB` or `512MiB`. All units are powers of 1,024.
///
/// # Errors
/// If it is no such size, or is under 64M.
pub fn parse_memory(size: &str) -> Result<usize> {
    let lower = size.trim().to_ascii_lowercase();
    let digits = lower.trim_end_matches(char::is_alphabetic);
    let unit = lower[digits.len()..].trim_end_matches('b').trim_end_matches('i');
    let power = ["", "k", "m", "g", "t"].iter().position(|&known| known == unit);
    let bytes = digits.trim().parse::<f64>().ok().zip(power);
    let bytes = bytes.map(|(number, power)| (number * 1024f64.powi(power as i32)) as usize);
    bytes.filter(|&bytes| bytes >= LEAST).ok_or_else(|| {
        Error::Invalid(format!(
            "`memory` takes a size of 64M or more, such as 2G, not {}",
            excerpt(size)
        ))
    })
}

/// Three quarters of the machine's memory, or of its container's limit.
fn usual_budget() -> usize {
    let memory = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    let sizes = System::new_with_specifics(memory).into_iter().flat_map(|system| {
        [Some(system.total_memory()), system.cgroup_limits().map(|limits| limits.total_memory)]
    });
    let least = sizes.flatten().filter(|&bytes| bytes > 0).min();
    least.map_or(usize::MAX / 16, |bytes| bytes as usize / 4 * 3)
}

impl Run<'_> {
    /// Keeps the job's own memory within about this many bytes, at least 64 MiB, by way of temporary
    /// files. By default it is three quarters of what the machine or container has.
    pub fn with_memory(self, bytes: usize) -> Self {
        Self { memory: Some(bytes.min(usize::MAX / 16)), ..self }
    }

    fn budget(&self) -> usize {
        static USUAL: LazyLock<usize> = LazyLock::new(usual_budget);
        self.memory.unwrap_or_else(|| *USUAL).max(LEAST)
    }

    pub(super) fn affordable_threads(&self) -> usize {
        self.budget() / LEAST
    }

    /// Whether a thread's cache of words should start again at this size.
    pub(crate) fn overfills_cache(&self, bytes: usize) -> bool {
        bytes > LITTLE && bytes > (self.budget() / 40 / self.threads()).min(48 * MIB)
    }

    /// What stages may share out: the budget, less what every job needs.
    pub(crate) fn room(&self) -> usize {
        (self.budget() - FIXED) / 10 * 9
    }

    /// Whether `bytes` are more than one of so many equal shares of the room.
    pub(crate) fn overfills_share(&self, bytes: usize, shares: usize) -> bool {
        bytes > LITTLE && bytes > self.room() / shares
    }

    /// Fails unless there is room for `bytes` that cannot move to disk. `what` needs them.
    pub(crate) fn require_room(&self, bytes: usize, what: &str, remedy: &str) -> Result<()> {
        let needed = (bytes / 9).saturating_mul(10).saturating_add(FIXED + MIB);
        require!(
            !self.overfills_share(bytes, 1),
            "{what} needs about {}M of memory, and the budget is {}M; raise `memory`, or {remedy}",
            needed.div_ceil(MIB),
            self.budget() / MIB
        );
        Ok(())
    }

    /// [`Self::require_room`], and the room that is left.
    pub(crate) fn room_beside(&self, bytes: usize, what: &str, remedy: &str) -> Result<usize> {
        self.require_room(bytes, what, remedy).map(|()| self.room() - bytes)
    }

    /// The longest document that fits.
    pub(crate) fn longest_document(&self) -> usize {
        self.room() / DOCUMENT_FACTOR
    }

    /// Takes note of a batch of this size, so that fewer large ones are in flight at once.
    pub(crate) fn admit(&self, bytes: usize) -> Result<()> {
        self.largest_batch.fetch_max(bytes, Ordering::Relaxed);
        let remedy = "split the text into more `documents`";
        self.require_room(bytes.saturating_mul(DOCUMENT_FACTOR), "the longest document", remedy)
    }

    /// How many batches may be in flight at once.
    pub(super) fn affordable_batches(&self) -> usize {
        (self.longest_document() / 4 / self.largest_batch.load(Ordering::Relaxed).max(1)).max(1)
    }
}

#[test]
fn sizes_are_read_as_people_write_them() {
    for size in ["1.5G", "1.5 GB", "1536m", "1536MiB", "1610612736"] {
        assert_eq!(parse_memory(size).unwrap(), 1536 * MIB, "{size}");
    }
    assert!(["", "2", "1X", "-1G", "nanG", "63M"].iter().all(|size| parse_memory(size).is_err()));
}
