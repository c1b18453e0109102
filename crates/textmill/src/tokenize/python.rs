//! Tokens as Python's `str` methods and `re` module make them, for `textmill.sklearn`.
//!
//! What counts as a letter depends on the Unicode version of the running interpreter, so the sets
//! of characters come from it.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use icu_normalizer::DecomposingNormalizerBorrowed;
use icu_properties::props::{CanonicalCombiningClass, CaseIgnorable, GeneralCategory};
use icu_properties::{CodePointMapData, CodePointSetData};
use textmill_kernels::KeyRules;

use crate::Result;
use crate::clean::{is_final_sigma, lowercase_char};

/// A set of characters.
#[derive(Clone, Debug)]
pub struct PythonChars(Arc<[u64]>);

impl PythonChars {
    /// The characters whose code points lie in `ranges`.
    pub fn new(ranges: impl IntoIterator<Item = Range<u32>>) -> Self {
        let mut bits = vec![0; char::MAX as usize / 64 + 1];
        for code in ranges.into_iter().flatten().filter(|&code| code <= char::MAX as u32) {
            bits[code as usize / 64] |= 1 << (code % 64);
        }
        Self(bits.into())
    }

    fn contains(&self, c: char) -> bool {
        self.0[c as usize / 64] >> (c as u32 % 64) & 1 == 1
    }
}

/// scikit-learn's text processing. See [`Tokenizer::like_python`](crate::Tokenizer::like_python).
#[derive(Clone, Debug)]
pub struct PythonRules {
    /// The characters for which `str.isprintable` holds, which tells those that it knows.
    pub printable: PythonChars,
    /// Apply `str.lower`.
    pub lowercase: bool,
    /// Then remove accents.
    pub strip_accents: Option<PythonAccents>,
    /// Then split.
    pub unit: PythonUnit,
}

/// What is removed from text in NFKD.
#[derive(Clone, Copy, Debug)]
pub enum PythonAccents {
    /// All that is not ASCII.
    Ascii,
    /// All combining characters.
    Unicode,
}

/// What a token is.
#[derive(Clone, Debug)]
pub enum PythonUnit {
    /// A whole run of the characters `run` that is long enough and lies within `allowed`.
    /// `\b[a-z]{3,}\b` is a run of `\w` within `[a-z]`.
    Runs {
        /// The characters that make a run.
        run: PythonChars,
        /// The characters that a token may hold.
        allowed: PythonChars,
        /// The fewest characters in a token.
        shortest: usize,
    },
    /// A code point, after each run of two or more spaces has become one.
    CodePoints,
    /// What `str.split` gives.
    Whitespace,
}

impl PythonRules {
    /// `None` where keys are cut before each space.
    pub(super) fn key_rules(&self) -> Option<KeyRules> {
        let inside = |byte: u8| match &self.unit {
            PythonUnit::Runs { run, .. } => run.contains(byte.into()) || byte.is_ascii_alphabetic(),
            _ => !is_space(byte.into()),
        };
        let is_code_points = matches!(self.unit, PythonUnit::CodePoints);
        (!is_code_points).then(|| KeyRules::new(inside, |_| false, self.lowers_keys()))
    }

    /// Removing accents can bring capitals back (`™` gives `TM`), and those must stay.
    fn lowers_keys(&self) -> bool {
        self.lowercase && self.strip_accents.is_none()
    }

    /// The steps that need the whole document.
    pub(super) fn prepare<'a>(&self, document: &'a str) -> Cow<'a, str> {
        let mut text = Cow::Borrowed(document);
        if self.lowercase
            && (!self.lowers_keys()
                || memchr::memmem::find(document.as_bytes(), "Σ".as_bytes()).is_some())
        {
            text = self.lower(document).into();
        }
        if let Some(accents) = self.strip_accents.filter(|_| !text.is_ascii()) {
            text = self.strip(&text, accents).into();
        }
        if matches!(self.unit, PythonUnit::CodePoints) {
            text = collapse_spaces(&text).into();
        }
        text
    }

    pub(super) fn fold<'a>(&self, key: &'a str) -> Cow<'a, str> {
        let may_change = || key.bytes().any(|byte| byte.is_ascii_uppercase() || !byte.is_ascii());
        if self.lowers_keys() && may_change() { self.lower(key).into() } else { key.into() }
    }

    pub(super) fn split(
        &self,
        text: &str,
        emit: &mut dyn FnMut(Range<usize>) -> Result<()>,
    ) -> Result<()> {
        match &self.unit {
            PythonUnit::Runs { run, allowed, shortest } => super::runs(text, |c| run.contains(c))
                .filter(|range| {
                    let chars = text[range.clone()].chars();
                    chars.clone().all(|c| allowed.contains(c)) && chars.count() >= *shortest
                })
                .try_for_each(emit),
            PythonUnit::CodePoints => {
                text.char_indices().try_for_each(|(at, c)| emit(at..at + c.len_utf8()))
            }
            PythonUnit::Whitespace => super::runs(text, |c| !is_space(c)).try_for_each(emit),
        }
    }

    /// Python leaves a character unchanged if it is newer than Python's tables.
    fn is_known(&self, c: char) -> bool {
        self.printable.contains(c)
            || c.is_whitespace()
            || CodePointMapData::<GeneralCategory>::new().get(c) == GeneralCategory::Format
    }

    fn lower(&self, text: &str) -> String {
        if text.is_ascii() {
            return text.to_ascii_lowercase();
        }
        let is_ignored =
            |c| self.is_known(c) && CodePointSetData::new::<CaseIgnorable>().contains(c);
        let mut lower = String::with_capacity(text.len());
        for (at, c) in text.char_indices() {
            match c {
                _ if c.is_ascii() => lower.push(c.to_ascii_lowercase()),
                'İ' => lower.push_str("i\u{307}"),
                'Σ' if is_final_sigma(text, at, is_ignored) => lower.push('ς'),
                _ if self.is_known(c) => lower.push(lowercase_char(c)),
                _ => lower.push(c),
            }
        }
        lower
    }

    /// Every character that NFKD would reorder is removed, so each can be decomposed alone.
    fn strip(&self, text: &str, accents: PythonAccents) -> String {
        let nfkd = DecomposingNormalizerBorrowed::new_nfkd();
        let stays = |c: &char| match accents {
            PythonAccents::Ascii => c.is_ascii(),
            PythonAccents::Unicode => {
                let class = CodePointMapData::<CanonicalCombiningClass>::new().get(*c);
                class == CanonicalCombiningClass::NotReordered || !self.is_known(*c)
            }
        };
        let mut stripped = String::with_capacity(text.len());
        for c in text.chars() {
            if c.is_ascii() {
                stripped.push(c);
            } else if self.is_known(c) {
                stripped.extend(nfkd.normalize(c.encode_utf8(&mut [0; 4])).chars().filter(stays));
            } else {
                stripped.extend(Some(c).filter(stays));
            }
        }
        stripped
    }
}

/// `str.isspace`
fn is_space(c: char) -> bool {
    c.is_whitespace() || ('\x1C'..='\x1F').contains(&c)
}

/// `re.sub(r"\s\s+", " ", text)`
fn collapse_spaces(text: &str) -> String {
    let (mut collapsed, mut copied) = (String::with_capacity(text.len()), 0);
    for run in super::runs(text, is_space).filter(|run| text[run.clone()].chars().nth(1).is_some())
    {
        collapsed.extend([&text[copied..run.start], " "]);
        copied = run.end;
    }
    collapsed + &text[copied..]
}
