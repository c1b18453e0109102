//! Learns subwords from the counts of words.
//!
//! The words are those that the finished `tokenizer.json` will hand its model. BPE and WordPiece
//! learn by the same [`merges`], as Hugging Face's trainers do; [`unigram`] starts from them too.
//! Counts are whole numbers and ties go by id, so the same text always gives the same file.

mod alphabet;
mod lattice;
mod merges;
mod options;
mod unigram;

use std::collections::HashMap;

use alphabet::{Letters, Words};
use merges::{Limits, Merge};
pub use options::{Alphabet, SubwordMethod, SubwordOptions};

use crate::error::require;
use crate::tokenize::{CONTINUATION, Pieces, Recipe, Splitting};
use crate::{Documents, Error, Result, Run, Subwords, Tokenizer};

/// The most bytes or characters in a merged piece.
const LONGEST_PIECE: u32 = 256;
/// A longer word is unknown to WordPiece. BERT's 100 characters are too few for Thai.
const LONGEST_WORD: usize = 1000;

impl Subwords {
    /// Learns a model from `documents`, which are read once. Memory grows with the distinct words.
    ///
    /// ```
    /// use textmill::{Run, SubwordOptions, Subwords, Tokenizer, TokenizerOptions};
    ///
    /// let options = SubwordOptions { size: 260, ..Default::default() };
    /// let subwords = Some(Subwords::train(&options, &["low lower lowest"], &Run::new())?);
    /// let tokenizer = Tokenizer::new(TokenizerOptions { subwords, ..Default::default() })?;
    /// assert!(tokenizer.tokenize("slow low")?.iter().eq(["s", "low", "Ġlow"]));
    /// # Ok::<(), textmill::Error>(())
    /// ```
    ///
    /// # Errors
    /// If an option is not valid, reading fails, there is no text, or the size is too small for
    /// the alphabet.
    pub fn train<'a>(
        options: &SubwordOptions,
        documents: impl Into<Documents<'a>>,
        run: &Run,
    ) -> Result<Self> {
        let (recipe, specials) = options.resolve()?;
        let words = count_words(&recipe, &specials, documents.into(), run)?;
        // As measured on text in which no word repeats.
        let per_byte = if options.method == SubwordMethod::Unigram { 36 } else { 20 };
        run.require_room(per_byte * words.words.text().len(), "training", "train on a sample")?;
        let letters = match recipe.splitting {
            Splitting::Bytes => Letters::bytes(),
            splitting => Letters::characters(&words, splitting, options.character_coverage),
        };
        let least = specials.len() + letters.pieces.len();
        let is_bytes = recipe.splitting == Splitting::Bytes;
        let or_else = if is_bytes { "" } else { ", or lower `character_coverage` to 0.9995 or so" };
        require!(
            options.size >= least,
            "the alphabet and the special tokens alone take {least} ids; raise `size`{or_else}"
        );

        let (wanted, min_count) = (options.size - least, options.min_count.max(1));
        let mut ids = Numbering::new(&specials);
        let model = if options.method == SubwordMethod::Unigram {
            let mut scores = vec![0.0; specials.len()];
            for (piece, score) in unigram::learn(&words, &letters, wanted, min_count, run)? {
                scores.extend((ids.of(piece) as usize == scores.len()).then_some(score));
            }
            Pieces::Unigram { pieces: ids.pieces, scores }
        } else {
            let text = letters.spell(&words, run)?;
            drop(words);
            let limits = Limits { merges: wanted, min_count, longest: LONGEST_PIECE };
            let merges = merges::learn(text, letters.pieces.len(), &limits, run)?;
            let is_bpe = options.method == SubwordMethod::Bpe;
            let pieces = spell_merges(&letters, &merges, if is_bpe { "" } else { CONTINUATION });
            let id_of: Vec<_> = pieces.into_iter().map(|piece| ids.of(piece)).collect();
            let merges = merges.iter().map(|it| it.pair.map(|symbol| id_of[symbol as usize]));
            match is_bpe {
                true => Pieces::Bpe { pieces: ids.pieces, merges: merges.collect() },
                false => Pieces::WordPiece { pieces: ids.pieces, longest_word: LONGEST_WORD },
            }
        };
        let size = specials.len() + ids.learned;
        if size < options.size {
            let hint = format!("the text gave only {size} pieces; add text, or lower `size`");
            run.note(|summary| summary.hint(hint));
        }
        Ok(Self::unloaded(recipe.json(&model)))
    }
}

fn count_words(
    recipe: &Recipe,
    specials: &[String],
    documents: Documents,
    run: &Run,
) -> Result<Words> {
    // Only the stages before the model run, so one piece will do.
    let mut pieces = Numbering::new(specials);
    pieces.of("a".into());
    let untrained = recipe.json(&Pieces::Bpe { pieces: pieces.pieces, merges: Vec::new() });
    let model = Subwords::unloaded(untrained).model()?.expect("it is no list");
    let rules = crate::vocab::TermRules::for_tokens(&Tokenizer::for_words_of(model)?);
    let crate::Counts { terms: words, counts, .. } = rules.count(documents, run)?;
    match words.is_empty() {
        true => Err(Error::NoTerms("there is no text to learn subwords from".into())),
        false => Ok(Words { words, counts }),
    }
}

/// The letters, and then the piece of each merge, without the `mark` of its right half.
fn spell_merges(letters: &Letters, merges: &[Merge], mark: &str) -> Vec<String> {
    let mut pieces = letters.pieces.clone();
    for merge in merges {
        let [left, right] = merge.pair.map(|symbol| &pieces[symbol as usize]);
        pieces.push([left, right.strip_prefix(mark).unwrap_or(right)].concat());
    }
    pieces
}

/// Gives pieces the ids after the special tokens. One that is spelled like a special token is it.
struct Numbering<'a> {
    specials: HashMap<&'a str, u32>,
    pieces: Vec<String>,
    learned: usize,
}

impl<'a> Numbering<'a> {
    fn new(specials: &'a [String]) -> Self {
        let ids = specials.iter().map(String::as_str).zip(0..).collect();
        Self { specials: ids, pieces: specials.to_vec(), learned: 0 }
    }

    fn of(&mut self, piece: String) -> u32 {
        self.learned += 1;
        self.specials.get(piece.as_str()).copied().unwrap_or_else(|| {
            self.pieces.push(piece);
            self.pieces.len() as u32 - 1
        })
    }
}
