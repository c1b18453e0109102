//! What kind of subwords to learn.

use crate::error::require;
use crate::options::{choice, options};
use crate::tokenize::{Recipe, Splitting};
use crate::vocab::{Role, Specials, TokenList};
use crate::{Normalize, Result};

options! {
    /// How [`Subwords`](crate::Subwords) are learned.
    pub struct SubwordOptions {
        /// The kind of model.
        [arg(long, default_value = "bpe")]
        method: SubwordMethod = SubwordMethod::Bpe,

        /// The number of ids, special tokens included.
        [arg(long, default_value = "32000", value_name = "N")]
        size: usize = 32_000,

        /// What pieces are made of. By default bytes for bpe; the other methods take characters.
        [arg(long)]
        alphabet: Option<Alphabet> = None,

        /// The tokens that take the first ids, parted by commas on the command line. By default
        /// the padding token and, for characters, the unknown token.
        [arg(long, value_name = "LIST", value_parser = crate::vocab::parse_token_list)]
        special_tokens: Option<TokenList> = None,

        /// Have the model start each sequence with a boundary mark.
        [arg(long)]
        bos: bool = false,

        /// Have the model end each sequence with a boundary mark.
        [arg(long)]
        eos: bool = false,

        /// Have the model lower the case of its text.
        [arg(long)]
        lowercase: bool = false,

        /// The Unicode normal form. By default none for bytes, and nfc for characters.
        [arg(long, value_name = "FORM")]
        normalize: Option<Normalize> = None,

        /// Learn no piece that occurs fewer times than this.
        [arg(long, default_value = "1", value_name = "N")]
        min_count: u64 = 1,

        /// The share of the text whose characters get an id. The rarest become unknown.
        [arg(long, default_value = "1.0", value_name = "SHARE")]
        character_coverage: f64 = 1.0,
    }
}

choice! {
    /// A kind of subword model.
    pub enum SubwordMethod {
        /// Byte-pair encoding, as in GPT-2: merges, applied in the order that they were learned.
        Bpe,
        /// As in BERT: the longest piece first, with ## inside a word.
        Wordpiece,
        /// As in T5: the likeliest sequence of pieces.
        Unigram,
    }
}

choice! {
    /// What pieces are made of.
    pub enum Alphabet {
        /// UTF-8 bytes, so that no text is unknown.
        Bytes,
        /// The characters of the training text.
        Chars,
    }
}

impl SubwordOptions {
    const LARGEST: usize = 1 << 22;

    /// Checks the options. Returns the file's recipe, and the tokens that take the first ids.
    pub(super) fn resolve(&self) -> Result<(Recipe, Vec<String>)> {
        require!(self.size <= Self::LARGEST, "`size` must be at most {}", Self::LARGEST);
        let splitting = match (self.method, self.alphabet) {
            (SubwordMethod::Bpe, None | Some(Alphabet::Bytes)) => Splitting::Bytes,
            (SubwordMethod::Wordpiece, _) => Splitting::Bert { strip_accents: false },
            _ => Splitting::Spaces,
        };
        let is_bytes = splitting == Splitting::Bytes;
        require!(
            is_bytes || self.alphabet != Some(Alphabet::Bytes),
            "only the `method` bpe takes the `alphabet` bytes"
        );
        let coverage = self.character_coverage;
        require!(
            0.0 < coverage && coverage <= 1.0,
            "`character_coverage` is a share above 0, up to 1"
        );
        require!(
            !is_bytes || coverage == 1.0,
            "bytes cover every character; leave out `character_coverage`, or set `alphabet` chars"
        );

        let roles = [(Role::Unknown, !is_bytes), (Role::Begin, self.bos), (Role::End, self.eos)];
        let needed = roles.into_iter().filter(|role| role.1).map(|role| role.0).collect();
        let chosen = self.special_tokens.clone();
        let first = Specials { chosen, usual: &[Role::Pad], needed }.resolve(&[])?;
        require!(!first.contains(&String::new()), "`special_tokens` holds an empty token");
        require!(
            !is_bytes || first.concat().bytes().all(|byte| byte.is_ascii_graphic()),
            "with bytes, write `special_tokens` in ASCII and without spaces: releases of Hugging \
             Face's tokenizers disagree on the ids of others"
        );
        // The padding token that nobody asked for is not found in text, which so comes back whole.
        let hidden = usize::from(is_bytes && self.special_tokens.is_none());
        let recipe = Recipe {
            splitting,
            normalize: self.normalize.unwrap_or(if is_bytes {
                Normalize::None
            } else {
                Normalize::Nfc
            }),
            lowercase: self.lowercase,
            specials: first[hidden..].to_vec(),
            marks: [self.bos, self.eos],
        };
        Ok((recipe, first))
    }
}
