//! What textmill knows of each language, and the changes that depend on one token alone.

mod elisions;
mod filter;
mod lemmas;
mod stop_lists;

pub(super) use elisions::Elisions;
pub(super) use filter::{Filter, capitalised};
pub(super) use lemmas::read_table;
pub(super) use stop_lists::no_list;
pub use stop_lists::stop_words;

use crate::error::excerpt;
use crate::{Error, Result};

/// ISO 639-1. Taking no other codes catches slips such as `jp` and `cn`.
const CODES: &str = "aa ab ae af ak am an ar as av ay az ba be bg bi bm bn bo br bs ca ce ch co cr \
    cs cu cv cy da de dv dz ee el en eo es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho \
    hr ht hu hy hz ia id ie ig ii ik io is it iu ja jv ka kg ki kj kk kl km kn ko kr ks ku kv kw ky \
    la lb lg li ln lo lt lu lv mg mh mi mk ml mn mr ms mt my na nd ne ng nl no nr nv ny oc oj om or \
    os pa pi pl ps pt qu rm rn ro ru rw sa sc sd se sg si sk sl sm sn so sq sr ss st su sv sw ta te \
    tg th ti tk tl tn to tr ts tt tw ty ug uk ur uz ve vi vo wa wo xh yi yo za zh zu";

/// The code for a code, a tag such as `pt-BR`, or the English name of a language that has a
/// stemmer, a stop list or a segmenter.
pub(super) fn code(language: &str) -> Result<&'static str> {
    let lower = language.trim().to_lowercase();
    let name = match lower.split(['-', '_']).next().unwrap_or_default() {
        "japanese" => "ja",
        "chinese" => "zh",
        "hebrew" => "he",
        "nb" | "nn" => "no",
        name => name,
    };
    let named = frostem::Algorithm::from_name(name).ok();
    let is_meant = |code: &&str| *code == name || named.is_some() && stemmer(code) == named;
    codes().find(is_meant).ok_or_else(|| {
        Error::Invalid(format!(
            "there is no `language` {}; give its two-letter ISO 639-1 code, such as en, de, ja or zh",
            excerpt(language)
        ))
    })
}

fn codes() -> impl Iterator<Item = &'static str> {
    CODES.split_whitespace()
}

fn stemmer(code: &str) -> Option<frostem::Algorithm> {
    frostem::Algorithm::from_name(code).ok()
}

/// The error for an option that is on without a language that `has` it.
fn lacking(option: &str, language: Option<&str>, has: impl Fn(&str) -> bool, or: &str) -> Error {
    let known = codes().filter(|code| has(code)).collect::<Vec<_>>().join(", ");
    Error::Invalid(match language {
        Some(code) => format!("`{option}` is not built in for {code}, only for {known}{or}"),
        None => format!("`{option}` needs a `language`: one of {known}{or}"),
    })
}
