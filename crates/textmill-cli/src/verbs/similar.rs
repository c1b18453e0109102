use std::path::PathBuf;

use clap::Args;
use textmill::{Output, Query, Reader, Result, SearchOptions, Term, Vectors};

use crate::files::or_stdin;
use crate::job::Job;

#[derive(Args)]
pub struct Similar {
    /// Vectors in any format.
    vectors: PathBuf,

    /// The words to be near. Without any, each line of standard input is a query, and each hit
    /// starts with that line's number from 0.
    words: Vec<String>,

    /// A word to be far from. It may be repeated.
    #[arg(long, value_name = "WORD")]
    negative: Vec<String>,

    /// Print the word that fits the others least.
    #[arg(long, requires = "words", conflicts_with_all = ["negative", "to"])]
    odd_one_out: bool,

    /// Print each word's cosine with this one.
    #[arg(long, value_name = "WORD", requires = "words", conflicts_with = "negative")]
    to: Option<String>,

    /// Read only this many of the first words.
    #[arg(long, value_name = "N")]
    limit: Option<usize>,

    #[command(flatten)]
    options: SearchOptions,
}

impl Similar {
    pub fn run(self, job: &Job) -> Result<()> {
        let (vectors, mut output) =
            (Vectors::load(&self.vectors, self.limit, &job.run)?, Output::stdout());
        let words = Vec::from_iter(self.words.iter().map(String::as_str));
        if self.odd_one_out {
            output.write(format!("{}\n", vectors.doesnt_match(&words)?).as_bytes())?;
        } else if let Some(other) = &self.to {
            for word in words {
                output.write(
                    format!("{word}\t{:.6}\n", vectors.similarity(word, other)?).as_bytes(),
                )?;
            }
        } else {
            let (numbers, queries): (Vec<_>, Vec<_>) = self.queries()?.into_iter().unzip();
            for (number, hits) in
                numbers.iter().zip(vectors.most_similar(&queries, &self.options, &job.run)?)
            {
                for (row, score) in hits {
                    let word = &vectors.vocab().tokens()[row as usize];
                    output.write(
                        format!("{number}{}\t{score:.6}\n", textmill::as_field(word)).as_bytes(),
                    )?;
                }
            }
        }
        output.finish()
    }

    /// Each query, after what its hits start with.
    fn queries(&self) -> Result<Vec<(String, Query)>> {
        let terms = |words: &[String]| words.iter().cloned().map(Term::Word).collect();
        let query = |positive| Query { positive, negative: terms(&self.negative) };
        if !self.words.is_empty() {
            return Ok(vec![(String::new(), query(terms(&self.words)))]);
        }
        let mut lines = Vec::new();
        for batch in Reader::new(or_stdin(Vec::new())?, Default::default())?.documents() {
            lines.extend(
                batch?
                    .strings()
                    .iter()
                    .map(|line| Vec::from_iter(line.split_ascii_whitespace().map(Term::from))),
            );
        }
        let asked = lines.into_iter().enumerate().filter(|(_, words)| !words.is_empty());
        Ok(asked.map(|(number, words)| (format!("{number}\t"), query(words))).collect())
    }
}
