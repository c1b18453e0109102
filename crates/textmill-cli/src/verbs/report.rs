use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::Args;
use textmill::{
    Error, Model, ReportFormat, ReportInput, ReportOptions, Result, Tokenizer, TokenizerOptions,
};

use super::NoOptions;
use crate::files::{Input, is_tm, open_data, refuse_overlap};
use crate::job::Job;

#[derive(Args)]
pub struct Report {
    /// Write the page to this .html file, or its figures to a .json file, and not to standard output.
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,

    /// A .tm file, or word vectors in any format. A .tm file may also stand as the first INPUT.
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,

    /// Score a classifier on the labels in this column. Without a column, they are found as in train.
    #[arg(long, value_name = "COLUMN", num_args = 0..=1)]
    label: Option<Option<String>>,

    #[command(flatten)]
    options: ReportOptions,

    #[command(flatten)]
    input: Input,

    #[command(flatten, next_help_heading = "Tokens")]
    tokenizer: TokenizerOptions,
}

impl Report {
    pub fn run(mut self, job: &Job) -> Result<()> {
        if self.output.is_none() && io::stdout().is_terminal() {
            return Err(Error::Invalid(
                "a report is a web page; name its file with `output`".into(),
            ));
        }
        let paths = &mut self.input.paths;
        let leads = self.model.is_none() && paths.first().is_some_and(|path| is_tm(path));
        let path = if leads { Some(paths.remove(0)) } else { self.model };
        // Imported vectors have a page of their own, so they do not wait for text.
        let needs_no_text = |path: &PathBuf| leads || !is_tm(path) || io::stdin().is_terminal();
        let is_alone = paths.is_empty() && path.as_ref().is_some_and(needs_no_text);
        let reader = (!is_alone).then(|| self.input.reader()).transpose()?;

        let inputs = reader.iter().flat_map(|reader| reader.files()).chain(path.as_deref());
        refuse_overlap(inputs, &Vec::from_iter(self.output.as_deref()))?;
        let mut output = open_data(self.output.as_deref())?;
        let format = ReportFormat::for_path(output.path())?;

        let model = path.map(|path| Model::load_or_import(path, &job.run)).transpose()?;
        let tokenizer = match model.as_ref().and_then(Model::tokenizer) {
            Some(own) => {
                job.refuse_beside_model::<TokenizerOptions, NoOptions>()?;
                job.find_dictionaries(Some(own)).map(|()| None)?
            }
            None => Some(Tokenizer::new(self.tokenizer)?),
        };
        let input = match (reader, self.label) {
            (None, None) => ReportInput::None,
            (None, Some(_)) => return Err(Error::Invalid("`label` needs documents".into())),
            (Some(reader), Some(column)) => ReportInput::Examples(reader.examples(column)),
            (Some(reader), None) if matches!(model, Some(Model::Classifier(_))) => {
                ReportInput::Documents(reader.unlabelled())
            }
            (Some(reader), None) => ReportInput::Documents(reader.documents()),
        };
        textmill::Report::new(input, tokenizer.as_ref(), model.as_ref(), &self.options, &job.run)?
            .write(format, &mut output)?;
        output.finish()
    }
}
