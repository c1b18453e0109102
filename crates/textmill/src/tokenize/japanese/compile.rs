//! Compiles a user dictionary from MeCab's CSV: `word,left id,right id,cost,features…`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use super::features::first_field;
use super::lexicon::{Entry, Lexicon};
use crate::buffers::double_array::{self, MOST_ENTRIES, MOST_READINGS};
use crate::corpus::Lines;
use crate::error::excerpt;
use crate::{Error, Result, Strings};

/// The features that decide how a word connects: part of speech and conjugation.
const CONNECTING_FIELDS: usize = 6;

pub(super) struct Compiler<'a> {
    system: &'a Lexicon,
    /// What a word is if nothing is said of it: the ids and features of a proper noun.
    noun: (Entry, &'a str),
    /// The commonest ids for each start of the features.
    usual_ids: HashMap<&'a str, [u16; 2]>,
    words: Strings,
    entries: Vec<Entry>,
    features: Vec<u8>,
}

impl<'a> Compiler<'a> {
    pub fn new(system: &'a Lexicon, unknown: &'a Lexicon) -> Result<Self> {
        let nouns = unknown.entries().iter().filter_map(|entry| {
            Some((
                Entry::unpack(entry),
                unknown.features(entry).ok().filter(|it| it.starts_with("名詞"))?,
            ))
        });
        let noun = nouns.min_by_key(|(_, features)| !features.starts_with("名詞,固有名詞,一般"));
        let noun = noun.ok_or_else(|| unknown.damaged())?;
        let (words, entries, features, usual_ids) = Default::default();
        Ok(Self { system, noun, usual_ids, words, entries, features })
    }

    pub fn compile_file(mut self, path: &Path) -> Result<Vec<u8>> {
        let mut lines = Lines::open(path)?;
        loop {
            let line = lines.next_line().map_err(|error| match error {
                Error::Content { path, line, .. } => {
                    let message = "this is not UTF-8 text; save a user dictionary as UTF-8".into();
                    Error::Content { path, line, message }
                }
                other => other,
            });
            let Some(line) = line? else { break };
            if let Err(message) = self.add_line(line) {
                return Err(lines.fault(message));
            }
        }
        self.finish().map_err(|message| Error::in_file(path, message))
    }

    pub fn compile_words(mut self, words: &[String]) -> Result<Vec<u8>> {
        let added = words.iter().try_for_each(|word| self.add(word.trim(), ["", "", ""], ""));
        added
            .and_then(|()| self.finish())
            .map_err(|it| Error::Invalid(format!("`user_words`: {it}")))
    }

    fn add_line(&mut self, line: &str) -> Result<(), String> {
        let mut rest = Some(line);
        let [word, left, right, cost] = [(); 4].map(|()| {
            let field;
            (field, rest) = first_field(rest.unwrap_or_default().trim_start_matches([' ', '\t']));
            field
        });
        if word.contains('\t') || word.matches(';').count() > 3 {
            return Err("the fields of a user dictionary must be parted by commas".into());
        }
        self.add(&word, [&left, &right, &cost].map(|it| it.trim()), rest.unwrap_or_default())
    }

    fn add(
        &mut self,
        word: &str,
        [left, right, cost]: [&str; 3],
        features: &str,
    ) -> Result<(), String> {
        if word.is_empty() {
            return Ok(());
        }
        let is_open = |id: &str| id.is_empty() || id == "-1";
        let features = if features.is_empty() { self.noun.1 } else { features };
        let [rights, lefts] = self.system.shape;
        let id = |text: &str, count: usize| {
            text.parse::<u16>().ok().filter(|&id| usize::from(id) < count).ok_or_else(|| {
                format!(
                    "{} is no connection id of the system dictionary, which has {count}; a line is \
                     word,left id,right id,cost,features, and the three numbers may be empty",
                    excerpt(text)
                )
            })
        };
        let [left, right] = match is_open(left) || is_open(right) {
            true => self.ids_for(features).map_err(|cause| cause.to_string())?,
            false => [id(left, lefts)?, id(right, rights)?],
        };
        let cost = match cost {
            // Low enough to beat the word's parts, whose costs add up with its length.
            "" => 5000 - 1500 * word.chars().count().min(20) as i32,
            _ => cost
                .parse()
                .map_err(|_| format!("the cost {} is no whole number", excerpt(cost)))?,
        };
        let cost = cost.clamp(i16::MIN.into(), i16::MAX.into()) as i16;
        self.words.push(word);
        self.entries.push(Entry { left, right, cost, features: self.features.len() as u32 });
        self.features.extend_from_slice(features.as_bytes());
        self.features.push(0);
        match self.entries.len() > MOST_ENTRIES {
            true => {
                Err(format!("a user dictionary holds at most {MOST_ENTRIES} entries; split it"))
            }
            false => Ok(()),
        }
    }

    /// The ids that the system dictionary gives to most words of this kind.
    fn ids_for(&mut self, features: &str) -> Result<[u16; 2]> {
        let noun = [self.noun.0.left, self.noun.0.right];
        if features == self.noun.1 {
            return Ok(noun);
        }
        if self.usual_ids.is_empty() {
            let mut kinds = foldhash::HashMap::<_, u32>::default();
            for entry in self.system.entries() {
                let Entry { left, right, .. } = Entry::unpack(entry);
                let kind = starts(self.system.features(entry)?).last().unwrap_or_default();
                *kinds.entry((kind, [left, right])).or_default() += 1;
            }
            let by_count =
                BTreeMap::from_iter(kinds.into_iter().map(|(it, n)| ((Reverse(n), it), ())));
            for (_, (kind, ids)) in by_count.into_keys() {
                starts(kind).for_each(|start| _ = self.usual_ids.entry(start).or_insert(ids));
            }
        }
        Ok(starts(features).filter_map(|it| self.usual_ids.get(it).copied()).last().unwrap_or(noun))
    }

    fn finish(self) -> Result<Vec<u8>, String> {
        let mut sorted: Vec<_> = self.words.iter().map(str::as_bytes).zip(self.entries).collect();
        sorted.sort_by_key(|(word, _)| *word);
        if let Some(same) = sorted.chunk_by(|a, b| a.0 == b.0).find(|it| it.len() > MOST_READINGS) {
            let word = excerpt(&String::from_utf8_lossy(same[0].0));
            return Err(format!(
                "{word} has more than {MOST_READINGS} entries; remove the repeated ones"
            ));
        }
        let (words, entries): (Vec<_>, Vec<_>) = sorted.into_iter().unzip();
        Lexicon::pack(self.system.shape, &double_array::build(&words), &entries, &self.features)
            .ok_or_else(|| "a compiled user dictionary holds at most 4 GiB; split it".into())
    }
}

/// The first field, the first two, and so on.
fn starts(features: &str) -> impl Iterator<Item = &str> {
    let ends = features.match_indices(',').map(|(at, _)| at).chain([features.len()]);
    ends.take(CONNECTING_FIELDS).map(|end| &features[..end])
}
