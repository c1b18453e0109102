//! What a model's special tokens are for. A `tokenizer.json` seldom says, so names decide.

use tokenizers::Tokenizer;
use tokenizers::pipeline::{Model, Token};

use crate::vocab::Role;

/// GPT-2 and its heirs have one token that parts texts, and use it for padding too.
const TEXT_ENDS: [&str; 2] = ["<|endoftext|>", "<|end_of_text|>"];

/// The ids of a model's special tokens.
pub(crate) struct SpecialIds {
    /// In order.
    pub all: Vec<u32>,
    /// What the model puts before and after each text.
    pub template: [Vec<u32>; 2],
    pub pad: Option<u32>,
    pub unknown: Option<u32>,
    pub begin: Option<u32>,
    pub end: Option<u32>,
}

impl SpecialIds {
    pub(super) fn of(library: &Tokenizer) -> Self {
        let mut added: Vec<_> = library.get_added_vocabulary().get_added_tokens_decoder().collect();
        added.retain(|(_, token)| token.special);
        added.sort_by_key(|&(id, _)| id);
        let named = |is_wanted: &dyn Fn(&str) -> bool| {
            added.iter().find(|(_, token)| is_wanted(&token.content)).map(|&(id, _)| id)
        };
        let with_role = |role, key| {
            let stated = library.get_token_for_role(key).and_then(|it| library.token_to_id(it));
            stated.or_else(|| named(&|token| Role::of(token) == Some(role)))
        };
        let text_end = named(&|token| TEXT_ENDS.contains(&token));
        let end = with_role(Role::End, "eos_token").or(text_end);
        let begin = with_role(Role::Begin, "bos_token").or(text_end);
        let pad = (library.get_padding().and_then(|it| library.token_to_id(&it.pad_token)))
            .or_else(|| with_role(Role::Pad, "pad_token"))
            .or_else(|| library.token_to_id(Role::Pad.names()[0]))
            .or(end);
        let unknown = match library.get_model() {
            Model::Unigram(model) => model.unk_id(),
            Model::WordPiece(model) => model.unk_token().and_then(|it| library.token_to_id(it)),
            _ => with_role(Role::Unknown, "unk_token"),
        };

        let single = library.get_post_processor().single();
        let ids = |run: &[(Token, u8)]| run.iter().map(|(token, _)| token.id()).collect();
        let template: [Vec<u32>; 2] = [ids(&single.prefix), ids(&single.suffix)];
        let mut all: Vec<_> = added.iter().map(|&(id, _)| id).chain(pad).chain(unknown).collect();
        all.sort_unstable();
        all.dedup();
        Self { all, template, pad, unknown, begin, end }
    }
}
