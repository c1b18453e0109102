//! Stop words, stems, lemmas, elisions and phrases. Japanese needs a dictionary, so its tests are in
//! Python.

use std::fs;

use serde_json::{Value, json};
use textmill::{Encoder, Model, Run, Tokenizer, Vectors, stop_words};

use crate::{options, tokenizer, tokens};

fn split(json: Value, text: &str) -> String {
    tokens(&tokenizer(json), text).join(" ")
}

fn refusal(json: Value) -> String {
    Tokenizer::new(options(json)).err().unwrap().to_string()
}

#[test]
fn stop_lists_keep_content_and_negations() {
    let stopped =
        |language: &str, text| split(json!({ "language": language, "stop_words": true }), text);
    assert_eq!(stopped("en", "the fire system is not working"), "fire system not working");
    assert_eq!(stopped("English", "It’s of the no doesn’t won"), "no doesn't won");
    assert_eq!(stopped("de", "Das ist kein Hund und nicht für mich"), "kein hund nicht");
    assert_eq!(stopped("pt-BR", "ele não é o rei"), "não rei");
    assert_eq!(stopped("fr", "l'homme n’est pas là qu'aujourd'hui"), "homme n' pas là aujourd'hui");
    assert_eq!(stopped("it", "dell'anno non c'è"), "anno non");
    assert_eq!(stopped("ca", "l'home porta'l"), "home porta");
    assert_eq!(stopped("ru", "это не он"), "это не");
    assert_eq!(stopped("zh", "我不是你的猫"), "不是 猫");
    let cased =
        json!({ "language": "de", "stop_words": true, "lowercase": false, "strip_accents": true });
    assert_eq!(split(cased, "Für den König"), "Konig");
    for language in "ar ca da de en es fi fr he hu id it nl no pt ro ru sv tr zh".split(' ') {
        assert!(stop_words(language).unwrap().len() > 40, "{language}");
    }
}

#[test]
fn stop_words_go_before_stems() {
    let json = json!({ "language": "en", "stop_words": ["this", "was", "because"], "stem": true });
    assert_eq!(split(json, "this was because cats ran"), "cat ran");
}

#[test]
fn stems_see_the_accents_that_are_stripped() {
    assert_eq!(
        split(json!({ "language": "fr", "stem": true, "strip_accents": true }), "générées"),
        "gener"
    );
}

#[test]
fn turkish_has_its_own_lower_case() {
    assert_eq!(split(json!({ "language": "tr" }), "IRMAK İzmir"), "ırmak izmir");
}

#[test]
fn english_lemmas() {
    let text = "mice were running and the children's bed was better news as it goes";
    let wanted = "mouse be run and the children's bed be good news as it go";
    assert_eq!(split(json!({ "language": "en", "lemmatize": true }), text), wanted);
    let cased = json!({ "language": "en", "lemmatize": true, "lowercase": false });
    assert_eq!(split(cased, "Mice AIDS"), "Mouse AIDS");
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let folder = tempfile::tempdir().unwrap();
    let with = |name: &str, contents: &str| {
        fs::write(folder.path().join(name), contents).unwrap();
        json!({ "lemmatize": folder.path().join(name) })
    };
    for (name, contents) in [
        ("a.tsv", "Häuser\tHaus\nging\tgehen\n"),
        ("b.csv", "\u{FEFF}form;lemma\r\n\r\n\"Häuser\";\"Haus\"\r\nging;gehen"),
        ("c.txt", "Häuser Haus\nging  gehen\nging gang"),
        ("d.json", r#"{"Häuser": "Haus", "ging": "gehen"}"#),
    ] {
        assert_eq!(split(with(name, contents), "Häuser ging da"), "haus gehen da", "{name}");
    }
    assert!(refusal(with("e.tsv", "a\tb\nc\n")).contains("line 2"));
    assert!(
        refusal(with("f.tsv", "go\twent\ngo\tgone\ngo\tgoes\n")).contains("put the form first")
    );
}

#[test]
fn what_a_language_lacks_is_refused_with_what_there_is() {
    assert!(refusal(json!({ "stem": true })).contains("needs a `language`: one of ar, az, ca"));
    assert!(refusal(json!({ "stop_words": true })).contains("needs a `language`"));
    assert!(
        refusal(json!({ "language": "ko", "stop_words": true }))
            .contains("not built in for ko, only for ar")
    );
    assert!(refusal(json!({ "language": "de", "lemmatize": true })).contains("only for en, ja"));
    assert!(refusal(json!({ "language": "jp" })).contains("ISO 639-1"));
    assert!(refusal(json!({ "stop_words": "english" })).contains("takes true"));
    assert!(refusal(json!({ "keep_pos": ["名詞"] })).contains("`language` ja"));
    assert!(refusal(json!({ "phrase_passes": 2 })).contains("need `phrases`"));
    assert!(
        refusal(json!({ "phrases": true, "phrase_scoring": "npmi", "phrase_threshold": 10 }))
            .contains("-1")
    );
}

#[test]
fn chinese_takes_user_words_and_leaves_other_scripts_whole() {
    let text = "我们中出了一个叛徒，２０２４年 Café在Москва";
    assert_eq!(
        split(json!({ "language": "zh" }), text),
        "我们 中出 了 一个 叛徒 2024 年 café 在 москва"
    );
    let json =
        json!({ "language": "zh", "user_words": ["出了 100000 v", "一个叛徒"], "numbers": "N" });
    assert_eq!(split(json, text), "我们 中 出了 一个叛徒 N 年 café 在 москва");
}

fn corpus() -> Vec<String> {
    (0..200).map(|n| format!("w{n} New York Times x{n}. y{n} new york z{n}, 7 hot air")).collect()
}

fn learned(extra: Value, documents: &Vec<String>) -> Tokenizer {
    let mut json = json!({ "phrases": true, "phrase_scoring": "npmi", "phrase_threshold": 0.6, "numbers": "N" });
    json.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
    tokenizer(json).fit(documents, &Run::new()).unwrap()
}

#[test]
fn each_pass_makes_longer_phrases() {
    let text = "the New York Times in New York, 7 hot air";
    let split =
        |passes| tokens(&learned(json!({ "phrase_passes": passes }), &corpus()), text).join(" ");
    assert_eq!(split(1), "the new_york times in new_york N hot_air");
    assert_eq!(split(2), "the new_york_times in new_york N hot_air");
    let unfitted = tokenizer(json!({ "phrases": true })).tokenize("a").err().unwrap();
    assert!(unfitted.to_string().contains("fit it first"));
}

#[test]
fn a_token_that_looks_like_a_phrase_changes_no_score() {
    let phrases = |token: &str| {
        let documents = [corpus(), vec![token.into(); 5000]].concat();
        learned(json!({ "phrase_passes": 2 }), &documents).options().phrases.clone()
    };
    assert_eq!(phrases("hot_air"), phrases("balloon"));
}

#[test]
fn a_model_learns_and_keeps_its_own_phrases() {
    let json = json!({ "phrases": true, "phrase_scoring": "npmi", "phrase_threshold": 0.9, "language": "en", "stem": true });
    let (unfitted, documents) = (tokenizer(json), corpus());
    let saved = [1, 2, 7].map(|threads| {
        let run = Run::new().with_threads(threads);
        let encoder = Encoder::fit(&unfitted, Default::default(), &documents, &run).unwrap();
        assert_eq!(run.take_summary().documents, 200);
        assert_eq!(encoder.vocab().get("york"), None);
        Model::Encoder(encoder.into()).to_bytes().unwrap()
    });
    assert!(saved[0] == saved[1] && saved[0] == saved[2]);
    let model = Model::from_bytes(&saved[0]).unwrap();
    assert_eq!(tokens(model.tokenizer().unwrap(), "New York cats"), ["new_york", "cat"]);

    let vectors = Vectors::train(
        &unfitted,
        options(json!({ "vector_size": 4 })),
        &documents,
        None,
        &Run::new(),
    )
    .unwrap();
    assert_eq!(vectors.get("New York").unwrap(), vectors.get("new_york").unwrap());
    assert_eq!(vectors.get("Times").unwrap(), vectors.get("time").unwrap());
}

#[test]
fn a_long_table_is_saved_whole() {
    let table: serde_json::Map<_, _> =
        (0..20_000).map(|n| (format!("form{n}"), json!(format!("l{n}")))).collect();
    let original = tokenizer(json!({ "lemmatize": table, "phrases": ["Form1 form2"] }));
    let loaded =
        Model::from_bytes(&Model::Tokenizer(original.clone()).to_bytes().unwrap()).unwrap();
    assert_eq!(loaded.tokenizer().unwrap().options(), original.options());
    assert_eq!(tokens(loaded.tokenizer().unwrap(), "form1 form2 form19999"), ["l1_l2", "l19999"]);
}

/// Models name the table and do not hold it.
#[test]
fn the_english_table_is_frozen() {
    let table = include_bytes!("../../data/english-lemmas.zst");
    assert_eq!(xxhash_rust::xxh3::xxh3_64(table), 1083143713136879777);
}
