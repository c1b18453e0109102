//! A vocabulary that the user gives.

use std::collections::HashSet;

use super::{TermRules, Vocab, Vocabulary};
use crate::error::{excerpt, require};
use crate::tokenize::SubwordModel;
use crate::{Error, Result, Run};

impl Vocabulary {
    pub(super) fn entries(&self) -> Vec<&str> {
        match self {
            Self::List(tokens) => tokens.iter().map(String::as_str).collect(),
            Self::Ids(ids) => ids.keys().map(String::as_str).collect(),
        }
    }

    /// The entries and the special tokens that are not among them, in id order.
    fn arrange<'a>(&'a self, specials: &'a [String]) -> Result<Vec<&'a str>> {
        let entries = self.entries();
        require!(!entries.is_empty(), "`vocabulary` is empty");
        let missing: Vec<_> =
            specials.iter().map(String::as_str).filter(|token| !entries.contains(token)).collect();
        let Self::Ids(ids) = self else {
            let has_its_own = missing.len() < specials.len();
            return Ok(if has_its_own { [entries, missing] } else { [missing, entries] }.concat());
        };
        let mut slots = vec![None; entries.len() + missing.len()];
        for (token, &id) in ids {
            let slot = slots.get_mut(id as usize).filter(|slot| slot.is_none()).ok_or_else(|| {
                Error::Invalid(format!(
                    "`vocabulary` gives {} the id {id}, but ids must run from 0 with no gap or repeat",
                    excerpt(token)
                ))
            })?;
            *slot = Some(token.as_str());
        }
        let mut missing = missing.into_iter();
        Ok(slots.into_iter().filter_map(|slot| slot.or_else(|| missing.next())).collect())
    }
}

impl From<&Vocab> for Vocabulary {
    fn from(vocab: &Vocab) -> Self {
        Self::List(vocab.tokens.iter().map(String::from).collect())
    }
}

impl Vocab {
    /// A subword model's vocabulary, with no counts yet.
    pub(super) fn of_model(model: &SubwordModel) -> Self {
        Self { special_ids: model.specials.all.clone(), ..Self::uncounted(model.pieces().clone()) }
    }

    /// A vocabulary with no counts yet.
    pub(super) fn fixed(
        vocabulary: &Vocabulary,
        specials: &[String],
        rules: &TermRules,
        run: &Run,
    ) -> Result<Self> {
        let tokens = vocabulary.arrange(specials)?;
        let mut spellings = HashSet::with_capacity(tokens.len());
        let twin = tokens.iter().find(|&&token| !spellings.insert(token.to_owned()));
        require!(twin.is_none(), "`vocabulary` holds {} twice", excerpt(twin.unwrap_or(&"")));

        let mut vocab = Self::uncounted(tokens.iter().collect());
        let mut unreachable = Vec::new();
        for (id, &token) in (0..).zip(&tokens) {
            if specials.iter().any(|special| special == token) {
                vocab.special_ids.push(id);
                continue;
            }
            match rules.normalised(token) {
                Some(alias) if alias == token => {}
                Some(alias) if spellings.insert(alias.clone()) => {
                    vocab.aliases.push(&alias);
                    vocab.alias_ids.push(id);
                }
                // The entry may be a stem or lemma already.
                Some(_) if rules.tokenizer.options().changes_words() => {}
                _ => unreachable.push(token),
            }
        }
        if let Some(example) = unreachable.first() {
            let hint = format!(
                "text can never match {} of the entries of `vocabulary`, such as {}; check \
                 `lowercase`, `unit` and `ngram_range`",
                unreachable.len(),
                excerpt(example),
            );
            run.note(|summary| summary.hint(hint));
        }
        Ok(vocab)
    }
}
