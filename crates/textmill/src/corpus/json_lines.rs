//! Documents in the fields of a JSON Lines file.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::{Map, Value};

use super::extras::{Columns, Extras};
use super::labels::from_json;
use super::table::push_joined;
use super::{Batch, Lines, ReadOptions};
use crate::Result;

/// How far to look ahead for the names of the fields. Rows may leave out those that are null.
const SAMPLE_BYTES: usize = 1 << 16;

pub(super) struct JsonLines {
    keys: Keys,
    has_label: bool,
    has_warned: bool,
}

/// The fields to pick. All others are skipped without being built.
struct Keys {
    text: Vec<String>,
    /// Those that are carried through, and then the label's.
    extra: Vec<String>,
}

impl JsonLines {
    pub fn open(lines: &mut Lines, options: &ReadOptions, extras: &Extras) -> Result<Self> {
        // What a pipe has brought so far is enough if it has all the names.
        let is_named = extras.wanted(options).iter().all(|name| name.parse::<usize>().is_err());
        let early = (lines.is_live && is_named).then(|| lines.arrived()).transpose()?;
        let mut keys = early.and_then(|(sample, _)| Keys::find(sample, options, extras).ok()?);
        let mut bytes = SAMPLE_BYTES;
        while keys.is_none() {
            let (sample, is_all) = lines.sample(bytes)?;
            if is_all || sample.trim_start().contains('\n') {
                keys = Keys::find(sample, options, extras)
                    .map_err(|message| lines.fault_ahead(0, message))?;
                break;
            }
            lines.admit(bytes, "line", "split it")?;
            bytes *= 2;
        }
        // With no object to learn from, reading the first line will say what is wrong.
        let keys = keys.unwrap_or_else(|| {
            let extra = extras.wanted(options).split_off(options.column.len());
            Keys { text: options.column.clone(), extra }
        });
        Ok(Self { keys, has_label: extras.wants_labels, has_warned: false })
    }

    /// Adds the next line's document, or counts the line as skipped. False at the end of the file.
    pub fn read(&mut self, lines: &mut Lines, batch: &mut Batch) -> Result<bool> {
        let Some(line) = lines.next_line()? else { return Ok(false) };
        if line.trim_start().is_empty() {
            batch.skipped_rows += 1;
            return Ok(true);
        }
        let mut parser = serde_json::Deserializer::from_str(line);
        let (cells, mut extra) =
            match parser.deserialize_map(&self.keys).and_then(|cells| parser.end().map(|()| cells))
            {
                Ok(cells) => cells,
                Err(cause) => {
                    let cause = cause.to_string().replace(" at line 1 column ", " at byte ");
                    return Err(lines.fault(format!(
                        "{cause}; JSON Lines holds one whole object on each line"
                    )));
                }
            };
        let missing = cells.iter().position(Option::is_none);
        push_joined(batch, cells.into_iter().flatten());
        if let Some(label) = extra.pop_if(|_| self.has_label) {
            batch.labels.push(from_json(label).map_err(|message| lines.fault(message))?);
        }
        batch.keep(extra.into_iter());
        if let Some(at) = missing.filter(|_| !self.has_warned) {
            let hint = format!(
                "there is no field {:?} here; rows without it count as empty",
                self.keys.text[at]
            );
            batch.hints.push(lines.fault(hint).to_string());
            self.has_warned = true;
        }
        Ok(true)
    }
}

impl Keys {
    /// `None` if `sample` has no object with a field.
    fn find(sample: &str, options: &ReadOptions, extras: &Extras) -> Result<Option<Self>, String> {
        let objects =
            sample.lines().filter_map(|line| serde_json::from_str::<Map<_, _>>(line).ok());
        let names = Map::from_iter(objects.flatten().map(|(name, _)| (name, Value::Null)));
        let names: Vec<_> = names.keys().collect();
        if names.is_empty() {
            return Ok(None);
        }
        let Columns { text, label, kept } = extras.choose(&names, options, true)?;
        let name = |&at: &usize| names[at].clone();
        let extra = kept.iter().chain(&label).map(name).collect();
        Ok(Some(Self { text: text.iter().map(name).collect(), extra }))
    }
}

impl<'de> Visitor<'de> for &Keys {
    type Value = (Vec<Option<Cow<'de, str>>>, Vec<Value>);

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let (mut cells, mut extra) =
            (vec![None; self.text.len()], vec![Value::Null; self.extra.len()]);
        while let Some(key) = map.next_key_seed(Cell)? {
            let is_text = self.text.iter().any(|it| *it == key);
            if self.extra.iter().any(|it| *it == key) {
                let value: Value = map.next_value()?;
                if is_text {
                    let cell = value.clone().deserialize_any(Cell).map_err(de::Error::custom)?;
                    put(&self.text, &key, &mut cells, Some(cell));
                }
                put(&self.extra, &key, &mut extra, value);
            } else if is_text {
                put(&self.text, &key, &mut cells, Some(map.next_value_seed(Cell)?));
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        Ok((cells, extra))
    }
}

/// Sets each of `values` that has this key.
fn put<T: Clone>(keys: &[String], key: &str, values: &mut [T], value: T) {
    let mut places = (0..keys.len()).filter(|&at| keys[at] == key);
    let Some(first) = places.next() else { return };
    values[first] = value;
    places.for_each(|again| values[again] = values[first].clone());
}

/// Reads a value as text. Null is empty.
struct Cell;

impl<'de> de::DeserializeSeed<'de> for Cell {
    type Value = Cow<'de, str>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! visit_as_text {
    ($($method:ident: $type:ty),+) => {$(
        fn $method<E>(self, value: $type) -> Result<Self::Value, E> {
            Ok(value.to_string().into())
        }
    )+};
}

impl<'de> Visitor<'de> for Cell {
    type Value = Cow<'de, str>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("text")
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(text.into())
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok("".into())
    }

    visit_as_text!(visit_str: &str, visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64);
}
