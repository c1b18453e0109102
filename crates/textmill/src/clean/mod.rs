//! Text in, text out: everything that changes characters before they are split into tokens.

mod accents;
pub(crate) mod aozora;
mod case;
mod cleaner;
mod html;
mod invisible;
mod letters_only;
mod origins;
mod placeholders;
mod replacement;
mod rewriter;
mod scripts;
pub(crate) mod sentences;
mod width;

use std::borrow::Cow;

use icu_normalizer::ComposingNormalizerBorrowed;

pub(crate) use accents::strip as strip_accents;
pub(crate) use case::{is_final_sigma, lowercase_char};
pub(crate) use cleaner::Cleaner;
pub(crate) use html::count_tags;
pub(crate) use origins::Origins;
pub(crate) use placeholders::Kind;
use rewriter::Rewriter;
pub(crate) use scripts::{is_spaced_letter, is_unspaced_letter, is_wordlike};

use crate::options::choice;

choice! {
    /// A Unicode normal form.
    pub enum Normalize {
        /// Composed and decomposed letters are the same.
        Nfc,
        /// So are ligatures, full-width forms and styled letters.
        Nfkc,
        /// Code points stay as they are.
        None,
    }
}

/// Makes different spellings of one token equal.
///
/// No step looks past an ASCII space or punctuation mark (but for `<`, `=` and `>`, which combine
/// with U+0338), so text may be cut at those and folded piece by piece.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fold {
    /// Removes invisible marks and straightens apostrophes.
    pub tidy: bool,
    /// Makes full-width Latin letters and digits ASCII.
    pub narrow: bool,
    pub normalize: Normalize,
    pub lowercase: bool,
    pub strip_accents: bool,
}

impl Fold {
    pub fn apply<'a>(&self, text: &'a str) -> Cow<'a, str> {
        // A to Z come first, as in the scanner, which lowers them while it cuts keys.
        let has_capitals = self.lowercase && text.bytes().any(|byte| byte.is_ascii_uppercase());
        let mut text =
            if has_capitals { Cow::from(text.to_ascii_lowercase()) } else { text.into() };
        if text.is_ascii() {
            return text;
        }
        if self.tidy {
            step(&mut text, invisible::tidy);
        }
        if self.narrow {
            step(&mut text, width::narrow);
        }
        step(&mut text, |text| self.normalized(text));
        // A lower-case letter may compose where its capital did not.
        if self.lowercase && step(&mut text, case::lowercase) {
            step(&mut text, |text| self.normalized(text));
        }
        if self.strip_accents {
            step(&mut text, accents::strip);
        }
        text
    }

    fn normalized<'a>(&self, text: &'a str) -> Cow<'a, str> {
        match self.normalize {
            Normalize::Nfc => ComposingNormalizerBorrowed::new_nfc().normalize(text),
            Normalize::Nfkc => ComposingNormalizerBorrowed::new_nfkc().normalize(text),
            Normalize::None => text.into(),
        }
    }
}

/// Applies `change`, which borrows when it changes nothing. Returns whether it did anything.
fn step(text: &mut Cow<str>, change: impl FnOnce(&str) -> Cow<str>) -> bool {
    let Cow::Owned(changed) = change(text) else { return false };
    *text = changed.into();
    true
}
