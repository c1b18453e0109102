//! A long document is scanned by several threads, and must give what one thread gives.

use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::json;
use textmill::{Encoder, Model, Ragged, Run, Subwords, Tokenizer, TokenizerOptions, Vectorizer};

use crate::generated::{config, text};
use crate::{options, tokenizer};

/// Two short documents, and about 700 kB in which new words keep coming.
fn documents(parts: &[String]) -> [String; 3] {
    let (mut long, mut at) = (String::new(), 0);
    while long.len() < 700_000 {
        long += &format!("{} w{} a b\n", parts[at % parts.len()], at / 7);
        at += 1;
    }
    [parts[0].clone(), String::new(), long]
}

/// The saved model, the ids that it kept, and those that it gives later.
fn encoded(
    tokenizer: &Tokenizer,
    settings: &serde_json::Value,
    documents: &[String; 3],
    threads: usize,
) -> (Vec<u8>, [Ragged; 2]) {
    let run = Run::new().with_threads(threads);
    let (encoder, kept) =
        Encoder::fit_and_keep(tokenizer, options(settings.clone()), documents, &run).unwrap();
    let rows = [kept, documents.into()].map(|it| encoder.transform(it, &run).unwrap());
    (Model::Encoder(encoder.into()).to_bytes().unwrap(), rows)
}

proptest! {
    #![proptest_config(config(1))]

    #[test]
    fn words_get_the_same_ids_in_the_same_order(parts in vec(text(), 40..60)) {
        let documents = documents(&parts);
        for (text_options, vocab) in [
            (json!({}), json!({ "order": "first" })),
            (json!({ "keep_punctuation": true }), json!({ "ngram_range": [1, 2] })),
            (json!({ "unit": "char" }), json!({ "order": "first" })),
            (json!({ "pattern": r"^\w|\b[ab]+" }), json!({ "analyzer": "char_wb", "ngram_range": [2, 3] })),
            (json!({ "language": "zh", "numbers": "N" }), json!({ "order": "first" })),
            (json!({ "phrases": ["a b"], "stop_words": ["w1"], "strip_html": true }), json!({})),
        ] {
            let (tokenizer, settings) = (tokenizer(text_options.clone()), json!({ "vocab": vocab }));
            let [one, three] = [1, 3].map(|it| encoded(&tokenizer, &settings, &documents, it));
            prop_assert!(one.1[0][2].len() > 1000 && one == three, "{}", text_options);
        }
    }

    #[test]
    fn subwords_are_learned_and_applied_alike(parts in vec(text(), 40..60)) {
        let documents = documents(&parts);
        for method in ["bpe", "wordpiece", "unigram"] {
            let recipe = options(json!({ "method": method, "size": 900, "special_tokens": ["<unk>", "w7"] }));
            let [one, three] = [1, 3].map(|it| Subwords::train(&recipe, &documents, &Run::new().with_threads(it)));
            let subwords = Some(one?);
            prop_assert!(subwords == Some(three?), "{}", method);

            let tokenizer = Tokenizer::new(TokenizerOptions { subwords, ..Default::default() })?;
            let [one, three] = [1, 3].map(|it| encoded(&tokenizer, &json!({}), &documents, it));
            prop_assert!(one == three, "{}", method);
            let [one, three] = [1, 3].map(|it| tokenizer.tokenize_batch(&documents, &Run::new().with_threads(it)));
            prop_assert!(one? == three?, "{}", method);
        }
    }
}

#[test]
fn a_long_row_counts_each_term_and_passes_over_unknown_ones() {
    let (run, text) = (Run::new().with_threads(3), "fox hen owl fox ".repeat(50_000));
    let settings = options(json!({ "weighting": { "weight": "count" } }));
    let vectorizer = Vectorizer::fit(&Tokenizer::default(), settings, &["fox fox hen"], &run);
    let matrix = vectorizer.unwrap().transform(&[text], &run).unwrap();
    assert_eq!(matrix.indices, [0, 1]);
    assert_eq!(matrix.values, textmill::Values::Int64(vec![100_000, 50_000]));
}
