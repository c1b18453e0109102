use std::path::PathBuf;

use clap::Args;
use textmill::{
    Documents, Error, MatrixFormat, Model, Result, Tokenizer, TokenizerOptions, Vectorizer,
    VectorizerOptions, VocabFormat,
};

use super::NoOptions;
use crate::files::{Input, Targets};
use crate::job::Job;

#[derive(Args)]
pub struct Vectorize {
    #[command(flatten)]
    targets: Targets,

    /// Write the columns' terms here: one a line, or a JSON array.
    #[arg(long, value_name = "FILE", conflicts_with = "n_features")]
    feature_names: Option<PathBuf>,

    /// For svmlight, the column that holds the labels.
    #[arg(long, value_name = "COLUMN")]
    label: Option<String>,

    #[command(flatten)]
    input: Input,

    #[command(flatten, next_help_heading = "Tokens")]
    tokenizer: TokenizerOptions,

    #[command(flatten)]
    vectorizer: VectorizerOptions,
}

impl Vectorize {
    pub fn run(self, job: &Job) -> Result<()> {
        let saved = self.targets.load(job, "vectorizer", |model| match model {
            Model::Vectorizer(vectorizer) => Some(vectorizer),
            _ => None,
        })?;
        let reader = self.input.reader()?;
        let mut outputs = self.targets.open(reader.files(), self.feature_names.clone())?;
        let format = MatrixFormat::for_path(outputs.data.path())?;
        let names_format = self
            .feature_names
            .as_ref()
            .map(|path| VocabFormat::for_path(path, None, VocabFormat::Tokens));
        let names_format = names_format.transpose()?;

        if self.label.is_some() && format != MatrixFormat::Svmlight {
            return Err(Error::Invalid("only svmlight holds labels; leave out `label`".into()));
        }

        let vectorize = |documents: Documents| match saved {
            Some(vectorizer) => {
                job.refuse_beside_model::<TokenizerOptions, NoOptions>()?;
                job.refuse_beside_model::<VectorizerOptions, NoOptions>()?;
                let matrix = vectorizer.transform(documents, &job.run)?;
                Ok((vectorizer, matrix))
            }
            None => {
                let tokenizer = Tokenizer::new(self.tokenizer)?;
                let (vectorizer, matrix) =
                    Vectorizer::fit_transform(&tokenizer, self.vectorizer, documents, &job.run)?;
                Ok((vectorizer.into(), matrix))
            }
        };
        let ((vectorizer, matrix), labels) = match self.label {
            Some(label) => {
                reader.examples(Some(label)).read_all(vectorize).map(|it| (it.0, Some(it.1)))?
            }
            None => (vectorize(reader.documents())?, None),
        };
        if let Some((output, format)) = outputs.extras.first_mut().zip(names_format) {
            let hashed = || {
                Error::Invalid("this model hashes its terms, so it has no `feature_names`".into())
            };
            vectorizer.vocab().ok_or_else(hashed)?.write(format, output)?;
        }
        let written = match labels {
            Some(_) if vectorizer.tokenizer().options().sentences => {
                Err(Error::Invalid("a `label` is for a whole document, not for `sentences`".into()))
            }
            Some(labels) => matrix.write_labelled(&labels, &mut outputs.data, &job.run),
            None => matrix.write(format, &mut outputs.data, &job.run),
        };
        self.targets.add_row_documents(&mut outputs, &reader, job)?;
        outputs.finish(&Model::Vectorizer(vectorizer), written)
    }
}
