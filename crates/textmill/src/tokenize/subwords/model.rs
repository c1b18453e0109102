//! A `tokenizer.json`, loaded.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use textmill_kernels::{CutRules, Level, Merges, ShortWord};
use tokenizers::models::bpe::{BPE, BpeConfig};
use tokenizers::pipeline::{self, Model, Tokenize, normalize_all};
use tokenizers::{DecodeOptions, EncodeOptions, Token, Tokenizer};

use super::bytes::merges_of;
use super::cuts::sound_cuts;
use super::ids::check_ids;
use super::specials::SpecialIds;
use super::unigram::{Step, Viterbi};
use super::words::{WordRules, WordScratch};
use crate::error::require;
use crate::{Error, Ragged, Result, Strings};

/// The most bytes in a key that is taken for a word or two.
const LONGEST_KEY: usize = 64;
/// Holds the place of a word that waits to be merged.
const WAITING: u32 = u32::MAX;

pub(crate) struct SubwordModel {
    library: Tokenizer,
    /// No template, padding or cutting: those belong to a whole sequence.
    bare: EncodeOptions,
    pieces: Strings,
    pub specials: SpecialIds,
    added: Option<AhoCorasick>,
    cut_rules: Option<CutRules>,
    exceptions: Option<AhoCorasick>,
    words: Option<WordRules>,
    viterbi: Option<Viterbi>,
    merges: Option<Merges>,
}

/// What a tokenizer takes from its model.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Giving {
    Pieces,
    /// For training: see [`SubwordModel::words`].
    Words,
}

/// One thread's scratch space.
#[derive(Default)]
pub(crate) struct ModelScratch {
    tokens: Vec<Token>,
    words: WordScratch,
    steps: Vec<Step>,
    model: Option<pipeline::ModelScratch>,
    waiting: Vec<ShortWord>,
    /// The ids of keys, with places held for the words that wait.
    draft: Ragged,
    merged: Ragged,
}

impl SubwordModel {
    pub(super) fn load(json: &str) -> Result<Self> {
        let load = |()| tokenizers::from_str(json).map_err(|cause| cause.to_string());
        let library = check_ids(json).and_then(load).map_err(|cause| {
            Error::Invalid(format!("this is no tokenizer.json that can be loaded: {cause}"))
        })?;
        let (pieces, specials) = (pieces_by_id(&library)?, SpecialIds::of(&library));
        require!(
            specials.template.iter().flatten().all(|&id| (id as usize) < pieces.len()),
            "the post-processor adds an id that is not in the vocabulary"
        );
        let added = library.get_added_vocabulary().get_added_tokens_decoder();
        let added = searcher(added.map(|(_, token)| token.content).collect())?;
        let cuts = sound_cuts(&library);
        let words = WordRules::new(&library);
        let (viterbi, merges) = match (library.get_model(), &cuts, &words) {
            (Model::Unigram(model), Some(_), Some(_)) => (Viterbi::new(model)?, None),
            (Model::BPE(model), Some(_), Some(_)) => (None, merges_of(model)),
            _ => (None, None),
        };
        let (cut_rules, exceptions) = cuts.map(|cuts| (cuts.rules, cuts.exceptions)).unzip();
        let exceptions = searcher(exceptions.unwrap_or_default())?;
        let bare = EncodeOptions::no_specials().without_padding().without_truncation();
        Ok(Self {
            library,
            bare,
            pieces,
            specials,
            added,
            cut_rules,
            exceptions,
            words,
            viterbi,
            merges,
        })
    }

    pub fn method(&self) -> &'static str {
        match self.library.get_model() {
            Model::BPE(_) => "bpe",
            Model::WordPiece(_) => "wordpiece",
            Model::Unigram(_) => "unigram",
            _ => "vocabulary",
        }
    }

    /// The pieces in id order, all different.
    pub fn pieces(&self) -> &Strings {
        &self.pieces
    }

    /// Whether the model's normalizer changes `text`.
    pub fn changes(&self, text: &str) -> bool {
        !normalize_all(self.library.get_normalizers(), text).is_ok_and(|it| it.contains(text))
    }

    pub(super) fn cut_rules(&self) -> Option<&CutRules> {
        self.cut_rules.as_ref()
    }

    /// The strings near which [`Self::cut_rules`] do not hold.
    pub(super) fn exceptions(&self) -> impl Iterator<Item = &AhoCorasick> {
        self.added.iter().chain(&self.exceptions).filter(|_| self.cut_rules.is_some())
    }

    /// Replaces `rows` by the ids of each key or whole text, without the template.
    pub fn encode_all<'a>(
        &self,
        keys: impl Iterator<Item = &'a str>,
        scratch: &mut ModelScratch,
        rows: &mut Ragged,
    ) -> Result<()> {
        scratch.waiting.clear();
        scratch.draft.clear();
        for key in keys {
            self.draft(key, scratch)?;
            scratch.draft.end_row();
        }
        let ModelScratch { waiting, draft, merged, .. } = scratch;
        let Some(merges) = self.merges.as_ref().filter(|_| !waiting.is_empty()) else {
            std::mem::swap(rows, draft);
            return Ok(());
        };
        merged.clear();
        merges.apply(Level::current(), waiting, |ids| {
            merged.values.extend(ids.iter().copied());
            merged.end_row();
        });
        rows.clear();
        let mut merged = merged.iter();
        for row in draft.iter() {
            for &id in row {
                match id {
                    WAITING => rows.values.extend(merged.next().expect("each word was merged")),
                    _ => rows.values.push(id),
                }
            }
            rows.end_row();
        }
        Ok(())
    }

    fn draft(&self, key: &str, scratch: &mut ModelScratch) -> Result<()> {
        let ModelScratch { tokens, words: word_scratch, steps, model: model_scratch, .. } = scratch;
        let (ids, waiting) = (&mut scratch.draft.values, &mut scratch.waiting);
        let has_added = || self.added.as_ref().is_some_and(|added| added.is_match(key));
        // The words of a long key may repeat, and then the crate's own cache pays.
        let goes_by_words =
            self.cut_rules.is_some() && (key.len() <= LONGEST_KEY || self.viterbi.is_some());
        let Some(words) = self.words.as_ref().filter(|_| goes_by_words && !has_added()) else {
            tokens.clear();
            self.library.encode_into(key, &self.bare, tokens).map_err(failed)?;
            ids.extend(tokens.iter().map(|token| token.id()));
            return Ok(());
        };
        let (model, mut outcome) = (self.library.get_model(), Ok(()));
        let encode = |word: &str| {
            if self.viterbi.as_ref().is_some_and(|viterbi| viterbi.encode(word, steps, ids)) {
                return;
            }
            if let Some(word) = self.merges.as_ref().and_then(|_| ShortWord::new(word.as_bytes())) {
                waiting.push(word);
                return ids.push(WAITING);
            }
            tokens.clear();
            let scratch = model_scratch.get_or_insert_with(|| scratch_without_cache(model));
            if let Err(cause) = model.tokenize(word, scratch, tokens) {
                outcome = Err(cause);
            }
            ids.extend(tokens.iter().map(|token| token.id()));
        };
        words.split(&self.library, key, word_scratch, encode).and(outcome).map_err(failed)
    }

    /// Gives `emit` the words of `key` as the model would get them, without the added tokens.
    pub fn words(
        &self,
        key: &str,
        scratch: &mut ModelScratch,
        emit: &mut dyn FnMut(&str) -> Result<()>,
    ) -> Result<()> {
        let words = self.words.as_ref().expect("every recipe that is trained has word rules");
        let added = self.added.iter().flat_map(|added| added.find_iter(key).map(|it| it.range()));
        let (mut start, mut outcome) = (0, Ok(()));
        for token in added.chain(std::iter::once(key.len()..key.len())) {
            let emit = |word: &str| {
                if outcome.is_ok() {
                    outcome = emit(word);
                }
            };
            let text = &key[std::mem::replace(&mut start, token.end)..token.start];
            words.split(&self.library, text, &mut scratch.words, emit).map_err(failed)?;
        }
        outcome
    }

    /// The text of `ids`, special tokens included.
    pub fn decode(&self, ids: &[u32]) -> Result<String> {
        self.library.decode(ids, &DecodeOptions::keep_specials()).map_err(failed)
    }
}

/// Behind our cache, the crate's own would only miss. For BPE it can be left out, and any model's
/// scratch space serves any other.
fn scratch_without_cache(model: &Model) -> pipeline::ModelScratch {
    static UNCACHED: LazyLock<Model> = LazyLock::new(|| {
        let mut config = BpeConfig::default();
        config.cache_capacity = 0;
        config.vocab.insert("a".into(), 0);
        Model::BPE(BPE::from_config(config).expect("one piece is a model"))
    });
    if matches!(model, Model::BPE(_)) { &UNCACHED } else { model }.init_scratch()
}

fn failed(cause: tokenizers::Error) -> Error {
    Error::Invalid(format!("the model in `subwords` cannot take this text: {cause}"))
}

fn searcher(strings: Vec<String>) -> Result<Option<AhoCorasick>> {
    let build = || AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(&strings);
    let searcher = (!strings.is_empty()).then(build).transpose();
    searcher.map_err(|cause| Error::Invalid(format!("there are too many added tokens ({cause})")))
}

/// Ids may have gaps, but every id up to the last gets a name.
fn pieces_by_id(library: &Tokenizer) -> Result<Strings> {
    let mut pieces = Vec::new();
    // An added token that the model holds too may have another spelling there.
    for (piece, id) in library.get_vocab(true) {
        let id = id as usize;
        pieces.resize(pieces.len().max(id + 1), None);
        pieces[id] = Some(piece);
    }
    require!(!pieces.is_empty(), "this model has no pieces");
    let name =
        |(id, piece): (usize, Option<String>)| piece.unwrap_or_else(|| format!("<no piece {id}>"));
    Ok(pieces.into_iter().enumerate().map(name).collect())
}
