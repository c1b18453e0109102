//! Which letters belong to scripts that part their words by spaces.

use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup, Script};

/// A letter or mark of a script that is written with spaces.
pub(crate) fn is_spaced_letter(c: char) -> bool {
    if c.is_ascii() { c.is_ascii_alphabetic() } else { is_letter_or_mark(c) && !is_unspaced(c) }
}

pub(crate) fn is_unspaced_letter(c: char) -> bool {
    !c.is_ascii() && is_letter_or_mark(c) && is_unspaced(c)
}

/// Whether `text` holds a letter or a digit, and so is more than punctuation.
pub(crate) fn is_wordlike(text: &str) -> bool {
    let group = GeneralCategoryGroup::Letter.union(GeneralCategoryGroup::Number);
    text.contains(|c| group.contains(CodePointMapData::<GeneralCategory>::new().get(c)))
}

fn is_letter_or_mark(c: char) -> bool {
    let group = GeneralCategoryGroup::Letter.union(GeneralCategoryGroup::Mark);
    group.contains(CodePointMapData::<GeneralCategory>::new().get(c))
}

fn is_unspaced(c: char) -> bool {
    use Script as S;
    // The ranges hold the marks that kana share, which have no script of their own.
    matches!(c, '\u{3000}'..='\u{30FF}' | 'ｦ'..='ﾟ')
        || [S::Han, S::Hiragana, S::Katakana, S::Thai, S::Lao, S::Khmer, S::Myanmar]
            .contains(&CodePointMapData::new().get(c))
}
