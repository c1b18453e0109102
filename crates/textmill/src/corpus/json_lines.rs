//! Documents in the fields of a JSON Lines file.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::{Map, Value};

use super::header::choose_columns;
use super::table::push_joined;
use super::{Batch, Lines, ReadOptions};
use crate::Result;

/// How far to look ahead for the names of the fields. Rows may leave out those that are null.
const SAMPLE_BYTES: usize = 1 << 16;

pub(super) struct JsonLines {
    keys: Vec<String>,
    has_warned: bool,
}

impl JsonLines {
    pub fn open(lines: &mut Lines, options: &ReadOptions) -> Result<Self> {
        let (mut names, mut bytes) = (Map::new(), SAMPLE_BYTES);
        loop {
            let (sample, is_all) = lines.sample(bytes)?;
            let objects =
                sample.lines().filter_map(|line| serde_json::from_str::<Map<_, _>>(line).ok());
            names.extend(objects.flatten().map(|(name, _)| (name, Value::Null)));
            if is_all || sample.trim_start().contains('\n') {
                break;
            }
            bytes *= 2;
        }
        let names: Vec<_> = names.keys().collect();
        if names.is_empty() {
            // There is no object to learn from: reading the first line will say what is wrong.
            return Ok(Self { keys: options.column.clone(), has_warned: false });
        }
        let columns = choose_columns(&names, &options.column, true)
            .map_err(|message| lines.fault_ahead(0, message))?;
        Ok(Self { keys: columns.iter().map(|&at| names[at].clone()).collect(), has_warned: false })
    }

    /// Adds the next line's document, or counts the line as skipped. False at the end of the file.
    pub fn read(&mut self, lines: &mut Lines, batch: &mut Batch) -> Result<bool> {
        let Some(line) = lines.next_line()? else { return Ok(false) };
        if line.trim_start().is_empty() {
            batch.skipped_rows += 1;
            return Ok(true);
        }
        let mut parser = serde_json::Deserializer::from_str(line);
        let cells = match parser
            .deserialize_map(Row(&self.keys))
            .and_then(|cells| parser.end().map(|()| cells))
        {
            Ok(cells) => cells,
            Err(cause) => {
                let cause = cause.to_string().replace(" at line 1 column ", " at byte ");
                return Err(
                    lines.fault(format!("{cause}; JSON Lines holds one whole object on each line"))
                );
            }
        };
        let missing = cells.iter().position(Option::is_none);
        push_joined(batch, cells.into_iter().flatten());
        if let Some(at) = missing.filter(|_| !self.has_warned) {
            let hint = format!(
                "there is no field {:?} here; rows without it count as empty",
                self.keys[at]
            );
            batch.hints.push(lines.fault(hint).to_string());
            self.has_warned = true;
        }
        Ok(true)
    }
}

/// Picks some fields of an object, and skips the rest without building them.
struct Row<'a>(&'a [String]);

impl<'de> Visitor<'de> for Row<'_> {
    type Value = Vec<Option<Cow<'de, str>>>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut cells = vec![None; self.0.len()];
        while let Some(key) = map.next_key_seed(Cell)? {
            let mut places = (0..cells.len()).filter(|&at| self.0[at] == key);
            let Some(first) = places.next() else {
                map.next_value::<IgnoredAny>()?;
                continue;
            };
            cells[first] = Some(map.next_value_seed(Cell)?);
            places.for_each(|again| cells[again] = cells[first].clone());
        }
        Ok(cells)
    }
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
