//! The labels of documents, which keep their type.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt;

use icu_normalizer::ComposingNormalizerBorrowed;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Run;
use crate::error::excerpt;
use crate::files::text::composed;

/// What programs write for a missing value.
const GAPS: [&str; 7] = ["NA", "N/A", "#N/A", "NaN", "nan", "NULL", "null"];

/// The name of a class.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Label {
    /// True or false.
    Bool(bool),
    /// A whole number.
    Integer(i64),
    /// A finite number.
    Float(f64),
    /// A name.
    Text(String),
}

impl Label {
    /// The label in a cell of a table, or `None` if it is blank. It is a number or a truth value only
    /// if that would be written back the same, so `007` stays text.
    pub fn parse(cell: &str) -> Option<Self> {
        let cell = cell.trim();
        let typed = (cell.parse().map(Self::Integer).ok())
            .or_else(|| cell.parse().ok().filter(|it: &f64| it.is_finite()).map(Self::Float))
            .or_else(|| cell.parse().map(Self::Bool).ok());
        let typed = typed.filter(|label| label.to_string() == cell);
        typed.or_else(|| (!cell.is_empty()).then(|| Self::Text(composed(cell).into())))
    }

    /// The value of a number, with false and true as 0 and 1.
    pub fn as_number(&self) -> Option<f64> {
        match *self {
            Self::Bool(value) => Some(u8::from(value).into()),
            Self::Integer(value) => Some(value as f64),
            Self::Float(value) => Some(value),
            Self::Text(_) => None,
        }
    }

    /// Whether this looks like a program's word for a missing value.
    pub(crate) fn is_gap(&self) -> bool {
        matches!(self, Self::Text(text) if GAPS.contains(&text.as_str()))
    }

    /// What equal labels from different sources share: `1`, `1.0`, `"1.0"` and `true` are one class.
    pub(crate) fn key(&self) -> String {
        match self {
            Self::Bool(value) => u8::from(*value).to_string(),
            Self::Integer(value) => value.to_string(),
            Self::Float(value) => value.to_string(),
            Self::Text(text) if text == "True" || text == "False" => {
                Self::Bool(text == "True").key()
            }
            Self::Text(text) => match Self::parse(text) {
                Some(Self::Text(_)) | None => composed(text).into(),
                Some(typed) => typed.key(),
            },
        }
    }

    fn is_missing(&self) -> bool {
        match self {
            Self::Float(value) => !value.is_finite(),
            Self::Text(text) => text.trim().is_empty(),
            _ => false,
        }
    }

    fn kind(&self) -> u8 {
        match self {
            Self::Bool(_) => 0,
            Self::Integer(_) => 1,
            Self::Float(_) => 2,
            Self::Text(_) => 3,
        }
    }
}

impl Ord for Label {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => a.cmp(b),
            (Self::Integer(a), Self::Integer(b)) => a.cmp(b),
            // Adding 0 makes -0 positive.
            (Self::Float(a), Self::Float(b)) => (a + 0.0).total_cmp(&(b + 0.0)),
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            _ => self.kind().cmp(&other.kind()),
        }
    }
}

impl PartialOrd for Label {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Label {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Label {}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => value.fmt(f),
            Self::Integer(value) => value.fmt(f),
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Text(text) => text.fmt(f),
        }
    }
}

impl From<&str> for Label {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<i64> for Label {
    fn from(value: i64) -> Self {
        Self::Integer(value)
    }
}

impl From<bool> for Label {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

/// `None` for NaN and blank text.
pub(super) fn present(label: Option<Label>) -> Option<Label> {
    label.filter(|label| !label.is_missing())
}

/// The label in a field of a JSON object. The error says what is wrong with it.
pub(super) fn from_json(value: Value) -> Result<Option<Label>, &'static str> {
    Ok(match value {
        Value::Null => None,
        Value::Bool(value) => Some(value.into()),
        Value::Number(number) => Label::parse(&number.to_string())
            .filter(|_| !number.is_f64())
            .or(number.as_f64().map(Label::Float)),
        Value::String(text) => Some(Label::Text(composed(text.trim()).into())),
        Value::Array(mut items) if items.len() < 2 => from_json(items.pop().unwrap_or_default())?,
        _ => return Err("this label is a list or an object; give each row one name or number"),
    })
}

/// The classes of some documents.
#[derive(Clone, Debug, PartialEq)]
pub struct Labels {
    /// The distinct labels in order, all of one type.
    pub classes: Vec<Label>,
    /// Each document's place in `classes`, if it has a label.
    pub ids: Vec<Option<u32>>,
}

impl Labels {
    /// Gives a hint if two classes look like one that was typed in two ways.
    pub(crate) fn note_twins(&self, run: &Run) {
        let mut seen = BTreeMap::new();
        let twins = self.classes.iter().find_map(|label| {
            let Label::Text(text) = label else { return None };
            let plain = ComposingNormalizerBorrowed::new_nfkc().normalize(text).to_lowercase();
            Some((seen.insert(plain.trim_end_matches('.').to_owned(), text)?, text))
        });
        let Some((a, b)) = twins else { return };
        let (a, b) = (excerpt(a), excerpt(b));
        let hint =
            format!("the labels {a} and {b} are two classes; if they are one, spell them alike");
        run.note(|summary| summary.hint(hint));
    }

    /// Whole numbers among floats become floats, and any other mixture becomes text. Among numbers,
    /// a word such as `NA` is no label.
    pub(crate) fn new(labels: &[Option<Label>]) -> Self {
        let mut places: BTreeMap<&Label, Option<u32>> = BTreeMap::new();
        labels.iter().flatten().for_each(|label| _ = places.insert(label, None));
        let mut distinct = Vec::from_iter(places.keys().copied());
        if distinct.iter().all(|label| label.is_gap() || label.as_number().is_some()) {
            distinct.retain(|label| !label.is_gap());
        }
        let kinds = [distinct.first(), distinct.last()].map(|label| label.map(|it| it.kind()));
        let unified = |label: &Label| match (kinds, label.as_number()) {
            ([first, last], _) if first == last => label.clone(),
            ([Some(1), Some(2)], Some(number)) => Label::Float(number),
            _ => Label::Text(label.to_string()),
        };
        let mut classes = Vec::from_iter(distinct.iter().map(|label| unified(label)));
        classes.sort();
        classes.dedup();
        for label in distinct {
            places.insert(label, classes.binary_search(&unified(label)).ok().map(|at| at as u32));
        }
        Self { ids: labels.iter().map(|label| places[label.as_ref()?]).collect(), classes }
    }
}
