//! Vocabularies and ids against a slow, plain reference.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;
use textmill::{Encoder, Error, Model, Run, Tokenizer, Vectorizer};

use crate::generated::config;
use crate::{options, tokenizer};

/// N-grams by position and then by length. A mark alone is none.
fn terms(text: &str, (shortest, longest): (usize, usize), has_marks: bool) -> Vec<String> {
    let mut tokens: Vec<_> = text.split_whitespace().collect();
    if has_marks && longest > 1 {
        tokens = [&["<bos>"], &tokens[..], &["<eos>"]].concat();
    }
    let spans =
        (0..tokens.len()).flat_map(|at| (shortest..=longest).map(move |length| at..at + length));
    let grams = spans.filter_map(|span| Some(tokens.get(span)?.join(" ")));
    grams.filter(|gram| gram != "<bos>" && gram != "<eos>").collect()
}

fn document() -> impl Strategy<Value = String> {
    let word = prop_oneof!["[a-c]{1,2}", "a{14,17}[abя]", "[a-z]{3}"];
    prop_oneof![30 => vec(word.clone(), 0..6), 1 => vec(word, 1020..1030)]
        .prop_map(|words| words.join(" "))
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn the_vocabulary_and_ids_equal_the_reference(
        mut texts in vec(document(), 1..30),
        range in select(vec![(1, 1), (1, 2), (2, 2), (2, 4)]),
        order in select(vec!["count", "first", "bytes"]),
        ties in select(vec!["bytes", "first"]),
        (min_count, min_df, max_features) in (1..3u64, 1..3u64, select(vec![5, 100_000])),
        has_marks: bool,
    ) {
        // Blanks that fill a batch send the documents to different threads.
        texts.iter_mut().step_by(7).for_each(|text| *text += &" ".repeat(1 << 18));
        let documents: Vec<_> = texts.iter().map(|text| terms(text, range, has_marks)).collect();
        let mut counted = BTreeMap::new();
        for (place, term) in documents.iter().flatten().enumerate() {
            counted.entry(term.as_str()).or_insert((0, 0, place)).0 += 1;
        }
        for term in documents.iter().flat_map(BTreeSet::from_iter) {
            counted.get_mut(term.as_str()).unwrap().1 += 1;
        }
        let mut kept: Vec<_> = counted.into_iter().filter(|(_, it)| it.0 >= min_count && it.1 >= min_df).collect();
        kept.sort_by_key(|&(term, (count, _, first))| (Reverse(count), if ties == "first" { first } else { 0 }, term));
        kept.truncate(max_features);
        match order {
            "first" => kept.sort_by_key(|(_, it)| it.2),
            "bytes" => kept.sort(),
            _ => {}
        }

        let vocab = json!({
            "ngram_range": range, "order": order, "ties": ties,
            "min_count": min_count, "min_df": min_df, "max_features": max_features,
        });
        let (run, options) = (Run::new().with_threads(3), options(json!({ "vocab": vocab, "bos": has_marks, "eos": has_marks })));
        let fitted = Encoder::fit_and_keep(&Tokenizer::default(), options, &texts, &run);
        prop_assert_eq!(fitted.is_err(), kept.is_empty());
        let Ok((encoder, corpus)) = fitted else { return Ok(()) };

        let (vocab, specials) = (encoder.vocab(), if has_marks { 4 } else { 2 });
        let found = (specials..vocab.len()).map(|id| (&vocab.tokens()[id], vocab.counts()[id], vocab.document_counts()[id]));
        prop_assert_eq!(Vec::from_iter(found), Vec::from_iter(kept.iter().map(|&(term, it)| (term, it.0, it.1))));

        let ids: BTreeMap<_, _> = kept.iter().map(|it| it.0).zip(specials as u32..).collect();
        let mark = |id| (has_marks && range.0 == 1).then_some(id).into_iter();
        let row = |terms: &Vec<String>| {
            Vec::from_iter(mark(2).chain(terms.iter().map(|term| *ids.get(term.as_str()).unwrap_or(&1))).chain(mark(3)))
        };
        let expected = documents.iter().map(row).collect();
        prop_assert_eq!(&encoder.transform(corpus, &run).unwrap(), &expected);
        prop_assert_eq!(&encoder.transform(&texts, &run).unwrap(), &expected);
    }
}

/// Enough distinct words, some of them long, to fill many batches and buckets.
fn large_corpus() -> Vec<String> {
    let word = |n: u64| {
        format!(
            "{}{:x}",
            ["", "é", "aVeryLongCommonStart"][n as usize % 3],
            n * n % 50_021 % (n % 977 + 1) * (n % 61)
        )
    };
    (0..9000)
        .map(|row| Vec::from_iter((0..row % 70).map(|at| word(row * 53 + at))).join(" "))
        .collect()
}

#[test]
fn results_are_the_same_bytes_at_any_thread_count() {
    let texts = large_corpus();
    for vocab in [
        json!({ "ngram_range": [1, 2], "order": "first" }),
        json!({ "analyzer": "char_wb", "ngram_range": [3, 4], "min_df": 2 }),
    ] {
        let results = [1, 2, 7].map(|threads| {
            let (options, run) =
                (options(json!({ "vocab": vocab })), Run::new().with_threads(threads));
            let (vectorizer, matrix) =
                Vectorizer::fit_transform(&Tokenizer::default(), options, &texts, &run).unwrap();
            assert!(
                vectorizer.columns() > 10_000
                    && vectorizer.transform(&texts, &run).unwrap() == matrix
            );
            (Model::Vectorizer(vectorizer.into()).to_bytes().unwrap(), matrix, run.take_summary())
        });
        assert!(results[0] == results[1] && results[0] == results[2]);
    }
}

#[test]
fn a_watcher_stops_a_job_that_would_never_end() {
    for threads in [1, 3] {
        let run = Run::new().with_threads(threads).with_watcher(|_| Err(Error::Cancelled));
        let endless = textmill::Documents::from_texts(std::iter::repeat("again and again"));
        let outcome = Encoder::fit(&Tokenizer::default(), Default::default(), endless, &run);
        assert!(matches!(outcome, Err(Error::Cancelled)));
    }
}

#[test]
fn a_cache_that_overflows_changes_nothing() {
    let texts: Vec<_> = (0..600).map(|row| format!("a {row}{} b", "x".repeat(100_000))).collect();
    let (tokenizer, run) = (tokenizer(json!({ "pattern": "^a|b$" })), Run::new().with_threads(1));
    let encoder = Encoder::fit(&tokenizer, Default::default(), &texts, &run).unwrap();
    assert_eq!(encoder.vocab().counts(), [0, 0, 600, 600]);
}

#[test]
fn kept_ids_belong_to_their_own_model() {
    let run = Run::new();
    let fit = |text| {
        Encoder::fit_and_keep(&Tokenizer::default(), Default::default(), &[text], &run).unwrap()
    };
    assert!(
        fit("a").0.transform(fit("b c").1, &run).unwrap_err().to_string().contains("another model")
    );
}
