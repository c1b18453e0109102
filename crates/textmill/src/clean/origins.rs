//! Maps places in changed text back to the source.

use std::ops::Range;

use icu_segmenter::GraphemeClusterSegmenter;

use super::Fold;

/// The stretches that a change replaced, in order. Between them, bytes correspond one to one.
#[derive(Default)]
pub(crate) struct Origins(Vec<Edit>);

struct Edit {
    source: Range<usize>,
    changed: Range<usize>,
}

impl Origins {
    /// For a change that records nothing: any part can only point to the whole source.
    pub fn of_whole(source: &str, changed: &str) -> Self {
        Self(vec![Edit { source: 0..source.len(), changed: 0..changed.len() }])
    }

    pub fn record(&mut self, source: Range<usize>, changed: Range<usize>) {
        self.0.push(Edit { source, changed });
    }

    /// The part of the source that `range` was made from. It covers whole edits.
    pub fn source_of(&self, range: Range<usize>) -> Range<usize> {
        let last_starting_by =
            |at: usize| self.0[..self.0.partition_point(|edit| edit.changed.start <= at)].last();
        let start = match last_starting_by(range.start) {
            Some(edit) if range.start < edit.changed.end => edit.source.start,
            Some(edit) => edit.source.end + range.start - edit.changed.end,
            None => range.start,
        };
        let end = match last_starting_by(range.end - 1) {
            Some(edit) => edit.source.end + range.end.saturating_sub(edit.changed.end),
            None => range.end,
        };
        start..end
    }
}

impl Fold {
    /// [`Fold::apply`], and where each part came from.
    pub fn apply_with_origins(&self, text: &str) -> (String, Origins) {
        let (mut folded, mut origins, mut start) =
            (String::with_capacity(text.len()), Origins::default(), 0);
        for piece in
            text.split_inclusive(|c: char| c.is_ascii_whitespace() || ",.;:!?-/".contains(c))
        {
            let changed = self.apply(piece);
            if !piece.is_ascii() && changed != piece {
                self.align(piece, &changed, start, folded.len(), &mut origins);
            }
            folded.push_str(&changed);
            start += piece.len();
        }
        (folded, origins)
    }

    /// Folds grapheme by grapheme. Where one affects the next, the two make one edit.
    fn align(
        &self,
        piece: &str,
        changed: &str,
        source_base: usize,
        changed_base: usize,
        origins: &mut Origins,
    ) {
        /// Past this many bytes without agreement, the rest of the piece is one edit.
        const PATIENCE: usize = 64;
        let (mut from, mut to) = (0, 0);
        for end in GraphemeClusterSegmenter::new().segment_str(piece).skip(1) {
            let (part, rest) = (&piece[from..end], &changed[to..]);
            if end < piece.len() && part.len() > PATIENCE {
                continue;
            }
            // A word-final sigma and a joiner at the edge of `part` depend on what lies beyond it.
            let matches = |made: &str| {
                rest.get(..made.len())
                    .is_some_and(|found| found.replace('ς', "σ") == made.replace('ς', "σ"))
            };
            let made = self.apply(part);
            let len = match () {
                () if end == piece.len() => rest.len(),
                () if part.ends_with(['\u{200C}', '\u{200D}']) && rest.starts_with(part) => {
                    part.len()
                }
                () if matches(&made) => made.len(),
                () => continue,
            };
            origins.record(
                source_base + from..source_base + end,
                changed_base + to..changed_base + to + len,
            );
            (from, to) = (end, to + len);
        }
    }
}
