//! Models as a release saved them. The classifiers and indexes were fitted on "red fox",
//! "red red hen" and "old owl".

use serde_json::json;
use textmill::{Model, Run};

fn load(name: &str) -> Model {
    let path = format!("{}/tests/fixtures/v1/{name}.tm", env!("CARGO_MANIFEST_DIR"));
    let saved = Model::load(path).unwrap().to_bytes().unwrap();
    let model = Model::from_bytes(&saved).unwrap();
    assert_eq!(model.to_bytes().unwrap(), saved, "{name}");
    model
}

fn rounded(value: f64) -> f64 {
    (value * 1e4).round() / 1e4
}

#[test]
fn version_1_classifiers_open_whole() {
    for (name, classes, chances) in [
        ("linear", json!([false, true]), &[0.0378, 0.9622][..]),
        ("bayes", json!([1, 2, 3]), &[0.4686, 0.2275, 0.3039]),
        ("embedding", json!(["a", "b", "c"]), &[0.3224, 0.4789, 0.1988]),
    ] {
        let Model::Classifier(model) = load(name) else { panic!("{name} is no classifier") };
        let found = model.probabilities(&["red hen"], &Run::new()).unwrap();
        assert_eq!(Vec::from_iter(found.into_iter().map(rounded)), chances);
        assert_eq!(json!(model.classes()), classes);
        assert_eq!(model.held_out().map(|it| it.documents), (name == "linear").then_some(2));
    }
}

#[test]
fn version_1_indexes_open_whole() {
    for (name, hits) in [
        ("index", &[(1, 0.5936), (0, 0.2009)][..]),
        ("vector-index", &[(1, 0.9899), (0, 0.8944), (2, 0.4472)]),
    ] {
        let Model::Index(index) = load(name) else { panic!("{name} is no index") };
        let found = index.search(&["red hen"], &Default::default(), &Run::new()).unwrap();
        let found = found[0].iter().map(|&(row, score)| (row, rounded(score.into())));
        assert_eq!(Vec::from_iter(found), hits);
        assert_eq!(&index.openings()[2], "old owl");
    }
}

/// Fitted on "The red foxes 1", "red foxes 2" and "old owls", with a `min_count` of 2.
#[test]
fn version_1_text_options_and_kept_counts_open_whole() {
    let model = load("kept-counts");
    let tokens = crate::tokens(model.tokenizer().unwrap(), "<p>the 3 red foxes were running");
    assert_eq!(tokens, ["N", "red_fox", "run"]);
    let twice = Model::merge(&[model.clone(), model], false, &Run::new()).unwrap();
    let wanted = ["<pad>", "<unk>", "N", "red_fox", "old", "owl"];
    assert!(twice.vocab().unwrap().tokens().iter().eq(wanted));
}
