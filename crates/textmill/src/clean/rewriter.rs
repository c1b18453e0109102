//! Replaces stretches of a text, and copies nothing until the first.

use std::ops::Range;

use super::Origins;

pub(crate) struct Rewriter<'a> {
    source: &'a str,
    changed: String,
    /// The bytes of the source that are dealt with.
    taken: usize,
    is_changed: bool,
    origins: Option<&'a mut Origins>,
}

impl<'a> Rewriter<'a> {
    pub fn new(source: &'a str, origins: Option<&'a mut Origins>) -> Self {
        Self { source, changed: String::new(), taken: 0, is_changed: false, origins }
    }

    pub fn source(&self) -> &'a str {
        self.source
    }

    /// Ranges must come in order, and not overlap.
    #[inline]
    pub fn replace(&mut self, range: Range<usize>, with: &str) {
        if !self.is_changed {
            self.changed.reserve(self.source.len().min(1 << 16));
            self.is_changed = true;
        }
        self.changed.push_str(&self.source[self.taken..range.start]);
        let start = self.changed.len();
        self.changed.push_str(with);
        self.taken = range.end;
        if let Some(origins) = &mut self.origins {
            origins.record(range, start..self.changed.len());
        }
    }

    /// The new text, unless nothing was replaced.
    pub fn finish(mut self) -> Option<String> {
        self.is_changed.then(|| {
            self.changed.push_str(&self.source[self.taken..]);
            self.changed
        })
    }
}
