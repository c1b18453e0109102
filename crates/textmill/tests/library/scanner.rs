//! The fast scanner against the plain definition, which `tokenize_with_offsets` runs.

use std::process::Command;
use std::sync::LazyLock;

use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::json;
use textmill::{Run, Tokenizer};
use textmill_kernels::Level;

use crate::generated::{config, markup, text};
use crate::{tokenizer, tokens};

static TOKENIZERS: LazyLock<Vec<Tokenizer>> = LazyLock::new(|| {
    let units = [
        json!({}),
        json!({ "keep_punctuation": true }),
        json!({ "unit": "char" }),
        json!({ "unit": "whitespace" }),
        json!({ "pattern": r"\b\w\w+\b" }),
        json!({ "pattern": r"[a-z]+(?:[-'][a-z]+)*|\d|≠" }),
        json!({ "pattern": r"\B[^\s.]*" }),
        json!({ "pattern": r"(?m)^.{1,3}|\w$" }),
        json!({ "preset": "d2l" }),
        json!({ "preset": "d2l", "unit": "char" }),
        json!({ "language": "zh", "keep_punctuation": true }),
    ];
    let folds = [
        json!({}),
        json!({ "lowercase": false, "normalize": "none" }),
        json!({ "normalize": "none", "stop_words": ["A", "é", "1"] }),
        json!({ "normalize": "nfkc", "strip_accents": true }),
    ];
    let join = |parts: [&serde_json::Value; 2]| {
        parts.into_iter().flat_map(|part| part.as_object().unwrap().clone()).collect()
    };
    units
        .iter()
        .flat_map(|unit| folds.iter().map(move |fold| tokenizer(join([unit, fold]))))
        .collect()
});

static CLEANERS: LazyLock<[Tokenizer; 6]> = LazyLock::new(|| {
    let phrases = json!(["a b", "a b a", "1 a", ["N", "a"]]);
    [
        json!({ "strip_html": true, "strip_ruby": true, "urls": "U", "emails": "drop", "numbers": "N" }),
        json!({ "strip_html": true, "sentences": true, "numbers": "N", "phrases": phrases }),
        json!({ "language": "fr", "stem": true, "stop_words": true, "strip_accents": true }),
        json!({ "language": "tr", "unit": "char", "numbers": "N", "replace": [["a*", "$0-"]] }),
        json!({ "language": "zh", "numbers": "N", "sentences": true, "phrases": phrases }),
        json!({ "language": "en", "lemmatize": true, "pattern": r"^\w|\b[ab]+", "urls": "U" }),
    ]
    .map(tokenizer)
});

fn plain(tokenizer: &Tokenizer, text: &str) -> Vec<String> {
    tokenizer.tokenize_with_offsets(text).unwrap().into_iter().map(|token| token.text).collect()
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn property_fast_equals_plain(text in text()) {
        for tokenizer in &*TOKENIZERS {
            prop_assert_eq!(tokens(tokenizer, &text), plain(tokenizer, &text), "{:?}", tokenizer.options());
        }
    }

    #[test]
    fn cleaned_fast_equals_plain(text in markup()) {
        for tokenizer in &*CLEANERS {
            prop_assert_eq!(tokens(tokenizer, &text), plain(tokenizer, &text), "{:?}", tokenizer.options());
        }
    }

    #[test]
    fn offsets_are_in_order_and_cover_their_tokens(text in text()) {
        for tokenizer in &*TOKENIZERS {
            let found = tokenizer.tokenize_with_offsets(&text).unwrap();
            prop_assert!(found.is_sorted_by_key(|token| token.bytes.start));
            let options = tokenizer.options();
            for token in found {
                let by_chars: String = text.chars().skip(token.chars.start).take(token.chars.len()).collect();
                prop_assert_eq!(&by_chars, &text[token.bytes.clone()]);
                prop_assert!(!by_chars.is_empty());
                if !options.lowercase && options.language.is_none() && options.preset.is_none() && options.unit != textmill::Unit::Word {
                    prop_assert_eq!(by_chars, token.text);
                }
            }
        }
    }
}

proptest! {
    #![proptest_config(config(3))]

    /// Long enough to cross windows, within documents and between them.
    #[test]
    fn property_batches_equal_plain(mut texts in vec(text(), 300..400)) {
        texts.insert(100, texts.concat());
        for tokenizer in &*TOKENIZERS {
            let (distinct, rows) = tokenizer.tokenize_batch(&texts, &Run::new()).unwrap();
            prop_assert_eq!(rows.len(), texts.len());
            for (row, text) in rows.iter().zip(&texts) {
                let found: Vec<_> = row.iter().map(|&id| &distinct[id as usize]).collect();
                prop_assert!(found == plain(tokenizer, text), "{:?}", tokenizer.options());
            }
        }
    }
}

/// A process keeps one level, so this runs the properties again in a process for each.
#[test]
fn the_properties_hold_at_every_simd_level() {
    for level in Level::available() {
        let mut again = Command::new(std::env::current_exe().unwrap());
        let output =
            again.arg("scanner::property_").env("TEXTMILL_SIMD", level.name()).output().unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        assert!(report.contains("ok. 2 passed"), "{}: {report}", level.name());
    }
}
