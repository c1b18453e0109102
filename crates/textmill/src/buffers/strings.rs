//! Many strings in one buffer.

use std::ops::Index;

use textmill_kernels::{prefetch, will_append};

/// A list of strings held end to end in one allocation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Strings {
    text: String,
    offsets: Vec<usize>,
}

impl Default for Strings {
    fn default() -> Self {
        Self::with_capacity(0)
    }
}

impl Strings {
    pub(crate) fn with_capacity(bytes: usize) -> Self {
        Self { text: String::with_capacity(bytes), offsets: vec![0] }
    }

    /// `None` unless `offsets` rise from 0 to the end of `bytes` and cut it into UTF-8 strings.
    pub(crate) fn from_parts(bytes: &[u8], offsets: Vec<usize>) -> Option<Self> {
        let text = simdutf8::basic::from_utf8(bytes).ok()?.to_owned();
        let is_sound = offsets.first() == Some(&0)
            && offsets.last() == Some(&text.len())
            && offsets.is_sorted()
            && offsets.iter().all(|&offset| text.is_char_boundary(offset));
        is_sound.then_some(Self { text, offsets })
    }

    /// The number of strings.
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Whether there are no strings.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The strings in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        self.offsets.windows(2).map(|ends| &self.text[ends[0]..ends[1]])
    }

    /// Adds a string at the end.
    pub fn push(&mut self, string: &str) {
        self.text.push_str(string);
        self.offsets.push(self.text.len());
    }

    pub(crate) fn reserve_total(&mut self, bytes: usize) {
        self.text.reserve(bytes.saturating_sub(self.text.len()));
    }

    pub(crate) fn append(&mut self, other: &Self) {
        let base = self.text.len();
        self.text.push_str(&other.text);
        will_append(&mut self.offsets, other.len());
        self.offsets.extend(other.offsets[1..].iter().map(|end| base + end));
    }

    /// The strings at `indices`.
    pub(crate) fn gather(&self, indices: &[u32]) -> Self {
        let mut gathered = Self::default();
        for (at, &index) in indices.iter().enumerate() {
            if let Some(&[soon, .., later]) = indices.get(at + 8..at + 24) {
                prefetch(&self.offsets, later as usize);
                prefetch(self.text.as_bytes(), self.offsets[soon as usize]);
            }
            gathered.push(&self[index as usize]);
        }
        gathered
    }

    /// The strings at `indices`, with `gap` between them.
    pub(crate) fn join(&self, indices: &[u32], gap: &str) -> String {
        let place = |&index: &u32| self.offsets[index as usize]..self.offsets[index as usize + 1];
        let len: usize = indices.iter().map(|index| place(index).len() + gap.len()).sum();
        let (text, mut joined) = (self.text.as_bytes(), Vec::with_capacity(len + 16));
        for place in indices.iter().map(place) {
            // Sixteen bytes are copied without a call or a loop.
            let end = joined.len() + place.len();
            match text[place.start..].first_chunk::<16>().filter(|_| place.len() <= 16) {
                Some(chunk) => joined.extend_from_slice(chunk),
                None => joined.extend_from_slice(&text[place]),
            }
            joined.truncate(end);
            gap.bytes().for_each(|byte| joined.push(byte));
        }
        joined.truncate(len.saturating_sub(gap.len()));
        String::from_utf8(joined).expect("whole strings were joined")
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn offsets(&self) -> &[usize] {
        &self.offsets
    }
}

impl Index<usize> for Strings {
    type Output = str;

    fn index(&self, index: usize) -> &str {
        &self.text[self.offsets[index]..self.offsets[index + 1]]
    }
}

impl<S: AsRef<str>> FromIterator<S> for Strings {
    fn from_iter<I: IntoIterator<Item = S>>(items: I) -> Self {
        let mut strings = Self::default();
        items.into_iter().for_each(|item| strings.push(item.as_ref()));
        strings
    }
}
