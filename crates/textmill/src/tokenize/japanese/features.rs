//! What a dictionary says of a word.

use std::borrow::Cow;

/// Adverbs, particles, conjunctions, auxiliary verbs and interjections, and the two names that
/// IPADIC and JUMAN have for fillers and the copula.
const FUNCTION_WORDS: [&str; 7] =
    ["副詞", "助詞", "接続詞", "助動詞", "感動詞", "フィラー", "判定詞"];
/// The base forms of the auxiliary verbs that negate.
const NEGATIONS: [&str; 9] = ["ない", "無い", "ぬ", "ん", "ず", "まい", "じ", "へん", "まじ"];

/// How a family of dictionaries lays out its features.
#[derive(Clone, Copy)]
pub(super) enum Grammar {
    Ipadic,
    Unidic,
    Juman,
}

impl Grammar {
    /// Each family has its own name for punctuation among its entries for unknown words.
    pub fn of<'a>(mut unknown_features: impl Iterator<Item = &'a str>) -> Self {
        let family = unknown_features.find_map(|features| match features.split(',').next()? {
            "補助記号" => Some(Self::Unidic),
            "特殊" => Some(Self::Juman),
            _ => None,
        });
        family.unwrap_or(Self::Ipadic)
    }

    /// For UniDic this is `orthBase`, which keeps the text's spelling.
    pub fn base_form(self, features: &str) -> Option<Cow<'_, str>> {
        let place = match self {
            Self::Ipadic => 6,
            Self::Unidic => 10,
            Self::Juman => 4,
        };
        fields(features).nth(place).filter(|base| !base.is_empty() && base != "*")
    }

    pub fn is_function_word(self, features: &str) -> bool {
        let is_negation = || {
            has_part_of_speech(features, "助動詞")
                && (self.base_form(features).is_some_and(|base| NEGATIONS.contains(&&*base))
                    // These conjugations cover dialects' spellings, such as ねえ.
                    || fields(features).nth(4).is_some_and(|it| it.ends_with("ナイ")))
        };
        FUNCTION_WORDS.iter().any(|name| has_part_of_speech(features, name)) && !is_negation()
    }
}

/// `name` is the first few fields, parted by commas or hyphens.
pub(super) fn has_part_of_speech(features: &str, name: &str) -> bool {
    let mut fields = features.split(',');
    name.split([',', '-']).all(|part| fields.next() == Some(part.trim()))
}

/// The fields of a line of CSV.
pub(in crate::tokenize) fn fields(line: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let mut rest = Some(line);
    std::iter::from_fn(move || {
        let field;
        (field, rest) = first_field(rest?);
        Some(field)
    })
}

/// The first field of a line of CSV, and what follows its comma.
pub(super) fn first_field(line: &str) -> (Cow<'_, str>, Option<&str>) {
    let mut is_quoted = false;
    let opens_quote = line.starts_with('"');
    let end = line.bytes().position(|byte| {
        is_quoted ^= opens_quote && byte == b'"';
        byte == b',' && !is_quoted
    });
    let field = &line[..end.unwrap_or(line.len())];
    let inside = field.strip_prefix('"').and_then(|it| it.strip_suffix('"'));
    (
        inside.map_or(field.into(), |it| it.replace("\"\"", "\"").into()),
        end.map(|at| &line[at + 1..]),
    )
}
