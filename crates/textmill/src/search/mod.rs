//! Documents in; the best of them for a query out.

mod by_terms;
mod by_vectors;
mod lists;
mod options;
mod postings;

use std::sync::Arc;

pub use options::{HitOptions, IndexMethod, IndexOptions};

use self::by_terms::TermIndex;
use self::by_vectors::VectorIndex;
use crate::error::require;
use crate::files::container::{Container, Writer};
use crate::files::sheet::{Cell, Sheet};
use crate::{Batch, Documents, Output, Result, Run, Strings, Tokenizer, Vectors, Vocab};

/// The most characters that are kept of each document.
const OPENING: usize = 80;

/// Documents as rows from 0 with their scores, best first. Of equal scores, the earlier row wins.
pub type Hits = Vec<(u32, f32)>;

/// Finds the documents that best match a query, exactly.
///
/// ```
/// use textmill::{Index, Run, Tokenizer};
///
/// let (documents, run) = (["The red fox.", "An old owl."], Run::new());
/// let index = Index::fit(&Tokenizer::default(), Default::default(), &documents, None, &run)?;
///
/// let (row, _score) = index.search(&["owl"], &Default::default(), &run)?[0][0];
/// assert_eq!(&index.openings()[row as usize], "An old owl.");
/// # Ok::<(), textmill::Error>(())
/// ```
pub struct Index {
    options: IndexOptions,
    engine: Engine,
    openings: Strings,
}

enum Engine {
    Terms(Box<TermIndex>),
    Vectors(Box<VectorIndex>),
}

impl Index {
    /// Indexes the documents. The method vectors needs word `vectors`, which bring their own
    /// tokenizer.
    ///
    /// # Errors
    /// If an option is not valid, reading fails, or there is no document or no term.
    pub fn fit<'a>(
        tokenizer: &Tokenizer,
        options: IndexOptions,
        documents: impl Into<Documents<'a>>,
        vectors: Option<Arc<Vectors>>,
        run: &Run,
    ) -> Result<Self> {
        options.validate(tokenizer, vectors.as_deref())?;
        let mut openings = Strings::default();
        let documents = documents.into().tap(|batch| add_openings(batch, &mut openings));
        let engine = match vectors {
            Some(words) => Engine::Vectors(VectorIndex::fit(words, documents, run)?.into()),
            None => Engine::Terms(TermIndex::fit(tokenizer, &options, documents, run)?.into()),
        };
        require!(!openings.is_empty(), "there are no documents");
        Ok(Self { options, engine, openings })
    }

    /// The hits of each query. A document that shares no term with it is no hit.
    ///
    /// # Errors
    /// If reading fails.
    pub fn search<'a>(
        &self,
        queries: impl Into<Documents<'a>>,
        options: &HitOptions,
        run: &Run,
    ) -> Result<Vec<Hits>> {
        match &self.engine {
            Engine::Terms(index) => index.search(queries.into(), options, run),
            Engine::Vectors(index) => index.search(queries.into(), options, run),
        }
    }

    /// Every document's score for one query.
    ///
    /// # Errors
    /// If reading fails, or there is not exactly one query.
    pub fn scores<'a>(&self, query: impl Into<Documents<'a>>, run: &Run) -> Result<Vec<f32>> {
        let batches = query.into().collect::<Result<Vec<_>>>()?;
        require!(batches.iter().map(Batch::len).sum::<usize>() == 1, "scores are for one query");
        let query = Documents::from_batches(batches.into_iter().map(Ok), None);
        match &self.engine {
            Engine::Terms(index) => index.scores(query, run),
            Engine::Vectors(index) => index.scores(query, run),
        }
    }

    /// Each document's nearest others, by the cosine of their weights or vectors: a copy scores 1.
    ///
    /// # Errors
    /// If the run is stopped.
    pub fn nearest(&self, options: &HitOptions, run: &Run) -> Result<Vec<Hits>> {
        // A cosine in single precision may miss its true value by this much.
        const ROUNDING: f32 = 1e-5;
        let mut wider = options.clone();
        wider.min_score = options.min_score.map(|least| least - ROUNDING);
        let mut found = match &self.engine {
            Engine::Terms(index) => index.nearest(self.options.method, &wider, run),
            Engine::Vectors(index) => index.nearest(&wider, run),
        }?;
        for hits in &mut found {
            let copies = hits.partition_point(|hit| hit.1 >= 1.0 - ROUNDING);
            hits[..copies].iter_mut().for_each(|hit| hit.1 = 1.0);
            hits[..copies].sort_by_key(|hit| hit.0);
            hits.retain(|hit| options.min_score.is_none_or(|least| hit.1 >= least));
        }
        Ok(found)
    }

    /// Writes the row, score and opening words of each hit, after the number of its query if
    /// `numbered`: as `.csv`, `.tsv` or `.jsonl` if the output is so named, and else tab-separated
    /// with no header.
    ///
    /// # Errors
    /// If the output's name says another format, or writing fails.
    pub fn write_hits(&self, found: &[Hits], numbered: bool, output: &mut Output) -> Result<()> {
        let (names, first) = (["query", "row", "score", "text"], usize::from(!numbered));
        let mut sheet = Sheet::start(output, names[first..].iter().map(|&it| it.into()).collect())?;
        for (query, hits) in (0..).zip(found) {
            for &(row, score) in hits {
                let text = Cell::Text(&self.openings[row as usize]);
                let cells =
                    [Cell::Count(query), Cell::Count(row.into()), Cell::Score(score.into()), text];
                sheet.write(cells.into_iter().skip(first))?;
            }
        }
        Ok(())
    }

    /// The first words of each document, on one line.
    pub fn openings(&self) -> &Strings {
        &self.openings
    }

    /// The options.
    pub fn options(&self) -> &IndexOptions {
        &self.options
    }

    /// The tokenizer, unless the word vectors were imported.
    pub fn tokenizer(&self) -> Option<&Tokenizer> {
        match &self.engine {
            Engine::Terms(index) => Some(index.tokenizer()),
            Engine::Vectors(index) => index.words.training().map(|training| &training.tokenizer),
        }
    }

    /// The terms that a query can use.
    pub fn vocab(&self) -> &Arc<Vocab> {
        match &self.engine {
            Engine::Terms(index) => index.vocab(),
            Engine::Vectors(index) => index.words.vocab(),
        }
    }

    /// The word vectors, with the method vectors.
    pub fn vectors(&self) -> Option<&Arc<Vectors>> {
        match &self.engine {
            Engine::Terms(_) => None,
            Engine::Vectors(index) => Some(&index.words),
        }
    }

    pub(crate) fn store<'a>(&'a self, file: &mut Writer<'a>) {
        file.set("index", &self.options);
        file.set("rows", self.openings.len());
        file.strings("openings", &self.openings);
        match &self.engine {
            Engine::Terms(index) => index.store(file),
            Engine::Vectors(index) => index.store(file),
        }
    }

    pub(crate) fn restore(tokenizer: Option<Tokenizer>, file: &Container) -> Result<Self> {
        let (options, openings): (IndexOptions, _) =
            (file.get("index")?, file.strings("openings")?);
        let engine = match (options.method, tokenizer) {
            (IndexMethod::Vectors, tokenizer) => {
                Engine::Vectors(VectorIndex::restore(tokenizer, openings.len(), file)?.into())
            }
            (_, Some(tokenizer)) => Engine::Terms(
                TermIndex::restore(&tokenizer, &options, openings.len(), file)?.into(),
            ),
            (_, None) => return Err(file.damaged("it has no tokenizer")),
        };
        Ok(Self { options, engine, openings })
    }
}

/// Control characters count as spaces, so that a text cannot drive the terminal that shows it.
fn add_openings(batch: &Batch, openings: &mut Strings) {
    let mut opening = String::new();
    for document in 0..batch.len() {
        opening.clear();
        let is_gap = |it: char| it.is_whitespace() || it.is_control();
        let mut room = OPENING;
        for word in
            batch.parts(document).flat_map(|it| it.split(is_gap)).filter(|it| !it.is_empty())
        {
            let length = if word.is_ascii() { word.len() } else { word.chars().count() };
            if length > room {
                // Scripts without spaces have no word to stop at.
                opening.extend(word.chars().take(if room > OPENING / 2 { room } else { 0 }));
                opening.truncate(opening.trim_end().len());
                opening += "...";
                break;
            }
            opening.extend([word, " "]);
            room = room.saturating_sub(length + 1);
        }
        openings.push(opening.trim_end());
    }
}
