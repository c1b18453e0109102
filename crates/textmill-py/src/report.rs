use std::path::PathBuf;

use pyo3::prelude::*;
use textmill::{Output, ReportFormat, ReportInput};

use crate::classifier::{examples, texts};
use crate::documents::documents;
use crate::errors::OrRaise;
use crate::job::{self, Resources, SummaryFields};
use crate::model::Model;
use crate::options;
use crate::tokenizer::Tokenizer;

#[pyclass(frozen, module = "textmill._core")]
pub struct Report(textmill::Report);

#[pymethods]
impl Report {
    /// `labels` holds what a classifier's `evaluate` takes. `model` may be a path.
    #[staticmethod]
    fn create(
        py: Python,
        docs: Option<&Bound<PyAny>>,
        labels: Option<(Bound<PyAny>,)>,
        tokenizer: Option<&Tokenizer>,
        model: Option<&Bound<PyAny>>,
        keywords: &str,
        resources: Option<Resources>,
    ) -> PyResult<(Self, SummaryFields)> {
        let (options, tokenizer) = (options::parse(keywords)?, tokenizer.map(|it| &it.0));
        let model = model.map(open).transpose()?;
        let input = match (docs, labels, &model) {
            (None, ..) => ReportInput::None,
            (Some(docs), Some((labels,)), _) => ReportInput::Examples(examples(docs, &labels)?),
            (Some(docs), None, Some(textmill::Model::Classifier(_))) => {
                ReportInput::Documents(texts(docs)?)
            }
            (Some(docs), None, _) => ReportInput::Documents(documents(docs)?),
        };
        job::run(py, resources, |run| {
            textmill::Report::new(input, tokenizer, model.as_ref(), &options, run).map(Self)
        })
    }

    fn html(&self) -> String {
        self.0.html()
    }

    fn json(&self) -> String {
        self.0.json()
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        py.detach(|| {
            let (format, mut output) = (ReportFormat::for_path(&path)?, Output::create(&path)?);
            self.0.write(format, &mut output).and_then(|()| output.finish())
        })
        .or_raise()
    }
}

fn open(model: &Bound<PyAny>) -> PyResult<textmill::Model> {
    if let Ok(model) = model.cast::<Model>() {
        return Ok(model.get().0.clone());
    }
    let path: PathBuf = model.extract()?;
    Ok(job::run(model.py(), None, |run| textmill::Model::load_or_import(path, run))?.0)
}
