//! URLs, e-mail addresses and numbers, and what stands for them.
//!
//! In cleaned text a placeholder is one of Unicode's noncharacters, which no later step changes.

use std::ops::Range;

use icu_properties::CodePointMapData;
use icu_properties::props::GeneralCategory;
use memchr::{memchr_iter, memchr2_iter, memmem};

use super::{Rewriter, is_spaced_letter};

/// What a placeholder stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Url,
    Email,
    Number,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Url, Self::Email, Self::Number];
    pub const MARK_LEN: usize = 3;

    pub fn mark(self) -> &'static str {
        ["\u{FDD0}", "\u{FDD1}", "\u{FDD2}"][self as usize]
    }

    pub fn of_mark(c: char) -> Option<Self> {
        Self::ALL.get((c as usize).wrapping_sub(0xFDD0)).copied()
    }
}

/// Text cannot forge a placeholder.
pub(super) fn replace_marks(out: &mut Rewriter) {
    let text = out.source();
    for at in memmem::find_iter(text.as_bytes(), b"\xEF\xB7") {
        if text[at..].starts_with(|c| Kind::of_mark(c).is_some()) {
            out.replace(at..at + Kind::MARK_LEN, "\u{FFFD}");
        }
    }
}

/// A URL has a scheme or starts with `www.`.
pub(super) fn replace_urls(out: &mut Rewriter, with: &str) {
    let (text, mut done) = (out.source(), 0);
    for at in memchr2_iter(b':', b'.', text.as_bytes()) {
        let Some(before) = text.as_bytes().get(done..at) else { continue };
        let rest = &text[at + 1..];
        let opening = if text.as_bytes()[at] == b':' && rest.starts_with("//") {
            before.iter().rev().take_while(|byte| byte.is_ascii_alphanumeric()).count()
        } else {
            match before {
                [.., letter, _, _, _] if letter.is_ascii_alphanumeric() => 0,
                [.., b'w' | b'W', b'w' | b'W', b'w' | b'W'] if text.as_bytes()[at] == b'.' => 3,
                _ => 0,
            }
        };
        if opening == 0 || !rest.trim_start_matches('/').starts_with(char::is_alphanumeric) {
            continue;
        }
        done = at + 1 + url_len(rest);
        out.replace(at - opening..done, with);
    }
}

/// Closing punctuation is left out, and so is a bracket that the URL did not open.
fn url_len(text: &str) -> usize {
    let (mut len, mut depth, mut previous) = (0, 0, ' ');
    for (at, c) in text.char_indices() {
        depth += i32::from("([".contains(c)) - i32::from(")]".contains(c));
        let is_inside = match c {
            '!'..='~' => !"<>\"`".contains(c) && depth >= 0,
            _ if is_spaced_letter(c) => true,
            // Unspaced prose may follow at once, so it counts only as a whole part of the path,
            // and not if it starts as a Japanese particle does.
            'ぁ'..='ゖ' => !previous.is_ascii(),
            _ => c.is_alphanumeric() && (!previous.is_ascii() || "/=#".contains(previous)),
        };
        if !is_inside {
            break;
        }
        if !".,;:!?'*([".contains(c) {
            len = at + c.len_utf8();
        }
        previous = c;
    }
    len
}

pub(super) fn replace_emails(out: &mut Rewriter, with: &str) {
    let (text, mut done) = (out.source(), 0);
    let is_plain = |c: char| c.is_ascii_digit() || is_spaced_letter(c);
    for at in memchr_iter(b'@', text.as_bytes()) {
        let before = text[done..at].trim_end_matches(|c| is_plain(c) || "._%+-'".contains(c));
        let name = text[done + before.len()..at].trim_start_matches(|c| !is_plain(c));
        let rest = &text[at + 1..];
        let host = rest.split(|c| !is_plain(c) && c != '.' && c != '-').next().unwrap_or_default();
        let host = host.split("..").next().unwrap_or_default().trim_end_matches(['.', '-']);
        let has_domain = host.rsplit_once('.').is_some_and(|(first, last)| {
            !first.is_empty() && last.len() > 1 && last.starts_with(char::is_alphabetic)
        });
        if has_domain && !name.is_empty() {
            done = at + 1 + host.len();
            out.replace(at - name.len()..done, with);
        }
    }
}

/// A number is digits of any script, with single points or commas between them. One that touches a
/// letter, as in `mp3`, is part of a word unless `splits_words`.
pub(super) fn replace_numbers(out: &mut Rewriter, with: &str, splits_words: bool) {
    let (text, mut at) = (out.source(), 0);
    let is_in_word = |c| !splits_words && (c == '_' || is_spaced_letter(c));
    while let Some(Range { start, end }) = next_number(text, at) {
        if !text[..start].ends_with(is_in_word) && !text[end..].starts_with(is_in_word) {
            out.replace(start..end, with);
        }
        at = end;
    }
}

fn next_number(text: &str, from: usize) -> Option<Range<usize>> {
    // The other first bytes start no digit, and they cover the main alphabets and the ideographs.
    let may_start = |byte: u8| matches!(byte, b'0'..=b'9' | 0xD9..=0xE1 | 0xEA | 0xEF..);
    let mut bytes = (from..).zip(&text.as_bytes()[from..]);
    let start = bytes.find(|&(at, &byte)| may_start(byte) && text[at..].starts_with(is_digit))?.0;
    let mut rest = text[start..].trim_start_matches(is_digit);
    while let Some(more) = rest.strip_prefix(['.', ',', '．', '，', '٫', '٬'])
        && more.starts_with(is_digit)
    {
        rest = more.trim_start_matches(is_digit);
    }
    Some(start..text.len() - rest.len())
}

fn is_digit(c: char) -> bool {
    c.is_ascii_digit()
        || !c.is_ascii()
            && CodePointMapData::<GeneralCategory>::new().get(c) == GeneralCategory::DecimalNumber
}
