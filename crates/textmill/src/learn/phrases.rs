//! Learns which neighbours belong together.

use std::ops::Range;

use crate::clean::is_wordlike;
use crate::tokenize::Phrases;
use crate::{
    Batch, Documents, Phrase, PhraseScoring, Ragged, Result, Run, Source, Strings, Tokenizer,
    TokenizerOptions,
};

/// About this many pairs are counted in one piece of work.
const PIECE: usize = 1 << 18;

impl Tokenizer {
    /// This tokenizer with its phrases learned from `documents`, whose ids are held at 8 bytes a
    /// token. If it has nothing to learn, they are not read.
    ///
    /// ```
    /// use textmill::{PhraseScoring, Run, Source, Tokenizer, TokenizerOptions};
    ///
    /// let options = TokenizerOptions {
    ///     phrases: Source::Flag(true),
    ///     phrase_scoring: PhraseScoring::Npmi,
    ///     phrase_min_count: 2,
    ///     ..Default::default()
    /// };
    /// let tokenizer = Tokenizer::new(options)?.fit(&["in New York", "New York is big"], &Run::new())?;
    /// assert!(tokenizer.tokenize("to New York")?.iter().eq(["to", "new_york"]));
    /// # Ok::<(), textmill::Error>(())
    /// ```
    ///
    /// # Errors
    /// If reading fails.
    pub fn fit<'a>(&self, documents: impl Into<Documents<'a>>, run: &Run) -> Result<Self> {
        if self.is_fitted() {
            return Ok(self.clone());
        }
        let with = |phrases: Vec<Vec<String>>| {
            let phrases = Source::Given(phrases.into_iter().map(Phrase::Tokens).collect());
            self.with_options(TokenizerOptions { phrases, ..self.options().clone() })
        };
        let (words, rows) = with(Vec::new())?.tokenize_batch(documents, run)?;
        let mut phrases = Vec::new();
        for _ in 0..self.options().phrase_passes {
            let known = phrases.len();
            phrases.extend(
                Pass { tokenizer: self, words: &words, phrases: &phrases }.run(&rows, run)?,
            );
            if phrases.len() == known {
                break;
            }
        }
        if phrases.is_empty() {
            let hint = "no phrase was found; lower `phrase_min_count` or `phrase_threshold`";
            run.note(|summary| summary.hint(hint.into()));
        }
        with(phrases)
    }

    /// [`Tokenizer::fit`], and the documents again. To learn phrases, it holds them in memory.
    ///
    /// # Errors
    /// If reading fails.
    pub fn fit_and_keep<'a>(
        &self,
        documents: impl Into<Documents<'a>>,
        run: &Run,
    ) -> Result<(Self, Documents<'a>)> {
        if self.is_fitted() {
            return Ok((self.clone(), documents.into()));
        }
        let (mut kept, mut bytes) = (Vec::new(), 0);
        let documents: Documents = documents.into();
        documents.limit_to(run);
        let copies = documents.map(|batch| {
            let batch = kept.push_mut(batch?);
            // The text, its ids, and their followers.
            bytes += 3 * batch.strings.text().len();
            run.require_room(
                bytes,
                "learning `phrases`",
                "learn them from a sample and give their list",
            )?;
            Ok(batch.bare_copy())
        });
        let fitted = run.uncounted(|| self.fit(Documents::from_batches(copies, None), run))?;
        let total = kept.iter().map(Batch::len).sum();
        Ok((fitted, Documents::from_batches(kept.into_iter().map(Ok), Some(total))))
    }
}

/// One look for pairs. Its units are the words and then the phrases that are known, so the token
/// `hot_air` is never mistaken for the phrase.
struct Pass<'a> {
    tokenizer: &'a Tokenizer,
    words: &'a Strings,
    phrases: &'a [Vec<String>],
}

impl Pass<'_> {
    /// The new phrases, best first.
    fn run(&self, rows: &Ragged, run: &Run) -> Result<Vec<Vec<String>>> {
        let joined = (!self.phrases.is_empty()).then(|| self.join(rows, run)).transpose()?;
        let rows = joined.as_ref().unwrap_or(rows);
        let mut counts = vec![0; self.words.len() + self.phrases.len()];
        rows.values().iter().for_each(|&unit| counts[unit as usize] += 1);
        let (pairs, distinct_pairs) = self.count_pairs(&followers(rows, &counts, run)?, run)?;

        let options = self.tokenizer.options();
        let distinct = (counts.iter().filter(|&&count| count > 0).count() + distinct_pairs) as f64;
        let total = rows.values().len() as f64;
        let score = |[left, right]: [u32; 2], both: f64| {
            let product = counts[left as usize] as f64 * counts[right as usize] as f64;
            match options.phrase_scoring {
                PhraseScoring::Count => {
                    (both - options.phrase_min_count as f64) / product * distinct
                }
                PhraseScoring::Npmi => (both * total / product).ln() / (total / both).ln(),
            }
        };
        let usual = if options.phrase_scoring == PhraseScoring::Count { 10.0 } else { 0.5 };
        let mut scored: Vec<_> = (pairs.into_iter())
            .map(|(pair, count)| (score(pair, count as f64), pair))
            .filter(|(score, _)| *score > options.phrase_threshold.unwrap_or(usual))
            .filter(|(_, pair)| pair.iter().all(|&unit| self.may_join(unit)))
            .collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut seen: foldhash::HashSet<_> = self.phrases.iter().cloned().collect();
        let phrases =
            scored.into_iter().map(|(_, pair)| pair.map(|unit| self.words_of(unit)).concat());
        Ok(phrases.filter(|phrase| seen.insert(phrase.clone())).collect())
    }

    fn join(&self, rows: &Ragged, run: &Run) -> Result<Ragged> {
        let tree = Phrases::new(self.phrases.iter().map(Vec::as_slice));
        let in_tree: Vec<_> = self.words.iter().map(|word| tree.word(word)).collect();
        let join = |range: Range<usize>| {
            let (mut joined, mut words) = (Ragged::default(), Vec::new());
            for row in range.map(|row| &rows[row]) {
                words.clear();
                words.extend(row.iter().map(|&word| in_tree[word as usize]));
                joined.values.extend(tree.join(&words).map(|(range, phrase)| {
                    phrase.map_or(row[range.start], |phrase| self.words.len() as u32 + phrase)
                }));
                joined.end_row();
            }
            Ok(joined)
        };
        let mut all = Ragged::default();
        let sink = |joined| {
            all.append(&joined);
            Ok(())
        };
        run.map("joining phrases", pieces(rows), join, sink).map(|()| all)
    }

    /// The pairs that are common enough, in order, and the number of all distinct pairs.
    fn count_pairs(&self, followers: &Ragged, run: &Run) -> Result<(Vec<Pair>, usize)> {
        let least = self.tokenizer.options().phrase_min_count;
        let count = |tally: &mut Vec<u64>, lefts: Range<usize>| {
            let (mut pairs, mut distinct) = (Vec::new(), 0);
            for left in lefts {
                followers[left].iter().for_each(|&right| tally[right as usize] += 1);
                for &right in &followers[left] {
                    let count = std::mem::take(&mut tally[right as usize]);
                    distinct += usize::from(count > 0);
                    if count >= least.max(1) {
                        pairs.push(([left as u32, right], count));
                    }
                }
            }
            pairs.sort_unstable();
            Ok((pairs, distinct))
        };
        let (mut all, mut all_distinct) = (Vec::new(), 0);
        let pieces = pieces(followers).into_iter().map(Ok);
        run.map_with(
            pieces,
            |_| vec![0; followers.len()],
            count,
            |(pairs, distinct)| {
                all.extend(pairs);
                all_distinct += distinct;
                Ok(())
            },
        )?;
        Ok((all, all_distinct))
    }

    /// Punctuation and placeholders stand alone.
    fn may_join(&self, unit: u32) -> bool {
        let word = ((unit as usize) < self.words.len()).then(|| &self.words[unit as usize]);
        word.is_none_or(|word| is_wordlike(word) && !self.tokenizer.is_placeholder(word))
    }

    fn words_of(&self, unit: u32) -> Vec<String> {
        match (unit as usize).checked_sub(self.words.len()) {
            Some(phrase) => self.phrases[phrase].clone(),
            None => vec![self.words[unit as usize].into()],
        }
    }
}

/// Two units, and how often the second follows the first.
type Pair = ([u32; 2], u64);

/// For each unit, all that follow it. Counting them then needs no hash table.
fn followers(rows: &Ragged, counts: &[usize], run: &Run) -> Result<Ragged> {
    let mut sizes = counts.to_vec();
    rows.iter().filter_map(<[u32]>::last).for_each(|&last| sizes[last as usize] -= 1);
    let mut offsets = vec![0];
    sizes.iter().for_each(|size| offsets.push(offsets[offsets.len() - 1] + size));
    let (mut next, mut values) = (offsets.clone(), vec![0; offsets[sizes.len()]]);
    for piece in pieces(rows) {
        run.advance("counting pairs", piece.start as f64 / rows.len() as f64);
        run.check()?;
        for pair in piece.flat_map(|row| rows[row].windows(2)) {
            values[next[pair[0] as usize]] = pair[1];
            next[pair[0] as usize] += 1;
        }
    }
    Ok(Ragged { values, offsets })
}

/// Ranges of rows with about [`PIECE`] values each.
fn pieces(rows: &Ragged) -> Vec<Range<usize>> {
    let (offsets, mut start) = (rows.offsets(), 0);
    let next = || {
        let end = offsets.partition_point(|&end| end < offsets[start] + PIECE).min(rows.len());
        (start < end).then(|| std::mem::replace(&mut start, end)..end)
    };
    std::iter::from_fn(next).collect()
}
