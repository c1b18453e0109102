use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use textmill::{
    Corpus, Documents, Error, MatrixFormat, Model, Output, Result, Tokenizer, TokenizerOptions,
    Vectorizer, VectorizerOptions, VocabFormat,
};

use super::NoOptions;
use crate::files::{Input, Keep, Targets};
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
    keep: Keep,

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
            return Err(Error::Invalid(
                "`label` is for svmlight; a .parquet output takes `keep`".into(),
            ));
        }
        let (documents, kept) = self.keep.read(&reader, format == MatrixFormat::Parquet)?;

        let (tokenizer, options) = (self.tokenizer, self.vectorizer);
        let (vectorizer, written) = match self.label {
            None => {
                let (vectorizer, corpus) = fit_or_apply(saved, tokenizer, options, documents, job)?;
                write_names(&vectorizer, outputs.extras.first_mut().zip(names_format))?;
                let written = vectorizer.write(corpus, format, kept, &mut outputs.data, &job.run);
                (vectorizer, written)
            }
            Some(label) => {
                let ((vectorizer, matrix), labels) =
                    reader.examples(Some(label)).read_all(|it| {
                        let (vectorizer, corpus) =
                            fit_or_apply(saved, tokenizer, options, it, job)?;
                        vectorizer.spool(corpus, &job.run).map(|matrix| (vectorizer, matrix))
                    })?;
                if vectorizer.tokenizer().options().sentences {
                    let message = "a `label` is for a whole document, not for `sentences`";
                    return Err(Error::Invalid(message.into()));
                }
                write_names(&vectorizer, outputs.extras.first_mut().zip(names_format))?;
                (vectorizer, matrix.write_labelled(&labels, &mut outputs.data, &job.run))
            }
        };
        self.targets.add_row_documents(&mut outputs, &reader, job)?;
        outputs.finish(&Model::Vectorizer(vectorizer), written)
    }
}

/// The saved vectorizer or else a fitted one, and what to give it.
fn fit_or_apply<'a>(
    saved: Option<Arc<Vectorizer>>,
    tokenizer: TokenizerOptions,
    options: VectorizerOptions,
    documents: Documents<'a>,
    job: &Job,
) -> Result<(Arc<Vectorizer>, Corpus<'a>)> {
    let Some(vectorizer) = saved else {
        let fitted =
            Vectorizer::fit_and_keep(&Tokenizer::new(tokenizer)?, options, documents, &job.run);
        return fitted.map(|(vectorizer, corpus)| (vectorizer.into(), corpus));
    };
    job.refuse_beside_model::<TokenizerOptions, NoOptions>()?;
    job.refuse_beside_model::<VectorizerOptions, NoOptions>()?;
    Ok((vectorizer, documents.into()))
}

fn write_names(vectorizer: &Vectorizer, target: Option<(&mut Output, VocabFormat)>) -> Result<()> {
    let Some((output, format)) = target else { return Ok(()) };
    let hashed =
        || Error::Invalid("this model hashes its terms, so it has no `feature_names`".into());
    vectorizer.vocab().ok_or_else(hashed)?.write(format, output)
}
