//! Half-width and full-width forms, and what else a dictionary's segmenter must not meet.

use std::borrow::Cow;

use icu_normalizer::ComposingNormalizerBorrowed;

use super::{Rewriter, invisible};

/// Full-width Latin letters and digits as ASCII.
pub(super) fn narrow(text: &str) -> Cow<'_, str> {
    if !text.contains(is_wide) {
        return text.into();
    }
    text.chars()
        .map(|c| if is_wide(c) { char::from((c as u32 - 0xFEE0) as u8) } else { c })
        .collect()
}

fn is_wide(c: char) -> bool {
    matches!(c, '０'..='９' | 'Ａ'..='Ｚ' | 'ａ'..='ｚ')
}

/// Removes invisible marks, composes, and widens half-width katakana. With `narrows`, also applies
/// [`narrow`]. Only the rare characters that may change are looked at, each with the one before it.
pub(super) fn normalize(out: &mut Rewriter, narrows: bool) {
    let is_settled = |c| match c {
        '\r' => false,
        '\0'..='\x7F' | '\u{3000}'..='\u{3029}' | 'ぁ'..='ゖ' | '゛'..='ヿ' => true,
        '\u{4E00}'..='\u{9FFF}' => true,
        '！'..='｠' => !narrows || !is_wide(c),
        _ => false,
    };
    let (text, mut done) = (out.source(), 0);
    while let Some(first) = text[done..].find(|c| !is_settled(c)).map(|at| done + at) {
        let start = text[done..first].char_indices().next_back().map_or(first, |(at, _)| done + at);
        done = text[first..].find(is_settled).map_or(text.len(), |len| first + len);
        let mut changed = String::new();
        for c in invisible::tidy(&text[start..done]).chars() {
            match c {
                '｡'..='ﾟ' => changed.extend(
                    ComposingNormalizerBorrowed::new_nfkc().normalize_iter([c].into_iter()),
                ),
                // To IPADIC a carriage return is a word.
                '\r' => changed.push(' '),
                _ => changed.push(c),
            }
        }
        let changed = ComposingNormalizerBorrowed::new_nfc().normalize(&changed);
        let changed = if narrows { narrow(&changed) } else { Cow::from(&*changed) };
        // The character before stays out of the edit if it can, so that its offsets stay its own.
        match changed.strip_prefix(&text[start..first]) {
            Some(rest) if rest == &text[first..done] => {}
            Some(rest) => out.replace(first..done, rest),
            None => out.replace(start..done, &changed),
        }
    }
}
