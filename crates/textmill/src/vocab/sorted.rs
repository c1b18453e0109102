//! Merges lists of counts that are sorted by term, a chunk of each at a time.

use std::borrow::Cow;

use super::{Counts, TermCount};
use crate::{Result, Run};

struct Cursor<'a, S> {
    source: S,
    chunk: Cow<'a, Counts>,
    at: usize,
}

/// Calls `visit` for each distinct term in order, with its sum and with each source's own count.
pub(super) fn for_each_merged<'a>(
    sources: Vec<impl Iterator<Item = Result<Cow<'a, Counts>>>>,
    run: &Run,
    mut visit: impl FnMut(&str, TermCount, &[(usize, TermCount)]) -> Result<()>,
) -> Result<()> {
    let start = |source| Cursor { source, chunk: Cow::Owned(Counts::default()), at: 0 };
    let mut cursors = Vec::from_iter(sources.into_iter().map(start));
    // The start of each cursor's term, and its number. The least comes first.
    let mut heap = Vec::new();
    for (number, cursor) in cursors.iter_mut().enumerate() {
        heap.extend(cursor.settle()?.map(|prefix| (prefix, number)));
    }
    (0..heap.len()).rev().for_each(|top| sift(&mut heap, top, &cursors));

    let (mut term, mut found, mut visits) = (String::new(), Vec::new(), 0);
    while let Some(&(least, number)) = heap.first() {
        term.clear();
        term.push_str(cursors[number].term());
        found.clear();
        let mut sum = TermCount { count: 0, documents: 0, first: None };
        while let Some(&(prefix, number)) = heap.first()
            && prefix == least
            && cursors[number].term() == term
        {
            let cursor = &mut cursors[number];
            let own = cursor.chunk.get(cursor.at);
            found.push((number, own));
            let first = own.first.map(|first| first.min(sum.first.unwrap_or(first)));
            sum = TermCount {
                count: sum.count + own.count,
                documents: sum.documents + own.documents,
                first,
            };
            cursor.at += 1;
            match cursor.settle()? {
                Some(prefix) => heap[0].0 = prefix,
                None => _ = heap.swap_remove(0),
            }
            sift(&mut heap, 0, &cursors);
        }
        visit(&term, sum, &found)?;
        visits += 1;
        run.check_now_and_then(visits, 1)?;
    }
    Ok(())
}

impl<'a, S: Iterator<Item = Result<Cow<'a, Counts>>>> Cursor<'a, S> {
    /// Moves on to the next chunk if need be, and returns the first 16 bytes of the term, if any.
    #[inline]
    fn settle(&mut self) -> Result<Option<u128>> {
        while self.at == self.chunk.len() {
            let Some(chunk) = self.source.next() else { return Ok(None) };
            (self.chunk, self.at) = (chunk?, 0);
        }
        let (term, mut prefix) = (self.term().as_bytes(), [0; 16]);
        let len = term.len().min(prefix.len());
        prefix[..len].copy_from_slice(&term[..len]);
        Ok(Some(u128::from_be_bytes(prefix)))
    }
}

impl<S> Cursor<'_, S> {
    fn term(&self) -> &str {
        &self.chunk.terms[self.at]
    }
}

/// `BinaryHeap` cannot compare its items through the cursors.
#[inline]
fn sift<S>(heap: &mut [(u128, usize)], mut top: usize, cursors: &[Cursor<S>]) {
    let is_before = |a: (u128, usize), b: (u128, usize)| match a.0 == b.0 {
        true => cursors[a.1].term() < cursors[b.1].term(),
        false => a.0 < b.0,
    };
    while let Some(&left) = heap.get(2 * top + 1) {
        let takes_right = heap.get(2 * top + 2).is_some_and(|&right| is_before(right, left));
        let child = 2 * top + 1 + usize::from(takes_right);
        if !is_before(heap[child], heap[top]) {
            break;
        }
        heap.swap(top, child);
        top = child;
    }
}
