//! The model file. The fixtures stand for every file that a release has written: they never change.

use serde_json::json;
use textmill::{Model, Run, Values};

use crate::tokens;

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/fixtures/v1/{name}.tm", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn load(name: &str) -> Model {
    Model::from_bytes(&fixture(name)).unwrap()
}

fn row(name: &str, text: &str) -> (Vec<u32>, Vec<f64>) {
    let Model::Vectorizer(vectorizer) = load(name) else { panic!("{name} is no vectorizer") };
    let matrix = vectorizer.transform(&[text], &Run::new()).unwrap();
    let Values::Float64(values) = matrix.values else { panic!("{name} gives another type") };
    (matrix.indices, values.iter().map(|value| (value * 1e4).round() / 1e4).collect())
}

#[test]
fn version_1_opens_whole() {
    assert_eq!(
        tokens(load("tokenizer").tokenizer().unwrap(), "The Café, ﬁne"),
        ["cafe", ",", "fine"]
    );
    let vocab = load("vocab").vocab().unwrap().clone();
    assert!(vocab.tokens().iter().eq(["<pad>", "<unk>", "red", "fox", "hen"]));
    assert_eq!([vocab.counts(), vocab.document_counts()], [[0, 0, 3, 1, 1], [0, 0, 2, 1, 1]]);

    let Model::Encoder(encoder) = load("encoder") else { panic!("no encoder") };
    let rows = encoder.transform(&["nasa visits Mars"], &Run::new()).unwrap();
    assert_eq!(encoder.pad(&rows).unwrap().ids, [0, 2, 4, 1, 5, 3]);
    assert_eq!(json!(encoder.options().vocab.vocabulary)[4], "NASA");

    // All three were fitted on "red fox" and "red red hen".
    assert_eq!(row("vectorizer", "red hen"), (vec![0, 2, 4], vec![0.4494, 0.6317, 0.6317]));
    assert_eq!(row("bm25", "fox"), (vec![1], vec![0.3798]));
    assert_eq!(row("hashed", "fox fox").1, [2.8109]);
}

#[test]
fn version_1_vectors_open_whole() {
    let (Model::Vectors(trained), Model::Vectors(imported)) = (load("trained"), load("imported"))
    else {
        panic!("no vectors")
    };
    assert_eq!(
        (imported.get("Ice cream").unwrap(), imported.find("CAT")),
        (&[0.5, -2.0][..], None)
    );
    assert_eq!(
        (trained.get("RED").unwrap(), trained.vocab().counts()),
        (&[-0.13181049, 0.44356418][..], &[15, 5, 5][..])
    );
    let training = trained.training().unwrap();
    assert_eq!(
        (training.documents, training.losses.len(), training.options.window),
        (10, 3, Some(2))
    );
}

#[test]
fn saving_what_was_loaded_gives_the_same_bytes() {
    for name in
        ["tokenizer", "vocab", "encoder", "vectorizer", "bm25", "hashed", "trained", "imported"]
    {
        let saved = load(name).to_bytes().unwrap();
        assert_eq!(Model::from_bytes(&saved).unwrap().to_bytes().unwrap(), saved, "{name}");
        assert_eq!((8 + u64::from_le_bytes(*saved.first_chunk().unwrap())) % 64, 0);
    }
}

#[test]
fn any_damage_is_an_error() {
    let whole = fixture("vectorizer");
    for at in 0..whole.len() {
        let message = Model::from_bytes(&whole[..at]).err().unwrap().to_string();
        assert!(message.contains("cut off"), "{at}: {message}");
        let mut changed = whole.clone();
        changed[at] ^= 1 << (at % 8);
        assert!(Model::from_bytes(&changed).is_err(), "{at}");
    }
    let message = Model::from_bytes(b"token\tcount\nthe\t5\n").err().unwrap().to_string();
    assert!(message.contains("not a textmill model"), "{message}");
}

#[test]
fn a_newer_file_asks_for_an_upgrade() {
    let (mut file, key) = (fixture("encoder"), br#"format_version\":"#);
    let at = file.windows(key.len()).position(|found| found == key).unwrap();
    file[at + key.len()] = b'9';
    assert!(Model::from_bytes(&file).err().unwrap().to_string().contains("upgrade textmill"));
}

fn load_forged(mut file: Vec<u8>) -> textmill::Result<Model> {
    let (body, checksum) = file.split_last_chunk_mut().unwrap();
    *checksum = xxhash_rust::xxh3::xxh3_64(body).to_le_bytes();
    Model::from_bytes(&file)
}

/// Its counts would be added to each other, past the totals that were checked.
#[test]
fn a_vocabulary_that_holds_a_term_twice_is_not_merged() {
    let (tokenizer, run) = (textmill::Tokenizer::default(), Run::new());
    let fitted = textmill::Vectorizer::fit(&tokenizer, Default::default(), &["fox hen"], &run);
    let mut file = Model::Vectorizer(fitted.unwrap().into()).to_bytes().unwrap();
    let at = file.windows(6).position(|found| found == b"foxhen").unwrap();
    file[at..at + 3].copy_from_slice(b"hen");
    let model = load_forged(file).unwrap();
    let message = Model::merge(&[model.clone(), model], false, &run).err().unwrap().to_string();
    assert!(message.contains("do not agree"), "{message}");
}

/// A checksum only finds accidents. Numbers that were forged must not cause a panic either.
#[test]
fn forged_arrays_give_a_model_or_an_error() {
    let (texts, run) = (["the red fox"], Run::new().with_threads(1));
    for name in ["bayes", "bm25", "encoder", "index", "linear"] {
        let whole = fixture(name);
        let data = 8 + u64::from_le_bytes(whole[..8].try_into().unwrap()) as usize;
        for start in (data..whole.len() - 16).step_by(4) {
            let mut file = whole.clone();
            file[start..start + 8].fill(0xFF);
            let Ok(model) = load_forged(file) else { continue };
            let _ = Model::merge(&[model.clone(), model.clone()], true, &run);
            let rows = match model {
                Model::Classifier(it) => it.predict(&texts, &run).map(|rows| rows.len()),
                Model::Vectorizer(it) => it.transform(&texts, &run).map(|matrix| matrix.rows()),
                Model::Encoder(it) => it.transform(&texts, &run).map(|rows| rows.len()),
                Model::Index(it) => {
                    it.search(&texts, &Default::default(), &run).map(|hits| hits.len())
                }
                _ => unreachable!(),
            };
            assert_eq!(rows.unwrap(), 1, "{name} at {start}");
        }
    }
}
