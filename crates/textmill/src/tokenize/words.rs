//! Words: UAX #29 and ICU's dictionaries, tailored for text as people type it.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup, WordBreak};
use icu_segmenter::{WordSegmenter, WordSegmenterBorrowed};
use textmill_kernels::KeyRules;

use crate::Result;
use crate::clean::is_unspaced_letter;

static SEGMENTER: LazyLock<WordSegmenterBorrowed> =
    LazyLock::new(|| WordSegmenter::new_dictionary(Default::default()));

/// Cuts only where [`split`] always does.
pub(super) fn key_rules(keep_punctuation: bool, lowercase: bool) -> KeyRules {
    if keep_punctuation {
        return super::whitespace_rules(lowercase);
    }
    // An apostrophe may end a Hebrew word, and a double quote may stand inside one.
    let inside = |byte: u8| byte.is_ascii_alphanumeric() || b"_'".contains(&byte);
    KeyRules::new(inside, |byte| b".,;\"".contains(&byte), lowercase)
}

pub(super) fn split(
    text: &str,
    keep_punctuation: bool,
    emit: &mut dyn FnMut(Range<usize>) -> Result<()>,
) -> Result<()> {
    if is_one_word(text) {
        return emit(0..text.len());
    }
    let mut base = 0;
    for cut in tailored_cuts(text).chain([text.len()]) {
        let mut start = base;
        for end in breaks(&text[base..cut]).map(|end| base + end) {
            // In a Thai, Lao or Burmese word that it does not know, ICU may cut off a mark.
            if text[end..cut].starts_with(is_attached) && text[..end].ends_with(is_unspaced_letter)
            {
                continue;
            }
            let is_blank = |c: char| c.is_whitespace() || c.is_control();
            let segment = text[start..end].trim_start_matches(is_blank);
            let (from, segment) = (end - segment.len(), segment.trim_end_matches(is_blank));
            if !segment.is_empty() && (keep_punctuation || is_word(segment)) {
                emit(from..from + segment.len())?;
            }
            start = end;
        }
        base = cut;
    }
    Ok(())
}

/// The end of each segment. ICU's dictionaries take time by the square of an unspaced run, so it
/// gets a window at a time, and only breaks well before the window's end count.
fn breaks(text: &str) -> impl Iterator<Item = usize> {
    const WINDOW: usize = 1 << 13;
    let (mut base, mut last, mut size) = (0, 0, WINDOW);
    let window = move |base: usize, size: usize| {
        SEGMENTER.segment_str(&text[base..text.ceil_char_boundary(base + size)]).skip(1)
    };
    let mut ends = window(0, size);
    std::iter::from_fn(move || {
        loop {
            let end = ends.next()?;
            if base + size >= text.len() || end + WINDOW / 8 <= size {
                last = base + end;
                return Some(last);
            }
            (base, size) = (last, if last == base { 2 * size } else { WINDOW });
            ends = window(base, size);
        }
    })
}

/// The common case, which needs no segmenter.
fn is_one_word(text: &str) -> bool {
    if text.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return !text.is_empty();
    }
    text.starts_with(|c| is_letter(c) && !is_attached(c)) && text.chars().all(continues_a_word)
}

/// Whether `c` joins the letter before it. The segmenter itself is asked, a page of characters at a
/// time, because its Unicode version need not be that of the property tables.
fn continues_a_word(c: char) -> bool {
    static PAGES: [OnceLock<u64>; 1024] = [const { OnceLock::new() }; 1024];
    let Some(page) = PAGES.get(c as usize / 64) else { return false };
    let joins =
        |c: char| !c.is_whitespace() && SEGMENTER.segment_str(&format!("a{c}")).count() == 2;
    let ask = || {
        (0..64)
            .filter(|at| char::from_u32(c as u32 & !63 | at).is_some_and(joins))
            .map(|at| 1 << at)
            .sum()
    };
    page.get_or_init(ask) >> (c as u32 % 64) & 1 == 1
}

/// Breaks that UAX #29 lacks: at a colon, as in `Error:timeout`, and at a full stop between two runs
/// of two or more letters, as in `end.Start` but not `U.S.A`.
fn tailored_cuts(text: &str) -> impl Iterator<Item = usize> {
    fn starts_with_two_letters(chars: impl Iterator<Item = char>) -> bool {
        chars
            .filter(|&c| word_break(c) != WordBreak::Extend)
            .take(2)
            .filter(|&c| is_letter(c))
            .count()
            == 2
    }
    let cuts = text.char_indices().filter(|&(at, c)| match c {
        ':' | '：' => true,
        '.' | '．' => {
            starts_with_two_letters(text[..at].chars().rev())
                && starts_with_two_letters(text[at..].chars().skip(1))
        }
        _ => false,
    });
    cuts.map(|(at, _)| at)
}

/// Whether a segment is made of letters or digits, and not of a symbol with something attached.
fn is_word(segment: &str) -> bool {
    let is_digit = |c| GeneralCategoryGroup::Number.contains(category(c));
    let is_connector = |c| word_break(c) == WordBreak::ExtendNumLet;
    let body = match segment.starts_with(is_connector) {
        true => segment.trim_start_matches(|c| is_connector(c) || is_attached(c)),
        false => segment,
    };
    let opens_a_word = |c| {
        is_letter(c)
            || is_digit(c)
            || matches!(
                word_break(c),
                WordBreak::ALetter | WordBreak::Numeric | WordBreak::Katakana
            )
    };
    body.starts_with(|c| opens_a_word(c) && !is_attached(c))
        && body.contains(|c| is_letter(c) || is_digit(c))
}

/// A mark or the like, which belongs to the character before it.
fn is_attached(c: char) -> bool {
    matches!(word_break(c), WordBreak::Extend | WordBreak::ZWJ | WordBreak::Format)
}

fn is_letter(c: char) -> bool {
    GeneralCategoryGroup::Letter.contains(category(c))
}

fn category(c: char) -> GeneralCategory {
    CodePointMapData::new().get(c)
}

fn word_break(c: char) -> WordBreak {
    CodePointMapData::new().get(c)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortcut_never_joins_what_the_segmenter_splits() {
        let texts = ('\0'..='\u{FFFF}').flat_map(|c| [format!("{c}a{c}{c}"), format!("я{c}1{c}א")]);
        let taken: Vec<_> = texts.filter(|text| is_one_word(text)).collect();
        assert!(taken.len() > 20_000);
        for text in taken {
            assert_eq!(SEGMENTER.segment_str(&text).count(), 2, "{text:?}");
        }
    }
}
