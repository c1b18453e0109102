//! Naive Bayes in parts. Its model is counts, and counts add up.

use std::borrow::Cow;

use super::bayes::Bayes;
use super::{Classifier, ClassifierMethod, ClassifierOptions, Head, MOST_CLASSES};
use crate::error::require;
use crate::files::container::{Container, Writer};
use crate::vocab::Evidence;
use crate::{
    Counts, Examples, Frequency, Interner, Labels, Model, Result, Run, Strings, Vectorizer, Weight,
};

/// What a pruned model keeps so that it can be merged.
pub(super) struct Unpruned {
    counts: Counts,
    /// Terms × classes, for the terms of `counts`.
    by_class: Vec<f64>,
}

impl ClassifierOptions {
    pub(super) fn prunes(&self) -> bool {
        self.vectorizer().vocab.prunes()
    }

    pub(super) fn without_pruning(&self) -> Self {
        let min_df = Some(Frequency::Documents(1));
        Self { min_df, max_features: None, keep_counts: true, ..self.clone() }
    }

    pub(super) fn require_counting(&self) -> Result<()> {
        require!(
            self.method == ClassifierMethod::NaiveBayes && self.weight != Some(Weight::Tfidf),
            "only the `method` naive-bayes, with the `weight` count or binary, can be fitted in parts"
        );
        Ok(())
    }
}

impl Classifier {
    /// This naive Bayes model as if it had been trained on `examples` too, which may bring new
    /// classes. It has no held-out scores. See [`Model::merge`].
    ///
    /// # Errors
    /// As [`Classifier::fit`] and [`Model::merge`].
    pub fn partial_fit(&self, examples: Examples, keep_ids: bool, run: &Run) -> Result<Self> {
        self.require_counts()?;
        let options = ClassifierOptions { folds: 0, ..self.options.without_pruning() };
        let more = Self::fit_part(self.tokenizer(), options, examples, None, run)?;
        Self::merge(&[self, &more], &self.options, keep_ids, run)
    }

    fn require_counts(&self) -> Result<()> {
        self.options.require_counting()?;
        Model::require_unpruned(self.unpruned.is_some() || !self.options.prunes())
    }

    /// The counts of the terms, and the terms in the order of the rows of their counts by class.
    fn tables(&self) -> Result<(Cow<'_, Counts>, &Strings, &[f64], &Bayes)> {
        self.require_counts()?;
        let Head::Bayes(bayes) = &self.head else { unreachable!("the method was checked") };
        Ok(match &self.unpruned {
            Some(Unpruned { counts, by_class }) => {
                (Cow::Borrowed(counts), &counts.terms, by_class, bayes)
            }
            None => (self.vectorizer.vocab_counts(), self.vocab().tokens(), &bayes.counts, bayes),
        })
    }

    pub(crate) fn merge(
        models: &[&Self],
        options: &ClassifierOptions,
        keep_ids: bool,
        run: &Run,
    ) -> Result<Self> {
        let parts: Vec<_> = models.iter().map(|model| model.tables()).collect::<Result<_>>()?;
        let all = models.iter().flat_map(|model| model.classes.iter().cloned().map(Some));
        let Labels { classes, ids } = Labels::new(&Vec::from_iter(all));
        let ids: Option<Vec<_>> = ids.into_iter().map(|id| Some(id? as usize)).collect();
        require!(
            ids.is_some(),
            "a class such as NA is no class among numbers; leave its labels empty"
        );
        let mut ids = ids.into_iter().flatten();
        require!(classes.len() <= MOST_CLASSES, "there are over {MOST_CLASSES} different labels");
        let counts = Counts::merge(&Vec::from_iter(parts.iter().map(|part| &*part.0)), run)?;
        let width = classes.len();
        run.require_room(32 * counts.len() * width, "the merged model", "use fewer terms")?;

        let mut index = Interner::with_capacity(counts.len());
        index.intern_strings(&counts.terms);
        let (mut by_class, mut sizes) = (vec![0.0; counts.len() * width], vec![0u64; width]);
        for (model, (_, terms, own, bayes)) in models.iter().zip(&parts) {
            let places = Vec::from_iter(ids.by_ref().take(model.classes.len()));
            places
                .iter()
                .zip(&bayes.sizes)
                .for_each(|(&to, &size)| sizes[to] = sizes[to].saturating_add(size));
            for (term, own) in index.intern_strings(terms).into_iter().zip(own.chunks(places.len()))
            {
                places
                    .iter()
                    .zip(own)
                    .for_each(|(to, count)| by_class[term as usize * width + to] += count);
            }
        }

        let kept = options.prunes().then(|| counts.clone());
        let earlier = keep_ids.then(|| &**models[0].vocab());
        let evidence = Evidence::Counts(counts.into(), earlier);
        let vectorizer = Vectorizer::fit_with(
            models[0].tokenizer(),
            options.vectorizer(),
            evidence,
            false,
            run,
        )?
        .0;
        let terms =
            index.intern_strings(vectorizer.vocab().expect("a classifier does not hash").tokens());
        let chosen = terms.iter().flat_map(|&term| &by_class[term as usize * width..][..width]);
        let head = Head::Bayes(Bayes::new(chosen.copied().collect(), sizes, options));
        let unpruned = kept.map(|counts| Unpruned { counts, by_class });
        Ok(Self { options: options.clone(), vectorizer, classes, head, held_out: None, unpruned })
    }
}

impl Unpruned {
    pub fn store<'a>(&'a self, classes: usize, file: &mut Writer<'a>) {
        self.counts.store(file);
        file.matrix("counts.by_class", &self.by_class, classes);
    }

    pub fn restore(classes: usize, file: &Container) -> Result<Option<Self>> {
        let Some(counts) = Counts::restore(file)? else { return Ok(None) };
        Ok(Some(Self {
            by_class: file.array("counts.by_class", Some(counts.len() * classes))?,
            counts,
        }))
    }
}
