//! The library through its public interface. Comparisons with peers are in the Python tests.

mod cleaning;
mod counting;
mod generated;
mod labels;
mod languages;
mod long;
mod models;
mod reading;
mod released;
mod report;
mod scanner;
mod subwords;
mod tokens;
mod training;
mod vectors;

use serde::de::DeserializeOwned;
use serde_json::Value;
use textmill::Tokenizer;

/// Options written as JSON, which is shorter than a struct with defaults.
fn options<T: DeserializeOwned>(json: Value) -> T {
    serde_json::from_value(json).unwrap()
}

fn tokenizer(json: Value) -> Tokenizer {
    Tokenizer::new(options(json)).unwrap()
}

fn tokens(tokenizer: &Tokenizer, text: &str) -> Vec<String> {
    tokenizer.tokenize(text).unwrap().iter().map(String::from).collect()
}
