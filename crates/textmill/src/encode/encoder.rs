//! Documents as sequences of ids.

use std::borrow::Cow;
use std::sync::Arc;

use super::layout::cells;
use super::marks::Marks;
use super::{Layout, Padded};
use crate::buffers::{RowsMut, UNKNOWN};
use crate::error::require;
use crate::files::container::{Container, Writer};
use crate::options::options;
use crate::vocab::{Evidence, Fit, Ids, Lexicon, Role, Specials, TermRules, TokenList};
use crate::{
    Corpus, Counts, Documents, Error, Preset, Ragged, Result, Run, Tokenizer, Vocab, VocabOptions,
    Vocabulary,
};

options! {
    /// How an [`Encoder`] is fitted and what it gives.
    pub struct EncoderOptions {
        /// Which terms get an id.
        [command(flatten, next_help_heading = "Vocabulary")]
        vocab: VocabOptions = VocabOptions::default(),

        /// The tokens that take the first ids, parted by commas on the command line. By default
        /// the padding token and the unknown token. With a subword model, an empty list turns off
        /// those that it adds.
        [arg(long, value_name = "LIST", value_parser = crate::vocab::parse_token_list)]
        special_tokens: Option<TokenList> = None,

        /// Start each sequence with a boundary mark.
        [arg(long)]
        bos: bool = false,

        /// End each sequence with a boundary mark.
        [arg(long)]
        eos: bool = false,

        /// The shape of the sequences.
        [command(flatten, next_help_heading = "Sequences")]
        layout: Layout = Layout::default(),
    }
}

impl EncoderOptions {
    fn resolve(&mut self, tokenizer: &Tokenizer) -> Result<TermRules> {
        self.vocab.resolve(tokenizer)?;
        let marks = match tokenizer.subword_model() {
            Some(model) => Marks::of_model(model, self)?.spared.iter().sum(),
            None => self.marks().len(),
        };
        self.layout.validate(marks)?;
        let mut rules = TermRules::new(tokenizer, &self.vocab)?;
        rules.keeps_model_ids = true;
        Ok(rules)
    }

    /// Whether the ids depend on the documents. If not, fitting only counts them.
    pub fn needs_documents(&self, tokenizer: &Tokenizer) -> bool {
        let has_pieces = tokenizer.options().subwords.is_some();
        !(self.vocab.vocabulary.is_some() || has_pieces && self.vocab.takes_tokens_as_they_come())
    }

    fn marks(&self) -> Vec<Role> {
        [self.bos.then_some(Role::Begin), self.eos.then_some(Role::End)]
            .into_iter()
            .flatten()
            .collect()
    }
}

/// Turns documents into sequences of ids, and back.
///
/// ```
/// use textmill::{Encoder, EncoderOptions, Run, Tokenizer};
///
/// let (mut options, run) = (EncoderOptions::default(), Run::new());
/// options.layout.length = Some(3);
/// let encoder = Encoder::fit(&Tokenizer::default(), options, &["red fox", "red hen"], &run)?;
///
/// let rows = encoder.transform(&["Red owl"], &run)?;
/// assert_eq!(encoder.pad(&rows)?.ids, [2, 1, 0]);
/// assert_eq!(encoder.decode(&rows[0], false)?, "red <unk>");
/// # Ok::<(), textmill::Error>(())
/// ```
pub struct Encoder {
    /// Without the fixed vocabulary, which the lexicon holds.
    pub(super) options: EncoderOptions,
    is_fixed: bool,
    pub(super) lexicon: Lexicon,
    pub(super) marks: Marks,
}

impl Encoder {
    /// Builds the vocabulary. Memory grows with the vocabulary, not with the corpus.
    ///
    /// # Errors
    /// If an option is not valid, reading fails, or no term is found or left.
    pub fn fit<'a>(
        tokenizer: &Tokenizer,
        options: EncoderOptions,
        documents: impl Into<Documents<'a>>,
        run: &Run,
    ) -> Result<Self> {
        Ok(Self::fit_with(tokenizer, options, Evidence::Documents(documents.into()), false, run)?.0)
    }

    /// [`Encoder::fit`], and the documents' ids at 4 bytes each, to transform without reading again.
    ///
    /// # Errors
    /// As [`Encoder::fit`].
    pub fn fit_and_keep<'a>(
        tokenizer: &Tokenizer,
        options: EncoderOptions,
        documents: impl Into<Documents<'a>>,
        run: &Run,
    ) -> Result<(Self, Corpus<'static>)> {
        Self::fit_with(tokenizer, options, Evidence::Documents(documents.into()), true, run)
    }

    /// A fit from counts that were summed elsewhere. See [`Model::counts`](crate::Model::counts).
    ///
    /// # Errors
    /// If an option is not valid, or no term is left.
    pub fn from_counts(
        tokenizer: &Tokenizer,
        options: EncoderOptions,
        counts: Counts,
        run: &Run,
    ) -> Result<Self> {
        Ok(Self::fit_with(tokenizer, options, Evidence::Counts(counts.into(), None), false, run)?.0)
    }

    pub(crate) fn fit_with<'a>(
        tokenizer: &Tokenizer,
        mut options: EncoderOptions,
        evidence: impl Into<Evidence<'a>>,
        keeps_ids: bool,
        run: &Run,
    ) -> Result<(Self, Corpus<'static>)> {
        let rules = options.resolve(tokenizer)?;
        let is_fixed = options.vocab.vocabulary.is_some();
        if let Some(pieces) = tokenizer.listed_pieces()
            && options.vocab.takes_tokens_as_they_come()
        {
            options.vocab.vocabulary = Some(Vocabulary::List(pieces.into()));
        }
        let is_d2l = tokenizer.options().preset == Some(Preset::D2l);
        let mut needed = Vec::from_iter(options.layout.length.map(|_| Role::Pad));
        needed.extend(options.marks());
        let usual: &[_] = if is_d2l { &[Role::Unknown] } else { &[Role::Pad, Role::Unknown] };
        let specials = Specials { chosen: options.special_tokens.clone(), usual, needed };
        let fit =
            Fit { options: &options.vocab, specials, hashing: None, counts_once: false, keeps_ids };
        let fitted = fit.run(rules, evidence, run)?;

        options.vocab.vocabulary = None;
        let mut encoder = Self::new(options, is_fixed, fitted.lexicon)?;
        if tokenizer.subword_model().is_none() {
            encoder.options.special_tokens =
                Some(encoder.vocab().special_tokens().map(String::from).collect());
        }
        Ok((encoder, fitted.kept))
    }

    fn new(options: EncoderOptions, is_fixed: bool, lexicon: Lexicon) -> Result<Self> {
        let marks = match lexicon.rules.model_with_ids() {
            Some(model) => Marks::of_model(model, &options)?,
            None => Marks::of_vocab(lexicon.vocab().expect("an encoder never hashes"), &options),
        };
        Ok(Self { options, is_fixed, lexicon, marks })
    }

    /// The vocabulary.
    pub fn vocab(&self) -> &Arc<Vocab> {
        self.lexicon.vocab().expect("an encoder never hashes")
    }

    /// The tokenizer.
    pub fn tokenizer(&self) -> &Tokenizer {
        &self.lexicon.rules.tokenizer
    }

    /// Options that would fit this encoder again, with every default resolved.
    pub fn options(&self) -> EncoderOptions {
        let mut options = self.options.clone();
        options.vocab.vocabulary = self.is_fixed.then(|| self.vocab().as_ref().into());
        options
    }

    /// The shape of the sequences.
    pub fn layout(&self) -> &Layout {
        &self.options.layout
    }

    /// Changes the shape of the sequences.
    ///
    /// # Errors
    /// If the layout is not valid, or pads without a padding token.
    pub fn set_layout(&mut self, layout: Layout) -> Result<()> {
        layout.validate(self.marks.spared.iter().sum())?;
        if layout.length.is_some() {
            self.pad_id()?;
        }
        self.options.layout = layout;
        Ok(())
    }

    /// Each document's ids, with its boundary marks, cut to the length but not padded. An unknown
    /// term is `<unk>`, or is left out where there is none.
    ///
    /// # Errors
    /// If reading fails.
    pub fn transform<'a>(&self, corpus: impl Into<Corpus<'a>>, run: &Run) -> Result<Ragged> {
        let (Marks { unknown, spared, .. }, mut all) = (&self.marks, Ragged::default());
        if unknown.is_some() && *spared == [0, 0] && self.layout().length.is_none() {
            let work = |mut rows: RowsMut| self.replace_unknown(&mut rows, run);
            return Ok(self.lexicon.collect(corpus.into(), run, work)?.0);
        }
        let sink = |rows| {
            all.append(&rows);
            // With a length, the rows are about to be padded.
            let padded = size_of::<u32>() * all.len() * self.layout().length.unwrap_or(0);
            crate::vocab::admit_result(all.bytes() + padded, run)
        };
        self.lexicon.stream(corpus.into(), run, |rows| Ok(self.finish(rows, run)), sink)?;
        Ok(all)
    }

    /// Pads rows to the length, or without one to the longest.
    ///
    /// # Errors
    /// If there is no padding token, a row is too long, or the array would pass 2³² cells.
    pub fn pad(&self, rows: &Ragged) -> Result<Padded> {
        let longest = rows.longest();
        let width = self.layout().length.unwrap_or(longest);
        require!(longest <= width, "a row of {longest} ids is longer than the `length` {width}");
        self.pad_to(rows, width)
    }

    pub(super) fn pad_to(&self, rows: &Ragged, width: usize) -> Result<Padded> {
        let pad = if rows.iter().all(|row| row.len() == width) { 0 } else { self.pad_id()? };
        Padded::new(rows, width, pad, self.layout().padding)
    }

    /// The shape and cells of a one-hot array: documents × length × vocabulary, or without a length,
    /// all documents' ids × vocabulary.
    ///
    /// # Errors
    /// If the array would pass 2³² cells, or an id is not in the vocabulary.
    pub fn one_hot(&self, rows: &Ragged) -> Result<(Vec<usize>, Vec<u8>)> {
        let (size, padded) =
            (self.vocab().len(), self.layout().length.map(|_| self.pad(rows)).transpose()?);
        let (ids, shape) = match &padded {
            Some(padded) => (&padded.ids[..], vec![rows.len(), padded.width, size]),
            None => (rows.values(), vec![rows.values().len(), size]),
        };
        let mut one_hot = vec![0; cells(ids.len(), size, "use ids, or set `max_features`")?];
        for (row, &id) in one_hot.chunks_mut(size).zip(ids) {
            *row.get_mut(id as usize).ok_or_else(|| self.no_such_id(id))? = 1;
        }
        Ok((shape, one_hot))
    }

    pub(super) fn pad_id(&self) -> Result<u32> {
        self.marks.pad.ok_or_else(|| {
            let remedy = match self.tokenizer().subword_model() {
                Some(_) => "train the subwords",
                None => "fit with `length` or",
            };
            Error::Invalid(format!(
                "padding needs a <pad> token, and this vocabulary has none; {remedy} with <pad> \
                 among the `special_tokens`, or use `flat`"
            ))
        })
    }

    /// Gives unknown terms the id of `<unk>`. Returns whether any remain, for want of one.
    fn replace_unknown(&self, rows: &mut RowsMut, run: &Run) -> bool {
        let unknown_id = self.marks.unknown.unwrap_or(UNKNOWN);
        let is_unknown = |&id: &u32| u32::from((id == UNKNOWN) | (id == unknown_id));
        let unknown: u32 = rows.values.iter().map(is_unknown).sum();
        if unknown > 0 {
            rows.values
                .iter_mut()
                .for_each(|id| *id = if *id == UNKNOWN { unknown_id } else { *id });
        }
        let drops = unknown > 0 && unknown_id == UNKNOWN;
        run.note(|summary| {
            summary.count_rows(rows.iter().map(<[u32]>::len));
            summary.unknown_tokens += u64::from(unknown);
            if drops {
                summary.hint("unknown tokens were left out; put <unk> among the `special_tokens` to keep their places".into());
            }
        });
        drops
    }

    /// Deals with unknown terms, boundary marks and the length.
    pub(super) fn finish(&self, mut rows: RowsMut, run: &Run) -> Ragged {
        let (drops, [begin, end]) = (self.replace_unknown(&mut rows, run), &self.marks.around);
        let (mut finished, mut truncated) = (Ragged::default(), 0);
        finished.values.reserve(rows.values.len() + rows.iter().len() * (begin.len() + end.len()));
        for row in rows.iter() {
            let start = finished.values.len();
            finished.values.extend(begin);
            match drops {
                true => finished.values.extend(row.iter().filter(|&&id| id != UNKNOWN)),
                false => finished.values.extend_from_slice(row),
            }
            finished.values.extend(end);
            let was_long = self.layout().truncate(&mut finished.values, start, self.marks.spared);
            truncated += u64::from(was_long);
            finished.end_row();
        }
        run.note(|summary| summary.truncated += truncated);
        finished
    }

    fn has_fixed_ids(&self) -> bool {
        self.is_fixed || !self.options.needs_documents(self.tokenizer())
    }

    pub(crate) fn keeps_counts(&self) -> bool {
        self.options.vocab.keep_counts
    }

    pub(crate) fn has_counts(&self) -> bool {
        self.lexicon.counts.is_some() || self.has_fixed_ids() || self.options.vocab.loses_nothing()
    }

    pub(crate) fn counts(&self) -> Cow<'_, Counts> {
        self.lexicon.all_counts(self.has_fixed_ids(), [0, 0])
    }

    pub(crate) fn store<'a>(&'a self, file: &mut Writer<'a>) {
        file.set("options", &self.options);
        file.set("fixed_vocabulary", self.is_fixed);
        self.vocab().store(file);
        self.lexicon.counts.iter().for_each(|counts| counts.store(file));
    }

    pub(crate) fn restore(tokenizer: &Tokenizer, file: &Container) -> Result<Self> {
        let (mut options, vocab) = (file.get::<EncoderOptions>("options")?, Vocab::restore(file)?);
        let mut rules = options.resolve(tokenizer).map_err(|cause| file.damaged(cause))?;
        rules.mark_with(vocab.special_tokens(), &options.marks());
        if rules.model_with_ids().is_some_and(|model| model.pieces().len() != vocab.len()) {
            return Err(file.damaged("its vocabulary is not that of its subwords"));
        }
        let mut lexicon = Lexicon::new(rules, Ids::Vocab(vocab.into()));
        lexicon.counts = Counts::restore(file)?;
        Self::new(options, file.get("fixed_vocabulary")?, lexicon)
    }
}
