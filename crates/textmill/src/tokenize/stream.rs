//! What happens to documents on their way to the threads.

use std::ops::Range;

use super::Tokenizer;
use crate::clean::{aozora, sentences};
use crate::error::require;
use crate::{Batch, Documents, Result, Run, Strings};

/// Sentences are numbered in 32 bits while they are counted.
const MOST_SENTENCES: u64 = 4_000_000_000;

impl Tokenizer {
    /// The batches for a [`Scanner`](super::Scanner). With `sentences` they hold cleaned sentences,
    /// and the summary gains each one's document.
    pub(crate) fn read<'r>(
        &'r self,
        documents: Documents<'r>,
        run: &'r Run,
    ) -> impl Iterator<Item = Result<Batch>> + 'r {
        self.read_rows(documents, run).map(|rows| {
            let (batch, documents) = rows?;
            if !documents.is_empty() {
                run.note(|summary| summary.row_documents.extend(documents));
            }
            Ok(batch)
        })
    }

    /// Each batch, and with `sentences` the number of each row's document.
    pub(super) fn read_rows<'r>(
        &'r self,
        documents: Documents<'r>,
        run: &'r Run,
    ) -> impl Iterator<Item = Result<(Batch, Vec<u32>)>> + 'r {
        let mut rows = 0;
        self.read_whole(documents, run).map(move |batch| {
            let mut batch = batch?;
            if !self.0.options.sentences {
                return Ok((batch, Vec::new()));
            }
            let documents = self.split_sentences(&mut batch);
            batch.first_document = rows;
            rows += documents.len() as u64;
            require!(rows <= MOST_SENTENCES, "one call takes at most {MOST_SENTENCES} sentences");
            Ok((batch, documents))
        })
    }

    /// The documents, not split into sentences.
    pub(super) fn read_whole<'r>(
        &'r self,
        documents: Documents<'r>,
        run: &'r Run,
    ) -> impl Iterator<Item = Result<Batch>> + 'r {
        let mut batches = documents.read(run).peekable();
        std::iter::from_fn(move || {
            let mut batch = match self.require_fitted().and(batches.next()?) {
                Ok(batch) if !batch.holds_tokens() => batch,
                other => return Some(other),
            };
            if batch.first_document == 0 && !self.is_like_python() {
                self.advise(&batch.strings, run);
            }
            if self.0.options.strip_ruby && aozora::may_hold_blocks(batch.strings.text()) {
                let next = batches.peek_mut().and_then(|next| next.as_mut().ok());
                let next = next.filter(|next| !next.holds_tokens()).map(|next| &mut next.strings);
                empty_blocks(&mut Vec::from_iter([&mut batch.strings].into_iter().chain(next)));
            }
            Some(Ok(batch))
        })
    }

    fn split_sentences(&self, batch: &mut Batch) -> Vec<u32> {
        let numbers = (batch.first_document as u32..).take(batch.len());
        if batch.holds_tokens() {
            return numbers.collect();
        }
        let (mut rows, mut documents) =
            (Strings::with_capacity(batch.strings.text().len()), Vec::new());
        for (number, document) in numbers.zip(batch.strings.iter()) {
            let document = self.prepare(document, None);
            self.rows(&document).for_each(|row| rows.push(&document[row]));
            documents.resize(rows.len(), number);
        }
        batch.strings = rows;
        documents
    }

    /// The parts of a cleaned document that give a row each. There is always one.
    pub(super) fn rows(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        const WITH_ORDINALS: [&str; 12] =
            ["cs", "da", "de", "et", "fi", "hr", "hu", "no", "pl", "sk", "sr", "tr"];
        let options = &self.0.options;
        let has_ordinals =
            options.language.as_deref().is_some_and(|it| WITH_ORDINALS.contains(&it));
        let mut sentences = options.sentences.then(|| sentences::split(text, has_ordinals));
        let first = sentences.as_mut().map_or(Some(0..text.len()), Iterator::next);
        [first.unwrap_or(0..0)].into_iter().chain(sentences.into_iter().flatten())
    }
}

/// A novel that is read by lines or paragraphs has its legend and closing block in many documents.
fn empty_blocks(batches: &mut [&mut Strings]) {
    let (mut lines, mut firsts) = (Vec::new(), Vec::new());
    for document in batches.iter().flat_map(|batch| batch.iter()) {
        firsts.push(lines.len());
        lines.extend(document.split('\n'));
    }
    // A block that starts within a document belongs to that one alone.
    let mut blocks = aozora::blocks(&lines);
    blocks.retain(|block| firsts.binary_search(&block.start).is_ok());
    let mut end = 0;
    let mut kept = |document: &str| {
        let lines = end..end + document.split('\n').count();
        end = lines.end;
        let block = blocks.get(blocks.partition_point(|block| block.end < lines.end));
        block.is_none_or(|block| lines.start < block.start)
    };
    for batch in batches {
        **batch = batch.iter().map(|document| if kept(document) { document } else { "" }).collect();
    }
}
