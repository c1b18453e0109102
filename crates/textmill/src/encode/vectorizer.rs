//! Documents as rows of a sparse matrix.

use std::borrow::Cow;
use std::sync::Arc;

use super::rows::{Counter, assemble, sort};
use super::weight::Weigher;
use super::{Matrix, Tf, Weighting};
use crate::buffers::RowsMut;
use crate::error::require;
use crate::files::container::{Container, Writer};
use crate::options::options;
use crate::vocab::{Evidence, Fit, Hashing, Ids, Lexicon, Specials, TermRules};
use crate::{Corpus, Counts, Documents, Result, Run, Tokenizer, Vocab, VocabOptions};

options! {
    /// How a [`Vectorizer`] is fitted and what it gives.
    pub struct VectorizerOptions {
        /// Which terms get a column.
        [command(flatten, next_help_heading = "Vocabulary")]
        vocab: VocabOptions = VocabOptions::default(),

        /// Hash terms into this many columns, with no vocabulary.
        [arg(long, value_name = "N")]
        n_features: Option<u32> = None,

        /// With hashing, count half of the terms as -1, so that collisions tend to cancel.
        [arg(long)]
        alternate_sign: bool = false,

        /// How counts become values.
        [command(flatten, next_help_heading = "Weights")]
        weighting: Weighting = Weighting::default(),
    }
}

impl VectorizerOptions {
    fn resolve(&mut self, tokenizer: &Tokenizer) -> Result<TermRules> {
        self.vocab.resolve(tokenizer)?;
        self.weighting.resolve()?;
        let uses_idf = self.weighting.uses_idf();
        if let Some(columns) = self.n_features {
            // An idf for each column takes memory; plain hashing takes none.
            let most = if uses_idf { 1 << 26 } else { i32::MAX as u32 };
            require!(
                (1..=most).contains(&columns),
                "`n_features` must be from 1 to {most} for this `weight`"
            );
            require!(
                !self.vocab.selects() && self.vocab.vocabulary.is_none(),
                "with `n_features` there is no vocabulary; leave out `vocabulary`, `min_count`, \
                 `min_df`, `max_df`, `max_features` and `order`"
            );
        }
        require!(
            !self.alternate_sign
                || self.n_features.is_some() && !uses_idf && self.weighting.tf != Tf::Log,
            "`alternate_sign` needs `n_features` and the `weight` count or binary, without the `tf` log"
        );
        TermRules::new(tokenizer, &self.vocab)
    }

    fn hashing(&self) -> Option<Hashing> {
        self.n_features.map(|columns| Hashing { columns, is_signed: self.alternate_sign })
    }
}

/// Turns documents into a sparse matrix of counts, TF-IDF or BM25. The [crate] shows an example.
pub struct Vectorizer {
    /// Without the fixed vocabulary, which the lexicon holds.
    pub(super) options: VectorizerOptions,
    is_fixed: bool,
    pub(super) lexicon: Lexicon,
    idf: Option<Vec<f64>>,
    /// The numbers of documents and of terms that it was fitted on.
    documents: u64,
    terms: u64,
}

impl Vectorizer {
    /// Builds the vocabulary and the idf. Memory grows with the vocabulary, not with the corpus.
    ///
    /// # Errors
    /// If an option is not valid, reading fails, or no term is found or left.
    pub fn fit<'a>(
        tokenizer: &Tokenizer,
        options: VectorizerOptions,
        documents: impl Into<Documents<'a>>,
        run: &Run,
    ) -> Result<Self> {
        Ok(Self::fit_with(tokenizer, options, Evidence::Documents(documents.into()), false, run)?.0)
    }

    /// [`Vectorizer::fit`] and [`Vectorizer::transform`] with one reading of the documents.
    ///
    /// # Errors
    /// As [`Vectorizer::fit`].
    pub fn fit_transform<'a>(
        tokenizer: &Tokenizer,
        options: VectorizerOptions,
        documents: impl Into<Documents<'a>>,
        run: &Run,
    ) -> Result<(Self, Matrix)> {
        let (vectorizer, corpus) =
            Self::fit_with(tokenizer, options, Evidence::Documents(documents.into()), true, run)?;
        let matrix = vectorizer.transform(corpus, run)?;
        Ok((vectorizer, matrix))
    }

    /// A vectorizer over a vocabulary that exists, for weights that need no idf.
    ///
    /// # Errors
    /// If an option is not valid, or asks for an idf or for hashing.
    pub fn with_vocab(
        tokenizer: &Tokenizer,
        options: VectorizerOptions,
        vocab: Arc<Vocab>,
    ) -> Result<Self> {
        require!(
            !options.weighting.uses_idf() && options.n_features.is_none(),
            "an idf or hashing needs a fit"
        );
        Self::with_counts(tokenizer, options, vocab, 0)
    }

    /// [`Vectorizer::with_vocab`] with an idf, from the vocabulary's counts in this many documents.
    pub(crate) fn with_counts(
        tokenizer: &Tokenizer,
        mut options: VectorizerOptions,
        vocab: Arc<Vocab>,
        documents: u64,
    ) -> Result<Self> {
        let (rules, weighting) = (options.resolve(tokenizer)?, &options.weighting);
        let idf = weighting.uses_idf().then(|| weighting.idf(vocab.document_counts(), documents));
        let lexicon = Lexicon::new(rules, Ids::Vocab(vocab));
        Ok(Self { options, is_fixed: true, lexicon, idf, documents, terms: 0 })
    }

    /// A fit from counts that were summed elsewhere. See [`Model::counts`](crate::Model::counts).
    ///
    /// # Errors
    /// If an option is not valid, or no term is left.
    pub fn from_counts(
        tokenizer: &Tokenizer,
        options: VectorizerOptions,
        counts: Counts,
        run: &Run,
    ) -> Result<Self> {
        Ok(Self::fit_with(tokenizer, options, Evidence::Counts(counts.into(), None), false, run)?.0)
    }

    /// With `keeps_ids`, the corpus that it returns is the documents, which need no second reading.
    pub(crate) fn fit_with<'a>(
        tokenizer: &Tokenizer,
        mut options: VectorizerOptions,
        evidence: impl Into<Evidence<'a>>,
        keeps_ids: bool,
        run: &Run,
    ) -> Result<(Self, Corpus<'a>)> {
        let mut rules = options.resolve(tokenizer)?;
        let (hashing, weighting) = (options.hashing(), &options.weighting);
        if let Some(hashing) = hashing.filter(|_| !weighting.uses_idf()) {
            let documents = match evidence.into() {
                Evidence::Documents(documents) => documents,
                Evidence::Counts(..) => Documents::from_texts([""; 0]),
            };
            let (tokenizer, documents) = rules.tokenizer.fit_and_keep(documents, run)?;
            rules.tokenizer = tokenizer;
            let lexicon = Lexicon::new(rules, Ids::Hashed(hashing));
            return Ok((
                Self { options, is_fixed: false, lexicon, idf: None, documents: 0, terms: 0 },
                documents.into(),
            ));
        }
        let (specials, counts_once) = (Specials::default(), weighting.is_binary());
        let fit = Fit { options: &options.vocab, specials, hashing, counts_once, keeps_ids };
        let fitted = fit.run(rules, evidence, run)?;

        let (lexicon, documents, terms) = (fitted.lexicon, fitted.documents, fitted.terms);
        require!(
            documents > 0 || !weighting.uses_idf() || options.vocab.keep_counts,
            "this `weight` learns from documents, and there are none"
        );
        let document_counts =
            lexicon.vocab().map_or(&fitted.hashed_document_counts[..], |it| it.document_counts());
        let idf = weighting.uses_idf().then(|| weighting.idf(document_counts, documents));
        let is_fixed = options.vocab.vocabulary.take().is_some();
        Ok((Self { options, is_fixed, lexicon, idf, documents, terms }, fitted.kept))
    }

    /// A row for each document. Unknown terms have no column.
    ///
    /// # Errors
    /// If reading fails.
    pub fn transform<'a>(&self, corpus: impl Into<Corpus<'a>>, run: &Run) -> Result<Matrix> {
        self.transform_with_idf(corpus, self.idf(), run)
    }

    /// [`Vectorizer::transform`] with the caller's factor for each column in place of the idf.
    ///
    /// # Errors
    /// If reading fails, or `idf` has the wrong length.
    pub fn transform_with_idf<'a>(
        &self,
        corpus: impl Into<Corpus<'a>>,
        idf: Option<&[f64]>,
        run: &Run,
    ) -> Result<Matrix> {
        let (columns, sign_bits) = (self.columns(), u32::from(self.options.alternate_sign));
        require!(
            idf.is_none_or(|idf| idf.len() == columns),
            "the idf must have a value for each of the {columns} columns"
        );
        let (rows, sizes) =
            self.lexicon.collect(corpus.into(), run, |mut rows| sort(&mut rows, sign_bits, run))?;
        assemble(rows, &sizes, columns, sign_bits, &self.weigher(idf), run)
    }

    /// [`Vectorizer::transform`] without the matrix. On some thread, `visit` adds the columns and
    /// weights of each row to the result of its batch; `sink` gets the results in order.
    pub(crate) fn stream<'a, T: Default + Send>(
        &self,
        corpus: impl Into<Corpus<'a>>,
        run: &Run,
        visit: impl Fn(&mut T, &[u32], &[f64]) -> Result<()> + Sync,
        sink: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let (weigher, sign_bits) = (self.weigher(self.idf()), self.options.alternate_sign.into());
        let work = |mut rows: RowsMut| {
            sort(&mut rows, sign_bits, run);
            let (mut counter, mut result) = (Counter::default(), T::default());
            for row in rows.iter() {
                let (columns, weights) = counter.weigh(row, sign_bits, &weigher);
                visit(&mut result, columns, weights)?;
            }
            Ok(result)
        };
        self.lexicon.stream(corpus.into(), run, work, sink)
    }

    pub(super) fn weigher<'a>(&'a self, idf: Option<&'a [f64]>) -> Weigher<'a> {
        let average_length = self.terms.max(1) as f64 / self.documents.max(1) as f64;
        Weigher { weighting: &self.options.weighting, idf, average_length }
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.lexicon.size()
    }

    /// The columns' terms, unless they are hashed.
    pub fn vocab(&self) -> Option<&Arc<Vocab>> {
        self.lexicon.vocab()
    }

    /// Each column's inverse document frequency, for TF-IDF and BM25.
    pub fn idf(&self) -> Option<&[f64]> {
        self.idf.as_deref()
    }

    /// The number of documents that it was fitted on.
    pub(crate) fn documents(&self) -> u64 {
        self.documents
    }

    /// The tokenizer.
    pub fn tokenizer(&self) -> &Tokenizer {
        &self.lexicon.rules.tokenizer
    }

    /// Options that would fit this vectorizer again, with every default resolved.
    pub fn options(&self) -> VectorizerOptions {
        let mut options = self.options.clone();
        options.vocab.vocabulary =
            self.vocab().filter(|_| self.is_fixed).map(|vocab| vocab.as_ref().into());
        options
    }

    pub(crate) fn has_counts(&self) -> bool {
        let tells_all = match self.vocab() {
            Some(_) => self.is_fixed || self.options.vocab.loses_nothing(),
            None => self.idf.is_none(),
        };
        tells_all || self.lexicon.counts.is_some()
    }

    pub(crate) fn counts(&self) -> Cow<'_, Counts> {
        self.lexicon.all_counts(self.is_fixed, [self.documents, self.terms])
    }

    /// The counts of the vocabulary's own terms, whether or not it was given.
    pub(crate) fn vocab_counts(&self) -> Cow<'_, Counts> {
        self.lexicon.all_counts(false, [self.documents, self.terms])
    }

    pub(crate) fn store<'a>(&'a self, file: &mut Writer<'a>) {
        file.set("options", &self.options);
        file.set("fixed_vocabulary", self.is_fixed);
        file.set("documents", self.documents);
        file.set("terms", self.terms);
        self.vocab().inspect(|vocab| vocab.store(file));
        self.lexicon.counts.iter().for_each(|counts| counts.store(file));
        self.idf().inspect(|idf| file.array("idf", idf));
    }

    pub(crate) fn restore(tokenizer: &Tokenizer, file: &Container) -> Result<Self> {
        let mut options: VectorizerOptions = file.get("options")?;
        let rules = options.resolve(tokenizer).map_err(|cause| file.damaged(cause))?;
        let ids = match options.hashing() {
            Some(hashing) => Ids::Hashed(hashing),
            None => Ids::Vocab(Vocab::restore(file)?.into()),
        };
        let mut lexicon = Lexicon::new(rules, ids);
        lexicon.counts = Counts::restore(file)?;
        let idf = options
            .weighting
            .uses_idf()
            .then(|| file.array("idf", Some(lexicon.size())))
            .transpose()?;
        let (documents, terms) = (file.get("documents")?, file.get("terms")?);
        Ok(Self {
            options,
            is_fixed: file.get("fixed_vocabulary")?,
            lexicon,
            idf,
            documents,
            terms,
        })
    }
}
