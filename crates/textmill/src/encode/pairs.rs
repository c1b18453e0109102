//! Skip-gram pairs, for training elsewhere.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::id_store::{IdStore, marked};
use super::windows::{Piece, Windows, check_window, keep_chances};
use super::{Encoder, IdType};
use crate::buffers::RowsMut;
use crate::error::require;
use crate::files::format_of;
use crate::files::npy::Array;
use crate::files::text::push_integer;
use crate::options::options;
use crate::random::Random;
use crate::{Corpus, Direction, Output, Result, Run, Vocab, VocabFormat};

options! {
    /// Which pairs are made.
    pub struct PairOptions {
        /// The words on each side that a word is paired with.
        [arg(long, default_value = "5", value_name = "N")]
        window: usize = 5,

        /// Give each word a window of a random size from 1 up, as word2vec does.
        [arg(long)]
        random_window: bool = false,

        /// Thin out words that make up more than this share of the corpus. 0 keeps them all.
        [arg(long, default_value = "0", value_name = "SHARE")]
        sample: f64 = 0.0,

        /// The seed of the random choices.
        [arg(long, default_value = "1", value_name = "N")]
        seed: u64 = 1,
    }
}

/// How pairs are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PairFormat {
    /// Word and target, parted by a tab.
    Tsv,
    /// CNTK's text format: `|word 254:1`, a tab, `|target 982:1`.
    Ctf,
    /// A NumPy array of pairs × 2.
    Npy,
}

impl PairFormat {
    /// The format that `path`'s extension names.
    ///
    /// # Errors
    /// If it names none of them.
    pub fn for_path(path: &Path) -> Result<Self> {
        format_of(
            path,
            &[("tsv", Self::Tsv), ("txt", Self::Tsv), ("ctf", Self::Ctf), ("npy", Self::Npy)],
        )
    }
}

impl PairOptions {
    /// Checks the options, so that a mistake shows before an encoder is fitted for them.
    ///
    /// # Errors
    /// If one is out of range.
    pub fn validate(&self) -> Result<()> {
        check_window(self.window, self.sample)
    }
}

/// The (word, target) pairs of a corpus, in its order. It holds the ids, and makes pairs on demand.
///
/// ```
/// use textmill::{Encoder, Run, Tokenizer};
///
/// let (documents, run) = (["fox hen"], Run::new());
/// let encoder = Encoder::fit(&Tokenizer::default(), Default::default(), &documents, &run)?;
/// let pairs = encoder.pairs(&documents, &Default::default(), &run)?;
/// assert_eq!(pairs.to_vec(&run)?, [[2, 3], [3, 2]]);
/// # Ok::<(), textmill::Error>(())
/// ```
pub struct Pairs {
    windows: Windows,
    random: Random,
    /// The tokens of one batch.
    step: usize,
    vocab: Arc<Vocab>,
    dtype: IdType,
}

impl Encoder {
    /// Each id with those near it in its document. Sequences are as [`Encoder::transform`] gives them.
    ///
    /// # Errors
    /// If an option is not valid, or reading fails.
    pub fn pairs<'a>(
        &self,
        corpus: impl Into<Corpus<'a>>,
        options: &PairOptions,
        run: &Run,
    ) -> Result<Pairs> {
        options.validate()?;
        let chances = keep_chances(self.vocab().counts(), options.sample);
        let mut ids = IdStore::new(run.room() / 4);
        let work = |rows: RowsMut| Ok(marked(self.finish(rows, run).iter()));
        self.lexicon.stream(corpus.into(), run, work, |rows| ids.push(&rows))?;
        let windows = Windows::new(ids, &chances, options.window, options.random_window);
        let (random, step) = (Random::new(options.seed), (1 << 15) / options.window);
        Ok(Pairs { windows, random, step, vocab: self.vocab().clone(), dtype: self.layout().dtype })
    }
}

impl Pairs {
    /// The files beside `path` that [`Pairs::write_companions`] fills.
    pub fn companions(path: &Path) -> [PathBuf; 3] {
        ["token_to_id.json", "id_to_token.json", "weights.npy"].map(|end| path.with_extension(end))
    }

    /// Writes the pairs in the format that `path` names, and their companions beside it.
    ///
    /// # Errors
    /// As [`PairFormat::for_path`] and [`Pairs::write_companions`].
    pub fn save(&self, path: impl AsRef<Path>, exponent: f64, run: &Run) -> Result<()> {
        let (format, mut output) = (PairFormat::for_path(path.as_ref())?, Output::create(&path)?);
        let [to_id, to_token, weights] = Self::companions(path.as_ref()).map(Output::create);
        let mut companions = [to_id?, to_token?, weights?];
        self.write_companions(exponent, &mut companions)?;
        self.write(format, &mut output, run)?;
        [output].into_iter().chain(companions).try_for_each(Output::finish)
    }

    /// The number of batches, each of up to 65,536 pairs.
    pub fn batches(&self) -> usize {
        self.windows.pieces(self.step)
    }

    /// The pairs of one batch; none past the last.
    ///
    /// # Errors
    /// If the ids are in a temporary file, and reading it fails.
    pub fn batch(&self, number: usize) -> Result<Vec<[u32; 2]>> {
        Ok(self.piece(number)?.pairs().collect())
    }

    /// All pairs.
    ///
    /// # Errors
    /// If there would be more than 2³¹.
    pub fn to_vec(&self, run: &Run) -> Result<Vec<[u32; 2]>> {
        let count = self.count(run)?;
        run.require_room(8 * count, "all pairs", "take them in batches")?;
        let mut all =
            Vec::with_capacity(super::layout::cells(count, 2, "take the pairs in batches")? / 2);
        run.map(
            "pairing",
            0..self.batches(),
            |number| self.batch(number),
            |pairs| {
                textmill_kernels::append(&mut all, &pairs);
                Ok(())
            },
        )?;
        Ok(all)
    }

    /// The type that the encoder gives ids.
    pub fn dtype(&self) -> IdType {
        self.dtype
    }

    /// Streams the pairs to `output`.
    ///
    /// # Errors
    /// If writing fails.
    pub fn write(&self, format: PairFormat, output: &mut Output, run: &Run) -> Result<()> {
        let [before, between, after]: [&[u8]; 3] = match format {
            PairFormat::Ctf => [b"|word ", b":1\t|target ", b":1\n"],
            _ => [b"", b"\t", b"\n"],
        };
        if format == PairFormat::Npy {
            let shape = [self.count(run)?, 2];
            output.with_writer(|header| self.dtype.cast(Vec::new()).array(&shape).write(header))?;
        }
        let render = |number| {
            let (pairs, mut text) = (self.batch(number)?, Vec::new());
            if format == PairFormat::Npy {
                return Ok(self.dtype.cast(pairs.into_flattened()).array(&[]).bytes.to_vec());
            }
            for [word, target] in pairs {
                text.extend_from_slice(before);
                push_integer(&mut text, word);
                text.extend_from_slice(between);
                push_integer(&mut text, target);
                text.extend_from_slice(after);
            }
            Ok(text)
        };
        run.map("writing", 0..self.batches(), render, |bytes| output.write(&bytes))
    }

    /// Writes what training needs beside the pairs, in the order of [`Pairs::companions`]: the two
    /// vocabulary maps and [`Vocab::sampling_weights`].
    ///
    /// # Errors
    /// If the exponent is not valid, or writing fails.
    pub fn write_companions(
        &self,
        exponent: f64,
        [to_id, to_token, weights]: &mut [Output; 3],
    ) -> Result<()> {
        let values = self.vocab.sampling_weights(exponent)?;
        weights.with_writer(|out| Array::flat(&values).write(out))?;
        self.vocab.write(VocabFormat::Json(Direction::TokenToId), to_id)?;
        self.vocab.write(VocabFormat::Json(Direction::IdToToken), to_token)
    }

    fn piece(&self, number: usize) -> Result<Piece> {
        let mut piece = Piece::default();
        let numbers = (number < self.batches()).then_some(number);
        self.windows.fill(self.random, numbers.into_iter(), self.step, &mut piece)?;
        Ok(piece)
    }

    fn count(&self, run: &Run) -> Result<usize> {
        let count = |number| {
            Ok(self.piece(number)?.centres.iter().map(|centre| centre.context_len()).sum())
        };
        Ok(run.collect::<_, usize>("counting", 0..self.batches(), count)?.into_iter().sum())
    }
}

impl Vocab {
    /// The chance of drawing each id as a negative: its count to the power `exponent`, scaled to sum
    /// to 1. An id that never occurred has none.
    ///
    /// # Errors
    /// If the exponent is outside -2 to 2, or nothing was counted.
    pub fn sampling_weights(&self, exponent: f64) -> Result<Vec<f64>> {
        require!((-2.0..=2.0).contains(&exponent), "`exponent` must be from -2 to 2");
        let weight = |&count: &u64| if count == 0 { 0.0 } else { (count as f64).powf(exponent) };
        let total: f64 = self.counts().iter().map(weight).sum();
        require!(
            total > 0.0,
            "sampling weights need counts, and this vocabulary has none; fit it on documents"
        );
        Ok(self.counts().iter().map(|count| weight(count) / total).collect())
    }
}
