//! Scans one long document on the threads that have nothing else to do.
//!
//! The cleaned text is cut into pieces where its tokenizer starts anew anyway. Each helper numbers
//! tokens privately, and those numbers are translated piece by piece in the order of the text. So
//! the row is the one that a single thread gives, and so is the order in which terms are first met.

use std::ops::Range;

use super::Tokenizer;
use super::cache::{Cache, Job, Resolve};
use super::scanner::WordScanner;
use super::subwords::KeyCutter;
use crate::work::Share;
use crate::{Interner, Ragged, Result, Run, Strings};

/// For less text, a helper's cold cache costs more than it saves.
const LONG: usize = 1 << 19;
const PIECE: usize = 1 << 17;

pub(super) fn is_worth_sharing(text: &str, run: &Run) -> bool {
    text.len() > LONG && run.threads_for(Share::Free) > 1
}

#[derive(Default)]
struct Helper {
    number: usize,
    words: WordScanner,
    tokens: Interner,
}

/// A piece's tokens, as its helper numbers them.
struct Scanned {
    helper: usize,
    /// How many tokens the helper had numbered before, and those that follow them.
    known: usize,
    new: Strings,
    numbers: Vec<u32>,
}

/// Appends the numbers of a cleaned text to the open row.
pub(super) fn scan(text: &str, job: &mut Job) -> Result<()> {
    let (tokenizer, run, keeps_model_ids) = (job.tokenizer, job.run, job.resolve.keeps_model_ids);
    let work = |helper: &mut Helper, piece: Range<usize>| {
        helper.scan(tokenizer, &text[piece], keeps_model_ids, run)
    };
    let mut caches: Vec<Cache> = Vec::new();
    let sink = |Scanned { helper, known, new, numbers }| {
        if keeps_model_ids {
            textmill_kernels::append(&mut job.rows.values, &numbers);
            return Ok(());
        }
        caches.resize_with(caches.len().max(helper + 1), Cache::default);
        let cache = &mut caches[helper];
        if known == 0 {
            *cache = Cache::of_finished_tokens();
        }
        cache.keys.intern_strings(&new);
        textmill_kernels::will_append(&mut job.rows.values, numbers.len());
        cache.key_ids = numbers;
        cache.expand_listed(std::iter::empty(), job)
    };
    let start = |number| Helper { number, ..Helper::default() };
    run.map_on(Share::Free, pieces(tokenizer, text).map(Ok), start, work, sink).map(drop)
}

impl Helper {
    fn scan(
        &mut self,
        tokenizer: &Tokenizer,
        text: &str,
        keeps_model_ids: bool,
        run: &Run,
    ) -> Result<Scanned> {
        if run.overfills_cache(self.tokens.bytes()) {
            *self = Self { number: self.number, ..Self::default() };
        }
        let (known, mut rows) = (self.tokens.len(), Ragged::default());
        Resolve::interning(&mut self.tokens, |resolve| {
            let resolve = Resolve { keeps_model_ids, ..resolve };
            self.words.scan_cleaned(text, &mut Job { tokenizer, run, resolve, rows: &mut rows })
        })?;
        let new = self.tokens.strings_from(known);
        Ok(Scanned { helper: self.number, known, new, numbers: rows.values })
    }
}

fn pieces<'a>(tokenizer: &'a Tokenizer, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let mut cutter = tokenizer.subword_model().map(|model| KeyCutter::over(model, text));
    let mut end = 0;
    std::iter::from_fn(move || {
        let (start, from) = (end, text.ceil_char_boundary(end + PIECE));
        let cut = match (&mut cutter, tokenizer.segmenter()) {
            (Some(cutter), _) => cutter.first_from(from),
            (_, Some(segmenter)) => segmenter.first_cut(&text[from..]).map(|at| from + at),
            _ => tokenizer.first_cut(&text.as_bytes()[from..]).map(|at| from + at),
        };
        end = cut.unwrap_or(text.len());
        (start < end).then_some(start..end)
    })
}
