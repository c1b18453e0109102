//! The special ids of an encoder: its vocabulary's, or those that a subword model brings.

use super::EncoderOptions;
use crate::error::require;
use crate::tokenize::SubwordModel;
use crate::vocab::Role;
use crate::{Analyzer, Result, Vocab};

pub(super) struct Marks {
    /// What goes before and after each sequence.
    pub around: [Vec<u32>; 2],
    /// How many ids at each end survive a cut.
    pub spared: [usize; 2],
    pub pad: Option<u32>,
    pub unknown: Option<u32>,
    /// What decoding leaves out.
    pub hidden: Vec<u32>,
}

impl Marks {
    pub fn of_vocab(vocab: &Vocab, options: &EncoderOptions) -> Self {
        // In n-grams of two or more, the marks are part of the first and the last term.
        let stands_alone =
            options.vocab.ngram_range.0 == 1 || options.vocab.analyzer == Analyzer::CharWb;
        let mark = |(is_wanted, role)| vocab.special(role).filter(|_| is_wanted && stands_alone);
        let hidden = [Role::Pad, Role::Begin, Role::End].map(|role| vocab.special(role));
        Self {
            around: [(options.bos, Role::Begin), (options.eos, Role::End)]
                .map(|side| mark(side).into_iter().collect()),
            spared: [options.bos, options.eos].map(usize::from),
            pad: vocab.special(Role::Pad),
            unknown: vocab.special(Role::Unknown),
            hidden: hidden.into_iter().flatten().collect(),
        }
    }

    /// Also checks that no option would change the model's ids.
    pub fn of_model(model: &SubwordModel, options: &EncoderOptions) -> Result<Self> {
        require!(
            options.vocab.takes_tokens_as_they_come(),
            "the model in `subwords` brings its own ids; leave out `vocabulary`, `ngram_range`, \
             `analyzer`, `min_count`, `min_df`, `max_df`, `max_features` and `order`"
        );
        require!(
            options.special_tokens.as_ref().is_none_or(Vec::is_empty),
            "the model in `subwords` brings its own special tokens; leave out `special_tokens`, or \
             give an empty list to have none added"
        );
        let ids = &model.specials;
        let has_template = options.special_tokens.is_none();
        let mut around = if has_template { ids.template.clone() } else { Default::default() };
        let asked = [(options.bos, ids.begin, "bos"), (options.eos, ids.end, "eos")];
        for (side, (is_wanted, id, name)) in around.iter_mut().zip(asked) {
            if is_wanted && side.is_empty() {
                require!(id.is_some(), "the model in `subwords` has no token for `{name}`");
                side.extend(id);
            }
        }
        let hidden = [ids.pad, ids.begin, ids.end].into_iter().flatten();
        Ok(Self {
            spared: around.each_ref().map(Vec::len),
            around,
            pad: ids.pad,
            unknown: ids.unknown,
            hidden: hidden.chain(ids.template.concat()).collect(),
        })
    }
}
