//! Ids in, word vectors out.
//!
//! The vocabulary is split into parts, and a thread trains one part of the input rows against one
//! part of the output rows while no other thread touches either. Each part meets the others in a
//! fixed order, and each block draws its own random numbers, so no thread count changes the result.

mod cbow;
mod cooccurrence;
mod glove;
mod negatives;
mod neighbours;
mod options;
mod partition;
mod skipgram;
mod tables;
mod weights;

pub use options::{EmbedOptions, Method};

use self::options::Plan;
use self::partition::Partition;
use self::tables::Tables;
use self::weights::{Weights, subtract_mean};
use crate::buffers::{RowsMut, UNKNOWN};
use crate::encode::{IdStore, Windows, keep_chances, marked};
use crate::error::require;
use crate::random::Random;
use crate::vectors::Training;
use crate::vocab::{Fit, Specials, TermRules};
use crate::{Documents, Result, Run, Tokenizer, Vectors, VocabOptions};

/// What every method trains from.
struct Job<'a, 'r> {
    plan: Plan,
    counts: &'a [u64],
    /// The chance that each word survives subsampling.
    keep_chances: Vec<f64>,
    partition: Partition,
    random: Random,
    /// The memory that is left beside the model.
    room: usize,
    run: &'a Run<'r>,
}

impl Vectors {
    /// Trains word vectors. The corpus is read once, and kept at 4 bytes a token. Words that
    /// `initial` has start from its vectors.
    ///
    /// ```
    /// use textmill::{EmbedOptions, Run, Tokenizer, Vectors};
    ///
    /// let documents = ["the red fox ran", "the red hen ran"].repeat(50);
    /// let options = EmbedOptions { vector_size: 8, ..Default::default() };
    /// let vectors = Vectors::train(&Tokenizer::default(), options, &documents, None, &Run::new())?;
    /// assert_eq!(vectors.get("Fox")?.len(), 8);
    /// # Ok::<(), textmill::Error>(())
    /// ```
    ///
    /// # Errors
    /// If an option is not valid, reading fails, too few words are left, or training diverges.
    pub fn train<'a>(
        tokenizer: &Tokenizer,
        mut options: EmbedOptions,
        documents: impl Into<Documents<'a>>,
        initial: Option<&Self>,
        run: &Run,
    ) -> Result<Self> {
        options.validate()?;
        let size = options.vector_size;
        let initial_size = initial.map_or(size, Self::vector_size);
        require!(
            initial_size == size,
            "the `initial` vectors have {initial_size} values; set `vector_size` to that"
        );

        let vocab_options = VocabOptions {
            min_count: options.min_count,
            max_features: options.max_features,
            ..Default::default()
        };
        require!(options.max_features != Some(0), "`max_features` must be at least 1");
        let fit = Fit {
            options: &vocab_options,
            specials: Specials::default(),
            hashing: None,
            counts_once: false,
            keeps_ids: true,
        };
        let fitted = fit.run(TermRules::for_tokens(tokenizer), documents.into(), run)?;
        let tokenizer = &fitted.lexicon.rules.tokenizer;
        let vocab = fitted.lexicon.vocab().expect("nothing is hashed").clone();
        // Two tables of whole lines, the finished vectors, and what each thread knows of a word.
        let word_bytes = 8 * size.next_multiple_of(16) + 4 * size + 120 + 16 * run.threads();
        let what = format!("a model of {} words", vocab.len());
        let room = run.room_beside(
            vocab.len() * word_bytes,
            &what,
            "raise `min_count`, or lower `vector_size`",
        )?;
        let mut ids = IdStore::new(room / 4);
        let work = |rows: RowsMut| {
            note(&rows, run);
            Ok(marked(rows.iter()))
        };
        fitted.lexicon.stream(fitted.kept, run, work, |rows| ids.push(&rows))?;
        textmill_kernels::release_free_memory();
        require!(
            vocab.len() > 1 && ids.has_neighbours,
            "no document holds two words of a vocabulary of two or more; lower `min_count`, or make \
             `documents` longer"
        );

        let plan = options.resolve(ids.len());
        let keep_chances = keep_chances(vocab.counts(), options.sample.unwrap_or(0.0));
        let partition = Partition::new(vocab.counts(), &keep_chances, &mut options)?;
        let job = Job {
            plan,
            counts: vocab.counts(),
            keep_chances,
            partition,
            random: Random::new(options.seed),
            room,
            run,
        };
        let start = initial.map(|initial| (initial, initial.rows_for(&vocab, tokenizer)));
        let mut weights = Weights::new(&job, options.method, start)?;

        let windows = |ids| Windows::new(ids, &job.keep_chances, job.plan.window, true);
        let tables = Tables::new(&mut weights, &job);
        match options.method {
            Method::Skipgram => skipgram::train(&job, &windows(ids), &tables)?,
            Method::Cbow => cbow::train(&job, &windows(ids), &tables)?,
            Method::Glove => glove::train(&job, ids, &tables, initial.is_none())?,
        }
        let losses = tables.into_losses();
        run.note(|summary| summary.losses.clone_from(&losses));
        let mut values = weights.into_vectors(&job, options.method);
        if options.method == Method::Skipgram && initial.is_none() {
            subtract_mean(&mut values, size);
        }
        let training =
            Training { tokenizer: tokenizer.clone(), options, documents: fitted.documents, losses };
        Ok(Self::from_parts(vocab, size, values, Some(training)))
    }
}

fn note(rows: &RowsMut, run: &Run) {
    let rare = rows.values.iter().filter(|&&id| id == UNKNOWN).count();
    run.note(|summary| {
        summary.count_rows(rows.iter().map(<[u32]>::len));
        summary.unknown_tokens += rare as u64;
    });
}
