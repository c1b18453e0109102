//! The report's figures against plain counting. The page itself is tested from Python.

use std::collections::{HashMap, HashSet};

use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::{Value, json};
use textmill::{Report, ReportInput, Run, Tokenizer};

use crate::generated::{config, markup};
use crate::{tokenizer, tokens};

fn report(tokenizer: &Tokenizer, documents: &[String], threads: usize) -> Report {
    let (input, run) = (ReportInput::Documents(documents.into()), Run::new().with_threads(threads));
    Report::new(input, Some(tokenizer), None, &Default::default(), &run).unwrap()
}

fn counts(rows: &[Vec<String>], n: usize) -> HashMap<String, u64> {
    let mut counts = HashMap::new();
    for gram in rows.iter().flat_map(|row| row.windows(n)) {
        *counts.entry(gram.join(" ")).or_default() += 1;
    }
    counts
}

proptest! {
    #![proptest_config(config(48))]

    #[test]
    fn figures_equal_plain_counts_and_text_stays_inside_its_script(
        documents in vec(markup(), 1..30),
        strip_html: bool,
    ) {
        let tokenizer = tokenizer(json!({"strip_html": strip_html, "keep_punctuation": true}));
        let rows = Vec::from_iter(documents.iter().map(|text| tokens(&tokenizer, text)));
        let report = report(&tokenizer, &documents, 1);
        let corpus = &json!(report)["corpus"];

        let filled = Vec::from_iter(rows.iter().filter(|row| !row.is_empty()));
        let distinct: HashSet<_> = filled.iter().collect();
        prop_assert_eq!(&corpus["empty"]["documents"], rows.len() - filled.len());
        prop_assert_eq!(&corpus["duplicates"]["documents"], filled.len() - distinct.len());
        prop_assert_eq!(&corpus["vocabulary"]["size"], counts(&rows, 1).len());
        for (n, name) in [(2, "bigrams"), (3, "trigrams")] {
            let mut expected = Vec::from_iter(counts(&rows, n).into_values().filter(|&it| it > 1));
            expected.sort_unstable_by(|a, b| b.cmp(a));
            expected.truncate(20);
            let found = corpus[name].as_array().unwrap().iter().map(|it| &it["count"]);
            prop_assert_eq!(json!(Vec::from_iter(found)), json!(expected));
        }

        let html = report.html();
        let (_, rest) = html.split_once("application/json\">").unwrap();
        let embedded: Value = serde_json::from_str(&rest[..rest.find('<').unwrap()]).unwrap();
        prop_assert_eq!(embedded, json!(report));
    }
}

/// Four times as many distinct bigrams as the table holds, and one that is rare until the end.
#[test]
fn an_ngram_that_was_crowded_out_has_bounds_that_hold_at_any_thread_count() {
    let row = |first| (0..1000).map(|second| format!("a{first} b{second} ")).collect::<String>();
    let mut documents = vec!["late comer".to_string()];
    documents.extend((0..1000).map(row));
    documents.extend(vec!["late comer".to_string(); 500]);

    let [one, three] = [1, 3].map(|threads| report(&Tokenizer::default(), &documents, threads));
    assert!(one.html() == three.html());
    let first = &json!(one)["corpus"]["bigrams"][0];
    assert_eq!((&first["text"], &first["count"]), (&json!("late comer"), &json!(500)));
    assert!((501..520).contains(&first["at_most"].as_u64().unwrap()), "{first}");
}
