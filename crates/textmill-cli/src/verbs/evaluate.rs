use std::path::PathBuf;

use clap::Args;
use serde_json::{Map, Value, json};
use textmill::{Evaluation, Objective, Output, Result, Vectors};

use crate::job::Job;

#[derive(Args)]
pub struct Evaluate {
    /// Vectors in any format.
    model: PathBuf,

    /// Files of analogies, or of word pairs with ratings.
    #[arg(required = true)]
    files: Vec<PathBuf>,

    /// How analogies are answered.
    #[arg(long, default_value = "add")]
    method: Objective,

    /// Use only this many of the first, commonest words.
    #[arg(long, default_value = "300000", value_name = "N")]
    restrict_vocab: usize,

    /// Write JSON, with each kind of analogy.
    #[arg(long)]
    json: bool,
}

impl Evaluate {
    pub fn run(self, job: &Job) -> Result<()> {
        let vectors = Vectors::load(&self.model, None, &job.run)?;
        let (mut table, mut all) =
            (String::from("file\tmeasure\tscore\tcovered\ttotal\tcoverage\n"), Map::new());
        for path in &self.files {
            let found = vectors.evaluate(path, self.method, self.restrict_vocab, &job.run)?;
            let Evaluation { measure, score, covered, total, coverage, .. } = found;
            table += &format!(
                "{}\t{measure}\t{score:.4}\t{covered}\t{total}\t{coverage:.4}\n",
                path.display()
            );
            all.insert(path.display().to_string(), json!(found));
        }
        let mut output = Output::stdout();
        output.write(
            if self.json { format!("{:#}\n", Value::from(all)) } else { table }.as_bytes(),
        )?;
        output.finish()
    }
}
