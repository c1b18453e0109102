//! Keeps one worker's caches between calls, so that a call on one short text starts warm.

use std::sync::Mutex;

/// Never waits: a lock that is taken, even one left taken by a fork, only means a cold start.
pub(crate) struct Spare<T>(Mutex<Option<Box<T>>>);

impl<T> Default for Spare<T> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<T: Default> Spare<T> {
    pub fn take(&self) -> Box<T> {
        self.0.try_lock().ok().and_then(|mut spare| spare.take()).unwrap_or_default()
    }

    pub fn put(&self, value: Box<T>) {
        if let Ok(mut spare) = self.0.try_lock() {
            *spare = Some(value);
        }
    }
}
