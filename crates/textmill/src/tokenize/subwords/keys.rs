//! Cuts a batch into the keys of a subword model. They cover the text, spaces and all.

use aho_corasick::{AhoCorasick, Input};
use textmill_kernels::{Cuts, Level};

use super::SubwordModel;
use crate::buffers::Span;
use crate::{Result, Strings};

/// The blocks of 64 bytes whose keys are looked up at once.
const WINDOW: usize = 128;

/// One thread's scratch space.
#[derive(Default)]
pub(crate) struct KeyCutter {
    cuts: Cuts,
    spans: Vec<Span>,
    ends: Vec<usize>,
}

impl KeyCutter {
    /// Knows the sound cuts of one text.
    pub fn over(model: &SubwordModel, text: &str) -> Self {
        let mut cutter = Self::default();
        cutter.find(model, text);
        cutter
    }

    /// The first of those cuts that is at the byte `from` or after it.
    pub fn first_from(&mut self, from: usize) -> Option<usize> {
        (from / 64..self.cuts.blocks()).find_map(|block| {
            let cuts = self.cuts.within(Level::current(), block..block + 1);
            cuts.iter().map(|&at| at as usize).find(|&at| at >= from)
        })
    }

    /// Gives `take` the keys, some at a time, as spans of the whole batch's text. Returns the
    /// number of keys up to the end of each document.
    pub fn cut(
        &mut self,
        model: &SubwordModel,
        documents: &Strings,
        mut take: impl FnMut(&[Span]) -> Result<()>,
    ) -> Result<&[usize]> {
        let level = Level::current();
        self.find(model, documents.text());
        let mut ends = &documents.offsets()[1..];
        ends.iter().filter(|&&end| end > 0).for_each(|&end| self.cuts.add(end));

        self.ends.clear();
        let (mut start, mut keys) = (0, 0);
        for first in (0..self.cuts.blocks()).step_by(WINDOW) {
            let cuts = self.cuts.within(level, first..first + WINDOW);
            self.spans.clear();
            self.spans.extend(cuts.first().map(|&end| [start, end]));
            self.spans.extend(cuts.windows(2).map(|ends| [ends[0], ends[1]]));
            take(&self.spans)?;
            start = cuts.last().copied().unwrap_or(start);
            while let Some(&end) = ends.first().filter(|&&end| end <= start as usize) {
                self.ends.push(keys + cuts.partition_point(|&at| at as usize <= end));
                ends = &ends[1..];
            }
            keys += cuts.len();
        }
        Ok(&self.ends)
    }

    fn find(&mut self, model: &SubwordModel, text: &str) {
        self.cuts.find(Level::current(), model.cut_rules(), text.as_bytes());
        model.exceptions().for_each(|strings| self.keep_whole(strings, text));
    }

    /// Leaves each of `strings` in one key with the white space around it, which an added token
    /// may swallow, and with one more character on each side, at which it may look.
    fn keep_whole(&mut self, strings: &AhoCorasick, text: &str) {
        let (mut from, mut done) = (0, 0);
        while let Some(found) = strings.find(Input::new(text).range(from..)) {
            from = found.start() + 1;
            if found.end() > done {
                let start = done + text[done..found.start().max(done)].trim_end().len();
                done = text.len() - text[found.end()..].trim_start().len();
                self.cuts.remove(start..done + 1);
            }
        }
    }
}
