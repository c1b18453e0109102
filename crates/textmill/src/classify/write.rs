//! Predictions as a table.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use super::{Classifier, likeliest};
use crate::error::require;
use crate::files::sheet::{Cell, Sheet};
use crate::options::options;
use crate::{Documents, Output, Reader, Result, Run};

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
        for name in &mut own {
            while self.keep.iter().any(|kept| kept.eq_ignore_ascii_case(name)) {
                name.insert_str(0, "predicted_");
            }
        }
        [self.keep.clone(), own].concat()
    }
}

impl Classifier {
    /// Writes a row for each document: as `.csv`, `.tsv` or `.jsonl` if the output is so named, and
    /// else tab-separated with no header. Each line of a pipe is answered as it arrives.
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
        let mut sheet = Sheet::start(output, options.names(self.classes.len()))?;
        let documents = reader.live(&options.keep);
        if !reader.has_pipe() {
            return self.write_rows(documents, options, &mut sheet, run);
        }
        // Threads would draw the next batch before this one is answered.
        for batch in documents {
            let documents = Documents::from_batches([batch].into_iter(), None);
            self.write_rows(documents, options, &mut sheet, run)?;
            sheet.flush()?;
        }
        Ok(())
    }

    fn write_rows(
        &self,
        documents: Documents,
        options: &PredictOptions,
        sheet: &mut Sheet,
        run: &Run,
    ) -> Result<()> {
        let waiting = Mutex::new(VecDeque::new());
        let waiting = || waiting.lock().unwrap_or_else(PoisonError::into_inner);
        let documents = documents.tap(|batch| waiting().extend(batch.kept.drain(..)));
        let decide = |rows: &mut Vec<_>, terms: &[u32], values: &[f64], scores: &mut [f64]| {
            let classes = likeliest(scores, options.topn);
            let reasons = (options.explain > 0).then(|| {
                let reasons = self.reasons(classes[0].0, terms, values, options.explain);
                Vec::from_iter(reasons.iter().filter(|it| it.1 > 0.0).map(|it| it.0)).join(", ")
            });
            rows.push((classes, reasons));
        };
        self.stream(documents, run, decide, |rows| {
            for (classes, reasons) in rows {
                let kept = Vec::from_iter(waiting().drain(..options.keep.len()));
                let labels = classes.iter().flat_map(|&(class, chance)| {
                    [Cell::Label(&self.classes[class]), Cell::Score(chance)]
                });
                let reasons = reasons.as_deref().map(Cell::Text);
                sheet.write(kept.iter().map(Cell::Value).chain(labels).chain(reasons))?;
            }
            Ok(())
        })
    }
}
