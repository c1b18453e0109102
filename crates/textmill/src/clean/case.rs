//! Lower case, from ICU's data so that it does not change with the compiler.

use std::borrow::Cow;
use std::sync::LazyLock;

use icu_casemap::CaseMapperBorrowed;
use icu_properties::CodePointSetData;
use icu_properties::props::{Cased, GraphemeExtend};

pub(crate) fn lowercase_char(c: char) -> char {
    // ICU's lookup is slow. The scripts from Hebrew to Burmese have no case.
    static ALPHABETS: LazyLock<Vec<char>> =
        LazyLock::new(|| ('\0'..'\u{590}').map(look_up).collect());
    fn look_up(c: char) -> char {
        CaseMapperBorrowed::new().simple_lowercase(c)
    }
    match c {
        ..'\u{590}' => ALPHABETS[c as usize],
        '\u{590}'..'\u{10A0}' => c,
        _ => look_up(c),
    }
}

/// `İ` becomes a plain `i`, with no combining dot, so that `İstanbul` equals `istanbul`.
pub(super) fn lowercase(text: &str) -> Cow<'_, str> {
    const DOT_ABOVE: char = '\u{307}';
    let Some(first) = text.find(|c| c == DOT_ABOVE || lowercase_char(c) != c) else {
        return text.into();
    };
    let mut lower = String::with_capacity(text.len());
    lower.push_str(&text[..first]);
    for (at, c) in text[first..].char_indices() {
        let is_mark = |c| CodePointSetData::new::<GraphemeExtend>().contains(c);
        match c {
            'Σ' if is_final_sigma(text, first + at, is_mark) => lower.push('ς'),
            DOT_ABOVE if lower.ends_with('i') => {}
            _ => lower.push(lowercase_char(c)),
        }
    }
    lower.into()
}

/// Whether the `Σ` at `at` ends a word, looking past the characters that `is_skipped` accepts.
pub(crate) fn is_final_sigma(text: &str, at: usize, is_skipped: impl Fn(char) -> bool) -> bool {
    let is_cased = |c| CodePointSetData::new::<Cased>().contains(c);
    text[..at].chars().rfind(|&c| !is_skipped(c)).is_some_and(is_cased)
        && !text[at..].chars().skip(1).find(|&c| !is_skipped(c)).is_some_and(is_cased)
}
