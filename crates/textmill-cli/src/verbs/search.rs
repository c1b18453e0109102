use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use textmill::{
    Error, HitOptions, Hits, Index, IndexMethod, IndexOptions, Model, Reader, Result, Tokenizer,
    TokenizerOptions, Vectors,
};

use super::NoOptions;
use crate::files::{Input, Targets, is_tm};
use crate::job::Job;

#[derive(Args)]
pub struct Search {
    /// What to look for. If it is repeated, each hit starts with its query's number from 0.
    #[arg(long, value_name = "TEXT", group = "question", allow_hyphen_values = true)]
    query: Vec<String>,

    /// A text file with a query on each line. With a model, the input can hold the queries instead.
    #[arg(long, value_name = "FILE", group = "question")]
    queries: Option<PathBuf>,

    /// Find each document's nearest others. The score is a cosine, so a copy has 1.
    #[arg(long, group = "question")]
    nearest: bool,

    #[command(flatten)]
    hits: HitOptions,

    #[command(flatten)]
    targets: Targets,

    #[command(flatten, next_help_heading = "Index")]
    options: IndexOptions,

    /// Word vectors in any format, which imply the method vectors.
    #[arg(long, value_name = "FILE", conflicts_with = "model")]
    vectors: Option<PathBuf>,

    #[command(flatten)]
    input: Input,

    #[command(flatten, next_help_heading = "Tokens")]
    tokenizer: TokenizerOptions,
}

impl Search {
    pub fn run(mut self, job: &Job) -> Result<()> {
        let is_asked = !self.query.is_empty() || self.queries.is_some() || self.nearest;
        let saved = self.targets.load(job, "index", |model| match model {
            Model::Index(index) => Some(index),
            _ => None,
        })?;
        let refuse = |message: &str| Err(Error::Invalid(message.into()));
        if self.input.paths.iter().any(|path| is_tm(path)) {
            return refuse(
                "a .tm file is no document; give it to `model`, and the words to `query`",
            );
        } else if saved.is_some() && is_asked && !self.input.paths.is_empty() {
            return refuse(
                "the `model` has its documents, so the input would be more queries; leave it out",
            );
        } else if saved.is_none() && !is_asked && !job.is_given("save") {
            return refuse("there is nothing to do; give `query`, `queries`, `nearest` or `save`");
        }
        let input = (saved.is_none() || !is_asked).then(|| self.input.reader()).transpose()?;
        let lines = self.queries.map(|path| Reader::new([path], Default::default())).transpose()?;
        let inputs = input.iter().chain(&lines).flat_map(Reader::files);
        let mut outputs = self.targets.open(inputs.chain(self.vectors.as_deref()), None)?;

        let (index, queries) = match (saved, input) {
            (None, Some(documents)) => {
                if self.vectors.is_some() && !job.is_given("method") {
                    self.options.method = IndexMethod::Vectors;
                }
                let vectors =
                    self.vectors.map(|it| Vectors::load(it, None, &job.run)).transpose()?;
                if let Some(vectors) = &vectors {
                    job.find_dictionaries(vectors.training().map(|training| &training.tokenizer))?;
                    self.tokenizer.dictionary.clear();
                }
                let tokenizer = Tokenizer::new(self.tokenizer)?;
                let index = Index::fit(&tokenizer, self.options, &documents, vectors, &job.run)?;
                // The queries get a summary of their own.
                job.summarize();
                (Arc::new(index), lines)
            }
            (saved, input) => {
                job.refuse_beside_model::<TokenizerOptions, NoOptions>()?;
                job.refuse_beside_model::<IndexOptions, NoOptions>()?;
                (saved.expect("without a model, the input is read"), input.or(lines))
            }
        };
        let found: Vec<Hits> = match queries {
            Some(queries) => index.search(&queries, &self.hits, &job.run)?,
            None if self.nearest => index.nearest(&self.hits, &job.run)?,
            None => index.search(&self.query, &self.hits, &job.run)?,
        };
        let written = index.write_hits(&found, self.query.len() != 1, &mut outputs.data);
        outputs.finish(&Model::Index(index), written)
    }
}
