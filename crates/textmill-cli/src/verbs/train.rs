use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use serde_json::json;
use textmill::{
    Classifier, ClassifierOptions, Model, Output, Overall, Result, Tokenizer, TokenizerOptions,
    Vectors, as_field,
};

use crate::files::{Input, open_model, refuse_overlap};
use crate::job::Job;

#[derive(Args)]
pub struct Train {
    /// Keep the model in this .tm file.
    #[arg(long, short, visible_alias = "save", value_name = "FILE")]
    output: Option<PathBuf>,

    /// The column that holds the labels, by name or by number from 1. By default the one called
    /// label; in plain text, the __label__ words or the names of the folders.
    #[arg(long, value_name = "COLUMN")]
    label: Option<String>,

    /// Also list this many of the terms that weigh most for each class.
    #[arg(long, value_name = "N")]
    explain: Option<usize>,

    /// Write the held-out scores as JSON.
    #[arg(long, conflicts_with = "explain")]
    json: bool,

    #[command(flatten, next_help_heading = "Model")]
    options: ClassifierOptions,

    /// For embedding, word vectors to start from, in any format.
    #[arg(long, value_name = "FILE")]
    initial: Option<PathBuf>,

    #[command(flatten)]
    input: Input,

    #[command(flatten, next_help_heading = "Tokens")]
    tokenizer: TokenizerOptions,
}

impl Train {
    pub fn run(self, job: &Job) -> Result<()> {
        let reader = self.input.reader()?;
        let inputs = reader.files().chain(self.initial.as_deref());
        refuse_overlap(inputs, self.output.as_deref().as_slice())?;
        let file = self.output.as_deref().map(open_model).transpose()?;

        let initial = self.initial.map(|path| Vectors::load(path, None, &job.run)).transpose()?;
        let (tokenizer, examples) = (Tokenizer::new(self.tokenizer)?, reader.examples(self.label));
        let model =
            Classifier::fit(&tokenizer, self.options, examples, initial.as_deref(), &job.run)?;
        let model = Arc::new(model);
        match file {
            Some(mut file) => {
                Model::Classifier(model.clone()).write(&mut file)?;
                file.finish()?;
            }
            None => job.say("hint: the model was not kept; `output` names a file for it"),
        }

        let report = match model.held_out() {
            scores if self.json => format!("{:#}\n", json!(scores)),
            Some(Overall { accuracy, macro_f1, documents }) => {
                format!("accuracy\t{accuracy:.4}\nmacro_f1\t{macro_f1:.4}\nheld_out\t{documents}\n")
            }
            None => "held_out\t0\n".into(),
        };
        let terms = self.explain.map(|topn| format!("\n{}", top_terms(&model, topn)));
        let mut output = Output::stdout();
        output.write((report + &terms.unwrap_or_default()).as_bytes())?;
        output.finish()
    }
}

/// A line for each class: its label, and the terms that weigh most for it.
pub fn top_terms(model: &Classifier, topn: usize) -> String {
    let line = |(class, label): (usize, &textmill::Label)| {
        let terms = Vec::from_iter(model.top_terms(class, topn).into_iter().map(|(term, _)| term));
        format!("{}\t{}\n", as_field(&label.to_string()), as_field(&terms.join(", ")))
    };
    model.classes().iter().enumerate().map(line).collect()
}
