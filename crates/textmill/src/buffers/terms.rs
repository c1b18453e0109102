//! Terms that wait for their numbers.

use super::Span;

/// Spans of one buffer. They may overlap, as n-grams do.
#[derive(Default)]
pub(crate) struct Terms {
    pub text: Vec<u8>,
    pub spans: Vec<Span>,
}

impl Terms {
    pub fn len(&self) -> usize {
        self.spans.len()
    }

    /// Where the next byte of text will go.
    pub fn end(&self) -> u32 {
        self.text.len() as u32
    }

    pub fn push(&mut self, term: &[u8]) {
        self.spans.push([self.end(), self.end() + term.len() as u32]);
        self.text.extend_from_slice(term);
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        self.spans.iter().map(|&[start, end]| &self.text[start as usize..end as usize])
    }

    /// Hands the terms to `take`, and forgets them.
    pub fn drain(&mut self, take: impl FnOnce(&Self)) {
        // Lets the last spans be loaded as whole keys.
        self.text.extend([0; 16]);
        take(self);
        self.text.clear();
        self.spans.clear();
    }
}
