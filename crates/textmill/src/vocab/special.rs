//! Special tokens.

use crate::Result;
use crate::error::{excerpt, require};

/// Under this name, clap takes the list for a single value.
pub(crate) type TokenList = Vec<String>;

#[cfg(feature = "clap")]
pub(crate) fn parse_token_list(text: &str) -> Result<TokenList> {
    Ok(text.split(',').map(str::trim).filter(|token| !token.is_empty()).map(String::from).collect())
}

/// What a special token is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Pad,
    Unknown,
    Begin,
    End,
}

impl Role {
    /// The usual name, and then the names that other tools use. Case does not matter.
    pub fn names(self) -> &'static [&'static str] {
        match self {
            Self::Pad => &["<pad>", "[pad]"],
            Self::Unknown => &["<unk>", "[unk]", "<oov>"],
            Self::Begin => &["<bos>", "[bos]", "<s>", "<sos>", "[cls]"],
            Self::End => &["<eos>", "[eos]", "</s>", "[sep]"],
        }
    }

    pub fn of(token: &str) -> Option<Self> {
        let roles = [Self::Pad, Self::Unknown, Self::Begin, Self::End];
        roles
            .into_iter()
            .find(|role| role.names().iter().any(|name| name.eq_ignore_ascii_case(token)))
    }
}

/// The special tokens that a vocabulary is to have.
#[derive(Default)]
pub(crate) struct Specials {
    /// Those that the user asked for.
    pub chosen: Option<Vec<String>>,
    /// Those that stand in if the user chose none and a fixed vocabulary has none of its own.
    /// Where this is empty, nothing in a fixed vocabulary is special.
    pub usual: &'static [Role],
    /// Those that other options need.
    pub needed: Vec<Role>,
}

impl Specials {
    /// All special tokens, given the entries of a fixed vocabulary.
    pub fn resolve(&self, fixed: &[&str]) -> Result<Vec<String>> {
        let mut tokens = self.chosen.clone().unwrap_or_default();
        let twin = (0..tokens.len()).find(|&at| tokens[..at].contains(&tokens[at]));
        require!(
            twin.is_none(),
            "`special_tokens` holds {} twice",
            excerpt(&tokens[twin.unwrap_or(0)])
        );

        let own: Vec<_> = fixed
            .iter()
            .filter(|entry| !self.usual.is_empty() && Role::of(entry).is_some())
            .collect();
        let usual = if self.chosen.is_none() && own.is_empty() { self.usual } else { &[] };
        for entry in own {
            if !tokens.iter().any(|token| token == entry) {
                tokens.push(entry.to_string());
            }
        }
        for &role in usual.iter().chain(&self.needed) {
            if !tokens.iter().any(|token| Role::of(token) == Some(role)) {
                tokens.push(role.names()[0].into());
            }
        }
        Ok(tokens)
    }
}
