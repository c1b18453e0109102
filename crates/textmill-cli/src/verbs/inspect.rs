use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};
use textmill::{Model, Output, Result};

use super::train::top_terms;
use crate::files::{into_classifier, load};

#[derive(Args)]
pub struct Inspect {
    /// A .tm file.
    model: PathBuf,

    /// For a classifier, list this many of the terms that weigh most for each class.
    #[arg(long, value_name = "N", conflicts_with = "json")]
    explain: Option<usize>,

    /// Write JSON.
    #[arg(long)]
    json: bool,
}

impl Inspect {
    pub fn run(self) -> Result<()> {
        let mut output = Output::stdout();
        if let Some(topn) = self.explain {
            output.write(
                top_terms(&*load(&self.model, "classifier", into_classifier)?, topn).as_bytes(),
            )?;
            return output.finish();
        }
        let model = Model::load_verified(&self.model)?;
        let mut facts = model.describe();
        if let Some(vocab) = model.vocab() {
            facts["vocabulary"] = json!({ "size": vocab.len(), "first": Vec::from_iter(vocab.tokens().iter().take(10)) });
        }
        output.write(
            if self.json { format!("{facts:#}\n") } else { outline(&facts, "") }.as_bytes(),
        )?;
        output.finish()
    }
}

/// An indented `name: value` line for each fact that is set.
fn outline(facts: &Value, indent: &str) -> String {
    let line = |(name, value): (&String, &Value)| match value {
        Value::Null => String::new(),
        Value::Object(_) => format!("{indent}{name}:\n{}", outline(value, &format!("{indent}  "))),
        Value::Array(items) if items.len() > 10 => {
            format!("{indent}{name}: {} entries\n", items.len())
        }
        Value::String(text) => format!("{indent}{name}: {text}\n"),
        _ => format!("{indent}{name}: {value}\n"),
    };
    facts.as_object().into_iter().flatten().map(line).collect()
}
