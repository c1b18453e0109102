//! What the tokens are.

use proptest::prelude::*;
use serde_json::{Value, json};
use textmill::Tokenizer;
use unicode_segmentation::UnicodeSegmentation;

use crate::generated::config;
use crate::{options, tokenizer, tokens};

#[track_caller]
fn check(options: Value, text: &str, expected: &str) {
    assert_eq!(tokens(&tokenizer(options), text).join("|"), expected);
}

#[test]
fn words_are_right_in_every_script() {
    for (text, expected) in [
        ("किताब मेज़ पर है", "किताब|मेज़|पर|है"),
        ("தமிழ் மொழி", "தமிழ்|மொழி"),
        ("vitamin c or d", "vitamin|c|or|d"),
        ("Мост мост ÉTÉ été", "мост|мост|été|été"),
        ("cre\u{300}me crème", "crème|crème"),
        ("«oui» — ¿qué?", "oui|qué"),
        ("doesn't doesn’t ‘quoted’", "doesn't|doesn't|quoted"),
        (
            "end.Start Error:timeout U.S.A. 3.14 foo_bar e-mail",
            "end|start|error|timeout|u.s.a|3.14|foo_bar|e|mail",
        ),
        ("cat\u{200E} cat\u{200D} c\u{AD}at cat\u{200B}cat", "cat|cat|cat|cat|cat"),
        ("می\u{200C}خواهم کتاب\u{200C}", "می\u{200C}خواهم|کتاب"),
        ("ภาษาไทยง่ายนิดเดียว", "ภาษา|ไทย|ง่าย|นิด|เดียว"),
        ("我们喜欢北京。", "我们|喜欢|北京"),
        ("ΟΔΟΣ:ΣΟΦΟΣ İstanbul", "οδος|σοφος|istanbul"),
        ("mot\u{202F}! ___ 1,000", "mot|1,000"),
    ] {
        check(json!({}), text, expected);
    }
}

#[test]
fn options_change_the_tokens() {
    check(
        json!({ "strip_accents": true }),
        "バス パス мой café за́мок किताब Ἀθῆναι",
        "バス|パス|мой|cafe|замок|किताब|αθηναι",
    );
    check(json!({ "normalize": "nfkc" }), "𝐒𝐀𝐋𝐄 sale", "sale|sale");
    check(json!({ "normalize": "none", "lowercase": false }), "E\u{301} É", "E\u{301}|É");
    check(json!({ "keep_punctuation": true }), "Hi, $5 👩‍👩‍👧❤️!", "hi|,|$|5|👩‍👩‍👧|❤️|!");
    check(json!({ "unit": "char" }), "Né, 🇩🇪", "n|é|,| |🇩🇪");
    check(json!({ "unit": "whitespace" }), " A,b\u{A0}c\t’ ", "a,b|c|’");
    check(json!({ "pattern": "[a-z]+", "strip_accents": true }), "Café 42nd", "cafe|nd");
    check(json!({ "preset": "d2l", "unit": "char" }), " [Ab, é c] ", "a|b| |c");
}

#[test]
fn stop_words_are_normalised_and_all_go() {
    check(json!({ "stop_words": ["The", "OF", "don’t"] }), "Of the the fire don't", "fire");
}

#[test]
fn there_is_no_hidden_length_limit() {
    let found = tokens(&Tokenizer::default(), &"猫が寝る。".repeat(500_000));
    assert_eq!(found.iter().filter(|token| *token == "猫").count(), 500_000);
}

#[test]
fn offsets_point_into_the_source() {
    let spans = |json, text| {
        let found = tokenizer(json).tokenize_with_offsets(text).unwrap();
        Vec::from_iter(
            found.into_iter().map(|token| (token.text, token.chars.start, token.chars.end)),
        )
    };
    let expected = |spans: &[(&str, usize, usize)]| {
        Vec::from_iter(spans.iter().map(|it| (it.0.to_owned(), it.1, it.2)))
    };
    assert_eq!(
        spans(json!({ "normalize": "nfkc" }), "«ﬁn» İt’s cre\u{300}me"),
        expected(&[("fin", 1, 3), ("it's", 5, 9), ("crème", 10, 16)])
    );
    assert_eq!(
        spans(json!({ "preset": "d2l" }), "“The Time,” 1898 H."),
        expected(&[("the", 1, 4), ("time", 5, 9), ("h", 17, 18)])
    );
}

#[test]
fn a_pattern_is_checked() {
    for (json, cause) in [
        (json!({ "pattern": "(?<=a)b" }), "look-around"),
        (json!({ "unit": "pattern" }), "go together"),
        (json!({ "unit": "char", "pattern": "a" }), "go together"),
    ] {
        assert!(Tokenizer::new(options(json)).err().unwrap().to_string().contains(cause));
    }
}

proptest! {
    #![proptest_config(config(1000))]

    #[test]
    fn words_equal_another_implementation_where_nothing_is_tailored(text in "[a-cя1-3é ,;'\"_!אבक\u{94D}\u{301}한-]{0,30}") {
        let found = tokens(&tokenizer(json!({ "normalize": "none" })), &text);
        prop_assert_eq!(found, Vec::from_iter(text.unicode_words()));
    }

    #[test]
    fn characters_join_back_into_the_text(text in crate::generated::text()) {
        let tokenizer = tokenizer(json!({ "unit": "char", "lowercase": false, "normalize": "none" }));
        prop_assert_eq!(tokens(&tokenizer, &text).concat(), text);
    }
}

#[test]
fn unknown_words_of_unspaced_scripts_keep_their_marks() {
    for text in ["ฮิวจ์แจ็กแมนเล่นเป็นวูล์ฟเวอรีน", "ຟຣັງຊົວສ໌"]
    {
        assert_eq!(tokens(&textmill::Tokenizer::default(), text).concat(), text);
    }
}

#[test]
fn a_long_unspaced_run_splits_like_its_parts() {
    let tokenizer = textmill::Tokenizer::default();
    for part in ["我们今天去北京大学学习中文", "ภาษาไทยง่ายนิดเดียว"]
    {
        assert_eq!(
            tokens(&tokenizer, &part.repeat(3000)),
            vec![tokens(&tokenizer, part); 3000].concat()
        );
    }
    assert_eq!(tokens(&tokenizer, &format!("{}.é!", "é".repeat(20_000))).len(), 1);
}
