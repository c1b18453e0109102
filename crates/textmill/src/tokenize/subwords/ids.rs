//! Looks at the ids of a `tokenizer.json` before the crate makes tables that reach to the highest.

use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

/// Ids may have gaps, so a file of any size may have this many.
const ALWAYS_ALLOWED: usize = 1 << 18;

/// Fails if `json` is no object, or has an id that is higher than it has bytes.
pub(super) fn check_ids(json: &str) -> Result<(), String> {
    let File { model, added_tokens } = serde_json::from_str(json).map_err(|it| it.to_string())?;
    let added = added_tokens.into_iter().flatten().filter_map(|token| token.id);
    let highest = added.chain(model.and_then(|it| it.vocab).map(|it| it.0)).fold(0.0, f64::max);
    match highest < json.len().max(ALWAYS_ALLOWED) as f64 {
        true => Ok(()),
        false => {
            Err(format!("the id {highest} is more than so small a file can number; start at 0"))
        }
    }
}

#[derive(Deserialize)]
struct File {
    model: Option<Model>,
    added_tokens: Option<Vec<AddedToken>>,
}

#[derive(Deserialize)]
struct Model {
    vocab: Option<HighestId>,
}

#[derive(Deserialize)]
struct AddedToken {
    id: Option<f64>,
}

struct HighestId(f64);

impl<'de> Deserialize<'de> for HighestId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self(0.0))
    }
}

impl<'de> Visitor<'de> for HighestId {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a vocabulary")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some((IgnoredAny, id)) = entries.next_entry()? {
            self.0 = self.0.max(id);
        }
        Ok(self)
    }

    /// Unigram's ids are places in a list.
    fn visit_seq<A: SeqAccess<'de>>(self, entries: A) -> Result<Self, A::Error> {
        IgnoredAny.visit_seq(entries).map(|_| self)
    }
}
