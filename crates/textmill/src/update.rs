//! Fitting in parts: more documents for a model, and several models into one.

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::{Value, json};

use crate::error::require;
use crate::vocab::Evidence;
use crate::{Classifier, Counts, Documents, Encoder, Error, Model, Result, Run, Vectorizer};

/// The options that only say which terms stay or which rows are held out. The first model's count.
const PRUNING: [&str; 7] =
    ["folds", "seed", "keep_counts", "min_count", "min_df", "max_df", "max_features"];

impl Model {
    /// The model that one fit on all these models' documents, in this order, would give. It takes
    /// encoders, vectorizers or naive Bayes classifiers, and prunes as the first does. With
    /// `keep_ids`, the first model's terms keep their ids, and new terms follow them.
    ///
    /// ```
    /// use textmill::{Encoder, Model, Run, Tokenizer};
    ///
    /// let run = Run::new();
    /// let fit = |documents: &[&str]| {
    ///     let encoder = Encoder::fit(&Tokenizer::default(), Default::default(), documents, &run)?;
    ///     Ok::<_, textmill::Error>(Model::Encoder(encoder.into()))
    /// };
    /// let merged = Model::merge(&[fit(&["red fox"])?, fit(&["old fox"])?], false, &run)?;
    /// assert_eq!(merged.to_bytes()?, fit(&["red fox", "old fox"])?.to_bytes()?);
    /// # Ok::<(), textmill::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the models differ in kind or options, or one was pruned and did not keep its counts.
    pub fn merge(models: &[Self], keep_ids: bool, run: &Run) -> Result<Self> {
        require!(!models.is_empty(), "there is no model to merge");
        let settings = models[0].settings();
        for (number, model) in (1..).zip(models).skip(1) {
            if let Some(name) = difference(&settings, &model.settings()) {
                return Err(Error::Invalid(format!(
                    "model {number} differs from the first in `{name}`; fit them with the same options"
                )));
            }
        }
        if let Self::Classifier(first) = &models[0] {
            let all = models.iter().filter_map(|model| match model {
                Self::Classifier(classifier) => Some(&**classifier),
                _ => None,
            });
            return Ok(Self::Classifier(
                Classifier::merge(&Vec::from_iter(all), first.options(), keep_ids, run)?.into(),
            ));
        }
        // An encoder knows its number of documents only from its counts, and a share needs that.
        let keeps = |model: &Self| !matches!(model, Self::Encoder(it) if !it.keeps_counts());
        require!(
            !keeps(&models[0]) || models.iter().all(keeps),
            "the first encoder was fitted with `keep_counts`; fit the others with it too"
        );
        let counts: Vec<_> = models.iter().map(Self::counts).collect::<Result<_>>()?;
        let merged = Counts::merge(&Vec::from_iter(counts.iter().map(Cow::as_ref)), run)?;
        drop(counts);
        let earlier = models[0].vocab().filter(|_| keep_ids).map(Arc::as_ref);
        models[0].twin(Evidence::Counts(merged.into(), earlier), false, run)
    }

    /// This encoder or vectorizer as if it had been fitted on `documents` too. See [`Model::merge`].
    ///
    /// # Errors
    /// As [`Model::merge`], or if reading fails.
    pub fn partial_fit<'a>(
        &self,
        documents: impl Into<Documents<'a>>,
        keep_ids: bool,
        run: &Run,
    ) -> Result<Self> {
        // A generator should not be used up by a call that cannot succeed.
        self.require_counts()?;
        let more = self.twin(Evidence::Documents(documents.into()), true, run)?;
        Self::merge(&[self.clone(), more], keep_ids, run)
    }

    /// An encoder's or vectorizer's unpruned counts. Where ids are fixed or hashed, each id stands
    /// for its terms, as eight hexadecimal digits.
    ///
    /// # Errors
    /// If it is another kind of model, or was pruned and did not keep its counts.
    pub fn counts(&self) -> Result<Cow<'_, Counts>> {
        self.require_counts()?;
        match self {
            Self::Encoder(encoder) => Ok(encoder.counts()),
            Self::Vectorizer(vectorizer) => Ok(vectorizer.counts()),
            _ => Err(self.cannot_merge()),
        }
    }

    fn require_counts(&self) -> Result<()> {
        let has_counts = match self {
            Self::Encoder(encoder) => encoder.has_counts(),
            Self::Vectorizer(vectorizer) => vectorizer.has_counts(),
            _ => return Err(self.cannot_merge()),
        };
        Self::require_unpruned(has_counts)
    }

    pub(crate) fn require_unpruned(has_counts: bool) -> Result<()> {
        require!(
            has_counts,
            "a model that prunes, hashes or breaks ties by first appearance no longer has all its \
             counts, so the result would not equal one fit; fit it with `keep_counts`"
        );
        Ok(())
    }

    /// A model with the same options, fitted on other evidence.
    fn twin(&self, evidence: Evidence, keeps_counts: bool, run: &Run) -> Result<Self> {
        Ok(match self {
            Self::Encoder(encoder) => {
                let mut options = encoder.options();
                options.vocab.keep_counts |= keeps_counts;
                Self::Encoder(
                    Encoder::fit_with(encoder.tokenizer(), options, evidence, false, run)?.0.into(),
                )
            }
            Self::Vectorizer(vectorizer) => {
                let (tokenizer, mut options) = (vectorizer.tokenizer(), vectorizer.options());
                options.vocab.keep_counts |= keeps_counts;
                Self::Vectorizer(
                    Vectorizer::fit_with(tokenizer, options, evidence, false, run)?.0.into(),
                )
            }
            _ => return Err(self.cannot_merge()),
        })
    }

    /// All that must be the same in models that are merged.
    fn settings(&self) -> Value {
        let options = match self {
            Self::Encoder(encoder) => json!(encoder.options()),
            Self::Vectorizer(vectorizer) => json!(vectorizer.options()),
            Self::Classifier(classifier) => json!(classifier.options()),
            _ => Value::Null,
        };
        let tokenizer = self.tokenizer().map(crate::Tokenizer::settings);
        json!({ "kind": self.kind(), "tokenizer": tokenizer, "options": options })
    }

    fn cannot_merge(&self) -> Error {
        Error::Invalid(format!(
            "a model of the kind {} cannot be merged; encoders, vectorizers and naive Bayes can",
            self.kind()
        ))
    }
}

/// The name of the first option that differs, apart from those for pruning.
fn difference<'a>(first: &'a Value, other: &Value) -> Option<&'a str> {
    first.as_object()?.iter().find_map(|(name, value)| match value {
        _ if PRUNING.contains(&name.as_str()) || *value == other[name] => None,
        Value::Object(_)
            if ["tokenizer", "options", "vocab", "layout", "weighting"]
                .contains(&name.as_str()) =>
        {
            difference(value, &other[name])
        }
        _ => Some(name.as_str()),
    })
}
