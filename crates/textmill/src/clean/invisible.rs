//! Removes what a reader cannot see, so that words that look equal are equal.

use std::borrow::Cow;

use icu_properties::CodePointSetData;
use icu_properties::props::{DefaultIgnorableCodePoint, Emoji};

const ZERO_WIDTH_SPACE: char = '\u{200B}';

/// Also turns `’` into `'`, and a zero-width space, which parts words, into a space.
pub(super) fn tidy(text: &str) -> Cow<'_, str> {
    if !text.contains(|c| c == '’' || is_invisible(c)) {
        return text.into();
    }
    let mut tidy = String::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '’' => tidy.push('\''),
            ZERO_WIDTH_SPACE => tidy.push(' '),
            _ if is_invisible(c)
                && !changes_spelling(tidy.chars().next_back(), c, chars.peek().copied()) => {}
            _ => tidy.push(c),
        }
    }
    tidy.into()
}

fn is_invisible(c: char) -> bool {
    // The search is slow, and the main scripts hold nothing to find.
    !matches!(c, '\0'..='\u{AC}' | '\u{AE}'..='\u{34E}' | '\u{350}'..='\u{61B}' | '\u{61D}'..='\u{115E}')
        && !matches!(c, '\u{1810}'..='\u{200A}' | '\u{2070}'..='\u{3163}' | '\u{3165}'..='\u{FDFF}')
        && CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(c)
}

fn changes_spelling(before: Option<char>, invisible: char, after: Option<char>) -> bool {
    let Some(before) = before else { return false };
    let is_emoji = |c: char| !c.is_ascii() && CodePointSetData::new::<Emoji>().contains(c);
    // The Arabic, Indic and Mongolian scripts, where joiners choose the shapes of letters.
    let joins =
        |c| matches!(c, '\u{600}'..='\u{109F}' | '\u{1780}'..='\u{1CFF}' | '\u{A800}'..='\u{ABFF}');
    match invisible {
        '\u{200C}' => joins(before) && after.is_some_and(joins),
        '\u{200D}' => joins(before) || !before.is_ascii() && after.is_some_and(is_emoji),
        '\u{180B}'..='\u{180F}' => joins(before),
        // The emoji selector, also in keycaps, and the tags that spell regional flags.
        '\u{FE0F}' => {
            is_emoji(before) || matches!(before, '0'..='9' | '#' | '*') && after == Some('\u{20E3}')
        }
        '\u{E0020}'..='\u{E007F}' => matches!(before, '\u{1F3F4}' | '\u{E0020}'..='\u{E007E}'),
        _ => false,
    }
}

#[test]
fn the_shortcut_misses_nothing() {
    let all = CodePointSetData::new::<DefaultIgnorableCodePoint>();
    assert!(('\0'..=char::MAX).all(|c| is_invisible(c) == all.contains(c)));
}
