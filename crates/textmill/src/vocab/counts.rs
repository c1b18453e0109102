//! Unpruned counts, which can be saved and merged.

use std::borrow::Cow;

use super::merge::check_size;
use super::sorted::for_each_merged;
use crate::error::{excerpt, require};
use crate::files::container::{Container, Writer};
use crate::{Result, Run, Strings, Vocab};

/// How often each term of a corpus occurs, in the order of the terms' bytes.
///
/// ```
/// use textmill::{Counts, Encoder, Run, TermCount, Tokenizer};
///
/// let fox = ("fox", TermCount { count: 3, documents: 2, first: None });
/// let counts = Counts::new(vec![fox], 2, 5)?;
/// let encoder = Encoder::from_counts(&Tokenizer::default(), Default::default(), counts, &Run::new())?;
/// assert_eq!(encoder.vocab().counts(), [0, 2, 3]);
/// # Ok::<(), textmill::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub(crate) terms: Strings,
    pub(crate) counts: Vec<u64>,
    pub(crate) document_counts: Vec<u64>,
    /// Numbers that order the terms by first appearance, if the options need them.
    pub(crate) firsts: Vec<u64>,
    pub(crate) documents: u64,
    /// Of all terms, also those that are no longer listed.
    pub(crate) occurrences: u64,
}

/// What is known of one term.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TermCount {
    /// Its occurrences.
    pub count: u64,
    /// The documents that hold it.
    pub documents: u64,
    /// A number that orders terms by first appearance, if the options need one.
    pub first: Option<u64>,
}

impl Counts {
    /// Counts that were summed elsewhere, as on a cluster, from `documents` documents with
    /// `occurrences` terms in all. Terms that the options would prune may be missing.
    ///
    /// # Errors
    /// If a term comes twice, or the numbers do not agree.
    pub fn new(
        mut terms: Vec<(&str, TermCount)>,
        documents: u64,
        occurrences: u64,
    ) -> Result<Self> {
        terms.sort_unstable_by_key(|(term, _)| *term);
        let twins = terms.windows(2).find(|pair| pair[0].0 == pair[1].0);
        require!(
            twins.is_none(),
            "the counts hold {} twice",
            excerpt(twins.map_or("", |it| it[0].0))
        );
        let mut counts = Self { documents, occurrences, ..Self::default() };
        terms.into_iter().for_each(|(term, count)| counts.push(term, count));
        counts.rank_firsts();
        require!(counts.is_sound(), "the counts of the terms do not agree with their totals");
        check_size(counts.len()).map(|()| counts)
    }

    /// The counts of the corpora one after another.
    pub(crate) fn merge(parts: &[&Self], run: &Run) -> Result<Self> {
        require!(parts.iter().all(|part| part.is_sound()), "a model's counts do not agree");
        let bytes: usize = parts.iter().map(|part| part.bytes()).sum();
        run.require_room(bytes * 2, "merging these counts", "merge fewer at once")?;
        let total =
            |of: fn(&Self) -> u64| parts.iter().try_fold(0u64, |sum, it| sum.checked_add(of(it)));
        let totals = total(|it| it.documents).zip(total(|it| it.occurrences));
        require!(totals.is_some(), "the merged counts would pass 64 bits");
        let (documents, occurrences) = totals.unwrap_or_default();
        let mut merged = Self { documents, occurrences, ..Self::default() };
        let has_firsts = parts.iter().all(|part| part.firsts.len() == part.len());
        let sources = parts.iter().map(|&part| [Ok(Cow::Borrowed(part))].into_iter()).collect();
        for_each_merged(sources, run, |term, mut sum, sources| {
            // A part's firsts are ranks, which fit 32 bits.
            let (part, count) =
                sources.iter().min_by_key(|(part, _)| *part).expect("a term has a source");
            sum.first = count.first.filter(|_| has_firsts).map(|rank| (*part as u64) << 32 | rank);
            merged.push(term, sum);
            check_size(merged.len())
        })?;
        Ok(merged)
    }

    /// The counts of a vocabulary that was never pruned, with its ids as the firsts.
    pub(super) fn of_vocab(vocab: &Vocab, [documents, occurrences]: [u64; 2]) -> Self {
        let mut ids = Vec::from_iter(0..vocab.len());
        ids.retain(|&id| vocab.special_ids.binary_search(&(id as u32)).is_err());
        ids.sort_unstable_by_key(|&id| &vocab.tokens[id]);
        let mut counts = Self { documents, occurrences, ..Self::default() };
        for id in ids {
            let (count, documents) = (vocab.counts[id], vocab.document_counts[id]);
            counts.push(&vocab.tokens[id], TermCount { count, documents, first: Some(id as u64) });
        }
        counts
    }

    /// Counts of fixed or hashed ids, each of which stands for its terms.
    pub(super) fn of_ids(
        counts: &[u64],
        document_counts: &[u64],
        [documents, occurrences]: [u64; 2],
    ) -> Self {
        let mut all = Self { documents, occurrences, ..Self::default() };
        for (id, (&count, &documents)) in counts.iter().zip(document_counts).enumerate() {
            // What is left out of a vocabulary counts as its unknown token, but in no document.
            if documents > 0 {
                all.push(&format!("{id:08x}"), TermCount { count, documents, first: None });
            }
        }
        all
    }

    /// Undoes [`Self::of_ids`].
    pub(super) fn by_id(&self, size: usize) -> Result<(Vec<u64>, Vec<u64>)> {
        let (mut counts, mut document_counts) = (vec![0; size], vec![0; size]);
        for (term, TermCount { count, documents, .. }) in self.iter() {
            let id = usize::from_str_radix(term, 16).unwrap_or(usize::MAX);
            require!(id < size && term.len() == 8, "these counts are not of this model's ids");
            (counts[id], document_counts[id]) = (count, documents);
        }
        Ok((counts, document_counts))
    }

    /// The number of terms.
    pub fn len(&self) -> usize {
        self.terms.len()
    }

    /// Whether there are no terms.
    pub fn is_empty(&self) -> bool {
        self.terms.is_empty()
    }

    /// Each term, with its counts.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, TermCount)> {
        self.terms.iter().enumerate().map(|(at, term)| (term, self.get(at)))
    }

    /// The number of documents.
    pub fn documents(&self) -> u64 {
        self.documents
    }

    /// The occurrences of all terms together.
    pub fn occurrences(&self) -> u64 {
        self.occurrences
    }

    #[inline]
    pub(super) fn get(&self, at: usize) -> TermCount {
        let first = self.firsts.get(at).copied();
        TermCount { count: self.counts[at], documents: self.document_counts[at], first }
    }

    #[inline]
    pub(super) fn push(&mut self, term: &str, TermCount { count, documents, first }: TermCount) {
        self.terms.push(term);
        self.counts.push(count);
        self.document_counts.push(documents);
        self.firsts.extend(first);
    }

    pub(super) fn bytes(&self) -> usize {
        self.terms.text().len() + size_of::<u64>() * (3 * self.len() + self.firsts.len())
    }

    /// Replaces the firsts by their ranks, which do not depend on how the counting went.
    pub(super) fn rank_firsts(&mut self) {
        let mut order = Vec::from_iter(0..self.firsts.len() as u32);
        order.sort_by_key(|&term| self.firsts[term as usize]);
        (0..).zip(order).for_each(|(rank, term)| self.firsts[term as usize] = rank);
    }

    fn is_sound(&self) -> bool {
        let listed = self.counts.iter().try_fold(0u64, |sum, &count| sum.checked_add(count));
        listed.is_some_and(|listed| listed <= self.occurrences)
            && self.document_counts.iter().all(|&count| count <= self.documents)
            && [0, self.len()].contains(&self.firsts.len())
            && self.terms.iter().is_sorted_by(|a, b| a < b)
    }

    pub(crate) fn store<'a>(&'a self, file: &mut Writer<'a>) {
        file.set("counted", [self.documents, self.occurrences]);
        file.strings("counts.terms", &self.terms);
        file.array("counts.counts", &self.counts);
        file.array("counts.document_counts", &self.document_counts);
        file.array("counts.firsts", &self.firsts);
    }

    pub(crate) fn restore(file: &Container) -> Result<Option<Self>> {
        let Some([documents, occurrences]) = file.get::<Option<[u64; 2]>>("counted")? else {
            return Ok(None);
        };
        let terms = file.strings("counts.terms")?;
        let counts = Self {
            counts: file.array("counts.counts", Some(terms.len()))?,
            document_counts: file.array("counts.document_counts", Some(terms.len()))?,
            firsts: file.array("counts.firsts", None)?,
            terms,
            documents,
            occurrences,
        };
        match counts.is_sound() {
            true => Ok(Some(counts)),
            false => Err(file.damaged("its counts do not agree")),
        }
    }
}
