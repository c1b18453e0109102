//! TF-IDF of a file with a document a line: `cargo run --release --example tfidf FILE [N]`, where N
//! is the longest n-gram. The benchmark times the Rust interface with it.

use std::time::Instant;

use textmill::{Run, Tokenizer, Values, Vectorizer, VectorizerOptions};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let text = std::fs::read_to_string(arguments.next().ok_or("name a file of text")?)?;
    let documents: Vec<&str> = text.lines().collect();
    let mut options = VectorizerOptions::default();
    options.vocab.ngram_range.1 = arguments.next().map_or(Ok(1), |longest| longest.parse())?;

    let start = Instant::now();
    let (_, matrix) =
        Vectorizer::fit_transform(&Tokenizer::default(), options, &documents, &Run::new())?;
    let seconds = start.elapsed().as_secs_f64();

    let Values::Float64(values) = &matrix.values else {
        unreachable!("TF-IDF is float64 by default")
    };
    let (rows, columns, sum) = (matrix.rows(), matrix.columns, values.iter().sum::<f64>());
    println!(
        "{rows} rows, {columns} columns, {} values with the sum {sum}, in {seconds} s",
        values.len()
    );
    Ok(())
}
