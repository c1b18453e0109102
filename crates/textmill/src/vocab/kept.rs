//! The ids of a corpus, kept so that it is read only once.

use std::sync::Arc;

use crate::buffers::{RowsMut, UNKNOWN};
use crate::files::spill::{Shelf, Shelved};
use crate::{Documents, Ragged, Result, Run};

/// What a fitted model is applied to: documents, or the ids that it kept while it was fitted.
pub struct Corpus<'a>(pub(super) Source<'a>);

pub(super) enum Source<'a> {
    Documents(Documents<'a>),
    /// With the identity of the lexicon that kept them.
    Kept(Box<Kept>, Arc<()>),
}

impl<'a, D: Into<Documents<'a>>> From<D> for Corpus<'a> {
    fn from(documents: D) -> Self {
        Self(Source::Documents(documents.into()))
    }
}

impl Corpus<'_> {
    /// The size of its ids, if they were kept and are in memory.
    pub(crate) fn held_bytes(&self) -> Option<usize> {
        match &self.0 {
            Source::Kept(kept, _) if kept.spilled.is_empty() => Some(kept.rows.bytes()),
            _ => None,
        }
    }
}

/// Each document's terms, as the table that met them numbered them.
///
/// While they fit, they lie in one buffer, which is renumbered in place and becomes the result:
/// fresh memory costs as much as tokenizing does. After that, all are on disk.
#[derive(Default)]
pub(super) struct Kept {
    rows: Ragged,
    /// Each batch's table and number of rows.
    batches: Vec<(usize, usize)>,
    /// Each batch's values and offsets, once they are on disk.
    spilled: Vec<(Shelved<u32>, Shelved<usize>)>,
    pub shelf: Arc<Shelf>,
    /// For each table, the place in the counts of each of its numbers. Empty where the numbers are
    /// the ids.
    pub places: Vec<Shelved<u32>>,
    /// The id for each place. `None` where the places are the ids.
    pub ids: Option<Vec<u32>>,
}

impl Kept {
    pub fn push(&mut self, table: usize, rows: &Ragged, run: &Run) -> Result<()> {
        self.batches.push((table, rows.len()));
        self.rows.append(rows);
        if !self.spilled.is_empty() || run.overfills_share(self.rows.bytes(), 4) {
            self.spill()?;
        }
        Ok(())
    }

    /// Moves the rows to disk, as all later ones will be.
    pub fn spill(&mut self) -> Result<()> {
        let sizes = self.batches[self.spilled.len()..].iter().map(|&(_, size)| size);
        for rows in std::mem::take(&mut self.rows).batches(sizes) {
            let offsets =
                Vec::from_iter([0].into_iter().chain(rows.ranges().map(|range| range.end)));
            self.spilled.push((self.shelf.put_on_disk(rows.values)?, self.shelf.put(offsets)?));
        }
        Ok(())
    }

    /// Gives each batch of ids to `work` on some thread, and the results to `sink` in order.
    pub fn replay<T: Send>(
        self,
        run: &Run,
        work: impl Fn(RowsMut) -> Result<T> + Sync,
        mut sink: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        self.replay_with(run, work, |result, _| sink(result)).map(drop)
    }

    /// [`Self::replay`], which also returns all rows as `work` left them.
    pub fn collect<T: Send>(
        self,
        run: &Run,
        work: impl Fn(RowsMut) -> T + Sync,
    ) -> Result<(Ragged, Vec<T>)> {
        let bytes =
            self.spilled.iter().map(|(values, offsets)| 4 * values.len() + 8 * offsets.len());
        super::lexicon::admit_result(bytes.sum(), run)?;
        let (mut loaded, mut results) = (Ragged::default(), Vec::new());
        let sink = |result, rows: Option<Ragged>| {
            results.push(result);
            rows.inspect(|rows| loaded.append(rows));
            Ok(())
        };
        let held = self.replay_with(run, |rows| Ok(work(rows)), sink)?;
        Ok((if held.is_empty() { loaded } else { held }, results))
    }

    /// `sink` also gets the rows that were on disk. The others are returned.
    fn replay_with<T: Send>(
        self,
        run: &Run,
        work: impl Fn(RowsMut) -> Result<T> + Sync,
        mut sink: impl FnMut(T, Option<Ragged>) -> Result<()>,
    ) -> Result<Ragged> {
        let Self { mut rows, batches, spilled, shelf, places, ids } = self;
        let mut tables = Tables::new(places, &batches);
        let numberings =
            batches.iter().map(|&(table, _)| tables.next_use(table, ids.as_deref(), &shelf));
        let renumber = |rows: RowsMut, numbering: Result<Option<Arc<Vec<u32>>>>| {
            if let Some(ids) = numbering? {
                rows.values.iter_mut().for_each(|number| *number = ids[*number as usize]);
            }
            work(rows)
        };
        if spilled.is_empty() {
            let held = rows.batches(batches.iter().map(|&(_, size)| size)).zip(numberings);
            run.map(
                "encoding",
                held,
                |(rows, ids)| renumber(rows, ids),
                |result| sink(result, None),
            )?;
            return Ok(rows);
        }
        let load = |((values, offsets), numbering)| {
            let mut rows = Ragged { values: shelf.take(values)?, offsets: shelf.take(offsets)? };
            Ok((renumber(rows.as_mut(), numbering)?, rows))
        };
        let spilled = spilled.into_iter().zip(numberings);
        run.map("encoding", spilled, load, |(result, rows)| sink(result, Some(rows))).map(|()| rows)
    }
}

/// Holds each table's ids only from its first batch to its last.
struct Tables(Vec<Table>);

struct Table {
    places: Option<Shelved<u32>>,
    ids: Arc<Vec<u32>>,
    batches_left: usize,
}

impl Tables {
    fn new(places: Vec<Shelved<u32>>, batches: &[(usize, usize)]) -> Self {
        let table = |places| Table { places: Some(places), ids: Arc::default(), batches_left: 0 };
        let mut tables = Vec::from_iter(places.into_iter().map(table));
        for &(table, _) in batches {
            tables.get_mut(table).into_iter().for_each(|table| table.batches_left += 1);
        }
        Self(tables)
    }

    /// The id of each of a table's numbers, unless the numbers are the ids.
    fn next_use(
        &mut self,
        table: usize,
        ids: Option<&[u32]>,
        shelf: &Shelf,
    ) -> Result<Option<Arc<Vec<u32>>>> {
        let Some(table) = self.0.get_mut(table) else { return Ok(None) };
        if let Some(places) = table.places.take() {
            let mut places = shelf.take(places)?;
            if let Some(ids) = ids {
                places
                    .iter_mut()
                    .for_each(|place| *place = *ids.get(*place as usize).unwrap_or(&UNKNOWN));
            }
            table.ids = places.into();
        }
        table.batches_left -= 1;
        Ok(Some(if table.batches_left == 0 {
            std::mem::take(&mut table.ids)
        } else {
            table.ids.clone()
        }))
    }
}
