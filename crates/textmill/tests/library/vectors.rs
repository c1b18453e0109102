//! Searching word vectors, and their files.

use std::sync::Arc;

use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::json;
use textmill::{Model, Query, Result, Run, Term, Vectors};

use crate::generated::config;
use crate::options;

fn numbered(values: Vec<f32>, size: usize) -> Vectors {
    Vectors::new((0..values.len() / size).map(|row| format!("w{row}")).collect(), values).unwrap()
}

fn load(contents: impl AsRef<[u8]>, limit: Option<usize>, run: &Run) -> Result<Arc<Vectors>> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, contents).unwrap();
    Vectors::load(&file, limit, run)
}

#[track_caller]
fn gives(contents: impl AsRef<[u8]>, keys: &[&str], values: &[f32]) {
    let vectors = load(contents, None, &Run::new()).unwrap();
    assert_eq!(
        (&Vec::from_iter(vectors.vocab().tokens().iter())[..], vectors.values()),
        (keys, values)
    );
}

#[track_caller]
fn fails(contents: impl AsRef<[u8]>, parts: &[&str]) {
    let message = load(contents, None, &Run::new()).err().unwrap().to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

proptest! {
    #![proptest_config(config(40))]

    /// The first search of new vectors scores every row; later ones go through the 8-bit copy.
    #[test]
    fn the_fast_search_equals_a_full_scan(
        values in vec(prop_oneof![9 => -1.0..1.0f32, 3 => Just(0.0), 1 => -50.0..50.0f32], 600..4000),
        size in 1..40usize,
        topn in 0..30usize,
        method in prop::sample::select(vec!["add", "mul"]),
        restrict_vocab in prop::option::of(0..700usize),
    ) {
        let (values, run) = (&values[..values.len() / size * size], Run::new());
        let options = options(json!({ "topn": topn, "method": method, "restrict_vocab": restrict_vocab }));
        let word = |row: usize| Term::Word(format!("w{row}"));
        let queries = Vec::from_iter((0..9).map(|row| Query { positive: vec![word(row), word(row + 1)], negative: vec![word(row + 2); row % 2] }));
        let fast = numbered(values.into(), size).most_similar(&queries, &options, &run).unwrap();
        for (query, fast) in queries.into_iter().zip(fast) {
            prop_assert_eq!(&numbered(values.into(), size).most_similar(&[query], &options, &run).unwrap()[0], &fast);
        }
    }

    #[test]
    fn every_format_gives_back_the_same_bits(values in vec(prop::num::f32::NORMAL | prop::num::f32::SUBNORMAL | prop::num::f32::ZERO, 12), size in 1..5usize) {
        let (vectors, folder, run) = (Arc::new(numbered(values, size)), tempfile::tempdir().unwrap(), Run::new());
        for name in ["v.tm", "v.vec", "v.glove", "v.bin", "v.bin.gz", "glove.txt.zst"] {
            vectors.save(folder.path().join(name), &run).unwrap();
            for (limit, rows) in [(None, 12 / size), (Some(2), 2)] {
                let loaded = Vectors::load(folder.path().join(name), limit, &run).unwrap();
                prop_assert_eq!(loaded.values(), &vectors.values()[..rows * size], "{}", name);
                prop_assert!(loaded.vocab().tokens().iter().eq(vectors.vocab().tokens().iter().take(rows)));
            }
        }
    }
}

proptest! {
    #![proptest_config(config(1000))]

    #[test]
    fn no_file_makes_the_reader_panic(contents in "([0-3] [0-3]\n)?[a12 .\n\t\r\0é-]{0,30}") {
        if let Ok(vectors) = load(contents, None, &Run::new()) {
            prop_assert_eq!(vectors.values().len(), vectors.vocab().len() * vectors.vector_size());
        }
    }
}

#[test]
fn text_files_load_as_people_have_them() {
    gives("a\u{A0}b 1 2\n2010 3 4", &["a\u{A0}b", "2010"], &[1.0, 2.0, 3.0, 4.0]);
    gives("\u{FEFF}2 2\r\na 1 2 \r\n\r\nb\t3  4e0\r\n\r\n", &["a", "b"], &[1.0, 2.0, 3.0, 4.0]);
    gives("a 1 2\n. . . 3 4\n", &["a", ". . ."], &[1.0, 2.0, 3.0, 4.0]);
}

#[test]
fn the_first_of_a_repeated_key_is_kept_and_the_summary_says_so() {
    let run = Run::new();
    let vectors = load("a 1 1\nb 2 2\na 3 3\nc 4 4\n", None, &run).unwrap();
    assert_eq!(vectors.values(), [1.0, 1.0, 2.0, 2.0, 4.0, 4.0]);
    assert!(run.take_summary().hints[0].contains("repeated key"));
}

#[test]
fn damage_is_reported_with_its_place() {
    fails("a 1 2 3\nb 5\n", &["line 2", "1 of 3 values", "cut short"]);
    fails("2 3\na 1 2 3\nb 1 2 3 4\n", &["line 3", "4 values"]);
    fails("a 1 2\nb 1 nan\nc 1 2\n", &["line 2", "\"nan\""]);
    fails("2 2\na 1,5 2,5\nb 1 2\n", &["line 2", "\"1,5\""]);
    fails(
        String::from_iter((0..200_000).map(|row| format!("w{row} 1 2\n"))) + "x 1\ny 1 2\n",
        &["line 200001"],
    );
    fails("999999999999999 2\na 1 2\n", &["there are 1", "cut short"]);
    fails("1 2\na 1 2\nb 1 2\n", &["there are more"]);
    fails("3 999999999999\n", &["line 1"]);
    fails([b"2 1\na ", &1f32.to_le_bytes()[..], b"\nb \0"].concat(), &["byte 10", "cut short"]);
    fails([793_712_314i32, 12].map(i32::to_le_bytes).concat(), &["fastText", ".vec"]);
    fails("just some words\n", &["line 1"]);
    fails("", &["empty"]);
}

#[test]
fn a_key_with_a_space_comes_back_or_is_refused() {
    let vectors =
        Arc::new(Vectors::new(["ice cream"].into_iter().collect(), vec![1.0, 2.0]).unwrap());
    let (folder, run) = (tempfile::tempdir().unwrap(), Run::new());
    for name in ["v.txt", "v.bin"] {
        assert!(
            vectors
                .save(folder.path().join(name), &run)
                .unwrap_err()
                .to_string()
                .contains("\"ice cream\"")
        );
    }
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 0);
    vectors.save(folder.path().join("v.tm"), &run).unwrap();
    assert!(
        Vectors::load(folder.path().join("v.tm"), None, &run).unwrap().find("ice cream").is_some()
    );
}

#[test]
fn mapped_vectors_check_their_size_and_on_request_their_checksum() {
    let mut bytes = Model::Vectors(numbered(vec![1.0; 64], 8).into()).to_bytes().unwrap();
    fails(&bytes[..bytes.len() - 1], &["cut off"]);
    *bytes.last_mut().unwrap() ^= 1;
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    assert!(Model::load(&file).is_ok());
    assert!(Model::load_verified(&file).err().unwrap().to_string().contains("checksum"));
}
