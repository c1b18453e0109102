//! Fits a lexicon: with one pass over the documents, or from their counts.

use std::borrow::Cow;

use super::pass::Pass;
use super::select::{Sieve, select};
use super::{
    Corpus, Counts, Hashing, Ids, Lexicon, Role, Specials, TermRules, Vocab, VocabOptions,
};
use crate::error::require;
use crate::{Documents, Result, Run};

/// What to fit.
pub(crate) struct Fit<'a> {
    pub options: &'a VocabOptions,
    pub specials: Specials,
    pub hashing: Option<Hashing>,
    /// `max_features` goes by documents, not by occurrences.
    pub counts_once: bool,
    /// Keep the corpus's ids, so that it need not be read again.
    pub keeps_ids: bool,
}

/// What to fit on.
pub(crate) enum Evidence<'a> {
    Documents(Documents<'a>),
    /// With the vocabulary whose ids must stay, if there is one.
    Counts(Box<Counts>, Option<&'a Vocab>),
}

impl<'a> From<Documents<'a>> for Evidence<'a> {
    fn from(documents: Documents<'a>) -> Self {
        Self::Documents(documents)
    }
}

pub(crate) struct Fitted {
    pub lexicon: Lexicon,
    pub documents: u64,
    /// All terms, known or not.
    pub terms: u64,
    /// With hashing, the number of documents in each column.
    pub hashed_document_counts: Vec<u64>,
    pub kept: Corpus<'static>,
}

impl Fit<'_> {
    pub fn run<'a>(
        self,
        mut rules: TermRules,
        evidence: impl Into<Evidence<'a>>,
        run: &Run,
    ) -> Result<Fitted> {
        let mut evidence = evidence.into();
        if let Evidence::Documents(documents) = evidence {
            let (tokenizer, documents) = rules.tokenizer.fit_and_keep(documents, run)?;
            (rules.tokenizer, evidence) = (tokenizer, documents.into());
        }
        let fixed = self.options.vocabulary.as_ref();
        let specials =
            self.specials.resolve(&fixed.map(|fixed| fixed.entries()).unwrap_or_default())?;
        rules.mark_with(specials.iter().map(String::as_str), &self.specials.needed);
        let known = match (self.hashing, fixed) {
            (Some(hashing), _) => Some(Ids::Hashed(hashing)),
            (_, Some(fixed)) => {
                Some(Ids::Vocab(Vocab::fixed(fixed, &specials, &rules, run)?.into()))
            }
            _ => rules.model_with_ids().map(|model| Ids::Vocab(Vocab::of_model(model).into())),
        };

        let reports = matches!(evidence, Evidence::Documents(_)) && !self.keeps_ids;
        let mut pass = Pass { keeps_ids: self.keeps_ids, ..Pass::default() };
        if let Evidence::Counts(counts, _) = &evidence {
            (pass.documents, pass.terms) = (counts.documents, counts.occurrences);
        }
        let (mut lexicon, hashed_document_counts) = match known {
            Some(ids) => self.count_known(Lexicon::new(rules, ids), evidence, &mut pass, run)?,
            None => (self.choose_ids(rules, &specials, evidence, &mut pass, run)?, Vec::new()),
        };
        let unknown_terms = lexicon.vocab_mut().map_or(0, |vocab| {
            let left_out = pass.terms - vocab.counts.iter().sum::<u64>();
            let Some(unknown) = vocab.special(Role::Unknown) else { return left_out };
            // A subword model gives this id itself.
            vocab.counts[unknown as usize] += left_out;
            vocab.counts[unknown as usize]
        });
        // Kept ids are summed up when they are used.
        if reports {
            pass.report(unknown_terms, run);
        }
        let Pass { documents, terms, kept, .. } = pass;
        Ok(Fitted {
            kept: lexicon.corpus_of(kept),
            lexicon,
            documents,
            terms,
            hashed_document_counts,
        })
    }

    /// Returns the document counts too, if there is no vocabulary to hold them.
    fn count_known(
        &self,
        mut lexicon: Lexicon,
        evidence: Evidence,
        pass: &mut Pass,
        run: &Run,
    ) -> Result<(Lexicon, Vec<u64>)> {
        let (counts, mut document_counts) = match evidence {
            Evidence::Documents(documents) => pass.count_known(&lexicon, documents, run)?,
            Evidence::Counts(counts, _) => counts.by_id(lexicon.size())?,
        };
        let totals = [pass.documents, pass.terms];
        lexicon.counts =
            self.options.keep_counts.then(|| Counts::of_ids(&counts, &document_counts, totals));
        if let Some(vocab) = lexicon.vocab_mut() {
            (vocab.counts, vocab.document_counts) = (counts, std::mem::take(&mut document_counts));
        }
        Ok((lexicon, document_counts))
    }

    fn choose_ids(
        &self,
        rules: TermRules,
        specials: &[String],
        evidence: Evidence,
        pass: &mut Pass,
        run: &Run,
    ) -> Result<Lexicon> {
        let (keeps_counts, wants_firsts) = (self.options.keep_counts, self.options.goes_by_first());
        let (mut counts, earlier) = match evidence {
            Evidence::Counts(counts, earlier) => (*counts, earlier),
            Evidence::Documents(documents) => {
                let sieve =
                    |total| (!keeps_counts).then(|| Sieve::new(self, specials, total)).transpose();
                (pass.count_all(&rules, documents, wants_firsts, sieve, run)?, None)
            }
        };
        if counts.occurrences == 0 && !keeps_counts {
            return Err(rules.no_terms(pass.documents, pass.has_seen_tokens));
        }
        counts.firsts.truncate(if wants_firsts { counts.len() } else { 0 });
        require!(
            !wants_firsts || counts.firsts.len() == counts.len(),
            "these counts do not tell which term came first"
        );
        let sieve = Sieve::new(self, specials, counts.documents)?;
        let (kept_counts, (vocab, ids));
        if keeps_counts {
            counts.rank_firsts();
            (vocab, ids) = select(Cow::Borrowed(&counts), &sieve, earlier, run)?;
            kept_counts = Some(counts);
        } else {
            ((vocab, ids), kept_counts) = (select(Cow::Owned(counts), &sieve, earlier, run)?, None);
        }
        pass.kept.ids = self.keeps_ids.then_some(ids);
        let mut lexicon = Lexicon::new(rules, Ids::Vocab(vocab.into()));
        lexicon.counts = kept_counts;
        Ok(lexicon)
    }
}
