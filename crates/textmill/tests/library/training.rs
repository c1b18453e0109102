//! Word vectors from generated corpora.

use serde_json::{Value, json};
use textmill::{Error, Model, Result, Run, Tokenizer, Vectors};

use crate::options;

const METHODS: [&str; 3] = ["skipgram", "cbow", "glove"];

fn groups(words: usize) -> usize {
    (words / 5).min(50)
}

/// Each document draws nine in ten words from one group, and the rest from all. Word `w` is in group
/// `w % groups`, and low numbers are commoner.
fn planted(words: usize, tokens: usize) -> Vec<String> {
    let mut state = 1u64;
    let mut below = move |limit: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % limit
    };
    let (groups, mut documents) = (groups(words), Vec::new());
    for _ in 0..tokens / 20 {
        let own = below(groups);
        let word = |_| {
            let group = if below(10) == 0 { below(groups) } else { own };
            format!("w{}", below(words / groups).min(below(2 * words / groups)) * groups + group)
        };
        documents.push(Vec::from_iter((0..20).map(word)).join(" "));
    }
    documents
}

fn train(documents: &[String], json: Value, threads: usize) -> Result<Vectors> {
    Vectors::train(
        &Tokenizer::default(),
        options(json),
        documents,
        None,
        &Run::new().with_threads(threads),
    )
}

#[test]
fn planted_groups_come_out_nearer_each_other_than_the_rest() {
    for (words, tokens) in [(10, 5000), (50, 20_000), (5000, 300_000)] {
        let (documents, groups) = (planted(words, tokens), groups(words));
        for method in METHODS {
            let epochs = (words == 5000).then_some(8);
            let vectors = train(
                &documents,
                json!({ "method": method, "vector_size": 24, "epochs": epochs }),
                0,
            )
            .unwrap();
            assert_eq!(vectors.vocab().len(), words);
            for word in (0..words).step_by(words / 100 + 1) {
                let mut sums = vec![0.0; groups];
                for other in (0..words.min(1000)).filter(|&other| other != word) {
                    sums[other % groups] +=
                        vectors.similarity(&format!("w{word}"), &format!("w{other}")).unwrap();
                }
                let nearest = (0..groups).max_by(|&a, &b| sums[a].total_cmp(&sums[b]));
                assert_eq!(
                    nearest,
                    Some(word % groups),
                    "{method}, {words} words, w{word}: {sums:?}"
                );
            }
        }
    }
}

#[test]
fn training_gives_the_same_bytes_at_any_thread_count() {
    let documents = planted(2000, 60_000);
    for method in METHODS {
        let bytes = |threads, seed| {
            let vectors = train(
                &documents,
                json!({ "method": method, "vector_size": 19, "epochs": 3, "seed": seed }),
                threads,
            )
            .unwrap();
            let training = vectors.training().unwrap();
            assert!(training.options.parts >= Some(8), "{method} should have work for 7 threads");
            assert!(
                training.losses.len() == 3
                    && training.losses.is_sorted_by(|a, b| a > b && *b > 0.0)
            );
            (vectors.values().to_vec(), Model::Vectors(vectors.into()).to_bytes().unwrap())
        };
        let first = bytes(1, 1);
        assert!(
            first == bytes(2, 1) && first == bytes(7, 1) && first.0 != bytes(2, 2).0,
            "{method}"
        );
    }
}

#[test]
fn the_end_of_a_long_document_is_trained() {
    let text = planted(50, 49_000).join(" ") + &" late words only here".repeat(250);
    for method in METHODS {
        let vectors = train(
            std::slice::from_ref(&text),
            json!({ "method": method, "vector_size": 16, "epochs": 10 }),
            0,
        )
        .unwrap();
        let length: f32 = vectors.get("late").unwrap().iter().map(|value| value * value).sum();
        assert!(length > 0.3, "{method}: {length}");
    }
}

#[test]
fn divergence_is_an_error_that_names_the_remedy() {
    for method in METHODS {
        let json = json!({ "method": method, "learning_rate": 30 });
        let message = train(&planted(50, 5000), json, 2).err().unwrap().to_string();
        assert!(
            message.contains("diverged") && message.contains("lower `learning_rate`"),
            "{message}"
        );
    }
}

#[test]
fn training_starts_from_given_vectors() {
    let initial =
        Vectors::new(["W3", "absent"].into_iter().collect(), vec![1.0, 2.0, 3.0, 4.0]).unwrap();
    for method in METHODS {
        let options = options(
            json!({ "method": method, "vector_size": 2, "epochs": 1, "learning_rate": 1e-7 }),
        );
        let vectors = Vectors::train(
            &Tokenizer::default(),
            options,
            &planted(10, 2000),
            Some(&initial),
            &Run::new(),
        )
        .unwrap();
        let found = vectors.get("w3").unwrap();
        assert!((found[0] - 1.0).abs() + (found[1] - 2.0).abs() < 1e-2, "{method}: {found:?}");
    }
}

#[test]
fn what_cannot_be_trained_is_refused() {
    let documents = planted(10, 2000);
    for (json, cause) in [
        (json!({ "vector_size": 1_000_000_000 }), "`vector_size` must be"),
        (json!({ "window": 0 }), "`window`"),
        (json!({ "sample": 1.5 }), "`sample`"),
        (json!({ "learning_rate": -1 }), "`learning_rate`"),
        (json!({ "parts": 64 }), "`parts`"),
        (json!({ "x_max": 10 }), "glove"),
        (json!({ "min_count": 9999 }), "lower `min_count`"),
    ] {
        assert!(train(&documents, json, 0).err().unwrap().to_string().contains(cause), "{cause}");
    }
    let lone_words = ["a", "b"].repeat(9).into_iter().map(String::from).collect::<Vec<_>>();
    assert!(train(&lone_words, json!({}), 0).err().unwrap().to_string().contains("two words"));
}

#[test]
fn a_watcher_sees_the_loss_and_stops_training() {
    for method in METHODS {
        let run = Run::new()
            .with_threads(3)
            .with_watcher(|it| if it.loss.is_some() { Err(Error::Cancelled) } else { Ok(()) });
        let options = options(json!({ "method": method, "epochs": 100_000 }));
        let outcome =
            Vectors::train(&Tokenizer::default(), options, &planted(500, 20_000), None, &run);
        assert!(matches!(outcome, Err(Error::Cancelled)), "{method}");
    }
}
