//! Where sentences end.
//!
//! UAX #29 ends one after `Mr.` and at every line end, which cuts wrapped prose to pieces.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::is_unspaced_letter;

static ENDINGS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"[.!?…。！？｡．।॥؟۔]+["'’”»)\]」』）]*|\n"#).expect("the pattern is valid")
});

/// Abbreviations that seldom end a sentence, in the main European languages.
const ABBREVIATIONS: &[&str] = &[
    "approx", "apr", "aug", "bzw", "ca", "capt", "cf", "col", "dec", "dott", "dr", "dra", "feb",
    "fig", "figs", "fr", "gen", "ggf", "gov", "hr", "jan", "lt", "messrs", "mlle", "mme", "mr",
    "mrs", "ms", "mt", "nov", "nr", "oct", "pp", "prof", "rep", "rev", "sen", "sept", "sgt", "sig",
    "sr", "sra", "srta", "st", "vgl", "vol", "vs", "см", "ул",
];

/// The sentences of `text`, trimmed. With `has_ordinals`, as in German, `3.` ends none.
pub(crate) fn split(text: &str, has_ordinals: bool) -> impl Iterator<Item = Range<usize>> {
    let (mut endings, mut start) = (ENDINGS.find_iter(text), 0);
    std::iter::from_fn(move || {
        start = text.len() - text[start..].trim_start().len();
        let from = start;
        let ending = endings.find(|it| {
            it.start() > from
                && ends_sentence(
                    &text[from..it.start()],
                    it.as_str(),
                    &text[it.end()..],
                    has_ordinals,
                )
        });
        start = ending.map_or(text.len(), |it| it.end());
        (from < start).then(|| from..from + text[from..start].trim_end().len())
    })
}

fn ends_sentence(before: &str, ending: &str, after: &str, has_ordinals: bool) -> bool {
    if ending == "\n" {
        let is_blank_line = after.trim_start_matches([' ', '\t', '\r']).starts_with('\n');
        // Japanese and Chinese are not wrapped.
        return is_blank_line || before.chars().rev().take(3).any(is_unspaced_letter);
    }
    if ending.contains(['。', '！', '？', '｡', '．']) {
        let is_quoted = ending.ends_with(['」', '』', '）']) && after.starts_with(['と', 'っ']);
        return !(is_quoted || ending == "．" && after.starts_with(char::is_numeric));
    }
    if !after.starts_with(char::is_whitespace) {
        return ending.contains(['!', '?']) && after.starts_with(is_unspaced_letter);
    }
    let next = after.trim_start();
    // In text that has capitals, a sentence starts with one.
    let is_cased = !before.starts_with(char::is_lowercase);
    if next.starts_with(char::is_lowercase) && is_cased && !ending.ends_with(['!', '?']) {
        return false;
    }
    if ending != "." {
        return true;
    }
    let stem = before.trim_end_matches(char::is_alphanumeric);
    let word = &before[stem.len()..];
    if word.starts_with(|c: char| c.is_ascii_digit()) {
        return word.len() > 2 || !(has_ordinals || stem.is_empty());
    }
    let is_initial = word.chars().count() == 1 && word != "I" && !stem.ends_with(['\'', '’']);
    let is_numbered = word.eq_ignore_ascii_case("no") && next.starts_with(char::is_numeric);
    let is_listed = word.len() <= 6 && ABBREVIATIONS.binary_search(&&*word.to_lowercase()).is_ok();
    !(is_initial || is_numbered || is_listed)
}

#[test]
fn abbreviations_are_sorted() {
    assert!(ABBREVIATIONS.is_sorted());
}
