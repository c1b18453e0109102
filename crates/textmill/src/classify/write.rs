//! Predictions as a table.

use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, StringArray};
use serde_json::json;

use super::{Classifier, likeliest};
use crate::error::require;
use crate::files::cells::{array_of, type_of};
use crate::files::format_of;
use crate::files::parquet::ParquetWriter;
use crate::files::sheet::{Cell, Sheet};
use crate::options::options;
use crate::{Documents, KeptColumns, Output, Reader, Result, Run};

options! {
    /// What is written for each document.
    pub struct PredictOptions {
        /// Write this many of the likeliest labels, each with its probability.
        [arg(long, alias = "top-k", default_value = "1", value_name = "N")]
        topn: usize = 1,

        /// Also write up to this many of the terms that speak most for the first label.
        [arg(long, default_value = "0", value_name = "N")]
        explain: usize = 0,

        /// A column of the input to write before the label. It may be repeated.
        [arg(long, value_name = "COLUMN")]
        keep: Vec<String> = Vec::new(),
    }
}

impl PredictOptions {
    fn names(&self, classes: usize) -> Vec<String> {
        let mut own = vec!["label".to_owned(), "probability".into()];
        for rank in 2..=self.topn.min(classes) {
            own.extend([format!("label_{rank}"), format!("probability_{rank}")]);
        }
        own.extend((self.explain > 0).then(|| "terms".into()));
        own
    }
}

/// A document's likeliest classes with their probabilities, and the terms that speak for the first.
type Answer = (Vec<(usize, f64)>, Option<String>);

impl Classifier {
    /// Writes a row for each document: as `.csv`, `.tsv`, `.jsonl` or `.parquet` if the output is so
    /// named, and else tab-separated with no header. Each line of a pipe is answered as it arrives.
    ///
    /// # Errors
    /// If an option is not valid, or reading or writing fails.
    pub fn write_predictions(
        &self,
        reader: &Reader,
        options: &PredictOptions,
        output: &mut Output,
        run: &Run,
    ) -> Result<()> {
        require!(options.topn > 0, "`topn` must be at least 1");
        let formats = ["txt", "tsv", "csv", "jsonl", "parquet"].map(|it| (it, it == "parquet"));
        let (documents, mut kept) = reader.live(&options.keep);
        let names = kept.names_before(&options.names(self.classes.len()), "predicted_");
        if format_of(output.path(), &formats)? {
            let mut table = ParquetWriter::new(output, names);
            let mut arrays =
                |answers: &[Answer]| kept.next_arrays(answers.len(), self.arrays(answers, options));
            self.answer(documents, options, run, |answers| table.write(arrays(&answers)?))?;
            return table.finish(|| arrays(&[]));
        }
        let mut sheet = Sheet::start(output, names)?;
        if !reader.has_pipe() {
            return self.write_rows(documents, options, &mut kept, &mut sheet, run);
        }
        // Threads would draw the next batch before this one is answered.
        documents.limit_to(run);
        for batch in documents {
            let documents = Documents::from_batches([batch].into_iter(), None);
            self.write_rows(documents, options, &mut kept, &mut sheet, run)?;
            sheet.flush()?;
        }
        Ok(())
    }

    fn answer(
        &self,
        documents: Documents,
        options: &PredictOptions,
        run: &Run,
        sink: impl FnMut(Vec<Answer>) -> Result<()>,
    ) -> Result<()> {
        let decide = |rows: &mut Vec<_>, terms: &[u32], values: &[f64], scores: &mut [f64]| {
            let classes = likeliest(scores, options.topn);
            let reasons = (options.explain > 0).then(|| {
                let reasons = self.reasons(classes[0].0, terms, values, options.explain);
                Vec::from_iter(reasons.iter().filter(|it| it.1 > 0.0).map(|it| it.0)).join(", ")
            });
            rows.push((classes, reasons));
        };
        self.stream(documents, run, decide, sink)
    }

    fn write_rows(
        &self,
        documents: Documents,
        options: &PredictOptions,
        kept: &mut KeptColumns,
        sheet: &mut Sheet,
        run: &Run,
    ) -> Result<()> {
        self.answer(documents, options, run, |answers| {
            let (values, width) = (kept.next_values(answers.len())?, options.keep.len());
            for (row, (classes, reasons)) in answers.iter().enumerate() {
                let kept = values[row * width..][..width].iter().map(Cell::Value);
                let labels = classes.iter().flat_map(|&(class, chance)| {
                    [Cell::Label(&self.classes[class]), Cell::Score(chance)]
                });
                sheet.write(kept.chain(labels).chain(reasons.as_deref().map(Cell::Text)))?;
            }
            Ok(())
        })
    }

    fn arrays(&self, answers: &[Answer], options: &PredictOptions) -> Vec<ArrayRef> {
        let classes = Vec::from_iter(self.classes.iter().map(|label| json!(label)));
        let kind = type_of(&classes);
        let mut arrays: Vec<ArrayRef> = Vec::new();
        for rank in 0..options.topn.min(classes.len()) {
            let ranked = || answers.iter().map(|(classes, _)| classes[rank]);
            let labels = Vec::from_iter(ranked().map(|(class, _)| classes[class].clone()));
            arrays.push(array_of(&labels, &kind).expect("the type is that of all classes"));
            arrays.push(Arc::new(Float64Array::from_iter_values(ranked().map(|it| it.1))));
        }
        if options.explain > 0 {
            arrays.push(Arc::new(StringArray::from_iter(answers.iter().map(|it| it.1.as_deref()))));
        }
        arrays
    }
}
