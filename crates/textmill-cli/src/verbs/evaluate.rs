use std::path::PathBuf;

use clap::{Args, Command};
use serde_json::{Map, Value, json};
use textmill::{Classifier, Error, Evaluation, Model, Objective, Output, Result, Vectors};

use crate::files::{Dictionaries, Reading};
use crate::job::Job;

#[derive(Args)]
pub struct Evaluate {
    /// A classifier, or vectors in any format.
    model: PathBuf,

    /// For a classifier, labelled documents. For vectors, analogies or word pairs with ratings.
    #[arg(required = true)]
    files: Vec<PathBuf>,

    /// For a classifier, the column that holds the labels, as in train.
    #[arg(long, value_name = "COLUMN")]
    label: Option<String>,

    /// For vectors, how analogies are answered.
    #[arg(long, default_value = "add")]
    method: Objective,

    /// For vectors, use only this many of the first, commonest words.
    #[arg(long, default_value = "300000", value_name = "N")]
    restrict_vocab: usize,

    /// Write JSON; for vectors, with each kind of analogy.
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    dictionaries: Dictionaries,

    #[command(flatten)]
    reading: Reading,
}

impl Evaluate {
    pub fn run(self, job: &Job) -> Result<()> {
        // Vectors come in other formats too, and their reader says what is wrong with a file.
        let report = match self.model.is_file().then(|| Model::load(&self.model)) {
            Some(Ok(Model::Classifier(model))) => self.classifier(&model, job)?,
            _ => self.vectors(job)?,
        };
        let mut output = Output::stdout();
        output.write(report.as_bytes())?;
        output.finish()
    }

    fn classifier(self, model: &Classifier, job: &Job) -> Result<String> {
        refuse(job, &["method", "restrict_vocab"], "word vectors")?;
        job.find_dictionaries(Some(model.tokenizer()))?;
        let scores =
            model.evaluate(self.reading.reader(self.files)?.examples(self.label), &job.run)?;
        Ok(if self.json { format!("{:#}\n", json!(scores)) } else { scores.to_string() })
    }

    fn vectors(self, job: &Job) -> Result<String> {
        let vectors = Vectors::load(&self.model, None, &job.run)?;
        let reading = Reading::augment_args(Command::new(""));
        let ids = reading.get_arguments().map(|option| option.get_id().as_str());
        refuse(job, &Vec::from_iter(ids.chain(["label", "dictionary"])), "a classifier")?;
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
        Ok(if self.json { format!("{:#}\n", Value::from(all)) } else { table })
    }
}

/// Fails if one of these options, which are for another kind of model, was typed.
fn refuse(job: &Job, ids: &[&str], kind: &str) -> Result<()> {
    match ids.iter().find(|id| job.is_given(id)) {
        Some(id) => Err(Error::Invalid(format!("`{id}` is for {kind}; leave it out"))),
        None => Ok(()),
    }
}
