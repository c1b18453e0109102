//! A compiled MeCab folder and its user dictionaries, used where they lie.

use std::ffi::CStr;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::cache::{Bytes, cached};
use super::compile::Compiler;
use super::features::Grammar;
use super::lexicon::{Lexicon, Role, damaged};
use super::locate::Fingerprint;
use crate::clean::Kind;
use crate::files::extension;
use crate::{Error, Result};

pub(super) const FILES: [&str; 4] = ["sys.dic", "unk.dic", "matrix.bin", "char.bin"];
/// The bytes of a class's name in `char.bin`.
const NAME: usize = 32;

/// How unknown words start with a character.
#[derive(Clone, Copy)]
pub(super) struct Class(u32);

impl Class {
    const KINDS: u32 = (1 << 18) - 1;

    pub fn shares_kind(self, other: Self) -> bool {
        self.0 & other.0 & Self::KINDS != 0
    }

    pub fn main_kind(self) -> usize {
        (self.0 >> 18 & 0xFF) as usize
    }

    /// Words of up to this many characters are tried.
    pub fn longest(self) -> usize {
        (self.0 >> 26 & 0xF) as usize
    }

    /// A whole run of this kind is tried.
    pub fn groups(self) -> bool {
        self.0 >> 30 & 1 == 1
    }

    /// They are tried even where a known word starts.
    pub fn always_tries(self) -> bool {
        self.0 >> 31 == 1
    }
}

pub(in crate::tokenize) struct Dictionary {
    /// The system's, the user's, and last that for unknown words, each with the number of its first
    /// entry among all.
    pub(super) lexicons: Vec<(u32, Lexicon)>,
    matrix: Bytes,
    /// For each 16-bit code point.
    classes: Box<[Class; 1 << 16]>,
    /// For each kind of character, its entries in the last lexicon.
    pub(super) unknown_entries: Vec<Range<usize>>,
    pub(super) grammar: Grammar,
}

impl Dictionary {
    pub(super) fn open(
        folder: &Path,
        user_files: &[PathBuf],
        user_words: &[String],
        has_placeholders: bool,
    ) -> Result<Self> {
        let [system, unknown, matrix_path, classes_path] = FILES.map(|name| folder.join(name));
        if !system.is_file() {
            let message = "this folder holds no sys.dic; `dictionary` takes a compiled MeCab \
                           dictionary, which mecab-dict-index makes from the sources";
            return Err(Error::in_file(folder, message));
        }
        let system = Lexicon::new(&system, Bytes::map(&system)?, Role::System)?;
        let unknown = Lexicon::new(&unknown, Bytes::map(&unknown)?, Role::Unknown)?;
        let (matrix, [rights, lefts]) = (Bytes::map(&matrix_path)?, system.shape);
        if rights.min(lefts) == 0
            || rights.max(lefts) > 1 << 16
            || matrix.len() != 4 + 2 * rights * lefts
        {
            return Err(damaged(&matrix_path));
        }
        let (mut classes, unknown_entries) = read_classes(&Bytes::map(&classes_path)?, &unknown)
            .ok_or_else(|| damaged(&classes_path))?;
        for kind in Kind::ALL.into_iter().filter(|_| has_placeholders) {
            // A placeholder joins no run, and connects as the digits or letters that it replaced.
            let like = classes[usize::from(if kind == Kind::Number { b'0' } else { b'a' })];
            let mark = kind.mark().chars().next().unwrap_or_default();
            classes[mark as usize] = Class((like.main_kind() as u32) << 18);
        }
        let grammar =
            Grammar::of(unknown.entries().iter().filter_map(|it| unknown.features(it).ok()));

        let mut users = Vec::new();
        for path in user_files {
            let bytes = match extension(path).as_str() {
                "dic" => Bytes::map(path)?,
                _ => {
                    let purpose = format!("compiled for {}", Fingerprint::of(folder)?.digest);
                    cached(path, &purpose, || Compiler::new(&system, &unknown)?.compile_file(path))?
                }
            };
            if users.push_mut(Lexicon::new(path, bytes, Role::User)?).shape != system.shape {
                let message =
                    "this was compiled for another system dictionary; give its CSV source";
                return Err(Error::in_file(path, message));
            }
        }
        if !user_words.is_empty() {
            let bytes = Bytes::Owned(Compiler::new(&system, &unknown)?.compile_words(user_words)?);
            users.push(Lexicon::new(Path::new("user words"), bytes, Role::User)?);
        }
        let mut total = 0u32;
        let number = |lexicon: Lexicon| {
            let next = total
                .checked_add(lexicon.entries().len() as u32)
                .ok_or_else(|| lexicon.damaged())?;
            Ok((std::mem::replace(&mut total, next), lexicon))
        };
        let lexicons = [system].into_iter().chain(users).chain([unknown]).map(number);
        Ok(Self {
            lexicons: lexicons.collect::<Result<_>>()?,
            matrix,
            classes,
            unknown_entries,
            grammar,
        })
    }

    /// MeCab gives every character beyond 16 bits the class of U+0000.
    #[inline]
    pub(super) fn class(&self, c: char) -> Class {
        self.classes[usize::from(u16::try_from(c).unwrap_or(0))]
    }

    /// The costs of joining words: a row for each left id, with a value for each right id before it.
    pub(super) fn connections(&self) -> (&[[u8; 2]], usize) {
        (self.matrix[4..].as_chunks().0, self.lexicons[0].1.shape[0])
    }

    pub(super) fn features(&self, entry: u32) -> Result<&str> {
        let place = self.lexicons.partition_point(|(first, _)| *first <= entry) - 1;
        let (first, lexicon) = &self.lexicons[place];
        lexicon.features(&lexicon.entries()[(entry - first) as usize])
    }
}

type Classes = (Box<[Class; 1 << 16]>, Vec<Range<usize>>);

/// `char.bin` holds the number of kinds, their names, and a class for each code point but U+FFFF.
fn read_classes(bytes: &[u8], unknown: &Lexicon) -> Option<Classes> {
    let (count, rest) = bytes.split_first_chunk()?;
    let (names, table) = rest.split_at_checked(NAME * u32::from_le_bytes(*count) as usize)?;
    let entries = |name: &[u8]| {
        let entries = unknown.trie().get(CStr::from_bytes_until_nul(name).ok()?.to_str().ok()?)?;
        (!entries.is_empty() && entries.end <= unknown.entries().len()).then_some(entries)
    };
    let entries: Vec<_> = names.chunks(NAME).map(entries).collect::<Option<_>>()?;
    let mut classes: Vec<_> =
        table.as_chunks().0.iter().map(|it| Class(u32::from_le_bytes(*it))).collect();
    classes.push(*classes.first()?);
    let is_sound = classes.iter().all(|class| class.main_kind() < entries.len());
    Some((classes.try_into().ok().filter(|_| is_sound)?, entries))
}
