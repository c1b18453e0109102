//! Documents with their labels.

use super::labels::present;
use super::{Documents, Label, Labels};
use crate::error::require;
use crate::{Result, Run};

/// Documents with their labels. [`Reader::examples`](crate::Reader::examples) reads both from files.
///
/// ```
/// let examples = textmill::Examples::new(&["fine", "dull"], ["good", "bad"]);
/// let (_, labels) = examples.read_all(|documents| Ok(documents.count()))?;
/// assert_eq!(labels.ids, [Some(1), Some(0)]);
/// # Ok::<(), textmill::Error>(())
/// ```
pub struct Examples<'a> {
    pub(super) documents: Documents<'a>,
    /// `None` if the batches carry the labels.
    pub(super) given: Option<Vec<Option<Label>>>,
}

impl<'a> Examples<'a> {
    /// Documents, and a label for each.
    pub fn new(
        documents: impl Into<Documents<'a>>,
        labels: impl IntoIterator<Item: Into<Label>>,
    ) -> Self {
        Self::with_gaps(documents, labels.into_iter().map(|label| Some(label.into())).collect())
    }

    /// Documents of which some have no label: `None`, NaN or blank text.
    pub fn with_gaps(documents: impl Into<Documents<'a>>, labels: Vec<Option<Label>>) -> Self {
        Self { documents: documents.into(), given: Some(labels) }
    }

    /// Gives `job` all documents, and returns its result and their labels.
    ///
    /// # Errors
    /// If `job` fails, or there are not as many labels as documents.
    pub fn read_all<T>(self, job: impl FnOnce(Documents) -> Result<T>) -> Result<(T, Labels)> {
        self.read(true, job).map(|(result, labels, _)| (result, labels))
    }

    /// [`Self::read_all`] for the documents that have a label. A few without one may remain, since
    /// only all labels together tell whether `NA` is one.
    pub(crate) fn read_labelled<T>(
        self,
        run: &Run,
        job: impl FnOnce(Documents) -> Result<T>,
    ) -> Result<(T, Labels)> {
        let (result, labels, documents) = self.read(false, job)?;
        labels.require_any(documents, run)?;
        labels.note_twins(run);
        Ok((result, labels))
    }

    /// Also returns the number of documents in the input.
    fn read<T>(
        self,
        keeps_all: bool,
        job: impl FnOnce(Documents) -> Result<T>,
    ) -> Result<(T, Labels, usize)> {
        let expected = self.given.as_ref().map(Vec::len);
        let mut given = self.given.map(Vec::into_iter);
        let (mut labels, mut documents, mut is_read) = (Vec::new(), 0, false);
        let tapped = self.documents.tap(|batch| {
            let own = match &mut given {
                Some(given) => (0..batch.len()).map(|_| given.next().flatten()).collect(),
                None => std::mem::take(&mut batch.labels),
            };
            let own = Vec::from_iter(own.into_iter().map(present));
            documents += batch.len();
            if !keeps_all && own.contains(&None) {
                batch.retain(|document| own[document].is_some());
            }
            labels.extend(own.into_iter().filter(|label| keeps_all || label.is_some()));
        });
        let result = job(tapped.at_end(|| is_read = true));
        // These are the cause of whatever else went wrong.
        if is_read {
            let expected = expected.unwrap_or(documents);
            require!(
                expected == documents,
                "there are {documents} documents and {expected} labels; give one label for each"
            );
            require!(keeps_all || !labels.is_empty(), "{}", no_labels(documents));
        }
        Ok((result?, Labels::new(&labels), documents))
    }
}

impl Labels {
    /// Fails unless some of so many documents have a label. The summary counts the others.
    pub(crate) fn require_any(&self, documents: usize, run: &Run) -> Result<()> {
        let labelled = self.ids.iter().flatten().count();
        require!(labelled > 0, "{}", no_labels(documents));
        run.note(|summary| summary.unlabelled_rows += (documents - labelled) as u64);
        Ok(())
    }
}

fn no_labels(documents: usize) -> &'static str {
    match documents {
        0 => "there are no documents",
        _ => {
            "no document has a label; name their column with `label`, put the files of each class \
             in a folder, or start each line with __label__ and its class"
        }
    }
}
