//! Any input must give a result or an error: no panic, and no allocation that it cannot justify.
//! `FUZZ_TARGET` names the parser.

#![no_main]

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use serde_json::{Value, json};
use tempfile::TempDir;
use textmill::{
    Averaging, HitOptions, Model, Objective, ReadOptions, Reader, Result, Run, Tokenizer, Vectors,
};

const TEXTS: [&str; 3] = ["the red fox and a red hen", "", "東京の猫が 12 ｱｲ"];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    static TARGET: LazyLock<String> =
        LazyLock::new(|| std::env::var("FUZZ_TARGET").unwrap_or_default());
    let run = Run::new().with_threads(1);
    let _ = match TARGET.as_str() {
        "model" => model(bytes, &run),
        "vectors" => vectors(bytes, &run),
        "dictionary" => dictionary(bytes),
        "tables" => tables(bytes),
        "scanner" => scanner(bytes),
        _ => panic!("FUZZ_TARGET must be model, vectors, dictionary, tables or scanner"),
    };
});

fn saved(name: &str, bytes: &[u8]) -> PathBuf {
    static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().expect("there is a folder"));
    let path = FOLDER.path().join(name);
    fs::write(&path, bytes).expect("the file can be written");
    path
}

fn tokenizer(options: Value) -> Result<Tokenizer> {
    Tokenizer::new(serde_json::from_value(options).expect("the options are valid"))
}

/// The header's length and the checksum are put right, or no change would get past them.
fn model(bytes: &[u8], run: &Run) -> Result<()> {
    let mut file = bytes.to_vec();
    let closing = file.windows(3).position(|window| window == b"]}}");
    if let Some(end) = closing.filter(|&at| at > 8).map(|at| at + 3) {
        let padding = file[end..].iter().take_while(|&&byte| byte == b' ').count();
        file[..8].copy_from_slice(&((end + padding - 8) as u64).to_le_bytes());
    }
    if let Some((body, checksum)) = file.split_last_chunk_mut() {
        *checksum = xxhash_rust::xxh3::xxh3_64(body).to_le_bytes();
    }
    let model = Model::from_bytes(&file)?;
    model.to_bytes()?;
    model.vocab().map(|vocab| vocab.id("fox"));
    let _ = Model::merge(&[model.clone(), model.clone()], true, run);
    match model {
        Model::Tokenizer(tokenizer) => tokenizer.tokenize_batch(&TEXTS, run).map(drop),
        Model::Vocab(vocab) => vocab.sampling_weights(0.75).map(drop),
        Model::Encoder(encoder) => {
            encoder.decode(&encoder.transform(&TEXTS, run)?[0], false).map(drop)
        }
        Model::Vectorizer(vectorizer) => vectorizer.transform(&TEXTS, run).map(drop),
        Model::Vectors(vectors) => vectors.document_vectors(&TEXTS, Averaging::Idf, run).map(drop),
        Model::Classifier(classifier) => {
            classifier.top_terms(0, 3);
            classifier.explain(&TEXTS, None, 3, run)?;
            classifier.predict_top(&TEXTS, 2, run).map(drop)
        }
        Model::Index(index) => {
            index.search(&TEXTS, &HitOptions::default(), run)?;
            index.nearest(&HitOptions::default(), run).map(drop)
        }
    }
}

fn vectors(bytes: &[u8], run: &Run) -> Result<()> {
    let path = saved("vectors", bytes);
    let known =
        Vectors::new(["a", "b", "c"].into_iter().collect(), vec![1.0, 0.0, 0.0, 1.0, 1.0, 1.0])?;
    let _ = known.evaluate(&path, Objective::Add, 10, run);
    Vectors::load(&path, None, run)?.document_vectors(&TEXTS, Averaging::Mean, run).map(drop)
}

/// A user dictionary, compiled or in CSV. It needs an installed IPADIC.
fn dictionary(bytes: &[u8]) -> Result<()> {
    let is_compiled = bytes.get(4..8) == Some(&[102, 0, 0, 0]);
    let path = saved(if is_compiled { "user.dic" } else { "user.csv" }, bytes);
    let japanese = tokenizer(json!({ "language": "ja", "dictionary": [path], "lemmatize": true }))?;
    japanese.tokenize_with_features(TEXTS[2]).map(drop)
}

fn tables(bytes: &[u8]) -> Result<()> {
    for name in ["a.csv", "a.tsv", "a.jsonl", "a.txt"] {
        let reader = Reader::new([saved(name, bytes)], ReadOptions::default())?;
        reader.documents().take_while(Result::is_ok).count();
        let _ = reader
            .examples(None)
            .read_all(|documents| Ok(documents.take_while(Result::is_ok).count()));
    }
    Ok(())
}

/// The fast path must give the tokens of the plain one.
fn scanner(bytes: &[u8]) -> Result<()> {
    static TOKENIZERS: LazyLock<Vec<Tokenizer>> = LazyLock::new(|| {
        let cleaning = |language: &str| {
            json!({
                "strip_html": true, "strip_ruby": true, "urls": "U", "emails": "E", "numbers": "N",
                "sentences": true, "language": language, "stop_words": true, "phrases": ["x y"],
            })
        };
        let plain = [
            json!({}),
            json!({ "unit": "char" }),
            json!({ "keep_punctuation": true, "normalize": "nfkc" }),
        ];
        let all = plain.into_iter().chain(["fr", "zh", "ja"].map(cleaning));
        all.map(|options| tokenizer(options).expect("IPADIC is installed")).collect()
    });
    let text = String::from_utf8_lossy(bytes);
    for tokenizer in &*TOKENIZERS {
        let (fast, plain) = (tokenizer.tokenize(&text)?, tokenizer.tokenize_with_offsets(&text)?);
        assert!(fast.iter().eq(plain.iter().map(|token| &token.text)), "{:?}", tokenizer.options());
    }
    Ok(())
}
